"""The example projects, built with their own commands and run on the emulator."""

import shutil
from pathlib import Path

import pytest
from porting import read_tree, run

EXAMPLES = Path(__file__).parents[2] / "examples"
STYLES = pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["hip", "portable"])


@STYLES
def test_make_project(port, shell, emulate, flags):
    result = port(read_tree(EXAMPLES / "make_project"), *flags)
    assert result.problems == []
    shell(result.out, "make", W2W_VENDOR="amd")
    assert emulate(result.out / "build/count-vowels").stdout == result["expected.txt"]


@pytest.mark.long
@STYLES
def test_cmake_project(port, shell, emulate, flags):
    result = port(read_tree(EXAMPLES / "cmake_project"), *flags)
    assert result.problems == []
    shell(result.out, "cmake -B build && cmake --build build", W2W_VENDOR="amd")
    assert "0 tests failed out of 3" in emulate("ctest", "--test-dir", result.out / "build").stdout
    assert emulate(result.out / "build/app/mean", "1", "2", "6").stdout == "3\n"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
@pytest.mark.parametrize(
    ("name", "command", "program"),
    [
        ("make_project", "make", "build/count-vowels"),
        ("cmake_project", "cmake -B build && cmake --build build --target mean", "build/app/mean"),
    ],
)
def test_a_portable_tree_still_builds_for_nvidia(port, shell, name, command, program):
    result = port(read_tree(EXAMPLES / name), "--portable")
    shell(result.out, command)
    built = (result.out / program).read_bytes()
    assert b".nv_fatbin" in built
    assert b"amdhip64" not in built


def test_verify_uses_the_ported_build(rocm):
    result = run("verify", EXAMPLES / "make_project")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "default: verified")
