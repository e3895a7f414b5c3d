import pytest
from porting import read_tree, run_json

FLAG = "--ignore-rocm-arms"
ARMS = {
    "a.cu": """
        #include "compat.h"
        #include "qualifiers.h"
        #define USE_HIP_GRAPHS 1
        #if defined(USE_ROCM) || __CUDA_ARCH__ < 700
        #define FAST 0
        #else
        #define FAST 1
        #endif
        __global__ void k(volatile int* out) {
            *out = LANES;
            *out = compiler();
            *out = FAST;
        #if !defined(__HIP_PLATFORM_AMD__) && !defined(USE_ROCM)
            int sum;
            asm("add.s32 %0, 2, 3;" : "=r"(sum));
            *out = sum;
        #endif
        #if defined(__gfx942__) || __HIP_DEVICE_COMPILE__ || HIP_VERSION >= 60000000 || ON_AMD
            *out = broken(tex1Dfetch<int>(0, 0));
        #elif USE_HIP_GRAPHS
            *out = 7;
        #endif
        #if defined(USE_ROCM) || !defined(CUDART_VERSION)
            *out = -1;
        #endif
            *out = warpSize;
        }
        __global__ void exchange(int* v) { *v = __shfl_xor_sync(0xffffffff, *v, LANES / 2); }
        """,
    "compat.h": """
        #ifndef USE_ROCM
        #include <cuda_runtime.h>
        #define LANES 32
        #else
        #include <hip/hip_runtime.h>
        #include "lost_rocm_header.h"
        #define __shfl_xor_sync(mask, value, lane) __shfl_xor(value, lane)
        #define LANES 64
        #define ON_AMD 1
        #endif
        """,
    "included_by_none.cuh": """
        #ifndef __gfx942__
        __device__ int twice(int x) { return 2 * x; }
        #endif
        """,
    "qualifiers.h": """
        #pragma once
        #ifdef __CUDACC__
        #define COMPILER 1
        #elif defined(__HIPCC__)
        #define COMPILER 2
        #endif
        #ifdef __HIPCC__
        #error not maintained
        #endif
        constexpr int compiler() { return COMPILER; }
        """,
}


@pytest.mark.parametrize("flags", [(), ("--portable",)], ids=["plain", "portable"])
def test_the_port_takes_nvccs_arms_whatever_is_defined(port, hipcc, flags):
    result = port(ARMS, FLAG, *flags)
    assert not result.problems
    code = hipcc("--cuda-device-only", "-emit-llvm", "-S", "-DUSE_ROCM=1", result.path, "-o", "-")
    stored = [line.split()[3].rstrip(",") for line in code.splitlines() if "store volatile" in line]
    assert stored == ["32", "1", "1", "5", "7", "32"]

    again = result.out.parent / "without"
    assert not [f for f in run_json("translate", result.out, "-o", again)[1] if f["severity"] != "note"]
    assert read_tree(again) == read_tree(result.out)


def test_findings_of_a_rocm_arm_name_the_option(port):
    result = port(ARMS)
    assert [FLAG in each["help"] for each in result.findings if each["rule"] == "hardware-width"] == [True]
    assert run_json("check", result.source, FLAG, "--fail-on=warning")[0] == 0


def test_a_port_that_was_made_with_its_rocm_arms_keeps_them(port):
    header = "#ifdef __CUDACC__\n#define BOTH __host__ __device__\n#endif\n"
    result = port({"a.cu": '#include "a.h"\nBOTH void f() {}\n__global__ void k() { f(); }', "a.h": header})
    findings = run_json("translate", result.out, "-o", again := result.out.parent / "with", FLAG)[1]
    assert read_tree(again) == read_tree(result.out)
    assert [(each["rule"], each["severity"]) for each in findings] == [("rocm-arm", "warning")]


def test_a_hip_file_keeps_its_arms(port):
    hip = "#include <hip/hip_runtime.h>\n#ifdef __gfx942__\n__global__ void k() {}\n#endif\n"
    result = port({"own.cu": hip, "warp2wave.toml": "ignore-rocm-arms = true\n"} | ARMS)
    assert result.is_unchanged()
    assert "#ifndef W2W_IGNORED_USE_ROCM" in result["compat.h"]


def test_what_a_rocm_arm_breaks_names_the_flag(port):
    source = """
        #ifdef USE_ROCM
        #define __shfl_xor_sync(mask, value, step) __shfl_xor(value, step)
        #define WARPS (1024 / warpSize)
        #else
        #define WARPS 32
        #endif
        __global__ void k(float* x) {
            __shared__ float sums[WARPS];
            float sum = x[threadIdx.x];
            for (int step = warpSize / 2; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
            if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
        }
        """
    findings = port(source).findings
    assert any("HIP 7" in each["message"] and each["line"] == 8 for each in findings)
    assert any(each["rule"] == "shuffle-width" and "start from 16" in each["help"] for each in findings)
    assert all(FLAG in each["help"] for each in findings if each["severity"] != "note")
    assert port(source, FLAG).problems == []
