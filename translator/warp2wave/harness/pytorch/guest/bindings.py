"""The part of `torch._C` that only a GPU's build has. On top of it, `torch.cuda` runs as it is."""

from __future__ import annotations

import ctypes
import functools
import importlib
import json
import os
import re
import types
import uuid
from collections.abc import Callable
from typing import Any

from . import graphs, memory, streams
from .absences import BackendAbsentError
from .library import function, hip

_GPU_ONLY = re.compile(r"_cuda_[a-z]|_nccl_|_(?:scatter|gather|broadcast)(?:_out|_coalesced)?$")
_CUDART_CALLS = ("HostRegister", "HostUnregister", "StreamDestroy")


def bind(core: Any) -> None:
    for name in filter(_GPU_ONLY.match, dir(core)):  # those of a CUDA build would call NVIDIA's driver
        delattr(core, name)
    core.__getattr__ = _lacking
    core._cudnn = None
    core._jit_override_can_fuse_on_gpu(False)  # TorchScript would compile for the GPU
    for bindings in (_device, streams.bindings, graphs.bindings, memory.bindings):
        vars(core).update(bindings(core))


@functools.cache
def _lacking(name: str) -> Callable[..., None]:
    if not _GPU_ONLY.match(name):
        raise AttributeError(f"module 'torch._C' has no attribute {name!r}")

    def refuse(*_: object, **__: object) -> None:
        raise BackendAbsentError(f"torch._C.{name}")

    return refuse


def _device(core: Any) -> dict[str, object]:
    def exchange_device(index: int) -> int:
        hip("hipSetDevice", max(index, 0))
        return min(index, 0)

    started_in: list[int] = []  # the process; a fork cannot use the GPU

    def start() -> None:
        started_in.append(os.getpid())
        cuda: Any = importlib.import_module("torch.cuda")
        generator = core.Generator("cuda")
        function("share_default_generator", None, ctypes.c_void_p)(generator._cdata)
        cuda.default_generators = (generator,)
        cuda._get_device_properties = lambda _: DeviceProperties()

    return {
        "_has_cuda": True,
        "_has_cudnn": False,
        "_has_cusparselt": False,
        "_has_magma": False,
        "_cudart": _runtime_calls(core),
        "_nvtx": types.SimpleNamespace(
            **dict.fromkeys(("rangePushA", "rangePop", "rangeStartA", "rangeEnd", "markA"), lambda *_: 0)
        ),
        "_CudaDeviceProperties": DeviceProperties,
        "_cuda_init": start,
        "_cuda_isInBadFork": lambda: started_in not in ([], [os.getpid()]),
        "_cuda_getDeviceCount": lambda: int(_is_visible()),
        "_cuda_getDevice": lambda: 0,
        "_cuda_setDevice": exchange_device,
        "_cuda_exchangeDevice": exchange_device,
        "_cuda_maybeExchangeDevice": lambda index: exchange_device(index),  # torch.compile wants the two to differ
        "_cuda_hasPrimaryContext": lambda _: True,
        "_cuda_canDeviceAccessPeer": lambda *_: False,
        "_cuda_getArchFlags": lambda: DeviceProperties().gcnArchName.partition(":")[0],
        "_cuda_synchronize": lambda: core._accelerator_synchronizeDevice(0),
        "_cuda_getCurrentBlasHandle": function("blas_handle", ctypes.c_void_p),
        "_cuda_get_sync_debug_mode": lambda: 0,
        "_cuda_get_cudnn_benchmark_limit": lambda: 0,
        # There is nothing for these to change: no work overlaps, and no library has a cache.
        **dict.fromkeys(
            ("_cuda_sleep", "_cuda_clearCublasWorkspaces", "_cuda_ipc_collect", "_cuda_set_cudnn_benchmark_limit"),
            lambda *_: None,
        ),
    }


def _is_visible() -> bool:
    """A test may start a process with no GPU."""
    lists = (os.environ.get(f"{maker}_VISIBLE_DEVICES") for maker in ("CUDA", "HIP", "ROCR"))
    return not {"", "-1"} & set(lists)


class DeviceProperties(types.SimpleNamespace):
    def __init__(self) -> None:
        super().__init__(**json.loads(function("describe_device", ctypes.c_char_p)()), uuid=uuid.UUID(int=0))


def _runtime_calls(core: Any) -> types.ModuleType:
    """Those that programs use. Each takes addresses and sizes, and raises in the place of returning an error."""

    def call(name: str) -> Callable[..., int]:
        def run(*arguments: int) -> int:
            hip(f"hip{name}", *map(ctypes.c_size_t, arguments))
            return 0

        return run

    module = types.ModuleType("torch._C._cudart")
    vars(module).update(
        {f"cuda{name}": call(name) for name in _CUDART_CALLS},
        cudaError=types.SimpleNamespace(success=0),
        cudaMemGetInfo=core._accelerator_getMemoryInfo,
        cudaProfilerStart=lambda: 0,
        cudaProfilerStop=lambda: 0,
    )
    return module
