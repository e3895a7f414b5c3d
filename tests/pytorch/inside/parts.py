"""Builds kernels.cu as it is imported."""

from pathlib import Path

import torch
from torch.utils.cpp_extension import load

load("parts", [str(Path(__file__).with_name("kernels.cu"))], extra_cuda_cflags=["-arch=native"], is_python_module=False)
ops = torch.ops.parts


@torch.library.register_fake("parts::row_sums")
def _(x, extra=0, ignores_stream=False):
    return x.new_empty(x.shape[0])


torch.library.register_autograd(
    "parts::row_sums",
    lambda context, grad: (grad[:, None].expand(context.shape), None, None),
    setup_context=lambda ctx, inputs, output: setattr(ctx, "shape", inputs[0].shape),
)
