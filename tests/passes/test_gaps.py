"""What is not translated never passes in silence."""

import pytest


@pytest.mark.parametrize(
    ("code", "rule", "word"),
    [
        ("void f() { cudaGraphicsVDPAURegisterVideoSurface(0, 0, 0); }", "no-counterpart", "graphics"),
        ("int format = cudaResViewFormatUnsignedBlockCompressed1;", "no-counterpart", "texture"),
        ("#include <cuda_fp4.h>", "no-counterpart", "FP4"),
        ("using Sum = cub::WarpReduceShfl<int>;", "no-counterpart", "64-lane"),
        ("using namespace cub; using Scan = WarpScanSmem<int>;", "no-counterpart", "64-lane"),
        ("namespace cg = cooperative_groups; auto c = cg::this_cluster();", "no-counterpart", "clusters"),
        ("#include <cuda/std/mdspan>", "no-counterpart", "libcu++"),
        ("cuda::annotated_ptr<int, kind> hinted;", "no-counterpart", "libcu++"),
        ('__device__ void f(int x) { asm("mov.u32 %0, %%clusterid.x;" : "=r"(x)); }', "inline-ptx", "clusterid"),
        ('#define WAIT() asm volatile("wgmma.commit_group.sync.aligned;\\n" ::)', "inline-ptx", "wgmma"),
        ("__device__ void f() { asm(TEXT); }", "inline-ptx", "PTX"),
        ("__device__ void f() { cudaDeviceSynchronize(); }", "device-launch", "runtime"),
        ("#include <cutlass/gemm/gemm.h>", "foreign-library", "not in the tree"),
        ("void f() { cudaKernelNodeParams p = {kernel, grid}; }", "reordered-struct", "orders"),
        ("void f(cublasHandle_t h) { use((cublasLtHandle_t)h); }", "blas-pitfall", "handle"),
    ],
)
def test_errors(port, code, rule, word):
    result = port(f"{code}\n")
    assert result.problems == [("error", rule, 1)]
    assert word in result.findings[0]["message"]
    assert result.findings[0]["help"]


@pytest.mark.parametrize(
    "code",
    [
        'long ticks() { long t; asm volatile("rdtsc" : "=a"(t)); return t; }',
        '__device__ void f() { asm volatile("" ::: "memory"); }',
        (
            '#ifdef __HIP_PLATFORM_AMD__\n__device__ void f() { asm("s_nop 0"); }\n'
            '#else\n__device__ void f() { asm("exit;"); }\n#endif'
        ),
        "__device__ int __dp4a(int a, int b, int c) { return c; }\n__device__ int f() { return __dp4a(1, 2, 3); }",
        "struct WarpReduce {}; using namespace cub; WarpReduce r = WarpReduce();",
        "namespace cuda { int atomic; } int x = cuda::atomic;",
        "void f() { cudaKernelNodeParams p = {0}; }",
        "__host__ __device__ void f() {\n#ifndef __CUDA_ARCH__\n k<<<1, 1>>>();\n#endif\n}",
    ],
)
def test_quiet(port, code):
    assert port(f"{code}\n").problems == []


def test_an_arm_that_is_not_built_only_gets_a_note(port):
    code = '__device__ void f() {\n#if __CUDA_ARCH__ >= 900\nasm("wgmma.fence.sync.aligned;");\n#endif\n}\n'
    assert port(code).notes == [("inline-ptx", 3)]
    assert port(code, "--cuda-arch", "90").problems == [("error", "inline-ptx", 3)]


def test_one_finding_for_each_library_and_file(port):
    result = port("#include <cudnn.h>\n#include <nvml.h>\ncudnnHandle_t a, b;\nvoid f() { cudnnCreate(&a); }\n")
    assert [(finding["line"], finding["help"]) for finding in result.findings] == [
        (1, "port it to MIOpen"),
        (2, "port it to AMD SMI"),
    ]


@pytest.mark.parametrize(
    "code",
    [
        'const char* source = "extern \\"C\\" __global__ void k() {}\\n"\n"__device__ void f();";',
        'void* library = dlopen("libcuda.so.1", 2);',
        'FILE* temperatures = popen("nvidia-smi -l 5 -q", "r");',
        'void* symbol = dlsym(library, "cuInit");',
        'void f(CUmodule* m) { cuModuleLoad(m, "kernels.ptx"); }',
    ],
)
def test_strings_that_matter(port, code):
    assert [problem for problem in port(code).problems if problem[1] == "cuda-in-string"] == [
        ("warning", "cuda-in-string", 1)
    ]


def test_strings_that_do_not(port):
    assert port('void f() { report("cudaMalloc"); puts("install libcuda.so first"); }\n').findings == []


def test_random_sequences(port):
    assert port("curandStateMtgp32 a;\ncurandStateMtgp32 b;\n").problems == [("warning", "random-sequence", 1)]
    assert port("auto set = CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6;\n").problems == [
        ("warning", "random-sequence", 1)
    ]
    assert port("curandState a;\ncurandStateMRG32k3a b;\n").findings == []
    assert port("curandStatePhilox4_32_10_t a;\n").problems == []


