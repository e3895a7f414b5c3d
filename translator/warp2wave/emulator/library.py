"""Building libamdhip64 and the host libraries from `native/`, once for each toolchain and kind of CPU."""

import fcntl
import hashlib
import os
import platform
import re
import tempfile
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.emulator.exports import (
    SONAMES,
    installed_libraries,
    other_names,
    routines_assembly,
    stubs_source,
    version_script,
)
from warp2wave.emulator.host_libraries import HostLibrary
from warp2wave.emulator.store import Store
from warp2wave.emulator.tools import Tools

NATIVE = Path(__file__).parent / "native"
_LIBRARIES = NATIVE / "libraries"
_COMPILER = "clang++"
_FLAGS = (
    *("-std=c++20", "-fPIC", "-fvisibility=hidden", "-march=native", "-w"),
    # Registers are read as many types, integers wrap, and each floating-point operation rounds where it is written.
    *("-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off", "-fno-math-errno"),
)
# The runtime's calls are not where time goes, and optimising them would double the build's.
_RUNTIME_FLAGS = ("-O0", "-D__HIP_PLATFORM_AMD__")
_LIBRARY_FLAGS = ("-O1", "-D__HIP_PLATFORM_AMD__")
_MACHINE_FLAGS = ("-O2",)
# A C++ library that the toolchain links statically must not take the place of the program's own.
_LINKING = ("-shared", "-pthread", "-ldl", "-Wl,-Bsymbolic,-z,nodelete,--exclude-libs=ALL")


def find_library(tools: Tools, cache: Path, before_build: Callable[[], None] = lambda: None) -> Path:
    """The library, in a folder that holds it under every name that programs ask for."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise UsageError("the emulator runs on Linux for x86-64 alone")
    sources = [path for path in sorted(NATIVE.rglob("*.cpp")) if path.parent.parent != _LIBRARIES]
    installed = [path.resolve() for path in installed_libraries(tools).values()]

    def build(target: Path) -> None:
        before_build()
        _build_runtime(sources, tools, cache, target)

    return built("runtime", toolchain_identity(tools) + repr(installed), sources, cache, build) / SONAMES[0]


def find_host_library(library: HostLibrary, tools: Tools, cache: Path) -> Path:
    """The runtime's symbols are left for the loader to find."""
    sources = [path for folder in library.folders for path in sorted((_LIBRARIES / folder).glob("*.cpp"))]
    sources.append(NATIVE / "base.cpp")

    def build(target: Path) -> None:
        tools.run(_COMPILER, *_compile(sources, tools, cache), *_LINKING, "-o", target / library.file_name)

    return built(library.name, toolchain_identity(tools), sources, cache, build) / library.file_name


def built(name: str, context: str, sources: list[Path], cache: Path, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills, once for this context and these sources."""
    store = Store(cache / "libraries")
    recipes = (Path(__file__).with_stem(stem) for stem in ("library", "exports", "host_libraries"))
    key = _digest(name + context, [*_with_own_headers(sources), *recipes])
    if folder := store.find(key):
        return folder
    with (cache / f"{name}.lock").open("w") as lock:
        with suppress(OSError):  # where a file system has no locks, the work is merely done twice
            fcntl.flock(lock, fcntl.LOCK_EX)
        return store.find(key) or store.add(key, build)


def toolchain_identity(tools: Tools) -> str:
    version_header = tools.rocm / "include/hip/hip_version.h"
    if not version_header.exists():
        raise UsageError(f"the emulator is built against HIP's headers, and {version_header} is missing")
    with Path("/proc/cpuinfo").open() as description:
        features = next((line for line in description if line.startswith("flags")), "")
    return repr([tools.identity(_COMPILER), version_header.read_bytes(), features, _FLAGS])


def _digest(context: str, files: Iterable[Path]) -> str:
    digest = hashlib.sha256(context.encode())
    for path in files:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]


def _build_runtime(sources: list[Path], tools: Tools, cache: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stubs, routines, versions = (Path(scratch, name) for name in ("stubs.cpp", "routines.s", "versions.map"))
        stubs.write_text(stubs_source(tools))
        routines.write_text(routines_assembly(tools))
        versions.write_text(version_script())
        objects = _compile([*sources, stubs], tools, cache)
        naming = f"-Wl,--version-script={versions},-soname={SONAMES[0]},-z,defs"
        tools.run(_COMPILER, *objects, routines, *_LINKING, naming, "-o", target / SONAMES[0])
    for name in other_names(tools):
        (target / name).symlink_to(SONAMES[0])


def _compile(sources: list[Path], tools: Tools, cache: Path) -> list[Path]:
    objects, hip = Store(cache / "objects"), f"-idirafter{tools.rocm / 'include'}"
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runtime = _Compiler(tools, objects, (*_RUNTIME_FLAGS, hip), Path(scratch, "runtime.pch"))
        library = _Compiler(tools, objects, (*_LIBRARY_FLAGS, hip), Path(scratch, "library.pch"))
        machine = _Compiler(tools, objects, _MACHINE_FLAGS, Path(scratch, "machine.pch"))

        def compile_one(source: Path) -> Path:
            if source.parent.parent == _LIBRARIES:
                return library.compile(source)
            return (runtime if source.parent.name in ("hip", "libraries") else machine).compile(source)

        return list(pool.map(compile_one, sorted(sources, key=lambda path: path.parent.name != "isa")))  # slowest first


class _Compiler:
    """Objects are kept too, so that an edit or an upgrade compiles only what it changed."""

    def __init__(self, tools: Tools, objects: Store, flags: tuple[str, ...], precompiled: Path) -> None:
        self._tools, self._objects, self._precompiled = tools, objects, precompiled
        self._command = (_COMPILER, *_FLAGS, *flags, f"-I{NATIVE}")
        self._context = toolchain_identity(tools) + repr(flags)
        self._lock = threading.Lock()

    def compile(self, source: Path) -> Path:
        key = _digest(self._context, _with_own_headers([source]))
        return (
            self._objects.find(key) or self._objects.add(key, lambda folder: self._run(source, folder))
        ) / "object.o"

    def _run(self, source: Path, folder: Path) -> None:
        with self._lock:  # reading the standard headers just once halves the build's time
            if not self._precompiled.exists():
                header = ("-fpch-instantiate-templates", "-xc++-header", NATIVE / "base.h")
                self._tools.run(*self._command, *header, "-o", self._precompiled)
        self._tools.run(*self._command, "-include-pch", self._precompiled, "-c", source, "-o", folder / "object.o")


def _with_own_headers(sources: list[Path]) -> list[Path]:
    files = list(sources)
    for path in files:
        included = (NATIVE / name for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE))
        files += [header for header in included if header not in files and header.exists()]
    return files
