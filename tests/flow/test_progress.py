"""Locks, flags, barriers and collectives that need threads to run independently."""

import pytest

TAKE = "while (atomicCAS(lock, 0, 1) != 0) {}"
WORK = "*data += 1; atomicExch(lock, 0);"


def kernel(body, launch="<<<4, 128>>>", before=""):
    return f"""{before}
__global__ void k(int* lock, int* data, int n) {{
    const int tid = threadIdx.x, lane = tid & 31, warp = tid / 32, id = blockIdx.x * blockDim.x + tid;
    {body}
}}
void run(int* a, int* b, int n) {{ k{launch}(a, b, n); }}
"""


@pytest.mark.parametrize(
    "body",
    [
        f"{TAKE} // note spin-lock\n{WORK}",
        f"if (lane == 0) {{ {TAKE} // note spin-lock\n{WORK} }}",
        f"if (id >= n) return; {TAKE} // note spin-lock\n{WORK}",
        f"int old; do {{ old = atomicExch(lock, 1); }} while (old); // note spin-lock\n{WORK}",
        f"while (true) {{ if (!atomicCAS(lock + data[id], 0, 1)) break; }} // note spin-lock\n{WORK}",
        f"bool got = false; while (!got) got = atomicCAS(lock, 0, 1) == 0; // note spin-lock\n{WORK}",
        f"for (;;) if (atomicOr(lock, 1) == 0) break; // note spin-lock\n{WORK}",
        f"bool done = false; while (!done) if (!atomicCAS(lock, 0, 1)) // note spin-lock\n{{ {WORK} done = true; }}",
        'int o; do asm volatile("atom.cas.b32 %0, [%1], 0, 1;" : "=r"(o) : "l"(lock)); while (o); // error spin-lock',
        "int old; do old = atomicAdd(data, 0); while (atomicCAS(data, old, old * 3) != old);",
        "while ((n = atomicExch(data, atomicExch(data, 0) + n)) != 0);",
        f"if (tid == 0) {{ {TAKE} {WORK} }}",
        f"if (tid) return; {TAKE} {WORK}",
        f"if (id == n) {{ {TAKE} {WORK} }}",
        f"if (tid % 64 == 0 && n > 3) {{ {TAKE} {WORK} }}",
        f"for (int turn = 0; turn < 64; turn++) if (tid % 64 == turn) {{ {TAKE} {WORK} }}",
        "while (atomicCAS(lock + id, 0, 1)) {} atomicExch(lock + id, 0);",
        "int old = *data, was; do { was = old; old = atomicCAS(data, was, was * 3); } while (old != was);",
        "int slot = id; while (atomicCAS(data + slot, -1, id) != -1) slot = (slot + 1) % n;",
        "volatile int* v = data; do { v[n] = id; } while (v[n] != id);",
        "int at; while ((at = atomicAdd(lock, 1)) < n) data[at] = 1;",
        "for (int i = 0; i < 9; i++) if (atomicCAS(lock, 0, 1) == 0) break;",
    ],
)
def test_locks(judge, body):
    judge(kernel(body))


def test_a_loop_whose_threads_rejoin_needs_no_turns(port, hipcc, emulate):
    result = port(f"""
        #include <cstdio>
        __global__ void k(int* lock, volatile int* data) {{
            bool done = false;
            while (!done) {{ if (!atomicCAS(lock, 0, 1)) {{ {WORK} done = true; }} __syncwarp(); }}
        }}
        int main() {{
            int* p;
            cudaMallocManaged(&p, 8);
            p[0] = p[1] = 0;
            k<<<2, 128>>>(p, p + 1);
            if (cudaDeviceSynchronize() == cudaSuccess) printf("%d\\n", p[1]);
        }}
        """)
    assert not result.findings
    hipcc("-w", result.path, "-o", result.out / "a")
    assert emulate(result.out / "a").stdout == "256\n"


def test_a_block_of_one_thread_may_lock(judge):
    judge(kernel(f"{TAKE} {WORK}", launch="<<<n, 1>>>"))


def test_each_row_has_a_first_thread(judge):
    judge(kernel(f"if (!tid) {{ {TAKE} {WORK} }} // note spin-lock", launch="<<<n, dim3(16, 16)>>>"))


def test_a_method_locks_its_own_object(judge):
    before = "struct Mutex { int word; __device__ void take() { while (atomicCAS(&word, 0, 1)); } };"
    judge(kernel("Mutex* all = (Mutex*)lock; all[id].take();", before=before))


