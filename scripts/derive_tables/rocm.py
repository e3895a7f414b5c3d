"""The HIP side: what hipcc declares when it compiles for gfx942."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .cache import remembered
from .declarations import Declaration
from .parsing import existing, parse

RUNTIME_HEADER = "hip/hip_runtime.h"
VERSION_HEADER = "include/hip/hip_version.h"
ARCH = "gfx942"


@dataclass(frozen=True)
class Rocm:
    root: Path
    cache: Path | None = None
    compiler: "Rocm | None" = None  # lends its hipcc to a folder of headers alone

    @property
    def include(self) -> Path:
        return self.root / "include"

    @cached_property
    def release(self) -> str:
        text = (self.root / VERSION_HEADER).read_text("utf-8")
        return ".".join(re.findall(r"#define HIP_VERSION_M(?:AJ|IN)OR (\d+)", text))

    def has(self, headers: Sequence[str]) -> bool:
        return all(existing([pattern], [self.include]) for pattern in headers)

    @cached_property
    def builtin_headers(self) -> Path:
        """The folder of stddef.h and clang's HIP math, which libclang's wheel lacks."""
        done = self._hipcc("-print-resource-dir")
        done.check_returncode()
        return Path(done.stdout.strip(), "include")

    def declarations(self, headers: Sequence[str], defines: Sequence[str] = ()) -> list[Declaration]:
        flags = [
            *("-xhip", "--cuda-device-only", f"--offload-arch={ARCH}", "-nogpulib", "-nogpuinc"),
            *("-isystem", str(self.builtin_headers / "cuda_wrappers"), "-isystem", str(self.include)),
            f"-resource-dir={self.builtin_headers.parent}",
            *(f"-D{name}" for name in defines),
        ]
        present = existing(headers, [self.include])
        return parse(["__clang_hip_runtime_wrapper.h", RUNTIME_HEADER, *present], flags, self.cache)

    def compiles_alone(self, header: str) -> bool:
        arguments = ("-std=c++17", "-fsyntax-only", "--cuda-device-only", "-include", header, "-xhip", "/dev/null")
        return remembered(self.cache, (self.root, arguments), lambda: self._hipcc(*arguments).returncode == 0)

    def _hipcc(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str((self.compiler or self).root / "bin/hipcc"), f"--offload-arch={ARCH}", *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")
