"""CMake projects that are built and run. Each program prints what its compilers were told."""

import shutil

import pytest

START = "cmake_minimum_required(VERSION 3.18)\n"
PROGRAM = """
    #include <cstdio>
    #ifdef __OPTIMIZE__
    #define LEVEL "optimised"
    #else
    #define LEVEL "plain"
    #endif
    __global__ void kernel() { printf("%d " LEVEL "\\n", ANSWER); }
    int main() { kernel<<<1, 1>>>(); cudaDeviceSynchronize(); puts(LEVEL); }
    """
BUILD = "cmake -B build {} && cmake --build build"


@pytest.fixture
def output(port, shell, emulate):
    def run(files, options=""):
        result = port({"a.cu": PROGRAM, **files, "CMakeLists.txt": START + files["CMakeLists.txt"]})
        assert result.problems == []
        shell(result.out, BUILD.format(options))
        done = emulate(result.out / "build/a")
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


@pytest.mark.parametrize(
    ("options", "device", "host"),
    [
        ("", "optimised", "plain"),
        ("-DCMAKE_BUILD_TYPE=Release -GNinja", "optimised", "optimised"),
        ("-DCMAKE_BUILD_TYPE=Debug -DCMAKE_CUDA_FLAGS=-G", "plain", "plain"),
    ],
)
def test_optimisation(output, options, device, host):
    commands = "project(a CUDA)\nadd_executable(a a.cu)\ntarget_compile_definitions(a PRIVATE ANSWER=42)"
    assert output({"CMakeLists.txt": commands}, options) == ["42", device, host]


@pytest.mark.both_hips
def test_findcuda_gives_each_source_its_flags(output):
    commands = """project(a CXX)
        set(CUDA_TOOLKIT_ROOT_DIR /opt/somewhere)
        find_package(CUDA REQUIRED)
        cuda_select_nvcc_arch_flags(architectures Auto)
        set(CMAKE_CXX_FLAGS "-DA=1 -ftree-loop-distribution")
        set(CUDA_NVCC_FLAGS "-arch sm_70 -DB=20" ${architectures})
        set(CUDA_NVCC_FLAGS_RELEASE -DC=300)
        cuda_include_directories(${PROJECT_SOURCE_DIR}/inc)
        cuda_compile(compiled b.cu OPTIONS -DD=4000)
        cuda_wrap_srcs(a OBJ wrapped c.cu OPTIONS RELEASE -DE=50000 DEBUG -DE=0)
        cuda_add_executable(a a.cu ${compiled} ${wrapped} OPTIONS -DF=600000)
        cuda_add_cublas_to_target(a)"""
    files = {
        "CMakeLists.txt": commands,
        "a.cu": '#include <cstdio>\nint b(), c();\nint main() { printf("%d", A + B + C + F + b() + c()); }\n',
        "b.cu": "#include <d.h>\nint b() { return VALUE; }\n",
        "c.cu": "int c() { return E; }\n",
        "inc/d.h": "#define VALUE D\n",
    }
    assert output(files, "-DCMAKE_BUILD_TYPE=Release") == ["654321"]


def test_an_optional_language_with_probes(output):
    commands = r"""project(a CXX)
        include(CheckLanguage)
        check_language(CUDA)
        if(CMAKE_CUDA_COMPILER)
          set(CMAKE_CUDA_COMPILER $ENV{NOWHERE}/bin/nvcc)
          set(CMAKE_CUDA_ARCHITECTURES native)
          enable_language(CUDA)
          file(WRITE ${CMAKE_BINARY_DIR}/probe.cu "#include <cuda_runtime.h>\n#include <stdio.h>\n"
            "int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); printf(\"%d%d\", p.major, p.minor); }")
          try_run(status compiles ${CMAKE_BINARY_DIR} ${CMAKE_BINARY_DIR}/probe.cu RUN_OUTPUT_VARIABLE answer)
          configure_file(b.cpp.in made/b.cpp)
          add_executable(a ${CMAKE_BINARY_DIR}/made/b.cpp)
          set_source_files_properties(${CMAKE_BINARY_DIR}/made/b.cpp PROPERTIES LANGUAGE CUDA)
          target_compile_options(a PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:SHELL:-Xcompiler -DANSWER=${answer}>")
          target_link_libraries(a cudart)
        endif()"""
    assert output({"CMakeLists.txt": commands, "b.cpp.in": PROGRAM})[0] == "80"


