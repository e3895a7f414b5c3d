"""What a user gets: the wheel, and the README's first commands."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from porting import run

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, built from the source distribution and installed by pip. Its dependencies are borrowed from here."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", folder / "site", *folder.glob("*.whl")], check=True, capture_output=True)
    return folder / "site"


@pytest.fixture
def installed(site, tmp_path):
    """Runs the wheel's command outside the checkout, asserts that it succeeds, and returns its standard output."""

    def call(*words, program=site / "bin/warp2wave"):
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run([program, *words], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


def files_in(folder):
    """Each with whether it is executable."""
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {(path.relative_to(folder), os.access(path, os.X_OK)) for path in paths}


@pytest.mark.xdist_group("wheel")
def test_the_wheel_is_whole_and_translates(site, installed, tmp_path):
    for source, packed in (("translator/warp2wave", "."), ("rules", "data/rules"), ("templates", "data/templates")):
        assert files_in(ROOT / source) - files_in(site / "warp2wave" / packed) == set()
    where = "from warp2wave.core import resources; print(resources.RULES)"
    assert installed("-c", where, program=sys.executable).startswith(str(site))
    installed("translate", ROOT / "tests/conformance/warp_votes.cu", "-o", "out")
    assert (tmp_path / "out/warp2wave/warp.h").is_file()


@pytest.mark.xdist_group("wheel")
def test_the_wheel_runs_the_readmes_first_commands(installed, rocm, tmp_path):
    shutil.copytree(ROOT / "examples/make_project", tmp_path / "examples/make_project")
    check, translate = re.findall(r"^warp2wave ((?:check|translate) .*)", README, re.MULTILINE)
    for command in (check, translate):
        assert "No error or warning" in installed(*shlex.split(command, comments=True))
    command, printed = re.search(r"^\$ warp2wave (.*?)\n(.*?)```", README, re.MULTILINE | re.DOTALL).groups()
    assert installed(*command.split(), "--runner", "emulator") == printed


@pytest.mark.xdist_group("wheel")
def test_the_wheel_gives_torch_a_device(installed, rocm):
    program = "import torch; print(torch.ones(4, device='cuda').sum())"
    assert installed("emulate", "--torch", "--", sys.executable, "-c", program) == "tensor(4., device='cuda:0')\n"


def test_the_readmes_report(tmp_path, monkeypatch):
    command = re.search(r"`warp2wave (check --report \S+)`", README)[1].split()
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/make_project", tmp_path / "project"))
    assert run(*command).exit_code == 0
    assert "count.cu" in Path(command[-1]).read_text()


def test_every_link_in_the_docs_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", e).lower().replace(" ", "-") for e in titles], anchor


def test_the_readmes_diff(tmp_path):
    example = ROOT / re.search(r"`(tests/conformance/\S+)`", README)[1]
    assert run("translate", example, "-o", tmp_path).exit_code == 0
    lines = dict(re.findall(r"^([-+])  +(.*;)$", README, re.MULTILINE))
    assert lines["-"] in example.read_text()
    assert lines["+"] in (tmp_path / example.name).read_text()
