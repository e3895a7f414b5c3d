"""Grids that must be resident, and stacks."""

import pytest

BARRIERS = {
    "counter": "atomicAdd(count, 1); while (atomicAdd(count, 0) < gridDim.x) {}",
    "goal": "atomicAdd(count, 1); while (*flags != goal) {}",
    "generation": """const int old = *flags;
        if (atomicInc(count, gridDim.x - 1) == gridDim.x - 1) *flags = old + 1; else while (*flags == old) {}""",
    "flags": """flags[blockIdx.x] = 1; for (int b = 0; b < gridDim.x; ++b) while (flags[b] == 0) {}""",
}
NO_BARRIERS = {
    "look-back": "if (blockIdx.x) while (flags[blockIdx.x - 1] == 0) {} flags[blockIdx.x] = 1;",
    "turns": "while (*flags != blockIdx.x) {} *flags = blockIdx.x + 1;",
    "one waits": "atomicAdd(count, 1); if (blockIdx.x == 0) while (atomicAdd(count, 0) < gridDim.x) {}",
    "lock": "while (atomicCAS(count, 0, 1) != 0) {} *flags += gridDim.x; atomicExch(count, 0);",
}


def program(wait, each, threads, words, mark):
    header = f"""
        __device__ void meet(unsigned* count, volatile int* flags, int goal) {{ if (threadIdx.x == 0) {{ {wait} }} }}
        template <int Words> __global__ void k(unsigned* count, int* flags, int goal) {{
            __shared__ float tile[Words];
            meet(count, flags, goal);
        }}
    """
    main = f"""
        #include "k.h"
        void launch(unsigned* count, int* flags, int blocks) {{
            k<{words}><<<blocks, {threads}>>>(count, flags, blocks);  {mark}
        }}
        void run(unsigned* count, int* flags) {{
            int processors;
            cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
            launch(count, flags, {each} * processors);
        }}
    """
    return {"a.cu": main, "k.h": header}


@pytest.mark.parametrize("name", BARRIERS | NO_BARRIERS)
def test_only_a_barrier_needs_all_blocks(judge, name):
    judge(program((BARRIERS | NO_BARRIERS)[name], 2, 64, 10000, "// error resident-blocks" * (name in BARRIERS)))


@pytest.mark.parametrize(("each", "threads", "words", "fits"), [(2, 1024, 8192, True), (20, 96, 1, False)])
def test_room_for_blocks(judge, each, threads, words, fits):
    judge(program(BARRIERS["counter"], each, threads, words, "// error resident-blocks" * (not fits)))


@pytest.mark.parametrize(
    ("declared", "given", "fits"),
    [
        ("T t", "Large", False),
        ("T t", "tiles::Nested", False),
        ("T t", "Alias", False),
        ("T t[2]", "Half", False),
        ("Large t", "int", False),
        ("T t", "Half", True),
        ("T* t", "Large", True),
        ("T t", "small::Twin", True),
    ],
)
def test_shared_objects_take_room(judge, declared, given, fits):
    judge(f"""
        struct Large {{ float v[100][100]; }};
        struct Half {{ float v[5000]; }};
        using Alias = Large;
        namespace tiles {{ struct Nested {{ Half a, b; }}; struct Twin {{ float v[10000]; }}; }}
        namespace small {{ struct Twin {{ float v[10]; }}; }}
        template <class T> __global__ void k(unsigned* count) {{
            __shared__ {declared};
            if (threadIdx.x == 0) {{ {BARRIERS["counter"]} }}
        }}
        void run(unsigned* count) {{
            k<{given}><<<608, 64>>>(count);  {"// error resident-blocks" * (not fits)}
        }}
    """)


def test_a_cooperative_launch_needs_all_blocks(judge):
    judge("""
        #include <cooperative_groups.h>
        __global__ void k() { auto grid = cooperative_groups::this_grid(); grid.sync(); }
        __global__ void ranks(int* p) { *p = cooperative_groups::this_grid().thread_rank(); }
        void run(int* p) {
            cudaLaunchCooperativeKernel((void*)k, 528, 128, nullptr, 40000);  // error resident-blocks
            cudaLaunchCooperativeKernel((void*)k, 528, 128, nullptr, 20000);
            ranks<<<528, 128, 40000>>>(p);
        }
    """)


def test_arrays_past_the_stack(judge):
    judge("""
        #define SIDE 200
        constexpr int kHalf = SIDE * SIDE / 2;
        struct Pair { double values[2]; };
        __global__ void square() { float cells[SIDE][SIDE]; }  // error frame-limit
        __global__ void pairs() { Pair pairs[10000]; }  // error frame-limit
        template <typename T, int Count> __global__ void sized() { int cells[Count]; }  // error frame-limit
        struct Sheet { Pair pairs[100][100]; };
        __global__ void object() { Sheet sheet; }  // error frame-limit
        __global__ void two() {
            int first[kHalf];
            int second[kHalf];  // error frame-limit
        }
        __global__ void in_turn() { { int first[kHalf]; } { int second[kHalf]; } static int kept[SIDE * SIDE]; }
        void host() { int cells[SIDE * SIDE]; sized<int, 2 * kHalf><<<1, 1>>>(); }
    """)


def test_only_kernels_that_call_indirectly_reserve_stack(port):
    result = port("""
        __device__ int large(int at) { int table[512] = {}; return table[at]; }
        __device__ int (*chosen)(int) = large;
        __global__ void direct(int* p) { *p = large(*p); }
        __global__ void indirect(int* p) { *p = chosen(*p); }
    """)
    assert ["reserve_stack" in line for line in result.text.splitlines() if "__global__" in line] == [False, True]
