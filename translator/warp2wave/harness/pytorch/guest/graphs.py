"""The base of `torch.cuda.CUDAGraph`, on the emulator's own graphs."""

from __future__ import annotations

import ctypes
import itertools
import weakref
from typing import Any

from .library import function, hip
from .streams import current_stream

PoolHandle = tuple[int, int]

_CAPTURE_MODES = ("global", "thread_local", "relaxed")
_numbers = itertools.count(1)


def _current_capture() -> int:
    return function("current_capture", ctypes.c_ulonglong)()  # type: ignore[no-any-return]


def _new_pool_handle() -> PoolHandle:
    return 0, next(_numbers)


class _Pool:
    """What graphs allocated. One may use the memory of another in its pool, so that lasts until all are gone."""

    def __init__(self, handle: PoolHandle) -> None:
        self.handle = handle

    def keep(self, capture: int) -> None:
        weakref.finalize(self, function("forget_capture", None, ctypes.c_ulonglong), capture).atexit = False


_pools: weakref.WeakValueDictionary[PoolHandle, _Pool] = weakref.WeakValueDictionary()


class GraphBase:
    _pool: _Pool | None = None
    _graph = _executable = _stream = 0

    def __new__(cls, *_: object, **__: object) -> Any:
        return super().__new__(cls)

    def __init__(self, *_: object, **__: object) -> None:
        """The options save memory on a GPU."""

    def capture_begin(self, pool: PoolHandle | None = None, capture_error_mode: str = "global", **_: object) -> None:
        if self._graph:
            raise RuntimeError("This CUDAGraph already owns a captured graph. To capture again, create a new one.")
        self._stream = current_stream()
        if not self._stream:
            raise RuntimeError("CUDA graphs must be captured on a non-default stream.")
        hip("hipStreamBeginCapture", ctypes.c_void_p(self._stream), _CAPTURE_MODES.index(capture_error_mode))
        handle = pool or _new_pool_handle()
        self._pool = _pools.setdefault(handle, _Pool(handle))
        self._pool.keep(_current_capture())

    def capture_end(self) -> None:
        graph = ctypes.c_void_p()
        hip("hipStreamEndCapture", ctypes.c_void_p(self._stream), ctypes.byref(graph))
        self._graph = self._owned(graph, "hipGraphDestroy")

    # From 2.14, torch ends a capture in two steps.
    capture_end_pre = capture_end

    def capture_end_post(self) -> None:
        """The first has done all."""

    def instantiate(self) -> None:
        executable, graph = ctypes.c_void_p(), ctypes.c_void_p(self.raw_cuda_graph())
        hip("hipGraphInstantiateWithFlags", ctypes.byref(executable), graph, ctypes.c_ulonglong(0))
        self._executable = self._owned(executable, "hipGraphExecDestroy")

    def replay(self) -> None:
        hip("hipGraphLaunch", ctypes.c_void_p(self.raw_cuda_graph_exec()), ctypes.c_void_p(current_stream()))

    def reset(self) -> None:
        self._pool, self._graph, self._executable = None, 0, 0

    def pool(self) -> PoolHandle:
        self.raw_cuda_graph()
        assert self._pool
        return self._pool.handle

    def pools(self) -> list[PoolHandle]:
        return [GraphBase.pool(self)]

    @property
    def _has_graph_exec(self) -> bool:
        return bool(self._executable)

    def _get_rng_state_buffers(self) -> list[object]:
        return []

    def raw_cuda_graph(self) -> int:
        if not self._graph:
            raise RuntimeError("This CUDAGraph has no successful capture.")
        return self._graph

    def raw_cuda_graph_exec(self) -> int:
        if not self._executable:
            GraphBase.instantiate(self)
        return self._executable

    def register_generator_state(self, generator: object) -> None:
        """Every generator moves on with each replay, unasked."""

    def _owned(self, handle: ctypes.c_void_p, destroy: str) -> int:
        weakref.finalize(self, hip, destroy, handle).atexit = False
        return handle.value or 0


def bindings(core: Any) -> dict[str, object]:
    return {
        "_CUDAGraph": GraphBase,
        "_graph_pool_handle": _new_pool_handle,
        "_cuda_isCurrentStreamCapturing": lambda: bool(_current_capture()),
    }
