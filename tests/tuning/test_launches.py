"""What is known of a kernel's launches and of its dependence on them. None of it needs a compiler."""

import pytest
from porting import write_tree

from warp2wave.pipeline.translation import as_it_stands
from warp2wave.tuning.independence import Independence
from warp2wave.tuning.kernels import find_kernels
from warp2wave.workspace.settings import Settings
from warp2wave.workspace.tree import find_files

KERNEL = "template <class T> __global__ void k(T* p) {}\n"
MAIN = "\nint main(int n, char**) { %s }\n"


@pytest.fixture
def kernels(tmp_path):
    def find(files):
        write_tree(tmp_path, {"a.cu": files} if isinstance(files, str) else files)
        return find_kernels(as_it_stands(find_files([tmp_path], tmp_path, Settings())).project, 64)

    return find


@pytest.mark.parametrize(
    ("before", "code", "bound"),
    [
        ("", "k<int><<<n, 96>>>(0); k<<<n, dim3(8, 8, 2)>>>(&n);", 128),
        ("enum { kSide = 16 };", "dim3 grid(n), block(kSide, kSide); k<<<grid, block>>>(&n);", 256),
        ("", "dim3 block; block.x = 32; block.y = 3; k<<<n, block>>>(&n);", 96),
        ("", "k<<<1, n > 9 ? 64 : 512>>>(&n);", 512),
        ("", "k<<<1, std::min(n, 320)>>>(&n);", 320),
        ("", "for (int size = 32; size <= 256; size *= 2) k<<<1, size>>>(&n);", 256),
        ("#define RUN(size) k<<<1, size>>>(&n)", "RUN(64); RUN(192);", 192),
        ("template <int N> void go(int* p) { k<<<1, N>>>(p); }", "go<64>(&n); go<384>(&n);", 384),
        ("template __global__ void k<int>(int*);", "hipLaunchKernelGGL((k<int>), 1, 64, 0, 0, &n);", 64),
        ("", "int size = n; if (size > 256) size = 256; k<<<1, size>>>(&n);", 256),
        ("", "int size = 64; switch (n) { case 1: size = 512; } k<<<1, size>>>(&n);", 512),
        ("", "int size = 512; n > 1 && (size = 64); k<<<1, size>>>(&n);", 512),
        ("", "dim3 block; if (n) block = 64; else block = {64, 4}; k<<<1, block>>>(&n);", 256),
        ("", "k<<<1, dim3{16, 16}>>>(&n);", 256),
        ("void go(int* p, int size = 512) { k<<<1, size>>>(p); }", "go(&n, 64); go(&n);", 512),
        ("int twice(int k) { return 2 * k; }", "hipFuncSetCacheConfig((void*)k<int>, 0); k<<<1, 64>>>(&n);", 64),
        ("void go(int* p, int size) { k<<<1, size>>>(p); if (*p) go(p, size * 2); }", "go(&n, 64);", None),
        ("struct C { const int size = 64; C(int n) : size(n) {} void go() { k<int><<<1, size>>>(0); } };", "", None),
        ("struct A { int size() { return 64; } };", "std::vector<int> v(n); k<<<1, v.size()>>>(&n);", None),
        ("", 'int size = 64; app.add_option("-b", size); k<<<1, size>>>(&n);', None),
        ("", "int size = 64; std::tie(size, n) = plan(); k<<<1, size>>>(&n);", None),
        ("", "k<<<1, n>>>(&n);", None),
        ("", 'int size = 64; scanf("%d", &size); k<<<1, size>>>(&n);', None),
        ("", "int size = 64; std::cin >> size; k<<<1, size>>>(&n);", None),
        ("void widen(int& size);", "int size = 64; widen(size); k<<<1, size>>>(&n);", None),
        ("", "int size = 64; while (n--) { k<<<1, size>>>(&n); size += 64; }", None),
        ("", "int size = 64; auto go = [&] { k<<<1, size>>>(&n); }; size = 999; go();", None),
        ("", "int size = 64;\n#ifndef WIDE\n#else\nsize = 512;\n#endif\nk<<<1, size>>>(&n);", None),
        ("#ifdef WIDE\n#define SIZE 512\n#else\n#define SIZE 64\n#endif", "k<<<1, SIZE>>>(&n);", None),
        ("", "k<<<1, 64>>>(&n);\n#ifndef WIDE\n#else\nk<<<1, 512>>>(&n);\n#endif\n", 512),
        ("", "\n#ifdef WIDE\nint size = 512;\n#else\nint size = 64;\n#endif\nk<<<1, size>>>(&n);", None),
        ("int size = 64;", "k<<<1, size>>>(&n);", None),
        ("void go(int size) { k<int><<<1, size>>>(0); }", "go(64); auto later = go;", None),
        ("", "", None),
    ],
)
def test_bounds(kernels, before, code, bound):
    (kernel,) = kernels(KERNEL + before + MAIN % code)
    assert (None if kernel.doubts else kernel.largest_block) == bound


