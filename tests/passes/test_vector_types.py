"""Uses of `float2` and its kin that need CUDA's plain structs, and conversions that HIP's types lack."""

import os

import pytest


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("before", "value"),
    [
        ("", "auto a = (float4){3.f};"),
        ("#define FIRST(x) (float4){x}", "auto a = FIRST(3.f);"),
        ("", "float4 all[2]; all[1] = {3.f}; auto a = all[1];"),
        ("", "float4 a, *p = &a; *p = {3.f, 0};"),
        ("struct Body { float3 at; };", "Body b; b.at = {3.f}; auto a = b.at;"),
        ("__device__ float4 same(int, float4 v) { return v; }", "auto a = same(0, {3.f});"),
        ("__device__ float4 same(float4 v) { return v; }", "auto a = same({3.f, 0});"),
        ("__device__ float4 make() { return {3.f, 0}; }", "auto a = make();"),
        ("", "int2 all[2] = {{1, 2}, {3}}; auto a = all[1];"),
        ("", "int2 b = {1, 2}, a = {3};"),
        ("", "int2 b = {1, 2}; decltype(b) a{3};"),
        ("#define INIT {3.f}", "float2 a = INIT;"),
        ("#define INIT(x) {x}", "float2 a INIT(3.f);"),
        ("", "const auto& [x, y] = make_int2(0, 3); auto a = make_int2(y, x);"),
    ],
)
def test_left_out_components_are_zero(port, folded, before, value):
    result = port(f"{before}\n__global__ void k(volatile int* out) {{ {value} out[0] = a.x; out[1] = a.y; }}\n")
    assert "vector_types" in result.text
    assert folded(result) == [3, 0]


def test_other_braces_keep_hips_vectors(port):
    result = port("""
        enum Side { left };
        __global__ void k(float4* p) {
            int table[2][2] = {{1, 2}, {3}};
            float4 all[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
            if (p) { DO(p) }
            p[0] = {1, 2, 3, 4};
            p[1] = (float4){1, 2, 3, 4};
        }
    """)
    assert "vector_types" not in result.text


def test_headers_shared_with_code_that_has_halves(port, hipcc, host_compiler):
    result = port(
        {
            "a.cu": '#include "math.h"\n#include "shared.h"\n__global__ void k(float2* p) { *p = *p * *p; }\n',
            "b.cpp": '#include "math.h"\n#include "shared.h"\n',
            "c.cpp": '#include "shared.h"\n#include <cuda_fp16.h>\n',
            "math.h": """
                #include <cuda_runtime.h>
                inline __host__ __device__ float2 operator*(float2 a, float2 b) { return {a.x * b.x}; }
            """,
            "shared.h": "#include <cuda_runtime.h>\nfloat2 shared();\n",
        }
    )
    assert "vector_types.h" in result["math.h"] and "vector_types_with_halves.h" in result["shared.h"]
    for name in ("a.cu", "b.cpp"):
        hipcc("-c", result.out / name, "-o", os.devnull)
    host_compiler("g++", "-fsyntax-only", result.out / "b.cpp", result.out / "c.cpp")


@pytest.mark.parametrize("plain", ["", "struct float2 origin;"])
def test_uint3_and_dim3_convert(port, folded, plain):
    result = port(f"""
        {plain}
        struct Shape {{ dim3 block; }};
        __device__ uint3 as_index(dim3 size) {{ return size; }}
        __global__ void k(volatile int* out) {{
            uint3 index = make_uint3(1, 2, 3), copy;
            dim3 size = index;
            dim3 other(index);
            Shape shape;
            shape.block = make_uint3(4, 5, 6);
            if (size.x) copy = shape.block;
            out[0] = size.y;
            out[1] = copy.z;
            out[2] = as_index(index).z;
            out[3] = ((uint3)size).x + static_cast<dim3>(index).y + uint3(size).z;
        }}
        void launch(uint3 grid) {{ k<<<grid, 1>>>(nullptr); }}
    """)
    assert folded(result) == [2, 6, 3, 6]


def test_half_and_bfloat16_convert(port, folded):
    result = port("""
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        typedef __nv_bfloat16 floatX;
        using Wide = floatX*;
        using Narrow = half*;
        __device__ Narrow same_bits(Wide address) { return (Narrow)address; }
        __global__ void k(volatile int* out) {
            floatX wide[1] = {__float2bfloat16(6.f)};
            half narrow = (half)wide[0];
            out[0] = __half2float(narrow);
            out[1] = __bfloat162float(static_cast<floatX>(narrow));
            out[2] = __half2float(__half(*wide));
            out[3] = __bfloat162float((nv_bfloat16)narrow);
        }
    """)
    assert folded(result) == [6, 6, 6, 6]


def test_atomics_on_halves_that_a_library_declares(port, builds):
    builds(port("#include <cublas_v2.h>\n__global__ void k(__nv_bfloat162* p) { atomicAdd(p, p[1]); }\n"))


def test_a_template_converts_between_half_and_bfloat16(port, builds):
    result = port("""
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        template <typename To, typename From> __global__ void k(To* to, const From* from) {
            *to = static_cast<To>(*from);
        }
        template __global__ void k<half, __nv_bfloat16>(half*, const __nv_bfloat16*);
        template __global__ void k<__nv_bfloat16, half>(__nv_bfloat16*, const half*);
        template __global__ void k<int, float>(int*, const float*);
    """)
    assert "*to = w2w::convert<To>(*from);" in result.text
    builds(result)
