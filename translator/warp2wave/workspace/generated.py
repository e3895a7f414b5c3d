"""The folders and files that a build tool or an installer made in a tree. They are no part of its port."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from warp2wave.workspace.git import is_tracked

CMAKE_CACHE = "CMakeCache.txt"

_OF_CMAKE = re.compile(
    r"CMakeCache\.txt|CMakeFiles|cmake_install\.cmake|CTestTestfile\.cmake|DartConfiguration\.tcl|_deps|\.cmake"
    r"|CPack(?:Source)?Config\.cmake|install_manifest\.txt|compile_commands\.json|\.ninja_(?:deps|log)"
)
_CMAKE_BANNER = b"# CMAKE generated file"
_OF_SETUPTOOLS = re.compile(r"(?:temp|lib|bdist)\.(?:linux|macosx|win)\w*(?:-.+)?|scripts-\d.+")
_KEPT_BY_NVCC = r"(?:_dlink\.reg\.c|(?:_dlink)?\.fatbin\.c|(?:\.compute_\w+)?\.cudafe1\..+)"
_MARKS = {"pyvenv.cfg", "conda-meta", "meson-private", "CACHEDIR.TAG"}
_OF_A_PROJECT = re.compile(r"CMakeLists\.txt|[Mm]akefile|setup\.py|pyproject\.toml|.+\.(?:cu|cuh|c|cc|cpp)")


def is_generated_folder(folder: Path, names: Collection[str]) -> bool:
    """By the `names` in it. A project's own folder stays one, even if it was configured or installed into."""
    if CMAKE_CACHE in names or ("CMakeFiles" in names and (folder / "CMakeFiles/cmake.check_cache").exists()):
        return (
            "CMakeLists.txt" not in names and not _holds_its_sources(folder) and not _is_named_by_project(folder, names)
        )
    if not _MARKS.isdisjoint(names):
        return not any(map(_OF_A_PROJECT.fullmatch, names))
    if of_setuptools := _of_setuptools(folder, names):
        return len(of_setuptools) == len(names)
    return (
        folder.name == "__pycache__"
        or (folder.name.endswith(".egg-info") and "PKG-INFO" in names)
        or (folder.name.startswith("python") and "site-packages" in names)
        or (folder.name == "Temporary" and "LastTest.log" in names)
    )


def generated_names(folder: Path, names: Collection[str], is_below_cache: bool) -> Iterator[str]:
    """What a build in the source folder has left among the project's own files."""
    yield from _of_setuptools(folder, names)
    if CMAKE_CACHE in names or ("CMakeFiles" in names and "cmake_install.cmake" in names):
        yield from filter(_OF_CMAKE.fullmatch, names)
        yield from (name for name in ("Makefile", "build.ninja") if _opening(folder / name) == _CMAKE_BANNER)
    if is_below_cache:
        made = (name for name in names if f"{name}.in" in names or f"{name}.cmake" in names)
        yield from (name for name in made if name.endswith((".h", ".hpp", ".cuh", ".cu", ".cpp", ".c")))
    for stem in {name.partition(".")[0] for name in names if name.endswith(".cudafe1.cpp")}:
        yield from filter(re.compile(re.escape(stem) + _KEPT_BY_NVCC).fullmatch, names)


def is_kept_by_hand(path: Path) -> bool:
    """Whether somebody committed it, as a script in `build`. A whole build that was committed is still generated."""
    if not is_tracked(path) or _OF_CMAKE.fullmatch(path.name) or _opening(path) == _CMAKE_BANNER:
        return False
    return not any(is_tracked(path / mark) for mark in (CMAKE_CACHE, "PKG-INFO", *_MARKS))


def cmake_folders_in(folder: Path) -> Iterator[Path]:
    """As deep as presets and editors put them."""
    with suppress(OSError):
        yield from (cache.parent for depth in range(3) for cache in folder.glob("*/" * depth + CMAKE_CACHE))


def _of_setuptools(folder: Path, names: Collection[str]) -> list[str]:
    made = list(filter(_OF_SETUPTOOLS.fullmatch, names)) if folder.name == "build" else []
    return made + ["lib"] * (bool(made) and "lib" in names)


def _holds_its_sources(folder: Path) -> bool:
    """As after `cmake -S cmake -B .`."""
    with suppress(OSError, KeyError):
        rows = dict(re.findall(rb"(?m)^(CMAKE_\w+):INTERNAL=(.*?)\r?$", (folder / CMAKE_CACHE).read_bytes()))
        return bool(rows[b"CMAKE_HOME_DIRECTORY"].startswith(rows[b"CMAKE_CACHEFILE_DIR"] + b"/"))
    return False


def _is_named_by_project(folder: Path, names: Collection[str]) -> bool:
    """As after `cd src && cmake ..`. A build's folder may hold sources too, which CMake has written."""
    with suppress(OSError):
        if any(map(_OF_A_PROJECT.fullmatch, set(names) - {"Makefile"})):
            # As the start of a path, or in `aux_source_directory(src NAMES)`.
            path = rb"(?<![\w.-])%b(?:/|\s+\w+\s*\))" % re.escape(os.fsencode(folder.name))
            commands = re.sub(rb"#.*", b"", (folder.parent / "CMakeLists.txt").read_bytes())
            return bool(re.search(path, commands))
    return False


def _opening(file: Path) -> bytes:
    with suppress(OSError):
        if os.path.isfile(file):  # noqa: PTH113  Path raises in a closed folder
            with file.open("rb") as stream:
                return stream.read(len(_CMAKE_BANNER))
    return b""
