import os
import subprocess

import pytest


@pytest.fixture
def attempt(rocm):
    """Runs a build command as on a machine with ROCm."""

    def run(folder, command, **variables):
        environment = {**os.environ, "ROCM_PATH": str(rocm.root), **variables}
        return subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
def shell(attempt):
    """The same, asserting that it succeeds. Returns what it prints."""

    def run(folder, command, **variables):
        done = attempt(folder, command, **variables)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    return run
