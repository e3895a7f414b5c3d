"""A project's own functions and macros that are named like shuffles."""

import pytest

REDUCE = "template <typename T> __device__ T swap(T value) { return __shfl_xor_sync(~0u, value, 1); }"


def test_an_overload_after_the_template_that_calls_it(port, folded):
    result = port(f"""
        {REDUCE}
        template <typename T> __device__ T down(T value) {{ return __shfl_down(value, 2, 16); }}
        struct Pair {{ int low, high; }};
        __device__ Pair __shfl_xor_sync(unsigned mask, Pair pair, int lanes) {{ return {{pair.high, lanes}}; }}
        __device__ Pair __shfl_down(const Pair& pair, unsigned by, int width) {{ return {{int(by), width}}; }}
        __global__ void k(volatile int* out, float* p) {{
            out[0] = swap(Pair{{3, 4}}).low;
            out[1] = down(Pair{{}}).high;
            *p = swap(*p) + down(*p);
        }}
    """)
    assert result.problems == []
    assert folded(result) == [4, 16]


def test_an_overload_in_a_namespace(port, folded):
    result = port(f"""
        {REDUCE}
        namespace lib {{
        using ::__shfl_xor_sync;
        struct Pair {{ int low, high; }};
        __device__ Pair __shfl_xor_sync(unsigned mask, Pair pair, int lanes) {{
            return {{7, __shfl_xor_sync(mask, pair.low, lanes)}};
        }}
        __device__ int inside(Pair pair) {{ return __shfl_xor_sync(~0u, pair, 1).low; }}
        }}
        __global__ void k(volatile int* out, float* p) {{
            out[0] = lib::inside({{}});
            out[1] = swap(lib::Pair{{}}).low;
            out[2] = __shfl_xor_sync(~0u, lib::Pair{{}}, 1).low;
            *p = lib::__shfl_xor_sync(~0u, *p, 1);
        }}
    """)
    assert result.problems == []
    assert folded(result) == [7, 7, 7]


def test_a_late_overload_that_a_conversion_would_hide(port):
    result = port(f"""
        {REDUCE}
        struct Sum {{ double high, low; __device__ operator float() const; }};
        __device__ Sum __shfl_xor_sync(unsigned mask, Sum sum, int lanes) {{ return sum; }}
    """)
    assert result.problems == [("error", "shuffle-overload", 1)]


@pytest.mark.parametrize("header", ["cuda_fp16.h", "cuda_bf16.h"])
def test_a_macro_before_the_headers_of_halves(port, builds, header):
    result = port(f"""
        #define __shfl_xor(value, lanes) __shfl_xor_sync(~0u, value, lanes)
        #include <{header}>
        __global__ void k(float* p) {{ *p = __shfl_xor(*p, 1); }}
    """)
    assert result.problems == []
    builds(result)
