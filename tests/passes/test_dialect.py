"""What nvcc accepts and clang rejects, or reads otherwise."""

import os
import re
import subprocess

import pytest


@pytest.mark.parametrize(
    ("launch", "expected"),
    [
        ("k << <g, b >> > (x);", "k <<<g, b >>> (x);"),
        ("k < < < g, b > > >(x);", "k <<< g, b >>>(x);"),
        ("k<<<g, size<T>>>>(x);", "k<<<g, size<T> >>>(x);"),
        ("k<<<g, b>> /* now */ >(x);", "k<<<g, b>>> /* now */ (x);"),
        ("k<A<1>, 2><<<n >> 1, A<B<C<1>>>::n>>>(x);", None),
        ("[&] {k<<<g, b>>>(x); }();", None),
        ("operator<< <T>(out, v<w<x> > >> y);", None),
    ],
)
def test_chevrons(port, launch, expected):
    assert (expected or launch) in port(f"void f() {{ {launch} }}\n").text


@pytest.mark.parametrize(
    ("arch", "expected"),
    [
        ("gfx942", [("128", "4"), ("1024", "8"), ("96", "2"), ("64", "8")]),
        ("gfx1100", [("128", "8"), ("1024", "16"), ("96", "3"), ("64", "16")]),
    ],
)
def test_launch_bounds_count_waves(port, device_ir, arch, expected):
    result = port("""
        template <int A, int B> struct Shape { static constexpr int threads = A * B; };
        #define BOUNDS 1024, 2
        __global__ void __launch_bounds__(128, 8) a() {}
        __global__ void __launch_bounds__(BOUNDS) b() {}
        __global__ void __launch_bounds__(Shape<32, 3>::threads, 3) c() {}
        __global__ void __launch_bounds__(64, 64, 1) d() {}
        __global__ void __launch_bounds__(256) e() {}
    """)
    assert "__launch_bounds__(256) e" in result.text
    pattern = r'"amdgpu-flat-work-group-size"="1,(\d+)".*"amdgpu-waves-per-eu"="(\d+)'
    assert re.findall(pattern, device_ir(result, arch=arch))[:4] == expected


def test_launches_with_braces(port, builds):
    result = port("__global__ void k() {}\nvoid f() { k<<<{1, 2}, {3, 4}>>>(); k<<<5, {6}, 0>>>(); }\n")
    assert "k<<<dim3{1, 2}, dim3{3, 4}>>>(); k<<<5, dim3{6}, 0>>>();" in result.text
    builds(result)


def test_bounds_that_bind_nothing(port, device_ir):
    result = port("""
        #define NONE 0
        __global__ void __launch_bounds__(0) a() {}
        __global__ void __launch_bounds__(NONE, 4) b() {}
        __global__ void __launch_bounds__(2048) c() {}
        template <int Threads = 0> __global__ void __launch_bounds__(Threads) d() {}
        template __global__ void d<>();
        __global__ void __maxnreg__(32) e() {}
        __maxnreg__(2 * (8 + 8)) __global__ void f() {}
    """)
    assert (result.problems, result.notes) == ([], [("register-limit", 7), ("register-limit", 8)])
    assert set(re.findall(r'"amdgpu-flat-work-group-size"="1,(\d+)"', device_ir(result))) == {"1024"}


def test_qualifiers_and_leniency(port, builds):
    result = port("""
        #include <cinttypes>
        #include <cuda_bf16.h>
        #include <memory>
        __device__ __noinline__ int twice(register int x) { return 2 * x; }
        __global__ void k(const __grid_constant__ int n, int* out, nv_bfloat16* a, __nv_bfloat16* b) {
            uint3 index = threadIdx;
            int steps = n / 2;
            *a = *b;
        #pragma unroll steps
            for (int i = 0; i < n; i++) out[i] = twice(index.x);
        #pragma unroll
            if (n < 0) __trap();
        #pragma unroll 4
            for (int i = 0; i < n; i++) out[i]++;
        }
        void CUDART_CB done(void*) {}
        enum class Mode { fast };
        __device__ bool is_within(enum class Mode, int n) { register int most = 24; return 12 <= n <= most; }
        template <int N, class T, T V> struct Pick;
        template <int N, class T> struct Pick<N, T, N> {};
        bool f(long n, double x) { dim3 grid{n / 2}; printf("%"PRIu64, uint64_t(n)); return isfinite(x) && INT_MAX; }
    """)
    assert result.problems == []
    assert result.text.count("// #pragma unroll") == 2
    builds(result)


