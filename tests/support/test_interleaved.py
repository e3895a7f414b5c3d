"""Kernels that have the interleaved lane map, run on the emulator."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAM = {path.name: path.read_bytes() for path in (HERE / "interleaved/map.cu", HERE / "libraries/programs/expect.h")}


@pytest.mark.long
@pytest.mark.parametrize(
    ("flags", "options"),
    [pytest.param((), (), marks=pytest.mark.both_hips), (("--portable",), ("-O0", "-fgpu-rdc"))],
    ids=["plain", "portable and not optimised"],
)
def test_threads_keep_their_meaning(port, hipcc, emulate, tmp_path, flags, options):
    result = port(PROGRAM, *flags)
    assert result.problems == []
    assert re.findall(r"W2W_(?:\w+_WARPS\(|WARPS_IN_STEP\(\d+|WIDE_SUMS|ROWS)", result.text) == [
        *("W2W_WARPS_IN_STEP(8", "W2W_WIDE_SUMS", "W2W_ROWS", "W2W_ROWS"),
        *("W2W_INTERLEAVED_WARPS(", "W2W_WIDE_SUMS", "W2W_ROWS", "W2W_ROWS"),
        *("W2W_WARPS_IN_STEP(64", "W2W_WIDE_SUMS"),
        *("W2W_LONE_WARPS(", "W2W_SPREAD_WARPS(", "W2W_ROWS", "W2W_ROWS", "W2W_PACKED_WARPS("),
    ]
    assert result.text.count("free_fragment") == 5
    hipcc(result.path, *options, "-o", tmp_path / "program")
    assert emulate(tmp_path / "program").stdout == "ok\n"


def test_a_block_that_was_not_foreseen_traps(port, hipcc, emulate, tmp_path):
    result = port(PROGRAM)
    result.path.write_text(result.text.replace("fragments<<<1, 192>>>", "fragments<<<1, 160>>>"))
    hipcc(result.path, "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert "ok" not in done.stdout
    assert "fragments" in done.stderr
