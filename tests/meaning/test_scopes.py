"""A project's own `warpSize` or `cudaFree`, where macros, bases and `#if` arms stand between it and a use."""

import pytest

LANE = "#define LANE(i) ((i) % warpSize)\n#define NEXT(i) LANE(i + 1)\n"


@pytest.mark.parametrize(
    "user",
    [
        "__device__ int f(int i, int warpSize) { return LANE(i); }",
        "__device__ int f(int i) { int warpSize = 8; return NEXT(i); }",
        "namespace n { const int warpSize = 8; }\nnamespace n { __device__ int f(int i) { return LANE(i); } }",
        "struct B { int warpSize; };\nstruct D : B { __device__ int f(int i) { return LANE(i); } };",
    ],
)
def test_a_headers_macro_means_what_is_in_scope_where_it_is_used(port, user):
    files = {"a.cu": f'#include "h.h"\n{user}\n', "h.h": LANE}
    result = port(files)
    assert result.is_unchanged("h.h")
    assert result.problems == []
    mixed = port(files | {"b.cu": '#include "h.h"\n__device__ int g(int i) { return LANE(i); }\n'})
    assert mixed.problems == [("warning", "ambiguous-name", 1)]


def test_a_local_elsewhere_does_not_capture_a_macro(port):
    main = '#include "h.h"\nint f(int warpSize) { return warpSize; }\n__device__ int g() { return NEXT(1); }\n'
    result = port({"a.cu": main, "h.h": LANE})
    assert "w2w::warp_size" in result["h.h"]
    assert result.problems == []


BASES = """
    struct Base { Count warpSize; };
    struct Middle : public Base {};
    template <class T> struct Of : Wrap<T>, Base {};
"""


@pytest.mark.parametrize(
    "user",
    [
        "struct D : Middle { __device__ int f() { Unknown u = make(warpSize); return u; } };",
        "struct D : Middle { int f(); };\nint D::f() { Unknown u = make(warpSize); return u; }",
    ],
)
def test_an_indirect_base(port, user):
    result = port({"a.cu": f'#include "h.h"\n{user}\n', "h.h": BASES})
    assert "make(warpSize)" in result.text
    assert result.problems == []


def test_a_base_behind_a_template_is_not_passed_over_in_silence(port):
    user = "struct D : Of<int> { __device__ int f() { Unknown u = make(warpSize); return u; } };"
    result = port({"a.cu": f'#include "h.h"\n{user}\n', "h.h": BASES})
    assert "make(warpSize)" in result.text or result.problems == [("warning", "ambiguous-name", 2)]


@pytest.mark.parametrize(
    ("arms", "is_builtin", "is_doubtful"),
    [
        ("#if 0\nint warpSize = 8;\n#endif", True, False),
        ("#if CUDART_VERSION < 9000\nint warpSize = 8;\n#endif", True, False),
        ("#ifdef SMALL\nint warpSize = 8;\n#endif", True, True),
        ("#if CUDART_VERSION > 9000\nint warpSize = 8;\n#endif", False, False),
        ("#ifdef SMALL\nint warpSize = 8;\n#else\nint warpSize = 16;\n#endif", False, False),
    ],
)
def test_a_local_in_an_arm(port, arms, is_builtin, is_doubtful):
    result = port(f"__device__ int f() {{\n{arms}\nreturn warpSize; }}\n")
    assert ("return w2w::warp_size;" in result.text) == is_builtin
    assert [rule for _, rule, _ in result.problems] == ["ambiguous-name"] * is_doubtful


def test_inherited_members_with_the_toolkits_types_survive_a_second_run(port):
    result = port("""
        struct Base { cudaError_t cudaError; cudaError_t cudaFree(cudaStream_t stream); };
        template <class T> struct Middle : T {};
        struct Pool : Middle<Base> { cudaError_t f(cudaStream_t s) { return cudaError = cudaFree(s); } };
    """)
    assert "return cudaError = cudaFree(s);" in result.text
    assert result.problems == []


OWN_FREE = "struct Pool { int cudaFree(void*); };\nnamespace mine { template <class T> int cudaFree(T*); }\n"


@pytest.mark.parametrize(
    ("user", "name"),
    [
        ("template <class T> void f(T* p) { cudaFree(p); }", "hipFree"),
        ("void f(Unknown* p) { cudaFree(p); }", "hipFree"),
        ("auto f = [](auto* p) { cudaFree(p); };", "hipFree"),
        ("namespace mine { template <class T> void f(T* p) { cudaFree(p); } }", "cudaFree"),
        ("namespace other { using mine::cudaFree; template <class T> void f(T* p) { cudaFree(p); } }", "cudaFree"),
        ("struct Arena : Pool { template <class T> void f(T* p) { cudaFree(p); } };", "cudaFree"),
    ],
)
def test_a_call_that_libclang_cannot_resolve_goes_by_its_candidates(port, user, name):
    result = port(f"{OWN_FREE}{user}\n")
    assert f"{{ {name}(p); }}" in result.text
    assert result.problems == []
