"""Which kernels get the interleaved lane map, and when their warps are proved to be in step."""

import re

import pytest

PRODUCT = """
__device__ void mma(float (&c)[4], unsigned a) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(a));
}
#define M mma(c, lane)
"""
LOAD = """
__device__ void load(unsigned& r, const void* row) {
    const unsigned address = __cvta_generic_to_shared(row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r) : "r"(address));
}
#define LOAD(r, address) asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r) : "r"(address))
"""


def kernel(body, before="", block="128"):
    return f"""{PRODUCT}{before}
__global__ void k(float* data, int n) {{
    const int tid = threadIdx.x, lane = tid % 32, warp = tid / 32;
    float c[4] = {{}};
    {body}
    data[tid] = c[0];
}}
void run(float* data, int n) {{ k<<<2, {block}>>>(data, n); }}
"""


def opener(result):
    assert result.problems == []
    return " ".join(re.findall(r"W2W_(?:\w+_WARPS|WARPS_IN_STEP)\(\w*\)", result.text))


@pytest.mark.parametrize(
    ("body", "before"),
    [
        ("for (int i = blockIdx.x; i < n; i += gridDim.x) M;", ""),
        ("for (int i = tid; i < n; i += 128) data[i] = 0; for (int i = 0; i < n; i++) M;", ""),
        ("if (blockIdx.x >= n) return; M; if (tid > n) return;", ""),
        ("if (tid / 64 < n) M; if (tid >> 6) M;", ""),
        ("int left = n; auto turn = [&](int by) { M; left -= by; }; while (left > 0) turn(2);", ""),
        ("for (int i = 0; i < up(n); i++) M; data[up(tid)] = 1;", "__device__ int up(int x) { return (x + 15) / 16; }"),
        ("for (int i = 0; i < data[blockIdx.x]; i++) { if (i == n) break; if (lane) data[i]++; M; }", ""),
        ("twice([&] { M; });", "template <class F> __device__ void twice(F f) { f(); f(); }"),
        ("odd(data); M;", "__device__ void odd(float* x) { if (*x) goto end; *x = 1; end:; }"),
        ("for (int i = 0; i < ceilf(n / 16.0f); i++) M;", ""),
        ("unsigned words[2] = {}; for (unsigned word : words) mma(c, word);", ""),
        ("switch (n) { case 1: M; break; default: M; }", ""),
        ("__shared__ int count; if (!tid) count = n; __syncthreads(); for (int i = 0; i < count; i++) M;", ""),
    ],
)
def test_warps_in_step(port, body, before):
    result = port(kernel(body, before))
    assert opener(result) == "W2W_WARPS_IN_STEP(64)"
    assert result.notes == []


