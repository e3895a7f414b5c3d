"""Code that is already HIP."""

import pytest
from porting import run_json


def hip(body, launch="<<<n, 256>>>"):
    return f"""#include <hip/hip_runtime.h>
__global__ void k(unsigned* out, int n) {{
    {body}
}}
void run(unsigned* out, int n) {{ k{launch}(out, n); }}
"""


BY_32, BY_64 = "int lane = threadIdx.x % 32;", "int lane = threadIdx.x % warpSize;"


@pytest.mark.parametrize(
    "body",
    [
        "unsigned votes = __ballot(n); // error narrow-ballot",
        "auto votes = __ballot(n);\nn = __popc(votes & n); // error narrow-ballot",
        "out[0] = __ballot(n); // error narrow-ballot",
        "auto votes = __ballot(n); out[0] = __popcll(votes); bool any = votes; int none = votes == 0;",
        "unsigned own = __ballot(n) >> (threadIdx.x & 32);",
        "auto votes = __ballot(n); out[0] = votes; out[1] = votes >> 32;",
        f"{BY_64} out[0] = 1u << lane; // error narrow-lane-mask",
        f"{BY_32} n = __popcll(__ballot(n) & ((1u << lane) - 1)); // error narrow-lane-mask",
        "n = __ballot(n) == 0xffffffff; // error narrow-lane-mask",
        f"{BY_64} n = __popcll(__ballot(n) & ((1ull << lane) - 1)); if (lane < 32) out[0] = 1u << lane;",
        f"{BY_32} n = __shfl(n, 0); // error shuffle-width",
        f"{BY_32} for (int d = warpSize / 2; d; d /= 2) n += __shfl_xor(n, d); // error shuffle-width",
        f"{BY_64} for (int d = 16; d; d /= 2) n += __shfl_xor(n, d); // error shuffle-width",
        f"{BY_32} for (int d = 16; d; d /= 2) n += __shfl_xor(n, d); n = __shfl(n, 0, 32);",
        f"{BY_64} for (int d = 1; d < warpSize; d *= 2) n += __shfl_up(n, d); n = __shfl(n, 0);",
        f"{BY_64} // error mixed-warp-size\nout[threadIdx.x >> 5] = lane;",
        f"{BY_64} out[lane / 32] = 1;",
        f"{BY_32} for (int i = lane; i < n; i += warpSize) out[i]++; // error mixed-warp-size",
        f"{BY_64} for (int i = lane; i < n; i += 32) out[i]++; // error mixed-warp-size",
        f"{BY_64} n += __shfl_xor(n, 16, 32); out[lane / 32] = n;",
        "n += __shfl_down(n, 16); if (!__lane_id()) *out = n; // error shuffle-width",
        "n = __shfl_down_sync(0xffffffffull, n, 1); // error narrow-lane-mask",
        "if (threadIdx.x < 32) out[0] = __ballot(n);",
        "cudaError_t status; // error leftover-cuda",
        'asm volatile("membar.gl;"); // error leftover-cuda',
        "#if __CUDA_ARCH__ >= 800 // warning compiler-macro\n#endif",
    ],
)
def test_kernels(judge, body):
    judge(hip(body))


def test_rows_of_32_are_warps(judge):
    body = "out[threadIdx.y] = __shfl(n, 0);"
    judge(hip(f"{body} // error shuffle-width", "<<<n, dim3(32, 4)>>>"))
    judge(hip(body, "<<<n, dim3(64, 4)>>>"))


def test_aliases_of_masks(judge):
    judge("typedef unsigned Mask;\n" + hip("Mask votes = __ballot(n); // error narrow-ballot"))
    judge("using Mask = uint64_t;\n" + hip("n = __popcll(__ballot(n) & ((Mask)1 << __lane_id()));"))


def test_a_grid_sized_by_32(judge):
    body = "out[blockIdx.x * warpSize + threadIdx.x % warpSize] = 1;"
    judge(hip(f"{body} // error mixed-warp-size", "<<<n / 32, 256>>>"))
    judge(hip(body, "<<<n / 64, 256>>>"))


def test_32_lanes_are_right_for_small_blocks_and_on_rdna(judge):
    judge(hip("out[0] = __ballot(n);", "<<<n, 32>>>"))
    judge(hip("out[0] = __ballot(n);"), "--arch", "gfx1100")


def test_fp8_limits(judge):
    source = "#include <hip/hip_fp8.h>\nusing fp8 = %s;\nconstexpr float kMax = 448.0f; %s\nint rows = 448;\n"
    judge(source % ("__hip_fp8_e4m3_fnuz", "// error fp8-range"))
    judge(source % ("__hip_fp8_e4m3", ""))


def test_translation_mends_leftovers_and_is_clean(port):
    body = f"{BY_32} out[threadIdx.x / warpSize] = __ballot_sync(~0u, __shfl_sync(~0u, n, 0));"
    result = port("#include <cuda_runtime.h>\n" + hip(body))
    assert result.problems == []
    assert {each["rule"] for each in run_json("check", result.source)[1]} >= {"leftover-cuda", "narrow-ballot"}
    assert run_json("check", result.out) == (0, [])


def test_a_cuda_name_that_hip_code_declares_for_itself(judge):
    judge("#include <hip/hip_bf16.h>\ntypedef __hip_bfloat16 nv_bfloat16;\nnv_bfloat16* weights;\n")
