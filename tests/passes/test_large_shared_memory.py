"""Which kernels get a backed form, where the note stands, and that a launch which fits pays nothing."""

import re

import pytest

KERNEL = "__global__ void k(int* p) { extern __shared__ int s[]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }\n"
OPT_IN = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, %s);"
RULE = "large-shared-memory"


@pytest.mark.parametrize(
    ("before", "size", "line"),
    [
        ("const int stages = 3;", "stages * 32768", 1),
        ("#define TILE 160", "TILE * 128 * sizeof(float)", 1),
        ("enum { kRows = 160 };\nconst int kBytes = kRows * 512;", "kBytes", 1),
        ("struct Tile { float4 a[5000]; };", "sizeof(Tile)", 3),
        ("", "n * 4", 2),
    ],
)
def test_the_note_stands_at_the_constant(port, before, size, line):
    result = port(f"{before}\n{KERNEL}void run(int n) {{ {OPT_IN % size} }}\n")
    assert (result.problems, result.notes) == ([], [(RULE, line)])
    assert "w2w::shared(s)[*p]" in result.text


def test_the_note_stands_at_a_local_enumerator(port):
    assert port(f"{KERNEL}void run() {{\nenum {{ ROOM = 98304 }};\n{OPT_IN % 'ROOM'} }}").notes == [(RULE, 3)]


@pytest.mark.parametrize("size", ["65536", "min(n, 60000)", "Traits::bytes"])
def test_what_fits_is_left_alone(port, size):
    traits = "template <class T> struct Plan { static constexpr int bytes = std::min(T::n * 4, 32 * 1024); };"
    result = port(f"{traits}\n{KERNEL}template <class Traits> void run(int n) {{ {OPT_IN % size} }}\n")
    assert result.findings == []
    assert "LARGE_SHARED" not in result.text


@pytest.mark.parametrize(
    "source",
    [
        f"{KERNEL}void run() {{ {OPT_IN % (164 * 1024)} }}",
        f"__global__ void k(int* p);\nvoid run() {{ {OPT_IN % 98304} }}",
        "#include <cuda.h>\nvoid run(CUfunction f) { "
        "cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 98304); }",
    ],
)
def test_what_cannot_be_backed_is_an_error(port, source):
    assert port(source).problems == [("error", "shared-memory-limit", 2)]


def test_the_limit_is_that_of_the_assumed_gpu(port):
    source = f"{KERNEL}void run() {{ {OPT_IN % (200 * 1024)} }}"
    assert port(source, "--cuda-arch", "90").problems == []
    assert "#define W2W_MOST_SHARED_BYTES 232448" in port(source, "--cuda-arch", "90")["warp2wave/target.h"]


def test_static_memory_that_cannot_be_placed_is_an_error(port):
    source = "__global__ void k(int* p) {\nif (*p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; } }"
    assert port(source).problems == [("error", RULE, 2)]
    source = "__shared__ int s[20000];\n__global__ void k(int* p) { s[*p] = 1; *p = s[p[1]]; }"
    assert port(source).problems == [("error", RULE, 1)]


@pytest.mark.parametrize(("blocks", "problems"), [(608, []), (609, [("error", "resident-blocks", 4)])])
def test_a_backed_grid_may_wait_for_itself_if_it_is_resident(port, blocks, problems):
    kernel = KERNEL.replace("__syncthreads()", "cooperative_groups::this_grid().sync()")
    launch = f"cudaLaunchCooperativeKernel((void*)k, {blocks}, 64, arguments, 70000, 0);"
    source = f"#include <cooperative_groups.h>\n{kernel}void run(void** arguments) {{ {OPT_IN % 70000}\n{launch} }}"
    assert port(source).problems == problems


def test_a_headers_static_memory_follows_the_instances_that_are_launched(port):
    header = "template <class T, int N> __global__ void k(T* p) { __shared__ T a[N]; a[threadIdx.x] = *p; *p = a[1]; }"
    main = '#include "k.cuh"\nvoid run(%s* p) { k<%s, 10000><<<1, 64>>>(p); }'
    assert "w2w::placed<T[N]" in port({"a.cu": main % ("double", "double"), "k.cuh": header})["k.cuh"]
    assert port({"a.cu": main % ("float", "float"), "k.cuh": header}).findings == []


