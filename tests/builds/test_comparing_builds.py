"""The script that compares a project's build with its port's, and through it, the stand-in with nvcc itself."""

import shutil

import pytest
from compare_builds.__main__ import main
from porting import write_tree

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
SOURCES = {"a.cu": "__global__ void k() {}\n", "b.c": "int main() {}\n", "x/x.h": "", "y/y.h": "", "z/z.h": ""}


@pytest.fixture
def compare(rocm, tmp_path, capsys):
    def run(makefile):
        status = main([str(write_tree(tmp_path, {"Makefile": makefile, **SOURCES}))])
        return status, capsys.readouterr().out

    return run


def test_the_stand_in_reads_flags_as_nvcc_does(compare):
    flags = """-std=c++14 -O2 -DA,B=2 '-DC="d,e"' -Ix -Xcompiler -Iy,-DF,-ffast-math,-mavx2,-fopenmp -isystem z -UB"""
    status, printed = compare(f"a:\n\tnvcc {flags} a.cu b.c -lm -o a\n")
    assert (status, printed.splitlines()[-1]) == (0, "4 compilations and links compared, 0 unexplained differences")


def test_each_kind_of_difference_is_reported(compare):
    flags = "$(if $(W2W_TOOLKIT),-DA=1 -Iy -Ix -std=c++20 -G,-DA=2 -Ix -Iy -O2 -lutil)"
    status, printed = compare(f"a:\n\tnvcc {flags} a.cu -o a\n")
    aspects = {line for line in printed.splitlines()[:-1] if not line.startswith(" ")}
    assert (status, aspects) == (1, {"macro A", "include order", "standard", "optimisation", "library util"})
    assert "macro A\n  original: 2\n  port:     1\n    a.cu (device)\n    a.cu (host)\n" in printed
