"""Hazards behind ordinary C++, and correct code that looks like them."""

import pytest

GROUPS = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"
BARRIER, COLLECTIVE = "// note warp-roles", "// error collective-in-branches"
CELL = "struct Cell { int busy; __device__ void add() { while (atomicExch(&busy, 1)) {} busy = 0; } };\n"
KERNELS = {
    "one lambda in both arms": ("", f"auto f = [] {{ __syncthreads(); }}; if (t < 32) f(); else f(); {BARRIER}"),
    "a member's destructor": (
        f"struct Phase {{ __device__ ~Phase() {{ __syncthreads(); }} }}; {BARRIER}\nstruct Step {{ Phase p; }};",
        "if (t < 32) { Step one; } else { Step other; }",
    ),
    "a pasted name": ("#define CALL(x) __sync##x()", f"if (t < 32) CALL(threads); else CALL(threads); {BARRIER}"),
    "a block by reference": (
        f"{GROUPS}template <class G> __device__ void step(G& g) {{ g.sync(); }} {BARRIER}",
        "auto b = cg::this_thread_block(); switch (t / 32) { case 0: step(b); break; default: step(b); }",
    ),
    "a recursive template": (
        "template <int N> __device__ void role(int w) {\n"
        f"if (w == N) __syncthreads(); {BARRIER}\nelse if constexpr (N > 0) role<N - 1>(w); }}",
        "role<3>(t / 32);",
    ),
    "a fold": (
        "template <int... W> __device__ void roles(int w) { ((w == W ? __syncthreads() : void()), ...); } "
        "// note warp-roles",
        "roles<0, 1, 2, 3>(t / 32);",
    ),
    "a default mask": (
        f"__device__ int get(int v, unsigned mask = ~0u) {{ return __shfl_sync(mask, v, 0); }} {COLLECTIVE}",
        "if (t % 32 < 16) *p = get(1); else *p = get(2);",
    ),
    "a tile in a struct": (
        f"{GROUPS}struct Vote {{ cg::thread_block_tile<32> w; __device__ int on() {{ return w.any(1); }} }}; "
        + COLLECTIVE,
        "Vote vote{cg::tiled_partition<32>(cg::this_thread_block())}; if (t & 1) *p = vote.on(); else vote.on();",
    ),
    "arms made with goto": (
        "",
        f"if (t & 4) goto upper; __syncwarp(); goto out; upper: __syncwarp(); out: *p = 1; {COLLECTIVE}",
    ),
    "a flag read by a lambda": (
        "template <class P> __device__ void until(P test) { while (!test()) {} }",
        "__shared__ volatile int flag; if (t == 0) until([&] { return flag != 0; }); // note warp-roles\n"
        "else if (t == 32) flag = 1;",
    ),
    "a mask of lanes that a loop halves": (
        "",
        "for (int j = 16; j; j >>= 1) if (t & j) __syncwarp(); else __syncwarp(); // warning collective-in-branches",
    ),
    "a warp's number by reference": (
        "__device__ void number(int& w) { w = threadIdx.x / 32; }",
        "int w; number(w); if (w) __syncthreads(); else __syncthreads(); "
        "// warning barrier-in-branches // note warp-roles",
    ),
    "a warp's number from a constructor": (
        "struct Role { int w; __device__ Role() : w(threadIdx.x / 32) {} };",
        f"Role role; if (role.w) __syncthreads(); else __syncthreads(); {BARRIER}",
    ),
    "a lock in an arm that may not exist": (
        "template <class T> __device__ void add(T* p) { if constexpr (!std::is_same_v<T, int>) {\n"
        "while (atomicCAS(p, 0, 1)) {} } } // warning spin-lock",
        "add(p);",
    ),
    "a lock of each thread's own": (
        f"{CELL}struct Row {{ Cell* c; __device__ Cell& at(int i) {{ return c[i]; }} }};",
        "Row row{(Cell*)p}; row.at(t).add();",
    ),
    "a barrier of the grid": (
        "",
        "volatile int* turn = p + 1; if (t == 0) { int n = *turn;\n"
        "if (atomicInc((unsigned*)p, gridDim.x - 1) == gridDim.x - 1) *turn = n + 1; else while (*turn == n) {} }",
    ),
}


