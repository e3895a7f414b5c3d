"""Which shifts and conversions get a helper. The programs `num_*_forms` in tests/cases check what those compute."""

import re

import pytest

OTHERS = """
#define BIT(n) (1u << (n))
#define LANE (threadIdx.x & 31)
#define RESET(n) n = 40
#define EITHER(a, b) (u ? (a) : (b))
#define NEXT k += 20
#define NEXT_TWICE NEXT, NEXT
constexpr int kBits = 4;
typedef unsigned long long Word;
struct Point { float x; int cell; };
template <class T> struct Box { T value; };
template <class T> __device__ T make(int);
__device__ void update(int& n);
struct Adder { int& to; __device__ void add(int v) { to += v; } };
template <class T> __device__ void forward(T&& n);
__device__ int pick(int n);
constexpr int low(int n) { return (1 << n) - 1; }
int host(int n, float x) { return low(BIT(n)) + (int)x; }
"""


def helpers(result):
    return re.findall(r"w2w::(clamping|rotating|saturating)", result.text)


def in_function(body):
    return f"{OTHERS}__device__ Word f(unsigned x, Word w, int n, unsigned u, float r, Point* p) {{ {body} }}\n"


def test_mask_shifts_clamp(port, folded):
    result = port("""
        #define FULL 0xffffffffu
        struct Lanes { static constexpr unsigned every = ~0u; };
        __device__ void masks(volatile unsigned* out, int lane, int count) {
            out[0] = 0xffffffff >> (32 - lane);
            out[1] = FULL << count;
            out[2] = Lanes::every >> count;
            out[3] = ((1u << count) - 1) / 2;
            out[4] = 5u << (warpSize - lane);
            out[5] = (int)0x80000000 >> (32 - lane);
        }
        __global__ void k(volatile unsigned* out) { masks(out, 0, 32); }
    """)
    assert folded(result) == [0, 0, 0, 2**31 - 1, 0, -1]


def test_more_mask_shifts_clamp(port, folded):
    header = """
        #define BELOW(n) (0xffffffffu >> (32 - (n)))
        #define FIRST(n) BELOW(n)
        constexpr unsigned low_bits(int n) { return (1u << n) - 1; }
    """
    main = """
        #include "masks.h"
        __device__ void masks(volatile unsigned* out, int zero, int lane, int count, unsigned ballot) {
            out[0] = FIRST(zero);
            out[1] = low_bits(count) / 2;
            unsigned mask = ~0u, all = 0xffffffff;
            mask >>= count;
            ballot <<= 32 - zero;
            out[2] = mask + ballot;
            out[3] = all << count;
            out[4] = all / 2 >> (lane + 1);
            const int places = 32 - zero;
            out[5] = 7u << places;
            out[6] = ~0ull >> (64 - zero);
            out[7] = UINT64_MAX << 2 * count;
        }
        __global__ void k(volatile unsigned* out) { masks(out, 0, 31, 32, 5); }
    """
    result = port({"a.cu": main, "masks.h": header})
    assert result.text.count("clamping") == 7
    assert folded(result) == [0, 2**31 - 1, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "body",
    [
        "return x << 31 | w >> 63 | x << kBits * 7 | x >> (sizeof(int) * 8 - 1);",
        "return x << (n & 31) | x << u % 32 | w << (n & 63) | x << LANE | BIT(3) | BIT(u % 8);",
        "int lane = threadIdx.x % warpSize; int places = 31 - lane; return ~0u << places;",
        "for (int i = 0; i < 32; i += 4) x ^= 1u << i; for (int i = 31; i >= 0; --i) x <<= i; return x;",
        "for (int step = 16; step; step >>= 1) x |= x >> step; return x;",
        "if (u < 32) return x << u; return n < 0 || n > 63 ? 0 : w >> n;",
        "if (u >= 32) return 0; pick(u); return x << u;",
        "int k = 3; int all[] = {k, k}; int j{k}; x += __shfl_sync(~0u, k, k) + EITHER(k, j) * (x & k); return x << k;",
        "int k = 3; auto get = [](int i) { return i; }; x += get(k) + min(k, n) + p[k].cell; return x << (int)k;",
        "n &= 31; return x << n | x << min(u, 31u) | x << max(0, min(pick(n), 31)) | x << (bool)u;",
        "Box<Box<int>> box; Box<Box<Box<int>>>* boxes; return make<Box<int>>(n).value;",
        "return (int)x + (Word)n + (unsigned)p->cell + (Word)p + (bool)r + int(2.5f);",
        "return (unsigned char)fminf(fmaxf(r, 0.f), 255.f) + (int)(__saturatef(r) * 255 + 0.5f);",
        "r = fmaxf(r, -1e6f); r = fminf(r, 1e6f); int whole = floorf(r); return whole;",
        "if (r >= 0 && r < 1e9f) return r; int half = threadIdx.x * 0.5f; return half;",
        "int (*call)(float); float copy = r * n; p->x = copy; return sizeof(int(r));",
    ],
)
def test_what_is_shown_to_be_in_range(port, body):
    result = port(in_function(body))
    assert (helpers(result), result.findings) == ([], [])