@pytest.mark.parametrize(
    ("body", "before"),
    [
        ("if (warp < n) M;", ""),
        ("if (warp >= n) return; M;", ""),
        ("for (int i = warp; i < n; i += 4) M;", ""),
        ("for (int i = 0; i < n; i++) { M; if (i == warp) break; }", ""),
        ("for (int i = 0; i < n; i++) { M; if (i == warp) return; }", ""),
        ("for (int i = 0; i < n; i++) { switch (i) { case 1: if (warp) continue; } M; }", ""),
        ("int count = n; if (warp) count = 2; while (count--) M;", ""),
        ("int a = n, b = n; while (a--) { M; a = b; b = warp; }", ""),
        ("int count = n; int* p = &count; *p = warp; if (count) M;", ""),
        ("int count = n; int& r = count; r = warp; if (count) M;", ""),
        ("int a = n, b = n; (n ? a : b) = warp; if (b) M;", ""),
        ("int count = n; [&] { count = warp; }(); if (count) M;", ""),
        ("int count = n; set(count); if (count) M;", "__device__ void set(int& x) { x = threadIdx.x / 32; }"),
        ('int count = n; asm("mov.u32 %0, %%warpid;" : "=r"(count)); if (count) M;', ""),
        ("int2 both = make_int2(n, n); both.y = warp; if (both.y) M;", ""),
        ("int counts[2] = {n, warp}; if (counts[n]) M;", ""),
        ("if (mine()) M;", "__device__ int mine() { if (threadIdx.x < 32) return 0; return 1; }"),
        ("Place at; if (at.warp) M;", "struct Place { int warp = threadIdx.x / 32; };"),
        ("int count = n; odd(count); if (count) M;", "__device__ void odd(int& x) { goto end; end: x = threadIdx.x; }"),
        ("quit(warp); M;", '__device__ void quit(int x) { if (x) asm("exit;"); }'),
        ("int own(warp); if (own) M;", ""),
        ("if (place == 0) M;", "struct P { __device__ operator int() { return threadIdx.x; } }; __device__ P place;"),
        ("if (made(n).warp) M;", "struct P { int n, warp = threadIdx.x; }; __device__ P made(int n) { return {n}; }"),
        ("int v = 0; set(v); if (v) M;", "typedef int& R; __device__ void set(R v) { v = threadIdx.x; }"),
        ("if (threadIdx.x / width < 0.5f) M;", "constexpr float width = 64;"),
        ("union { int v; unsigned u; }; v = warp; if (u) M;", ""),
        ("int v = 0; auto own = [&]() -> int& { return v; }; own() = warp; if (v) M;", ""),
        ("warp && (M, true);", ""),
        ("if (data[warp]) M;", ""),
        ("if (atomicAdd(data, 1)) M;", ""),
        ("if (__shfl_sync(~0u, warp, 0)) M;", ""),
        ("if ((float)tid / 64 < 0.5f) M;", ""),
        ("if (warp) goto end; M; end:;", ""),
        ("SKIP; M;", "#define SKIP if (warp) return"),
        ("int count = n;\n#ifdef FEW\ncount = 1;\n#else\ncount = warp;\n#endif\nif (count) M;", ""),
        ("some([&] { M; });", "template <class F> __device__ void some(F f) { if (threadIdx.x < 32) f(); }"),
        ("if (warp) Step{}(c);", "struct Step { __device__ void operator()(float (&c)[4]) { mma(c, 1); } };"),
        ("Step s; if (warp) s += c;", "struct Step { __device__ void operator+=(float (&c)[4]) { mma(c, 1); } };"),
    ],
)
def test_warps_that_may_part(port, body, before):
    result = port(kernel(body, before))
    assert opener(result) == "W2W_INTERLEAVED_WARPS()"
    assert [rule for rule, _ in result.notes] == ["interleaved-warps"]


@pytest.mark.parametrize(
    ("block", "body", "wanted"),
    [
        ("dim3(32, 4)", "M;", "W2W_WARPS_IN_STEP(32)"),
        ("dim3(32, 4)", "if (threadIdx.y) M;", "W2W_INTERLEAVED_WARPS()"),
        ("dim3(64, 2)", "if (threadIdx.y) M;", "W2W_WARPS_IN_STEP(64)"),
        ("dim3(96, 2)", "if (tid / 64) M;", "W2W_INTERLEAVED_WARPS()"),
        ("n", "M;", "W2W_INTERLEAVED_WARPS()"),
        ("32", "M;", "W2W_LONE_WARPS() W2W_SPREAD_WARPS(k)"),
        ("128", "M; if (warp) __syncthreads(); else __syncthreads();", "W2W_LONE_WARPS() W2W_SPREAD_WARPS(k)"),
        ("992", "M;", ""),
        ("128", "M; c[0] += __builtin_amdgcn_mbcnt_lo(~0u, 0);", ""),
    ],
)
def test_the_block_decides(port, block, body, wanted):
    assert opener(port(kernel(body, block=block))) == wanted


def test_another_unit_may_launch_any_block(port):
    other = "__global__ void k(float*, int);\nvoid again(float* data) { k<<<1, 32>>>(data, 1); }"
    assert opener(port({"a.cu": kernel("M;"), "b.cu": other})) == "W2W_INTERLEAVED_WARPS()"


@pytest.mark.parametrize(("specifier", "wanted"), [("inline", "W2W_WARPS_IN_STEP(64)"), ("", "")])
def test_a_template_that_has_only_specialisations(port, specifier, wanted):
    before = (
        f"template <int bits> __device__ {specifier} int unpack(int word);\n"
        "template <> __device__ inline int unpack<4>(int word) { return word & 15; }"
    )
    assert opener(port(kernel("M; data[1] = unpack<4>(n);", before))) == wanted


