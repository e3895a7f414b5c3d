"""Where a copy gets a barrier, where it is left alone, and where it is reported. tests/cases runs the results."""

import pytest

COPY = "__pipeline_memcpy_async(&slots[{}][threadIdx.x], &in[step], 4); __pipeline_commit();"
WAIT = "__pipeline_wait_prior(1); __syncthreads();"
READ = "sum += slots[step % 3][63 - threadIdx.x];"
SAME, NEXT = COPY.format("step % 3"), COPY.format("(step + 2) % 3")


def kernel(turn):
    return f"""
        #include <cuda_pipeline_primitives.h>
        __global__ void k(const int* in, int* out, int steps) {{
            __shared__ int slots[3][64];
            int sum = in[blockIdx.x];
            for (int step = 0; step < 2; ++step) {{ {SAME} }}
            for (int step = 0; step < steps; ++step) {{
                {turn}
            }}
            out[threadIdx.x] = sum;
        }}
    """


@pytest.mark.parametrize(
    ("turn", "added"),
    [
        (f"{WAIT} {NEXT} {READ}", 0),
        (f"{NEXT} {WAIT} {READ} __syncthreads();", 0),
        (f"{READ} {SAME} __pipeline_wait_prior(0); __syncwarp();", 0),
        (f"{WAIT} {READ} {SAME}", 1),
        (f"{NEXT} {WAIT} {READ}", 1),
        (f"{READ} if (threadIdx.x < 9) {{ {SAME} }} {NEXT} {WAIT}", 1),
        (f"{WAIT} if (step + 2 < steps) {{ {READ} {SAME} }}", 1),
        (f"{READ} if (step < 9) {{ {SAME} }} if (step < 9) {{ {WAIT} }}", 1),
        (f"{WAIT} if (in[step] < 0) break; {READ} {SAME}", 1),
    ],
)
def test_a_barrier_is_added_only_after_a_use(port, turn, added):
    result = port(kernel(turn))
    assert (result.problems, result.text.count("__syncthreads") - turn.count("__syncthreads")) == ([], added)


@pytest.mark.parametrize(
    ("turn", "severity"),
    [
        (f"{WAIT} if (threadIdx.x < 40) {{ {READ} {SAME} }}", "error"),
        (f"{WAIT} if (threadIdx.x > 40) continue; {READ} {SAME}", "error"),
        (f"{SAME} {READ} {WAIT}", "error"),
        (f"{WAIT} int m = 1, n = 1; (threadIdx.x < 9 ? m : n) = 0; if (m) {{ {READ} {SAME} }}", "error"),
        (f"{WAIT} int m = 1; int& same = m; same = threadIdx.x; if (m) {{ {READ} {SAME} }}", "error"),
        (f"{WAIT} int m = 1; scan.Sum(sum, m); if (m) {{ {READ} {SAME} }}", "error"),
        (f"{WAIT} dim3 m = blockDim; m.x = threadIdx.x; if (m.x) {{ {READ} {SAME} }}", "error"),
        (f"{WAIT} if (threadIdx.x < 40) {{ {READ} {NEXT} }}", "warning"),
        (f"if (threadIdx.x < 64) {{ {READ} {NEXT} {WAIT} }} else __syncthreads();", "warning"),
    ],
)
def test_no_barrier_goes_where_threads_may_part(port, turn, severity):
    result = port(kernel(turn))
    assert result.problems == [(severity, "async-copy-race", 7)]
    assert result.text.count("__syncthreads") == turn.count("__syncthreads")


@pytest.mark.parametrize(
    ("declarations", "use", "target"),
    [
        ("__shared__ int slot;", "sum = slot;", "&slot"),
        ("__shared__ Pool pool;", "sum += first(pool.cells);", "pool.cells"),
        ("extern __shared__ int raw[]; auto at = [&](int i) { return raw + i; };", "sum += *at(step);", "at(step)"),
        ("__shared__ int raw[9]; View view; view.cells = raw;", "sum += view.read();", "raw"),
        ("__shared__ int raw[9]; auto cells = (int2*)raw;", "int2* own = cells + step; sum += own->x;", "cells"),
    ],
)
def test_a_use_is_seen_through_other_names(port, declarations, use, target):
    result = port(f"""
        #include <cuda_pipeline_primitives.h>
        struct Pool {{ int cells[9]; }};
        struct View {{ int* cells; __device__ int read() {{ return *(cells + 1); }} }};
        __device__ int first(const int* cells) {{ return cells[0]; }}
        __global__ void k(const int* in, int sum) {{
            {declarations}
            for (int step = 0; step < 9; ++step) {{
                {use}
                for (int i = threadIdx.x; i < 1; i += 64) __pipeline_memcpy_async({target}, in, 4);
                {WAIT}
            }}
        }}
    """)
    assert (result.problems, result.notes) == ([], [("async-copy-race", 9)])


def test_converting_an_address_is_no_use_of_it(port):
    result = port("""
        __device__ unsigned address(const void* pointer) { return __cvta_generic_to_shared(pointer); }
        __device__ void copy(int* to, const int* from) {
            asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address(to)), "l"(from));
        }
        __global__ void k(const int* in, int* out) {
            __shared__ int slots[2][64];
            for (int step = 0; step < 2; ++step) copy(&slots[step][threadIdx.x], &in[step]);
            asm volatile("cp.async.wait_all;");
            __syncthreads();
            out[threadIdx.x] = slots[1][63 - threadIdx.x];
        }
    """)
    assert (result.problems, result.text.count("__syncthreads")) == ([], 1)


def test_a_barrier_that_another_file_wraps_is_still_one(port):
    tracing = "#ifdef TRACE\n#define __syncthreads() do { trace(); __syncthreads(); } while (0)\n#endif\n"
    result = port({"a.cu": kernel(f"{WAIT} {NEXT} {READ}"), "trace.h": tracing})
    assert (result.problems, result.text.count("__syncthreads")) == ([], 1)