def test_a_function_of_another_unit_asks_where_it_runs_if_device_code_is_linked(port):
    helper = "__device__ int read(int at) { extern __shared__ int other[]; return other[at]; }"
    files = {"a.cu": f"{KERNEL}void run() {{ {OPT_IN % 98304} }}", "b.cu": helper}
    linked = port(files | {"Makefile": "program:\n\tnvcc -rdc=true a.cu b.cu\n"})
    assert "w2w::shared(other)[at]" in linked["b.cu"]
    assert "w2w::shared" not in port(files)["b.cu"]


def test_a_name_that_a_macro_pastes(port):
    helper = "#define MEMORY(T) __device__ T* get_##T() { extern __shared__ T s_##T[]; return s_##T; }\nMEMORY(int)\n"
    result = port(f"{helper}__global__ void k(int* p) {{ *p = get_int()[*p]; }}\nvoid run() {{ {OPT_IN % 98304} }}")
    assert "T s_##T[]; return w2w::shared(s_##T);" in result.text


def test_a_portable_source_is_settled(port):
    source = KERNEL.replace("s[];", "s[]; __shared__ int a[9000], b[9000]; a[*p] = b[*p];")
    result = port(f"{source}void run() {{ {OPT_IN % 70000} }}", "--portable")
    assert "W2W_SHARED(a)[*p] = W2W_SHARED(b)[*p]; W2W_SHARED(s)[*p]" in result.text


@pytest.mark.both_hips
def test_the_lds_form_has_no_more_instructions(port, hipcc):
    source = f"""
        __device__ int* memory() {{ extern __shared__ int s[]; return s; }}
        __device__ int load(int at) {{
            int value;
            unsigned address = __cvta_generic_to_shared(memory() + at);
            asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address));
            return value;
        }}
        extern "C" __global__ void k(int* __restrict__ p) {{
            memory()[p[threadIdx.x]] = 1; __syncthreads(); *p = load(p[1]);
        }}
        extern "C" __global__ void other(int* p) {{ memory()[threadIdx.x] = *p; __syncthreads(); *p = load(p[2]); }}
        void run() {{ {OPT_IN % "SIZE"} }}
        """

    def instructions(size):
        text = hipcc("--cuda-device-only", "-S", port(source.replace("SIZE", size)).path, "-o", "-")
        bodies = (re.search(rf"^{name}:.*?s_endpgm", text, re.DOTALL | re.MULTILINE)[0] for name in ("k", "other"))
        return "backed" in text, [sorted(re.findall(r"^\t([a-z]\w+)", body, re.MULTILINE)) for body in bodies]

    assert instructions("98304") == (True, instructions("65536")[1])


RUN = f"void run() {{ {OPT_IN % 98304} }}\n"
GLOBAL = "extern __shared__ int s_int[];\n"
USER = "__global__ void k(int* p) { s_int[*p] = 1; *p = %s; }\n"


@pytest.mark.parametrize("declaration", ["__device__ int read(int at);", "extern __device__ int read(int);"])
def test_a_prototype_shows_that_device_code_is_linked(port, declaration):
    kernel = "__global__ void k(int* p) { extern __shared__ int s[]; s[0] = 1; *p = read(20000); }"
    result = port(
        {
            "main.cu": f"__global__ void k(int* p);\n{RUN}",
            "k.cu": f"{declaration}\n{kernel}",
            "lib/a.cu": "__device__ int inner(int);\n__device__ int read(int at) { return inner(at); }",
            "lib/b.cu": "__device__ int inner(int at) { extern __shared__ int other[]; return other[at]; }",
        }
    )
    assert result.problems == []
    assert "w2w::shared(other)[at]" in result["lib/b.cu"]
    assert "w2w::extent()" in result["k.cu"]


