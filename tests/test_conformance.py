"""The programs in conformance/, whose expected output was recorded on NVIDIA GPUs."""

import re
from pathlib import Path

import pytest
from porting import run_json

PROGRAMS = sorted((Path(__file__).parent / "conformance").glob("*.cu"))
# The programs stay as they were recorded, so some that are ported still say `expect: refuse`.
_REFUSED = ("hazard_shuffle_across_branches",)
REFUSED = [path for path in PROGRAMS if path.stem in _REFUSED]
PORTED = [path for path in PROGRAMS if path not in REFUSED]


def roughly(word):
    return pytest.approx(float(word), rel=1e-3, abs=1e-4)


def words(text, number):
    """Line by line. Only numbers with a decimal point are compared with a tolerance."""
    is_float = re.compile(r"-?\d+\.\d+(e[-+]?\d+)?").fullmatch
    return [[number(word) if is_float(word) else word for word in line.split()] for line in text.splitlines()]


@pytest.mark.sampled
@pytest.mark.both_hips
@pytest.mark.parametrize("program", PORTED, ids=lambda path: path.stem)
def test_prints_what_the_nvidia_gpu_printed(program, port, hipcc, emulate, tmp_path):
    result = port({program.name: program.read_bytes()})
    expected = ["hardware-width"] if program.stem == "warp_existing_rocm_arm" else []
    assert [rule for _, rule, _ in result.problems] == expected
    hipcc(result.path, "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert done.returncode == 0, done.stderr
    assert words(done.stdout, float) == words(program.with_suffix(".expected").read_text(), roughly)


@pytest.mark.parametrize("program", REFUSED, ids=lambda path: path.stem)
def test_a_hazard_is_an_error_on_its_line(program):
    status, findings = run_json("check", program)
    assert status == 1
    lines = program.read_text().splitlines()
    assert all(lines[each["line"] - 1].endswith("// <- here") for each in findings if each["severity"] == "error")


def test_a_rename_with_widened_masks_builds_and_prints_something_else(hipcc, emulate, tmp_path):
    original = Path(__file__).parent / "conformance/warp_ballot_bits.cu"
    text = original.read_text().replace("<cuda_runtime.h>", "<hip/hip_runtime.h>").replace("cuda", "hip")
    (tmp_path / "renamed.hip").write_text(
        text.replace("unsigned kAllLanes = 0xFFFFFFFFu", "uint64_t kAllLanes = ~0ull")
    )
    hipcc("-DHIP_ENABLE_WARP_SYNC_BUILTINS", tmp_path / "renamed.hip", "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert done.returncode == 0, done.stderr
    # The second warp of each wavefront gets the first one's votes.
    assert "words: 80010105 c20f6aa2 009870c0 00000000" in original.with_suffix(".expected").read_text()
    assert "words: 80010105 80010105 009870c0 009870c0" in done.stdout
