"""An extension's operators, among torch's. Under --sanitize, none of this is a hazard."""

import pytest
import torch
from parts import ops
from torch.utils.cpp_extension import load_inline

STABLE = """
#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/macros.h>
#include <torch/csrc/stable/ops.h>

__global__ void lanes(int* out) { out[threadIdx.x] = __popc(__ballot_sync(0xffffffff, true)); }

torch::stable::Tensor warp_sizes(torch::stable::Tensor like) {
    torch::stable::accelerator::DeviceGuard guard(like.get_device_index());
    torch::stable::Tensor out = torch::stable::empty_like(like);
    void* stream;
    TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(like.get_device_index(), &stream));
    lanes<<<1, like.numel(), 0, static_cast<cudaStream_t>(stream)>>>(static_cast<int*>(out.data_ptr()));
    STD_CUDA_KERNEL_LAUNCH_CHECK();
    return out;
}

STABLE_TORCH_LIBRARY(stable, library) { library.def("warp_sizes(Tensor like) -> Tensor"); }
STABLE_TORCH_LIBRARY_IMPL(stable, CUDA, library) { library.impl("warp_sizes", TORCH_BOX(&warp_sizes)); }
"""


@pytest.fixture
def x():
    return torch.arange(200.0, device="cuda").view(40, 5).t()


def test_a_kernel_and_its_derivative(x):
    sums = ops.row_sums(x.requires_grad_())
    (sums * torch.arange(5, device="cuda")).sum().backward()
    assert sums.tolist() == [3900, 3940, 3980, 4020, 4060]
    assert x.grad[:, 7].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(NotImplementedError):
        ops.row_sums(x.cpu())


def test_opcheck(x):
    assert set(torch.library.opcheck(ops.row_sums.default, (x.requires_grad_(),)).values()) == {"SUCCESS"}


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
def test_compile(x, backend):
    compiled = torch.compile(lambda x: ops.row_sums(x + 1) * 2, backend=backend, fullgraph=True)
    assert torch.equal(compiled(x), 2 * (x + 1).sum(1))


def test_a_kernels_generator_follows_the_seed():
    def draw(*generator):
        ops.randomise(out := torch.empty(8, device="cuda"), *generator)
        return out.tolist()

    torch.manual_seed(5)
    first, second = draw(), draw()
    assert first != second
    assert torch.cuda.default_generators[0].get_offset() == 8
    assert draw(torch.Generator("cuda").manual_seed(5)) == first


def test_a_graph_holds_kernels_libraries_and_operators(x):
    total, noise = torch.zeros(5, device="cuda"), torch.empty(8, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        ops.add_scaled(total, ops.row_sums(x * 2), 0.5)
        ops.randomise(noise)
    drawn = set()
    for _ in range(3):
        graph.replay()
        drawn.add(noise[0].item())
    assert (total.tolist(), len(drawn)) == ((3 * x.sum(1)).tolist(), 3)


def test_torchs_atomics_reach_the_last_half():
    ops.count_threads(counts := torch.zeros(3, device="cuda", dtype=torch.half), 70)
    assert counts.tolist() == [0, 0, 70]


def test_a_side_stream(x):
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        sums = ops.row_sums(x + 1)
        ops.add_scaled(sums, sums.clone(), 1)
    torch.cuda.current_stream().wait_stream(side)
    assert torch.equal(sums, 2 * (x + 1).sum(1))


def test_inline_source_on_the_stable_abi():
    flags = ["-DUSE_CUDA", "-DTORCH_TARGET_VERSION=0x020b000000000000"]
    load_inline("stable", "", STABLE, no_implicit_headers=True, is_python_module=False, extra_cuda_cflags=flags)
    assert torch.ops.stable.warp_sizes(torch.empty(64, dtype=torch.int32, device="cuda")).tolist() == [32] * 64
