"""Where threads are kept together, and where the port stays as it was. tests/cases runs the results."""

import pytest

HELPERS = """
    __device__ int vote(int x) { return __any_sync(~0u, x); }
    __device__ int plain(int x) { return x / 2; }
    __device__ int elsewhere(int x);
    template <typename Test> __device__ void search(Test test, int x) { while (test(x)) x /= 3; }
"""


@pytest.mark.parametrize(
    ("code", "is_marked"),
    [
        ("while (x) x = vote(x);", True),
        ("while (x) x = elsewhere(x);", True),
        ("do x = vote(x); while (x);", True),
        ("search([](int y) { return vote(y); }, x);", True),
        ("for (int i = 0; i < x || y; ++i) __syncthreads();", True),
        ("while (x) { if (vote(y)) continue; --x; }", True),
        ("for (unsigned i = 0; i >= 0; ++i) if (vote(x)) break;", True),
        ("for (int left = 1; left > 0; left -= y) y = vote(x);", True),
        ("again: x = vote(x); if (x) goto again;", True),
        ("while (vote(x));", True),
        ("while (x) x = plain(x); vote(x);", False),
        ("search([](int y) { return plain(y); }, x); vote(x);", False),
        ("for (int i = 16; i > 0; i >>= 1) x += vote(i);", False),
        ("while (x < y) { __syncthreads(); x *= 2; }", False),
        ("do { __syncthreads(); } while (0);", False),
        ("if (x) goto end; __syncthreads(); end:;", False),
    ],
)
def test_only_loops_that_can_be_split_are_marked(port, code, is_marked):
    result = port(f"{HELPERS}    __global__ void k(int x, int y) {{ {code} }}\n")
    assert result.text.count("w2w::rejoin()") == 2 * is_marked


@pytest.mark.parametrize(("test", "is_marked"), [("vote(at)", True), ("plain(at)", False)])
def test_a_range_is_marked_if_its_iterator_meets(port, test, is_marked):
    result = port(f"""{HELPERS}
    struct Jobs {{ int at; __device__ bool operator!=(Jobs) {{ return {test}; }} }};
    __global__ void k(Jobs jobs) {{ for (int job : jobs) vote(job); }}
    """)
    assert ("w2w::rejoining" in result.text) == is_marked


def test_a_loop_in_a_header_is_marked_for_its_includers_functor(port):
    main = """
        #include "loop.h"
        struct Worker { __device__ bool operator()() const { return __syncthreads_or(threadIdx.x); } };
        __global__ void k() { Worker worker; run(worker); }
    """
    result = port(
        {"a.cu": main, "loop.h": "template <class F> __device__ void run(F f) { for (;;) { if (f()) break; } }"}
    )
    assert "{ w2w::rejoin(); if" in result["loop.h"]


@pytest.mark.parametrize(
    ("code", "is_set"),
    [
        ("int a, v; if (x) v = 1; vote(v);", True),
        ("int v; if (x) v = 1; else v = 2; vote(v);", False),
        ("int v; while (x--) { v = x; vote(v); }", False),
        ("int v; while (x--) { if (x) { v = x; } vote(v); }", True),
        ("int v; v = x; vote(v);", False),
        ("int v; if (x) v = 1; plain(v);", False),
        ("int v; if (x) v = 1; __shfl_sync(~0u, v, 0);", False),
        ("__shared__ int v; if (x) v = 1; vote(v);", False),
        ("if (x) goto end; int v; if (x) v = 1; vote(v); end:;", False),
    ],
)
def test_only_variables_that_may_be_passed_unset_get_a_value(port, code, is_set):
    assert ("v{};" in port(f"{HELPERS}    __global__ void k(int x) {{ {code} }}\n").text) == is_set


def test_an_exit_in_a_virtual_function_is_an_error(port):
    result = port('struct A {\n  __device__ virtual void f() {\n    asm("exit;");\n  }\n};\n')
    assert result.problems == [("error", "thread-exit", 3)]
