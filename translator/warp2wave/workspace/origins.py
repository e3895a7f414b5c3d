"""Telling apart the inputs that share one output folder."""

import os
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from warp2wave.workspace.manifest import SOME_FOLDER, Written, is_folder, read_manifest
from warp2wave.workspace.tree import SUPPORT_FOLDER, has_source_suffix


def origin_of(source: Path, output: Path) -> str:
    """A port stands for the folder that it was made from, so translating it again gives the same manifest."""
    if not source.is_dir():
        return os.path.relpath(source, output)
    made_from = _folders(read_manifest(source, force=True))
    if len(made_from) == 1 and (first := made_from.pop()) != SOME_FOLDER and source / first != output:
        source = Path(os.path.normpath(source / first))
    return os.path.relpath(source, output) + "/"


def is_present(origin: str, output: Path) -> bool:
    return origin != SOME_FOLDER and os.path.exists(output / origin)  # noqa: PTH110  Path raises in a closed folder


def are_neighbours(origin: str, other: str) -> bool:
    """Whether a path means the same file to both inputs."""
    return posixpath.dirname(origin) == posixpath.dirname(other)


def after_move(
    record: Mapping[str, Written], output: Path, origin: str, digest_of: Callable[[str], str | None]
) -> dict[str, Written]:
    """A new folder takes over from one that is gone or has no name, if they have sources in common."""
    folders = _folders(record)
    if not is_folder(origin) or origin in folders:
        return dict(record)

    def was_moved(folder: str) -> bool:
        if is_present(folder, output):
            return False
        own = [path for path, row in record.items() if folder in row.origins]
        sources = [path for path in own if has_source_suffix(path) and not path.startswith(f"{SUPPORT_FOLDER}/")] or own
        shared = {path: digest for path in sources if (digest := digest_of(path))}
        if folder != SOME_FOLDER:
            return bool(shared)
        # It may still be there, so a common name such as main.cu is not enough.
        return 2 * len(shared) >= len(sources) > 0 or any(record[path].digest == shared[path] for path in shared)

    moved = set(filter(was_moved, folders))
    return {
        path: replace(row, origins=tuple(sorted({origin if name in moved else name for name in row.origins})))
        for path, row in record.items()
    }


def _folders(record: Mapping[str, Written]) -> set[str]:
    return {origin for row in record.values() for origin in row.origins if is_folder(origin)}
