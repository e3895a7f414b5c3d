"""Filling a folder with a toolchain, such that an interrupted or a simultaneous run does no harm."""

import errno
import json
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from warp2wave.core.errors import UsageError
from warp2wave.core.workers import Progress, core_count
from warp2wave.toolchain.compiler import use_gcc
from warp2wave.toolchain.finding import Toolchain
from warp2wave.toolchain.layout import ENTRIES, assemble
from warp2wave.toolchain.mirror import Mirror
from warp2wave.toolchain.running import run
from warp2wave.toolchain.selection import PackageSelection, select
from warp2wave.toolchain.unpacking import unpack

_LAYOUT = 1  # raise it to have installed toolchains made again
_WORK = ".warp2wave"  # marks the folder as ours, and holds the lock and what is half done
_RECEIPT = ".complete"
_MEGABYTE = 10**6
_TRIAL = """\
#include <hip/hip_runtime.h>
__global__ void root(float* x) { *x = sqrtf(*x); }
int main() { root<<<1, 1>>>(nullptr); }
"""


def install(
    root: Path, hip: str, open_mirror: Callable[[], Mirror], progress: Progress, tell: Callable[[str], None]
) -> None:
    """Does nothing, and needs no mirror, if `root` has that toolchain already."""
    if _is_installed(root, hip):
        return
    if not (gcc := shutil.which("g++")):
        raise UsageError("hipcc builds with this machine's C++ library, so g++ must be installed first")
    _check_folder(root)
    mirror = open_mirror()
    try:
        with _locked(root, tell):
            if not _is_installed(root, hip):
                progress("Reading the index", 0, 1)
                selection = select(mirror, hip)
                if not selection.openmp:
                    tell("No libomp on the mirror suits this machine's libc, so -fopenmp will not link.")
                _fetch(mirror, selection, root, progress, tell)
                _replace(root, hip, Path(gcc), progress)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UsageError(f"the disk of {root} is full: make room, or choose another with --dir") from error
        raise


def _receipt(root: Path, hip: str) -> str:
    """The programs name their loader by its whole path, so a folder that has moved is made again."""
    return json.dumps({"layout": _LAYOUT, "hip": hip, "folder": str(root)}) + "\n"


def _is_installed(root: Path, hip: str) -> bool:
    with suppress(OSError):
        is_current = (root / _RECEIPT).read_bytes() == _receipt(root, hip).encode()
        return is_current and Toolchain(root / "bin/hipcc").version() is not None
    return False


def _check_folder(root: Path) -> None:
    if set(str(root)) & set(":;\n"):
        raise UsageError(f"no search path can hold {root}: choose a folder without : or ; with --dir")
    present = [name for name in ENTRIES if os.path.lexists(root / name)]
    if present and not (root / _WORK).is_dir():
        raise UsageError(f"{root / present[0]} was not made by `warp2wave toolchain`: choose another folder with --dir")


@contextmanager
def _locked(root: Path, tell: Callable[[str], None]) -> Iterator[None]:
    try:
        (root / _WORK).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write to {root}: {error.strerror}. Choose another folder with --dir") from error
    lock = FileLock(root / _WORK / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tell(f"Waiting for another `warp2wave toolchain` that is at work in {root}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _fetch(
    mirror: Mirror, selection: PackageSelection, root: Path, progress: Progress, tell: Callable[[str], None]
) -> None:
    downloads, unpacked, packages = root / _WORK / "downloads", root / _WORK / "unpacked", selection.by_role()
    _remove(unpacked)
    downloads.mkdir(exist_ok=True)
    total, done = sum(package.size for _, package in packages), 0
    needed, free = total + sum(package.installed_size for _, package in packages), shutil.disk_usage(root).free
    if needed > free:
        raise UsageError(
            f"this needs {needed // _MEGABYTE:,} MB in {root}, and {free // _MEGABYTE:,} MB are free: "
            "make room, or choose another disk with --dir"
        )
    tell(f"Getting {len(packages)} packages ({total // _MEGABYTE} MB) from {mirror.name}")

    def count_bytes(count: int) -> None:
        nonlocal done
        done += count
        progress("Downloading, in MB", done // _MEGABYTE, total // _MEGABYTE)

    pool, jobs = ThreadPoolExecutor(core_count()), []
    try:
        for role, package in sorted(packages, key=lambda pair: -pair[1].size):
            deb = downloads / f"{package.name}.deb"
            mirror.download(package, deb, count_bytes)
            jobs.append(pool.submit(unpack, deb, unpacked / role))
        for number, job in enumerate(jobs):
            progress("Unpacking", number, len(jobs))
            job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _replace(root: Path, hip: str, gcc: Path, progress: Progress) -> None:
    """What was there stays usable until now. Nothing takes the folder for a toolchain while it has no receipt."""
    unpacked = root / _WORK / "unpacked"
    progress("Assembling", 0, 2)
    for name in (_RECEIPT, *ENTRIES):
        _remove(root / name)
    assemble(unpacked, root, hip)
    progress("Building a kernel", 1, 2)
    (unpacked / "trial.hip").write_text(_TRIAL)
    trial = (root / "bin/hipcc", unpacked / "trial.hip", "-o", os.devnull)
    try:
        run(*trial)
    except UsageError:  # clang takes the newest GCC under /usr, which may lack the C++ library that g++ has
        use_gcc(Path(run(gcc, "-print-libgcc-file-name").strip()).parent, root)
        run(*trial)
    for folder in (unpacked, root / _WORK / "downloads"):
        _remove(folder)
    (unpacked.parent / _RECEIPT).write_text(_receipt(root, hip))
    (unpacked.parent / _RECEIPT).replace(root / _RECEIPT)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