OTHER = "__global__ void wide(int* p) {}\nusing Pointer = void (*)(int*);\n"
WRAPPER = "template <class K> void go(K kernel, int size) { kernel<<<1, size>>>(nullptr); }\n"


@pytest.mark.parametrize(
    ("before", "code", "bound"),
    [
        ("", "k<<<1, 64>>>(&n); auto unused = k<int>;", 64),
        ("", "auto kernel = &k<int>; hipFuncSetAttribute((void*)kernel, a, 1); kernel<<<1, 96>>>(&n);", 96),
        ("", "void (*kernel)(int*) = n ? k<int> : wide; (*kernel)<<<1, 128>>>(&n);", 128),
        ("", "(n ? k<int> : wide)<<<1, 128>>>(&n);", 128),
        ("", "Pointer a = wide; if (n) a = k<int>; Pointer b = a; a<<<1, 64>>>(&n); b<<<1, 512>>>(&n);", 512),
        ("Pointer table[] = {k<int>, wide};", "table[n]<<<1, 256>>>(&n);", 256),
        ("static void (*table[2][1])(int*) = {{k<int>}, {wide}};", "table[n][0]<<<1, 256>>>(&n);", 256),
        ("", "std::vector<Pointer> all; all.push_back(k<int>); for (auto one : all) one<<<1, 32>>>(&n);", 32),
        (
            'struct Row { const char* name; Pointer run; } rows[] = {{0, 0}}; Row table[] = {{"k", k<int>}};',
            "puts(table[n].name); table[n].run<<<1, 64>>>(&n);",
            64,
        ),
        ("Pointer pick(int n) { return n ? wide : k<int>; }", "pick(n)<<<1, 192>>>(&n);", 192),
        ("Pointer kept; void later() { kept<<<1, 512>>>(0); }", "auto a = k<int>; a<<<1, 64>>>(&n); kept = a;", 512),
        ("struct Plan { Pointer f; void run() { f<<<1, 320>>>(0); } };", "Plan plan; plan.f = k<int>;", 320),
        ("struct Plan { Pointer f; Plan(Pointer g) : f(g) {} void run() { f<<<1, 32>>>(0); } };", "Plan(k<int>);", 32),
        (WRAPPER, "go(k<int>, 128); go(wide, 1024);", 128),
        (WRAPPER + "void twice(Pointer f, int size) { go(f, 2 * size); }", "twice(k<int>, 96); go(wide, n);", 192),
        ("template <auto K> void go(int size) { K<<<1, size>>>(0); }", "go<k<int>>(64); go<wide>(1024);", 64),
        ("#define GO(f, size) f<<<1, size>>>(&n)", "GO(k<int>, 64); GO(wide, 1024);", 64),
        ("#define GO() kernel<<<1, 512>>>(&n)", "auto kernel = k<int>; kernel<<<1, 64>>>(&n); GO();", 512),
        ("#define GO(T) { auto f = k<T>; f<<<1, 160>>>(&n); }", "GO(int)", 160),
        ("#define NAMED k<int>", "NAMED<<<1, 160>>>(&n);", 160),
        ("#define WIDEN(f) hipFuncSetAttribute(f, a, 1)", "WIDEN(((void*)k<int>)); k<<<1, 64>>>(&n);", 64),
        ("", "auto go = [&](auto f, int size) { f<<<1, size>>>(&n); }; go(k<int>, 64); go(wide, 1024);", 64),
        ("", "w2wLaunchKernel((const void*)k<int>, dim3(1), dim3(16, 16), 0, 0, 0);", 256),
        ("", "hipLaunchCooperativeKernel(reinterpret_cast<void*>(&k<int>), 1, 64, 0, 0, 0);", 64),
        ("", "hipLaunchConfig_t c = {}; c.blockDim = dim3(32, 4); w2wLaunchKernelEx(&c, k<int>, &n);", 128),
        ("", "hipOccupancyMaxActiveBlocksPerMultiprocessor(&n, k<int>, 64, 0); k<<<n, 64>>>(&n);", 64),
        ("", "hipLaunchConfig_t c = {}; c.blockDim = 64; fill(&c); w2wLaunchKernelEx(&c, k<int>, &n);", None),
        ("", "int size = 64; auto go = [&](auto f) { f<<<1, size>>>(&n); }; size = 999; go(k<int>);", None),
        (WRAPPER, "go(k<int>, 128); go(k<int>, n);", None),
        (WRAPPER + "void go(Pointer f, long) { f<<<1, rand()>>>(0); }", "go(k<int>, 128);", None),
        ("", "k<<<1, 64>>>(&n); elsewhere(k<int>);", None),
        ("", "k<<<1, 64>>>(&n); hipKernelNodeParams node; node.func = (void*)k<int>;", None),
        ("void pick(Pointer* out) { *out = k<int>; }", "k<<<1, 64>>>(&n);", None),
        ("void pick(Pointer& out) { out = k<int>; }", "k<<<1, 64>>>(&n);", None),
        ("void pick(Pointer out[]) { out[0] = k<int>; }", "k<<<1, 64>>>(&n);", None),
        ("", "k<<<1, 64>>>(&n); auto pick = [] { return k<int>; }; pick()<<<1, 512>>>(&n);", None),
        ("Pointer table[] = {k<int>};", "table[0]<<<1, 64>>>(&n); elsewhere(table);", None),
        ("template <class... A> void go(A... a) { run(a...); }", "k<<<1, 64>>>(&n); go(k<int>);", None),
    ],
)
def test_addresses_are_followed_to_every_launch(kernels, before, code, bound):
    kernel = kernels(KERNEL + OTHER + before + MAIN % code)[0]
    assert (None if kernel.doubts else kernel.largest_block) == bound


