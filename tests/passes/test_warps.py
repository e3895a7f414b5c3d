import re

import pytest

ROCM_ARM = """
    #ifdef {}
    #define LANES 64
    #define SWAP(v, mask) __shfl_xor(v, mask)
    #else
    #define LANES 32
    #define SWAP(v, mask) __shfl_xor_sync(0xffffffff, v, mask)
    #endif
    __global__ void k(volatile int* out) {{ out[0] = LANES; out[1] = warpSize; }}
    __global__ void swap(int* out) {{ *out = SWAP(*out, 1); }}
    void f(cudaDeviceProp* properties) {{ cudaGetDeviceProperties(properties, 0); }}
"""


def test_collectives_become_helpers(port):
    result = port(
        "__device__ int f(int v, Device d) { __syncwarp(); return __shfl(v, 0) + __ballot_sync(~0u, v) + d.warpSize; }"
    )
    assert "w2w::syncwarp(); return w2w::shfl(v, 0) + w2w::ballot_sync(~0u, v) + d.warpSize;" in result.text


def test_warp_size_is_32(port, folded):
    result = port(
        "__global__ void k(volatile int* out) { dim3 d(2 * warpSize); int a[warpSize]; *out = d.x + sizeof a; }"
    )
    assert folded(result) == [64 + 128]


def test_the_projects_macros_and_overloads_beside_the_helpers(port, builds):
    result = port("""
        #define warp_size 32
        #define shfl_down(v) __shfl_down_sync(~0u, v, 1)
        struct Pair { float low, high; };
        __device__ inline Pair __shfl_xor_sync(unsigned mask, Pair pair, int lanes) {
            return {__shfl_xor_sync(mask, pair.high, lanes), __shfl_xor_sync(mask, pair.low, lanes)};
        }
        __global__ void k(Pair* p) { *p = __shfl_xor_sync(~0u, *p, warpSize / 2);
            p->low = shfl_down(__shfl_down(1, 1)); }
    """)
    assert result.problems == []
    builds(result)


def test_fallbacks_for_old_toolkits(port, builds):
    result = port("""
        #if CUDART_VERSION < 9000
        #define __shfl_sync(mask, v, lane) __shfl(v, lane)
        #endif
        __global__ void k(int* p) { *p = __shfl_sync(~0u, *p, 0); }
    """)
    assert "*p = w2w::shfl_sync(" in result.text
    assert result.problems == []
    builds(result)


@pytest.mark.parametrize("macro", ["__HIP_PLATFORM_AMD__", "USE_ROCM"])
def test_a_rocm_arm_that_chooses_the_width(port, folded, macro):
    result = port(ROCM_ARM.format(macro))
    assert result.problems == [("warning", "hardware-width", 8)]
    assert "a.cu:2" in result.findings[0]["message"]
    assert "w2wGetDevicePropertiesHardwareWidth(" in result.text
    assert folded(result) == [64, 64]


@pytest.mark.parametrize(
    ("line", "wide", "narrow", "is_width"),
    [
        ("#define NAME {}", "63", "31", True),
        ("#define NAME(x) ((x) & {})", "0x3f", "0x1f", True),
        ("constexpr int NAME = {};", "(1 << 6) - 1", "(1 << 5) - 1", True),
        ("enum {{ NAME_LOG2 = {} }};", "6", "5", True),
        ("#define NAME_WARP(x) ((x) >> {})", "6", "5", True),
        ("#define NAME_HALF_WARP {}", "32", "16", True),
        ("#define NAME_MAX_WARPS {}", "16", "32", True),
        ("#define NAME_STAGES {}", "6", "5", False),
        ("#define NAME_TILE {}", "32", "16", False),
    ],
)
def test_a_rocm_arm_that_gives_the_width_in_other_terms(port, line, wide, narrow, is_width):
    use = re.search(r"NAME\w*", line)[0] + "(*p)" * ("(x)" in line)
    arms = f"#ifdef __HIPCC__\n{line.format(wide)}\n#else\n{line.format(narrow)}\n#endif\n"
    result = port(f"{arms}__global__ void k(int* p) {{ *p = __shfl_sync(0xffffffff, *p, {use}); }}\n")
    assert (("error", "hardware-width", 6) in result.problems) == is_width


def test_a_rocm_arm_that_does_not(port):
    result = port("""
        #ifdef __HIP_PLATFORM_AMD__
        #define TILE 64
        #define UNUSED_WAVE 64
        #endif
        __global__ void k(int* p) { p[TILE] = __any_sync(~0u, *p); }
    """)
    assert "w2w::any_sync" in result.text
    assert result.problems == []


def test_code_at_the_hardwares_width_is_checked_as_hip(port):
    result = port(
        {
            "a.cu": (
                '#include "lanes.h"\n__global__ void k(int* p) { *p = __shfl_down_sync(0xffffffff, *p, kWarp / 2); }\n'
            ),
            "lanes.h": "#ifdef __HIPCC__\nconstexpr int kWarp = 64;\n#else\nconstexpr int kWarp = 32;\n#endif\n",
        }
    )
    assert sorted(result.problems) == [("error", "hardware-width", 2), ("warning", "hardware-width", 2)]


