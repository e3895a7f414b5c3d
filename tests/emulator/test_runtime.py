"""HIP's runtime calls, and matrix instructions. Each case in the programs states its own expected values."""

import re
from functools import cache
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
ABSENT = 77  # the exit status for a case that an #if left out
CASES = [
    pytest.param(source, name, id=name, marks=pytest.mark.xdist_group(source.stem))
    for source in sorted(PROGRAMS.glob("*.hip"))
    for name in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)
]


@pytest.fixture(scope="module")
def built(hipcc, tmp_path_factory):
    @cache
    def build(source):
        path = tmp_path_factory.mktemp("runtime") / "program"
        hipcc(source, "-o", path, std="c++20")
        return path

    return build


@pytest.mark.sampled
@pytest.mark.both_hips
@pytest.mark.parametrize(("source", "name"), CASES)
def test_case(source, name, built, emulate, rocm):
    done = emulate(built(source), name)
    if done.returncode == ABSENT and rocm.version() < (7, 2):
        pytest.skip("the calls are newer than this HIP")
    assert (done.stdout, done.returncode) == ("done\n", 0), done.stderr


@pytest.mark.xdist_group("runtime_strictness")
@pytest.mark.parametrize(
    ("name", "misuse"), [("legacyQuery", "a query of hipStreamLegacy"), ("staleEvent", "an event that was destroyed")]
)
def test_what_crashes_rocm_is_a_fault(name, misuse, built, emulate):
    done = emulate(built(PROGRAMS / "runtime_strictness.hip"), name)
    assert (done.stdout, done.returncode) == ("", 134)
    assert misuse in done.stderr
