"""The bases of `torch.cuda.Stream` and `Event`, made from the classes that torch has for every device."""

from __future__ import annotations

import ctypes
from typing import Any

from .library import function, hip

_CUDA = 1  # the device type's number


def current_stream() -> int:
    return function("current_stream", ctypes.c_size_t)()  # type: ignore[no-any-return]


class _Stream:
    """It is put in front of `torch.Stream`."""

    stream_id: int

    def __new__(cls, priority: int = 0, stream_id: int | None = None, stream_ptr: int | None = None, **_: int) -> Any:
        handle = stream_ptr if stream_id is None else stream_id
        make: Any = super().__new__
        return make(cls, "cuda:0", priority=priority) if handle is None else make(cls, handle, 0, _CUDA)

    @property
    def cuda_stream(self) -> int:
        return self.stream_id

    @property
    def priority(self) -> int:
        priority = ctypes.c_int()
        hip("hipStreamGetPriority", ctypes.c_void_p(self.stream_id), ctypes.byref(priority))
        return priority.value

    @staticmethod
    def priority_range() -> tuple[int, int]:
        return 0, -1


class _Event:
    """It is put in front of `torch.Event`."""

    event_id: int

    def __new__(cls, enable_timing: bool = False, **_: bool) -> Any:
        make: Any = super().__new__
        return make(cls, "cuda", enable_timing=enable_timing)

    @property
    def cuda_event(self) -> int:
        return self.event_id

    def elapsed_time(self, end: Any) -> float:
        """The base's own refuses a subclass."""
        if not self.event_id or not end.event_id:
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        milliseconds = ctypes.c_float()
        hip("hipEventElapsedTime", ctypes.byref(milliseconds), *map(ctypes.c_void_p, (self.event_id, end.event_id)))
        return milliseconds.value


def bindings(core: Any) -> dict[str, object]:
    return {
        "_CudaStreamBase": type("_CudaStreamBase", (_Stream, core.Stream), {}),
        "_CudaEventBase": type("_CudaEventBase", (_Event, core.Event), {}),
        "_cuda_getCurrentRawStream": lambda _: current_stream(),
        "_cuda_getCurrentStream": lambda _: (current_stream(), 0, _CUDA),
        "_cuda_getDefaultStream": lambda _: (0, 0, _CUDA),
        "_cuda_getStreamFromExternal": lambda handle, _: (handle, 0, _CUDA),
        "_cuda_setStream": lambda stream_id, **_: function("set_stream", None, ctypes.c_size_t)(stream_id),
    }
