"""A portable port gives nvcc the original's program, and prints the original's results on AMD."""

import os
import re
from pathlib import Path

import pytest

CONFORMANCE = Path(__file__).parents[1] / "conformance"
PROGRAMS = [
    "hazard_thread_spinlock",
    "lang_arch_conditionals",
    "lang_user_names",
    "ptx_special_registers",
    "warp_cg_tiles",
]

# Each function needs a rule whose usual edit nvcc would reject, or read differently.
EVERY_EDIT = r"""
    #define __CUDA_NO_HALF_CONVERSIONS__
    #include <cuda.h>
    #include <cuda_runtime.h>
    #include <cstdio>
    #if __has_include(<cuda_fp16.h>)
    #include <cuda_fp16.h>
    #endif

    struct Pool {
        int cudaFree(void* p) { return ::cudaFree(p) == cudaSuccess; }
    };
    struct Pair { int a, b; };
    __device__ Pair __shfl_xor_sync(unsigned mask, Pair p, int bit) {
        return {__shfl_xor_sync(mask, p.a, bit), __shfl_xor_sync(mask, p.b, bit)};
    }
    __device__ unsigned first(uint3 index) { return index.x; }
    __device__ unsigned lane() { unsigned r; asm("mov.u32 %0, %%laneid;" : "=r"(r)); return r; }
    #define BIG 1
    #define TWICE(x) asm("add.u32 %0, %0, %0;" : "+r"(x))

    __global__ void __launch_bounds__(64, 2) k(unsigned* out, const __grid_constant__ int n) {
        register unsigned value = first(threadIdx) + warpSize + n;
        if (n)
            asm volatile("add.u32 %0, %0, %1;" : "+r"(value) : "r"(warpSize));  // both vendors add
        else
            value = 0;
        asm(
    #if BIG
            "add.u32 %0, %0, 100;"
    #else
            "add.u32 %0, %0, 1;"
    #endif
            : "+r"(value));
        TWICE(value);
        value += __popc(__ballot_sync(~0u, 1) & (0xffffffffu >> (32 - lane())));
        out[threadIdx.x] = __shfl_xor_sync(~0u, Pair{int(value), 0}, 1).a + __ldcg(out + 64);
    }

    const char* describe(cudaError_t status) {
        switch (status) {
            case cudaErrorUnsupportedPtxVersion: return "PTX";
            default: return "other";
        }
    }

    void aim(CUDA_MEMCPY2D& copy, CUdeviceptr address) { copy.srcDevice = address + 4; }

    int main() {
        unsigned *out, host[65] = {};
        cudaMalloc(&out, sizeof host);
        cudaMemcpy(out, host, sizeof host, cudaMemcpyHostToDevice);
        k<<<1, 64>>>(out, 1);
        cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
        cudaDeviceProp properties;
        cudaGetDeviceProperties(&properties, 0);
        printf("%u %u %d %d\n", host[1], host[62], properties.warpSize, Pool().cudaFree(out));
    }
"""


def ptx(nvcc, folder, name):
    """Without the hashes of the file's path and contents, which nvcc puts in private names."""
    output = folder.with_suffix(".ptx")
    nvcc("-ptx", name, "-o", output, folder=folder)
    return re.sub(r"(?<=_)[0-9a-f]{8}(?=_|\d*[A-Za-z])", "", output.read_text())


@pytest.mark.parametrize("name", PROGRAMS)
def test_nvcc_gives_the_same_ptx(name, portable, nvcc):
    result = portable({f"{name}.cu": (CONFORMANCE / f"{name}.cu").read_bytes()})
    assert ptx(nvcc, result.out, result.main) == ptx(nvcc, result.source, result.main)


@pytest.mark.sampled
@pytest.mark.parametrize("name", PROGRAMS)
def test_amd_prints_what_the_nvidia_gpu_printed(name, portable, hipcc, emulate, tmp_path):
    result = portable({f"{name}.cu": (CONFORMANCE / f"{name}.cu").read_bytes()})
    assert not result.problems
    hipcc(result.path, "-o", tmp_path / "program")
    assert emulate(tmp_path / "program").stdout == (CONFORMANCE / f"{name}.expected").read_text()


def test_no_edit_changes_the_program_for_nvcc(portable, nvcc):
    result = portable(EVERY_EDIT)
    assert ptx(nvcc, result.out, "a.cu") == ptx(nvcc, result.source, "a.cu")


def test_every_edit_keeps_its_effect_on_amd(portable, hipcc, emulate, tmp_path):
    result = portable(EVERY_EDIT)
    assert not result.problems
    # ROCm 7 declares HIP's own `__ballot_sync` unasked.
    hipcc("-DHIP_ENABLE_WARP_SYNC_BUILTINS", result.path, "-o", tmp_path / "program")
    # Thread t computes 2 * (t + 32 + 1 + 32 + 100) + t % 32, and stores its neighbour's.
    assert emulate(tmp_path / "program").stdout == f"{2 * 165} {2 * 228 + 31} 32 1\n"


HOST_FILES = {
    "src/host.c": """
        #include <cuda_runtime_api.h>
        #include "api.h"
        int warp(cudaStream_t stream) {
            struct cudaDeviceProp properties;
            cudaGetDeviceProperties(&properties, 0);
            return properties.warpSize + (CUDART_VERSION > 0) + cudaStreamSynchronize(stream);
        }
    """,
    "src/caller.cpp": '#include "api.h"\nint call() { return warp(nullptr); }\n',
    "src/api.h": "typedef struct CUstream_st* cudaStream_t;\nint warp(cudaStream_t stream);\n",
}


def test_host_files_build_for_amd(portable, host_compiler):
    out = portable(HOST_FILES).out
    host_compiler("gcc", "-Werror", "-c", out / "src/host.c", "-o", os.devnull)
    assert "ihipStream_t" in host_compiler("g++", "-Werror", "-S", out / "src/caller.cpp", "-o", "-")


def test_host_files_build_for_nvidia(portable, nvcc):
    out = portable(HOST_FILES).out
    nvcc("-c", "src/host.c", "src/caller.cpp", folder=out)
    assert b"CUstream_st" in (out / "caller.o").read_bytes()
