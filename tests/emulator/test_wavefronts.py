"""Hand-written HIP gives closed-form results for 64 lanes."""

import json
import os
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("wavefronts")
SOURCE = Path(__file__).parent / "programs/wavefronts.hip"
THIRDS = sum(1 << lane for lane in range(0, 64, 3))
PRINTED = [f"{block}.{thread}| 1.50|ab  | -7|x|{2**40}|%|sixteen letters!" for block in (0, 1) for thread in (0, 64)]
EXPECTED = {
    "wave": [f"64 {sum(range(64))} 64 {THIRDS:x}", "3f", "0 0 0 0"],
    "print": ["host", *PRINTED, "0 0 0 0"],
    "atomics": [f"{sum(range(1024))} 1023 2048 {8 * (128 % 100 + 64)}"],
    "malloc": [f"{4 * sum(range(64))} 0 0 0"],
    "calls": [f"{32 * 3 + 32 * 4} {8 * sum((3, 5, 8, 13, 21, 34, 55, 89))} 0 0"],
    "later": ["40 0 0 0"],
    "grid": [f"600 {600**2} {600**3} 0"],
    "clock": ["1 0 0 0"],
    "fresh": ["1 1 0 0"],
    "buffer": [f"{sum(range(1, 11))} 0 0 0"],
    "large": ["1999999 0 0 0", "under 200 MB: 1"],
}


@pytest.fixture(scope="module")
def program(hipcc, tmp_path_factory):
    path = tmp_path_factory.mktemp("wavefronts") / "program"
    hipcc(SOURCE, "-o", path)
    return path


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("name", EXPECTED)
def test_results(name, threads, program, emulate):
    done = emulate(program, name, env={"W2W_EMULATOR_THREADS": threads})
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == EXPECTED[name]


@pytest.mark.long
@pytest.mark.parametrize("flags", ["-O0", "-mllvm -amdgpu-kernarg-preload-count=16 -mcode-object-version=5"])
def test_other_ways_of_building_give_the_same(flags, hipcc, emulate, tmp_path):
    hipcc(SOURCE, *flags.split(), "-o", tmp_path / "program")
    for name in ("wave", "print", "atomics", "fresh", "grid"):
        assert emulate(tmp_path / "program", name).stdout.splitlines() == EXPECTED[name]


def test_statistics_sum_over_launches_and_processes(program, emulate, tmp_path):
    done = emulate(
        "sh", "-c", '"$0" half && "$0" half && "$0" later', program, flags=["--stats", tmp_path / "stats.json"]
    )
    assert done.returncode == 0
    statistics = json.loads((tmp_path / "stats.json").read_text())
    half, later = statistics["kernels"]
    assert (statistics["version"], half["name"], half["launches"], half["waves"]) == (
        1,
        "halfOfTheLanes(float*)",
        2,
        12,
    )
    assert half["instructions"] == sum(half["by_class"].values())
    assert half["by_class"]["vector"] > 12 * 200
    assert half["active_lane_share"] == pytest.approx(0.5, abs=0.01)
    assert later["active_lane_share"] < 0.1


def test_a_damaged_cache_entry_is_made_again(program, emulate):
    assert emulate(program, "atomics").returncode == 0
    entries = Path(os.environ["XDG_CACHE_HOME"], "warp2wave/emulator/code-objects").glob("*/description.txt")
    own = max(
        (path for path in entries if "wholeGrid" in path.read_text()), key=lambda path: path.parent.stat().st_mtime
    )
    own.write_text(own.read_text()[:100])
    assert emulate(program, "atomics").stdout.splitlines() == EXPECTED["atomics"]


def test_the_commands_status_is_passed_on(emulate):
    assert emulate("sh", "-c", "exit 7").returncode == 7
    assert emulate("sh", "-c", "kill -TERM $$").returncode == 128 + 15
    assert emulate("echo", "--stats", "--help").stdout == "--stats --help\n"
    missing = emulate("no-such-program")
    assert (missing.returncode, "cannot run no-such-program" in missing.stderr) == (2, True)
