"""Torch's memory statistics and storages, which ask for CUDA's allocator by name."""

from __future__ import annotations

import ctypes
import importlib
from typing import Any

from .library import function

_COUNTS = ("allocation", "segment", "active", "inactive_split")
_SIZES = ("allocated_bytes", "reserved_bytes", "active_bytes", "inactive_split_bytes", "requested_bytes")


def _statistics(common: dict[str, Any]) -> dict[str, Any]:
    """With every row that CUDA's have. The common ones count the blocks only in bytes."""
    nothing = dict.fromkeys(("current", "peak", "allocated", "freed"), 0)
    by_pool = dict.fromkeys(("all", "small_pool", "large_pool"), nothing)
    rows = {
        **dict.fromkeys((*_COUNTS, *_SIZES), by_pool),
        "oversize_allocations": nothing,
        "oversize_segments": nothing,
    }
    return {**rows, **common}


def adapt_storage(module: Any) -> None:
    """A build for the CPU can neither make nor resize a device's storage."""
    storage, torch = module.UntypedStorage, importlib.import_module("torch")
    make, resize = storage.__new__, storage.resize_

    def make_anywhere(cls: type, *arguments: Any, device: Any = None, **options: Any) -> Any:
        if device is None or torch.device(device).type != "cuda":
            return make(cls, *arguments, **options, **({} if device is None else {"device": device}))
        given = arguments[0] if arguments else 0
        maker = torch.empty if isinstance(given, int) else torch.tensor
        with torch._C._DisableTorchDispatch():
            return maker(given, dtype=torch.uint8, device=device).untyped_storage()

    def resize_anywhere(self: Any, size: int) -> Any:
        if self.device.type != "cuda":
            return resize(self, size)
        function("resize_storage", None, ctypes.c_void_p, ctypes.c_size_t)(self._cdata, size)
        return self

    storage.__new__, storage.resize_ = staticmethod(make_anywhere), resize_anywhere


def bindings(core: Any) -> dict[str, object]:
    return {
        "_cuda_memoryStats": lambda device: _statistics(core._accelerator_getDeviceStats(device)),
        "_cuda_resetPeakMemoryStats": core._accelerator_resetPeakStats,
        "_cuda_resetAccumulatedMemoryStats": core._accelerator_resetAccumulatedStats,
        "_cuda_emptyCache": core._accelerator_emptyCache,
        "_host_emptyCache": lambda: None,
        "_cuda_getAllocatorBackend": lambda: "native",
        "_cuda_isHistoryEnabled": lambda: False,
        "_cuda_cudaCachingAllocator_raw_alloc": function("allocate", ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t),
        "_cuda_cudaCachingAllocator_raw_delete": function("free", None, ctypes.c_size_t),
    }