@pytest.mark.parametrize(
    ("before", "operand", "wrapped"),
    [
        ("struct V { int* at = s_int; };", "*V().at", "at = w2w::shared(s_int);"),
        ("template <class T> struct V { T* at{(T*)s_int + 1}; };", "*V<int>().at", "(T*)w2w::shared(s_int) + 1"),
        ("struct V { int* at; __device__ V() : at{s_int} {} };", "*V().at", "at{w2w::shared(s_int)}"),
        ("__device__ int f(int i, int* at = s_int) { return at[i]; }", "f(1)", "at = w2w::shared(s_int))"),
        ("__device__ int f(int* at = &::s_int[1], int i = 0);", "f()", "&w2w::shared(::s_int)[1]"),
        ("struct F { __device__ int operator()() { using ::s_int; return *s_int; } };", "F()()", "using ::s_int;"),
        ("__device__ int* f() { return ::s_int; }", "*f()", "return w2w::shared(::s_int);"),
        (
            "__device__ int f(int s_int) { int* at = ::s_int; return at[s_int]; }",
            "f(1)",
            "w2w::shared(::s_int); return at[s_int]",
        ),
        (
            "__device__ int f() { int* s_int = ::s_int; return s_int[1]; }",
            "f()",
            "= w2w::shared(::s_int); return s_int[1]",
        ),
        ("#define SMEM(T) s_##T", "SMEM(int)[1]", "w2w::shared(SMEM(int))[1]"),
        ("#define CAT(a, b) a##b", "max(CAT(s_, int)[1], 2)", "w2w::shared(CAT(s_, int))[1]"),
        ("#define CAT(a, b) a##b\n#define S CAT(s_, int)\n#define ID(x) (x)", "ID(S[1])", "ID(w2w::shared(S)[1])"),
        ("#define AT(T, i) s_##T[i]", "AT(int, 1)", "AT(T, i) w2w::shared(s_##T)[i]"),
        (
            "#ifdef A\n#define D(n) extern __shared__ int n[]\n#else\n#define D(n) extern __shared__ char n[]\n#endif\n"
            "__device__ int f() { D(t); return t[1]; }",
            "f()",
            "return w2w::shared(t)[1]",
        ),
    ],
)
def test_each_way_to_name_the_memory_is_wrapped(port, before, operand, wrapped):
    result = port(f"{GLOBAL}{before}\n{USER % operand}{RUN}")
    assert result.problems == []
    assert wrapped in result.text


def test_other_things_of_the_same_name_are_left_alone(port):
    others = """
        template <class T> struct A { T* s_int; };
        template <class T> __device__ void f(int n = 1, T* s_int = nullptr);
        struct B { static constexpr int s_int = 4; static constexpr int twice = s_int * 2; };
        enum class C { first = 1, s_int };
        using Element = decltype(s_int[0]);
        namespace inner { using ::s_int; }
        """
    result = port(f"{GLOBAL}{others}{USER % 1}{RUN}")
    assert result.problems == []
    assert others in result.text


@pytest.mark.parametrize(
    "line",
    [
        "__device__ int* const at = s_int;",
        "struct V { static constexpr int* at = s_int; };",
        "__device__ int f() { return FIRST(s_, int); }",
        "__device__ int f() { extern __shared__ int (odd)[]; return odd[1]; }",
    ],
)
def test_a_use_that_cannot_be_wrapped_is_an_error(port, line):
    source = f"#define FIRST(a, b) a##b[0]\n{GLOBAL}{line}\n{USER % 'f()'}{RUN}"
    assert port(source).problems == [("error", RULE, 3)]
    assert port(source.replace("98304", "65536")).problems == []


@pytest.mark.parametrize("is_inside", [True, False])
def test_a_body_that_is_included(port, is_inside):
    declaration = "extern __shared__ int s[];"
    main = f'__global__ void k(int* p) {{ {declaration * (not is_inside)}\n#include "outer.inc"\n}}\n{RUN}'
    inner = f"{declaration * is_inside} if (*p) {{ s[20000] = 1; }} *p = s[1];"
    result = port({"a.cu": main, "outer.inc": '#include "inner.cuh"\n', "inner.cuh": inner})
    assert result.problems == []
    assert "{ w2w::shared(s)[20000] = 1; } *p = w2w::shared(s)[1];" in result["inner.cuh"]
    assert "w2w::extent()" in result["a.cu"]


