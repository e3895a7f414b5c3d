"""Which kernels keep their asynchronous copies in flight, and what that does to the code that runs."""

import json
from pathlib import Path

import pytest
from porting import run_json

CASE = Path(__file__).parents[1] / "cases/sync_async_overlap.cu"
RULE = "async-copy-queue"
COPY = "__pipeline_memcpy_async(&slots[threadIdx.x], in, 4); __pipeline_commit();"
WAIT = "__pipeline_wait_prior(0);"
PTX_WAIT = 'asm volatile("cp.async.wait_all;");'


def program(declarations, statement):
    """It has a plain wait too, so that only the doubt of the statement can stop the queue."""
    return f"""#include <cuda_pipeline.h>
        {declarations}
        template <typename Step> __global__ void k(int* in, Step step) {{
            __shared__ int slots[64];
            {COPY}
            {statement}
            in[threadIdx.x] = slots[threadIdx.x];
            {WAIT}
        }}
    """


@pytest.mark.parametrize(
    ("declarations", "statement", "handed"),
    [
        (f"__device__ void f() {{ {WAIT} }}", "f();", "f(w2w_copies);"),
        (f"__device__ void f(int = 3, bool = true) {{ {WAIT} }}", "f();", "f(3, true, w2w_copies);"),
        (f"namespace n {{ __device__ void f(int) {{ {WAIT} }} }}\nusing n::f;", "f(1);", "f(1, w2w_copies);"),
        (f"__device__ void f() {{ {WAIT} }}\n#define F() do {{ f(); }} while (0)", "F();", "{ f(w2w_copies); }"),
        (f"__device__ void f() {{ {WAIT} }}\n__device__ void f(int) {{}}", "f(0);", "f(0, w2w_copies);"),
        ("template <typename F> __device__ void run(F f) { f(); }", f"run([&] {{ {WAIT} }});", "(w2w_copies, 0); })"),
        (f"__device__ void cp_async_wait() {{ {PTX_WAIT} }}", "cp_async_wait();", "ptx::cp_async_wait(w2w_copies, 0)"),
        (f"struct Other {{ __device__ void f() {{ {WAIT} }} }};", "step();", "pipeline_commit(w2w_copies)"),
    ],
)
def test_the_queue_is_handed_to_each_wait(port, declarations, statement, handed):
    result = port(program(declarations, statement))
    assert "W2W_QUEUED_COPIES();" in result.text
    assert handed in result.text
    assert (result.problems, result.notes) == ([], [])


@pytest.mark.parametrize(
    ("declarations", "statement"),
    [
        (f"struct S {{ __device__ void f() {{ {WAIT} }} }};", "step.f();"),
        (f"struct S {{ static __device__ void f() {{ {WAIT} }} }};", "Step::f();"),
        (f"struct S {{ __device__ void operator()() {{ {WAIT} }} }};", "step();"),
        (f"struct S {{ __device__ ~S() {{ {PTX_WAIT} }} }};", "Step scope;"),
        (f"struct S {{ __device__ S() {{ {PTX_WAIT} }} }};", "Step scope;"),
        (f"__device__ void f() {{ {WAIT} }}", "auto g = f; g();"),
        (f"__device__ void f() {{ {WAIT} }}\n__device__ void (*g)() = f;", "g();"),
        (f"__device__ void f();\n__device__ void f() {{ {WAIT} }}", "f();"),
        (f"__device__ __noinline__ void f() {{ {WAIT} }}", "f();"),
        (f"template <typename... T> __device__ void f(T...) {{ {WAIT} }}", "f(1);"),
        (f"constexpr int n = 1;\n__device__ void f(int = n) {{ {WAIT} }}", "f();"),
        (f"auto make() {{ return [] __device__ {{ {WAIT} }}; }}", "step();"),
        (f"constexpr auto f = [] {{ {PTX_WAIT} }};", "f();"),
        (f"#define DEFINE(name) __device__ void name() {{ {PTX_WAIT} }}\nDEFINE(f)", "f();"),
        (f"__device__ void f() {{ {WAIT} }}\n#define ALIAS f", "ALIAS();"),
        (f"__device__ void f0() {{ {WAIT} }}\n#define CALL(n) f##n()", "CALL(0);"),
        ("#define PTX(text) asm volatile(text)", 'PTX("cp.async.wait_all;");'),
        ('#define TEXT "cp.async.wait_all;"', "asm volatile(TEXT);"),
        ("__device__ void elsewhere();", "elsewhere();"),
        ("#include <library/memory.h>\n__device__ void f() { library::cp_async_wait<0>(); }", "f();"),
        (f"__device__ auto make() {{ return [&] {{ {WAIT} }}; }}", "make()();"),
        ("", f"[] {{ {WAIT} }}();"),
        ("", f"struct S {{ __device__ void f() {{ {WAIT} }} }}; S().f();"),
        ("", "__shared__ __mbarrier_t done; __pipeline_arrive_on(&done);"),
        ("", 'asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: "r"(0));'),
        ("#include <cuda/pipeline>", "auto pipe = cuda::make_pipeline(); pipe.consumer_wait();"),
        ("#include <cooperative_groups.h>", "cooperative_groups::wait(cooperative_groups::this_thread_block());"),
        (f"__device__ void f() {{ {WAIT} }}", "\n// warp2wave: off\nf();\n// warp2wave: on\n"),
    ],
)
def test_a_wait_that_cannot_have_the_queue_leaves_copies_immediate(port, declarations, statement):
    result = port(program(declarations, statement))
    assert "w2w_copies" not in result.text
    assert "W2W_QUEUED_COPIES" not in result.text
    assert [rule for rule, _ in result.notes].count(RULE) == 1