def test_statuses_that_hip_never_returns(port, builds):
    result = port("""
        #include <cublas_v2.h>
        int code(cublasStatus_t status) {
            switch (status) {
            case CUBLAS_STATUS_SUCCESS: return 0;
            case CUBLAS_STATUS_LICENSE_ERROR: return 1;
            default: return 2;
            }
        }
        int mode(cublasMath_t math) {
            switch (math) {
            case CUBLAS_DEFAULT_MATH: return 0;
            case CUBLAS_TF32_TENSOR_OP_MATH: return 1;
            default: return math == CUBLAS_TENSOR_OP_MATH;
            }
        }
    """)
    assert result.problems == [("warning", "impossible-status", 12), ("warning", "blas-pitfall", 13)]
    builds(result)


def test_overloads_on_both_kinds_of_status(port, builds):
    result = port("""
        #include <cuda.h>
        static void check(CUresult status) {}
        static void check(cudaError_t status) {}
        void f(CUdeviceptr address) {
            CUDA_MEMCPY2D copy = {};
            copy.srcDevice = address + 16;
            check(cuMemcpy2D(&copy));
            check(cudaDeviceSynchronize());
        }
    """)
    assert result.problems == [("warning", "merged-overloads", 3)]
    builds(result)


def test_merged_overloads_in_a_host_file(port, host_compiler):
    source = """
        #include <cuda.h>
        #include <cuda_runtime.h>
        static int kind(cudaError_t) { return 1; }
        static int kind(CUresult) { return 2; }
        int both() { return kind(cudaSuccess) + kind(CUDA_SUCCESS); }
        """
    host_compiler("g++", "-fsyntax-only", port({"a.cpp": source}).path)


def test_an_erased_launch_error(port):
    assert port("void f() { k<<<1, 1>>>(); cudaDeviceSynchronize(); cudaGetLastError(); }").notes == [
        ("erased-launch-error", 1)
    ]
    assert port("void f() { k<<<1, 1>>>(); cudaGetLastError(); cudaDeviceSynchronize(); }").notes == []


def test_a_header_that_the_host_compiler_cannot_read(port):
    result = port({"a.c": '#include "types.h"\n', "types.h": "#include <cublasLt.h>\n"})
    assert result.problems == [("warning", "host-compiler-header", 1)]
    assert port({"a.cpp": "#include <cublasLt.h>\n#include <cuda_bf16.h>\n"}).problems == []


def test_an_attribute_after_the_return_type_is_not_the_projects_own_name(port):
    result = port("__global__ void __cluster_dims__(2, 1, 1) k() { __syncthreads(); }\n")
    assert result.problems == [("error", "no-counterpart", 1)]


def test_a_projects_function_named_like_a_fetch_is_its_own(port, builds):
    result = port("""
        __device__ int tex2D(int rows, int column, int row, int mode) { return row * rows + column + mode; }
        __global__ void k(int* a) { *a = tex2D(1, 2, 3, 4); }
    """)
    assert result.findings == []
    builds(result)


def test_a_library_that_is_used_only_where_it_is_installed(port):
    optional = "#if __has_include(<nvml.h>)\n#define USE_NVML 1\n#include <nvml.h>\n#endif\n"
    assert port(f"{optional}#if USE_NVML\nnvmlDevice_t device;\n#endif\n").problems == []
    assert port(f"{optional}nvmlDevice_t device;\n").problems == [("error", "foreign-library", 5)]


def test_a_generated_header_named_for_an_algorithm_is_no_library(port):
    assert "foreign-library" not in {each["rule"] for each in port('#include "flash_attn_f16.cl.h"\n').findings}


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("int mode = CUBLASLT_POINTER_MODE_DEVICE;", "vector"),
        ("int epilogue = CUBLASLT_EPILOGUE_RELU_AUX_BIAS;", "mask"),
        ("void f() { cublasLtMatmulDescCreate(&d, CUBLAS_COMPUTE_16F, CUDA_R_16F); }", "half"),
        ("void f() { cublasSgemmEx(h, a, CUDA_R_8I, b, CUDA_R_8I, c, CUDA_R_32F); }", "8-bit"),
    ],
)
def test_what_hipblas_ignores_or_refuses(port, code, word):
    result = port(f"#include <cublasLt.h>\n{code}\n")
    assert result.problems == [("warning", "blas-pitfall", 2)]
    assert word in result.findings[0]["message"]


def test_a_pointer_to_a_named_struct_needs_no_counterpart(port, builds):
    result = port("struct Frame { struct cudaGraphicsResource* shared; };\nbool f(Frame f) { return f.shared; }\n")
    assert result.problems == []
    builds(result)


@pytest.mark.parametrize(
    ("line", "is_missing"),
    [
        ("struct Tuned : cub::ChainedPolicy<300, Tuned, Tuned> {};", True),
        ("using Sort = cub::DispatchRadixSort<false, int, cub::NullType, int>;", True),
        ("using Shape = cub::AgentScanPolicy<128, 4, int>;", True),
        ("namespace cub { struct DispatchMine {}; } cub::DispatchMine mine;", False),
    ],
)
def test_the_layers_beneath_cubs_interface(port, line, is_missing):
    assert port(f"#include <cub/cub.cuh>\n{line}").problems == [("error", "no-counterpart", 2)] * is_missing
