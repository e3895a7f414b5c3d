"""Finding hipcc."""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.resources import TEMPLATES

OLDEST_HIP = (6, 2)
DEFAULT_HIP = "7.2"
HOW_TO_GET_HIPCC = "run `warp2wave toolchain`, or install ROCm 6.2 or newer and put hipcc on PATH or set ROCM_PATH"


@dataclass(frozen=True)
class Toolchain:
    hipcc: Path  # what to run, which may be only a launcher outside ROCm's folder

    @cached_property
    def root(self) -> Path:
        return Path(_rocm_path("--of", self.hipcc))

    def version(self) -> tuple[int, int] | None:
        """HIP's major and minor version, or None if hipcc does not run."""
        try:
            done = subprocess.run([self.hipcc, "--version"], capture_output=True, text=True, errors="replace")
        except OSError:
            return None
        match = re.search(r"HIP version: (\d+)\.(\d+)", done.stdout)
        return (int(match[1]), int(match[2])) if match else None

    def llvm_folder(self) -> Path:
        """Where the clang that hipcc drives is, with LLVM's other programs."""
        usual = (os.environ.get("HIP_CLANG_PATH"), self.root / "llvm/bin", self.root / "lib/llvm/bin")
        if folder := next((Path(place) for place in usual if place and Path(place, "clang++").exists()), None):
            return folder
        done = subprocess.run([self.hipcc, "--version"], capture_output=True, text=True, errors="replace")
        if match := re.search(r"^InstalledDir: (.+)", done.stdout, re.MULTILINE):
            return Path(match[1])
        raise UsageError(f"cannot find the clang of {self.hipcc}: set HIP_CLANG_PATH to its folder")

    def is_supported(self) -> bool:
        return (self.version() or (0, 0)) >= OLDEST_HIP


def find_toolchain() -> Toolchain | None:
    """The first hipcc on PATH, under ROCM_PATH, in /opt/rocm or from `warp2wave toolchain`."""
    hipcc = _rocm_path("--hipcc")
    return Toolchain(Path(hipcc)) if hipcc else None


def require_toolchain() -> Toolchain:
    if toolchain := find_toolchain():
        return toolchain
    raise UsageError(f"this needs hipcc: {HOW_TO_GET_HIPCC}")


def fetched_folder(hip: str) -> Path:
    """Where `warp2wave toolchain` puts that version, unless it is told otherwise."""
    return _default_link().with_name(f"rocm-{hip}")


def make_default(root: Path) -> None:
    link = _default_link()
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.resolve() != root:
        draft = link.with_name(f".rocm-{os.getpid()}")
        draft.unlink(missing_ok=True)
        draft.symlink_to(root)
        draft.replace(link)


def _default_link() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "warp2wave/rocm")


def _rocm_path(*arguments: str | Path) -> str:
    """Asks the script that a port's own build asks, so that the two cannot disagree."""
    script = TEMPLATES / "support/builds/toolkit/bin/rocm-path"
    done = subprocess.run(["/bin/sh", script, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    return os.fsdecode(done.stdout).removesuffix("\n")
