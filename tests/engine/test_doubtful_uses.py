"""Code that only its name makes look used: namesakes, specialisations, operators and discarded branches."""

import re
from pathlib import Path

import pytest
from porting import run_json, write_tree

FENCE = 'asm volatile("wgmma.fence.sync.aligned;");'
LIBRARY = """
#pragma once
#include <cuda.h>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
#define ARRIVE() asm volatile("wgmma.commit_group.sync.aligned;")
__device__ inline void fence() { ASM }
template <int A> struct Op {
    static __device__ int go() { return 1; }
    static __device__ int get() { return 2; }
};
template <> struct Op<90> {
    static __device__ int go() { fence(); ARRIVE(); return 0; }
    static __device__ int get() { return cg::this_cluster().block_rank(); }
};
template <class T, bool Hopper> struct Tile { __device__ int load(); };
template <class T> struct Tile<T, true> { __device__ int load() { ASM return 0; } };
template <class T, bool Hopper> __device__ int Tile<T, Hopper>::load() { return 4; }
template <int A> __device__ int step() {
    if constexpr (A >= 100) ASM
    else if constexpr (A >= 90) {
        cg::this_cluster().sync();
        fence();
    }
    if constexpr (A < 90) return 8;
    else return __clusterRelativeBlockRank();
}
struct Loader {
    const CUtensorMap* map;
    int value = 16;
    __device__ void prefetch() const { asm volatile("prefetch.tensormap [%0];" ::"l"(map)); }
    __device__ void operator()() const { ASM }
    __device__ int operator[](int) const { return value; }
};
""".replace("ASM", FENCE)
PROGRAM = """
#include <cstdio>
#include "ops.cuh"
struct Sm80 {};
struct Sm90 {};
__device__ void wait() { ASM }
__device__ int copy(Sm80) { return 32; }
__device__ int copy(Sm90) { wait(); return 0; }
__device__ int idle() { return copy(Sm90{}); }
template <int A> __device__ int mma() { return 64; }
template <> __device__ int mma<90>() { ASM return 0; }
template <int A, class Tag> __global__ void k(int* out) {
    const int map = __shfl_sync(~0u, 128, 0);
    auto inner = [] { if constexpr (A == 90) { ASM } return step<A>(); };
    int sum = Op<A>::go() + Op<A>::get() + Tile<float, A == 90>().load() + inner();
    *out = sum + Loader{}[0] + copy(Tag{}) + mma<A>() + map;
}
int main() {
    int* out;
    cudaMallocManaged(&out, sizeof(int));
    k<80, Sm80><<<1, 32>>>(out);
    cudaDeviceSynchronize();
    printf("%d\\n", *out);
}
""".replace("ASM", FENCE)


@pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["plain", "portable"])
def test_what_no_call_reaches_is_a_note_and_the_rest_runs(port, hipcc, emulate, flags):
    result = port({"a.cu": PROGRAM, "ops.cuh": LIBRARY}, *flags)
    assert not result.problems
    assert [each for each in run_json("check", result.out)[1] if each["severity"] == "error"] == []
    hipcc("-O0" if flags else "-O3", result.out / "a.cu", "-o", result.out / "a")
    if not flags:
        assert emulate(result.out / "a").stdout == "255\n"


