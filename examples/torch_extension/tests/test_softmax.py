import pytest
import torch
from row_softmax import softmax


@pytest.mark.parametrize("dtype", [torch.float32, torch.half])
@pytest.mark.parametrize("shape", [(1, 1), (7, 100), (64, 513)])
def test_it_agrees_with_torch(shape, dtype):
    rows = torch.randn(shape, device="cuda", dtype=dtype)
    torch.testing.assert_close(softmax(rows), rows.softmax(1))


def test_it_is_a_proper_operator():
    torch.library.opcheck(softmax.default, (torch.randn(5, 40, device="cuda"),))
