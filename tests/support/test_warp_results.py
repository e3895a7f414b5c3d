"""Runs the warp and cooperative-groups headers on the host, on stand-in wavefronts of both widths."""

import functools
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = Path(__file__).with_name("warp")
CONFORMANCE = ROOT / "tests/conformance"

WARP_CASES = ["shuffles", "votes", "matches", "reductions", "fns"]
GROUP_CASES = ["tiles", "exited-lanes", "coalesced", "partitions", "dynamic-tiles", "large-tiles", "grid"]
RECORDED = [
    "aggregated_atomics",
    "ballot_bits",
    "block_shapes",
    "cg_partitions_grid",
    "cg_tiles",
    "independent_paths",
    "match",
    "partial_masks",
    "reduce_sync",
    "shuffle_kinds",
    "syncwarp_shared",
    "votes",
]

both_widths = pytest.mark.parametrize("wavefront_size", [64, 32])


@pytest.fixture(scope="module")
def build(tmp_path_factory, support_folder):
    compiler = shutil.which("g++") or pytest.skip("no g++")

    @functools.cache
    def build(source):
        program = tmp_path_factory.mktemp("warp") / "program"
        includes = [f"-I{folder}" for folder in (FILES, FILES / "stand_in", support_folder)]
        # The stand-in finds a lane's place in the program from its frames and return addresses.
        flags = ["-std=c++17", "-O0", "-fno-omit-frame-pointer", "-D__HIP__", *includes]
        command = [compiler, *flags, "-xc++", "-", "-o", program]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-6000:]
        return program

    return build


def run(program, wavefront_size, *arguments):
    environment = {"WAVEFRONT_SIZE": str(wavefront_size)}
    done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def for_stand_in(cuda):
    """Applies the two name tables, and turns launches into calls."""
    names = {}
    for table in ("device/warp.toml", "device/cooperative_groups.toml"):
        rules = tomllib.loads((ROOT / "rules" / table).read_text())
        for section in ("functions", "constants", "namespaces"):
            names |= {name: row["hip"] for name, row in rules.get(section, {}).items()}
    renamed = re.sub(r"\b\w+\b(?![./])", lambda word: names.get(word[0], word[0]), cuda)
    return re.sub(r"(\S+)<<<(.*?)>>>(\(.*?\));", r"gpu::launch(\2, [&] { \1\3; });", renamed)


@both_widths
@pytest.mark.parametrize("case", WARP_CASES)
def test_warp_functions_follow_the_ptx_isa(build, case, wavefront_size):
    run(build('#include "warp_results.cpp"'), wavefront_size, case)


@both_widths
@pytest.mark.parametrize("case", GROUP_CASES)
def test_groups_rank_and_combine_as_cuda_does(build, case, wavefront_size):
    run(build('#include "groups_results.cpp"'), wavefront_size, case)


@pytest.mark.parametrize("name", RECORDED)
def test_programs_print_what_an_h100_printed(build, name):
    program = build(for_stand_in((CONFORMANCE / f"warp_{name}.cu").read_text()))
    expected = (CONFORMANCE / f"warp_{name}.expected").read_text()
    assert run(program, 64) == expected
    assert run(program, 32) == expected