def test_min_and_max_on_the_device(port, folded):
    result = port("""
        #include <algorithm>
        using namespace std;
        __global__ void k(volatile int* out) {
            out[0] = min(-1, 20u);
            out[1] = sizeof(max(1, 2u));
            out[2] = max(size_t(3), size_t(2)) + umin(4, 5);
            out[3] = 4 * max(0.25f, -3.5);
            out[4] = sizeof(rsqrt(2.0f));
        }
    """)
    assert folded(result) == [20, 4, 7, 1, 4]


def test_math_on_the_host(port, hipcc, tmp_path):
    result = port('int main() { printf("%g %lld %g", min(1.5f, 2.5f), max(1LL << 40, 5LL), rsqrtf(4)); }\n')
    hipcc("--cuda-host-only", "-c", result.path, "-o", tmp_path / "a.o")
    subprocess.run(["g++", tmp_path / "a.o", "-o", tmp_path / "a"], check=True)
    assert subprocess.check_output([tmp_path / "a"], text=True) == f"1.5 {1 << 40} 0.5"


def test_the_projects_version_of_a_hip_builtin_is_called(port, folded):
    result = port("""
        __device__ float atomicMax(float* address, float value);
        template <typename T> __device__ T min(T a, T b) { return b; }
        __global__ void k(volatile int* out, float* p) { out[0] = atomicMax(p, 1.f); out[1] = min(1, 2); }
        __device__ float atomicMax(float* address, float value) { return 42; }
    """)
    assert folded(result) == [42, 1]


def test_vector_operators_are_the_projects(port, folded):
    result = port("""
        typedef float2 Complex;
        __device__ Complex operator*(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
        __device__ Complex operator+(Complex a, float real) { return {a.x + real, a.y}; }
        __global__ void k(volatile int* out) {
            Complex z = make_float2(1, 2) * make_float2(3, 4) + 1;
            out[0] = z.x;
            out[1] = z.y;
        }
    """)
    assert folded(result) == [-4, 10]


@pytest.mark.parametrize(
    ("before", "value"),
    [
        ("", "float2 a{3.f};"),
        ("", "float2 a = {3.f};"),
        ("", "auto a = float4{3.f};"),
        ("", "int2 all[2] = {3}; auto a = all[0];"),
        ("using Point = double3;", "Point a{3};"),
        ("template <typename T> __device__ T make(float x) { return T{x}; }", "auto a = make<float2>(3);"),
        ("struct Body { float3 at; __device__ Body() : at{3.f} {} };", "auto a = Body().at;"),
        ("struct Body { float3 at; int id; };", "Body body = {3}; struct float3 a = body.at;"),
    ],
)
def test_vectors_fill_up_with_zeros(port, folded, before, value):
    result = port(f"{before}\n__global__ void k(volatile int* out) {{ {value} out[0] = a.x; out[1] = a.y; }}\n")
    assert folded(result) == [3, 0]


def test_plain_vectors_are_used_only_where_they_matter(port):
    result = port(
        "__global__ void k(float4* p) { float2 a = {1, 2}; int n[1] = {0}; *p = make_float4(a.x, 0, 0, n[0]); }\n"
    )
    assert "vector_types" not in result.text


@pytest.mark.both_hips
def test_plain_vectors_agree_across_files_and_libraries(port, hipcc, host_compiler, tmp_path):
    result = port(
        {
            "a.cu": """
                #include <cuda_bf16.h>
                #include <cuda_fp16.h>
                #include <cufft.h>
                #include <curand_kernel.h>
                #include "scale.h"
                __global__ void k(float2* p, curandStatePhilox4_32_10_t* state, __half2 h, __nv_bfloat162 b) {
                    *p = __ldg(p) * curand_normal2(state) * __half22float2(h) * __bfloat1622float2(b);
                }
                void transform(cufftHandle plan, float2* data) { cufftExecC2C(plan, data, data, CUFFT_FORWARD); }
            """,
            "main.cpp": '#include "scale.h"\nint main() { float2 z = {1}; z = z * z; transform(0, &z); }\n',
            "scale.h": """
                #include <cufft.h>
                inline __host__ __device__ float2 operator*(float2 a, float2 b) { return {a.x * b.x, 0}; }
                void transform(cufftHandle plan, float2* data);
            """,
        }
    )
    host_compiler("g++", "-c", result.out / "main.cpp", "-o", tmp_path / "main.o")
    hipcc("-c", result.path, "-o", tmp_path / "a.o")
    hipcc(tmp_path / "a.o", tmp_path / "main.o", "-lhipfft", "-o", os.devnull)


