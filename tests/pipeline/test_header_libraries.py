"""A copy of CUTLASS in a tree. All but the last test use a few lines in its place."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from porting import run, run_json, write_tree

INCLUDE = "third_party/cutlass/include"
HEAD = """
#pragma once
#include <cuda.h>
#include <cudaTypedefs.h>
#define CUTLASS_DEVICE __forceinline__ __device__
#define WRAP(name) template <class... A> int call_##name(void* f, A... a) { return ((PFN_##name)f)(a...); }
WRAP(cuTensorMapEncodeTiled)
struct Adapter { virtual int encode(CUtensorMap* map, CUtensorMapSwizzle swizzle) const = 0; };
template <int Generation> struct Step { CUTLASS_DEVICE static int run(int x) { return __shfl_xor_sync(~0u, x, 1); } };
template <> struct Step<90> {
    CUTLASS_DEVICE static int run(int x) { asm volatile("wgmma.fence.sync.aligned;"); return x; }
};
struct SM80_16x8x8_F32F16F16F32_TN {
    CUTLASS_DEVICE static void fma(float* d, unsigned a, unsigned b) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a), "r"(b));
    }
};
template <class Atom> CUTLASS_DEVICE void gemm(float* d, unsigned a, unsigned b) { Atom::fma(d, a, b); }
#ifdef CUTLASS_ENABLE_SYNCLOG
#define __syncwarp(...) do { trace(); __syncwarp(__VA_ARGS__); } while (0)
#endif
template <class T> CUTLASS_DEVICE void convert(T x, long long* to) { *to = x; }
CUTLASS_DEVICE int warp_number() { return threadIdx.x / 32; }
template <class T> CUTLASS_DEVICE int depth(T x) { if constexpr (sizeof(T) > 4) return depth(int(x)); else return 0; }
"""
LIBRARY = {
    f"{INCLUDE}/cutlass/cutlass.h": HEAD,
    f"{INCLUDE}/cute/other.hpp": "inline void wait() { cudaDeviceSynchronize(); }\n",
    "third_party/cutlass/tools/util/include/cutlass/util/host.h": "",
    "third_party/cutlass/examples/hopper.cu": '__global__ void k() { asm("wgmma.fence.sync.aligned;"); }\n',
}
USING = """
#include <cutlass/cutlass.h>
Adapter* adapter;
__global__ void k(int* x) {{ *x = Step<{}>::run(*x) + depth(1.0); __syncwarp(); }}
int main() {{ k<<<1, 64>>>(nullptr); }}
"""


def test_only_what_is_included_is_ported(port, hipcc):
    result = port({"a.cu": USING.format(80)} | LIBRARY)
    assert (result.problems, result.notes) == ([], [("vendored-library", 1)])
    assert [name for name in LIBRARY if not result.is_unchanged(name)] == [f"{INCLUDE}/cutlass/cutlass.h"]
    assert "rejoin" not in result[f"{INCLUDE}/cutlass/cutlass.h"]
    hipcc("-c", f"-I{result.out / INCLUDE}", result.path, "-o", os.devnull)


def test_a_part_that_cannot_be_ported_stops_the_build_at_its_use(port, hipcc):
    result = port({"a.cu": USING.format(90)} | LIBRARY)
    with pytest.raises(AssertionError, match=r"`wgmma\.fence\.sync\.aligned` cannot be ported"):
        hipcc("-c", f"-I{result.out / INCLUDE}", result.path, "-o", os.devnull)


def test_a_copy_on_its_own_is_ported_whole(port):
    result = port({name: LIBRARY[name] for name in LIBRARY if name.startswith(INCLUDE)})
    assert "hipDeviceSynchronize" in result[f"{INCLUDE}/cute/other.hpp"]


def test_the_projects_headers_beside_a_copy_are_its_own(port):
    files = {"include/own.cuh": LIBRARY[f"{INCLUDE}/cute/other.hpp"], "include/cutlass/cutlass.h": HEAD}
    assert "hipDeviceSynchronize" in port(files).text


def test_a_missing_feature_is_one_error_in_the_project(port):
    code = """
    #include <cutlass/cutlass.h>
    __global__ void k() {
        warpgroup_arrive();
        auto load = make_tma_copy(SM90_TMA_LOAD{});
        GMMA::ss_op_selector<float>();
        int cluster_sync = 0;
    }
    #if __CUDA_ARCH__ >= 1000
    __global__ void later() { UMMA::fence(); }
    #endif
    """
    result = port({"a.cu": code} | LIBRARY)
    assert result.problems == [("error", "library-feature", 3), ("error", "library-feature", 4)]
    assert "AITER" in result.findings[0]["help"]
    assert port(code.replace("<cutlass/cutlass.h>", "<cstdio>")).problems == []


def test_a_part_for_a_later_gpu_is_a_warning(port):
    code = """
    #include <cutlass/cutlass.h>
    __device__ void cluster_sync() {}
    __global__ void k() { cluster_sync(); NamedBarrier::sync(128, 1); }
    """
    assert port({"a.cu": code} | LIBRARY).problems == [("warning", "library-feature", 3)]
    assert port({"a.cu": code} | LIBRARY, "--cuda-arch", "90").problems == []


def test_a_feature_in_unused_code_hides_no_warning(port):
    code = """
    #include <cutlass/cutlass.h>
    inline __device__ void idle() { warpgroup_arrive(); }
    __global__ void k() { NamedBarrier::sync(128, 1); }
    """
    assert port({"a.cu": code} | LIBRARY).problems == [("warning", "library-feature", 3)]


def test_a_copy_that_nothing_includes_is_a_warning(port):
    assert port({"a.cu": "int main() {}\n"} | LIBRARY).problems == [("warning", "vendored-library", 1)]


def test_the_librarys_conversions_saturate(port):
    code = "#include <cutlass/cutlass.h>\n__global__ void k(float x, long long* to) { convert(x, to); }\n"
    assert "*to = w2w::saturating" in port({"a.cu": code} | LIBRARY)[f"{INCLUDE}/cutlass/cutlass.h"]


ROLES = "{{ if ({} == 0) {{ *x = 7; __syncthreads(); }} else {{ __syncthreads(); x[1] = *x; }} }}"


def test_roles_by_the_librarys_number_of_a_warp(port):
    code = f"""
    #include <cutlass/cutlass.h>
    __global__ void k(int* x) {ROLES.format("warp_number()")}
    int main() {{ k<<<1, 64>>>(nullptr); }}
    """
    assert "W2W_SPREAD_WARPS" in port({"a.cu": code} | LIBRARY).text


def test_a_kernel_whose_head_is_a_macro_is_searched(port):
    code = f"#define KERNEL(name) __global__ void name(int* x)\nKERNEL(k) {ROLES.format('threadIdx.x / 32')}\n"
    assert [rule for _, rule, _ in port(code).problems] == ["barrier-in-branches"]


def test_the_text_has_one_finding_for_a_feature(tmp_path):
    code = """
    #include <cutlass/cutlass.h>
    __global__ void k(CUtensorMap* map) {
        make_tma_copy();
        asm("prefetch.tensormap [%0];" ::"l"(map));
    }
    """
    text = run("check", write_tree(tmp_path, {"a.cu": code} | LIBRARY)).output
    assert (text.count(": error:"), "3 places in 1 file have this cause" in text) == (1, True), text


def test_a_kernel_that_multiplies_in_the_library_is_interleaved(port, hipcc):
    code = """
    #include <cutlass/cutlass.h>
    #define KERNEL(name) template <class Atom> __global__ void name(float* d)
    template <class Atom> inline __device__ void work(float* d) { gemm<Atom>(d + 4 * threadIdx.x, 1, 2); }
    KERNEL(multiply) { work<Atom>(d); }
    KERNEL(step) { *d = Step<80>::run(1); }
    int main() { multiply<SM80_16x8x8_F32F16F16F32_TN><<<1, 64>>>(nullptr); }
    """
    result = port({"a.cu": code} | LIBRARY)
    assert "KERNEL(multiply) W2W_INTERLEAVED_AFTER_HEAD { W2W_INTERLEAVED_WARPS();" in result.text
    assert "KERNEL(step) { *d" in result.text
    assert "__attribute__((always_inline, flatten)) void work" in result.text
    flags = "-O2", "-S", "--cuda-device-only", f"-I{result.out / INCLUDE}"
    assembly = hipcc(*flags, result.path, "-o", "-")
    assert "w2w_interleaved" in assembly
    assert "v_mfma" in assembly


@pytest.mark.long
def test_cute(rocm, emulate, tmp_path):
    headers = Path(sys.prefix) / "cutlass/cutlass_library/source/include"
    if not headers.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("CUTLASS is missing: run `scripts/test`")
    source, out = tmp_path / "source", tmp_path / "out"
    shutil.copytree(Path(__file__).parents[2] / "examples/cute_gemm", source)
    shutil.copytree(headers, source / INCLUDE)
    status, findings = run_json("translate", source, "-o", out)
    assert (status, sorted(each["rule"] for each in findings)) == (
        0,
        ["build-flag", "interleaved-warps", "vendored-library"],
    )
    built = subprocess.run(["make"], cwd=out, env={**os.environ, "ROCM_PATH": str(rocm.root)}, capture_output=True)
    assert built.returncode == 0, built.stderr
    done = emulate(out / "gemm", flags=["--sanitize", "--stats", tmp_path / "stats.json"])
    assert (done.returncode, done.stdout) == (0, "0 of 6144 results are wrong\n"), done.stderr
    (kernel,) = json.loads((tmp_path / "stats.json").read_text())["kernels"]
    assert kernel["matrix_instructions"] == (64 // 16) * (96 // 8) * (128 // 16)
