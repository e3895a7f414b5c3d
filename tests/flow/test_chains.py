"""Threads of one warp that wait for each other's results."""

from pathlib import Path

import pytest

PROGRAM = (Path(__file__).parent / "chains.cu").read_text()
HEADERS = "#include <cuda/atomic>\n#include <cuda/semaphore>"
WAIT = "for (int j = 0; j < n; ++j) { while (!done[rows[tid + j]]) {} %s }"


def kernel(body, before=""):
    return f"""{HEADERS}
using Semaphore = cuda::binary_semaphore<cuda::thread_scope_block>;
{before}
__global__ void k(volatile int* done, int* rows, int n) {{
    const int tid = threadIdx.x, lane = tid & 31;
    {body}
}}
void run(int* a, int* b, int n) {{ k<<<4, 128>>>(a, b, n); }}
"""


def test_each_kind_of_chain_is_solved_in_both_directions(port, hipcc, emulate):
    result = port(PROGRAM)
    assert not result.problems
    assert "SPREAD" not in result.text
    for level in ("-O0", "-O3"):
        hipcc(level, "-Wall", "-Werror", result.path, "-o", result.out / "a")
        assert emulate(result.out / "a").stdout == "0 failed\n"
    assert port(result.text).text == result.text


@pytest.mark.parametrize(
    "effect",
    [
        "rows[tid] += j;",
        "atomicAdd(rows, 1);",
        "int& own = rows[tid]; ++own;",
        "cuda::atomic_ref<int> own(rows[tid]); ++own;",
        "__shared__ int count; ++count;",
        "int* own = rows + tid; own[0] = j;",
        "bump(rows[tid]);",
        'printf("%d", j);',
        'asm volatile("red.add.s32 [%0], 1;" :: "l"(rows));',
    ],
)
def test_what_has_an_effect_is_never_run_again(judge, effect):
    body = f"{WAIT % effect} // warning wait-in-wavefront\ndone[tid] = 1;"
    (finding,) = judge(kernel(body, "__device__ void bump(int& value) { ++value; }"))
    assert "only after the last wait" in finding["help"]


@pytest.mark.parametrize(
    "body",
    [
        "for (int i = tid; i < n; ++i) { if (done[i]) continue; rows[i] = 1; } done[tid] = 1;",
        "int i = tid; while (i < n) { if (done[i]) i += 2; else ++i; } done[tid] = 1;",
        "int i = tid; while (true) { if (!done[i]) break; ++i; } done[tid] = 1;",
        "int i = tid, count = 0; while (i) { if (done[i]) ++count; i = rows[i]; } done[tid] = count;",
    ],
)
def test_a_loop_that_goes_on_whatever_it_reads_is_no_wait(judge, body):
    judge(kernel(body))


@pytest.mark.parametrize(
    "wait",
    [
        "int j = 0; for (bool over = false; !over;) { if (j == n) over = true; else if (done[rows[tid + j]]) ++j; }",
        "for (int j = 0; j < n;) j += done[rows[tid + j]];",
        "for (int j = 0; j < n; ++j) if (!done[rows[tid + j]]) --j;",
    ],
)
def test_a_loop_that_stands_still_is_a_wait(judge, wait):
    judge(kernel(f"{wait} // note spin-lock\ndone[tid] = 1;"))


@pytest.mark.parametrize(
    "body",
    [
        "using Own = cuda::atomic_ref<int>; Own next(rows[tid + 1]); while (!next.load()) {} Own(rows[tid]).store(1);",
        "auto* flags = (cuda::std::atomic_int*)rows; auto& next = flags[tid + 1]; next.wait(0); flags[tid] = 1;",
    ],
)
def test_other_names_of_atomics(judge, body):
    judge(kernel(f"{body} // note spin-lock"))


@pytest.mark.parametrize(
    ("take", "give"),
    [
        ("gates[%d].acquire();", "gates[%d].release();"),
        ("while (!gates[%d].try_acquire()) {}", "gates[%d].release();"),
        ("while (atomicCAS(words + %d, 1, 0) != 1) {}", "atomicExch(words + %d, 1);"),
        ("flags[%d].wait(0);", "flags[%d] = 1;"),
        ("while (!flags[%d]) {}", "++flags[%d];"),
    ],
)
def test_signals_between_warps_are_spread(port, take, give):
    result = port(
        kernel(f"""__shared__ Semaphore gates[2]; __shared__ int words[2]; __shared__ cuda::atomic<int> flags[2];
            if (tid == 32) {{ {take % 0} {give % 1} }} else if (tid == 0) {{ {give % 0} {take % 1} }}""")
    )
    assert not result.problems
    assert "W2W_SPREAD_WARPS" in result.text


def test_two_kernels_share_a_method_that_waits(port, hipcc):
    result = port("""
        struct Flags {
            volatile int* set;
            __device__ void await(int at) const { while (!set[at]) {} }
        };
        __global__ void up(Flags f, int* from) { f.await(from[threadIdx.x]); f.set[threadIdx.x] = 1; }
        __global__ void down(Flags f, int* to) { if (*to) f.await(to[threadIdx.x]); f.set[threadIdx.x] = 2; }
        __global__ void other(Flags f) { if (!threadIdx.x) f.await(0); }
        """)
    assert not result.problems
    assert (result.text.count("W2W_TURNS_PARAMETER"), result.text.count("W2W_TURNS_ARGUMENT")) == (1, 2)
    hipcc("-std=c++11", "-fsyntax-only", result.path)


@pytest.mark.parametrize("kind", ["volatile int", "cuda::atomic<int>"])
def test_flags_behind_a_member_of_a_parameter(judge, kind):
    judge(f"""{HEADERS}
        struct Rows {{ int* parent; {kind}* done; }};
        __global__ void k(Rows rows) {{
            while (!rows.done[rows.parent[threadIdx.x]]) {{}} // note spin-lock
            rows.done[threadIdx.x] = 1;
        }}
        """)


def test_a_signal_within_a_warp_is_reported(judge):
    body = "__shared__ Semaphore gate; if (tid == 0) gate.acquire(); // error wait-in-wavefront"
    judge(kernel(f"{body}\nelse if (tid == 1) gate.release();"))


@pytest.mark.parametrize(
    "wait",
    [
        "while (atomicSub(rows + tid, 1) <= 0) atomicAdd(rows + tid, 1);",
        "while ((atomicAdd((int*)done, 1), !atomicOr(rows + tid, 0))) atomicSub((int*)done, 1);",
    ],
)
def test_a_thread_cannot_yield_between_taking_and_giving_back(judge, wait):
    judge(kernel(f"if (lane < 31) {wait} // warning wait-in-wavefront\natomicAdd(rows + tid - 1, 1);"))


@pytest.mark.parametrize(
    "claim",
    [
        "if (claimed.test_and_set()) result.wait(0); else result.store(1); // note spin-lock",
        "if (!claimed.test_and_set()) result.store(1); else result.wait(0); // note spin-lock",
    ],
)
def test_the_thread_that_claims_a_flag_goes_first(judge, claim):
    judge(kernel(claim, "__device__ cuda::std::atomic_flag claimed; __device__ cuda::atomic<int> result;"))
