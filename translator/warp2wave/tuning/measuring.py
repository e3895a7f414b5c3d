"""Compiling a tree's device code, and reading each kernel's resources from the code object."""

import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from warp2wave.core.findings import Finding
from warp2wave.core.workers import Progress, core_count
from warp2wave.emulator.description import kernel_metadata
from warp2wave.harness.compiling import compile_flags, run_hipcc
from warp2wave.harness.diagnostics import PortFolder, likely_cause
from warp2wave.harness.pytorch.compiling import Extension, prepare_extension
from warp2wave.pipeline.translation import Translation
from warp2wave.toolchain.finding import Toolchain
from warp2wave.tuning.build_flags import BuildFlags
from warp2wave.tuning.marks import HEADER, MARKS
from warp2wave.tuning.occupancy import Resources
from warp2wave.workspace.cache import cached
from warp2wave.workspace.tree import SUPPORT_FOLDER
from warp2wave.workspace.writing import File, Update

# With the last, a kernel that calls into another file is still linked.
_FLAGS = ("--cuda-device-only", "--no-gpu-bundle-output", "-Xoffload-linker", "--noinhibit-exec")
_MARK = re.compile(rf"\b(?:{'|'.join(MARKS)})\w+".encode())

Instances = dict[str, Resources]  # by demangled name


class _CompileError(Exception):
    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings


@dataclass
class Measurer:
    translation: Translation
    toolchain: Toolchain
    progress: Progress
    build: BuildFlags
    failures: dict[str, list[Finding]] = field(default_factory=dict)  # of the last round, by translation unit

    def measure(self, units: Iterable[str], changed: Mapping[str, bytes], stage: str) -> dict[str, Instances]:
        """For each unit that compiles, with these files in the place of the tree's."""
        units, self.failures = sorted(units), {}
        with tempfile.TemporaryDirectory(prefix="warp2wave-") as scratch, ThreadPoolExecutor(core_count()) as pool:
            port, files = PortFolder(self.translation, Path(scratch).resolve()), {**self._files, **changed}
            Update(port.path, {path: File(data) for path, data in files.items() if units}, None, force=True).apply()
            extension, results = prepare_extension(port, units), {}
            for path, found in zip(
                units, pool.map(lambda p: self._unit(port, p, files, extension), units), strict=True
            ):
                results[path] = found
                self.progress(stage, len(results), len(units))
        return {path: found for path, found in results.items() if path not in self.failures}

    @cached_property
    def _files(self) -> dict[str, bytes]:
        tree = self.translation.project.tree
        support = (path.relative_to(tree.root).as_posix() for path in tree.root.glob(f"**/{SUPPORT_FOLDER}/**/*.h"))
        return self.build.generated | {path: tree.read(path) for path in (*self.translation.reached, *support)}

    @cached_property
    def _compiler(self) -> str:
        return subprocess.run([self.toolchain.hipcc, "--version"], capture_output=True, text=True).stdout

    def _unit(self, port: PortFolder, path: str, files: Mapping[str, bytes], extension: Extension) -> Instances:
        if path in extension.blocked:
            self.failures[path] = [extension.blocked[path]]
            return {}
        source, extra = extension.sources.get(path, (port.path / path, ()))
        words = [*self._flags(port, path, extra), *self._ways_out(path), *_FLAGS, "-c", str(source)]
        known = [*self.translation.project.index.closure(path), HEADER]
        inputs = [self._compiler, [word.replace(str(port.path), "") for word in words], _digest(files, known)]

        def is_current(measured: dict[str, Any]) -> bool:
            is_same = _digest(files, measured["inside"]) == measured["digest"]
            return is_same and all(_stamp(name) == stamp for name, stamp in measured["outside"].items())

        try:
            measured = cached("measurements", inputs, lambda: self._compile(port, path, words, files), is_current)
        except _CompileError as error:
            self.failures[path] = error.findings
            return {}
        return {name: Resources(**row) for name, row in measured["kernels"].items()}

    def _flags(self, port: PortFolder, path: str, of_torch: Sequence[str]) -> list[str]:
        """With the build's own, the folders that were only read from its files are a last resort."""
        usual = compile_flags(port, self.toolchain, path)
        if (own := self.build.of(path, port.path)) is None:
            return [*usual, *of_torch]
        settings = self.translation.project.tree.settings
        kept = [re.sub("^-I", "-idirafter", word) for word in usual if not word.startswith("-D")]
        return [*kept, *of_torch, *own, *(f"-D{define}" for define in settings.defines)]

    def _ways_out(self, path: str) -> list[str]:
        """The copy has no neighbours, so "../common/a.h" is looked for from the original's folder."""
        index, root = self.translation.project.index, self.translation.project.tree.root
        leaving = (file for file in index.closure(path) if any(place.outside for place in index.found[file].values()))
        return sorted({f"-iquote{(root / file).parent}" for file in leaving})

    def _compile(self, port: PortFolder, path: str, words: list[str], files: Mapping[str, bytes]) -> dict[str, Any]:
        """Each kernel's resources, and the files that they follow from."""
        with tempfile.TemporaryDirectory(dir=port.path) as folder:
            output = Path(folder, "kernels")
            listing = ("-Xclang", "-header-include-file", "-Xclang", f"{folder}/headers", "-Xclang", "-sys-header-deps")
            done = run_hipcc(port, self.toolchain, [*words, *listing, "-o", str(output)])
            if done.status or not output.exists():
                cause = f"it {done.ending}" if done.excess else likely_cause(done.stderr)
                raise _CompileError(port.compile_errors(done.stderr) or [port.compile_error((path, 1), cause)])
            with output.open("rb") as stream:
                kernels = kernel_metadata(ELFFile(stream))
            read = {os.path.realpath(port.path / os.fsdecode(name)) for name in _listed(Path(folder, "headers"))}
        names = self._demangled(kernel[".name"] for kernel in kernels)
        inside = sorted({path, *(name.removeprefix(f"{port.path}/") for name in read)} & files.keys())
        return {
            "inside": inside,
            "digest": _digest(files, inside),
            "kernels": dict(zip(names, map(_resources, kernels), strict=True)),
            "outside": {name: _stamp(name) for name in sorted(read) if not name.startswith(f"{port.path}/")},
        }

    def _demangled(self, symbols: Iterable[str]) -> list[str]:
        own = self.toolchain.llvm_folder() / "llvm-cxxfilt"
        listed = "".join(f"{each}\n" for each in symbols)
        done = subprocess.run([own if own.exists() else "c++filt"], input=listed, capture_output=True, text=True)
        return [line.removeprefix("void ") for line in done.stdout.splitlines()]


