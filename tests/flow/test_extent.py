"""The bound on the dynamic shared memory that a kernel touches. A bound that is too low would lose data in silence."""

import re

import pytest

SOURCE = """
#define TILE 100
const int rows = 8;
__device__ void put(int* at, int index) { at[index] = 1; }
__device__ void grow(int& index) { index += 50000; }
__device__ int twice(int index) { return 2 * index; }
using Index = int&;
__device__ void advance(Index index) { index = 20000; }
template <class U> __device__ void forward(U index) { index = 20000; }
struct Cursor { __device__ Cursor(int& index) { index = 20000; } };
struct Far { __device__ void move(int& index); };
template <class T, int N> __global__ void k(int* p, int n) { extern __shared__ int s[]; %s }
void run(int* p) {
    cudaFuncSetAttribute(k<double, 4>, cudaFuncAttributeMaxDynamicSharedMemorySize, 98304);
    k<double, 4><<<1, 128, 98304>>>(p, 1);
}
"""
ADDRESS = "unsigned a = __cvta_generic_to_shared(s + 8);"


@pytest.mark.parametrize(
    ("body", "touched"),
    [
        ("s[threadIdx.x] = s[127 - threadIdx.x];", 512),
        ("for (int i = threadIdx.x; i < TILE * rows; i += blockDim.x) s[i] = 0;", 3200),
        ("T* t = reinterpret_cast<T*>(s + 2); t[N] = 0;", 48),
        ("int i = *p; if (i >= 0 && i < 10) s[i] = 0; s[*p & 3] = s[*p % 5];", 40),
        ("int at = 0; for (int i = 0; i < N; ++i) { s[at] = 0; at += 10; }", 124),
        ("int at[2]; at[0] = 3; at[1] = 9; s[at[n]] = 0;", 40),
        ("int at = 1; auto step = [&] { at *= 4; }; step(); step(); s[at] = 0;", 68),
        ("put(s + 4, twice(N)); atomicAdd(&s[2], 1);", 52),
        ("reinterpret_cast<int4&>(s[4]) = int4();", 32),
        (ADDRESS + 'asm("ld.shared.u32 %0, [%1];" : "=r"(n) : "r"(a + 16));', 64),
        ("int4* t = (int4*)s; t[2].x = t[1].y;", 48),
        ("int4* t = (int4*)s; int* flat = &t[0].x; flat[n] = 0;", None),
        ("int4* t = (int4*)s; int& first = t[0].x; (&first)[n] = 0;", None),
        ("int at = 0; advance(at); s[at] = 0;", None),
        ("int at = 0; forward<int&>(at); s[at] = 0;", None),
        ("int at = 0; Index same = at; same = 20000; s[at] = 0;", None),
        ("int at = 0; decltype(auto) same = (at); same = 20000; s[at] = 0;", None),
        ("int at = 0; Cursor moved = at; s[at] = 0;", None),
        ("Index first = s[0]; (&first)[n] = 0;", None),
        ("short unsigned at = threadIdx.x - 1; s[at] = 0;", None),
        ("s[16383] = 0;", 65536),
        ("s[16384] = 0;", None),
        ("s[n] = 0;", None),
        ("int* at = s + min(n > 0 ? n : 256, 9000); at[threadIdx.x] = 0;", 36512),
        ("if (n >= 0 && n < 100) s[n] = 0;", 400),
        ("if (n < 100) s[-n] = 0;", None),
        ("if (n < 100) s[(unsigned)n / 2] = 0;", None),
        ("if (n < 100) { grow(n); s[n] = 0; }", None),
        ("int at[2]; at[0] = 1; at[1] = 20000; int& first = at[0]; if (first < 64) s[at[1]] = 0;", None),
        ("int at = 0; while (*p) s[at++] = 0;", None),
        ("int at = 0; for (int i = 0; i < 9000; ++i) at += 2; s[at] = 0;", None),
        ("int at = 0; for (;;) { if (*p) break; at = 20000; } s[at] = 0;", None),
        ("int at = 0; do { s[at] = 0; if (*p) { at = 20000; continue; } } while (p[1]);", None),
        ("int at = 0; grow(at); s[at] = 0;", None),
        ("int at = 0; Far().move(at); s[at] = 0;", None),
        ("int at = 0, *q = &at; *q = 20000; s[at] = 0;", None),
        ("int at = 0; int& same = at; same = 20000; s[at] = 0;", None),
        ("int at = 0, b = 0; (n ? at : b) = 20000; s[at] = 0;", None),
        ('int at = 0; asm("mov.u32 %0, 20000;" : "=r"(at)); s[at] = 0;', None),
        ("s[(threadIdx.x - 1) / 200000] = 0;", None),
        ("unsigned short at = 0; at -= 1; s[at] = 0;", None),
        ("int at = 0; switch (n) { case 1: at = 20000; } s[at] = 0;", None),
        ("struct { int* at; } held = {s}; held.at[n] = 0;", None),
        ("memset(s, 0, n);", None),
        ("*(int**)p = s;", None),
        (ADDRESS + 'asm("ld.shared.u32 %0, [%1+70000];" : "=r"(n) : "r"(a));', None),
        ('asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(*p));', None),
    ],
)
def test_bounds(port, body, touched):
    text = port(SOURCE % body).text
    found = re.search(r"touches\((\d+), 128, 1, 1", text)
    assert "W2W_END_LARGE_SHARED" in text
    assert (found and int(found[1])) == touched


def test_the_compiler_checks_what_a_bound_rests_on(port):
    text = port(SOURCE % "s[TILE + rows] = 0;").text
    assert "resting_on(sizeof(T), N, rows, TILE), w2w::touches(436, 128, 1, 1, 8, 4, 8, 100)" in text


def test_an_instance_that_is_launched_through_a_variable_is_bounded(port):
    source = (SOURCE % "s[N] = 0;").replace("k<double, 4><<<", "auto kernel = k<double, 4>; kernel<<<")
    assert "touches(20, 128, 1, 1" in port(source).text
