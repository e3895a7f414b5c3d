"""Each known difference is noted where it is used, and only there."""

import pytest

GROUPS = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"
NOTED = [
    "const char* f(cudaError_t e) { return cudaGetErrorName(e); }",
    "__device__ int f() { return __LINE__; }",
    "#define SHOW(call) (puts(#call), call)\nvoid f() { SHOW(cudaDeviceSynchronize()); }",
    '__device__ float f() { return nanf(""); }',
    "__device__ float f(float x) { return sinf(x) + __expf(x); }",
    '__device__ float f(float x) { asm("ex2.approx.f32 %0, %0;" : "+f"(x)); return x; }',
    "__device__ float f(float* x) { return __ldcs(x); }",
    "int f() { return cudaLaunchAttributePriority; }",
    "int f(cudaDeviceProp gpu) { return gpu.sharedMemPerBlockOptin; }",
    "#include <cublas_v2.h>\nvoid f(cublasHandle_t h, float* x) { cublasSnrm2(h, 1, x, 1, x); }",
    "void f() { cudaStreamBeginCapture(0, mode); }",
    "#include <cublas_v2.h>\nint f() { return CUBLAS_VERSION; }",
    '#include <nvtx3/nvToolsExt.h>\nvoid f() { nvtxRangePushA("f"); }',
    "#include <thrust/reduce.h>\nfloat f(float* x) { return thrust::reduce(x, x + 9); }",
    "#include <thrust/reduce.h>\nfloat f(int* x) { return thrust::reduce(x, x + 9, 0.f); }",
    "#include <cub/cub.cuh>\ntemplate <class T> using Scan = cub::BlockScan<T, 128>;",
    "#include <cub/cub.cuh>\nvoid f(size_t n, int* a, float* b) { cub::DeviceScan::ExclusiveSum(0, n, a, b, 9); }",
    GROUPS + "__device__ void f() { cg::tiled_partition<64>(cg::this_thread_block()); }",
    GROUPS + "__device__ void f() { cg::invoke_one(cg::this_thread_block(), [] {}); }",
    GROUPS + "__device__ void f() { auto grid = cg::this_grid(); grid.barrier_wait(grid.barrier_arrive()); }",
]
QUIET = [
    'void f(cudaError_t e) { if (e) fprintf(stderr, "%d %s", __LINE__, cudaGetErrorString(e)); }',
    "float f(float x) { return sinf(x); }",
    "__device__ float f(float y0, Log& out) { out.log(y0); return sqrtf(y0); }",
    "int reduce(int x) { return x; }",
    "#include <thrust/reduce.h>\nfloat reduce(float x) { return x; }",
    "#include <cub/cub.cuh>\nusing Id = unsigned; using Scan = cub::BlockScan<Id, 128>;",
    "#include <thrust/reduce.h>\nint f(bool* x) { return thrust::reduce(x, x + 9, 0, thrust::plus<int>()); }",
    "#include <thrust/reduce.h>\nint f(thrust::device_vector<int> x) { return thrust::reduce(x.begin(), x.end()); }",
    "#include <cub/cub.cuh>\nvoid f(void* p, size_t n, int* x) { cub::DeviceScan::ExclusiveSum(p, n, x, x, 9); }",
    "#define JOIN(a, b) a##b\n#define UNIQUE(a, b) JOIN(a, b)\nint UNIQUE(guard, __LINE__);",
    "#define nvtxRangePushA(text)",
    "#include <cub/cub.cuh>\ntypedef cub::BlockScan<int, 128> BlockScan; BlockScan::TempStorage* p; int reduce;",
    GROUPS + "__device__ void f() { cg::tiled_partition<32>(cg::this_thread_block()); }",
]


@pytest.mark.parametrize("code", NOTED + QUIET)
def test_noted_once_or_not_at_all(code, port):
    lines = [line for rule, line in port(code + "\n").notes if rule == "known-difference"]
    assert lines == [code.count("\n") + 1] * (code in NOTED)


@pytest.mark.parametrize(("call", "lines"), [("cudaStreamBeginCapture(0, mode)", [2, 3]), ("cudaFree(0)", [])])
def test_factors_on_the_device_are_noted_beside_a_capture(call, lines, port):
    code = f"#include <cublas_v2.h>\nint f() {{ {call};\n  return CUBLAS_POINTER_MODE_DEVICE; }}\n"
    assert [line for rule, line in port(code).notes if rule == "known-difference"] == lines


@pytest.mark.parametrize(
    ("keys", "call", "severity"),
    [
        ("double* k", "DeviceRadixSort::SortPairs(room, bytes, k, k, v, v, 9, 0, 32)", "warning"),
        ("cub::DoubleBuffer<float> k", "DeviceRadixSort::SortKeysDescending(room, bytes, k, 9, 8)", "warning"),
        ("float* k", "DeviceSegmentedRadixSort::SortKeys(room, bytes, k, k, 9, 1, v, v + 1, 8, 32)", "warning"),
        ("T* k", "DeviceRadixSort::SortKeys(room, bytes, k, k, 9, 8)", "note"),
        ("T* k", "DeviceRadixSort::SortKeys(room, bytes, k, k, 9, 0, sizeof(T) * 8)", None),
        ("float* k", "DeviceRadixSort::SortPairs(room, bytes, k, k, v, v, 9)", None),
        ("unsigned* k", "DeviceRadixSort::SortKeys(room, bytes, k, k, 9, 8, 32)", None),
        ("T* k", "DeviceRadixSort::SortKeys(room, bytes, (uint64_t*)k, (uint64_t*)k, 9, 8, 32)", None),
    ],
)
def test_some_bits_of_floating_keys(keys, call, severity, port):
    head = "#include <cub/cub.cuh>\n" + "template <class T> " * keys.startswith("T")
    result = port(f"{head}void f(void* room, size_t bytes, {keys}, int* v) {{ cub::{call}; }}\n")
    assert [each["severity"] for each in result.findings if each["rule"] == "float-key-bits"] == [severity] * bool(
        severity
    )