@pytest.mark.parametrize("flag", ["ready", "queue.full"])
def test_flags_that_are_declared_elsewhere(judge, flag):
    body = f"__shared__ Queue queue; if (!warp) while (!{flag}); // note warp-roles\nelse {flag} = 1;"
    judge(kernel(body, before="__device__ volatile int ready; struct Queue { volatile int full; };"))


@pytest.mark.parametrize(
    "spin",
    [
        "while (!*flag);",
        "while (flag[0] != 1) { __nanosleep(20); }",
        "while (*flag == 0) __threadfence();",
        "int seen; do { seen = *flag; } while (!seen);",
        "int seen = 0; while (!seen) seen = flag[0];",
        "int seen; while ((seen = *flag) != 1 && seen != 2) {}",
        "while (true) { if (*flag) break; }",
        "for (; *flag < (2 - 1););",
    ],
)
def test_a_spin_needs_no_spelled_volatile(judge, spin):
    wait = f"template <class Flag> __device__ void wait(Flag* flag) {{ {spin} }} // note warp-roles"
    judge(kernel("if (!warp) wait(lock); else *lock = 1;", before=wait))
    judge(f"""
        template <class Flag> __global__ void k(Flag* flag) {{
            if (threadIdx.x < 32) {{ {spin} }} // note warp-roles
            else *flag = 1;
        }}
        """)


@pytest.mark.parametrize(
    "search",
    [
        "int x = tid; while (data[x] != x) x = data[x];",
        "int x = tid; while ((x = data[x]) > 0);",
        "int x = tid; do { x = data[x]; } while (x > 0);",
        "int x; do { x = *data; } while (0);",
        "int x = tid; while (data[x] < n) x = x + 1;",
        "int x = tid; while (x < *data) x = 2 * x;",
        "int* p = data + tid; while (*p) p = data + *p;",
    ],
)
def test_a_search_is_no_spin(judge, search):
    judge(kernel(f"if (!warp) {{ {search} }} else data[tid] = 0; data[tid] = 1;"))


def test_a_flag_that_is_a_parameter(judge):
    judge("""
        __global__ void k(volatile int* flag) {
            if (threadIdx.x < 32) while (!*flag); // note warp-roles
            else *flag = 1;
        }
        """)


def test_a_lock_is_followed_into_a_header(judge):
    header = """
        #define SPIN(test) while (test)
        struct Mutex {
            int word;
            __device__ void acquire() { SPIN(atomicCAS(&word, 0, 1)); }
        };
        template <class M> __device__ void enter(M& mutex) { mutex.acquire(); }
        """
    body = "__shared__ Mutex m; if (!tid) enter(m);\nenter(m); // error spin-lock"
    judge({"a.cu": kernel(body, before='#include "mutex.cuh"'), "mutex.cuh": header})


@pytest.mark.parametrize(
    "loop",
    [
        "while (word.exchange(1)) {} // note spin-lock",
        "int seen = 0; while (!word.compare_exchange_weak(seen, 1)) seen = 0; // note spin-lock",
        "int seen = word.load(); while (!word.compare_exchange_weak(seen, seen * 3)) {}",
    ],
)
def test_atomics_of_libcudacxx(judge, loop):
    body = f"cuda::atomic_ref<int> word(*lock);\n{loop}\nword.store(0);"
    judge(kernel(body, before="#include <cuda/atomic>"))


FLAG = "__shared__ volatile int flag;"


@pytest.mark.parametrize(
    "body",
    [
        f"{FLAG} if (warp == 0) {{ while (!flag); }} // note warp-roles\nelse flag = 1;",
        f"{FLAG} if (tid == 0) flag = 1; else while (flag != 1); // error wait-in-wavefront",
        f"{FLAG} while (flag != tid); // note spin-lock\nflag = tid + 1;",
        "volatile int* f = lock; if (warp == 1) while (!f[blockIdx.x]); // note warp-roles\n"
        "else if (!tid) f[blockIdx.x] = 1;",
        "volatile int* done = lock; while (!done[data[id]]); // note spin-lock\ndone[id] = 1;",
        f"{FLAG} if (warp == 0) {{ while (!flag); }} else if (warp == 2) flag = 1;",
        f"{FLAG} if (tid == 0) flag = 1;\nwhile (!flag);",
        "__syncthreads(); if (!tid) { atomicAdd(lock, 1); while (atomicAdd(lock, 0) < gridDim.x); } __syncthreads();",
        "volatile int* f = lock; while (*f != blockIdx.x); __syncthreads(); if (!tid) *f = blockIdx.x + 1;",
        "volatile int* f = lock; if (!warp) while (!f[blockIdx.x - lane]); if (!tid) f[blockIdx.x] = 1;",
    ],
)
def test_flags(judge, body):
    judge(kernel(body))


