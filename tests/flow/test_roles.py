"""Which kernels get the spread lane map, and what is left for those that cannot have it."""

import pytest
from porting import run_json, write_tree

SPREAD = "// note warp-roles"
BARRIER = "#include <cuda/barrier>\nusing B = cuda::barrier<cuda::thread_scope_block>;\n"
PTX = """
__device__ void meet(int name) { asm volatile("bar.sync %0, 64;" ::"r"(name)); }
__device__ void pass(int name) { asm volatile("bar.arrive %0, 64;" ::"r"(name)); }
"""
HALVES = "if (warp) __syncthreads(); else __syncthreads();"


def kernel(body, before="", block=128, head=""):
    return f"""{before}
{head} __global__ void k(int* data, int n) {{
    const int tid = threadIdx.x, lane = tid % 32, warp = tid / 32;
    {body}
}}
void run(int* data, int n) {{ k<<<2, {block}>>>(data, n); }}
"""


@pytest.mark.parametrize(
    "body",
    [
        "b[0].arrive_and_wait();",
        "for (int i = 0; i < 4; ++i) { if (i) { ++*data; } b[0].wait(b[0].arrive()); }",
        "if (blockIdx.x == 0) b[0].arrive_and_wait();",
        "if (warp < 2) b[0].arrive_and_wait(); else (void)b[0].arrive();",
        "b[warp / 2].arrive_and_wait();",
        "(void)b[0].arrive(); if (tid == 0) b[0].wait_parity(0);",
        f"if (warp == 0) b[0].arrive_and_wait(); else (void)b[0].arrive(); {SPREAD}",
        f"if (tid == 0) b[0].wait_parity(0); else if (warp == 1) (void)b[0].arrive(); {SPREAD}",
        f"b[warp].wait_parity(0); (void)b[warp + 1].arrive(); {SPREAD}",
        f"if (data[warp]) return; b[0].arrive_and_wait(); {SPREAD}",
        f"if (warp >= n) {{ if (!lane) b[0].wait_parity(0); }} else b[0].arrive_and_wait(); {SPREAD}",
        "if (lane < 16) b[0].arrive_and_wait(); else b[0].arrive_and_wait(); // error divided-barrier",
    ],
)
def test_barrier_objects(judge, body):
    judge(kernel(f"__shared__ B b[8]; {body}", BARRIER))


def test_a_threads_own_pipeline_waits_for_nobody(judge):
    wait = "#include <cuda/pipeline>\ntemplate <class P> __device__ void wait(P& pipe) { pipe.consumer_wait(); }"
    judge(kernel("auto pipe = cuda::make_pipeline(); if (lane < 4) wait(pipe); pipe.consumer_release();", wait))


@pytest.mark.parametrize(
    ("body", "is_spread"),
    [
        ("meet(1 + warp / 2);", False),
        ("if (warp < 2) meet(1); else meet(2);", False),
        ("if (warp) meet(1); else pass(1);", True),
        ("meet(warp); pass(warp + 1);", True),
    ],
)
def test_named_barriers(port, body, is_spread):
    result = port(kernel(body, PTX))
    assert result.problems == []
    assert ("W2W_SPREAD_WARPS(k);" in result.text, "W2W_NAMED_BARRIERS();" in result.text) == (is_spread, True)


def test_the_blocks_barrier_in_ptx_needs_no_setting_up(port):
    result = port(kernel('asm volatile("bar.sync 0;"); asm("barrier.sync %0;" :: "n"(1));'))
    assert "W2W_" not in result.text


def test_an_arrival_cannot_reach_the_hardwares_barrier(judge):
    arrive = 'asm volatile("bar.arrive 3, 128;"); // error software-barrier'
    judge(kernel(f'if (warp < 2) asm volatile("bar.sync 3;");\nelse {arrive}'))


