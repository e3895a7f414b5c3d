"""The record of what warp2wave wrote into a folder, which tells its files from a person's."""

import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from warp2wave.core.errors import UsageError
from warp2wave.workspace.atomic import write_file
from warp2wave.workspace.formats import DAMAGE, read_record
from warp2wave.workspace.tree import SUPPORT_FOLDER
from warp2wave.workspace.values import table, text, texts

MANIFEST = f"{SUPPORT_FOLDER}/manifest.json"
FORMAT_VERSION = 1
SOME_FOLDER = "."  # as an origin: the folder that `source` names. Without that key, nothing tells which it was.
_ANY = r"[^\0]+"


@dataclass(frozen=True)
class Written:
    digest: str
    origins: tuple[str, ...]  # the inputs that gave it, by their paths from here. A folder's ends in a slash.
    earlier: str | None = None  # while it is being replaced, the digest that it may still have


def is_folder(origin: str) -> bool:
    return origin == SOME_FOLDER or origin.endswith("/")


def read_manifest(folder: Path, force: bool) -> dict[str, Written]:
    file = folder / MANIFEST
    try:
        stored = read_record(file, FORMAT_VERSION)
        source = text(stored["source"], _ANY, "a folder as `source`") + "/" if "source" in stored else SOME_FOLDER
        files = {path: _read_row(path, row, source) for path, row in table(stored["files"]).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except DAMAGE as error:
        if force:
            return {}
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{file} is damaged ({cause}); restore or delete it, or pass --force") from error
    return {path: row for path, row in files.items() if not {"..", "/"} & set(PurePosixPath(path).parts)}


def write_manifest(folder: Path, files: dict[str, Written]) -> None:
    source = min(
        (origin for row in files.values() for origin in row.origins if is_folder(origin)), key=_rank, default=""
    )
    named = {"source": source.removesuffix("/")} if source.endswith("/") else {}
    rows = {path: _write_row(files[path], source) for path in sorted(files)}
    stored = {"version": FORMAT_VERSION, **named, "files": rows}
    write_file(folder / MANIFEST, (json.dumps(stored, indent=1) + "\n").encode())


def _rank(origin: str) -> tuple[bool, str]:
    return origin != SOME_FOLDER, origin


def _read_row(path: str, row: object, source: str) -> Written:
    text(path, _ANY, "a file's path")
    given = {"earlier": None} | table(row)
    digest = text(given["digest"], _ANY, f"a digest for {path}")
    earlier = None if given["earlier"] is None else text(given["earlier"], _ANY, f"a digest for {path}")
    origins = texts(given["origins"], _ANY, f"origins for {path}")
    return Written(digest, tuple(sorted(source if origin == SOME_FOLDER else origin for origin in origins)), earlier)


def _write_row(row: Written, source: str) -> dict[str, Any]:
    origins = sorted(SOME_FOLDER if origin == source else origin for origin in row.origins)
    return {"digest": row.digest, "origins": origins, **({"earlier": row.earlier} if row.earlier else {})}
