"""Threads of one wavefront that contend for a lock take turns."""

from pathlib import Path

import pytest
from porting import read_tree

PROGRAM = {"locks.cu": b"", **read_tree(Path(__file__).parent / "locks")}
TAKE, FREE = "while (atomicCAS(lock, 0, 1)) {}", "atomicExch(lock, 0);"


def kernel(body, before=""):
    return f"""{before}
__global__ void k(int* lock, volatile int* data, int n) {{
    const int tid = threadIdx.x, lane = tid & 31;
    {body}
}}
void run(int* a, int* b, int n) {{ k<<<4, 128>>>(a, b, n); }}
"""


def test_each_kind_of_lock_counts_every_thread(port, hipcc, emulate):
    result = port(PROGRAM)
    assert not result.problems
    for level in ("-O0", "-O3"):
        hipcc(level, "-Wall", "-Werror", result.path, "-o", result.out / "a")
        assert emulate(result.out / "a").stdout == "0 failed\n"


@pytest.mark.parametrize(
    "body",
    [
        f"{TAKE} // error spin-lock\n__syncthreads(); {FREE}",
        f"{TAKE} // error spin-lock\n*data = __shfl_sync(__activemask(), n, 0); {FREE}",
        f"if (!lane) {TAKE} // error spin-lock\n__syncthreads(); if (!lane) {FREE}",
        f"{TAKE} // error spin-lock\nif (n) {FREE} __syncthreads(); if (!n) {FREE}",
        f'{TAKE} // error spin-lock\nasm volatile("bar.sync 0;"); {FREE}',
        f"{TAKE} // error spin-lock\n*data = 1;",
        f"if (lane) {{ {TAKE} atomicExch((int*)data, 0); }} // error spin-lock\nelse {FREE}",
        f"{TAKE} // error spin-lock\nint seen[2] = {{*data}}; {FREE} __syncthreads(); data[1] = seen[n];",
        f"{TAKE} // error spin-lock\nif (n) {{ {FREE} goto out; }} {FREE} __syncthreads(); out:;",
    ],
)
def test_a_turn_holds_no_meeting_and_ends_with_the_release(judge, body):
    judge(kernel(body))


@pytest.mark.parametrize(
    ("before", "region"),
    [
        ("", f"int old = atomicCAS(lock, 0, 1); while (old) old = atomicCAS(lock, 0, 1); {FREE}"),
        ("", f"if (atomicCAS(lock, 0, 1)) while (atomicExch(lock, 2)) {{}} {FREE}"),
        ("", "while (atomicOr(lock, 4) & 4) {} atomicAnd(lock, ~4);"),
        ("", "do { while (*(volatile int*)lock) {} } while (atomicExch(lock, 1)); *lock = 0;"),
        ("", "for (;;) { int free = 0; if (word.compare_exchange_weak(free, 1)) break; } word = 0;"),
        (
            f"__device__ bool once(int* lock) {{ if (atomicCAS(lock, 0, 1)) return false; {FREE} return true; }}",
            "while (!once(lock)) {}",
        ),
        (
            "__device__ cuda::atomic<int> next; __device__ cuda::atomic<int> now;",
            "int mine = next++; for (int seen; (seen = now.load()) != mine;) now.wait(seen); ++now;",
        ),
    ],
)
def test_a_region_runs_from_the_first_try_to_the_release(port, before, region):
    result = port(kernel(f"cuda::atomic_ref<int> word(*lock); {region} n++;", f"#include <cuda/atomic>\n{before}"))
    assert not result.problems
    assert f"W2W_TURNS_BEGIN(thread, void); {region} W2W_TURNS_END(); n++;" in result.text
    assert "SPREAD" not in result.text


def test_a_guard_lives_until_the_end_of_its_scope(judge):
    guard = f"struct G {{ int* lock; __device__ G(int* p) : lock(p) {{ {TAKE} }} %s\n__device__ ~G() {{ {FREE} }} }};"
    judge(kernel("G g(lock); *data = 1; __syncthreads();", guard % "// error spin-lock"))
    judge(kernel("{ G g(lock); *data = 1; } __syncthreads(); // note spin-lock", guard % ""))


def test_locks_that_follow_each_other_leave_the_code_between_alone(port):
    text = port(kernel(f"{TAKE} *data = 1; {FREE} data[tid] = 2; {TAKE} *data = 3; {FREE}")).text
    assert "W2W_TURNS_END(); data[tid] = 2; W2W_TURNS_BEGIN" in text


def test_a_reader_that_goes_round_for_another_branch(port):
    body = f"""if (lane & 1) for (;;) {{ {TAKE} const bool got = *queue; {FREE} if (got) break; }}
        else {{ {TAKE} *queue = 1; {FREE} }}"""
    assert port(kernel(body, "__device__ int queue[1];")).problems == [("warning", "spin-lock", 4)]


