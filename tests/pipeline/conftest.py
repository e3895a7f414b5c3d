import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def shell():
    """Runs a command line in a folder, asserts that it succeeds, and returns what it printed."""

    def run(folder, command, given=b""):
        done = subprocess.run(
            command, shell=True, cwd=folder, input=given, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-3000:]
        return done.stdout.decode(errors="replace")

    return run


@pytest.fixture
def commit(shell):
    return lambda folder: shell(
        folder, "git init && git add -A && git -c user.name=t -c user.email=t@example.org commit -m All"
    )


@pytest.fixture(scope="session")
def nvcc():
    return shutil.which("nvcc") or pytest.skip("no nvcc")
