"""Tests that must not pass, each for the reason in its name, and one that must although it follows them."""

import torch
import triton
import triton.language as tl
from parts import ops


@triton.jit
def fill(out, size: tl.constexpr):
    tl.store(out + tl.arange(0, size), 1)


def test_overrun():
    assert ops.row_sums(torch.ones(2, 32, device="cuda"), 1).tolist()


def test_overrun_that_nothing_waits_for():
    assert ops.row_sums(torch.ones(2, 32, device="cuda"), 1).is_cuda


def test_unchecked_launch():
    ops.count_threads(counts := torch.zeros(2, device="cuda", dtype=torch.half), 2048)
    assert (counts + 1).is_cuda


def test_wrong_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        assert ops.row_sums(torch.ones(2, 32, device="cuda"), 0, True).tolist() == [32, 32]


def test_triton():
    fill[(1,)](out := torch.zeros(4, device="cuda"), 4)
    assert out.sum() == 4


def test_inductor():
    assert torch.compile(lambda x: x.sin() + 1)(torch.zeros(4, device="cuda")).sum() == 4


def test_an_operator_of_the_gpus_alone():
    gates = torch.zeros(1, 4, device="cuda")
    assert torch.ops.aten._thnn_fused_lstm_cell(gates, gates, gates[:, :1])


def test_a_fallback_that_fails():
    try:
        import cupy
    except ImportError:
        cupy = torch.ones(2) + torch.ones(3)
    assert cupy


def test_afterwards():
    assert ops.row_sums(torch.ones(2, 32, device="cuda")).tolist() == [32, 32]