def test_a_header_serves_kernels_with_a_queue_and_without(port):
    header, included = f"#pragma once\n__device__ inline void finish() {{ {PTX_WAIT} }}\n", '#include "waits.cuh"'
    kernels = {"a.cu": program(included, "finish();"), "b.cu": program(included, "[] { finish(); }();")}
    result = port(kernels | {"waits.cuh": header})
    assert "finish(w2w_copies);" in result.text
    assert "finish(w2w::copy_queue w2w_copies = {})" in result["waits.cuh"]
    assert "w2w_copies" not in result["b.cu"]


def test_a_wait_that_another_unit_gives_a_template_is_seen(port):
    other = f'#include "k.cuh"\nstruct S {{ __device__ void f() {{ {WAIT} }} }};\ntemplate __global__ void k(int*, S);'
    result = port({"k.cuh": program("", "step.f();"), "a.cu": '#include "k.cuh"', "b.cu": other})
    assert "W2W_QUEUED_COPIES" not in result.text


def test_a_wait_that_each_includer_defines_is_seen(port):
    units = {
        name: f'__device__ void f() {{ {wait} }}\n#include "k.cuh"' for name, wait in [("a.cu", ""), ("b.cu", WAIT)]
    }
    result = port({"k.cuh": program("", "f();")} | units)
    assert "W2W_QUEUED_COPIES" not in result["k.cuh"]


def test_the_lambdas_between_a_copy_and_its_wait_are_inlined(port):
    lambdas = "auto work = [&] { ++*in; }; auto cold = [&]() __attribute__((noinline)) { --*in; }; work(); cold();"
    text = port(program("", lambdas)).text
    assert "work = [&] __attribute__((always_inline)) {" in text
    assert "cold = [&]() __attribute__((noinline)) {" in text


def test_a_function_for_both_sides_still_builds_for_the_host(port, builds):
    body = f"""int slots[1]; for (int i = 0; i < *in; ++i) {{
        #ifdef __CUDA_ARCH__
        {WAIT} {COPY}
        #endif
    }}"""
    result = port(program(f"__host__ __device__ void f(int* in) {{ {body} }}\nvoid g(int* in) {{ f(in); }}", "f(in);"))
    assert "w2w::land_copies(w2w_copies); }" in result.text
    builds(result)


def test_a_wait_that_is_added_to_a_port_gets_the_queue_or_an_error(port):
    ported = port(program("", "/* later */")).text
    assert "ptx::cp_async_wait(w2w_copies, 0)" in port(ported.replace("/* later */", PTX_WAIT)).text
    closed = port(ported.replace("/* later */", f"[] {{ {PTX_WAIT} }}();"))
    assert [problem[:2] for problem in closed.problems] == [("error", RULE)]


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_loads_are_in_flight_during_the_work(port, hipcc, emulate, tmp_path, flags):
    result, built, stats = port(CASE.read_text(), *flags), tmp_path / "program", tmp_path / "stats.json"
    assert result.problems == []
    assert run_json("check", result.out)[0] == 0
    hipcc(result.path, "-o", built)
    assert emulate(built, flags=["--stats", stats]).stdout == "matches cpu: yes\n"
    kernels = json.loads(stats.read_text())["kernels"]
    assert [each["name"] for each in kernels if each["scratch_bytes_stored"]] == []
    # A turn's work is 16 reads of shared memory and their arithmetic. Two kernels do none before they wait.
    stalled = (each["name"] for each in kernels if each["instructions_before_wait"] < 16 * each["global_loads"])
    assert sorted(name.partition("(")[0] for name in stalled) == ["crowded", "through_member"]
    assert len(kernels) == 11