@pytest.mark.parametrize(
    ("code", "formula"),
    [
        ("dim3 block(Op::kThreads, 1, 1); k<Op, 1><<<1, block, n, 0>>>();", "T::kThreads"),
        ("k<typename Op::Inner, 1><<<1, dim3(32, Op::Inner::Shape::kWarps)>>>();", "32 * T::Shape::kWarps"),
        ("constexpr int size = Size * 32; auto f = &k<Op, Size>; f<<<1, size>>>();", "( N * 32 )"),
        ("go(k<Op, Size>, Size);", "N"),
        ("GO(Size);", "N"),
        ("const dim3 block(Size); GO_IN_BLOCK(Op);", "N"),
        ("dim3 block(Op::kThreads); block.y = n; k<Op, 1><<<1, block>>>();", None),
        ("k<Op, Size + 1><<<1, 2 * Size + 1>>>();", None),
        ("k<Op, Size><<<1, Op::threads()>>>();", None),
        ("k<Op, Size><<<1, Size * n>>>();", None),
        ("k<int, Size><<<1, Op::kThreads>>>();", None),
    ],
)
def test_each_instance_has_its_own_size(kernels, code, formula):
    (kernel,) = kernels(
        f"""template <class T, int N> __global__ void k() {{}}
        template <class K> void go(K kernel, int size) {{ kernel<<<1, size>>>(); }}
        {"#define GO(size) k<Op, size><<<1, size>>>()" * ("GO(" in code)}
        {"#define GO_IN_BLOCK(type) k<type, Size><<<1, block, 0>>>()" * ("GO_" in code)}
        template <class Op, int Size> struct Runner {{ void run(int n) {{ {code} }} }};"""
    )
    assert (None if kernel.doubts else str(kernel.formula)) == formula


