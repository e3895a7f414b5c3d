"""Building the library that gives one torch a `cuda` device. The guest runs `main`, in a process of its own."""

import json
import re
import sys
import tempfile
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.emulator.library import NATIVE, built, find_library, toolchain_identity
from warp2wave.emulator.tools import Tools
from warp2wave.harness.pytorch.guest.library import DEVICE_LIBRARY, tell
from warp2wave.harness.torch_install import Torch

# Torch's own interfaces change with each release. Before these, ROCm's build had other names for all of them.
OLDEST, NEWEST = (2, 11), (2, 14)

_SOURCES = Path(__file__).with_name("device")
_EMPTY_LIBRARY = "libtorch_hip.so"  # extensions link both, and one can hold everything
_FLAGS = (
    *(
        "-std=c++20",
        "-O1",
        "-w",
        "-shared",
        "-fPIC",
        "-fvisibility-inlines-hidden",
        "-Wl,-Bsymbolic,-z,defs,-z,nodelete",
    ),
    "-fclang-abi-compat=17",  # later ones mangle some of torch's templates unlike GCC
    *("-D__HIP_PLATFORM_AMD__", "-DHIPBLAS_V2", "-DC10_CUDA_BUILD_SHARED_LIBS"),
)
_ALLOCATOR_HEADER = "c10/hip/HIPCachingAllocator.h"
_PURE = re.compile(r"(?<=\))(\s*(?:const)?\s*)= 0;")


def main(rocm: str, llvm: str, cache: str) -> None:
    """Reads a torch's description from standard input, and prints what it must load, or else why it cannot."""
    asked, tools = json.load(sys.stdin), Tools(Path(rocm), Path(llvm))
    try:
        check_supported(asked["version"], is_rocm=bool(asked["hip"]))
        headers = Torch(Path(asked["folder"]), Path()).rocm_headers(Path(cache))
        folder = _find(Path(asked["folder"]), asked["version"], headers, tools, Path(cache))
        answer = {
            "libraries": [str(folder / DEVICE_LIBRARY), str(folder / _EMPTY_LIBRARY)],
            "search_paths": {"CPATH": str(headers), "LIBRARY_PATH": str(folder)},
            "hip": _hip_version(tools),
        }
        json.dump(answer, sys.stdout)
    except (UsageError, OSError) as error:
        json.dump({"refusal": str(error)}, sys.stdout)


def check_supported(version: str, is_rocm: bool) -> None:
    wanted = "torch {}.{} to {}.{}".format(*OLDEST, *NEWEST)
    if is_rocm:
        raise UsageError(
            f"torch {version} is ROCm's own build, which needs a GPU. The emulator takes {wanted}, for the CPU or CUDA"
        )
    if not OLDEST <= tuple(map(int, re.findall(r"\d+", version)[:2])) <= NEWEST:
        raise UsageError(f"the emulator takes {wanted}, and this Python has {version}")


def _hip_version(tools: Tools) -> str:
    header = (tools.rocm / "include/hip/hip_version.h").read_text()
    return ".".join(re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header))


def _find(torch: Path, version: str, headers: Path, tools: Tools, cache: Path) -> Path:
    sources = sorted(_SOURCES.iterdir())

    def build(target: Path) -> None:
        tell(building=f"the `cuda` device, once for torch {version}")
        with tempfile.TemporaryDirectory() as scratch:
            unit = _one_unit([path for path in sources if path.suffix == ".cpp"], headers, Path(scratch))
            folders = (scratch, headers, torch / "include", NATIVE)
            libraries = (find_library(tools, cache), *(torch / f"lib/lib{name}.so" for name in ("c10", "torch_cpu")))
            words = (
                *_FLAGS,
                *(f"-I{folder}" for folder in folders),
                f"-idirafter{tools.rocm / 'include'}",
                unit,
                *libraries,
            )
            tools.run("clang++", *words, f"-Wl,-soname,{DEVICE_LIBRARY}", "-o", target / DEVICE_LIBRARY)
        tools.run(
            "clang++", "-shared", "-xc", "/dev/null", f"-Wl,-soname,{_EMPTY_LIBRARY}", "-o", target / _EMPTY_LIBRARY
        )

    context = toolchain_identity(tools) + (torch / "version.py").read_text()
    return built("torch", context, [*sources, Path(__file__)], cache, build)


def _one_unit(sources: list[Path], headers: Path, scratch: Path) -> Path:
    """Beside it goes the allocator's header, with a body for each pure function, so that ours has only what it needs."""
    header, unit = scratch / _ALLOCATOR_HEADER, scratch / "unit.cpp"
    header.parent.mkdir(parents=True)
    refusal = r"\1{ emulated_torch::lacks(std::string(\"the allocator's \") + __func__); }".replace('\\"', '"')
    header.write_text(_PURE.sub(refusal, (headers / _ALLOCATOR_HEADER).read_text()))
    unit.write_text("".join(f'#include "{path}"\n' for path in (_SOURCES / "device.h", *sources)))
    return unit
