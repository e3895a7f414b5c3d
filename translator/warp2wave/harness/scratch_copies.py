"""Copies of the tree in which to build and run, so that the user's own files are never touched."""

import hashlib
import mmap
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from warp2wave.core.errors import UsageError
from warp2wave.harness.plan import PROGRAM, Subject
from warp2wave.harness.processes import Finished
from warp2wave.harness.recording import Results
from warp2wave.pipeline.outputs import mirrored_files, original_files
from warp2wave.workspace.cache import cache_folder
from warp2wave.workspace.cases import Case
from warp2wave.workspace.products import product_kind
from warp2wave.workspace.tree import WORK_FOLDER_MARK, has_source_suffix
from warp2wave.workspace.writing import Update

_CUDA_SECTION, _HIP_SECTION = b".nv_fatbin\0", b".hip_fatbin\0"


@contextmanager
def work_folder(kept: Path | None) -> Iterator[Path]:
    """A temporary folder, or else a new one in `kept`."""
    if kept is None:
        with tempfile.TemporaryDirectory(prefix="warp2wave-", ignore_cleanup_errors=True) as scratch:
            yield Path(scratch).resolve()
        return
    try:
        kept.mkdir(parents=True, exist_ok=True)
        if any(kept.iterdir()) and not (kept / WORK_FOLDER_MARK).exists():
            raise UsageError(f"--work-dir {kept} is not empty; name a new folder")
        (kept / WORK_FOLDER_MARK).touch()
        # Each run has its own folder, since somebody may have edited the last one's files.
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=kept))
    except OSError as error:
        raise UsageError(f"--work-dir {kept}: {error.strerror}") from error
    yield folder.resolve()


@contextmanager
def lasting_place(project: Path) -> Iterator[Path]:
    """A temporary folder with the same path in each run, since an object holds the paths of its sources."""
    folder = cache_folder() / "work" / hashlib.sha256(os.fsencode(project.resolve())).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder.with_suffix(".lock"), blocking=False))
            shutil.rmtree(folder, ignore_errors=True)  # of a run that was killed
            folder.mkdir()
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
        except OSError:  # another run has it, or there is no cache
            folder = stack.enter_context(work_folder(None))
        yield folder.resolve()


def copy_tree(subject: Subject, folder: Path, case: Case, is_port: bool) -> None:
    translation = subject.translation
    files = mirrored_files(translation) if is_port else original_files(translation)
    folder.mkdir(parents=True)
    if is_port:  # if the build left such a binary alone, the original would pass for its port
        root = translation.project.tree.root
        originals = {path for path in translation.leftovers.products if _holds(root / path, _CUDA_SECTION)}
        files = {path: file for path, file in files.items() if path not in originals}
    if failed := Update(folder, files, None, force=True).apply():
        raise UsageError(f"cannot copy {failed[0].path} to {folder}: {failed[0].obstacle}")
    if subject.main:
        _copy_inputs(translation.project.tree.root / subject.main, subject.folder_in(folder), folder, case.run or "")


def _holds(binary: Path, section: bytes) -> bool:
    with binary.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as contents:
        return contents.find(section) >= 0


def built_with(copy: Path, *marks: bytes) -> Iterator[Path]:
    """The binaries that a build has made and that hold one of the marks."""
    files = (path for path in copy.rglob("*") if path.is_file() and not path.is_symlink())
    # What was copied in has no time of its own, and CMake's trials of the compiler are not the project's.
    made = (path for path in files if path.stat().st_mtime > 1 and "CMakeFiles" not in path.parts)
    return (path for path in made if product_kind(path) and any(_holds(path, mark) for mark in marks))


def programs_with(copy: Path, *marks: bytes) -> list[Path]:
    return sorted(path for path in built_with(copy, *marks) if os.access(path, os.X_OK) and ".so" not in path.suffixes)


def gpu_programs(copy: Path) -> list[Path]:
    """Those that hold GPU code, or call HIP."""
    return programs_with(copy, _HIP_SECTION, b"libamdhip64")


def has_built_gpu_code(copy: Path) -> bool:
    return any(built_with(copy, _HIP_SECTION))


def _copy_inputs(source: Path, folder: Path, copy: Path, command: str) -> None:
    """Brings along what the one file's strings or arguments name, from its folder. An argument may start from here."""
    strings = (os.fsdecode(each) for each in re.findall(rb'"([^"\n\0]+)"', source.read_bytes()))
    arguments = [_first_step(each) for word in shlex.split(command)[1:] for each in (word, word.partition("=")[2])]
    for name in dict.fromkeys(filter(None, (*arguments, *map(_first_step, strings)))):
        target = Path(os.path.normpath(folder / name))
        if not target.is_relative_to(copy) or folder.is_relative_to(target):
            continue
        if has_source_suffix(target.name) or target.name == PROGRAM:
            continue
        with suppress(OSError):  # most strings name nothing
            path = Path(name) if name in arguments and not (source.parent / name).exists() else source.parent / name
            if path.is_dir() and not copy.is_relative_to(path.resolve()):
                shutil.copytree(path, target, dirs_exist_ok=True, copy_function=_copy_if_new)
            elif path.is_file():
                _copy_if_new(str(path), str(target))


def _first_step(name: str) -> str | None:
    """`../data` for `../data/in_%d.txt`, as the rest may be put together at run time."""
    parts = () if name.startswith("/") else Path(name).parts
    return next((str(Path(*parts[:end])) for end, part in enumerate(parts, 1) if part != ".."), None)


def _copy_if_new(source: str, target: str) -> None:
    if not os.path.lexists(target):
        shutil.copy(source, target)


def clear_outputs(case: Case, folder: Path) -> None:
    """A file that the original or an earlier case left must not pass for this run's."""
    for path in (folder / file.path for file in case.files):
        if not path.parent.resolve().is_relative_to(folder):
            raise UsageError(f"case `{case.name}`: {path.relative_to(folder)} lies behind a link out of the project")
        with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            path.unlink()


def collect_results(case: Case, folder: Path, run: Finished) -> Results:
    written = (file.path for file in case.files if (folder / file.path).is_file())
    return Results(run.stdout, {path: (folder / path).read_bytes() for path in written}, run.stderr)
