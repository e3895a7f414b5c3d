"""Functions that return nothing where they should, or the address of what ends with them."""

import pytest

VIEWS = """
struct Span { const float* first; int count; };
struct Copy { float x, y; __device__ Copy(const float* from) : x(from[0]), y(from[1]) {} };
struct Ref { const float& to; __device__ Ref(const float& value) : to(value) {} };
template <class T> struct Row { T at[2]; __device__ T& operator[](int i) { return at[i]; } };
struct Four { float at[4]; };
template <class T> struct Window { T* base; __device__ Window(T* from) { base = from; } };
template <class T> __device__ Window<T> window(T* from) { return Window<T>(from); }
template <class T> __device__ auto total(const T* from) { return from[0] + from[1]; }
"""
LINE = VIEWS.count("\n")


def device_function(result, body):
    return f"{VIEWS}__device__ {result} f(float* given, float x) {{ float own[4] = {{x}}; Four four; {body} }}\n"


@pytest.mark.parametrize(
    ("result", "body"),
    [
        ("float*", "return own;"),
        ("float*", "return &x;"),
        ("float*", "return four.at + 1;"),
        ("const int*", "float* p = &own[1]; return x > 0 ? (const int*)p : nullptr;"),
        ("float&", "return own[2];"),
        ("const int&", "return *reinterpret_cast<int*>(&x);"),
        ("Span", "return {own, 4};"),
        ("Span", "Span s; s.first = own; s.count = 4; return s;"),
        ("auto", "return Span{&four.at[0], 4};"),
        ("Ref", "return Ref(x);"),
        ("auto", "return [&](int i) { return own[i]; };"),
        ("Span", "Row<float> row; return Span{&row[0], 2};"),
        ("float", "auto two = [](float y) { float both[2] = {y}; return Span{both, 2}; }; return *two(x).first;"),
        ("Window<float>", "return Window<float>(own);"),
        ("auto", "auto made = window(&x); return made;"),
        ("auto", "auto frag = convert(x); return make_tensor(make_rmem_ptr<half>(&frag), layout());"),
        ("cuda::std::span<float>", "cuda::std::array<float, 2> a{}; return cuda::std::span<float>(a.data(), 2);"),
    ],
)
def test_a_returned_local_is_an_error(port, result, body):
    assert port(device_function(result, body)).problems == [("error", "returned-local", LINE)]


@pytest.mark.parametrize(
    ("result", "body"),
    [
        ("float*", "return given + 1;"),
        ("float&", "float& first = given[0]; return first;"),
        ("float*", "__shared__ float tile[4]; static float kept; return x ? tile : &kept;"),
        ("auto", "return *reinterpret_cast<int*>(&x);"),
        ("auto", "return total(own);"),
        ("auto", "return [=](int i) { return own[i]; };"),
        ("Unseen", "return reinterpret_cast<Unseen const&>(own);"),
        ("float", "return elsewhere(&x);"),
        ("float4", "return elsewhere(own);"),
        ("Four", "float* p = four.at; p[0] = x; return four;"),
        ("auto", "return Copy(own);"),
        ("Span", "return {given, int(own[0])};"),
        ("auto", "auto at = [&](int i) { return &own[i]; }; return *at(0);"),
        ("auto", "return &own[3] - own;"),
    ],
)
def test_a_copy_is_no_view(port, result, body):
    assert port(device_function(result, body)).problems == []


CALLED = """
struct Span {{ const float* first; int count; }};
{head} Span doubled(float x) {{ {body} }}
{caller}
"""
KERNEL = "__global__ void k(float* out) { *out = *doubled(*out).first; }"
RELAY = "{} Span relay(float x) {{ return doubled(x); }} __global__ void k(float* out) {{ *out = *relay(1).first; }}"
READER = "__device__ void read(float* out) { auto s = doubled(1); *out = s.first[1] + *s.first; }"
SHOWING = "__device__ void show(const Options& options) { auto s = doubled(1); print(options, s); }"
PLAIN = "float both[2] = {2 * x, x}; return {both, 2};"


@pytest.mark.parametrize("caller", [KERNEL, READER, SHOWING, RELAY.format("__device__ __forceinline__")])
def test_a_view_gets_storage_in_its_caller(port, caller):
    result = port(CALLED.format(head="__device__", body=PLAIN, caller=caller))
    assert result.problems == []
    assert "__device__ __attribute__((always_inline)) Span doubled" in result.text
    assert "float w2w_both[2] = {2 * x, x}; auto& both = w2w::lasting(w2w_both);" in result.text


@pytest.mark.parametrize(
    ("head", "body", "caller"),
    [
        ("__device__ __noinline__", PLAIN, KERNEL),
        ("__device__", PLAIN, RELAY.format("__device__")),
        ("__device__", PLAIN, f"__device__ auto* pointer = doubled; {KERNEL}"),
        ("__device__", "return {&x, 1};", KERNEL),
        ("constexpr __device__", PLAIN, KERNEL),
        ("__device__", PLAIN, "__device__ void fill(Span& out) { out = doubled(1); }"),
        ("__device__", PLAIN, "__device__ void fill(const float*& out) { auto s = doubled(1); out = s.first; }"),
        ("__device__", PLAIN, "__device__ void fill(const float*& out) { auto s = doubled(1); out = &s.first[1]; }"),
        ("__device__", PLAIN, "__device__ void fill(Span& out) { auto s = doubled(1); out = {s.first, 1}; }"),
        ("__device__", PLAIN, "__device__ void fill(Span& out) { assign(out, doubled(1)); }"),
        ("__device__", PLAIN, "__device__ void fill(Box* out) { auto s = doubled(1); out->set(s); }"),
        ("__device__", PLAIN, "struct Keep { Span s; __device__ Keep() : s(doubled(1)) {} };"),
        (
            "struct Own { float at[2]; __device__ Own() {} __device__ Own(const Own&) {} }; __device__",
            "Own own; return {own.at, 2};",
            KERNEL,
        ),
        ("__device__", "float one[1] = {x}, two[1] = {x}; return {x > 0 ? one : two, 1};", KERNEL),
        ("__device__", "float both[2] = {x}; decltype(both) more; return {both, 2};", KERNEL),
    ],
)
def test_a_view_that_cannot_be_given_storage(port, head, body, caller):
    assert port(CALLED.format(head=head, body=body, caller=caller)).problems == [("error", "returned-local", 2)]


