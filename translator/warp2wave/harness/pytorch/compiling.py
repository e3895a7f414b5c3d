"""Compiling the sources of a PyTorch extension as ROCm's torch would: after its hipify, and with its macros."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from warp2wave.builds.torch_calls import STAND_IN
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.pytorch.guest.hipified import keep_places
from warp2wave.harness.pytorch.install import find_torch
from warp2wave.meaning.torch import includes_torch
from warp2wave.pipeline.translation import Translation

TORCH_MISSING = "torch-missing"
_MACROS = ("USE_ROCM=1", "HIPBLAS_V2", "TORCH_API_INCLUDE_EXTENSION_H", "TORCH_EXTENSION_NAME=extension")
_DEVICE_MACROS = ("__HIP_PLATFORM_AMD__=1", "CUDA_HAS_FP16=1", "HIP_ENABLE_WARP_SYNC_BUILTINS=1")
# Each holds unless the build script names it, which a script does in order to be rid of it.
_HALF_MACROS = {
    "__HIP_NO_HALF_OPERATORS__=1": re.compile(rb"__(?:CUDA|HIP)_NO_HALF2?_OPERATORS__"),
    "__HIP_NO_HALF_CONVERSIONS__=1": re.compile(rb"__(?:CUDA|HIP)_NO_HALF_CONVERSIONS__"),
}


class ExtensionSource(NamedTuple):
    file: Path
    flags: Sequence[str]  # these follow the usual ones


@dataclass(frozen=True)
class Extension:
    sources: Mapping[str, ExtensionSource] = field(default_factory=dict)
    blocked: Mapping[str, Finding] = field(default_factory=dict)  # sources that cannot be given to hipcc


def prepare_extension(port: PortFolder, units: Sequence[str]) -> Extension:
    project, scripts = port.translation.project, _scripts(port.translation)
    needy = [path for path in units if any(includes_torch(project, each) for each in project.index.closure(path))]
    named = [path for path in units if any(Path(path).name.encode() in script for script in scripts)]
    paths = sorted({*needy, *named})
    if not paths:
        return Extension()
    if not (torch := find_torch()):
        return Extension(blocked={path: _torch_missing(port.translation, path) for path in needy})
    hipified = torch.hipify(port.path, [port.path / path for path in paths], _include_dirs(port, paths))
    for original, copy in hipified.moved.items():
        keep_places(Path(original), Path(copy))
    common = [f"-std={torch.standard}", *(f"-isystem{folder}" for folder in torch.include_folders(port.path))]
    halves = [macro for macro, mention in _HALF_MACROS.items() if not any(map(mention.search, scripts))]
    sources, blocked = {}, {}
    for path in paths:
        whole = str(port.path / path)
        macros = [*_MACROS, *((*_DEVICE_MACROS, *halves) if project.is_device_source(path) else ())]
        if failure := hipified.failures.get(whole):
            message, help = f"torch's hipify fails on this file ({failure})", "simplify its launches; save it as UTF-8"
            blocked[path] = port.finding((path, 1), "compile-error", message, help)
        else:
            flags = [*common, *(f"-D{each}" for each in macros)]
            sources[path] = ExtensionSource(Path(hipified.moved[whole]), flags)
    return Extension(sources, blocked)


def _scripts(translation: Translation) -> list[bytes]:
    paths = (path for path, result in translation.build_files.items() if f"{STAND_IN}.py" in result.needs)
    return [(translation.project.tree.root / path).read_bytes() for path in paths]


def _include_dirs(port: PortFolder, paths: Sequence[str]) -> list[Path]:
    """With the folders in which headers were found by their names alone."""
    index, folders = port.translation.project.index, set()
    for includer in {each for path in paths for each in index.closure(path)}:
        for header in index.outlines[includer].headers:
            target = index.found[includer][header.offset].path
            if target and f"/{target}".endswith(f"/{header.item.name}"):
                folders.add(port.path / target.removesuffix(header.item.name))
    return sorted(folders)


def _torch_missing(translation: Translation, path: str) -> Finding:
    message = "this file needs torch's headers, and no torch was found, so it was not compiled"
    help = "install any build of torch, the CPU one will do, for warp2wave's Python or the `python` on PATH"
    return about_file(translation.project.tree.shown(path), TORCH_MISSING, message, help, Severity.WARNING)