def test_intrinsics_have_cudas_types(port, folded):
    result = port("""
        __global__ void k(volatile int* out) {
            out[0] = 3 - 2 * __popc(0xf) < 0;
            out[1] = __ffs(0u) - 1 < 0;
            out[2] = __ffsll(uint64_t(1) << 40);
            out[3] = __umul24(0x1800000, 0x100) > 0;
            const ushort4 v = {1, 2, 3, 4};
            out[4] = __ldg(&v).w + __ldcs(&v.x);
        }
    """)
    assert folded(result) == [1, 1, 41, 1, 5]


def test_16_bit_floats(port, folded):
    result = port("""
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        __global__ void k(volatile int* out, __half* h, half2* h2, nv_bfloat16* b, nv_bfloat162* b2) {
            const nv_bfloat162 pair = __floats2bfloat162_rn(257.f, 259.f);
            out[0] = __low2float(pair);
            out[1] = __high2float(pair);
            atomicAdd(h, 1.f), atomicAdd(h2, h2[1]), atomicAdd(b, pair.x), atomicAdd(b2, __float2bfloat162_rn(1));
        }
    """)
    assert folded(result) == [256, 260]


def test_sources_of_other_names_that_hold_kernels(port):
    result = port(
        {
            "a.c": '#include "k.h"\nint main() { k<<<1, warpSize>>>(); }\n',
            "k.h": "__global__ void k() { min(1, 2u); }\n",
        }
    )
    assert result.text.startswith('#include "warp2wave/prelude.h"')


def test_a_cpp_file_that_builds_with_and_without_nvcc_gets_the_prelude(port, hipcc, host_compiler):
    result = port(
        {
            "both.cxx": """
            #ifdef __CUDACC__
            struct Pair { int first, second; };
            __global__ void copy(Pair* to, const Pair* from) { *to = __ldg(from); }
            #endif
            int main() {}
        """
        }
    )
    hipcc("-xhip", "-fsyntax-only", result.path)
    host_compiler("g++", "-fsyntax-only", result.path)


def test_a_dependent_template_gets_its_keyword(port, builds):
    result = port("""
        template <class T> struct Cast { template <int N> static __device__ T to(T x) { return x * N; } };
        template <class T> __global__ void k(T* p) { p[0] = Cast<T>::to<4>(p[1]) + Cast<int>::to<2>(1); }
        template __global__ void k(float*);
        """)
    assert "Cast<T>::template to<4>(p[1]) + Cast<int>::to<2>(1)" in result.text
    builds(result)


def test_the_c_library_under_std_and_carveouts(port, builds):
    builds(
        port("""
        #include <cstdio>
        #include <ctime>
        __global__ void k() { std::printf("%ld", std::clock()); }
        auto f = cudaFuncSetAttribute(k, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxL1);
        """)
    )


def test_what_only_a_newer_nccl_reads_is_a_note(port):
    use = "auto {} = ncclCommRevoke;\n".format
    result = port(f"#include <nccl.h>\n#if NCCL_VERSION_CODE >= 22800\n{use('a')}#endif\n{use('b')}")
    assert (result.notes, result.problems) == ([("no-counterpart", 3)], [("error", "no-counterpart", 5)])


@pytest.mark.parametrize(
    "text",
    [
        "enum Axis { x, y };\n__global__ void k(int* p) { const int t = threadIdx.x; *p = t; }\n",
        "struct Tile { enum { width = 4 }; };\n__device__ int f(Other* e) { const int w = e->width; return w; }\n",
        "struct Tile { enum { x = 4 }; };\ntemplate <class T> __device__ void f(T& v) { const int w = v.x; }\n",
    ],
)
def test_a_member_that_only_shares_a_constants_name_is_left_alone(port, text):
    assert text in port(text).text