def test_a_body_that_is_not_in_the_tree_is_an_error(port):
    source = f'__global__ void k(int* p) {{ extern __shared__ int s[];\n#include "made.inc"\n}}\n{RUN}'
    assert ("error", RULE, 2) in port(source).problems


def test_static_memory_is_not_moved_from_under_included_code(port):
    main = '__global__ void k(int* p) { __shared__ int s[20000];\n#include "body.inc"\n}'
    assert port({"a.cu": main, "body.inc": "s[*p] = 1; *p = sizeof(s);"}).problems == [("error", RULE, 1)]


def test_a_use_in_an_excluded_file_is_an_error_that_names_it(port):
    files = {"a.cu": f'{GLOBAL}#include "b.cuh"\n{USER % "f()"}{RUN}', "b.cuh": "__device__ int f() { return *s_int; }"}
    result = port(files | {"warp2wave.toml": 'exclude = ["b.cuh"]'})
    assert ("error", "shared-memory-limit", 4) in result.problems
    assert any("the excluded b.cuh uses" in each["message"] for each in result.findings)


@pytest.mark.parametrize(
    ("declaration", "pointer", "definition"),
    [
        (
            "const void* pick(int);",
            "pick(n)",
            "const void* pick(int n) { static const void* t[] = {(void*)k}; return t[n]; }",
        ),
        ("extern const void* table[];", "table[n]", "const void* table[] = {(void*)k};"),
    ],
)
def test_a_pointer_from_another_file(port, declaration, pointer, definition):
    host = f"{declaration}\nint main(int n, char**) {{ auto k = {pointer}; {OPT_IN % 98304} }}".replace("(k,", "(f,")
    result = port({"host.cu": host.replace("auto k", "auto f"), "k.cu": KERNEL + definition})
    assert result.problems == []
    assert "W2W_LARGE_SHARED" in result["k.cu"]


TEMPLATE = f"template <int N> {KERNEL}"
THROUGH = OPT_IN.replace("(k,", "(f,") % 98304


@pytest.mark.parametrize(
    "source",
    [
        f"{TEMPLATE}template <auto f> void go() {{ static auto once = [] {{ return {THROUGH} }}(); }}\n"
        "void run() { go<k<1>>(); }",
        KERNEL.replace(" k(", " k64(") + "#define ROW(d) {d, k##d}\n"
        f"struct {{ int d; void (*f)(int*); }} rows[] = {{ROW(64)}};\nvoid run() {{ auto f = rows[0].f; {THROUGH} }}",
        f"{KERNEL}template <class F> void go(F f) {{ {THROUGH} f<<<1, 1, 98304>>>(0); }}\n"
        "__global__ void f(int*) {}\nvoid run() { go(k); }",
    ],
)
def test_an_address_may_be_a_template_argument_pasted_or_hidden(port, source):
    result = port(source)
    assert (result.problems, result.text.count("W2W_END_LARGE_SHARED")) == ([], 1)


@pytest.mark.parametrize("address", ["k", "&k", "lib::k"])
def test_an_address_may_be_all_of_a_macro(port, address):
    table = f"#define CHOSEN {address}\nvoid (*table[])(int*) = {{CHOSEN}};\n"
    run = f"void run() {{ auto f = table[0]; {THROUGH} }}"
    result = port(f"namespace lib {{ {KERNEL} }}\nusing namespace lib;\n{table}{run}")
    assert (result.problems, result.text.count("W2W_END_LARGE_SHARED")) == ([], 1)


def test_an_opt_in_for_an_unknown_kernel_says_so(port):
    (finding,) = port(f"__global__ void k(int* p);\n{RUN}").findings
    assert "no definition of its kernel was found" in finding["message"]


def test_the_note_does_not_vouch_for_instances_that_were_not_found(port):
    source = f"""
        template <int N> __global__ void k(int* p) {{ extern __shared__ int s[]; s[N] = 1; *p = s[0]; }}
        template <int N> void go(int* p) {{
            {(OPT_IN % 98304).replace("(k,", "(k<N>,")} k<N><<<1, 32, 98304>>>(p);
            if constexpr (N < 20000) go<N * 2>(p);
        }}
        void run(int* p) {{ go<5000>(p); }}
        """
    (finding,) = port(source).findings
    assert "other is backed by global memory" in finding["message"]


