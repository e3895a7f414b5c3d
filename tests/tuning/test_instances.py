"""Bounds for kernels that are launched through their addresses, or with a block for each instance."""

import re
import shutil
import subprocess

import pytest
from porting import run, run_json, write_tree

# As CUTLASS has it: one kernel runs every operator, and types are called `Kernel` too.
LIBRARY = """#pragma once
namespace library {
template <class Operator>
__global__ void Kernel(typename Operator::Params params) { Operator()(params); }

template <class Inner>
struct Device {
    using Kernel = Inner;
    static void run(typename Kernel::Params params) {
        dim3 block(Kernel::kThreadCount, 1, 1);
        library::Kernel<Kernel><<<2, block, 0, nullptr>>>(params);
    }
};

template <class Inner>
void run_in(int threads, typename Inner::Params params) { Kernel<Inner><<<2, threads>>>(params); }
}
"""
OPERATORS = """#include <cstdio>
#include "library.h"
template <int Count>
struct Work {
    using Params = float*;
    __device__ void operator()(float* data) {
        float own[Count];
#pragma unroll
        for (int at = 0; at < Count; at++) own[at] = data[at * 3 + threadIdx.x];
#pragma nounroll
        for (int round = 0; round < data[2]; round++) {
#pragma unroll
            for (int at = 0; at < Count; at++) own[at] = own[at] * 0.5f + own[(at + 7) %% Count];
        }
        float sum = 0;
#pragma unroll
        for (int at = 0; at < Count; at++) sum += own[at];
        data[2048 + threadIdx.x] = sum;
    }
};
template <int Threads, int Count>
struct Sized : Work<Count> { static const int kThreadCount = Threads; };

int main(int count, char**) {
    float* data;
    cudaMallocManaged(&data, 16384);
    for (int at = 0; at < 4096; at++) data[at] = at %% 5;
    library::Device<Sized<512, 4>>::run(data);
    library::Device<Sized<128, 160>>::run(data);
    %s
    cudaDeviceSynchronize();
    printf("%%d %%d %%d\\n", int(data[2050]), int(data[2300]), int(data[2800]));
}
"""


def operators(more):
    return {"include/library.h": LIBRARY, "a.cu": OPERATORS % more, "Makefile": "a:\n\tnvcc -Iinclude a.cu -o a\n"}


@pytest.fixture
def outputs(hipcc, emulate, tmp_path):
    """Of the tuned port, and of a plain one."""

    def both(result):
        assert run("translate", result.source, "-o", tmp_path / "plain").exit_code == 0
        for folder in (result.out, tmp_path / "plain"):
            hipcc(folder / "a.cu", f"-I{folder}/include", "-w", "-o", tmp_path / f"{folder.name}.exe")
        return [emulate(tmp_path / name).stdout for name in ("out.exe", "plain.exe")]

    return both


@pytest.mark.long
def test_each_instance_gets_its_own_bound(tune, outputs):
    result = tune(operators("library::run_in<Work<3>>(800 * count, data);"))
    bounds = [result.kernel(name)["after"]["most_threads"] for name in ("<128, 160>", "<512, 4>", "Work<3>")]
    assert bounds == [128, 512, 1024]
    spilling = result.kernel("<128, 160>")
    assert spilling["before"]["spilled_bytes"] > spilling["after"]["spilled_bytes"] == 0
    assert len(result.report["kernels"]) == 3
    tuned, plain = outputs(result)
    assert tuned == plain
    assert int(tuned.split()[2]) > 4

    write_tree(result.source, {"include/library.h": LIBRARY.replace("kThreadCount, 1", "kThreadCount, 2")})
    assert [each["rule"] for each in run_json("translate", result.source, "-o", result.out)[1]] == ["stale-tuning"]


def test_an_instance_that_is_also_launched_with_any_block_stops_the_bound(tune):
    result = tune(operators("library::run_in<Sized<128, 160>>(800 * count, data);"))
    assert "unbounded-launch" in result.rules
    assert result.kernel("<128, 160>")["after"]["most_threads"] == 1024


@pytest.mark.long
def test_a_launch_through_a_pointer_is_bounded_and_guarded(tune, heavy, outputs, hipcc, emulate):
    result = tune(heavy("auto kernel = heavy<160>; kernel<<<4, kBlock>>>(data, 2);"))
    assert result.kernel("heavy")["before"]["spilled_bytes"] > result.kernel("heavy")["after"]["spilled_bytes"] == 0
    tuned, plain = outputs(result)
    assert int(tuned) == int(plain) > 0

    (result.out / "a.cu").write_text(result.text.replace("kBlock = 128", "kBlock = 256"))
    hipcc(result.out / "a.cu", "-w", "-o", result.out / "a")
    stopped = emulate(result.out / "a")
    assert stopped.returncode
    assert "a block of 256 threads is larger than its kernel's bound" in stopped.stderr


@pytest.mark.long
@pytest.mark.parametrize("roles", ["", "if (threadIdx.x < 32) __syncthreads(); else __syncthreads();"])
def test_a_backed_form_takes_the_bound_and_has_no_row(tune, heavy, outputs, roles):
    opt_in = "cudaFuncSetAttribute(heavy<160>, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000);"
    shared = "extern __shared__ float tile[]; tile[rounds * 9000 + threadIdx.x] = 1;"
    program = heavy(f"{opt_in} heavy<160><<<2, kBlock, 90000>>>(data, 2);")
    result = tune(re.sub(r"(void\s+heavy\(.*\{)", rf"\1 {shared} {roles}", program))
    assert [each.get("kernel") for each in result.report["kernels"]] == ["heavy"]
    assert "blocks_of<W2W_BACKED_heavy(1024)>" in result.text
    tuned, plain = outputs(result)
    assert int(tuned) == int(plain) > 0


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_a_portable_tree_with_guards_builds_for_nvidia(tune):
    result = tune(operators(""), translation=["--portable"])
    assert "W2W_GUARD_Kernel" in (result.out / "include/library.h").read_text()
    assert subprocess.run(["nvcc", "-Iinclude", "-c", "a.cu", "-o", "../a.o"], cwd=result.out).returncode == 0