@pytest.mark.parametrize(
    "body",
    [
        "if (warp & 1) __syncthreads(); // note warp-roles\nelse __syncthreads();",
        "if (tid < 32) { __syncthreads(); return; } // note warp-roles\n__syncthreads();",
        "switch (warp) { case 0: __syncthreads(); break; // note warp-roles\ndefault: __syncthreads(); }",
        "if (id < n) __syncthreads(); // warning barrier-in-branches // note warp-roles\nelse __syncthreads();",
        "if (warp & 1) for (int i = 0; i < 2; ++i) { __syncthreads(); } // note warp-roles\n"
        "if (~warp & 1) { n++; __syncthreads(); }",
        "for (int i = 0; i < 1; ++i) { if (warp & 1) continue; __syncthreads(); } // note warp-roles\n"
        "if (~warp & 1) return; __syncthreads();",
        "\n#define ON(odd) if ((warp & 1) == odd)\nON(0) __syncthreads(); // note warp-roles\nON(1) __syncthreads();",
        "if (warp & 1)\n#if 0\nn++;\n#else\n__syncthreads(); // note warp-roles\n#endif\n"
        "if (warp & 1) return; __syncthreads();",
        "if (warp < 2) __syncthreads(); else __syncthreads();",
        "if (n > 3 || data[blockIdx.x]) __syncthreads(); else __syncthreads();",
        "if (id >= n) return; __syncthreads(); __syncthreads();",
        "__shared__ int last; __syncthreads(); if (last) __syncthreads(); else __syncthreads();",
    ],
)
def test_barriers(judge, body):
    judge(kernel(body))


def test_a_headers_kernel_takes_the_constants_of_its_launch(judge):
    kernel = "template <int N> __global__ void k() { if (threadIdx.x < N / 2) __syncthreads(); else __syncthreads(); }"
    judge({"k.cuh": kernel, "a.cu": '#include "k.cuh"\nvoid run() { k<256><<<1, 256>>>(); }'})


def test_barriers_in_functions_and_the_launch_shape(judge):
    source = """
        template <int Role> __device__ void work() { __syncthreads(); }%s
        __global__ void k() { if (threadIdx.y == 0) work<0>(); else work<1>(); }
        void run() { dim3 block(%d, 2); k<<<1, block>>>(); }
        """
    judge(source % (" // note warp-roles", 32))
    judge(source % ("", 64))


@pytest.mark.parametrize(
    "body",
    [
        "if (lane < 16) n = __shfl_sync(~0u, n, 20); // error collective-in-branches\nelse n = __shfl_sync(~0u, 1, 4);",
        "n = lane & 1 ? __any_sync(-1, n) : __any_sync(-1, 0); // error collective-in-branches",
        "if (data[id]) __syncwarp(); // warning collective-in-branches\nelse __syncwarp();",
        "if (warp) n = __shfl_sync(~0u, n, 20); else n = __shfl_sync(~0u, 1, 4);",
        "if (id / 32 < n) n = __shfl_sync(~0u, n, 20); else n = __shfl_sync(~0u, 1, 4);",
        "if (lane < 16) n = __shfl_sync(0xffff, n, 2); else n = __shfl_sync(0xffff0000, 1, 20);",
        "if (__any_sync(~0u, data[id])) __syncwarp(); else __syncwarp();",
        "if (lane < 16) n = __any_sync(__activemask(), n); else n = __any_sync(__activemask(), 1);",
    ],
)
def test_collectives(judge, body):
    judge(kernel(body))


def test_a_parent_that_polls_for_its_child(judge):
    judge("""
        __global__ void child(volatile int* done) { *done = 1; }
        __global__ void parent(volatile int* done) {
            child<<<1, 1>>>(done);
            while (!*done) {} // warning device-launch
        }
        """)


def test_a_sweep_to_a_fixed_point_waits_for_nobody(judge):
    judge("""
        __global__ void colour(volatile int* colours, const int* neighbours, int n) {
            bool again;
            do {
                again = false;
                for (int v = threadIdx.x; v < n; v += blockDim.x) {
                    if (colours[v]) continue;
                    int theirs = colours[neighbours[v]];
                    again |= !theirs;
                    if (theirs) colours[v] = theirs + 1;
                }
            } while (again);
        }
        """)
