"""Whether git could restore a file. Hashes are compared here, because `git status` would run a repository's filters."""

import hashlib
import os
import subprocess
from functools import lru_cache
from pathlib import Path, PurePosixPath


def repository_of(folder: Path) -> Path | None:
    """The nearest, which inside a submodule is that submodule."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)  # noqa: PTH110  Path raises in a closed folder


def is_tracked(path: Path) -> bool:
    """A folder is, if a file below it is."""
    repository = repository_of(path.parent)
    return repository is not None and path.relative_to(repository).as_posix() in _paths(repository, _age(repository))


def can_restore(file: Path) -> bool:
    repository = repository_of(file.parent)
    if repository is None:
        return False
    stored = _blobs(repository, _age(repository)).get(file.relative_to(repository).as_posix())
    if stored is None:
        return False
    data = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    algorithm = "sha1" if len(stored) == 40 else "sha256"
    # With core.autocrlf, git stores LF and checks out CRLF.
    forms = (data, data.replace(b"\r\n", b"\n"))
    return any(hashlib.new(algorithm, b"blob %d\0" % len(form) + form).hexdigest() == stored for form in forms)


def _age(repository: Path) -> int:
    index = repository / ".git/index"
    return index.stat().st_mtime_ns if index.is_file() else 0


@lru_cache
def _paths(repository: Path, index_time: int) -> frozenset[str]:
    files = _blobs(repository, index_time)
    parents = {PurePosixPath(name).parent for name in files}
    return frozenset(files) | {str(folder) for parent in parents for folder in (parent, *parent.parents)}


@lru_cache
def _blobs(repository: Path, index_time: int) -> dict[str, str]:
    """The hash of each file in the index. `index_time` is only part of the cache's key."""
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "--stage", "-z"]
    try:
        listing = subprocess.run(command, cwd=repository, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return {}
    rows = (os.fsdecode(row).split("\t", 1) for row in listing.split(b"\0") if row)
    return {path: details.split()[1] for details, path in rows}