@pytest.mark.parametrize(
    "body",
    [
        "return x << n % 32;",
        "return x << (n & 63);",
        "return BIT(n);",
        "return low(n);",
        "int lane = threadIdx.x % 32; return x >> (lane + 1);",
        "unsigned lane = threadIdx.x % 32; return x >> (lane - 1);",
        "if (n < 32) return x << n; return 0;",
        "if (u < 32) { u *= 2; return x << u; } return 0;",
        "if (u < 32) while (x) { x <<= u; ++u; } return 0;",
        "if (u >= 32) x = 0; return x << u;",
        "if (u < 32) x = 1; else x <<= u; return x;",
        "int k = 1; update(k); return x << k;",
        "int k = 1; RESET(k); return x << k;",
        "int k = 1; int* at = &k; *at = n; return x << k;",
        "int k = 1; int& same = k; same = n; return x << k;",
        "int k = 1; cub::BlockScan<int, 64>(storage).ExclusiveSum(n, k); return x << k;",
        "int k = 1; elsewhere(k); return x << k;",
        "int k = 1; int& same{k}; same = n; return x << k;",
        "int k = 1; Adder sum{k}; sum.add(n); return x << k;",
        "int k = 1; Adder all[] = {{k}}; all->add(n); return x << k;",
        "int k = 1; forward(k); return x << k;",
        "int k = 1, j = 1; (u ? k : j) = n; return x << k;",
        "int k = 1, j = 1; update(u ? j : k); return x << k;",
        "int k = 1, j = 1; EITHER(j, k) = n; return x << k;",
        "int k = 1; (unsigned&)k = u; return x << k;",
        "int k = 1; reinterpret_cast<unsigned&>(k) = u; return x << k;",
        "int k = 1; auto set = [](int& to) { to = 40; }; set(k); return x << k;",
        "int k = 1; NEXT_TWICE; return x << k;",
        "int k = 1; if (u) k = n; return x << k;",
        "int k = 1; auto set = [&] { k = n; }; k = 2; set(); return x << k;",
        "if (x) n = 3; return x << n;",
        "for (unsigned i = 31; i != 1; i -= 4) x ^= 1u << i; return x;",
        "return n < x >> u;",
        "\n#ifdef SMALL\nn &= 31;\n#endif\nreturn x << n;",
    ],
)
def test_a_count_that_may_be_too_large(port, body):
    assert helpers(port(in_function(body))) == ["clamping"]


@pytest.mark.parametrize(
    "body",
    [
        "return p->x;",
        "p->cell = sinf(r) * 4; return 0;",
        "return (unsigned char)fminf(r, 255.f);",
        "return (unsigned char)(__saturatef(r) * 256);",
        "return (int)(r < 0 ? 0 : r > 9 ? 9 : r);",
        "return pick(r);",
        "Word both[] = {r, 1}; return both[0];",
        "*p = Point{r, r}; return 0;",
        "return (Word)elsewhere::value(p);",
        "n = r * elsewhere::value(p); return 0;",
        "\n#ifdef OTHER\nw = p[1].x;\n#endif\nreturn 0;",
    ],
)
def test_a_float_that_may_not_fit(port, body):
    assert helpers(port(in_function(body))) == ["saturating"]


@pytest.mark.parametrize(
    ("use", "count"),
    [
        ("void f() { k<float><<<1, 1>>>(0, 0); }", 0),
        ("void f() { k<float><<<1, 1>>>(0, 0); k<long><<<1, 1>>>(0, 0); }", 1),
        ("template __global__ void k<long>(long*, float);", 1),
    ],
)
def test_a_template_is_judged_by_its_instances(port, use, count):
    header = "template <class T> __global__ void k(T* out, float x) { *out = x; }\n"
    result = port({"k.cuh": header, "a.cu": f'#include "k.cuh"\n{use}\n'})
    assert len(helpers(result)) == count


