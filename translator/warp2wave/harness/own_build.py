"""Finding a project's own Make or CMake build, by reading alone."""

import os
import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from warp2wave.workspace.generated import is_generated_folder
from warp2wave.workspace.manifest import MANIFEST
from warp2wave.workspace.tree import WORK_FOLDER_MARK

CMAKE_FILE = "CMakeLists.txt"
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in make's order
CMAKE_OUTPUT = "warp2wave-build"

_GPU_CODE = re.compile(rb"(?i)cuda|nvcc|hipcc|\bhip\b|\.cu\b")
_DELEGATION = re.compile(rb"(?im)add_subdirectory|^\s*-?include\b|\$[({]MAKE[)}]|^\t.*\bc?make\b")
_TESTS = re.compile(rb"(?im)enable_testing|include\s*\(\s*CTest|^(?:test|check)\b[\w \t-]*:(?!=)")
_OPTION = re.compile(rb'(?im)^\s*option\s*\(\s*(\w+)\s+"(?:[^"\\]|\\.)*"(?!\s*(?:ON|TRUE|YES|1)\s*\))')
_WANTED_OPTION = re.compile(
    r"(?i)(?!(?:\w+_)?(?:NO|DISABLE|SKIP|WITHOUT)_)"
    r"(?:(?:\w+_)?(?:BUILD|ENABLE|USE|WITH)_|[^\W_]+_)?(?:CUDA|(?:UNIT_?)?TEST(?:S|ING)?)"
)


@dataclass(frozen=True)
class OwnBuild:
    file: Path  # from the project's folder
    text: bytes
    rival: str = ""  # the other build file beside it

    @property
    def is_cmake(self) -> bool:
        return self.file.name == CMAKE_FILE

    @property
    def tool(self) -> str:
        return "cmake" if self.is_cmake else "make"

    def __str__(self) -> str:
        return f"{self.file}" + f", chosen over {self.rival}" * bool(self.rival)

    def commands(self, jobs: int) -> list[str]:
        """Each is tried if the one before fails, since many Makefiles work only one step at a time."""
        if self.is_cmake:
            # No build type is given: Release would take the assertions out of the tests.
            options = " ".join(self.definitions)
            commands = [f"cmake -S . -B {CMAKE_OUTPUT} {options} && cmake --build {CMAKE_OUTPUT} -j {jobs}"]
        else:
            commands = [f"make -j{jobs}", "make"] if jobs > 1 else ["make"]
        return [in_folder(self.file.parent, command) for command in commands]

    @property
    def definitions(self) -> list[str]:
        """They turn on CMake's options that would leave out the GPU code or the tests."""
        options = filter(_WANTED_OPTION.fullmatch, map(bytes.decode, _OPTION.findall(self.text)))
        return [f"-D{name}=ON" for name in dict.fromkeys(("BUILD_TESTING", *options))]

    @property
    def merit(self) -> tuple[bool, ...]:
        """Decides between two builds in one folder."""
        is_for_gpu = bool(_GPU_CODE.search(self.text))
        return self.may_reach_gpu_code, bool(shutil.which(self.tool)), is_for_gpu, self.has_tests, self.is_cmake

    @property
    def has_tests(self) -> bool:
        return bool(_TESTS.search(self.text))

    @property
    def may_reach_gpu_code(self) -> bool:
        """Unlike one that only makes the documentation."""
        return bool(_GPU_CODE.search(self.text) or _DELEGATION.search(self.text))


def in_folder(folder: Path, command: str) -> str:
    """Unlike `make -C`, this also sets `PWD`, which Makefiles read."""
    return f"cd {shlex.quote(f'./{folder}')} && {command}" if folder.parts else command


def find_builds(root: Path) -> list[OwnBuild]:
    """The outermost builds, narrowed to those that are likeliest to make the GPU code."""
    builds = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not is_foreign(Path(folder, name)))
        if build := _build_in(root, Path(folder).relative_to(root), files):
            builds.append(build)
            if build.may_reach_gpu_code:
                subfolders.clear()
    if _uses_torch(root / "setup.py"):  # beside which a Makefile only calls pip
        builds = [build for build in builds if build.is_cmake or b"nvcc" in build.text.lower()]
    return (
        [build for build in builds if _GPU_CODE.search(build.text)]
        or [build for build in builds if not build.file.parent.parts]
        or [build for build in builds if build.may_reach_gpu_code]
    )


def _uses_torch(script: Path) -> bool:
    return b"cpp_extension" in contents(script)


def contents(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            return file.read_bytes()
    return b""


def is_foreign(folder: Path) -> bool:
    """What a tool wrote: a port, a copy or a build's output."""
    if folder.name.startswith(".") or any(os.path.lexists(folder / mark) for mark in (MANIFEST, WORK_FOLDER_MARK)):
        return True
    with suppress(OSError):
        return is_generated_folder(folder, [child.name for child in folder.iterdir()])
    return True


def _build_in(root: Path, folder: Path, files: list[str]) -> OwnBuild | None:
    names = [name for name in MAKEFILES if name in files][:1] + [CMAKE_FILE] * (CMAKE_FILE in files)
    found = (OwnBuild(folder / name, contents(root / folder / name)) for name in names)
    builds = [build for build in found if build.text and not build.text.startswith(b"# CMAKE generated file")]
    builds.sort(key=lambda build: build.merit, reverse=True)
    return replace(builds[0], rival=builds[1].file.name) if builds[1:] else next(iter(builds), None)
