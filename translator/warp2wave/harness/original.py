"""Building the CUDA original with nvcc, and running it on an NVIDIA GPU."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.harness.compiling import guessed_folders, preprocessor_flags
from warp2wave.harness.diagnostics import likely_cause
from warp2wave.harness.gpus import NvidiaGpu, find_nvcc, nvcc_version, nvidia_gpu
from warp2wave.harness.plan import PROGRAM, Subject
from warp2wave.harness.processes import run_limited, shell_words
from warp2wave.harness.recording import RecordedCase
from warp2wave.harness.scratch_copies import clear_outputs, collect_results, copy_tree
from warp2wave.harness.self_checks import own_check
from warp2wave.workspace.cases import Case

Announce = Callable[[str], None]


class OriginalFailedError(Exception):
    """The original does not build, or does not run as its case says."""


@dataclass(frozen=True)
class Nvidia:
    nvcc: Path
    gpu: NvidiaGpu
    launcher: Sequence[str]


def require_nvidia(cuda_arch: int, launcher: Sequence[str] = ()) -> Nvidia:
    if not (gpu := nvidia_gpu(launcher)):
        raise UsageError("this needs an NVIDIA GPU, and nvidia-smi shows none")
    if not (nvcc := find_nvcc()):
        raise UsageError("this needs nvcc: put it on PATH, or set CUDA_HOME")
    if gpu.capability < cuda_arch:
        raise UsageError(f"the {gpu.name} cannot run code for sm_{cuda_arch}: set `cuda-arch` to {gpu.capability}")
    return Nvidia(nvcc, gpu, launcher)


@dataclass
class Original:
    subject: Subject
    nvidia: Nvidia
    work: Path
    announce: Announce
    _built: dict[str | None, Path] = field(default_factory=dict)  # by command

    def record(self, case: Case) -> RecordedCase:
        if not case.run:
            raise OriginalFailedError("no `run` says how to run the original")
        folder = self._build(case)
        self.announce(f"Running the original: {case.run}")
        clear_outputs(case, folder)
        words = [*self.nvidia.launcher, *shell_words(case.run, folder)]
        run = run_limited(words, folder, os.environ, case.time_limit, case.output_limit)
        if run.excess or run.status != case.status:
            raise OriginalFailedError(f"the original {run.ending}: {run.last_words or 'it printed nothing'}")
        results = collect_results(case, folder, run)
        if (check := own_check(case, results)) and check.first:
            got = f"expected {check.first.expected}, got {check.first.actual}"
            raise OriginalFailedError(f"the original fails its own check: {got}")
        if missing := next((file.path for file in case.files if file.path not in results.files), None):
            raise OriginalFailedError(f"the original does not write {missing}")
        nvcc = nvcc_version(self.nvidia.nvcc)
        return RecordedCase(case.run, self.subject.digest(), self.nvidia.gpu.name, nvcc, results)

    def _build(self, case: Case) -> Path:
        if case.build not in self._built:
            copy = self.work / f"cuda-{len(list(self.work.glob('cuda-*'))) + 1}"
            copy_tree(self.subject, copy, case, is_port=False)
            if words := ["sh", "-c", case.build] if case.build else self._nvcc_command(copy):
                self.announce(f"Building the original: {case.build or shlex.join(words)}")
                self._run_build(words, self.subject.folder_in(copy), case)
            self._built[case.build] = self.subject.folder_in(copy)
        return self._built[case.build]

    def _nvcc_command(self, copy: Path) -> list[str]:
        project, main = self.subject.translation.project, self.subject.main
        if not main:
            return []
        settings = project.tree.settings
        folders = dict.fromkeys(f"-I{each}" for each in guessed_folders(project, copy, main))
        return [
            *(str(self.nvidia.nvcc), f"-arch=sm_{settings.cuda_arch}", f"-std={settings.std.replace('gnu', 'c')}"),
            *("-O3", "--extended-lambda", "--expt-relaxed-constexpr", *preprocessor_flags(project, copy, main)),
            *folders,
            *("-x", "cu", f"./{Path(main).name}", "-o", PROGRAM, *self.subject.libraries("cuda")),
        ]

    def _run_build(self, words: list[str], folder: Path, case: Case) -> None:
        """Every nvcc in the build makes code for the assumed architecture, with PTX so that a newer GPU runs it."""
        arch = self.subject.translation.project.tree.settings.cuda_arch
        environment = {
            **os.environ,
            "PATH": f"{os.environ.get('PATH', os.defpath)}:{self.nvidia.nvcc.parent}",
            "W2W_VENDOR": "nvidia",
            "CUDAARCHS": str(arch),
            "TORCH_CUDA_ARCH_LIST": f"{arch // 10}.{arch % 10}+PTX",
            "NVCC_APPEND_FLAGS": f"{os.environ.get('NVCC_APPEND_FLAGS', '')} -arch=sm_{arch}",
        }
        done = run_limited(words, folder, environment, case.build_time_limit, case.output_limit)
        if done.status or done.excess:
            raise OriginalFailedError(f"the original's build {done.ending}: {likely_cause(done.stdout + done.stderr)}")
        if newer := [each for each in _built_architectures(folder) if arch < each <= self.nvidia.gpu.capability]:
            raise OriginalFailedError(
                f"the build also makes code for sm_{max(newer)}, which this GPU would prefer, and whose #if arms may "
                f"not be those of sm_{arch}: set `cuda-arch` to {max(newer)}, or build for sm_{arch} alone"
            )


def _built_architectures(folder: Path) -> set[int]:
    """From the options that ptxas leaves in each cubin. What was copied in has no time of its own."""
    found = set()
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink() and path.stat().st_mtime > 1:
            with path.open("rb") as stream:
                if stream.read(4) == b"\x7fELF":
                    found |= {int(each) for each in re.findall(rb"-arch sm_(\d+)[af]? -m 64", stream.read())}
    return found
