"""Counting the kernels that a command launches on a real GPU, where no emulator does."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.harness.diagnostics import likely_cause
from warp2wave.toolchain.finding import Toolchain

_SOURCE = Path(__file__).with_suffix(".c")
_LIBRARY = "libwarp2wave-launches.so"


@dataclass(frozen=True)
class LaunchCounter:
    folder: Path

    @classmethod
    def built(cls, toolchain: Toolchain, work: Path) -> "LaunchCounter":
        """In `work`, which a launcher's machine can see too."""
        folder = Path(tempfile.mkdtemp(prefix="launches-", dir=work))
        flags = ["-shared", "-fPIC", "-D__HIP_PLATFORM_AMD__", f"-idirafter{toolchain.root / 'include'}"]
        compiler = [str(toolchain.llvm_folder() / "clang++"), "--driver-mode=gcc"]
        done = subprocess.run([*compiler, *flags, _SOURCE, "-o", folder / _LIBRARY, "-ldl"], capture_output=True)
        if done.returncode:
            raise UsageError(f"cannot build the library that counts launches: {likely_cause(done.stderr)}")
        (folder / "tally").touch()
        return cls(folder)

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        """The library is found by its name, since LD_PRELOAD splits a path at spaces."""
        additions = {"LD_LIBRARY_PATH": str(self.folder), "LD_PRELOAD": _LIBRARY}
        paths = {name: os.pathsep.join(filter(None, (base.get(name), added))) for name, added in additions.items()}
        return {**base, **paths, "W2W_LAUNCH_TALLY": str(self.folder / "tally")}

    def launches(self) -> int:
        return (self.folder / "tally").stat().st_size