def test_a_named_barrier_that_no_kernel_in_view_reaches(judge):
    judge(
        {
            "a.cu": "__device__ void meet();\n__global__ void k() { meet(); }",
            "b.cu": "__device__ void meet() { __barrier_sync_count(1, 64); } // error software-barrier",
        }
    )


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (kernel(f"{HALVES} // error barrier-in-branches", block=768), "768 threads"),
        (
            kernel(
                f"__shared__ Sum::TempStorage room; *data = Sum(room).Sum(n);\n{HALVES} // error barrier-in-branches",
                "#include <cub/cub.cuh>\nusing Sum = cub::BlockReduce<int, 128>;",
            ),
            "BlockReduce",
        ),
        (
            kernel(f"{HALVES} // error barrier-in-branches") + "void get(CUfunction* f) { cudaGetFuncBySymbol(f, k); }",
            "cudaGetFuncBySymbol",
        ),
        (kernel(f"help();\n{HALVES} // error barrier-in-branches", "__device__ void help();"), "translation unit"),
        (
            kernel("if (data[tid]) __syncthreads(); else __syncthreads(); // warning barrier-in-branches", block="n"),
            "whole groups of 32",
        ),
        (
            f'extern "C" __global__ void k() {{ int warp = threadIdx.x / 32; {HALVES} }} // error barrier-in-branches',
            "module",
        ),
    ],
)
def test_what_stands_in_the_way(judge, source, reason):
    assert reason in judge(source)[0]["help"]


@pytest.mark.parametrize(
    ("block", "mark"), [(64, SPREAD), (192, SPREAD), (128, ""), ("n", "// warning barrier-in-branches")]
)
def test_roles_by_a_share_of_the_block(judge, block, mark):
    judge(kernel(f"if (tid < blockDim.x / 2) __syncthreads(); else __syncthreads(); {mark}", block=block))


@pytest.mark.parametrize(
    "launch",
    [
        "auto kernel = k<32, Meet>; kernel<<<1, 128>>>();",
        "launch(k<32, Meet>);",
        "cudaLaunchConfig_t config = {1, 128}; cudaLaunchKernelEx(&config, &k<32, Meet>);",
    ],
)
def test_an_instance_that_is_launched_through_its_address(judge, launch):
    judge(f"""
        struct Meet {{ __device__ void operator()() {{ __syncthreads(); }} }}; {SPREAD}
        template <int N, class Role> __global__ void k() {{ if (threadIdx.x < N) Role{{}}(); else Role{{}}(); }}
        template <class Kernel> void launch(Kernel kernel) {{ kernel<<<1, 128>>>(); }}
        void run() {{ {launch} }}
        """)


BY_SHARE = "if (threadIdx.x < blockDim.x / 2) __syncthreads(); else __syncthreads();"


@pytest.mark.parametrize("instance", ["k", "k<int>"])
@pytest.mark.parametrize(
    "launch",
    [
        "auto kernel = K; kernel<<<1, THREADS>>>();",
        "launch(K, THREADS);",
        "void (*table[])() = {other, &K}; table[n]<<<1, THREADS>>>();",
        "void (*kernel)() = other; if (n) kernel = K; kernel<<<1, THREADS>>>();",
        "(*(n ? other : (void (*)())K))<<<1, THREADS>>>();",
        "auto pick = [] { return K; }; pick()<<<1, THREADS>>>();",
        "Plan plan; plan.kernel = K; plan.kernel<<<1, THREADS>>>();",
        "const void* kernel = (void*)K; cudaLaunchKernel(kernel, 1, THREADS, nullptr, 0, 0);",
    ],
)
@pytest.mark.parametrize(("threads", "mark"), [(64, SPREAD), (128, "")])
def test_a_launch_through_an_address_has_its_own_shape(judge, instance, launch, threads, mark):
    judge(f"""
        #define K {instance}
        #define THREADS {threads}
        {"template <class T>" * (instance != "k")} __global__ void k() {{ {BY_SHARE} }} {mark}
        __global__ void other() {{}}
        struct Plan {{ void (*kernel)(); }};
        template <class Kernel> void launch(Kernel kernel, int threads) {{ kernel<<<1, threads>>>(); }}
        void run(int n) {{ K<<<1, 256>>>(); {launch} }}
        """)


@pytest.mark.parametrize(
    ("use", "mark"),
    [
        ("void configure() { cudaFuncSetCacheConfig(k, cudaFuncCachePreferL1); }", ""),
        ("template <class T> void keep(T*); void offer() { keep(k); }", "// warning barrier-in-branches"),
        ("struct Options { bool k; }; void report(float& k, int n);", ""),
        (
            "template <class T> void keep(T*); void offer() { auto f = k; f<<<1, 128>>>(0, 0); keep(f); }",
            "// warning barrier-in-branches",
        ),
        (
            "void go(void (*f)(int*, int)) { for (;;) { f<<<1, 64>>>(0, 0); f = k; f<<<1, 128>>>(0, 0); } }",
            "// warning barrier-in-branches",
        ),
        ("void (*kernels[])(int*, int) = {nullptr, &k};", "// warning barrier-in-branches"),
    ],
)
def test_an_address_that_gets_away_may_have_any_shape(judge, use, mark):
    judge(kernel(f"{BY_SHARE} {mark}") + use)