def test_a_launcher_may_be_given_any_block(port):
    own = kernel("M;", block="n") + "void usual(float* data) { run(data, 128); }"
    other = "void run(float*, int);\nint main() { run(nullptr, 32); }"
    assert opener(port({"a.cu": own, "b.cu": other})) == "W2W_INTERLEAVED_WARPS()"


def test_kernels_beside_it_stay_packed(port):
    result = port(
        {"a.cu": '#include "k.cuh"\n__global__ void other(int* x) { x[threadIdx.x] = 0; }', "k.cuh": kernel("M;")}
    )
    assert opener(result) == "W2W_PACKED_WARPS()"


@pytest.mark.parametrize(
    ("loop", "wanted"),
    [
        ("for (int i = 0; i < n; i++) M;", "{ W2W_WIDE_SUMS(c); for (int i = 0; i < n; i++) { W2W_WIDE_TURN(); M; } }"),
        (
            "M;\n#pragma unroll 2\nfor (; n; n--) { M; }",
            "M;\n{ W2W_WIDE_SUMS(c);\n#pragma unroll 2\nfor (; n; n--) { W2W_WIDE_TURN();",
        ),
        ("\n#pragma unroll\nfor (int i = 0; i < 4; i++) M;", None),
        ("for (int i = 0; i < n; i++, c[0]++) M;", None),
        ("\n#define STEP(i) { M; }\nfor (int i = 0; i < n; i++) STEP(i) c[0]++;", None),
        ("\n#define STEP M; c[0]++\nfor (int i = 0; i < n; i++) STEP;", None),
        ("const int turns = n / 16;\n#pragma unroll\nfor (int i = 0; i < turns; i++) M;", "W2W_WIDE_SUMS(c)"),
        ("for (int i = 0; i < n; i++) { float c[4] = {}; M; data[i] = c[1]; }", None),
    ],
)
def test_wide_sums(port, loop, wanted):
    text = port(kernel(loop)).text
    assert wanted in text if wanted else "W2W_WIDE" not in text


@pytest.mark.parametrize(
    ("statements", "is_worked_out"),
    [
        ("load(r, &tile[lane % 8][8 * warp]);", True),
        ("int stage = 0; while (n--) { load(r, tile[lane] + stage); stage ^= 8; }", True),
        ("const unsigned at = __cvta_generic_to_shared(&tile[lane][0]); LOAD(r, at + 16 * n);", True),
        ("load(r, tile[(int)data[lane]]);", True),
        ("if (tid > n) return; for (int i = 0; i < n; i++) load(r, tile[lane] + 8 * i);", True),
        ("load(r, tile[ns::mixed(lane)]);", True),
        ("for (int i = 0; i < n; i++) { const short* row = tile[lane + i]; load(r, row); }", True),
        ("const int row = data[lane]; data[lane] = 0; load(r, tile[row]);", False),
        ("const int row = lane + n; n = 0; load(r, tile[row]);", False),
        ("auto clear = [&] { n = 0; }; const int row = lane + n; clear(); load(r, tile[row]);", False),
        ("\n#define BY 1\nconst int row = lane + BY;\n#undef BY\n#define BY 2\nload(r, tile[row]);", False),
        ("Rows rows; load(r, tile[rows.own(lane)]);", False),
        ("load(r, tile[lane + defaulted()]);", False),
        ("int other = lane; other++; load(r, tile[lane + OTHER]);", False),
        ("const int row = lane\n#ifdef ODD\n+ 1\n#endif\n; load(r, tile[row]);", False),
        ("auto index = threadIdx; load(r, tile[index.x]);", False),
        ("DECLARING(own, (unsigned)__cvta_generic_to_shared(tile[lane])); r = own;", False),
        ("int row = lane; row ^= 1; load(r, tile[row]);", False),
        ("const int row = lane + n; { const int n = 1; load(r, tile[row + n]); }", False),
        ("load(r, tile[lane + mine()]);", False),
        ("load(r, tile[lane + n++]);", False),
        ("load(r, tile[__shfl_xor_sync(~0u, lane, 1)]);", False),
    ],
)
def test_rows_of_other_lanes(port, statements, is_worked_out):
    before = f"""{LOAD}
        #define OTHER other
        #define DECLARING(r, address) unsigned r; LOAD(r, address)
        __device__ int mine() {{ return threadIdx.x; }}
        __device__ int defaulted(int lane = threadIdx.x % 32) {{ return lane; }}
        namespace ns {{ __device__ int mixed(int row) {{ row ^= row >> 3; return row; }} }}
        struct Rows {{ __device__ int own(int row) {{ return row + threadIdx.x / 16; }} }};"""
    result = port(kernel(f"__shared__ short tile[64][64]; unsigned r; {statements} mma(c, r);", before))
    assert result.problems == []
    assert ("W2W_ROWS(" in result.text) == is_worked_out


