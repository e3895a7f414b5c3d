"""Every function, operator and conversion of CUDA's half, bfloat16, FP8, complex and cuRAND headers, against them."""

import re

import math_cases
import pytest
import random_jumps
import sweep_cases
from sweeping import HEADERS, Sweep

FAMILIES = {
    "functions": (lambda _: sweep_cases.half_functions(), HEADERS),
    "operators": (lambda _: sweep_cases.operators(), HEADERS),
    "conversions": (sweep_cases.conversions, HEADERS),
    "complex": (lambda _: sweep_cases.complex_functions(), "#include <cuComplex.h>"),
    "random": (lambda _: sweep_cases.random_functions(), "#include <curand_kernel.h>"),
    "math": (lambda _: math_cases.cases(), "#include <cuda_runtime.h>"),
}
# Both vendors' compilers choose for themselves which products to fuse.
FLAGS = {"complex": ["-ffp-contract=off"]}
TORCH_FLAGS = ("-D__HIP_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_CONVERSIONS__")
LIBRARIES = ("CUDA half precision", "CUDA bfloat16", "CUDA narrow floats", "cuComplex", "cuRAND")
# Types, which the tables list with unchanged functions; and what stays hipRAND's, with a warning.
NOT_SWEPT = re.compile(r"(__)?half2?(_raw)?|mtgp32\w+|curand[A-Z]\w+|curand_discrete4?")


def each_family(*left_out):
    """A family's tests go to one worker, which runs the oracle once."""
    names = (name for name in FAMILIES if name not in left_out)
    return pytest.mark.parametrize(
        "family", [pytest.param(n, marks=pytest.mark.xdist_group(f"sweep-{n}")) for n in names]
    )


@pytest.fixture(scope="module")
def sweep_of(tmp_path_factory):
    made = {}

    def get(family):
        if family not in made:
            (cases, headers), folder = FAMILIES[family], tmp_path_factory.mktemp(family)
            made[family] = Sweep(cases(folder), headers, folder)
        return made[family]

    return get


def test_no_function_is_left_out():
    cases = [*sweep_cases.half_functions(), *sweep_cases.complex_functions(), *sweep_cases.random_functions()]
    swept = {case.name.partition("(")[0] for case in cases}
    reachable = {name for name, library in sweep_cases.reachable_functions().items() if library in LIBRARIES}
    assert len(reachable) > 350
    assert sorted(name for name in reachable - swept if not NOT_SWEPT.fullmatch(name)) == []


def test_no_function_of_the_math_library_is_left_out():
    declared = math_cases.declared_functions()
    assert len(declared) > 140
    assert sorted(declared - {case.name.partition("(")[0] for case in math_cases.cases()}) == []


@pytest.mark.long
@each_family()
@pytest.mark.both_hips
def test_under_hipcc(family, sweep_of, port, hipcc, emulate):
    wrong = sweep_of(family).wrong_under_hipcc(port, hipcc, emulate, *FLAGS.get(family, ()))
    assert not wrong, "\n".join(wrong)


@pytest.mark.sampled
@each_family("math")
def test_under_gcc(family, sweep_of, port, host_compiler):
    wrong = sweep_of(family).wrong_under_gcc(port, host_compiler)
    assert not wrong, "\n".join(wrong)


@pytest.mark.long
@pytest.mark.xdist_group("sweep-functions")
def test_with_the_macros_of_torch(sweep_of, port, hipcc, emulate):
    wrong = sweep_of("functions").wrong_under_hipcc(port, hipcc, emulate, *TORCH_FLAGS)
    assert not wrong, "\n".join(wrong)


def test_the_jump_polynomials_are_up_to_date():
    assert random_jumps.TARGET.read_text() == random_jumps.header()