def test_a_wide_mask_of_the_projects_builds(port, builds):
    builds(
        port("""
        #ifdef __HIPCC__
        #define FULL_MASK 0xffffffffffffffffull
        #else
        #define FULL_MASK 0xffffffff
        #endif
        __global__ void k(int* p) { *p = __shfl_down_sync(FULL_MASK, *p, warpSize / 2); }
    """)
    )


def test_hip_files_and_their_headers_are_left_alone(port):
    kernel = '#include "sum.h"\n__global__ void __launch_bounds__(256, 2) k(int* p) { *p = sum(*p); }\n'
    result = port(
        {
            "a.cu": f"#include <hip/hip_runtime.h>\n{kernel}",
            "b.hip": kernel,
            "sum.h": "__device__ int sum(int v) { return __shfl_xor(v, warpSize / 2); }\n",
        }
    )
    assert all(map(result.is_unchanged, ("a.cu", "b.hip", "sum.h")))
    assert result.findings == []


def test_a_header_shared_by_both_widths(port):
    result = port(
        {
            "a.cu": '#include "h.h"\ncudaStream_t s;\n',
            "b.hip": '#include "h.h"\n',
            "h.h": "__device__ int f() { return warpSize; }\n",
        }
    )
    assert result.problems == [("warning", "hardware-width", 1)]


def two_arms(test, hip, cuda):
    return f"#if {test}\n{hip}\n#else\n{cuda}\n#endif\n"


LANES = ("#define LANES 64", "#define LANES 32")
DERIVED = "#ifdef __HIPCC__\n#define MY_AMD\n#endif\n"


@pytest.mark.sampled
@pytest.mark.parametrize(
    "choice",
    [
        DERIVED + two_arms("defined(MY_AMD)", *LANES),
        '#include "config.h"\n' + two_arms("defined(MY_AMD)", *LANES),
        DERIVED + two_arms("defined(MY_AMD)", "#define WIDE 1", "#define WIDE 0") + two_arms("WIDE", *LANES),
        "#ifdef USE_ROCM\n#define MY_AMD 1\n#endif\n" + two_arms("MY_AMD", *LANES),
        two_arms("__HIPCC__", "#define VENDOR 2", "#define VENDOR 1") + two_arms("VENDOR == 2", *LANES),
        "constexpr int width() {\n" + two_arms("__HIPCC__", "return 64;", "return 32;") + "}\n#define LANES width()\n",
        two_arms("__HIPCC__", "constexpr int LANES{64};", "constexpr int LANES{32};"),
        two_arms("__HIPCC__", "const int LANES(64);", "const int LANES(32);"),
        two_arms("__HIPCC__", "#define LANES (1 << 6)", "#define LANES (1 << 5)"),
        "#define BIG 64\n" + two_arms("__HIPCC__", "#define LANES BIG", "#define LANES 32"),
        "constexpr int LANES =\n" + two_arms("__HIPCC__", "64", "32") + ";\n",
        two_arms("__HIPCC__", "const bool amd = 1;", "const bool amd = 0;") + "const int LANES = amd ? 64 : 32;\n",
    ],
)
def test_every_spelling_of_the_choice(port, folded, choice):
    kernel = "__global__ void k(volatile int* out) { out[0] = LANES; out[1] = warpSize; }\n"
    result = port({"a.cu": choice + kernel, "config.h": DERIVED})
    assert [problem[:2] for problem in result.problems] == [("warning", "hardware-width")]
    assert folded(result) == [64, 64]


def test_a_switch_that_both_vendors_turn_on_is_shared(port):
    result = port(
        {
            "a.cu": f'#include "h.h"\n{DERIVED}#ifdef MY_AMD\n__device__ int f() {{ return warpSize; }}\n#endif\n',
            "h.h": "#ifdef __CUDACC__\n#define MY_AMD\n#endif\n",
        }
    )
    assert "w2w::warp_size" in result.text
    assert result.problems == []


@pytest.mark.parametrize("host", ["main.cpp", "main.cu"])
def test_host_files_report_the_width_of_their_kernels(port, host):
    query = (
        "#include <cuda_runtime.h>\nint f(cudaDeviceProp p) { cudaGetDeviceProperties(&p, 0); return p.warpSize; }\n"
    )
    wide, narrow = {"wide.cu": ROCM_ARM.format("__HIPCC__")}, {"narrow.cu": "__global__ void n() {}\n"}
    assert "w2wGetDevicePropertiesHardwareWidth(" in port({host: query} | wide).text
    assert "w2wGetDeviceProperties(" in port({host: query} | narrow).text
    mixed = port({host: query} | wide | narrow)
    assert "w2wGetDeviceProperties(" in mixed.text
    assert ("warning", "hardware-width", 2) in mixed.problems