@pytest.mark.long
@pytest.mark.both_hips
def test_cuda_in_a_subdirectory_with_openmp_and_ipo(output):
    files = {
        "CMakeLists.txt": """project(a CXX)
            set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
            find_package(OpenMP REQUIRED)
            add_subdirectory(gpu)
            add_executable(a main.cpp)
            target_link_libraries(a gpu OpenMP::OpenMP_CXX)""",
        "gpu/CMakeLists.txt": """enable_language(CUDA)
            find_package(CUDAToolkit REQUIRED)
            add_library(gpu STATIC run.cu twice.cu)
            set_target_properties(gpu PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
            target_compile_options(gpu PRIVATE -Xcompiler=-fopenmp)
            target_link_libraries(gpu PRIVATE CUDA::cudart)""",
        "gpu/twice.cu": "__device__ int twice(int x) { return 2 * x; }\n",
        "gpu/run.cu": """
            #include <cstdio>
            int number();
            __device__ int twice(int);
            __global__ void kernel(int x) { printf("%d\\n", twice(x)); }
            void run() {
              int sum = 0;
            #pragma omp parallel num_threads(4) reduction(+ : sum)
              sum += number();
              kernel<<<1, 1>>>(sum);
              cudaDeviceSynchronize();
            }
            """,
        "main.cpp": """
            #include <omp.h>
            void run();
            int number() { return omp_get_thread_num(); }
            int main() { run(); }
            """,
    }
    assert output(files) == ["12"]


ONE_PROGRAM = {
    "CMakeLists.txt": f"{START}project(a CUDA)\nadd_compile_options(-DANSWER=1)\nadd_executable(a a.cu)",
    "a.cu": PROGRAM,
}


def test_probes_for_the_toolkit_find_it(port, shell):
    commands = r"""project(a C CXX CUDA)
        find_package(CUDAToolkit 12.0.1)
        foreach(module IncludeFile SymbolExists SourceCompiles CompilerFlag)
          include(Check${module})
        endforeach()
        set(CMAKE_REQUIRED_INCLUDES ${CUDAToolkit_INCLUDE_DIRS})
        set(CMAKE_REQUIRED_LIBRARIES CUDA::cudart)
        check_include_file(cuda.h header)
        check_symbol_exists(cudaMallocAsync cuda_runtime.h symbol)
        check_symbol_exists(cudaMadeUp cuda_runtime.h no_symbol)
        check_source_compiles(CUDA "#include <cuda_fp16.h>\nint main() { __half* p; cudaMalloc(&p, 2); }" source)
        check_compiler_flag(CUDA --extended-lambda flag)
        check_compiler_flag(CUDA --made-up no_flag)
        find_path(folder nccl.h)
        find_library(library cublas)
        file(STRINGS ${folder}/cuda.h version REGEX "define CUDA_VERSION 12040")
        find_package(CUDA 99)
        foreach(name CUDAToolkit_FOUND header symbol no_symbol source flag no_flag folder library version CUDA_FOUND)
          if(NOT ${name})
            file(APPEND ${CMAKE_BINARY_DIR}/failed "${name} ")
          endif()
        endforeach()"""
    folder = port({"CMakeLists.txt": START + commands}).out
    shell(folder, "cmake -B build")
    assert (folder / "build/failed").read_text().split() == ["no_symbol", "no_flag", "CUDA_FOUND"]


def test_other_targets_are_built_for_and_remembered(port, shell):
    folder = port(ONE_PROGRAM).out
    shell(folder, BUILD.format(""))
    shell(folder, "cmake -B build -DCMAKE_HIP_ARCHITECTURES=gfx90a")
    shell(folder, "$(which cmake) --build build", ROCM_PATH="/nowhere", HIP_ARCH="gfx1100")
    program = (folder / "build/a").read_bytes()
    assert [target for target in ("gfx942", "gfx90a", "gfx1100") if f"amdhsa--{target}".encode() in program] == [
        "gfx90a"
    ]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_a_folder_that_was_configured_for_nvidia(port, shell):
    result = port(ONE_PROGRAM)
    shell(result.source, "cmake -B build -DCMAKE_BUILD_TYPE=Release")
    shutil.copytree(result.out, result.source, dirs_exist_ok=True)
    shell(result.source, BUILD.format(""))
    assert b"amdhsa--gfx942" in (result.source / "build/a").read_bytes()
    assert "CMAKE_BUILD_TYPE:STRING=Release" in (result.source / "build/CMakeCache.txt").read_text()
