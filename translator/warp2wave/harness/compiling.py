"""Compiling a translation with hipcc, with no help from the project's build."""

import os
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from warp2wave.core.findings import Finding
from warp2wave.core.workers import Progress, core_count
from warp2wave.harness.diagnostics import PortFolder, likely_cause
from warp2wave.harness.processes import Finished, Watch, run_limited
from warp2wave.harness.pytorch.compiling import Extension, prepare_extension
from warp2wave.meaning.torch import includes_torch
from warp2wave.meaning.tree.project import Project
from warp2wave.pipeline.outputs import changed_files
from warp2wave.pipeline.translation import Translation
from warp2wave.support.headers import support_header_name, with_dependencies
from warp2wave.toolchain.finding import Toolchain
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix
from warp2wave.workspace.writing import File, Link, Output, Update

TIME_LIMIT_SECONDS = 900
_MOST_MEBIBYTES = 64
# As the stand-in for nvcc has it.
_OPTIMISATION = ("-O3", "-mllvm=-enable-constraint-elimination=false", "-Xarch_device", "-fno-vectorize")


def translation_units(translation: Translation) -> list[str]:
    """The sources that need a HIP toolchain: those with device code, and host files that reach the runtime."""
    project = translation.project

    def needs_hip(path: str) -> bool:
        closure = project.index.closure(path)
        if any(includes_torch(project, each) for each in closure):
            return True
        return project.is_device_source(path) or any(map(project.toolkit_headers, closure))

    return [
        path
        for path in project.tree.sources
        if path in translation.results
        and language_suffix(path) not in HEADER_SUFFIXES
        and not path.endswith(".in")
        and needs_hip(path)
    ]


def compile_translation(translation: Translation, toolchain: Toolchain, progress: Progress) -> list[Finding]:
    units, findings = translation_units(translation), set()
    with tempfile.TemporaryDirectory(prefix="warp2wave-") as scratch, ThreadPoolExecutor(core_count()) as pool:
        folder = Path(scratch).resolve()
        Update(folder, _originals(translation) | changed_files(translation), None, force=True).apply()
        port = PortFolder(translation, folder)
        extension = prepare_extension(port, units)
        results = pool.map(lambda path: _compile(port, toolchain, path, extension), units)
        for done, errors in enumerate(results, 1):
            findings.update(errors)
            progress("Compiling", done, len(units))
    return sorted(findings)


def _originals(translation: Translation) -> dict[str, Output]:
    """A link stays one, or a header with `#pragma once` would be read under both its names."""
    tree, paths = translation.project.tree, {*translation.reached, *earlier_support(translation)}
    files: dict[str, Output] = {path: File(tree.root / path) for path in paths}
    links = {path: target for path, target in tree.links.items() if path in paths and target in paths}
    return files | {path: Link(os.path.relpath(target, Path(path).parent)) for path, target in links.items()}


def earlier_support(translation: Translation) -> set[str]:
    """The support headers of parts of the tree that are already translated."""
    index, root = translation.project.index, translation.project.tree.root
    paths = set()
    for includer, outline in index.outlines.items():
        for header in outline.headers:
            if name := support_header_name(header.item.name):
                folder = os.path.normpath(Path(includer).parent / header.item.name).removesuffix(name)
                paths |= {folder + each for each in with_dependencies([name])}
    return {path for path in paths if not path.startswith(("..", "/")) and (root / path).is_file()}


def preprocessor_flags(project: Project, folder: Path, path: str) -> list[str]:
    """For a copy of the tree. Include paths and macros are all that is taken from the tree."""
    tree, settings, build = project.tree, project.tree.settings, project.build.of(path)
    given = (*settings.include_dirs, *build.include_dirs)
    folders = [folder / each.relative_to(tree.root) if each.is_relative_to(tree.root) else each for each in given]
    return [f"-I{each}" for each in folders] + [f"-D{define}" for define in (*build.defines, *settings.defines)]


def guessed_folders(project: Project, folder: Path, path: str) -> Iterator[Path]:
    """Where a header was found by its name alone, so must the compiler find it."""
    for includer in project.index.closure(path):
        for header in project.index.outlines[includer].headers:
            target = project.index.found[includer][header.offset].path
            if target and f"/{target}".endswith(f"/{header.item.name}"):
                yield folder / target.removesuffix(header.item.name)


def compile_flags(port: PortFolder, toolchain: Toolchain, path: str) -> list[str]:
    project = port.translation.project
    settings, flags = project.tree.settings, preprocessor_flags(project, port.path, path)
    flags += (f"-idirafter{each}" for each in guessed_folders(project, port.path, path))
    if project.is_device_source(path) or _needs_hipcc(project, path):
        language = ["-x", "hip", f"--offload-arch={settings.arch}", f"-std={settings.std}", *_OPTIMISATION]
    else:
        is_c = language_suffix(path) == ".c"
        language = ["-x", "c"] if is_c else ["-x", "c++", f"-std={settings.std}"]
        language.append("-D__HIP_PLATFORM_AMD__")
    flags.append(f"-idirafter{toolchain.root / 'include'}")
    return [*language, *dict.fromkeys(flags), "-w", "-fno-color-diagnostics", "-fno-caret-diagnostics"]


def _needs_hipcc(project: Project, path: str) -> bool:
    """The port's build gives such a host file to hipcc."""
    headers = (row.name for each in project.index.closure(path) for _, row in project.toolkit_headers(each))
    return any(name.startswith(("thrust/", "cub/", "curand_kernel.h", "cuda_fp8.h")) for name in headers)


def _compile(port: PortFolder, toolchain: Toolchain, path: str, extension: Extension) -> list[Finding]:
    if path in extension.blocked:
        return [extension.blocked[path]]
    file, flags = extension.sources.get(path, (port.path / path, ()))
    words = [*compile_flags(port, toolchain, path), *flags, "-c", str(file), "-o", os.devnull]
    done = run_hipcc(port, toolchain, words)
    if done.status == 0:
        return []
    cause = f"it {done.ending}" if done.excess else likely_cause(done.stderr)
    return port.compile_errors(done.stderr) or [port.compile_error((path, 1), cause)]


def run_hipcc(
    port: PortFolder,
    toolchain: Toolchain,
    words: list[str],
    limits: tuple[float, float] = (TIME_LIMIT_SECONDS, _MOST_MEBIBYTES),
    watch: Watch | None = None,
) -> Finished:
    """As in the stand-in for nvcc, a file that fails is tried again with its templates checked only where used."""

    def attempt(*flags: str) -> Finished:
        with _hipcc_command(port, toolchain, [*flags, *words]) as command:
            return run_limited(command, port.path, os.environ, *limits, watch)

    first = attempt()
    second = attempt("-fdelayed-template-parsing") if first.status and not first.excess else first
    return first if second.status else second


@contextmanager
def _hipcc_command(port: PortFolder, toolchain: Toolchain, words: list[str]) -> Iterator[list[str]]:
    """hipcc hands its arguments to a shell. So a stranger's file names and macros reach it only in a response file."""
    with tempfile.NamedTemporaryFile("w", dir=port.path, errors="surrogateescape") as arguments:
        arguments.write("\n".join('"{}"'.format(re.sub(r'(["\\])', r"\\\1", word)) for word in words))
        arguments.flush()
        arch = port.translation.project.tree.settings.arch
        mode = ["-c"] if "-c" in words else []  # or it would add the linker's flags
        yield [str(toolchain.hipcc), f"--offload-arch={arch}", *mode, f"@{Path(arguments.name).name}"]