def test_every_spelling_finds_the_backed_memory(port, hipcc, emulate):
    main = f"""
        #include <cstdio>
        {GLOBAL}
        #define SMEM(T) s_##T
        #define AT(T, i) s_##T[i]
        struct View {{ int* at = s_int; }};
        __device__ int peek(int i, const int* at = s_int) {{ return at[i]; }}
        __device__ int linked(int i);
        __global__ void k(int far) {{
            for (int i = 0; i < 6; ++i) s_int[far + i] = i + 1;
        #include "body.inc"
        }}
        int main() {{ {OPT_IN % 98304} k<<<1, 1, 98304>>>(20000); return cudaDeviceSynchronize(); }}
        """
    values = "s_int[far], View().at[far + 1], peek(far + 2), SMEM(int)[far + 3], AT(int, far + 4), linked(far + 5)"
    other = "__device__ int linked(int i) { extern __shared__ int own[]; return own[i]; }"
    result = port({"a.cu": main, "body.inc": f'printf("%d %d %d %d %d %d", {values});', "b.cu": other})
    assert result.problems == []
    hipcc("-w", "-fgpu-rdc", result.out / "a.cu", result.out / "b.cu", "-o", result.out / "a")
    assert emulate(result.out / "a").stdout == "1 2 3 4 5 6"


def test_a_portable_source_is_settled_for_each_spelling(port):
    before = "#define SMEM(T) s_##T\n#define AT(T, i) s_##T[i]\nstruct V { int* at = s_int; };\n"
    result = port(GLOBAL + before + USER % "SMEM(int)[1] + AT(int, 2) + *V().at" + RUN, "--portable")
    assert result.problems == []
    assert all(f"W2W_SHARED({each})" in result.text for each in ("SMEM(int)", "s_##T", "s_int"))


def test_a_kernel_that_an_included_part_of_a_function_picks(port):
    picking = (
        '__global__ void none(int*) {}\nauto pick(int n) { auto kernel = none;\n#include "choice.h"\nreturn kernel; }\n'
    )
    run = f"void run(int n) {{ auto chosen = pick(n); {OPT_IN.replace('(k,', '(chosen,') % 98304} }}"
    assert "w2w::shared(s)" in port({"a.cu": KERNEL + picking + run, "choice.h": "if (n) kernel = k;\n"}).text


@pytest.mark.parametrize(
    ("launch", "is_backed"),
    [("k<<<1, 64, most>>>(p);", False), ("k<<<1, 64, n>>>(p);", True), ("most = n; k<<<1, 64, most>>>(p);", True)],
)
def test_a_launch_that_follows_the_devices_limit(port, launch, is_backed):
    ask = "int most; cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0); if (n > 1) most /= n;"
    result = port(f"{KERNEL}void run(int* p, int n) {{ {ask} {OPT_IN % 'most'} {launch} }}")
    assert (result.problems, "LARGE_SHARED" in result.text) == ([], is_backed)


@pytest.mark.parametrize(("count", "is_placed"), [(6000, False), (9000, True)])
def test_only_a_classs_data_counts_towards_its_size(port, count, is_placed):
    result = port(f"""
        struct Word {{
            unsigned long long bits;
            struct Halves {{ unsigned low, high; }};
            __device__ Word& operator=(int) {{ return *this; }}
            __device__ Word& operator=(long);
            __device__ int operator[](int at) const {{ return bits >> at; }}
            template <int A, int B = 2> __device__ void shift();
        }};
        __global__ void k(Word* p) {{ __shared__ Word s[{count}]; s[threadIdx.x] = *p; *p = s[1]; }}
    """)
    assert (result.problems, "w2w::placed" in result.text) == ([], is_placed)


def test_a_member_with_braces_counts_towards_its_classs_size(port):
    kernel = "__global__ void k(Row* p) { __shared__ Row s[9000]; s[threadIdx.x] = *p; *p = s[1]; }"
    findings = port(f"struct Row {{ float a[2] = {{0, 0}}; }};\n{kernel}").findings
    assert "large-shared-memory" in [each["rule"] for each in findings]