@pytest.mark.parametrize(
    ("statements", "is_free"),
    [
        ("for (int i = 0; i < sum.num_elements; i++) sum.x[i] = n * sum.x[i] + other[1].x[i];", True),
        ("for (int i = 0; i < 8; ++i) { const float x = sum.x[i]; sum.x[i] = x * x + warp; }", True),
        ("clear(other[0]);", True),
        ("for (int i = 0; i < 8; i++) sum.x[i] = fmaxf(__expf(sum.x[i]), 0);", True),
        ("sum.x[0] = 0;", False),
        ("if (lane / 4 >= n) for (int i = 0; i < 8; i++) sum.x[i] = 0;", False),
        ("auto row = [&] { return lane / 4; }; for (int i = 0; i < 8; i++) sum.x[i] *= row();", False),
        ("\n#define ROW (lane / 4)\nfor (int i = 0; i < 8; i++) sum.x[i] *= ROW;", False),
        ("for (int i = 0; i < 4 && i < sum.num_elements; i++) sum.x[i] = 0;", False),
        ("for (int i = 0; i < 4; i++) sum.x[i] = 0;", False),
        ("for (int i = 0; i < 8; i++) sum.x[i] *= i;", False),
        ("for (int i = 0; i < 8; i++) sum.x[i] *= lane / 4;", False),
        ("for (int i = 0; i < 8; i++) c[0] += sum.x[i];", False),
        ("for (int i = 0; i < 8; i++) sum.x[i] += __shfl_xor_sync(~0u, sum.x[i], 1);", False),
        ("for (int i = 0; i < sum.num_elements; i++) a.x[i] = sum.x[i];", False),
        ("for (int i = 0; i < sum.num_elements; i++) a.x[i] = 0;", False),
        ("for (int i = 0; i < Sum::num_elements; i++) b.x[i] = 0;", False),
        ("for (int i = 0; i < a.num_elements; i++) a.x[i] = 0;", True),
        ("for (int i = 0; i < Sum::num_elements; i++) other[1].x[i] = 0;", True),
        ("struct { int num_elements = 3; } s; for (int i = 0; i < s.num_elements; i++) sum.x[i] = 0;", False),
        ("const int num_elements = 3; for (int i = 0; i < num_elements; i++) sum.x[i] = 0;", False),
        ("for (int i = 0; i < 8; i++) { sum.x[i] = 0; return; }", False),
        ("for (int i = 0; i < 8; i++) { if (sum.x[i] < 0) return; sum.x[i] = 0; }", False),
        ("for (int i = 0; i < 8; i++) { sum.x[i] = 0; if (n) goto out; } out:;", False),
        ("for (int i = 0; i < 8; i++) { static int turn; sum.x[i] = turn++; }", False),
        ("((float*)&sum)[1] = 0;", False),
        ("for (float& each : sum.x) each = lane;", False),
        ("any(sum);", False),
        ("auto copy = sum; c[0] = copy.x[2];", False),
    ],
)
def test_fragments_whose_layout_is_free(port, statements, is_free):
    before = """#include <mma.h>
        #define CEILING(a, b) ((a + b - 1) / b)
        using namespace nvcuda;
        using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;
        __device__ void clear(Sum& sum) { wmma::fill_fragment(sum, 0); }
        template <class T> __device__ void any(T& fragments) { fragments.x[1] = 0; }"""
    body = """Sum sum, other[2];
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
        wmma::mma_sync(sum, a, b, sum);"""
    assert port(kernel(body + statements, before)).text.count("free_fragment<") == 3 * is_free
