"""The parts of a ROCm installation that the emulator uses."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from warp2wave.core.errors import UsageError

TARGET = "gfx942"


@dataclass(frozen=True)
class Tools:
    rocm: Path
    llvm: Path  # the folder of clang and LLVM's programs

    def run(self, program: str, *arguments: str | Path) -> bytes:
        """The standard output of one of LLVM's programs, which must succeed."""
        path = self.llvm / program
        try:
            done = subprocess.run([path, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise UsageError(f"the emulator needs {path}: {error.strerror}") from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()[:4000] or f"exit status {done.returncode}"
            raise UsageError(f"{program} failed: {reason}")
        return done.stdout

    def identity(self, program: str) -> str:
        """Text that changes when the program is upgraded, at less cost than running it."""
        path = (self.llvm / program).resolve()
        return f"{path} {path.stat().st_mtime_ns if path.exists() else None}"