def test_braces_around_a_case_do_not_hide_a_variable_from_a_later_one(port):
    result = port("""
        __device__ int f(int t, int choice) {
            switch (choice) {
                case 0: int a = 1; int t; return a;
                case 1: t = 2;
            }
            return t;
        }
    """)
    assert result.problems == [("error", "case-initialiser", 4)]


def test_the_projects_warp_size_gets_a_name_that_nothing_captures(port):
    member = "struct S { int warpSize_ = 7; __device__ int f() const { return %s; } };\n"
    assert (
        "const int warpSize__ = 32;\n" + member % "warpSize__"
        in port("const int warpSize = 32;\n" + member % "warpSize").text
    )


@pytest.mark.parametrize(("header", "problems"), [("outside.h", [("warning", "dependent-name", 3)]), ("stdio.h", [])])
def test_an_inherited_call_that_an_unseen_header_may_take(port, header, problems):
    base = "template <class T> struct B { __device__ T scale(T v) { return -v; } };\n"
    derived = "template <class T> struct D : B<T> { __device__ T f(T v) { return scale(v); } };\n"
    assert port(f"#include <{header}>\n{base}{derived}").problems == problems


def test_defaults_hidden_parameters_and_bare_returns_keep_their_values(port, folded):
    header = """
        template <class K, int Kind> struct Table;
        template <class K> struct Table<K, 0> { __device__ int load(K key, int flag) { return 1; } };
        template <class K> struct Table<K, 1> { __device__ int load(K key, int, bool on); };
        template <class T> __device__ int add(T a, int b);
    """
    main = """
        #include "table.cuh"
        template <class K> __device__ int Table<K, 1>::load(K key, int flag = -3, bool on = true) { return flag * on; }
        template <class T> __device__ int add(T a, int b = 2 * 4) { return a + b; }
        __device__ int early(volatile int* p, bool stop) { if (stop) return; return *p; }
        template <int N> __device__ int hidden(int N_) { int sum = N; { int N = 10; sum += N + N_; } return sum * N; }
        template <int N> __device__ int scoped(int n) {
            for (int N = 0; N < 2; N++) for (int j = 0; j < 2; j++) { n += N; }
            n += N;
            { int j = 1, N = j + 2; return n * N; }
        }
        struct Log { template <class T> __device__ int put(T, int width); __device__ int put(int, int) { return 0; } };
        template <class T> __device__ int Log::put(T, int width = 8) { return width; }
        __global__ void k(volatile int* out) {
            out[0] = Table<int, 1>().load(0);
            out[1] = add(1);
            out[2] = hidden<2>(100);
            out[3] = early(out, true);
            out[4] = scoped<10>(0);
            out[5] = Log().put(3);
        }
    """
    result = port({"a.cu": main, "table.cuh": header})
    assert (result.problems, folded(result)) == ([], [-3, 9, 224, 0, 36, 8])


