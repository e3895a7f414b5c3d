"""Torch's own operators and `torch.cuda`, on the emulated device. The expected behaviour is that of torch's manual."""

import copy
import io

import pytest
import torch
import torch.nn.functional as F
from torch import nn


def test_the_device():
    properties = torch.cuda.get_device_properties(0)
    assert (torch.cuda.device_count(), torch.version.cuda) == (1, None)
    assert (properties.warp_size, properties.multi_processor_count) == (64, 304)
    assert torch.accelerator.current_accelerator().type == "cuda"
    with pytest.raises(RuntimeError, match="invalid device"):
        torch.ones(1, device="cuda:1")


def test_views_share_memory_and_copies_do_not():
    host = torch.arange(12.0).view(3, 4)
    x = host.cuda()
    x.t()[1].zero_()
    x.view(-1)[::5] += 100
    assert x.cpu().tolist() == [[100, 0, 2, 3], [4, 100, 6, 7], [8, 0, 110, 11]]
    assert host.sum() == 66
    assert x.t().stride() == (1, 4)
    assert x[[2, 0], torch.tensor([0, 3])].tolist() == [8, 3]
    assert x[x > 100].tolist() == [110]


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this torch has no TorchScript")
def test_torchscript():
    def raised(x: torch.Tensor):
        x[x < 1] = 1
        return x * 2 + 1

    scripted = torch.jit.script(raised)
    assert [scripted(torch.arange(3.0, device="cuda")).tolist() for _ in range(4)] == [[3, 3, 5]] * 4


def test_outputs_and_storages_grow():
    out = torch.empty(0, device="cuda")
    assert torch.add(torch.ones(3, device="cuda"), 2, out=out) is out
    assert out.resize_(5)[:3].tolist() == [3, 3, 3]
    out.untyped_storage().resize_(400)
    assert (out.untyped_storage().nbytes(), out[:3].sum().item()) == (400, 9)
    assert out.set_().is_cuda


def test_new_memory_is_not_zero():
    assert torch.empty(4, dtype=torch.int32, device="cuda").tolist() == [0xDEADBEEF - 2**32] * 4


def test_devices_do_not_mix():
    x = torch.ones(3, device="cuda")
    assert (x * torch.tensor(2.0)).tolist() == [2, 2, 2]
    for mistake in (lambda: x + torch.ones(3), lambda: torch.tensor(1.0).add_(x[0])):
        with pytest.raises(RuntimeError, match="same device"):
            mistake()
    with pytest.raises(TypeError):
        x.numpy()


def test_only_atens_operators_fall_back():
    torch.library.define("host_only::twice", "(Tensor x) -> Tensor")
    torch.library.impl("host_only::twice", "cpu", lambda x: 2 * x)
    with pytest.raises(NotImplementedError, match="'CUDA' backend"):
        torch.ops.host_only.twice(torch.ones(1, device="cuda"))


def test_generators():
    def draw(**options):
        return torch.rand(4, device="cuda", **options).tolist() + F.dropout(torch.ones(32, device="cuda")).tolist()

    torch.manual_seed(1)
    hosts = torch.get_rng_state()
    first, state, second = draw(), torch.cuda.get_rng_state(), draw()
    assert first != second
    assert torch.equal(hosts, torch.get_rng_state())
    torch.cuda.set_rng_state(state)
    assert draw() == second
    torch.cuda.manual_seed(1)
    assert (draw(), torch.cuda.initial_seed()) == (first, 1)
    assert draw(generator=torch.Generator("cuda").manual_seed(1))[:4] == first[:4]
    with pytest.raises(RuntimeError, match="device type for generator"):
        draw(generator=torch.Generator())


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.image = nn.Sequential(nn.Conv2d(4, 4, 3, groups=4), nn.BatchNorm2d(4), nn.MaxPool2d(2), nn.Flatten(2))
        self.words = nn.Sequential(nn.LayerNorm(9), nn.RMSNorm(9), nn.Linear(9, 8))

    def forward(self, images):
        words = self.words(self.image(images))[None]
        return F.scaled_dot_product_attention(words, words, words, is_causal=True).softmax(-1).square().sum()


def test_training_matches_the_cpu():
    torch.manual_seed(0)
    models, images = [model := Network(), copy.deepcopy(copy.deepcopy(model).cuda())], torch.randn(2, 4, 8, 8)
    for model in models:
        model(images.to(next(model.parameters()).device)).backward()
        torch.optim.SGD(model.parameters(), 0.1, momentum=0.9).step()
    torch.testing.assert_close(*(model.state_dict() for model in models), check_device=False, rtol=1e-4, atol=1e-4)


