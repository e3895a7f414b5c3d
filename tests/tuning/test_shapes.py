import json
import shlex
import sys

import pytest
from porting import run, write_tree

PROGRAM = """#include <cuda_runtime.h>
#include <cstdio>
__global__ void guarded(int* hits, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) hits[i] += 1;
}
__global__ void by_area(int* hits, int rows, int columns) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * columns) hits[i] += 1000;
}
__global__ void unguarded(int* hits) { hits[blockIdx.x * blockDim.x + threadIdx.x] += 10; }
__global__ void strided(int* hits, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) hits[i] += 100;
}
__global__ void tied(int* hits) {
    __shared__ int tile[5000];
    tile[hits[threadIdx.x]] = 1000;
    __syncthreads();
    hits[blockIdx.x * 48 + threadIdx.x] += tile[hits[threadIdx.x]] * (hits[4000] == 0);
}
int main(int count, char**) {
    int* hits;
    cudaMallocManaged(&hits, 4096 * sizeof(int));
    for (int i = 0; i < 4096; i++) hits[i] = 0;
    const int n = 1000 + count;
    guarded<<<(n + 99) / 100, 100>>>(hits, n);
    guarded<<<3, 100>>>(hits, n);  // covers less than n
    by_area<<<3, 30>>>(hits, count + 6, 10);
    unguarded<<<20, 32>>>(hits);
    unguarded<<<7, 10>>>(hits);
    strided<<<8, 128>>>(hits, 3000);
    if (count > 1) tied<<<2, 48>>>(hits);
    cudaDeviceSynchronize();
    for (int i = 1; i < 4096; i++) {
        if (hits[i] != hits[i - 1]) printf("%d:%d ", i, hits[i]);
    }
}
"""
PRINTS = "70:112 300:111 640:101 1001:100 3000:0 "


def printed(result, hipcc, emulate):
    program, stats = result.out.parent / "a", result.out.parent / "stats.json"
    hipcc(result.out / "a.cu", "-w", "-o", program)
    return emulate(program, flags=["--stats", stats]).stdout, json.loads(stats.read_text())


def test_partial_wavefronts_are_reblocked_over_the_same_indices(tune, hipcc, emulate):
    result = tune(PROGRAM)
    assert "guarded<<<W2W_SHAPE_guarded((n + 99) / 100, 100, n)>>>" in result.text
    assert "W2W_SHAPE_unguarded(20, 32)" in result.text
    assert "W2W_SHAPE_by_area(3, 30, double(" in result.text
    assert "unguarded<<<7, 10>>>" in result.text
    assert "strided<<<8, 128>>>" in result.text
    assert set(result.rules) == {"new-shape", "partial-wavefront", "small-grid", "lds-bound"}
    assert printed(result, hipcc, emulate)[0] == PRINTS


def test_proposals_are_applied_on_request(tune, hipcc, emulate):
    result = tune(PROGRAM, "--reshape")
    assert "W2W_SHAPE_strided(8, 128)" in result.text
    assert "W2W_RESTRIDED(256, 8 * W2W_COMPUTE_UNITS" in (result.out / "warp2wave/tuning.h").read_text()
    assert "new-shape" not in result.rules
    assert printed(result, hipcc, emulate)[0] == PRINTS


# A race: within one wavefront every thread reads before any writes, so the result follows the shape.
RACY = """#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void racy(int* p) { const int i = blockIdx.x * blockDim.x + threadIdx.x; p[i + 1] = p[i] + 1; }
__global__ void sound(int* p) { p[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
int main() {
    int* p;
    hipMallocManaged(&p, 1024);
    for (int i = 0; i < 256; i++) p[i] = 0;
    %s
    sound<<<2, 32>>>(p);
    hipDeviceSynchronize();
    printf("%%d\\n", p[33]);
}
"""


@pytest.mark.long
def test_measure_drops_what_changes_results(rocm, tmp_path, monkeypatch):
    monkeypatch.setenv("W2W_EMULATOR_THREADS", "1")
    write_tree(tmp_path / "hip", {"a.hip": RACY % "racy<<<2, 32>>>(p);"})
    done = run(
        "tune", tmp_path / "hip/a.hip", "-o", tmp_path / "out", "--measure", "--runner=emulator", "--format=json"
    )
    report, text = json.loads(done.stdout), (tmp_path / "out/a.hip").read_text()
    assert "rejected-tuning" in [each["rule"] for each in report["findings"]]
    assert ("W2W_SHAPE_racy" in text, "W2W_SHAPE_sound" in text, report["seconds"]) == (False, True, None)


@pytest.mark.long
def test_measure_times_only_what_runs_as_a_gpu(rocm, tmp_path):
    write_tree(tmp_path / "hip", {"a.hip": RACY % ""})
    stand_in = shlex.join([sys.executable, "-c", "from warp2wave.cli.main import main; main()", "emulate", "--"])
    flags = "--measure", "--runner=gpu", f"--launcher={stand_in}", "--format=json"
    report = json.loads(run("tune", tmp_path / "hip/a.hip", "--diff", *flags).stdout)
    assert (report["runner"], list(report["seconds"])) == ("gpu", ["untuned", "tuned"])


def test_a_loop_over_arrays_that_overlap_keeps_its_shape(tune):
    result = tune(
        """
        __global__ void add(int* sum, const int* in, int n) {
            for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum[i] += in[i];
        }
        void apart(int* a, int* b) { add<<<4, 64>>>(a, b, 10); }
        void in_place(int* a) { add<<<4, 64>>>(a, a, 11); }
        void shifted(int* a) { add<<<1, 64>>>(a + 64, a, 12); }
        void renamed(int* a) { int* later = &a[64]; add<<<1, 64>>>(later, a, 13); }
        void serial(int* a, int* b) { add<<<1, 1>>>(a, b, 14); }
        int main() {}
        """,
        "--reshape",
    )
    assert ["W2W_SHAPE" in line for line in result.text.splitlines() if "<<<" in line] == [
        True,
        True,
        False,
        False,
        False,
    ]