@pytest.mark.parametrize("kind", KERNELS)
def test_in_a_kernel(judge, kind):
    before, body = KERNELS[kind]
    launcher = "void run(int* p) { k<<<2, 128>>>(p); }"
    judge(f"{before}\n__global__ void k(int* p) {{\nconst int t = threadIdx.x; {body}\n}}\n{launcher}")


def test_a_parameter_with_no_name(judge):
    judge("""
        __global__ void k(int*) {
            __shared__ volatile int done[8];
            int w = threadIdx.x / 32;
            if (w > 0) while (done[w - 1] == 0) {} // note warp-roles
            done[w] = 1;
        }
        """)


def test_a_kernel_that_a_macro_defines(judge):
    judge("""
        #define KERNEL(name, n) __global__ void name() { if (threadIdx.x < n) __syncthreads(); else __syncthreads(); }
        KERNEL(whole, 64)
        KERNEL(half, 32) // error barrier-in-branches
        """)


@pytest.mark.parametrize(("block", "mark"), [("b", "// warning barrier-in-branches"), ("dim3(32, 2)", BARRIER)])
def test_rows_of_an_unknown_block_are_a_guess(judge, block, mark):
    kernel = f"__global__ void k() {{ if (threadIdx.y == 0) __syncthreads(); else __syncthreads(); }} {mark}"
    judge(f"{kernel}\nvoid run(dim3 b) {{ k<<<1, {block}>>>(); }}")


@pytest.mark.parametrize(
    "host",
    [
        "struct Size { size_t n; };\nvoid run() { Size s{1ull << 33}; k<<<s.n / 256, 256>>>(); } // error grid-limit",
        "struct Size { size_t n; };\nvoid run() { Size s{1ull << 33}; s.n = 256; k<<<s.n / 256, 256>>>(); }",
        "void run() { k<<<(uint64_t{1} << 33) / 256, 256>>>(); } // error grid-limit",
        "void run(cudaDeviceProp gpu) { if (gpu.sharedMemPerBlockOptin >= 98304) {\n"
        "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 98304); k<<<1, 32, 98304>>>(); } }",
        "void run() { int most; cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);\n"
        "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, most); }",
        "void run() { k<<<std::numeric_limits<int>::max(), 128>>>(); } // error grid-limit",
        "int count() { int n; cudaDeviceGetAttribute(&n, cudaDevAttrMultiProcessorCount, 0); return n; }\n"
        "void run() { if (count() > 144) throw 1; } // warning processor-count",
    ],
)
def test_on_the_host(judge, host):
    judge(f"__global__ void k() {{}}\n{host}")


@pytest.mark.parametrize(("index", "mark"), [("0", ""), ("threadIdx.x", "// warning barrier-in-branches")])
@pytest.mark.parametrize(
    "body",
    [
        "auto& bin = s[INDEX].bin; auto& last = one.bin; if (*out) last = threadIdx.x;\n"
        "if (bin == last) __syncthreads(); else __syncthreads(); MARK",
        "int left = 9; for (int i = 0; i < 3; i++) { out[threadIdx.x] = i; const int bin = s[INDEX].bin;\n"
        "left -= s[bin].bin; if (!left) { __syncthreads(); break; } __syncthreads(); MARK\n}",
    ],
    ids=["a reference to a member", "a constant in a loop"],
)
def test_what_all_threads_read_from_one_place(judge, body, index, mark):
    body = body.replace("INDEX", index).replace("MARK", mark)
    judge(f"struct S {{ int bin; }};\n__global__ void k(int* out) {{ __shared__ S one, s[64];\n{body}\n}}")


def test_a_source_that_is_included_sees_what_its_includer_declares(judge):
    judge(
        {
            "a_helpers.cu": "__device__ void lock(int* l) { while (atomicCAS(l, 0, 1)) {} }\n",
            "b_kernels.cu": "__global__ void k(int* l) {\nlock(l); // error spin-lock\n__syncthreads(); *l = 0; }\n",
            "main.cu": '#include "a_helpers.cu"\n#include "b_kernels.cu"\nvoid run(int* l) { k<<<1, 64>>>(l); }\n',
        }
    )