def test_autocast_and_its_scaler():
    model, scaler = Network().cuda(), torch.amp.GradScaler("cuda", init_scale=4)
    optimiser, before = torch.optim.AdamW(model.parameters()), model.words[2].weight.clone()
    with torch.autocast("cuda"):
        assert model.words(torch.ones(9, device="cuda")).dtype == torch.half
        loss = model(torch.randn(2, 4, 8, 8, device="cuda"))
    scaler.scale(loss).backward()
    scaler.step(optimiser)
    assert loss.dtype == torch.float32
    assert not torch.equal(before, model.words[2].weight)


def test_halves_are_summed_as_floats_and_have_every_operator():
    ones = torch.ones(1, 1, 4096, device="cuda", dtype=torch.half)
    assert F.conv1d(ones, ones).item() == (ones[0] @ ones[0].T).item() == 4096
    assert F.avg_pool3d(ones.view(1, 16, 16, 16), 16).item() == 1
    assert torch.fft.rfft(ones)[0, 0, 0].real == 4096
    assert ones.softmax(-1, dtype=torch.float32)[0, 0, 0] == 2**-12
    normalised, mean, _ = torch.native_layer_norm(ones.requires_grad_(), [4096], ones[0, 0], None, 1e-5)
    assert (mean.dtype, torch.autograd.grad(normalised.sum(), ones)[0].dtype) == (torch.float32, torch.half)
    with pytest.raises(RuntimeError):
        ones[0] @ ones[0].T.float()


def test_what_would_choose_a_gpus_library():
    scores, lengths = torch.zeros(2, 1, 2, device="cuda").log_softmax(2), torch.ones(1, dtype=torch.long)
    loss = F.ctc_loss(scores, torch.ones(1, 1, dtype=torch.long, device="cuda"), 2 * lengths, lengths)
    assert loss.exp().item() == pytest.approx(4 / 3)
    assert torch.backends.cudnn.version() is None


def test_saving_and_loading():
    torch.save({"x": torch.arange(3, device="cuda")}, file := io.BytesIO())
    loaded = torch.load(io.BytesIO(file.getvalue()))["x"]
    assert (loaded.is_cuda, loaded.tolist()) == (True, [0, 1, 2])


def test_streams_events_and_pinned_memory():
    side, host = torch.cuda.Stream(priority=-1), torch.arange(4.0).pin_memory()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in "se")
    start.record()
    side.wait_event(start)
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() == side != torch.cuda.default_stream()
        x = host.to("cuda", non_blocking=True) * 2
    torch.cuda.current_stream().wait_stream(side)
    x.record_stream(torch.cuda.current_stream())
    back = (x + 1).to("cpu", non_blocking=True)
    del x
    end.record()
    end.synchronize()
    assert (back.tolist(), back.is_pinned(), torch.ones(1).is_pinned()) == ([1, 3, 5, 7], True, False)
    assert (side.priority, side.query(), start.elapsed_time(end) > 0) == (-1, True, True)


def test_memory_statistics():
    torch.cuda.reset_peak_memory_stats()
    before, (free, total) = torch.cuda.memory_allocated(), torch.cuda.mem_get_info()
    x = torch.empty(1000, device="cuda")
    assert (torch.cuda.memory_allocated() - before, free - torch.cuda.mem_get_info()[0]) == (4096, 4000)
    del x
    assert (torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()) == (before, before + 4096)
    assert "Allocated memory" in torch.cuda.memory_summary()
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(total, device="cuda")
    with pytest.raises(RuntimeError, match="out of memory"):
        torch.cuda.caching_allocator_alloc(1 << 50)
    with pytest.raises(NotImplementedError, match="the emulator lacks"):
        torch.cuda.memory_snapshot()


def test_a_graph_runs_only_when_it_is_replayed():
    x, count = torch.ones(2, 2, device="cuda"), torch.zeros((), device="cuda")
    rows, step = torch.tensor([1, 0], device="cuda"), torch.tensor(1.0)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        assert torch.cuda.is_current_stream_capturing()
        count += step
        y, noise = (x @ x)[rows + 0].max(0).values + count, torch.rand(2, device="cuda")
    step += 100
    assert count == 0
    graph.replay()
    earlier = noise.clone()
    x.fill_(2)
    graph.replay()
    assert y.tolist() == [10, 10]
    assert not torch.equal(noise, earlier)


def test_a_capture_cannot_wait():
    x = torch.ones(1, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        graph = torch.cuda.CUDAGraph()
        graph.capture_begin()
        with pytest.raises(RuntimeError, match="captur"):
            x.item()
        graph.capture_end()


def test_graphed_training():
    layer, x = nn.Linear(4, 2).cuda(), torch.randn(3, 4, device="cuda")
    torch.cuda.make_graphed_callables(layer, (torch.zeros_like(x),))(x).sum().backward()
    torch.testing.assert_close(layer.weight.grad, x.sum(0).expand(2, 4))
