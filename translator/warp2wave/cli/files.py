"""Files that a command writes. Kept apart from `common`, which is slow to import."""

import os
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.workspace.git import can_restore

_OPENING_BYTES = 1024


def check_writable(file: Path) -> None:
    """Before the work that fills it."""
    if not file.absolute().parent.is_dir():
        raise UsageError(f"cannot write {file}: {file.parent} is not a folder")
    if not os.access(file.absolute().parent, os.W_OK):
        raise UsageError(f"cannot write {file}: {file.parent} is read-only")


def check_report(file: Path, mark: bytes) -> None:
    """A slip on the command line must not put a report in a source's place. An earlier report opens with `mark`."""
    check_writable(file)
    if not file.exists():
        return
    if not file.is_file():
        raise UsageError(f"cannot write {file}: it is not a plain file")
    with file.open("rb") as stream:
        opening = stream.read(_OPENING_BYTES)
    if opening and mark not in opening and not can_restore(file.resolve()):
        raise UsageError(f"{file} is not an earlier report, and git could not bring it back; name another file")