BRANCH = "template <bool H> __device__ void f() { if constexpr (H) { ASM } }\n"
OVERLOADS = "__device__ void f(int) {}\n__device__ void f(float) { ASM }\n"
FUNCTOR = "struct A { __device__ void operator()(int) const { ASM } };\n"
USED = {
    "by one of two instances": BRANCH + "__global__ void k() { f<false>(); f<true>(); }",
    "by an address": BRANCH + "__global__ void k(void (**p)()) { f<false>(); *p = f<true>; }",
    "by an unknown constant": BRANCH + "__global__ void k() { f<false>(); f<lib::is_new>(); }",
    "in an undecided arm": BRANCH + "__global__ void k() { f<false>();\n#ifdef FAST\nf<true>();\n#endif\n}",
    "by instantiation": BRANCH + "template __device__ void f<true>();\n__global__ void k() { f<false>(); }",
    "by a generic lambda": BRANCH + "__global__ void k() { f<false>(); [](auto t) { f<sizeof t == 4>(); }(1); }",
    "as the other branch": "template <bool H> __device__ void f() { if constexpr (H) {} else ASM }\n"
    "__global__ void k() { f<false>(); }",
    "as an overload": OVERLOADS + "__global__ void k() { f(1); f(1.f); }",
    "through a macro": OVERLOADS + "#define GO(x) f(x)\n__global__ void k() { GO(1); GO(1.f); }",
    "as a macro": '#define GO() asm("barrier.cluster.wait;")\n__global__ void k() { GO(); }',
    "by an untyped argument": OVERLOADS + "__global__ void k() { f(1); f(lib::value()); }",
    "by a default argument": "__device__ int f(int) { return 0; }\n__device__ int f(float) { ASM }\n"
    "__device__ void T(int = f(1.f));\n__device__ void T(int) {}\n__global__ void k() { T(); f(1); }",
    "as an undecided definition": "#ifdef FAST\n__device__ void f() { ASM }\n#else\n__device__ void f() {}\n#endif\n"
    "__global__ void k() { f(); }",
    "as a rejected overload": "template <class U> __device__ void f(U) {}\n__device__ void f(lib::index) { ASM }\n"
    "__global__ void k() { f(1); }",
    "as a specialisation": "template <int> struct A { static __device__ void f() {} };\n"
    "template <> struct A<9> { static __device__ void f() { ASM } };\n"
    "template <int N> __global__ void k() { A<N>::f(); }\nstatic int T = (k<9><<<1, 1>>>(), 0);",
    "by a template's call": FUNCTOR + "template <class U> __device__ void f(U u) { u(1); }\n"
    "__global__ void k() { f(A()); }",
    "by a library": FUNCTOR + "__device__ A f() { return {}; }\n__global__ void k() { auto a = f(); lib::apply(a); }",
    "as a member that is read": "struct A { const CUtensorMap* m; };\n__global__ void k(A a, bool* p) { *p = a.m; }",
    "as a member by value": "struct A { CUtensorMap map; };\n__global__ void k(A a) {}",
}


def test_a_real_or_possible_use_stays_an_error(port):
    files = {
        f"{number}.cu": re.sub(r"\b([fkAT])\b", rf"\g<1>{number}x", text).replace("ASM", FENCE) + "\nint main() {}\n"
        for number, text in enumerate(USED.values())
    }
    blamed = {Path(each["path"]).stem for each in port(files).findings if each["severity"] == "error"}
    assert [case for number, case in enumerate(USED) if str(number) not in blamed] == []


def test_a_warm_run_sees_a_new_instance_in_another_unit(tmp_path):
    user = '#include "f.cuh"\n__global__ void k() { f<false>(); }'
    files = {f"{number}.cu": "__global__ void k() {}" for number in range(12)}
    tree = write_tree(tmp_path, files | {"f.cuh": BRANCH.replace("ASM", FENCE), "a.cu": user, "b.cu": user})
    assert run_json("check", tree)[0] == 0
    write_tree(tree, {"b.cu": user.replace("false", "true")})
    assert run_json("check", tree)[0] == 1


def test_a_later_instance_is_reported_in_the_port(port):
    result = port(BRANCH.replace("ASM", FENCE) + "__global__ void k() { f<false>(); }")
    assert not result.problems
    result.path.write_text(result.text.replace("f<false>", "f<true>"))
    assert [f["rule"] for f in run_json("check", result.out)[1] if f["severity"] == "error"] == ["unused-code"]


@pytest.mark.parametrize(("reader", "errors"), [("s.size", []), ("!s.map", ["shared.h"])])
def test_a_pointer_member_in_a_header_of_several_units(port, reader, errors):
    files = {
        "shared.h": "#include <cuda.h>\nstruct S { const CUtensorMap* map; int size; };\n",
        "a.cu": '#include "shared.h"\nint main() { S s; return s.size; }\n',
        "b.cu": f'#include "shared.h"\nint unused(S s) {{ return !s.map; }}\nint main() {{ S s; return {reader}; }}',
    }
    assert [Path(each["path"]).name for each in port(files).findings if each["severity"] == "error"] == errors
