"""Launches from the device, which the host makes once their parent has ended."""

from pathlib import Path

import pytest
from porting import read_tree

PROGRAM = {"main.cu": b"", **read_tree(Path(__file__).parent / "device_launches")}
CHILD = "__global__ void child(int* p) { *p = 1; }\n"
PRINTED = """\
order: 10 11 12 20 21 22 30 31 32 40
arguments: 5 4 10 16 2 1114 99
functions: 5 6 7
errors: 205 0 0 0
memory: 40 40
threads: 50 51
capture: failed
"""


def test_children_are_done_before_what_follows_their_parent(port, hipcc, emulate):
    result = port(PROGRAM)
    assert not result.problems
    hipcc("-Wall", "-Werror", "-fgpu-rdc", result.path, result.out / "other.cu", "-o", result.out / "a")
    assert emulate(result.out / "a").stdout == PRINTED


def test_what_cannot_be_queued_stops_the_program(port, hipcc, emulate):
    result = port(f"""
        {CHILD}
        struct Large {{ char bytes[4000]; }};
        __global__ void takesLarge(Large) {{}}
        __global__ void parent(int* p, char how) {{
            if (how == 'f') for (int i = 0; i < 300; ++i) takesLarge<<<1, 1>>>(Large{{}});
            else child<<<1, 1, how == 's' ? 1 << 20 : 0>>>(p);
        }}
        int main(int, char** words) {{
            int* p;
            cudaMalloc(&p, 4);
            char how = words[1][0];
            void* arguments[] = {{&p, &how}};
            cudaKernelNodeParams node = {{}};
            node.func = (void*)parent, node.gridDim = node.blockDim = dim3(1), node.kernelParams = arguments;
            cudaGraph_t graph; cudaGraphNode_t added; cudaGraphExec_t ready;
            cudaGraphCreate(&graph, 0);
            cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node);
            cudaGraphInstantiate(&ready, graph, 0);
            if (how == 'g') cudaGraphLaunch(ready, 0); else parent<<<1, 64>>>(p, how);
            return cudaDeviceSynchronize() != cudaSuccess;
        }}
        """)
    hipcc("-w", result.path, "-o", result.out / "a")
    for how, reason in (("full", "fill the queue"), ("shared", "from the device failed"), ("graph", "no queue")):
        done = emulate(result.out / "a", how)
        assert done.returncode != 0
        assert reason in done.stdout + done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "__global__ void k(int* p) { child<<<1, 1>>>(p); cudaDeviceSynchronize(); }",
        "#define WAIT cudaDeviceSynchronize()\n__global__ void k(int* p) { child<<<1, 1>>>(p); WAIT; }",
        "__global__ void k(void (*work)(int*), int* p) { work<<<1, 1>>>(p); }",
        "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 350\nchild<<<1, 1>>>(p);\n#endif\n}",
        "void run(int* p) { apply([=] __device__ { child<<<1, 1>>>(p); }); }",
    ],
)
def test_errors(port, code):
    assert [problem[:2] for problem in port(CHILD + code).problems] == [("error", "device-launch")]


@pytest.mark.parametrize(
    ("before", "call"),
    [
        ("struct Spawn { __device__ void operator()(int* p) { child << <1, 1 >> > (p); } };", "Spawn{}(p);"),
        ("struct Later { int* p; __device__ ~Later() { ::child<<<1, 1>>>(p); } };", "Later later{p};"),
        ("#define CHECK() if (cudaGetLastError()) return", "CHECK();"),
        (
            "__host__ __device__ void inner(int* p) { child<<<1, 1>>>(p); }\n"
            "__host__ __device__ void outer(int* p) { inner(p); }",
            "outer(p);",
        ),
        ("void unrelated(int work = 7, void (*job)() = 0);\n#define GO(work) work<<<1, 1>>>(p)", "GO(child);"),
        ("", "auto spawn = [&] { if (p) child<<<1, 1>>>(p); }; spawn();"),
    ],
)
def test_a_kernel_is_a_parent_by_any_way(port, before, call):
    result = port(f"{CHILD}{before}\n__global__ void k(int* p) {{ {call} }}")
    assert not result.problems
    assert result.text.count("W2W_LAUNCHES_KERNELS") == 1
    assert "<<" not in result.text


def test_a_host_function_of_the_same_name_makes_no_parent(port):
    result = port(f"""{CHILD}
        struct Host {{ void run(int* p) {{ child<<<1, 1>>>(p); cudaGetLastError(); }} }};
        struct Device {{ __device__ void run(int* p) {{ *p = 2; }} }};
        __host__ __device__ void set(int* p) {{
        #ifndef __CUDA_ARCH__
            child<<<1, 1>>>(p);
        #endif
        }}
        __global__ void k(int* p) {{ Device().run(p); set(p); }}
        """)
    assert "LAUNCH" not in result.text


def test_a_child_may_have_another_shape_than_the_host_gives_it(port):
    result = port("""
        __global__ void k(int* lock, int depth) {
            while (atomicCAS(lock, 0, 1)) {}
            lock[1] += threadIdx.x;
            atomicExch(lock, 0);
            if (depth) k<<<1, 64>>>(lock, depth - 1);
        }
        void run(int* lock) { k<<<1, 1>>>(lock, 1); }
        """)
    assert "W2W_TURNS_BEGIN" in result.text


def test_a_launch_may_follow_the_brace_at_once(port):
    assert port(f"{CHILD}__global__ void k(int* p){{child<<<1, 1>>>(p);}}").problems == []


def test_a_macro_means_nothing_above_its_definition(port):
    result = port("""
        template <class T> __global__ void k(T* p) { T value = 5; *p = value; }
        #define T(kernel) kernel<<<1, 1>>>(p); cudaDeviceSynchronize();
        void run(int* p) { T(k) }
        """)
    assert (result.problems, "LAUNCH" in result.text) == ([], False)


@pytest.mark.parametrize(
    "launch", ["each<<<1, 1>>>([=] { *p = 1; });", "auto set = [=] { *p = 1; }; each<<<1, 1>>>(set);"]
)
def test_a_child_cannot_be_given_a_lambda(port, launch):
    result = port(f"template <class F> __global__ void each(F f) {{ f(); }}\n__global__ void k(int* p) {{ {launch} }}")
    assert result.problems == [("error", "device-launch", 2)]
