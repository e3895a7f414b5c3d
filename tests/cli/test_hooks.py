"""The hooks under the real pre-commit, the action's script under bash, and the examples against their schemas."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent.parent
PTX = '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }\n'
HOOKS, WORKFLOW, GITLAB = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.fixture
def hooked(project, git, tmp_path, monkeypatch):
    """A repository with the documented hooks. pip builds this checkout, and its dependencies are borrowed from here."""
    origin = tmp_path / "origin"
    for name in ("translator", "rules", "templates"):
        shutil.copytree(ROOT / name, origin / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, origin)
    for words in (["init"], ["add", "."], ["commit", "-m", "hooks"]):
        git("-C", origin, *words)
    config = yaml.safe_load(HOOKS)
    config["repos"][0] |= {"repo": str(origin), "rev": git("-C", origin, "rev-parse", "HEAD").stdout.strip()}
    project({".pre-commit-config.yaml": json.dumps(config)})
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    # pip reads the last as "build isolation: 0".
    for name, value in {"NO_INDEX": 1, "NO_DEPS": 1, "IGNORE_INSTALLED": 1, "NO_BUILD_ISOLATION": 0}.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, capture_output=True)

    def commit():
        git("add", ".")
        done = git("commit", "-m", "work", check=False)
        verdicts = re.findall(r"^warp2wave \w+\.+(?:\(.*\))?(\w+)$", done.stdout, re.MULTILINE)
        assert len(verdicts) == 2, done.stdout
        assert (done.returncode == 0) == ("Failed" not in verdicts)
        return verdicts

    return commit


@pytest.mark.long
def test_both_hooks(project, hooked):
    project({"src/a.cu": "cudaStream_t s;\n", "src/b.cu": "int x;\n"})
    assert hooked() == ["Passed", "Failed"]
    assert "hipStream_t" in Path("rocm/a.cu").read_text()
    assert hooked() == ["Passed", "Passed"]

    Path("src/b.cu").unlink()
    project({"elsewhere.cu": PTX})
    assert hooked() == ["Failed", "Failed"]
    assert not Path("rocm/b.cu").exists()
    Path("elsewhere.cu").unlink()
    assert hooked() == ["Skipped", "Passed"]


@pytest.fixture
def action(tmp_path):
    """Runs the checking step as a runner does, with this installation in place of the action's own."""
    (tmp_path / "warp2wave").mkdir()
    (tmp_path / "warp2wave/bin").symlink_to(sysconfig.get_path("scripts"))
    step = ACTION["runs"]["steps"][-1]

    def run(**given):
        inputs = {name: given.get(name.replace("-", "_"), each["default"]) for name, each in ACTION["inputs"].items()}
        variables = {
            name: inputs[re.fullmatch(r"\${{ inputs\.(\S+) }}", each)[1]] for name, each in step["env"].items()
        }
        environment = os.environ | variables | {"RUNNER_TEMP": str(tmp_path)}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_the_action(project, action):
    project({"-a $(b)/a.cu": PTX, "-a $(b)/skipped.cu": PTX, "c.cu": PTX})
    done = action(paths="-a $(b)\n", exclude="skip*\n", sarif_file="out/a.sarif", report_file="a.html")
    assert (done.returncode, re.findall(r"^::error file=(.*?),", done.stdout, re.MULTILINE)) == (1, ["-a $(b)/a.cu"])
    assert len(json.loads(Path("out/a.sarif").read_text())["runs"][0]["results"]) == 1
    assert Path("a.html").is_file()
    assert action(exclude="*.cu").returncode == 0
    assert action(baseline="missing.json", sarif_file="b.sarif").returncode == 2


def test_no_expression_is_spliced_into_a_script():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.parametrize(
    ("schema", "text"),
    [("github-actions", json.dumps(ACTION)), ("github-workflows", WORKFLOW), ("gitlab-ci", GITLAB)],
    ids=["action", "workflow", "gitlab"],
)
def test_the_examples_fit_their_schemas(tmp_path, schema, text):
    (tmp_path / "a.yml").write_text(text)
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", tmp_path / "a.yml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
