import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from porting import run_json, write_tree

PROGRAMS = {path.name: path.read_bytes() for path in sorted((Path(__file__).parent / "unused").iterdir())}
FENCE = 'asm volatile("wgmma.fence.sync.aligned;");'
MAIN = "int main() {}\n"


@pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["plain", "portable"])
def test_unused_code_of_every_kind_is_a_note_and_builds(port, hipcc, emulate, flags):
    result = port(PROGRAMS, *flags)
    assert not result.problems
    assert {"no-counterpart", "inline-ptx", "foreign-library", "device-launch"} <= {rule for rule, _ in result.notes}
    assert run_json("check", result.out)[0] == 0
    hipcc("-O0", "-c", result.out / "others.cu", "-o", os.devnull)  # nothing is optimised away
    hipcc("-O0" if flags else "-O3", result.path, "-o", result.out / "hopper")
    if not flags:
        assert emulate(result.out / "hopper").stdout == "63\n"


def test_check_gives_the_severities_that_translate_gives(port):
    result = port(PROGRAMS)
    checked = run_json("check", result.source)[1]
    assert [(f["severity"], f["line"]) for f in checked] == [(f["severity"], f["line"]) for f in result.findings]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_nvcc_reads_the_original(port):
    result = port(PROGRAMS | {"hopper.cu": PROGRAMS["hopper.cu"].replace(b"#include <cudnn.h>", b"")}, "--portable")

    def own_code(folder):
        text = subprocess.run(["nvcc", "-E", folder / "hopper.cu"], capture_output=True, text=True, check=True).stdout
        return re.sub(r"(?m)^#.*|\s", "", text[text.rindex("namespace cde") :])

    assert own_code(result.out) == own_code(result.source)


@pytest.mark.both_hips
def test_a_later_use_stops_the_build_with_the_reason(port, rocm):
    result = port(f"""
        #include <cuda.h>
        template <int N> __device__ void fence() {{ {FENCE} }}
        __device__ unsigned rank() {{ return __clusterRelativeBlockRank(); }}
        void retarget() {{ cuTensorMapReplaceAddress(nullptr, nullptr); }}
        constexpr unsigned swizzle = CU_TENSOR_MAP_SWIZZLE_32B;
        struct Tile {{ CUtensorMap map; }};
        {MAIN}""")
    assert not result.problems
    unused = result.text
    for use, side, reasons in (
        (
            "__global__ void k(int* p) { if (*p) fence<1>(); else *p = rank(); }",
            "device",
            ["`wgmma", "no thread block"],
        ),
        (
            'extern "C" void* f(int n) { if (n) retarget(); return new Tile; }',
            "host",
            ["no tensor memory", "HIP lacks"],
        ),
        ("extern int f() { return swizzle; }", "host", ["`CU_TENSOR_MAP_SWIZZLE_32B` cannot be ported"]),
    ):
        result.path.write_text(unused + use)
        command = [rocm.hipcc, "-std=c++17", "--offload-arch=gfx942", f"--cuda-{side}-only", "-c", "-o", os.devnull]
        done = subprocess.run([*command, result.path], capture_output=True, text=True)
        assert done.returncode
        assert all(re.search(f"error: .*{reason}", done.stderr) for reason in reasons), done.stderr
        assert {f["rule"] for f in run_json("check", result.out)[1] if f["severity"] == "error"} == {"unused-code"}


@pytest.mark.parametrize(("name", "compiler"), [("host.c", "gcc"), ("host.cpp", "g++")])
def test_a_host_compiler_builds_it(port, host_compiler, name, compiler):
    result = port(
        {
            name: """
                #include <cuda.h>
                struct Tile { CUtensorMap map; };
                static int retarget(struct Tile* tile) { return cuTensorMapReplaceAddress(&tile->map, 0); }
                static int twice(struct Tile* tile) { return retarget(tile) + retarget(tile); }
                int main(void) { return 0; }
                """
        }
    )
    assert not result.problems
    host_compiler(compiler, "-Wall", "-Werror", result.path, "-o", os.devnull)


