"""Qualifiers are added where clang needs them, and nowhere else. tests/cases runs the ports."""

import pytest


def body(result):
    return result.text.partition('prelude.h"\n')[2].lstrip("\n")


@pytest.mark.parametrize(
    "text",
    [
        "int f(int);\n__device__ int f(char x) { return x; }\n",
        "namespace cpu { int f(int); }\nnamespace gpu { __device__ int f(int x) { return x; } }\n",
        "struct A { int f(); __device__ int f() const; };\nint A::f() { return 1; }\n",
        "template <class> struct A { int f(); };\ntemplate <> struct A<int> { __device__ int f(); };\n",
        "#ifdef GPU\n__device__ int f();\n#else\nint f();\n#endif\n",
        "LIB_HOST_DEVICE int f();\n__device__ int f() { return 1; }\n",
        "float f(float*);\n__device__ float f(const float* p) { return *p; }\n",
        "__global__ void k();\n__global__ void k() {}\n",
    ],
)
def test_other_functions_of_one_name_keep_their_qualifiers(port, text):
    assert body(port(text)) == text


def test_a_header_that_gcc_reads_gets_a_macro(port, host_compiler, builds):
    result = port(
        {
            "a.cu": '#include "a.h"\n__device__ int A::f() { return 1; }\n',
            "a.h": "struct A {\n public:\n  int f();\n};\n",
            "b.cpp": '#include "a.h"\n',
        }
    )
    assert "  W2W_DEVICE int f();" in result["a.h"]
    builds(result)
    host_compiler("g++", "-fsyntax-only", result.out / "b.cpp")


def test_each_pass_may_include_a_class_of_its_own(port, builds):
    result = port(
        {
            "a.cu": """
                #ifdef __CUDA_ARCH__
                #include "device.h"
                #else
                #include "host.h"
                #endif
                __global__ void k(int* x) { Big::Word word; *x = Big().size(); }
                int count() { return Big().size(); }
            """,
            "device.h": "struct Big { struct Word {}; __device__ int size() { return 1; } };\n",
            "host.h": "struct Big { struct Word { Word() {} }; Big(); int size(); };\nint Big::size() { return 2; }\n",
        }
    )
    builds(result)


def test_another_programs_macro_of_the_same_name_changes_nothing(port):
    split = "#ifdef __CUDA_ARCH__\n#define DEV __device__\n#else\n#define DEV\n#endif\nDEV int f() { return 1; }\n"
    result = port({"a.cu": split, "b.cu": "#define DEV __device__\nDEV int g() { return 1; }\n"})
    assert "#define DEV __host__ __device__\n" in result.text
    assert "__host__" not in result["b.cu"]


def test_a_namespaces_stand_in_for_an_intrinsic_serves_the_host_pass(port, builds):
    result = port("""
        namespace app {
        #ifndef __CUDA_ARCH__
        inline int __float_as_int(float f) { int bits; memcpy(&bits, &f, 4); return bits; }
        inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
        #endif
        __global__ void k(int* out, float f) { *out = __popc(__float_as_int(f)); }
        }
    """)
    assert not result.problems
    builds(result)
