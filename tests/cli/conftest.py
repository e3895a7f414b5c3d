import os
import subprocess

import pytest
from porting import write_tree


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into the current folder, which is a new one."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return lambda files: write_tree(folder, files)


@pytest.fixture
def git(project, monkeypatch):
    """Runs git in the current folder, free of the user's configuration."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")

    def run(*words, check=True):
        done = subprocess.run(["git", *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0 or not check, done.stdout
        return done

    run("init", "-q")
    return run