@pytest.mark.parametrize(
    "text",
    [
        "template <class T> T f(T a, int b = 1) { return a; }\ntemplate <class T> T f(T a, int b);",
        "template <class T> T f(T a, float b);\ntemplate <class T> T f(T a, int b = 1) { return a; }",
        "int f(int a);\nint f(int a = 1) { return a; }",
        "template <int N> __device__ int f(int a) { int b[] = {a * N, N}; return b[0] + N; }",
        "void f(int* p) { const int n = 4, m = n * 2; int a[m] = {0}, b[sizeof(p)] = {0}; }",
        "template <int N> void f() { int a[N] = {0}; }",
        "struct P { int N; }; template <int N> struct C { int f() { int a[N] = {1}; return *a; } };",
        "#define FIXED constexpr\nFIXED int n = 2; int f() { int a[n] = {1}; return *a; }",
        "struct P { int BUFSIZ; }; int f() { static int calls[BUFSIZ] = {0}; return ++*calls; }",
        "namespace a::in { template <class T> int f(T, int b); }\n"
        "namespace b::in { template <class T> int f(T, int b = 1) { return b; } }",
        "template <class I> int f(I tile) { int a[tile] = {2}; return *a; }",
        "struct S {}; void f(int n) { int* p = new int[n]{1}; S* q = new S[n]{}; }",
        "template <class T> void f(A<T, 1>, int b);\ntemplate <class T> void f(A<T, 2>, int b = 1) {}",
        "template <class R> __device__ R f(int* p) { if (!p) return; return R(); }",
        "__device__ int f(int* p) { auto g = [&] { return; }; g(); return 1; }",
    ],
)
def test_what_clang_accepts_of_defaults_names_and_arrays_is_left_alone(port, text):
    result = port(text)
    assert (text in result.text, result.problems) == (True, [])


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("template <class T> T f(T a);\ntemplate <class T> T f(T a = T()) { return a; }", "late-default"),
        (
            "#define AT p[N]\ntemplate <int N> __device__ void f(int* p) { { int N = 1; AT = 0; } }",
            "shadowed-parameter",
        ),
        (
            "template <class T> struct A { int f(T); }; template <class T> struct A<T*> { int f(T); int f(); };\n"
            "template <class T> int A<T>::f(T a = 1) { return a; }",
            "late-default",
        ),
        ("void f(int n) {\nint a[n] = {1, 2}; }", "zeroed-array"),
        ("void f(int n) {\nint a[n] = {0}, first = a[0]; }", "zeroed-array"),
        ("__device__ int& f(int* p) {\nif (!p) return; return *p; }", "missing-return"),
    ],
)
def test_what_cannot_be_respelled_is_an_error(port, text, rule):
    assert port(text).problems == [("error", rule, 2)]


def test_an_array_of_a_run_time_size_is_cleared(port, hipcc, emulate):
    result = port("""
        #include <cstdio>
        int main(int count, char**) {
            const int rows = count + 2;
            for (int turn = 0; turn < 2; ++turn) {
                float a[rows][2] = {{0.f}}, b = 1;
                printf("%g ", a[rows - 1][1] + b);
                a[rows - 1][1] = 5;
            }
        }
    """)
    hipcc("-O0", result.path, "-o", result.out / "a")
    assert emulate(result.out / "a").stdout == "1 1 "


def test_rocms_global_names_leave_the_projects_their_meaning(port, folded):
    result = port("""
        #include <curand_kernel.h>
        #include <thrust/random.h>
        namespace app::v1 { namespace detail { constexpr int n = 1; } constexpr int inner = detail::n; }
        namespace other::detail { constexpr int n = 2; }
        namespace other { constexpr int m = detail::n; __device__ int f(); }
        namespace lone { namespace internal { constexpr int n = 3; } }
        using namespace app::v1;
        using namespace lone;
        __device__ int other::f() { return detail::n; }
        namespace third { constexpr int n = detail::n + internal::n; }
        constexpr int P0 = 5, d_A1 = 6;
        __global__ void k(volatile int* out) {
            *out = detail::n, *out = other::m * other::f(), *out = third::n, *out = P0 * d_A1;
        }
    """)
    assert (result.problems, folded(result)) == ([], [1, 4, 4, 30])


def test_a_librarys_global_names_are_free_where_it_is_not_used(port):
    text = "namespace app::detail { int n; }\nusing namespace app;\nint P0 = detail::n, d_A1;"
    assert text in port(text).text


@pytest.mark.parametrize(
    "rest",
    [
        "using namespace app; struct T { struct detail { enum { n }; }; int f() { return detail::n; } };",
        "using namespace app; int f() { namespace detail = std; return detail::abs(1); }",
        "void g() { using namespace app; } int f() { using namespace thrust; return detail::true_type(); }",
    ],
)
def test_a_detail_that_may_be_anothers_is_not_qualified(port, rest):
    assert rest in port(f"#include <thrust/sort.h>\nnamespace app::detail {{ int n; }}\n{rest}").text


def test_a_conditions_variable_hides_a_parameter_to_the_end_of_its_statement(port, folded):
    result = port("""
        template <int N> __device__ int both_arms(int n) { if (int N = n) { return 1; } else { return N; } }
        template <int N> __device__ int after(int n) { while (int N = n) n = N - 1; return N; }
        __global__ void k(volatile int* out) { out[0] = both_arms<7>(0), out[1] = after<7>(2); }
    """)
    assert (result.problems, folded(result)) == ([], [0, 7])
