"""Trying each thing that warp2wave depends on."""

import platform
import shutil
import tempfile
from collections.abc import Callable
from enum import Enum
from importlib.metadata import version
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.source import Source
from warp2wave.core.targets import gpu_targets
from warp2wave.core.workers import core_count, no_progress
from warp2wave.harness.compiling import compile_translation
from warp2wave.harness.emulation import emulator_session
from warp2wave.harness.gpus import amd_gpus, find_nvcc, nvcc_version, nvidia_gpu
from warp2wave.meaning.clang.isolation import Isolated
from warp2wave.meaning.clang.places import PRELUDE, Place
from warp2wave.meaning.clang.questions import answer
from warp2wave.pipeline.translation import translate
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.declarations import find_declarations
from warp2wave.syntax.lexed import LexedFile
from warp2wave.toolchain.finding import HOW_TO_GET_HIPCC, OLDEST_HIP, find_toolchain
from warp2wave.workspace.settings import Settings, load_settings
from warp2wave.workspace.tables import load_tables
from warp2wave.workspace.tree import find_files

_KERNEL = "__global__ void probe(int* data) { *data = __shfl_xor_sync(0xffffffff, *data, 1); }\n"


class Health(Enum):
    OK = "ok"
    ABSENT = "absent"  # only some commands need it
    BROKEN = "broken"


def examine(folder: Path) -> list[tuple[str, Health, str]]:
    probes: dict[str, Callable[[], tuple[Health, str]]] = {
        "warp2wave": _installation,
        "settings": lambda: _settings(load_settings(folder)),
        "tree-sitter": _tree_sitter,
        "libclang": _libclang,
        "git": _git,
        "hipcc": lambda: _hipcc(load_settings(folder)),
        "emulator": _emulator,
        "AMD GPU": _amd_gpu,
        "NVIDIA GPU": _nvidia_gpu,
    }
    results = []
    for subject, probe in probes.items():
        try:
            results.append((subject, *probe()))
        except Exception as error:  # whatever goes wrong is the diagnosis
            results.append((subject, Health.BROKEN, str(error)))
    return results


def _installation() -> tuple[Health, str]:
    names = len(load_tables(Settings()).names)
    return (
        Health.OK,
        f"{version('warp2wave')}, {names:,} CUDA names, Python {platform.python_version()}, {core_count()} cores",
    )


def _settings(settings: Settings) -> tuple[Health, str]:
    products, cuda = gpu_targets()[settings.arch]["products"], ".".join(map(str, settings.cuda_version))
    return (
        Health.OK,
        f"{settings.file or 'defaults'}: sm_{settings.cuda_arch} and CUDA {cuda} to {settings.arch} ({products})",
    )


def _tree_sitter() -> tuple[Health, str]:
    file = LexedFile(Source(b"struct Loom { Count threads; };"), Assumptions())
    works = [each.owner for each in find_declarations(file, ["threads"])] == ["Loom"]
    return (
        Health.OK if works else Health.BROKEN,
        f"{version('tree-sitter')}, CUDA grammar {version('tree-sitter-cuda')}",
    )


def _libclang() -> tuple[Health, str]:
    code = "const int lanes = 1 << 5;"
    files, place = {"main": code.encode(), PRELUDE: b""}, Place("main", code.index("lanes"), "lanes")
    works = Isolated(answer)("doctor", files, "constant", place) == 32
    return Health.OK if works else Health.BROKEN, version("libclang")


def _git() -> tuple[Health, str]:
    path = shutil.which("git")
    return (Health.OK, path) if path else (Health.ABSENT, "without it, --in-place needs --force")


def _hipcc(settings: Settings) -> tuple[Health, str]:
    toolchain = find_toolchain()
    if toolchain is None:
        return Health.ABSENT, f"needed only to build a port, and for `check --compile`: {HOW_TO_GET_HIPCC}"
    found = toolchain.version()
    if found is None:
        return Health.BROKEN, f"{toolchain.hipcc} does not tell its HIP version: {HOW_TO_GET_HIPCC}"
    name = f"{toolchain.hipcc}, HIP {found[0]}.{found[1]}"
    if found < OLDEST_HIP:
        return Health.BROKEN, f"{name}, is too old: {HOW_TO_GET_HIPCC}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        (folder / "probe.cu").write_text(_KERNEL)
        translation = translate(find_files([folder], folder, Settings(arch=settings.arch)), False)
        errors = compile_translation(translation, toolchain, no_progress)
    if errors:
        return Health.BROKEN, f"{name}, cannot build for {settings.arch}: {errors[0].message}"
    return Health.OK, f"{name}, builds a translated kernel for {settings.arch}"


def _emulator() -> tuple[Health, str]:
    if not (toolchain := find_toolchain()):
        return (
            Health.ABSENT,
            "`verify` needs it where there is no AMD GPU, and it needs hipcc: run `warp2wave toolchain`",
        )
    try:
        with emulator_session(toolchain):
            return Health.OK, "built, for gfx942"
    except UsageError as error:
        return Health.ABSENT, str(error)


def _amd_gpu() -> tuple[Health, str]:
    targets = amd_gpus()
    return (Health.OK, ", ".join(targets)) if targets else (Health.ABSENT, "`verify` uses the emulator")


def _nvidia_gpu() -> tuple[Health, str]:
    gpu, nvcc = nvidia_gpu(), find_nvcc()
    if gpu and nvcc:
        return Health.OK, f"{gpu.name}, sm_{gpu.capability}, nvcc {nvcc_version(nvcc)}"
    return Health.ABSENT, f"only `record` needs {'nvcc' if gpu else 'one'}"