@pytest.mark.parametrize(
    "code",
    [
        "void f(int n) { run([=] __host__ __device__(int i) { return i << n; }); }",
        "#define LAMBDA [=] __device__\nvoid f(int n) { run(LAMBDA(int i) { return i << n; }); }",
        "struct S { __device__ int f(int n); };\nint S::f(int n) { return 1 << n; }",
        "#define DEFINE(T) __device__ T f(T x, int n) { return x << n; }\nDEFINE(int)",
    ],
)
def test_every_kind_of_device_code(port, code):
    assert helpers(port(code + "\n")) == ["clamping"]


def test_a_macro_that_c_reads_too(port, host_compiler):
    result = port(
        {
            "h.h": "#define LOW(n) ((1u << (n)) - 1)\n#define WHOLE(x) ((long)(x))\n",
            "a.cu": '#include "h.h"\n__device__ long f(int n, float x) { return LOW(n) + WHOLE(x); }\n',
            "b.c": '#include "h.h"\nlong g(int n, float x) { return LOW(n) + WHOLE(x); }\n',
        }
    )
    assert "W2W_CLAMPING(n)" in result.text and "W2W_SATURATING(x)" in result.text
    host_compiler("gcc", "-fsyntax-only", "-Werror", "-Wall", result.out / "b.c")


@pytest.mark.parametrize(
    ("macro", "use", "rule"),
    [
        ("#define M(n) ((1u << (n)) - 1)", "M(n);\n#if M(3)\n#endif", "mask-shift"),
        ("#define M(n) (1u << n)", "M(n & 3);", "mask-shift"),
        ("#define M(x) ((int)x)", "M(x + 1);", "float-to-integer"),
    ],
)
def test_where_no_helper_can_stand(port, macro, use, rule):
    result = port(f"{macro}\n__device__ int f(int n, float x) {{ return {use}\n}}\n")
    assert (helpers(result), result.problems) == ([], [("warning", rule, 1)])


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("#define APPLY(x, op, n) ((x) op (n))\n__device__ int f(int n) { return APPLY(1, <<, n); }", "mask-shift"),
        ("#define DEFINE(op) __device__ int f(int n) { return 1 op n; }\nDEFINE(<<)", "mask-shift"),
        ("template <class... A>\n__device__ int f(int x, A... n) { return (x >> ... >> n); }", "mask-shift"),
        ("template <class... A>\n__device__ int f(A... n) { return (... << n); }", "mask-shift"),
        ("__device__ void f(long* out, float x) {\nfor (long each : {x}) *out += each; }", "float-to-integer"),
        ("__device__ void f(long* out) { float all[2] = {};\nfor (long e : all) *out += e; }", "float-to-integer"),
        (
            "struct Row { __device__ float* begin(); __device__ float* end(); };\n"
            "__device__ void f(long* out, Row row) { for (long each : row) *out += each; }",
            "float-to-integer",
        ),
        (
            "struct Real { __device__ operator float() const; };\n"
            "template <class T> __device__ long f(T x) { return x; }\n__device__ long g(Real r) { return f(r); }",
            "float-to-integer",
        ),
    ],
)
def test_what_no_helper_reaches_is_reported(port, code, rule):
    assert port(code + "\n").problems == [("warning", rule, 2)]


def test_host_code_and_packs_are_not_reported(port):
    result = port("""
        #define APPLY(x, op, n) ((x) op (n))
        template <class... A> int host(int x, A... n) { return APPLY(x, <<, 1) + (x >> ... >> n); }
        typedef float real;
        __device__ thrust::pair<int, int> none(real, real) { return {}; }
        template <class... A> struct List {};
        template <class... A> __device__ void take(List<List<A...>> all, List<List<A>>... each) {}
        __device__ void f(int* out, float x) { for (int i : {1, 2}) for (float y : {x}) *out = i; }
    """)
    assert (helpers(result), result.problems) == ([], [])


@pytest.mark.parametrize(("setting", "left"), [("clamp-shifts", "saturating"), ("saturate-casts", "clamping")])
def test_the_settings(port, setting, left):
    files = {"a.cu": in_function("return (x << n) + (int)r;"), "warp2wave.toml": f"{setting} = false\n"}
    assert helpers(port(files)) == [left]


