"""A port builds in whatever folder it is put."""

import pytest
from porting import run, write_tree

SOURCES = {
    "src/kernel.cu": '#include <cstdio>\n__global__ void k() { printf("ran\\n"); }\nvoid run() { k<<<1, 1>>>(); }\n',
    "main.cpp": "#include <cuda_runtime.h>\nvoid run();\nint main() { run(); return cudaDeviceSynchronize(); }\n",
}
MAKEFILE = """
    CUDA_HOME ?= /usr/local/cuda
    NVCC := $(wildcard $(CUDA_HOME)/bin/nvcc)
    a:
    \tcd src && $(NVCC) -c kernel.cu
    \tg++ -I$(CUDA_HOME)/include main.cpp src/kernel.o -L"$(CUDA_HOME)/lib64" -lcudart -o a
    """
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(a CXX CUDA)\nadd_executable(a main.cpp src/kernel.cu)\n"


@pytest.mark.parametrize(
    ("name", "build", "command"),
    [("Makefile", MAKEFILE, "make"), ("CMakeLists.txt", CMAKE, "cmake . && make")],
    ids=["make", "cmake"],
)
def test_odd_characters_and_lost_modes(tmp_path, shell, emulate, name, build, command):
    out = tmp_path / "My Port(1)/team's R&D é"
    run("translate", write_tree(tmp_path / "in", {name: build, **SOURCES}), "-o", out)
    shell(out, "find warp2wave -type f -exec chmod -x {} +")
    shell(out, command)
    assert emulate(out / "a").stdout == "ran\n"