def test_a_method_that_wraps_a_semaphores_own(judge):
    before = """#include <cuda/std/semaphore>
        struct Gate {
            cuda::std::counting_semaphore<4> permits;
            __device__ void acquire() { permits.acquire(); }
            __device__ void release() { permits.release(); }
        };"""
    judge(kernel("Gate* gate = (Gate*)lock; gate->acquire(); *data = 1; gate->release(); // note spin-lock", before))


@pytest.mark.parametrize(("step", "is_ported"), [("+", True), ("-", False)])
def test_a_wait_two_calls_deep_cannot_give_up_its_turn(port, step, is_ported):
    before = """__device__ void spin(int* turn, int mine) { while (atomicAdd(turn, 0) != mine) {} }
        __device__ void await(int* turn, int mine) { spin(turn, mine); }"""
    result = port(kernel(f"await(lock, tid); *data = tid; atomicExch(lock, tid {step} 1);", before))
    assert ("W2W_TURNS_BEGIN" in result.text, bool(result.problems)) == (is_ported, not is_ported)


def test_hip_code_is_not_rewritten(judge):
    judge({"a.hip": kernel(f"{TAKE} // error spin-lock\n{FREE}", "#include <hip/hip_runtime.h>")})


def test_a_retry_that_publishes_its_work_elsewhere_is_no_lock(judge):
    retry = "int old; do { old = *(volatile int*)lock; } while (atomicCAS(lock, old, old * 3) != old);"
    judge(kernel(f"{retry} __threadfence(); *data = old; {retry}"))


def test_a_kernel_with_an_included_body_is_not_searched(judge):
    source = (
        f"__device__ void take(int* lock) {{ {TAKE} }}\n__global__ void k(int* lock) {{ // warning analysis-limit\n"
    )
    judge({"a.cu": source + '#include "body.inl"\n}\n', "body.inl": f"take(lock); {FREE}\n"})


@pytest.mark.parametrize(("head", "name"), [("", "k"), ("template <int N>", "k<1>")])
def test_a_launch_in_another_folder_counts(judge, head, name):
    prototype = f"{head} __global__ void k(int* lock)"
    own = f"{prototype} {{\n{TAKE} // note spin-lock\n{FREE} }}\nvoid alone(int* p) {{ {name}<<<4, 1>>>(p); }}\n"
    judge({"src/k.cu": own, "app/a.cu": f"{prototype};\nvoid run(int* p) {{ {name}<<<1, 128>>>(p); }}\n"})


@pytest.mark.parametrize(
    "wide",
    [
        "void (*table[])(int*) = {k};\nvoid run(int* p, int i) { table[i]<<<1, 128>>>(p); }",
        "template <class K> void go(K f, int* p) { f<<<1, 128>>>(p); }\nvoid run(int* p) { go(k, p); }",
        "#define GO(f) f<<<1, 128>>>(p)\nvoid run(int* p) { GO(k); }",
        "void run(void** given) { cudaLaunchKernel((void*)k, 1, 128, given, 0, 0); }",
        "void run(int* p, int n) { k<<<1, n>>>(p); }",
    ],
)
def test_a_narrow_launch_in_another_unit_hides_no_wide_one(judge, wide):
    narrow = "__global__ void k(int* lock);\nvoid alone(int* p) { k<<<1, 1>>>(p); }\n"
    judge({"k.cu": f"__global__ void k(int* lock) {{\n{TAKE} // note spin-lock\n{FREE} }}\n", "a.cu": narrow + wide})


EACH = """
    template <class F> __global__ void each(F f) { f(); }
    template <class F> void run(F f) { each<<<1, 128>>>(f); }
"""
LOCKED = f"\n{TAKE} // note spin-lock\n{FREE}"


@pytest.mark.parametrize("call", ["run(%s)", "each<<<1, 128>>>(%s)"])
@pytest.mark.parametrize(
    ("before", "given"),
    [
        ("", f"[=] __device__ () {{ {LOCKED} }}"),
        (f"struct Add {{ int* lock; __device__ void operator()() {{ {LOCKED} }} }};", "Add{lock}"),
    ],
)
def test_any_includer_may_hand_a_lock_to_a_headers_kernel(judge, call, before, given):
    waiting = '#include "each.cuh"\nvoid first() { run([] __device__ () { __syncthreads(); }); }'
    locking = f'#include "each.cuh"\n{before}\nvoid second(int* lock) {{ {call % given}; }}'
    judge({"each.cuh": EACH, "a.cu": waiting, "b.cu": locking})