USED = {
    "through a macro": "#define GO() f()\n__device__ void f() { ASM }\n__global__ void k() { GO(); }",
    "by a pasted name": "#define CAT(a, b) a##b\n__device__ void f_2() { ASM }\n__global__ void k() { CAT(f_, 2)(); }",
    "by a constructor": "struct A { __device__ A() { ASM } };\n__global__ void k() { A a; }",
    "by a destructor": "struct A { __device__ ~A(); };\n__device__ A::~A() { ASM }\n__global__ void k() { A a; }",
    "by an operator": "struct A {};\n__device__ A operator-(A a) { ASM }\n__global__ void k(A a) { -a; }",
    "by a vector's operator": "__device__ void operator!(int2 a) { ASM }\n__global__ void k(int2 a) { !a; }",
    "by a loop": "struct A { __device__ int* begin() { ASM } };\n__global__ void k(A a) { for (int i : a); }",
    "through an alias": "struct A { __device__ void f() { ASM } };\nusing B = A;\n__global__ void k(B b) { b.f(); }",
    "through a base": "struct A { __device__ void f() { ASM } };\nstruct B : A {};\n__global__ void k(B b) { b.f(); }",
    "by a library's base": "struct A : lib::Base<A> { __device__ void f() { ASM } };\n__global__ void k(A a) {}",
    "as an override": "struct A { __device__ virtual void f() { ASM } };\n__global__ void k(A* a) {}",
    "from a table": "__device__ void f() { ASM }\n__device__ void (*table[])() = {f};",
    "by an initialiser": "__device__ void f() { ASM }\ntemplate <int> __global__ void k() { f(); }\nstatic R r(&k<1>);",
    "by instantiation": "template <int> struct A { __device__ void f() { ASM } };\ntemplate struct A<1>;",
    "as a specialisation under a condition": "template <class> struct T { enum { value = 1 }; };\n"
    "template <class, class = void> struct A;\n"
    "template <class X> struct A<X, std::enable_if_t<T<X>::value>> { static __device__ void f() { ASM } };\n"
    "__global__ void k() { A<int>::f(); }",
    "as a specialisation": "struct T {};\ntemplate <class> struct A;\n"
    "template <> struct A<T> { __device__ void f() { ASM } };\n__global__ void k(A<T> a) { a.f(); }",
    "in an undecided arm": "__device__ void f() { ASM }\n__global__ void k() {\n#ifdef FAST\nf();\n#endif\n}",
    "by a macro's kernel": "#define KERNEL(n) __global__ void n() { f(); }\n__device__ void f() { ASM }\n"
    "KERNEL(k)\ninline void g() {}",
    "by a macro's function": "template <int> __global__ void k() { ASM }\nTEST(a, b) { k<1><<<1, 1>>>(); }",
    "by C's linkage": 'template <int> __global__ void k() { ASM }\nextern "C" void go() { k<1><<<1, 1>>>(); }',
    "by C's block": 'template <int> __global__ void k() { ASM }\nextern "C" { void go() { k<1><<<1, 1>>>(); } }',
    "as a kernel": "#define KERNEL static __global__\nKERNEL void k() { ASM }",
}


def test_used_code_stays_an_error(port):
    files = {}
    for number, text in enumerate(USED.values()):  # names of their own, as a use is sought in the whole tree
        files[f"{number}.cu"] = (
            re.sub(r"\b([fkABT])(?=\b|_)", rf"\g<1>{number}x", text).replace("ASM", FENCE) + "\n" + MAIN
        )
    blamed = {Path(each["path"]).stem for each in port(files).findings if each["severity"] == "error"}
    assert [case for number, case in enumerate(USED) if str(number) not in blamed] == []


@pytest.mark.parametrize(
    "files",
    [
        {"a.cuh": f"inline __device__ void f() {{ {FENCE} }}"},
        {"a.cuh": f"template <int> __global__ void k() {{ {FENCE} }}"},
        {"a.cu": f"__device__ void f() {{ {FENCE} }}\n{MAIN}", "Makefile": "a:\n\tnvcc -rdc=true a.cu\n"},
        {"a.cu": "void f() { cuTensorMapReplaceAddress(0, 0); }", "test.cu": MAIN},
        {"a.cu": "#include <cudaTypedefs.h>\nint main() { PFN_cuInit f; }"},
    ],
    ids=["library", "kernel library", "separable", "exported", "needed header"],
)
def test_code_with_users_out_of_view_stays_an_error(port, files):
    result = port(files)
    assert [severity for severity, _, _ in result.problems] == ["error"]
    assert "W2W_" not in result.text


def test_a_missing_header_is_blamed_where_it_is_needed(port):
    header, use = "#include <cudaTypedefs.h>\n", "void f() { PFN_cuInit start; }\n"
    files = {"a.cu": f'{header}#include "shared.h"\n{MAIN}', "b.cu": f'{header}#include "shared.h"\n{use}'}
    files |= {"c.cu": f'#include "own.h"\n{use.replace("f()", "g()")}', "shared.h": header, "own.h": header}
    blamed = {Path(each["path"]).name for each in port(files).findings if each["severity"] == "error"}
    assert blamed == {"b.cu", "own.h"}


def test_a_hazard_in_unused_code_is_a_note(port):
    lock = "while (atomicCAS(m, 0, 1)) {} m[1] += threadIdx.x; __syncthreads(); atomicExch(m, 0);"
    kernel = f"template <int> __global__ void k(int* m) {{ {lock} }}\n"
    used, unused = (port(f"{kernel}int main() {{ {body} }}") for body in ("k<1><<<1, 64>>>(0);", ""))
    assert [rule for _, rule, _ in used.problems] == ["spin-lock"]
    assert not unused.problems
    assert ("spin-lock", 1) in unused.notes


def test_a_new_use_in_another_folder_is_seen_by_a_warm_run(tmp_path):
    files = {f"{number}.cu": "__global__ void k() {}" for number in range(12)}
    tree = write_tree(tmp_path, files | {"lib/a.cuh": f"inline __device__ void fence() {{ {FENCE} }}"})
    assert run_json("check", tree)[0] == 0
    write_tree(tree, {"app/a.cu": "__global__ void k() { fence(); }"})
    assert run_json("check", tree)[0] == 1