def test_the_helpers_cost_nothing_where_the_hardware_agrees(port, hipcc):
    result = port("""
        __device__ unsigned shifted(unsigned x, int n) { return x << n; }
        __global__ void k(float* in, unsigned* out) {
            const int i = threadIdx.x;
            out[i] = shifted(in[i], i % 32);
        }
    """)
    assert sorted(helpers(result)) == ["clamping", "saturating"]
    code = hipcc("--cuda-device-only", "-S", result.path, "-o", "-")
    assert "v_cvt_u32_f32" in code and not re.search("v_cmp|v_cndmask|v_m(?:in|ax|ed)", code)


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_repeated_code_is_translated(port, builds, flags):
    code = """
        #include <cub/cub.cuh>
        struct S { unsigned f : 8; };
        template <class T> __global__ void k(T* out, S* s, float x, int n) {
            s[threadIdx.x / warpSize].f <<= n;
            out[__shfl_sync(~0u, 1, 0) + (T)x] = x;
            out[1] = (typename cub::Traits<T>::UnsignedBits)x;
        }
        void run(int* out) { k<<<1, 1>>>(out, nullptr, 1, 1); }
    """
    result = port(code, *flags)
    assert re.search(r"s\[(threadIdx.x / w2w\S+)\].f = \(\+s\[\1\].f\) <<", result.text)
    assert re.search(r"out\[(.*shfl.*(?i:saturating).*)\] = .*decltype\(out\[\1\]\)", result.text)
    builds(result)


def test_a_bit_field_keeps_its_promotion(port, folded):
    result = port("""
        struct S { unsigned f : 8; unsigned long long wide : 8; };
        #define SHIFT(a, n) a <<= (n)
        #define SHIFTED(a, n) ((a) << (n))
        #define FIELD s.f
        __device__ void f(volatile int* out, S s, int one, int far) {
            out[0] = ((s.f << one) - 1000) / 2;
            out[1] = (SHIFTED(s.f, one) - 1000) / 2;
            out[2] = ((FIELD >> one) - 1001) / 2;
            out[3] = s.wide << (far & 63);
            SHIFT(s.f, one);
            out[4] = s.f;
            SHIFT(s.f, far);
            out[5] = s.f;
            SHIFT(one, far);
            out[6] = one;
        }
        __global__ void k(volatile int* out) { f(out, {2, 2}, 1, 32); }
    """)
    assert (folded(result), result.problems) == ([-498, -498, -500, 0, 4, 0, 0], [])


def test_a_bit_field_is_not_evaluated_twice(port):
    head = "struct S { unsigned f : 8; };\n#define SHIFT(a, n) a <<= (n)\n"
    result = port(head + "__global__ void k(S* s, int n) { SHIFT(s++->f, n); }\n")
    assert (helpers(result), result.problems) == ([], [("warning", "mask-shift", 2)])


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_an_argument_goes_to_the_same_overload(port, folded, flags):
    code = """
        #include <cuda_fp16.h>
        struct Cell {
            int n;
            __device__ Cell(int from) : n(from) {}
            __device__ int operator+(const int& other) const { return other; }
            __device__ int operator+(Cell) const { return 2; }
        };
        __device__ float operator*(int n, Cell) { return n / 2.f; }
        __device__ int put(int v) { return v; }
        __device__ int put(__half) { return 1; }
        template <class T> __device__ int through(T x) { return put(x); }
        #define PUT(x) put(2 * (x))
        __device__ void f(volatile int* out, float big) {
            Cell direct(big), copied = big;
            float three = 3;
            out[0] = put(big);
            out[1] = through(big);
            out[2] = through(__half());
            out[3] = PUT(big);
            out[4] = direct.n;
            out[5] = copied.n;
            out[6] = Cell(big).n;
            out[7] = direct + big;
            out[8] = 2 * (three * direct);
        }
        __global__ void k(volatile int* out) { f(out, 1e20f); }
    """
    most = 2**31 - 1
    assert folded(port(code, *flags)) == [most, most, 1, *[most] * 5, 3]


def test_the_released_helper_still_clamps(port, folded):
    body = "unsigned x = 5; x >>= w2w::clamped(32); out[0] = x;"
    body += "out[1] = 1 << w2w::clamped(4); out[2] = -4 >> w2w::clamped(40);"
    body += "constexpr int sign = -1 << w2w::clamped(31); out[3] = sign; out[4] = w2w::clamped(7).places;"
    result = port(f'#include "warp2wave/shift.h"\n__global__ void k(volatile int* out) {{ {body} }}\n')
    assert folded(result) == [0, 16, -1, -(2**31), 7]
