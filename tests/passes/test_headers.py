"""Includes: what they become, and where new ones go."""

import os

import pytest


def test_repeats_are_dropped_unless_commented(port):
    result = port(
        {"a.cpp": '#include <cuda.h>\n#include <cuda_runtime.h>\n#include "vector_types.h"  // int2\nint x;\n'}
    )
    assert result.text == '#include <hip/hip_runtime.h>\n#include "hip/hip_runtime.h"  // int2\nint x;\n'


def test_the_projects_own_header_of_a_toolkit_name(port):
    files = {
        "util/a.cpp": '#include "cuda_runtime.h"\n',
        "b.cpp": '#include "util/cuda_runtime.h"\n#include <cuda_runtime.h>\n',
        "util/cuda_runtime.h": "int own;\n",
    }
    result = port(files)
    assert result.is_unchanged("util/a.cpp")
    assert result["b.cpp"] == '#include "util/cuda_runtime.h"\n#include <hip/hip_runtime.h>\n'


def test_has_include_and_computed_includes(port):
    result = port({"a.h": "#if __has_include(<cuda_fp16.h>)\n#define HALF <cuda_fp16.h>\n#include HALF\n#endif\n"})
    assert result.text.count('"warp2wave/half.h"') == 2 and (result.out / "warp2wave/half.h").exists()


def test_blas_gets_the_current_types(port, builds):
    result = port("""
        #include <cublas_v2.h>
        #include <cuda_fp16.h>
        void f(cublasHandle_t handle, __half* h, cuComplex* c, float* one) {
            cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
            cublasHgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, h, h, 1, h, 1, h, h, 1);
            cublasCscal(handle, 1, c, c, 1);
            cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, one, h, CUDA_R_16F, 1, h, CUDA_R_16F, 1, one, h,
                         CUDA_R_16F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
        }
    """)
    assert "<hipblas/hipblas.h>" in result.text
    assert ("api-name", 4) in result.notes
    builds(result)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("// Licence\n\n#include <vector>\n", '// Licence\n\n#include "@"\n#include <vector>\n'),
        ("#pragma once\n", '#pragma once\n#include "@"\n\n'),
        ("#ifndef A_H\n#define A_H /* a\n guard */\n", '#ifndef A_H\n#define A_H /* a\n guard */\n#include "@"\n\n'),
        ("/* Licence */\n\n// The lane.\n", '/* Licence */\n\n#include "@"\n\n// The lane.\n'),
        ("/* a\n b */ ", '#include "@"\n\n/* a\n b */ '),
    ],
)
def test_where_a_support_header_goes(port, before, after):
    end = "#endif\n" * ("#ifndef" in before)
    result = port({"sub/a.h": f"{before}HD int lane(int i) {{ return i % warpSize; }}\n{end}"})
    assert result.text.startswith(after.replace("@", "../warp2wave/warp.h") + "HD int")


def test_a_build_without_a_gpu_needs_no_hip(port, rocm):
    result = port(
        {
            "a.cpp": """
                #ifdef WITH_GPU
                #include <cuda_runtime.h>
                #endif
                int lanes() {
                #ifdef WITH_GPU
                    cudaDeviceProp properties;
                    cudaGetDeviceProperties(&properties, 0);
                    return properties.warpSize;
                #endif
                    return 1;
                }
            """
        }
    )
    assert result.text.startswith('#ifdef WITH_GPU\n#include "warp2wave/device_query.h"\n')


def test_host_files_build_with_gcc_and_gxx(port, host_compiler):
    query = """
        #include <cuda_runtime_api.h>
        static inline int lanes(void) {
            struct cudaDeviceProp properties;
            void* pinned;
            register int device = 0;
            cudaMallocHost(&pinned, 16);
            cudaGetDeviceProperties(&properties, device);
            return CUDART_VERSION >= 11000 ? properties.warpSize : 0;
        }
    """
    files = {"a.c": '#include "query.h"\nint f(void) { return lanes(); }\n', "query.h": query}
    result = port(files | {"b.cpp": 'extern "C" {\n#include "query.h"\n}\n'})
    host_compiler("gcc", "-std=c99", "-Werror=implicit", "-c", result.path, "-o", os.devnull)
    host_compiler("g++", "-std=c++17", "-c", result.out / "b.cpp", "-o", os.devnull)


