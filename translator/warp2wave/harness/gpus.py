"""The GPUs and NVIDIA's compiler on this machine."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

AMD_DRIVER = Path("/dev/kfd")
AMD_TOPOLOGY = Path("/sys/class/kfd/kfd/topology/nodes")


@dataclass(frozen=True)
class NvidiaGpu:
    name: str
    capability: int


def amd_gpus() -> list[str]:
    """Their targets, such as gfx942. The driver gives that one as 90402."""
    targets = []
    for path in sorted(AMD_TOPOLOGY.glob("*/properties")) if os.access(AMD_DRIVER, os.R_OK | os.W_OK) else ():
        with suppress(OSError):  # a container hides the GPUs that it was not given
            if match := re.search(r"^gfx_target_version (\d+)(\d\d)(\d\d)$", path.read_text(), re.MULTILINE):
                targets.append(f"gfx{match[1]}{int(match[2]):x}{int(match[3]):x}")
    return targets


def nvidia_gpu(launcher: Sequence[str] = ()) -> NvidiaGpu | None:
    """The first one that a launched command would see."""
    printed = _printed([*launcher, "nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader"])
    match = re.search(r"^(.+), (\d+)\.(\d)\s*$", printed, re.MULTILINE)
    return NvidiaGpu(match[1], int(match[2] + match[3])) if match else None


def find_nvcc() -> Path | None:
    """The first nvcc on PATH, under CUDA_HOME or CUDA_PATH, or in /usr/local/cuda."""
    roots = filter(None, (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"))
    found = (shutil.which("nvcc", path=path) for path in (None, *(str(Path(root, "bin")) for root in roots)))
    return next((Path(each).absolute() for each in found if each), None)


def nvcc_version(nvcc: Path) -> str:
    match = re.search(r"release (\d+\.\d+)", _printed([str(nvcc), "--version"]))
    return match[1] if match else "unknown"


def _printed(words: list[str]) -> str:
    try:
        return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace").stdout
    except OSError:
        return ""
