"""`emulate --stats` gives the closed forms of programs/traffic.hip."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("statistics")
SOURCE = Path(__file__).parent / "programs/traffic.hip"
WAVES = 2 * 3  # of each kernel: two processes launch three


def lds(phases, ways):
    return {"lds_accesses": 1, "lds_phases": phases, "lds_bank_conflicts": phases * (ways - 1), "cache_lines": 0}


def memory(size, lines):
    return {"global_accesses": 1, "global_bytes": size, "cache_lines": lines, "lds_accesses": 0}


FOR_EACH_WAVE = {
    "adjacentWords": lds(2, ways=1),
    "everyOtherWord": lds(2, ways=2),
    "column": lds(2, ways=32),
    "paddedColumn": lds(2, ways=1),
    "twoBroadcasts": lds(2, ways=2),
    "adjacentBytes": lds(2, ways=1),
    "oneCounter": lds(2, ways=32),
    "adjacentDoubleWords": lds(4, ways=1),
    "everyOtherDoubleWord": lds(4, ways=2),
    "pairOfWords": lds(4, ways=2),
    "pairOfDoubleWords": lds(8, ways=1),
    "adjacentQuads": lds(8, ways=1),
    "matrixRows": lds(8, ways=4),
    "matrixRowsWritten": lds(8, ways=8),
    "swizzledRows": lds(8, ways=1),
    "coalesced": memory(256, lines=2) | {"global_loads": 1, "instructions_before_wait": 0},
    "shifted": memory(256, lines=3),
    "scattered": memory(256, lines=64) | {"global_loads": 0},
    "revisited": memory(256, lines=3),
    "straddling": memory(1024, lines=128),
    "changing": {"cache_lines": 2 * (2 + 3 * 3), "lds_bank_conflicts": 2 * (1 + 3 + 1 + 7) + sum(range(8))},
    "boundedBuffer": memory(40, lines=1),
    "flat": {
        "lds_accesses": 2,
        "lds_phases": 2,
        "lds_bank_conflicts": 2 * 7,
        "lds_instructions": 0,
        "global_accesses": 2,
        "global_bytes": 2 * 160,
        "cache_lines": 2 * 2,
        "scratch_bytes_loaded": 64,
        "scratch_bytes_stored": 64,
    },
    "localArray": {"scratch_bytes_loaded": 256, "scratch_bytes_stored": 8 * 256, "global_accesses": 0},
    "overlapping": {"global_loads": 2, "instructions_before_wait": 3 + 4, "matrix_before_wait": 1},
}


@pytest.fixture(scope="module")
def kernels(hipcc, emulate, tmp_path_factory):
    folder = tmp_path_factory.mktemp("statistics")
    hipcc(SOURCE, "-gline-tables-only", "-o", folder / "program")
    done = emulate("sh", "-c", '"$0" && "$0"', folder / "program", flags=["--stats", folder / "stats.json"])
    assert done.returncode == 0, done.stderr
    return {kernel["name"]: kernel for kernel in json.loads((folder / "stats.json").read_text())["kernels"]}


@pytest.mark.parametrize("name", FOR_EACH_WAVE)
def test_counts(name, kernels):
    assert {count: kernels[name][count] / WAVES for count in FOR_EACH_WAVE[name]} == FOR_EACH_WAVE[name]


def test_lines_are_the_programs_own_and_add_up(kernels):
    lines = kernels["calls"]["lines"]
    by_comment = {line["text"].partition("// ")[2]: line for line in lines}
    assert by_comment["in a recursion"]["global_loads"] == 5 * WAVES
    assert by_comment["in ROCm's header"]["cache_lines"] == 64 * WAVES
    callers = by_comment["in a recursion"]["callers"]
    assert "const int value = descend((int*)memory, 5);" in [caller["text"] for caller in callers]
    assert sum(caller["instructions"] for caller in callers) == by_comment["in a recursion"]["instructions"]
    assert {Path(line["path"]) for line in lines} == {SOURCE}
    counts = [line["instructions"] for line in lines]
    assert (sum(counts), counts) == (kernels["calls"]["instructions"], sorted(counts, reverse=True))


def test_resources_follow_the_launch(kernels):
    resources = kernels["localArray"]["resources"]
    # Four blocks of one wave fill the LDS, and a compute unit has four SIMDs.
    assert (resources["lds_bytes"], resources["threads"], resources["resident_waves"]) == (16384, 64, 1)
    assert resources["scratch_bytes"] >= 32
    assert resources["vgpr_spills"] == 0 < resources["vgprs"]
