"""Which stores of a block's reduction get a barrier."""

import pytest

KERNEL = """
__device__ float warp_sum(float v) { for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d); return v; }
__global__ void k(float* x, int n) {
    __shared__ float sums[32], others[32];
    int lane = threadIdx.x %% 32, warp = threadIdx.x / 32;
    float v = x[threadIdx.x];
    %s
    x[threadIdx.x] = v;
}
"""
STORE = "if (lane == 0) sums[warp] = v; __syncthreads();"
REDUCE = f"v = warp_sum(v); {STORE}"


@pytest.mark.parametrize(
    ("body", "added"),
    [
        (f"{REDUCE} v -= warp_sum(sums[lane]); {REDUCE}", 1),
        (f"{REDUCE} for (int i = 0; i < n; ++i) v += sums[i]; {REDUCE} v = sums[0]; {REDUCE}", 2),
        (f"for (int row = 0; row < n; ++row) {{ {REDUCE} v = sums[lane]; }}", 1),
        (f"{REDUCE} v = sums[0]; v = warp_sum(v); if (!lane) {{ others[warp] = sums[warp] = v; }} __syncthreads();", 1),
        (f"{REDUCE} v = sums[lane];", 0),
        (f"{REDUCE} v = sums[lane]; __syncthreads(); {REDUCE}", 0),
        (f"{REDUCE} v = sums[warp]; {REDUCE}", 0),
        (f"{REDUCE} v = others[lane]; {REDUCE}", 0),
        (f"for (int row = 0; row < n; ++row) {{ {REDUCE} v = sums[lane]; __syncthreads(); }}", 0),
        (f"{REDUCE} if (warp == 0) v = warp_sum(sums[lane]); if (threadIdx.x == 0) sums[0] = v; __syncthreads();", 0),
        (f"{REDUCE} v = warp_sum(warp == 0 ? sums[lane] : 0); if (!threadIdx.x) sums[0] = v; __syncthreads();", 0),
    ],
)
def test_barriers(port, body, added):
    result = port(KERNEL % body)
    assert result.text.count("__syncthreads") == body.count("__syncthreads") + added
    assert any(rule == "reduction-race" for rule, _ in result.notes) == bool(added)
    assert result.problems == []