@pytest.mark.parametrize(
    "form", ["__device__ inline void take(int* lock) { %s }", "#define take(lock) %s"], ids=["function", "macro"]
)
def test_any_includer_may_define_what_a_headers_kernel_calls(judge, form):
    header = f"static __global__ void k(int* lock) {{\ntake(lock); // note spin-lock\n{FREE} }}"
    rest = '\n#include "k.cuh"\nstatic void run(int* p) { k<<<1, 128>>>(p); }'
    judge({"k.cuh": header, "a.cu": form % "" + rest, "b.cu": form % TAKE + rest})


def test_a_later_includers_warp_roles_spread_the_headers_kernel(port):
    roles = "if (threadIdx.x < 32) { *p = 1; __syncthreads(); } else { __syncthreads(); p[threadIdx.x] = *p; }"
    user = '#include "each.cuh"\nstatic void use(int* p) { each<<<1, 128>>>([=] __device__ () { %s }); }'
    result = port({"each.cuh": EACH, "a.cu": user % "*p = 0;", "b.cu": user % roles})
    assert (result.problems, result.text.count("W2W_SPREAD_WARPS"), "PACKED" in result.text) == ([], 1, False)


def test_methods_that_are_included_into_a_class(judge):
    methods = f"__device__ void take(int* lock) {{ {TAKE} }}\n__device__ void free(int* lock) {{ {FREE} }}"
    body = "Lock l; l.take(lock); l.free(lock); // note spin-lock"
    judge({"a.cu": kernel(body, 'struct Lock {\n#include "methods.inl"\n};'), "methods.inl": methods})


@pytest.mark.parametrize(("other", "mark"), [("void go(int*, int);", "// note spin-lock"), ("void stay();", "")])
def test_a_launcher_that_another_unit_declares_may_have_any_block(judge, other, mark):
    launchers = "void go(int* p, int n) { k<<<1, n>>>(p); }\nvoid alone(int* p) { go(p, 1); }"
    judge({"k.cu": f"__global__ void k(int* lock) {{\n{TAKE} {mark}\n{FREE} }}\n{launchers}", "a.cpp": other})


def test_a_macro_that_declares_a_kernel_does_not_qualify_the_next_function(judge):
    judge("#define DECLARE(k) __global__ void k();\nDECLARE(k)\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }")


BY_POLICY = """
    template <class Op> __global__ void apply(int* lock) { Op::act(lock); }
    template <class Op> void launch(int* lock) { apply<Op><<<1, 128>>>(lock); }
"""
LAMBDA = f"[=] __device__ () {{ {LOCKED} }}"


@pytest.mark.parametrize(
    ("between", "last"),
    [
        ("template <class F> void twice(F f) { run(f); run(f); }", f"void go(int* lock) {{ twice({LAMBDA}); }}"),
        (f"inline void add(int* lock) {{ run({LAMBDA}); }}", "void go(int* lock) { add(lock); }"),
        ("#define GPU [=] __device__", f"void go(int* lock) {{ run(GPU () {{ {LOCKED} }}); }}"),
        (
            f"struct Op {{ static __device__ void act(int* lock) {{ {LOCKED} }} }};",
            "void go(int* p) { launch<Op>(p); }",
        ),
        (f"struct Op {{ int* lock; __device__ void operator()() {{ {LOCKED} }} }};", "void go(int* p) { run(Op{p}); }"),
    ],
    ids=["wrapper", "inline", "macro", "policy", "functor"],
)
def test_a_lock_may_reach_a_headers_kernel_through_other_headers(judge, between, last):
    files = {"each.cuh": EACH + BY_POLICY, "between.cuh": f'#include "each.cuh"\n{between}'}
    judge(files | {"a.cu": '#include "between.cuh"', "b.cu": f'#include "between.cuh"\n{last}'})


def test_a_later_includer_may_override_a_headers_default(judge):
    header = "#ifndef GUARD\n#define GUARD(lock)\n#endif\n"
    header += f"static __global__ void k(int* lock) {{\nGUARD(lock) // note spin-lock\n{FREE} }}"
    rest = '#include "k.cuh"\nstatic void run(int* p) { k<<<1, 128>>>(p); }'
    judge({"k.cuh": header, "a.cu": rest, "b.cu": f"#define GUARD(lock) {TAKE}\n{rest}"})


def test_a_macro_that_declares_more_may_still_qualify_a_kernel(judge):
    head = "#define COUNTED(name) extern int name; __global__\nCOUNTED(launches) void k(int* lock) {"
    judge(f"{head}{LOCKED} }}\nvoid run(int* p) {{ k<<<1, 128>>>(p); }}")


def test_a_header_of_the_projects_may_start_as_the_systems_do(judge):
    body = f"take(lock); {FREE} // note spin-lock"
    judge(
        {"a.cu": kernel(body, "#include <stdafx.h>"), "inc/stdafx.h": f"__device__ void take(int* lock) {{ {TAKE} }}"}
    )