def test_what_a_kept_variable_may_refer_to_is_kept_too(port):
    body = "float inner[1] = {x}; float both[2] = {x}; hide(both, inner); return {both, 2};"
    assert port(CALLED.format(head="__device__", body=body, caller=KERNEL)).text.count("w2w::lasting(") == 2


def test_a_step_operator_returns_its_object(port):
    result = port("struct At { __device__ At& operator--() { assert(0); } };\n")
    assert (result.problems, "return *this;" in result.text) == ([], True)


def test_a_call_that_may_keep_the_address(port):
    assert port(device_function("auto", "return elsewhere(own);")).problems == [("warning", "returned-local", LINE)]


TYPES = """
#define CHECK(call) do { if (call) exit(1); } while (0)
#define FAIL() return -1
[[noreturn]] void fatal();
struct Plain { int a; float* b; };
struct Built { Built(int); int a; };
enum Kind { one, two };
typedef void Nothing;
__global__ void k() {}
"""


@pytest.mark.parametrize(
    "function",
    [
        "int f(int* v) { for (int i = 0; i < 4; ++i) v[i] = i; }",
        "__device__ float f(int n) { if (n) return 1; }",
        "cudaError_t f() { CHECK(cudaDeviceSynchronize()); }",
        "static const char* f(Kind kind) { switch (kind) { case one: return 0; default: break; } }",
        "Plain f() {}",
        "Kind f(int n) { while (true) { if (n) break; return one; } }",
        "struct S { bool f(); }; bool S::f() { puts(0); }",
        "auto f() -> unsigned long { puts(0); }",
        "void f() { auto g = [](int n) -> int { puts(0); }; }",
        "int f() {\n#ifdef FAST\n    return 1;\n#endif\n}",
    ],
)
def test_a_missing_return_is_added(port, function):
    result = port(TYPES + function)
    assert (result.text.count("return {};"), result.problems) == (1, [])


def test_a_header_that_c_reads(port, host_compiler, builds):
    types = ("int", "const char*", "enum Kind", "struct Plain", "Named", "double")
    header = "enum Kind { one };\nstruct Plain { int a; };\ntypedef struct Plain Named;\n"
    header += "".join(f"static inline {each} f{at}(int* v) {{ *v = 1; }}\n" for at, each in enumerate(types))
    result = port({"a.cu": '#include "h.h"\n__global__ void k() {}\n', "h.h": header, "c.c": '#include "h.h"\n'})
    host_compiler("gcc", "-fsyntax-only", "-Werror", "-Wall", result.out / "c.c")
    builds(result, "-Werror=return-type")


def test_an_assignment_returns_its_object(port):
    text = port(TYPES + "struct S { int a; S& operator=(const S& other) { a = other.a; } };").text
    assert "a = other.a; return *this; }" in text


@pytest.mark.parametrize(
    "function",
    [
        "int main() { puts(0); }",
        "Nothing f() { puts(0); }",
        "auto f() { puts(0); }",
        "int f(int n) { if (n) { return 1; } else return 2; }",
        "int f(int n) { if (n) return 1; FAIL(); }",
        "int f(int n) { if (n) return 1; fatal(); }",
        "int f(int n) { if (n) return 1; throw n; }",
        "int f(int n) { for (;;) { switch (n) { case 1: break; default: return 1; } } }",
        "int f(int n) { switch (n) { case 1: return 2; default: exit(1); } }",
        "int f() {\n#ifdef FAST\n    return 1;\n#else\n    return 2;\n#endif\n}",
        "template <int N> int f() { if constexpr (N == 1) return 1; else if constexpr (N == 2) return 2; }",
        "Built::Built(int n) : a(n) {}",
        "TEST(Suite, Name) { puts(0); }",
        "Built f(Kind kind) { switch (kind) { case one: return 1; case two: return 2; } }",
    ],
)
def test_an_end_that_needs_no_return(port, function):
    result = port(TYPES + function)
    assert ("return {};" in result.text, result.problems) == (False, [])


@pytest.mark.parametrize(
    ("function", "severity"),
    [
        ("Built f() { puts(0); }", "error"),
        ("int& f(int* v) { v[0] = 1; }", "error"),
        ("template <class T> T f(T x) { if (x) return x; } int one = f(1);", "warning"),
    ],
)
def test_a_value_that_cannot_be_made_up(port, function, severity):
    assert port(TYPES + function).problems == [(severity, "missing-return", TYPES.count("\n"))]


@pytest.mark.parametrize("storage", ["__shared__ __align__(16)", "static alignas(8)", "extern __shared__ alignas(4)"])
def test_an_aligned_array_that_outlives_the_call(port, storage):
    assert port(f"__device__ char* f() {{ {storage} char bytes[16]; return bytes; }}\n").problems == []
