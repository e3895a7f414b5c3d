"""Replacing a file in one step, so that an interruption leaves the old contents or the new."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

TEMPORARY_PREFIX = ".warp2wave-tmp-"
LARGE_FILE = 1 << 18  # a copy of one keeps its time, by which it is known again without being read


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a new path beside `path`, which takes its place if all goes well."""
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    temporary = folder / (TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        yield temporary
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def write_file(path: Path, contents: bytes | Path, mode: int | None = None) -> None:
    """Writes the bytes, or a copy of another file."""
    with replacing(path) as temporary:
        with temporary.open("xb") as stream:
            if isinstance(contents, bytes):
                stream.write(contents)
            else:
                with contents.open("rb") as original:
                    shutil.copyfileobj(original, stream)
        # Make would generate a shipped `configure` or parser again, if it seemed older than its source.
        if isinstance(contents, Path) and ((copied := contents.stat()).st_size >= LARGE_FILE or not path.exists()):
            os.utime(temporary, ns=(copied.st_atime_ns, copied.st_mtime_ns))
        if mode is not None:
            temporary.chmod(mode)
        with suppress(OSError):  # a file that root replaces stays its owner's
            replaced = path.lstat()
            os.chown(temporary, replaced.st_uid, replaced.st_gid)


def write_link(path: Path, target: str) -> None:
    with replacing(path) as temporary:
        os.symlink(target, temporary)  # noqa: PTH211  Path would normalise the target


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and waits for any other run that writes there. It also clears up after one that was killed."""
    folder.mkdir(parents=True, exist_ok=True)
    handle, mark = os.open(folder, os.O_RDONLY), folder / f"{TEMPORARY_PREFIX}running"
    try:
        with suppress(OSError):  # some network file systems have no locks, and the folder may be read-only
            fcntl.flock(handle, fcntl.LOCK_EX)
            if os.path.lexists(mark):
                for left in folder.rglob(f"{TEMPORARY_PREFIX}*"):
                    left.unlink()
            mark.touch(exist_ok=False)
        yield
    finally:
        with suppress(OSError):
            mark.unlink()
        os.close(handle)
