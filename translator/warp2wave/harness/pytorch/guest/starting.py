"""Waiting for torch to be imported. Python runs this as it starts, so it must cost next to nothing."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# The function of ours that each module is handed to, once it has run.
_ADAPTERS = {
    "torch._C": ("bindings", "bind"),
    "torch.storage": ("memory", "adapt_storage"),
    "torch.utils._triton": ("absences", "hide_triton"),
    "torch.utils.cpp_extension": ("building", "adapt_builder"),
    "torch.utils.hipify.hipify_python": ("hipified", "adapt_hipify"),
    "triton.runtime.driver": ("absences", "disable_driver"),
}


def _call(module: str, function: str, *arguments: object) -> None:
    getattr(importlib.import_module(f".{module}", __package__), function)(*arguments)


class _Watcher:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _ADAPTERS else None
        if spec is None or spec.loader is None:
            return None
        create, run = spec.loader.create_module, spec.loader.exec_module

        def create_with_device(spec: ModuleSpec) -> ModuleType | None:
            if name == "torch._C":
                _call("library", "install")
            return create(spec)

        def run_and_adapt(module: ModuleType) -> None:
            run(module)
            _call(*_ADAPTERS[name], module)

        vars(spec.loader).update(create_module=create_with_device, exec_module=run_and_adapt)
        return spec


def start(own_folder: str) -> None:
    """Called by our `sitecustomize`, which lies in `own_folder` and hides any other."""
    sys.meta_path.insert(0, _Watcher())
    others = [entry for entry in sys.path if os.path.abspath(entry) != own_folder]  # noqa: PTH100  pathlib is slow to import
    if (hidden := importlib.machinery.PathFinder.find_spec("sitecustomize", others)) and hidden.loader:
        sys.modules[hidden.name] = importlib.util.module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules[hidden.name])
