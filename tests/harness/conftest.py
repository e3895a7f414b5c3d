import json

import pytest
from porting import run, write_tree


@pytest.fixture(autouse=True)
def no_gpus(monkeypatch, tmp_path):
    """Tests do the same on every machine, and each starts in a folder of its own."""
    monkeypatch.setattr("warp2wave.harness.gpus.AMD_DRIVER", tmp_path / "kfd")
    monkeypatch.setattr("warp2wave.harness.gpus.AMD_TOPOLOGY", tmp_path / "nodes")
    write_tree(tmp_path, {"bin/nvidia-smi": "#!/bin/sh\nexit 9\n"})
    (tmp_path / "bin/nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def project(tmp_path):
    return lambda files: write_tree(tmp_path / "project", files)


@pytest.fixture
def verify(rocm):
    """The exit status and the JSON report."""

    def call(*arguments):
        result = run("verify", "--format", "json", *arguments)
        assert result.stdout, result.stderr
        return result.exit_code, json.loads(result.stdout)

    return call