@pytest.mark.parametrize(
    "other",
    [
        "__global__ void k(); void get(CUfunction* f) { cudaGetFuncBySymbol(f, (void*)k); }",
        'void get(CUfunction* f, CUmodule module) { cuModuleGetFunction(f, module, "_Z1kv"); }',
    ],
)
def test_another_unit_may_launch_it_unadapted(judge, other):
    roles = f"__global__ void k() {{ int warp = threadIdx.x / 32; {HALVES} }} // error barrier-in-branches"
    judge({"a.cu": roles, "b.cu": other})


def test_a_launch_past_the_kernels_own_bounds_is_no_obstacle(judge):
    judge(kernel(f"{HALVES} {SPREAD}", block=768, head="__launch_bounds__(512)"))


@pytest.mark.parametrize(
    "use", ['cuModuleGetFunction(f, 0, "_Z1kv");', "extern void k(); cudaGetFuncBySymbol(f, (void*)k);"]
)
def test_an_edit_to_another_unit_is_seen_on_the_next_run(tmp_path, use):
    roles = f"__global__ void k() {{ int warp = threadIdx.x / 32; {HALVES} }}"
    for body, status in (("", 0), (use, 1)):
        tree = write_tree(tmp_path / "tree", {"a/a.cu": roles, "b/b.cu": f"void get(CUfunction* f) {{ {body} }}"})
        assert run_json("check", tree)[0] == status


def test_a_lookup_of_another_name_is_no_obstacle(judge):
    lookup = 'void get(CUfunction* f, CUmodule module) { cuModuleGetFunction(f, module, "other"); }'
    judge({"a.cu": f"__global__ void k() {{ int warp = threadIdx.x / 32; {HALVES} }} {SPREAD}", "b.cu": lookup})


@pytest.mark.parametrize(("choice", "mark"), [("warp", SPREAD), ("warp < 2", ""), ("n", "")])
def test_roles_through_a_pointer_to_a_function(judge, choice, mark):
    roles = f"__device__ void give() {{ __syncthreads(); }} {mark}\n__device__ void take() {{ __syncthreads(); }}"
    judge(kernel(f"void (*role)() = {choice} ? take : give; role();", roles))


def test_warps_that_pick_their_semaphores_wait_for_each_other(port):
    before = "#include <cuda/semaphore>\nusing S = cuda::counting_semaphore<cuda::thread_scope_block>;"
    body = """
        __shared__ S empty, full;
        S *take = warp ? &empty : &full, *give = warp ? &full : &empty;
        if (!lane) { take->acquire(); ++*data; give->release(); }
        """
    result = port(kernel(body, before, block=64))
    assert (result.problems, "W2W_SPREAD_WARPS" in result.text) == ([], True)


def test_a_target_with_32_lanes_needs_nothing(port):
    result = port(kernel(HALVES), "--arch", "gfx1100")
    assert (result.problems, "W2W_" in result.text) == ([], False)


def test_hip_is_left_at_its_own_width(judge):
    judge({"a.hip": kernel(f"{HALVES} // error barrier-in-branches", "#include <hip/hip_runtime.h>")})


LOOKING_BACK = """#include "scan.h"
__global__ void scan(volatile int* flags) {
    const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (threadIdx.x % 32 == 0) {
        while (warp > 0 && !flags[warp - 1]) {}
        flags[warp] = 1;
    }
}
"""


def test_a_launch_through_a_prototype_gives_the_block_also_in_a_warm_run(tmp_path):
    def rules(threads):
        write_tree(tmp_path, {"host.cu": f'#include "scan.h"\nvoid run(int* p) {{ scan<<<9, {threads}>>>(p); }}'})
        return [each["rule"] for each in run_json("check", tmp_path)[1]]

    others = {f"{number}.cu": "" for number in range(12)}  # enough for results to be remembered
    write_tree(tmp_path, others | {"scan.h": "__global__ void scan(volatile int* flags);", "scan.cu": LOOKING_BACK})
    assert [rules(32), rules(128), rules(32)] == [[], ["warp-roles"], []]
