"""Vector types have CUDA's layout and initialisers, and half keeps its mends beside libraries that read it first."""

import re

import pytest
from sweeping import cuda_include, run_with_cuda

FORMS = (
    "T r;",
    "T r = {};",
    "T r{1};",
    "T r = {ALL};",
    "T r{ALL};",
    "T r = T();",
    "T r = make_NAME(ALL);",
    "T r; r = {ALL};",
    "T r; r = {1};",
    "T r = {.x = 1};",
    "constexpr T r{ALL};",
    "static const T r = {ALL};",
    "T two[2] = {ALL, ALL}; T r = two[1];",
    "union { T r; int word; } both = {{ALL}}; T r = both.r;",
    "T r{ALL}; volatile T* seen = &r; seen->x = 9;",
    "T r{ALL}; (&r.x)[0] = 9; auto& [NAMES] = r; p0 += 1;",
)


def vector_program():
    """Prints the layout of each of the header's types, and its members after each way to initialise it."""
    names = re.findall(r"make_([a-z]+([1-4]))\(", (cuda_include() / "vector_functions.h").read_text())
    assert len(set(names)) == 48
    lines = []
    for name, size in sorted(set(names)):
        members = "xyzw"[: int(size)]
        words = {"ALL": ", ".join("1234"[: int(size)]), "NAMES": ", ".join(f"p{at}" for at in range(int(size)))}
        shown = f'printf("{" %g" * len(members)}", {", ".join(f"double(r.{each})" for each in members)});'
        layout = "sizeof(T), alignof(T), typeid(decltype(T::x)).name(), std::is_trivial_v<T>"
        lines.append(f'{{ using T = {name}; printf("\\n{name} %zu %zu %s %d:", {layout});')
        for form in FORMS:
            text = re.sub("ALL|NAMES|NAME", lambda match, words=words, name=name: words.get(match[0], name), form)
            lines.append(f"{{ {text} {shown * (form != FORMS[0])} }}")
        lines.append("}")
    head = "".join(f"#include <{each}>\n" for each in ("cuda_runtime.h", "cstdio", "type_traits", "typeinfo"))
    return head + "int main() {\n" + "\n".join(lines) + "\n}\n"


def test_vector_types(port, hipcc, emulate, tmp_path):
    source = vector_program()
    hipcc(port(source).path, "-O0", "-w", "-o", tmp_path / "program")
    assert emulate(tmp_path / "program").stdout.splitlines() == run_with_cuda(source, tmp_path).splitlines()


KERNEL = """
    __global__ void k(volatile int* out) {
        *out = __ushort_as_half(0x7fff) <= __ushort_as_half(0);
        *out = static_cast<unsigned char>(__float2half(300));
        *out = static_cast<signed char>(__nv_bfloat16(size_t{300}));
    }
"""


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_a_library_comes_first(flags, port, folded):
    head = '#include "first.h"\n#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n'
    files = {"a.cu": head + KERNEL, "first.h": "#include <cublas_v2.h>\n"}
    assert folded(port(files, *flags)) == [0, 255, 127]


def test_braces_are_assigned_as_nvcc_does(port, folded):
    code = """
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        template <typename Pair, typename Half>
        __device__ __forceinline__ void assign(volatile int* out, Half one) {
            Pair pair(one, one);
            pair = {}, *out = int(pair.x) + int(pair.y);
            pair = {Half(2), one}, *out = 10 * int(pair.x) + int(pair.y);
            pair = {3, 4}, *out = 10 * int(pair.x) + int(pair.y);
            pair = {5}, *out = reinterpret_cast<unsigned&>(pair);
            one = {7}, *out = one;
        }
        __global__ void k(volatile int* out) { assign<half2>(out, half(1)), assign<nv_bfloat162>(out, nv_bfloat16(1)); }
    """
    assert folded(port(code)) == [0, 21, 34, 5, 7] * 2


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_a_switch_is_set_before_the_early_include(flags, port, builds):
    code = (
        "#undef __CUDA_NO_HALF_OPERATORS__\n#include <cublas_v2.h>\n__device__ __half f(__half a) { return a + a; }\n"
    )
    builds(port(code, *flags), "-D__HIP_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_CONVERSIONS__")


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_a_library_comes_first_in_a_host_file(flags, port, host_compiler):
    code = """
        #include <cublas_v2.h>
        #include <curand_kernel.h>
        #include <cuda_fp16.h>
        static_assert(sizeof(__half(1) + __half(2)) == 2 && sizeof(curandState) == 48);
    """
    host_compiler("g++", "-std=c++17", "-Wall", "-Werror", "-fsyntax-only", port({"a.cpp": code}, *flags).path)
