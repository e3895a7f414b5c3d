"""An installed torch of any build, made to serve as the ROCm one for compiling."""

import hashlib
import json
import os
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
    python_headers: Path

    @property
    def standard(self) -> str:
        return "c++20" if b"c++20" in (self.folder / "utils/cpp_extension.py").read_bytes() else "c++17"

    def include_folders(self, scratch: Path) -> list[Path]:
        own = self.folder / "include"
        stand_in = [] if (own / "c10/hip/HIPStream.h").is_file() else [self.rocm_headers(scratch)]
        return [*stand_in, own, own / "torch/csrc/api/include", own / "THH", self.python_headers]

    def hipify(self, folder: Path, sources: Iterable[Path], include_dirs: Iterable[Path] = ()) -> Hipified:
        job = {"folder": folder, "sources": list(sources), "include_dirs": list(include_dirs)}
        with tempfile.TemporaryDirectory(prefix="warp2wave-") as empty:
            job_file = Path(empty, "job.json")
            job_file.write_text(json.dumps(job, default=str))
            words = [sys.executable, "-I", Path(__file__).with_name("torch_hipify.py"), self.folder, job_file]
            done = run_limited(list(map(str, words)), Path(empty), os.environ, _TIME_LIMIT_SECONDS, _MOST_MEBIBYTES)
            if done.status != 0:
                raise UsageError(f"the hipify in {self.folder} {done.ending}: {done.last_words}")
            return Hipified(**json.loads(job_file.read_bytes()))

    def rocm_headers(self, scratch: Path) -> Path:
        """The headers that only a ROCm build has, made as that build makes them. They are cached if they can be."""
        identity = os.fsencode(self.folder) + (self.folder / "version.py").read_bytes() + repr(_GENERATED).encode()
        cached = cache_folder() / "torch" / hashlib.sha256(identity).hexdigest()[:16]
        if cached.is_dir():
            return cached
        made = Path(tempfile.mkdtemp(dir=scratch))
        copies = [name for name in _CUDA_FOLDERS if (self.folder / "include" / name).is_dir()]
        for name in copies:
            shutil.copytree(self.folder / "include" / name, made / name)
        self.hipify(made, sorted(path for path in made.rglob("*") if path.is_file()))
        for name in copies:
            shutil.rmtree(made / name)
        for name, text in _GENERATED.items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).write_text(text)
        with suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cached.parent) as partial:
                shutil.copytree(made, Path(partial, "headers")).rename(cached)
        return made


def find_torch() -> Torch | None:
    """That of warp2wave's Python, or else of the one on PATH."""
    pythons = filter(None, (sys.executable, shutil.which("python"), shutil.which("python3")))
    # In an empty folder, so that nothing can be imported from the tree that is being checked.
    with tempfile.TemporaryDirectory(prefix="warp2wave-") as empty:
        for python in dict.fromkeys(pythons):
            with suppress(UsageError, ValueError, TypeError):
                done = run_limited([python, "-c", _PROBE], Path(empty), os.environ, _TIME_LIMIT_SECONDS, 1)
                origin, headers = map(Path, json.loads(done.stdout))
                if (origin.parent / "include/c10").is_dir():
                    return Torch(origin.parent, headers)
    return None
