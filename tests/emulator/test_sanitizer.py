"""`emulate --sanitize` finds what a lucky order hides, at its lines, and passes the corrected twins."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("sanitizer")
PROGRAMS = Path(__file__).parent / "programs"
WAVES, BLOCKS, UNSET = "a race between two wavefronts of a block", "a race between two blocks", "which nothing wrote"
STREAMS, EARLY = "work that no stream, event or wait orders", "before it has waited"
HAZARDS = {
    "kernel_hazards": {
        **dict.fromkeys(("barrier", "reuse", "volatile", "clear", "count", "unequal", "inplace"), WAVES),
        "table": "two blocks, on offset 0 of the variable table",
        "halves": "the two warps of a wavefront",
        **dict.fromkeys(("blocks", "agreed", "bytes", "fence", "flag", "locks"), BLOCKS),
        **dict.fromkeys(("lds", "part", "global", "managed", "copied"), UNSET),
    },
    "host_hazards": {
        **dict.fromkeys(("streams", "null", "event", "upload", "callback", "graph"), STREAMS),
        **dict.fromkeys(("pinned", "source", "managed", "registered"), EARLY),
        "device": "the host reads offset 8 of a 262144-byte device allocation",
        "memcpy": "the host writes",
        "nothing": UNSET,
    },
}


@pytest.fixture(scope="module")
def built(hipcc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hazards")
    for name in HAZARDS:
        hipcc(PROGRAMS / f"{name}.hip", "-gline-tables-only", "-w", "-o", folder / name)
    return folder


def marked_lines(program, name):
    lines = enumerate((PROGRAMS / f"{program}.hip").read_text().splitlines(), 1)
    return {number for number, line in lines if name in re.sub(r"^.*?(; +// |$)", "", line).split()}


@pytest.mark.sampled
@pytest.mark.parametrize(("program", "name"), [(program, name) for program in HAZARDS for name in HAZARDS[program]])
def test_is_reported_at_its_lines(program, name, built, emulate):
    done = emulate(built / program, name, flags=["--sanitize"])
    assert (done.returncode, done.stdout) == (1, "finished\n")
    assert HAZARDS[program][name] in done.stderr
    assert set(map(int, re.findall(r", at \S+\.hip:(\d+)", done.stderr))) == marked_lines(program, name), done.stderr


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("program", HAZARDS)
def test_the_twins_are_clean(program, threads, built, emulate):
    done = emulate(built / program, "fixed", flags=["--sanitize"], env={"W2W_EMULATOR_THREADS": threads})
    assert (done.returncode, done.stdout, done.stderr) == (0, "finished\n", "")


def test_a_race_between_streams_names_the_launches(built, emulate):
    told = emulate(built / "host_hazards", "streams", flags=["--sanitize"]).stderr
    lines = (PROGRAMS / "host_hazards.hip").read_text().splitlines()
    launches = [
        lines[int(number) - 1].split("<<<")[0].strip() for number in re.findall(r"launched from \S+:(\d+)", told)
    ]
    assert launches == ["consume", "produce"]


def test_a_plain_run_does_not_look(built, emulate):
    assert emulate(built / "kernel_hazards", "barrier").returncode == 0


def test_a_crash_still_reaches_the_programs_handler(built, emulate):
    assert emulate(built / "host_hazards", "crash", flags=["--sanitize"]).returncode == 42


WHOLE_WAVE = """
#include <hip/hip_runtime.h>
__global__ void reverse(int* out) {
    __shared__ int tile[128];
    tile[threadIdx.x] = threadIdx.x;
    __builtin_amdgcn_wave_barrier();
    out[threadIdx.x] = tile[threadIdx.x ^ 63];
}
int main() {
    int* out;
    hipMalloc(&out, 512);
    reverse<<<1, 128>>>(out);
}
"""


@pytest.mark.parametrize(("flags", "warns"), [(["-gline-tables-only"], False), ([], True)])
def test_code_for_whole_wavefronts_passes(flags, warns, hipcc, emulate, tmp_path):
    (tmp_path / "wave.hip").write_text(WHOLE_WAVE)
    hipcc(tmp_path / "wave.hip", *flags, "-w", "-o", tmp_path / "wave")
    done = emulate(tmp_path / "wave", flags=["--sanitize"])
    assert done.returncode == 0
    assert ("warning: a race" in done.stderr, "-gline-tables-only" in done.stderr) == (warns, warns)
