"""Python that runs nvcc itself."""

import os
import subprocess
import sys

import pytest

KERNEL = """
    __global__ void vote(unsigned* out) { *out = __ballot_sync(~0u, threadIdx.x < 3); }
    void launch(unsigned* out) { vote<<<1, 32>>>(out); }
"""
MAIN = """
    #include <cstdio>
    #include <cuda_runtime.h>
    void launch(unsigned*);
    int main() { unsigned* out; cudaMallocManaged(&out, 4); launch(out); cudaDeviceSynchronize(); printf("%u", *out); }
"""
SETUP = """
    import os, shutil, subprocess
    nvcc = %s
    subprocess.check_call([nvcc, "-arch=sm_70", "-c", "k.cu"])
    subprocess.check_call(["g++", "main.cpp", "k.o", "-L", "/usr/local/cuda/lib64", "-lcudart", "-o", "app"])
"""


@pytest.mark.parametrize(
    ("nvcc", "flags"),
    [
        ('shutil.which("nvcc")', ()),
        ('os.path.join(os.environ["CUDAHOME"], "bin", "nvcc")', ()),
        ('f"/usr/local/cuda-{11.2}/bin/nvcc"', ("--portable",)),
    ],
)
def test_a_setup_script_builds_with_the_stand_in(port, emulate, nvcc, flags):
    result = port({"setup.py": SETUP % nvcc, "k.cu": KERNEL, "main.cpp": MAIN}, *flags)
    subprocess.run([sys.executable, "setup.py"], cwd=result.out, env=os.environ | {"W2W_VENDOR": "amd"}, check=True)
    assert (result.problems, emulate(result.out / "app").stdout) == ([], "7")


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        ('import os\nos.system("nvcc -o app k.cu")', [("warning", "build-file", 2)]),
        ('import os\nos.system("cd src && nvcc k.cu")', [("warning", "build-file", 2)]),
        ('import os\nos.system("nvcc --version")', []),
        ('print("nvcc is needed for k.cu")', []),
    ],
)
def test_another_script_that_compiles_gets_a_finding(port, text, problems):
    result = port({"tools/build.py": text, "k.cu": KERNEL})
    assert (result.problems, result.is_unchanged()) == (problems, True)


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("from numba import cuda, njit\n@cuda.jit\ndef f(x): cuda.syncthreads()", True),
        ("import pycuda.driver as driver\ndriver.init()", True),
        ("import cupy as cp\nk = cp.RawKernel('', 'k')", True),
        ("import cupy as cp\ncp.zeros(4)", False),
        ("from numba import njit\nimport torch\ntorch.cuda.synchronize()", False),
    ],
)
def test_python_with_kernels_of_its_own(port, text, is_reported):
    assert port({"ops.py": text, "k.cu": KERNEL}).problems == [("warning", "python-cuda", 2)] * is_reported
