import pytest

TIERED = """
    __global__ void k(volatile int* out) {
    #if __CUDA_ARCH__ >= 800
        out[0] = 1;
    #elif defined(__CUDA_ARCH__)
        out[0] = 2;
    #endif
    #if defined(__CUDACC__) && defined(CUDART_VERSION)
        out[1] = CUDART_VERSION + __CUDACC_VER_MAJOR__;
    #endif
    }
"""


def test_the_assumed_architecture_and_version(port, folded):
    assert folded(port(TIERED)) == [1, 12052]
    assert folded(port({"a.cu": TIERED, "warp2wave.toml": 'cuda-version = "11.8"'}, "--cuda-arch", "7.5")) == [2, 11091]


def test_the_host_pass_has_no_architecture(port, hipcc):
    result = port("#ifdef __CUDA_ARCH__\n#error device\n#endif\n__global__ void k() {}\n")
    assert hipcc("--cuda-host-only", "-fsyntax-only", result.path) == ""


@pytest.mark.parametrize(
    "text",
    [
        "#if defined(__CUDACC__) || defined(__HIPCC__)\n#define HD __host__ __device__\n#endif\n",
        "#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)\n#define ON_GPU 1\n#endif\n",
        "#if defined(__CUDACC__)\n#include <cuda.h>\n#elif defined(__HIP__)\n#include <hip/hip_runtime.h>\n#endif\n",
        (
            "#ifdef __HIPCC__\ntypedef hipStream_t Stream;\n"
            "#elif defined(__CUDACC__)\ntypedef cudaStream_t Stream;\n#endif\n"
        ),
        "#ifndef __HIP_PLATFORM_AMD__\n#include <cuda_fp8.h>\n#endif\n",
        "#ifdef __CUDACC__\n#define LIB_CUDA\n#endif\n#ifdef __HIPCC__\n#define LIB_AMD\n#endif\n",
        "#ifdef __HIP_PLATFORM_AMD__\n#define cudaFree hipFree\n#endif\nvoid f(void* p) { cudaFree(p); }\n",
    ],
)
def test_code_that_provides_for_hip_is_unchanged(port, text):
    result = port({"a.h": text})
    assert result.is_unchanged()
    assert result.problems == []


def test_other_tests_in_such_a_file_are_translated(port, folded):
    result = port(f"#if defined(__CUDACC__) || defined(__HIPCC__)\n{TIERED}\n#endif\n")
    assert folded(result) == [1, 12052]


def test_the_default_arm_of_a_rocm_switch_builds_too(port, builds):
    result = port(
        "#ifdef USE_ROCM\n#include <hip/hip_fp16.h>\n#else\n"
        "#include <cuda_fp16.h>\ncudaStream_t s;\n#endif\n__half h;\n"
    )
    builds(result)


def test_an_editors_definition_of_cudacc_is_not_kept(port):
    assert "__CUDACC__" not in port("#ifndef __CUDACC__\n#define __CUDACC__\n#endif\n__global__ void k() {}\n").text


def test_an_empty_kernel(port):
    kernel = (
        "__global__ void k(int* p) {\n int i = threadIdx.x;\n"
        "#if __CUDA_ARCH__ >= 900\n p[i] = 1;\n#else\n assert(0);\n#endif\n}\n"
    )
    assert port(kernel).problems == [("error", "empty-kernel", 1)]
    assert port(kernel + "bool f(cudaDeviceProp p) { return p.major >= 9; }").problems == [
        ("warning", "empty-kernel", 1)
    ]
    assert port(kernel, "--cuda-arch", "90").problems == []
    assert port(kernel.replace("assert(0)", "p[i] = 2")).problems == []


def test_an_error_directive_that_is_reached(port):
    assert port("#if CUDART_VERSION < 13000\n#error too old\n#endif\n").problems == [("error", "empty-kernel", 2)]