def test_support_headers_come_before_the_projects_macros_and_namespaces(port, builds):
    result = port(
        {
            "a.cu": '#define width 5\n#include "sum.cuh"\nnamespace inner {\n#include "tile.cuh"\n}\n',
            "sum.cuh": "__device__ int sum(int v) { return __shfl_xor_sync(~0u, v, width); }\n",
            "tile.cuh": "__device__ void pause() { __nanosleep(10); }\n",
        }
    )
    builds(result)


def test_only_the_headers_in_use_are_written(port):
    result = port("__global__ void k() {}\n")
    written = {path.name for path in (result.out / "warp2wave").rglob("*.*")}
    overloads = {"intrinsic_overloads.h", "math_overloads.h", "special_functions.h", "per_thread_stream.h"}
    assert written == {
        "manifest.json",
        "prelude.h",
        "preferred.h",
        "host_routines.h",
        "shift.h",
        "saturate.h",
        *overloads,
    }


def test_a_file_with_nothing_to_translate_is_the_same(port):
    result = port({"a.cu": "// cudaMalloc\nint main() { return 0; }", "b.h": "", "c.cpp": "register int x;\n"})
    assert all(map(result.is_unchanged, ("a.cu", "b.h")))


def test_a_missing_header(port):
    result = port('#include "stdio.h"\n#include "kernels.cuh"\n#ifdef MORE\n#include "more.h"\n#endif\n')
    assert result.problems == [("warning", "missing-header", 2)]


def test_vendored_libraries_are_left_alone(port):
    result = port(
        {
            "a.cu": '#include "ext/glm/glm.hpp"\n#include "cub/cub.cuh"\n',
            "ext/glm/glm.hpp": "#ifdef __CUDA_ARCH__\n#include <cuda_runtime.h>\n#endif\n",
            "ext/glm/simd/platform.h": "#if defined(__CUDACC__)\n#elif defined(__HIP__)\n#endif\n",
            "cub/cub.cuh": '#include "util_ptx.cuh"\n',
            "cub/util_ptx.cuh": '__device__ void f() { asm("mov.u32 a, b;"); }\n',
        }
    )
    assert result.is_unchanged("ext/glm/glm.hpp")
    assert '"hipcub/hipcub.hpp"' in result.text
    assert result.problems == []


def test_a_header_still_brings_in_the_libraries_that_cudas_did(port, builds):
    result = port("#include <cusolverDn.h>\n#include <cusolverSp.h>\ncusparseHandle_t a;\ncublasHandle_t b;\n")
    assert result.text.count("hipblas/hipblas.h") == 1
    builds(result)


@pytest.mark.both_hips
@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_a_builds_macros_may_be_single_letters(port, builds, flags):
    letters = [*"ABCDEFGHIJKLMNOPQRSVWXYZ", "FP"]  # CUDA's own headers use T and U
    result = port(
        f"""
        #include <cuda_fp16.h>
        #include <mma.h>
        static_assert({" + ".join(letters)} == {len(letters)}, "the macros reach the program");
        __global__ void k(const half* in, unsigned* out) {{
            nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, half, nvcuda::wmma::row_major> a;
            nvcuda::wmma::load_matrix_sync(a, in, 16);
            asm("mul.hi.u32 %0, %0, %0;" : "+r"(out[0]));
            out[1] = __shfl_sync(~0u, out[2], 0);
        }}
        """,
        *flags,
    )
    builds(result, *(f"-D{letter}=1" for letter in letters))


def test_a_computed_include_is_followed_into_the_tree(port):
    result = port(
        {
            "a.cu": '#include "names.h"\n#include PART(own)\n#include TOOLKIT(fp16)\nint f() { return cudaFree(0); }\n',
            "names.h": "#define TEXT(x) #x\n#define PART(x) TEXT(x.inc)\n#define TOOLKIT(x) <cuda_##x.h>\n",
            "own.inc": "#define cudaFree(p) 7\n",
        }
    )
    assert '#include PART(own)\n#include "warp2wave/half.h"\nint f() { return cudaFree(0); }' in result.text


def test_a_header_of_the_projects_does_not_capture_the_systems(port):
    common = "#pragma once\n#include <math.h>\n#define BOTH __host__ __device__\n"
    own = '#pragma once\n#include "common.h"\ninline BOTH float square(float f) { return f * f; }\n'
    main = '#include "util/common.h"\n#include "util/math.h"\n__global__ void k(float* p) { *p = square(*p); }'
    assert port({"util/math.h": own, "util/common.h": common, "a.cu": main}).is_unchanged()
