"""An installed torch of any build, made to serve as the ROCm one for compiling."""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.harness.processes import run_limited
from warp2wave.workspace.cache import cache_folder

_PROBE = (
    "import importlib.util, json, sysconfig;"
    "print(json.dumps([importlib.util.find_spec('torch').origin, sysconfig.get_path('include')]))"
)
_CUDA_FOLDERS = ("c10/cuda", "ATen/cuda", "ATen/native/cuda", "THC")
_CHANGED_IN_PLACE = ("torch/csrc/stable/macros.h", "torch/headeronly/cuda/**/*.h")
# Torch's own build generates these two.
_GENERATED = {
    "c10/hip/impl/hip_cmake_macros.h": "",
    "ATen/hip/HIPConfig.h": (
        "#define AT_ROCM_ENABLED() 1\n#define AT_CUDNN_ENABLED() 0\n#define AT_MAGMA_ENABLED() 0\n"
        "#define AT_CUSPARSELT_ENABLED() 0\n#define AT_HIPSPARSELT_ENABLED() 0\n"
    ),
}
_TIME_LIMIT_SECONDS = 600
_MOST_MEBIBYTES = 64


@dataclass(frozen=True)
class Hipified:
    moved: dict[str, str]  # by absolute paths
    failures: dict[str, str]


@dataclass(frozen=True)
class Torch:
    folder: Path
    python_headers: Path = Path()
    python: str = sys.executable

    @property
    def headers(self) -> Path:
        """Beside the folder of its libraries, which conda keeps elsewhere."""
        own = self.folder / "include"
        return own if (own / "c10").is_dir() else (self.folder / "lib/libc10.so").resolve().parents[1] / "include"

    @property
    def version(self) -> str:
        return self._about("__version__")

    @property
    def is_rocm(self) -> bool:
        return bool(self._about("hip"))

    @property
    def identity(self) -> str:
        return ascii([self.folder, (self.folder / "version.py").read_bytes()])

    def _about(self, name: str) -> str:
        """Without importing it, which takes seconds."""
        match = re.search(rf"(?m)^{name}\b.*= ['\"](.+)['\"]", (self.folder / "version.py").read_text())
        return match[1] if match else ""

    @property
    def standard(self) -> str:
        return "c++20" if b"c++20" in (self.folder / "utils/cpp_extension.py").read_bytes() else "c++17"

    def include_folders(self, scratch: Path) -> list[Path]:
        own = self.headers
        stand_in = [] if (own / "c10/hip/HIPStream.h").is_file() else [self.rocm_headers(scratch)]
        return [*stand_in, own, own / "torch/csrc/api/include", own / "THH", self.python_headers]

    def hipify(self, folder: Path, sources: Iterable[Path], include_dirs: Iterable[Path] = ()) -> Hipified:
        job = {"folder": folder, "sources": list(sources), "include_dirs": list(include_dirs)}
        with tempfile.TemporaryDirectory(prefix="warp2wave-") as empty:
            job_file = Path(empty, "job.json")
            job_file.write_text(json.dumps(job, default=str))
            words = [sys.executable, "-I", Path(__file__).with_name("hipify_job.py"), self.folder, job_file]
            done = run_limited(list(map(str, words)), Path(empty), os.environ, _TIME_LIMIT_SECONDS, _MOST_MEBIBYTES)
            if done.status != 0:
                raise UsageError(f"the hipify in {self.folder} {done.ending}: {done.last_words}")
            return Hipified(**json.loads(job_file.read_bytes()))

    def rocm_headers(self, scratch: Path) -> Path:
        """The headers that only a ROCm build has, made as that build makes them. They are cached if they can be."""
        identity = (self.identity + repr([_CHANGED_IN_PLACE, _GENERATED])).encode()
        cached = cache_folder() / "torch" / hashlib.sha256(identity).hexdigest()[:16]
        if cached.is_dir():
            return cached
        made = Path(tempfile.mkdtemp(dir=scratch))
        copies = [name for name in _CUDA_FOLDERS if (self.headers / name).is_dir()]
        for name in copies:
            shutil.copytree(self.headers / name, made / name)
        in_place = [
            made / path.relative_to(self.headers) for each in _CHANGED_IN_PLACE for path in self.headers.glob(each)
        ]
        for path in in_place:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.headers / path.relative_to(made), path)
        moved = self.hipify(made, sorted(path for path in made.rglob("*") if path.is_file())).moved
        for path in in_place:
            Path(moved[str(path)]).replace(path)
        for name in copies:
            shutil.rmtree(made / name)
        for name, text in _GENERATED.items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).write_text(text)
        with suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cached.parent) as partial:
                shutil.copytree(made, Path(partial, "headers")).rename(cached)
        return cached if cached.is_dir() else made


def find_torch(prefers_path: bool = False) -> Torch | None:
    """That of warp2wave's Python, or else of the one on PATH."""
    on_path = [os.path.abspath(found) for found in map(shutil.which, ("python", "python3")) if found]  # noqa: PTH100  a venv's is a link
    pythons = [*on_path, sys.executable] if prefers_path else [sys.executable, *on_path]
    # In an empty folder, so that nothing can be imported from the tree that is being checked.
    with tempfile.TemporaryDirectory(prefix="warp2wave-") as empty:
        for python in dict.fromkeys(pythons):
            with suppress(UsageError, ValueError, TypeError):
                done = run_limited([python, "-c", _PROBE], Path(empty), os.environ, _TIME_LIMIT_SECONDS, 1)
                origin, headers = map(Path, json.loads(done.stdout))
                if ((torch := Torch(origin.parent, headers, python)).headers / "c10").is_dir():
                    return torch
    return None