def test_a_dead_test_in_hip(port):
    assert port({"a.hip": "#if __CUDA_ARCH__ > 700\n#endif\n"}).problems == [("warning", "compiler-macro", 1)]


def test_a_macro_that_only_the_nvidia_arm_defines(port):
    arms = (
        "#ifdef __CUDACC__\n#define CUDA_CHECK(x) x\n#define ON_GPU\n"
        "#elif defined(__HIPCC__)\n#define HIP_CHECK(x) x\n#endif\n"
    )
    result = port({"a.cu": '#include "h.h"\nint x = CUDA_CHECK(1);\n#ifdef ON_GPU\n#endif\n', "h.h": arms})
    assert result.problems == [("error", "nvidia-only-macro", 2), ("warning", "nvidia-only-macro", 3)]


def test_separate_arms_with_macros_for_each_vendor(port, builds):
    arms = (
        "#ifdef __CUDACC__\n#define CUDA_OK(x) (x == cudaSuccess)\n"
        "#endif\n#ifdef __HIPCC__\n#define HIP_OK(x) !x\n#endif\n"
    )
    builds(port({"a.cu": '#include "h.h"\nbool ok = CUDA_OK(cudaFree(0));\n', "h.h": arms}))


def kernel(chain):
    return f"__global__ void k(volatile int* out) {{\n{chain}\n#else\n*out = 0;\n#endif\n}}\n"


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("chain", "value"),
    [
        ("#if __CUDA_ARCH__ >= 800\n*out = 1;\n#elif defined(USE_ROCM)\n*out = 2;", 1),
        ("#if __CUDA_ARCH__ >= 800\n*out = 1;\n#elif defined(__gfx1030__)\n*out = 2;", 1),
        ("#if __CUDA_ARCH__ >= 800\n*out = 1;\n#elif defined(__HIPCC__) && defined(TUNED)\n*out = 2;", 1),
        ("#if __CUDA_ARCH__ >= 800\n*out = 1;\n#elif defined(__gfx942__)\n*out = 2;", 2),
        ("#if __CUDA_ARCH__ >= 800\n*out = 1;\n#elif defined(__HIPCC__)\n*out = 2;", 2),
        ("#if __CUDA_ARCH__ >= 800 || defined(__gfx1100__)\n*out = 1;", 1),
        ("#if __CUDACC_VER_MAJOR__ >= 11 || defined(__gfx1100__)\n*out = 1;", 1),
        ("#if __CUDA_ARCH__ >= 800 && !defined(__gfx906__)\n*out = 1;", 1),
        ("#if __CUDA_ARCH__ < 800 || defined(__gfx906__)\n*out = 1;", 0),
        ("#if (defined(__CUDACC__) || defined(__HIPCC__)) && __CUDA_ARCH__ >= 800\n*out = 1;", 1),
        ("#if defined(__HIPCC__) && !defined(__CUDACC__)\n*out = 2;", 2),
        ("#if defined(__clang__) && !defined(__CUDA__)\n*out = 1;", 0),
        ("#if defined(__clang__) && defined(__CUDA__)\n*out = 1;", 0),
    ],
)
def test_cuda_macros_stay_undefined_only_where_hip_is_surely_provided_for(port, folded, chain, value):
    result = port(kernel(chain))
    assert folded(result) == [value]
    assert result.problems == []


def test_a_rocm_switch_in_the_settings_is_sure(port):
    text = kernel("#if __CUDA_ARCH__ >= 800\n*out = 1;\n#elif defined(USE_ROCM)\n*out = 2;")
    assert ("compiler-macro", 2) in port(text).notes
    assert "#if __CUDA_ARCH__" in port({"a.cu": text, "warp2wave.toml": 'defines = ["USE_ROCM"]'}).text


def test_an_arm_for_gfx942_does_not_provide_for_another_gpu(port):
    text = kernel("#if __CUDA_ARCH__ >= 800 || defined(__gfx942__)\n*out = 1;")
    assert port(text, "--arch", "gfx90a").problems == [("warning", "compiler-macro", 2)]