def test_wrappers_that_call_each_other_end_in_a_doubt(kernels):
    wrappers = "".join(f"void go{at + 1}(Pointer f) {{ {f'go{at}(f); ' * 9} }}\n" for at in range(7))
    kernel = kernels(KERNEL + OTHER + "void go0(Pointer f) {}\n" + wrappers + MAIN % "go7(k<int>);")[0]
    assert [each.reason for each in kernel.doubts] == ["its address cannot be followed from here"]


@pytest.mark.parametrize(
    ("other", "bound"),
    [
        ("int k(int n) { return n; }" + MAIN % "elsewhere(k);", 64),
        ("template <class T> __global__ void k(T*);" + MAIN % "k<<<1, 512>>>(&n);", 512),
    ],
)
def test_the_same_name_in_another_program(kernels, other, bound):
    (kernel,) = kernels({"one/a.cu": KERNEL + MAIN % "k<<<1, 64>>>(&n);", "two/b.cu": other})
    assert (kernel.doubts, kernel.largest_block) == ([], bound)


@pytest.mark.parametrize(("header", "doubts"), [("k.h", []), ("include/k.h", ["a public header declares it"])])
def test_launches_in_other_files(kernels, header, doubts):
    files = {
        header: "__global__ void k();\n",
        "k.cu": f'#include "{header}"\n__global__ void k() {{}}\nvoid small() {{ k<<<1, 64>>>(); }}\n',
        "main.cu": f'#include "{header}"' + MAIN % "k<<<1, 512>>>();",
        "other/main.cu": "__global__ void k() {}" + MAIN % "k<<<1, 1024>>>();",
    }
    own, other = kernels(files)
    assert (own.largest_block, other.largest_block, [each.reason for each in own.doubts]) == (512, 1024, doubts)


INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
LOOP = "for (size_t i = threadIdx.x + (size_t)blockDim.x * blockIdx.x; i < n; i += gridDim.x * blockDim.x)"


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (f"{INDEX} if (i < n) p[i] = twice(i);", Independence(False, (1,))),
        (f"{INDEX} if (i >= n) return; p[i] = 1;", Independence(False, (1,))),
        (f"{INDEX} int total = n * n; if (i < total && p[i]) p[i] = 1; return;", Independence(False, (1, 1))),
        (f"{INDEX} if (i < n || p[0]) p[i] = 1;", Independence(False)),
        (f"{INDEX} if (i < n + 1) p[i] = 1;", Independence(False)),
        (
            "int t = threadIdx.x, i; i = size_t(blockIdx.x) * blockDim.x + t; if (i < n) p[i] = 1;",
            Independence(False, (1,)),
        ),
        ("int t = threadIdx.x; p[blockIdx.x * blockDim.x + t] = t;", None),
        (f"{INDEX} while (i < n) {{ p[i] = 1; i += blockDim.x * gridDim.x; }}", Independence(True)),
        (f"int own[2] = {{0, 0}}; {LOOP} p[i] = own[i % 2]++;", None),
        (f"Random random = {{1}}; {LOOP} p[i] = random.next();", None),
        (f"{INDEX} p[i] = tile[0];", None),
        (f"{INDEX} Place place; p[i] = place.thread;", None),
        (f"{INDEX} p[i] = 1;", Independence(False)),
        (f"{INDEX} if (i < n) p[i] = 1; else p[0] = 2;", Independence(False)),
        (f"{INDEX} if (i < n) p[i] = 1; p[i] = 2;", Independence(False)),
        (f"{INDEX} int old = p[i]; if (i < n) p[i] = old;", Independence(False)),
        (f"{LOOP} {{ int v = p[i]; v += 1; p[i] = v; }}", Independence(True)),
        (f"int sum = 0; {LOOP} p[i] = sum++;", None),
        (f"{LOOP} {{ if (p[i]) break; p[i] = 1; }}", None),
        (f"{INDEX} int step = gridDim.x * blockDim.x; for (int j = i; j < n; j += step) p[j] = i;", None),
        (f"{INDEX} p[i] = gridDim.x * blockDim.x;", None),
        (f"{INDEX} p[i] = threadIdx.x;", None),
        (f"{INDEX} p[i] = lane();", None),
        (f"{INDEX} p[i] = elsewhere();", None),
        (f"{INDEX} p[i] = atomicAdd(p, 1);", None),
        (f"{INDEX} p[i] = __shfl_sync(~0u, i, 0);", None),
        (f"{INDEX} __shared__ int s[9]; p[i] = s[0];", None),
        ("p[2 * blockIdx.x * blockDim.x + threadIdx.x] = 1;", None),
    ],
)
def test_independence(kernels, body, found):
    helpers = """
        __device__ int twice(int x) { return 2 * x; }
        __device__ int lane() { return threadIdx.x; }
        __device__ int elsewhere();
        extern __shared__ int tile[];
        struct Place { int thread = threadIdx.x; };
        """
    assert kernels(f"{helpers}__global__ void k(int* p, int n) {{ {body} }}")[0].independence == found


