"""Building the library that gives one torch a `cuda` device. The guest runs `main`, in a process of its own."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.emulator.library import NATIVE, built, find_library, toolchain_identity
from warp2wave.emulator.tools import Tools
from warp2wave.harness.pytorch.guest.library import DEVICE_LIBRARY, SESSION, tell
from warp2wave.harness.pytorch.install import Torch

# Torch's own interfaces change with each release. Before these, ROCm's build had other names for all of them.
OLDEST, NEWEST = (2, 11), (2, 16)

_SOURCES = Path(__file__).with_name("device")
_EMPTY_LIBRARY = "libtorch_hip.so"  # extensions link both, and one can hold everything
_FLAGS = (
    *("-std=c++20", "-O1", "-w", "-fPIC", "-fvisibility-inlines-hidden", "-Wl,-Bsymbolic,-z,defs,-z,nodelete"),
    "-fclang-abi-compat=17",  # later ones mangle some of torch's templates unlike GCC
    *("-D__HIP_PLATFORM_AMD__", "-DHIPBLAS_V2", "-DC10_CUDA_BUILD_SHARED_LIBS"),
)
_ALLOCATOR_HEADER = "c10/hip/HIPCachingAllocator.h"
_PURE = re.compile(r"(?<=\))(\s*(?:const)?\s*)= 0;")
_REFUSING_BODY = r'\1{ emulated_torch::lacks(c10::str("CUDACachingAllocator::", __func__)); }'


def main(rocm: str, llvm: str, cache: str) -> None:
    """Reads a torch's folder from standard input, and prints what it must load, or else why it cannot."""
    torch, tools = Torch(Path(os.fsdecode(sys.stdin.buffer.read()))), Tools(Path(rocm), Path(llvm))
    try:
        if refusal := refusal_of(torch):
            raise UsageError(refusal)
        headers = torch.rocm_headers(SESSION)
        folder = _find(torch, headers, tools, Path(cache))
        answer = {
            "libraries": [str(folder / DEVICE_LIBRARY), str(folder / _EMPTY_LIBRARY)],
            "search_paths": {"CPATH": str(headers), "LIBRARY_PATH": str(folder)},
            "hip": _hip_version(tools),
        }
        json.dump(answer, sys.stdout)
    except (UsageError, OSError) as error:
        json.dump({"refusal": str(error)}, sys.stdout)


def refusal_of(torch: Torch) -> str | None:
    wanted = "the emulator takes torch {}.{} to {}.{}, built for the CPU or for CUDA".format(*OLDEST, *NEWEST)
    if torch.is_rocm:
        return f"{wanted}, and {torch.folder} is ROCm's own build, which needs a GPU"
    if not OLDEST <= tuple(map(int, re.findall(r"\d+", torch.version)[:2])) <= NEWEST:
        return f"{wanted}, and {torch.folder} is {torch.version}"
    return None


def _hip_version(tools: Tools) -> str:
    header = (tools.rocm / "include/hip/hip_version.h").read_text()
    return ".".join(re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header))


def _find(torch: Torch, headers: Path, tools: Tools, cache: Path) -> Path:
    def build(target: Path) -> None:
        tell(building=f"the `cuda` device, once for torch {torch.version}")
        libraries = find_library(tools, cache), torch.folder / "lib/libc10.so", torch.folder / "lib/libtorch_cpu.so"
        with tempfile.TemporaryDirectory() as scratch:
            folders = (f"-I{folder}" for folder in (scratch, headers, torch.headers, NATIVE))
            unit = _one_unit(headers, Path(scratch))
            _link(
                target / DEVICE_LIBRARY, tools, *_FLAGS, *folders, f"-idirafter{tools.rocm}/include", unit, *libraries
            )
        _link(target / _EMPTY_LIBRARY, tools, "-xc", os.devnull)

    context = toolchain_identity(tools) + torch.identity
    return built("torch", context, [*sorted(_SOURCES.iterdir()), Path(__file__)], cache, build)


def _link(library: Path, tools: Tools, *words: str | Path) -> None:
    tools.run("clang++", "-shared", *words, f"-Wl,-soname,{library.name}", "-o", library)


def _one_unit(headers: Path, scratch: Path) -> Path:
    """Beside it goes the allocator's header with a body for each pure function, so ours has only what it needs."""
    header, unit = scratch / _ALLOCATOR_HEADER, scratch / "unit.cpp"
    header.parent.mkdir(parents=True)
    header.write_text(_PURE.sub(_REFUSING_BODY, (headers / _ALLOCATOR_HEADER).read_text()))
    unit.write_text(
        "".join(f'#include "{path}"\n' for path in (_SOURCES / "device.h", *sorted(_SOURCES.glob("*.cpp"))))
    )
    return unit
