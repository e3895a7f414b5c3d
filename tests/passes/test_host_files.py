"""Files that gcc or g++ builds, and headers that a build makes."""

import os

import pytest


@pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["hip", "portable"])
@pytest.mark.parametrize(("compiler", "name"), [("gcc", "main.c"), ("g++", "main.cpp")])
def test_qualifiers(port, host_compiler, compiler, name, flags):
    header = """
        #include <cuda_runtime.h>
        typedef struct __align__(32) { float x; } Wide;
        typedef struct __builtin_align__(64) { float x; } Wider;
        extern __managed__ int total;
        __global__ void __launch_bounds__(128, 2) kernel(Wide* wide);
        """
    main = '#include "a.h"\nchar fits[sizeof(Wide) == 32 && sizeof(Wider) == 64 ? 1 : -1];\n'
    host_compiler(compiler, "-c", port({name: main, "a.h": header}, *flags).path, "-o", os.devnull)


@pytest.mark.parametrize(
    "files",
    [
        {"a.cu": "struct __align__(8) A {};\n"},
        {"a.cuh": "#include <cuda_runtime.h>\nstruct __align__(8) A {};\n"},
        {"a.h": "#include <cuda_runtime.h>\n#define __align__(n)\nstruct __align__(8) A {};\n"},
    ],
)
def test_qualifiers_need_nothing_where_they_are_defined(port, files):
    assert "host_qualifiers" not in port(files).text


@pytest.mark.parametrize(
    "guarded",
    [
        "#ifdef WITH_BLAS\n#include <cublas_v2.h>\n#endif\nvoid f() {\n#ifdef WITH_BLAS\ncublasGemmEx();\n#endif\n}\n",
        '#include "blas.h"\n#ifdef WITH_BLAS\nvoid f() { cublasGemmEx(); }\n#endif\n',
        "#ifdef WITH_BF16\n#include <cuda_bf16.h>\n__nv_bfloat16 x;\n#endif\n",
    ],
)
def test_a_header_that_only_guarded_code_needs_is_guarded(port, host_compiler, guarded):
    blas = "#ifdef WITH_BLAS\n#include <cublas_v2.h>\n#endif\n"
    result = port({"a.cpp": f"#include <cuda_runtime.h>\n{guarded}", "blas.h": blas})
    read = host_compiler("g++", "-M", result.path)
    assert "hipblas" not in read
    assert "bf16" not in read
    lines = [line for line in result.text.splitlines() if line.startswith("#include")]
    assert len(lines) == len(set(lines))


@pytest.mark.parametrize(
    "beside",
    [
        {"cmake/config.h.in": ""},
        {"config.h.cmake": ""},
        {"CMakeLists.txt": "configure_file(\n  settings.txt ${CMAKE_BINARY_DIR}/lib/config.h)\n"},
        {"CMakeLists.txt": "generate_export_header(a EXPORT_FILE_NAME config.h)\n"},
        {"Makefile": "$(OUT)/config.h: make.py\n\t./make.py\n"},
        {"Makefile": "all:\n\techo >config.h\n"},
    ],
)
def test_a_header_that_the_build_makes_is_not_missing(port, beside):
    assert port({"a.cu": '#include "lib/config.h"\n__global__ void k() {}\n', **beside}).problems == []


def test_a_header_that_the_build_only_reads_is_missing(port):
    result = port({"a.cu": '#include "config.h"\n__global__ void k() {}\n', "Makefile": "a.o: a.cu config.h\n"})
    assert result.problems == [("warning", "missing-header", 1)]


@pytest.mark.both_hips
@pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["hip", "portable"])
def test_c_reads_curand(port, host_compiler, flags):
    main = '#include "a.h"\nvoid fill(curandGenerator_t from, float* to) { curandGenerateUniform(from, to, 8); }\n'
    result = port({"main.c": main, "a.h": '#ifdef GPU\n#include "curand.h"\n#endif\n'}, *flags)
    assert result.problems == []
    host_compiler("gcc", "-DGPU", "-Werror=implicit-function-declaration", "-c", result.path, "-o", os.devnull)


@pytest.mark.parametrize(
    "name",
    [
        '"/usr/local/cuda/include/cuda_runtime.h"',
        "</usr/local/cuda-10.1/targets/x86_64-linux/include/cuda_runtime.h>",
        '"/usr/include/cuda_runtime.h"',
        r'"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v11.0\include\cuda_runtime.h"',
    ],
)
def test_a_toolkit_header_named_by_its_whole_path(port, host_compiler, name):
    result = port({"a.cpp": f"#include {name}\nbool is_fine() {{ return cudaGetLastError() == cudaSuccess; }}\n"})
    assert result.problems == []
    assert "cuda_runtime" not in host_compiler("g++", "-M", result.path)
    host_compiler("g++", "-c", result.path, "-o", os.devnull)


def test_another_librarys_header_with_a_toolkit_name_stays(port):
    assert port({"a.cpp": '#include "/opt/geometry/include/vector_types.h"\n'}).is_unchanged()