@pytest.mark.parametrize(
    ("definition", "condition", "lanes"),
    [
        ("USE_HIP 0", "USE_HIP", 32),
        ("HAVE_HIP 0", "HAVE_HIP == 1", 32),
        ("HIP_JOINT 3", "HIP_JOINT > 2", 64),
        ("HIP_JOINT 1", "defined(HIP_JOINT)", 64),
    ],
)
@pytest.mark.parametrize("in_header", [False, True])
def test_a_macro_that_the_tree_sets_is_no_rocm_switch(port, folded, definition, condition, lanes, in_header):
    first = '#include "config.h"' if in_header else f"#define {definition}"
    text = (
        f"{first}\n#if {condition}\n#define LANES 64\n#else\n#define LANES 32\n#endif\n"
        "__global__ void k(volatile int* out) { out[0] = LANES; out[1] = warpSize; }\n"
    )
    result = port({"a.cu": text, "config.h": f"#define {definition}\n"})
    assert result.findings == []
    assert folded(result) == [lanes, 32]


@pytest.mark.parametrize("hip_block", ["#define QUIET_AMD 1", "#include <hip/hip_runtime.h>"])
def test_an_unrelated_hip_block_is_no_twin(port, folded, hip_block):
    blocks = f"#ifdef __HIPCC__\n{hip_block}\n#endif\n#ifdef __CUDACC__\n#define FAST 1\n#endif\n"
    result = port(blocks + kernel("#if FAST\n*out = 1;"))
    assert result.problems == []
    assert folded(result) == [1]


def test_a_header_tests_a_macro_that_the_twin_lacks(port):
    header = (
        "#ifdef __CUDACC__\n#define ON_GPU\n#define FAST\n#endif\n#ifdef __HIPCC__\n#define ON_GPU\n#endif\n"
        "#ifdef FAST\n#endif\n"
    )
    assert port({"a.cu": '#include "h.h"\n', "h.h": header}).problems == [("warning", "nvidia-only-macro", 8)]


@pytest.mark.parametrize(
    ("definition", "severity"),
    [
        ("#define HOPPER 900", "note"),
        ("#define HOPPER 800", "error"),
        ("#ifndef HOPPER\n#define HOPPER 900\n#endif", "error"),
        ("#ifdef NEW\n#define HOPPER 900\n#endif", "error"),
    ],
)
def test_the_trees_own_name_for_an_architecture(port, definition, severity):
    text = '#include "arch.h"\n' + kernel("#if __CUDA_ARCH__ >= HOPPER\n__clusterDim();")
    findings = port({"a.cu": text, "arch.h": f"{definition}\n"}).findings
    assert [each["severity"] for each in findings if each["rule"] == "no-counterpart"] == [severity]


@pytest.mark.parametrize(
    ("arch", "otherwise", "severity"), [(1000, 0, "note"), (800, 0, "error"), (1000, 1, "error"), (1000, "X", "error")]
)
def test_a_flag_that_is_zero_before_some_architecture(port, arch, otherwise, severity):
    flag = f"#if __CUDA_ARCH__ >= {arch}\n#define NATIVE 1\n#else\n#define NATIVE {otherwise}\n#endif\n"
    findings = port(flag + kernel("#if NATIVE\n__clusterDim();")).findings
    assert [each["severity"] for each in findings if each["rule"] == "no-counterpart"] == [severity]


def test_switches_are_judged_alike_when_no_tokens_can_be_kept(port, monkeypatch):
    monkeypatch.setattr("warp2wave.meaning.tree.project._MOST_KEPT_TOKENS", 0)
    text = '#include "arch.h"\n' + kernel("#if __CUDA_ARCH__ >= HOPPER\n__clusterDim();")
    findings = port({"a.cu": text, "b.cu": text, "arch.h": "#define HOPPER 900\n"}).findings
    assert [each["severity"] for each in findings if each["rule"] == "no-counterpart"] == ["note", "note"]
