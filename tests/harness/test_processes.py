import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from warp2wave.harness.processes import run_limited


def shell(command, folder, seconds=60):
    return run_limited(["sh", "-c", command], folder, os.environ, seconds, 1)


def ends(pid):
    for _ in range(400):
        try:
            if Path(f"/proc/{int(pid)}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return True
        except OSError:
            return True
        time.sleep(0.05)
    return False


def test_the_time_limit_ends_what_ignores_signals(tmp_path):
    done = shell("trap '' TERM; sleep 600 & echo $!; wait", tmp_path, seconds=1)
    assert done.ending == "was stopped at its time limit of 1 s"
    assert ends(done.stdout)


@pytest.mark.parametrize("command", ["yes", "yes >&2"])
def test_the_output_limit(command, tmp_path):
    done = shell(command, tmp_path)
    assert done.excess == "output limit of 1 MiB"
    assert len(done.stdout + done.stderr) < 3 << 20


@pytest.mark.parametrize("start", ["sleep 600", "setsid sleep 600"])
def test_a_child_that_is_left_neither_holds_up_the_run_nor_survives(start, tmp_path):
    done = shell(f"{start} & echo $!; sleep 0.2; exit 3", tmp_path)
    assert (done.status, done.excess) == (3, "")
    assert ends(done.stdout)


def test_a_command_need_not_suit_the_locale():
    program = (
        "import os; from warp2wave.harness.processes import run_limited; "
        r"print(run_limited(['echo', '\xe9'], '.', os.environ, 60, 1).stdout.hex())"
    )
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"c3a90a\n"


def test_a_signal_is_named(tmp_path):
    assert shell("kill -SEGV $$", tmp_path).ending == "was ended by SIGSEGV"


def test_the_command_does_not_survive_a_kill_of_warp2wave(tmp_path):
    os.mkfifo(tmp_path / "pid")
    program = (
        "import os; from warp2wave.harness.processes import run_limited; "
        "run_limited(['sh', '-c', 'sleep 0.5; echo $$ > pid; exec sleep 600'], '.', os.environ, 600, 1)"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as parent:
        pid = (tmp_path / "pid").read_text()
        parent.kill()
    assert ends(pid)