def plain_name(instance: str) -> str:
    """`k` for `a::k<int>(float*)`."""
    name = instance.replace("(anonymous namespace)::", "")
    return re.split(r"[<(\[ .]", name)[0].rpartition("::")[2]


def _resources(kernel: dict[str, Any]) -> dict[str, int]:
    return {
        "vgprs": kernel[".vgpr_count"],
        "sgprs": kernel[".sgpr_count"],
        "lds_bytes": kernel[".group_segment_fixed_size"],
        "scratch_bytes": kernel[".private_segment_fixed_size"],
        # A register that is spilled to an accumulator costs no memory.
        "spilled_bytes": min(4 * kernel.get(".vgpr_spill_count", 0), kernel[".private_segment_fixed_size"]),
        "most_threads": kernel[".max_flat_workgroup_size"],
    }


def _listed(file: Path) -> list[bytes]:
    """clang writes a path on each line, escaped as in C."""
    return [re.sub(rb"\\(.)", rb"\1", line) for line in file.read_bytes().splitlines()]


def _stamp(path: str) -> list[int] | None:
    with suppress(OSError):
        status = Path(path).stat()
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return None


def _digest(files: Mapping[str, bytes], paths: list[str]) -> str:
    """Of the header of values only the lines that the others use count, so one kernel's candidate costs one file."""
    texts = {path: files.get(path, b"") for path in sorted(set(paths))}
    values = texts.pop(HEADER, b"")
    if marks := {mark for text in texts.values() if HEADER.encode() in text for mark in _MARK.findall(text)}:
        lines = (line for line in values.splitlines() if line and not line.startswith(b"//"))
        texts[HEADER] = b"\n".join(line for line in lines if marks.issuperset(_MARK.findall(line)[:1]))
    digest = hashlib.sha256()
    for path, text in texts.items():
        digest.update(os.fsencode(path) + hashlib.sha256(text).digest())
    return digest.hexdigest()
