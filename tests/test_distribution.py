"""What a user gets: the wheel, and the README's first commands."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from porting import run

ROOT = Path(__file__).parent.parent


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    program = (
        "from warp2wave.core import resources; print(resources.RULES); from warp2wave.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "translate", ROOT / "tests/conformance/warp_votes.cu", "-o", "out"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"}, text=True)
    assert printed.startswith(str(tmp_path / "site"))
    assert (tmp_path / "out/warp2wave/warp.h").is_file()


def test_the_readmes_report(tmp_path, monkeypatch):
    command = re.search(r"`warp2wave (check --report \S+)`", (ROOT / "README.md").read_text())[1].split()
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


def test_the_readmes_example(tmp_path, rocm, monkeypatch):
    readme = (ROOT / "README.md").read_text()
    _, command, example, _, out = shlex.split(
        re.search(r"^scripts/warp2wave .*", readme, re.MULTILINE)[0], comments=True
    )
    assert run(command, ROOT / example, "-o", tmp_path / out).exit_code == 0
    ported = tmp_path / out / Path(example).name
    for sign, line in re.findall(r"^([-+])  +(.*;)$", readme, re.MULTILINE):
        assert line in (ported if sign == "+" else ROOT / example).read_text()
    monkeypatch.chdir(ROOT)
    command, printed = re.search(r"^\$ warp2wave (.*?)\n(.*?)```", readme, re.MULTILINE | re.DOTALL).groups()
    assert run(*command.split(), "--runner", "emulator").stdout == printed