@pytest.mark.parametrize(
    ("work", "is_independent"),
    [
        ("p[i] = q[i - 1] + q[i + 1] + scale;", True),
        ("{ const size_t at = 2 * i; p[at] = p[at + 1]; }", True),
        ("for (int j = 0; j < n; ++j) p[i * n + j] += q[j];", True),
        ("{ int v[2] = {p[i], 1}; v[0]++; ((int2*)p)[i].x = v[0]; }", False),
        ("reinterpret_cast<int2*>(p)[i].x += twice(q[i]);", True),
        ("box.cells[i] = q[i];", True),
        ("table[i] = q[i];", True),
        ("p[i + 1] = p[i] + q[i];", False),
        ("{ const int before = i - 1; p[i] += p[before]; }", False),
        ("p[i] += p[0];", False),
        ("p[q[i]] += 1;", False),
        ("p[i / 2] += 1;", False),
        ("p[i * n] += 1;", False),
        ("p[2 * i] = p[2 * i + 2];", False),
        ("for (int j = 0; j < 3; ++j) p[i + j] += 1;", False),
        ("*(p + i + 1) = p[i];", False),
        ("{ int* here = p + i; here[1] = here[0]; }", False),
        ("{ int& next = p[i + 1]; next = p[i]; }", False),
        ("add(p[i + 1], p[i]);", False),
        ("pass_on(&p[i]);", False),
        ("pass_on(p + i);", False),
        ("box.cells[i] = box.cells[i - 1];", False),
        ("p[i] = count();", False),
        ("table[i + 1] = table[i];", False),
    ],
)
def test_turns_must_keep_to_their_own_memory(kernels, work, is_independent):
    helpers = """
        struct Box { int* cells; int side; };
        __device__ int total, table[64];
        __device__ int twice(int x) { return 2 * x; }
        __device__ int count() { return ++total; }
        __device__ void add(int& sum, int x) { sum += x; }
        __device__ void pass_on(int* at) { at[1] = at[0]; }
        """
    kernel = f"__global__ void k(int* p, const int* q, int n, float scale, Box box) {{ {LOOP} {work} }}"
    assert bool(kernels(helpers + kernel)[0].independence) == is_independent


@pytest.mark.parametrize(
    ("extent", "asked", "taken"),
    [
        ("w2w::extent()", 40000, 40000),
        ("w2w::extent()", 98304, 32000),
        ("w2w::extent_for(w2w::resting_on(), w2w::touches(512, 64, 1, 1))", 98304, 512),
    ],
)
def test_a_kernel_with_two_forms_takes_no_more_than_the_lds(kernels, extent, asked, taken):
    body = f"W2W_LARGE_SHARED() {{}} W2W_END_LARGE_SHARED((), w2w::blocks_of<1024>, {extent}, k)"
    (kernel,) = kernels(f"__global__ void k() {{ {body} }}" + MAIN % f"k<<<1, 64, {asked}>>>();")
    assert (kernel.dynamic_lds, kernel.is_backed) == (taken, taken == 32000)
