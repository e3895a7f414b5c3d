"""Backends that the emulator lacks, and telling a failure that is due to one from the extension's own."""

from __future__ import annotations

import importlib.machinery
import re
import sys
import types
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

NOT_RUN = "not run: the emulator lacks "

_PACKAGES = {
    "triton": "Triton",
    "cupy": "CuPy",
    "pycuda": "PyCUDA",
    "pynvml": "NVML",
    "amdsmi": "AMD SMI",
    "cutlass": "CUTLASS's DSL",
}
_SIGNS = re.compile(
    r"the emulator lacks (?P<named>.+)"
    r"|Could not run '(?P<operator>aten::[\w.]+)' with arguments from the '\w+CUDA' backend"
    r"|Distributed package doesn't have (?P<collectives>NCCL)"
)


class BackendAbsentError(NotImplementedError):
    def __init__(self, what: str) -> None:
        super().__init__(what if what.startswith("the emulator lacks") else f"the emulator lacks {what}")


def absent_backend(error: BaseException | None) -> str | None:
    """What this error, or one that caused it, comes from."""
    for _ in range(20):
        if error is None or isinstance(error, AssertionError):
            return None
        if isinstance(error, ModuleNotFoundError) and error.name in _PACKAGES:
            return _PACKAGES[error.name]
        if type(error).__name__ == "TritonMissing":
            return "Triton"
        if match := _SIGNS.search(str(error)):
            return match["named"] or match["operator"] or match["collectives"]
        # Not its context: a fallback for a missing package may fail by its own fault.
        error = error.__cause__ or getattr(error, "inner_exception", None)
    return None


def hide_triton(module: Any) -> None:
    """Its kernels would pass for the extension's."""
    module.has_triton = lambda *_, **__: False


def disable_driver(module: Any) -> None:
    def refuse() -> None:
        raise BackendAbsentError("Triton")

    module._create_driver = refuse


class _StandIn(types.ModuleType):
    """Triton and all that is in it, for a module that defines kernels. Only using one fails."""

    is_importing = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.__path__ = []

    def __getattr__(self, name: str) -> _StandIn:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __getitem__(self, _: object) -> _StandIn:
        return self

    def __call__(self, *_: object, **__: object) -> _StandIn:
        if not _StandIn.is_importing:
            raise BackendAbsentError("Triton")
        return self


class _StandInFinder:
    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if name.partition(".")[0] == "triton" else None  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> _StandIn:
        return _StandIn(spec.name)

    def exec_module(self, module: _StandIn) -> None:
        """There is nothing to run."""


@contextmanager
def triton_stood_in() -> Iterator[None]:
    """Only for a while, since code that can do without Triton must go on doing so. That includes torch's."""
    importlib.import_module("torch._dynamo")
    finder: Any = _StandInFinder()
    sys.meta_path.insert(0, finder)
    _StandIn.is_importing = True
    try:
        yield
    finally:
        _StandIn.is_importing = False
        sys.meta_path.remove(finder)
        for name in [name for name, module in sys.modules.items() if isinstance(module, _StandIn)]:
            del sys.modules[name]
