"""What `warp2wave toolchain` made from the real packages."""

import os
import subprocess

import pytest
from porting import write_tree

pytestmark = pytest.mark.both_hips

PACKAGES = "hip hiprtc hipblas hipblaslt hipfft hiprand hipsparse hipsolver rocblas rccl miopen hipcub rocthrust"
PROGRAM = """
    #include <hip/hip_runtime.h>
    #include <omp.h>
    #include <cstdio>
    #include <string>
    std::string greeting();
    __global__ void mark(int* lanes) { *lanes = warpSize; }
    int main(int count, char**) {
      int *lanes, threads = 0;
    #pragma omp parallel for schedule(dynamic) num_threads(3) reduction(max : threads)
      for (int i = 0; i < 9; i++) threads = omp_get_num_threads();
      if (hipMallocManaged(&lanes, sizeof(int))) return 1;
      mark<<<1, 1>>>(lanes);
      if (hipDeviceSynchronize()) return 1;
      printf("%s %d %d %g", greeting().c_str(), *lanes, threads, double(__bf16(count * 1.5f)));
    }
"""


@pytest.fixture(autouse=True)
def only_if_fetched(rocm):
    if not (rocm.root / ".warp2wave").exists():
        pytest.skip("the toolchain is this machine's own")


@pytest.fixture
def project(tmp_path):
    return write_tree(
        tmp_path, {"a.hip": PROGRAM, "b.cpp": '#include <string>\nstd::string greeting() { return "hi"; }'}
    )


def test_hipcc_links_openmp_builtins_and_objects_from_gcc(project, rocm, host_compiler, emulate):
    host_compiler("g++", "-c", project / "b.cpp", "-o", project / "b.o")
    # The compiler's own libraries must win over these.
    write_tree(project, {"libstdc++.so.6": "", "libz3.so.4": ""})
    command = [rocm.hipcc, "-fopenmp", project / "b.o", project / "a.hip", "-lhipblas", "-lrccl", "-o", project / "a"]
    subprocess.run(command, env={"LD_LIBRARY_PATH": project, "PATH": os.defpath}, check=True)
    assert emulate(project / "a").stdout == "hi 64 3 1.5"


def test_the_compiler_loads_no_library_of_this_machine(rocm):
    for name in (
        "libexec/hipcc",
        "llvm/bin/clang",
        "llvm/bin/lld",
        "llvm/bin/llvm-objdump",
        "llvm/bin/llvm-symbolizer",
    ):
        listing = subprocess.check_output([rocm.root / name], env={"LD_TRACE_LOADED_OBJECTS": "1"}, text=True)
        loaded = [line.strip() for line in listing.splitlines() if "linux-vdso" not in line]
        assert loaded and [line for line in loaded if str(rocm.root) not in line] == []


def test_cmake_finds_the_packages_and_the_language(project, rocm, emulate):
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(trial CXX HIP)
        unset(CMAKE_LIBRARY_ARCHITECTURE) # as on systems other than Debian
        foreach(package {PACKAGES})
          find_package(${{package}} REQUIRED)
        endforeach()
        add_executable(a a.hip b.cpp)
        target_link_libraries(a hip::host roc::hipblaslt)
    """)
    settings = [f"-DCMAKE_PREFIX_PATH={rocm.root}", f"-DCMAKE_HIP_COMPILER={rocm.root}/llvm/bin/clang++"]
    settings += ["-DCMAKE_HIP_ARCHITECTURES=gfx942", "-DCMAKE_HIP_FLAGS=-fopenmp"]
    subprocess.run(["cmake", "-S", project, "-B", project / "build", *settings], check=True)
    subprocess.run(["cmake", "--build", project / "build"], check=True)
    assert emulate(project / "build/a").stdout == "hi 64 3 1.5"
