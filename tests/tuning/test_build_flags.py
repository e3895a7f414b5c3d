"""Each file is measured with the flags that its own build gives it."""

import json
import shutil

import pytest
from porting import read_tree, run, write_tree

PROGRAM = """#include <cuda_runtime.h>
#include <size.h>
__global__ void k(float* p) { __shared__ float s[SIZE * TIMES];
    s[threadIdx.x] = *p; __syncthreads(); *p = s[int(p[1])]; }
int main() { k<<<1, 64>>>(nullptr); }
"""
SIZES = {"src/a.cu": PROGRAM, "small/size.h": "#define SIZE 64\n", "large/size.h": "#define SIZE 96\n"}
MAKEFILE = """ifneq ($(shell echo yes),no)
FLAGS = -I../$(shell echo large) --define-macro TIMES=$(words a b c) -Xcompiler -Wall
endif
a: a.o
\tnvcc $< -o $@
\ttouch %s
%%.o: %%.cu
\t@nvcc $(FLAGS) -c $< -o $@
"""
PLAIN = "CFLAGS = -I../small -DTIMES=2\na:\n\tnvcc $(CFLAGS) a.cu -o a\n"
CMAKE = """cmake_minimum_required(VERSION 3.18)
project(a CUDA)
math(EXPR times "1 + 2")
string(TOLOWER LARGE folder)
add_executable(a src/a.cu)
target_compile_definitions(a PRIVATE TIMES=${times})
target_include_directories(a PRIVATE ${folder})
"""
SETUP = """from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension
flags = {"nvcc": [f"-DTIMES={1 + 2}"]}
setup(ext_modules=[CUDAExtension("a", ["src/a.cu"], include_dirs=["LARGE".lower()], extra_compile_args=flags)])
"""


@pytest.fixture
def measure(rocm, tmp_path):
    """The LDS of each kernel, and the findings. The port must stay as it was."""

    def measured(files, *flags):
        port = tmp_path / "port"
        run("translate", write_tree(tmp_path / "source", files), "-o", port)
        before = read_tree(port)
        report = json.loads(run("tune", port, "--diff", "--format", "json", *flags).stdout)
        assert read_tree(port) == before
        findings = [(each["rule"], each["severity"]) for each in report["findings"]]
        return [each["before"]["lds_bytes"] for each in report["kernels"]], findings

    return measured


def test_make_computes_the_flags_and_runs_no_other_recipe(measure, tmp_path):
    assert measure({**SIZES, "src/Makefile": MAKEFILE % (tmp_path / "ran")}) == ([4 * 96 * 3], [])
    assert not (tmp_path / "ran").exists()


def test_no_build_runs_nothing(measure, tmp_path):
    makefile = f"X := $(shell touch {tmp_path / 'ran'})\n{PLAIN}"
    assert measure({**SIZES, "src/Makefile": makefile}, "--no-build") == ([4 * 64 * 2], [])
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(not shutil.which("cmake"), reason="no cmake")
def test_cmake_computes_the_flags(measure):
    assert measure({**SIZES, "CMakeLists.txt": CMAKE}) == ([4 * 96 * 3], [])


def test_a_setup_script_computes_the_flags(measure):
    pytest.importorskip("torch")
    assert measure({**SIZES, "setup.py": SETUP}) == ([4 * 96 * 3], [])


def test_a_header_that_the_build_writes(measure):
    makefile = "a: size.h\n\tnvcc -I. -DTIMES=1 a.cu\nsize.h:\n\techo '#define SIZE 80' >size.h\n"
    assert measure({"a.cu": PROGRAM, "Makefile": makefile}) == ([4 * 80], [])


def test_a_file_that_the_build_leaves_out_need_not_compile(measure):
    files = {**SIZES, "src/Makefile": MAKEFILE % "ran", "src/old.cu": "__global__ void old() { oops; }\n"}
    assert measure(files) == ([4 * 96 * 3], [("compile-error", "note")])


def test_a_source_that_another_includes_is_not_compiled_alone(measure):
    main = '#define TIMES 1\n#include "small/size.h"\n#include "part.cu"\n'
    files = {"a.cu": main, "part.cu": PROGRAM.replace("#include <size.h>", ""), "small/size.h": SIZES["small/size.h"]}
    assert measure(files) == ([4 * 64], [])


def test_a_build_that_fails_leaves_the_flags_that_can_be_read(measure):
    makefile = f"$(error set SDK first)\n{PLAIN}"
    assert measure({**SIZES, "src/Makefile": makefile}) == ([4 * 64 * 2], [("unknown-flags", "warning")])
