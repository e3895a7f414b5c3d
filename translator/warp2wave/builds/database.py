"""Compilation databases, in which a build tool has written down each source's command."""

import json
import os
import posixpath
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.workspace.generated import CMAKE_CACHE
from warp2wave.workspace.tree import Tree
from warp2wave.workspace.values import table, text, texts

_NAME = "compile_commands.json"
_PATH = r"[^\0]+"


class CompileCommand(NamedTuple):
    folder: Path
    words: list[str]


def find_databases(tree: Tree) -> list[str]:
    """The one to trust most comes first. A link to another counts once."""
    beside_root = (cache.parent.name for cache in tree.root.glob(f"*/{CMAKE_CACHE}"))
    made = (path.removesuffix(_NAME) for path in tree.generated)
    names = (posixpath.join(folder, _NAME) for folder in ("", "build", *sorted({*beside_root, *made})))
    found: dict[str, str] = {}
    for name in names:
        if os.path.lexists(tree.root / name):
            found.setdefault(os.path.realpath(tree.root / name), name)
    return list(found.values())


def read_database(tree: Tree, name: str) -> dict[str, CompileCommand]:
    """By each source's path in the tree."""
    return dict(read_commands(tree.root / name, tree.root))


def read_commands(file: Path, root: Path) -> Iterator[tuple[str, CompileCommand]]:
    if file.exists() and not file.is_file():
        raise ValueError("it is not a regular file")
    entries = json.loads(file.read_bytes())
    if not isinstance(entries, list):
        raise ValueError("expected a list of commands")
    for number, entry in enumerate(entries, 1):
        try:
            folder = root / text(table(entry)["directory"], _PATH, "a folder")
            source = os.path.realpath(folder / text(entry["file"], _PATH, "a file"))
            words = texts(entry.get("arguments") or [], r"[^\0]*", "arguments")
            words = words or tuple(shlex.split(text(entry["command"], _PATH, "a command")))
        except (KeyError, ValueError) as error:
            raise ValueError(f"entry {number}{' lacks' if isinstance(error, KeyError) else ':'} {error}") from error
        yield os.path.relpath(source, root), CompileCommand(folder, list(_with_option_files(root, folder, words)))


def unreadable_database(tree: Tree, name: str, error: Exception) -> Finding:
    """A link into a build folder is often committed, and leads nowhere until the tree is configured."""
    severity = Severity.WARNING if isinstance(error, FileNotFoundError) else Severity.ERROR
    reason = error.strerror if isinstance(error, OSError) else error
    message = f"this compilation database cannot be read ({reason}), so its include paths and macros are not used"
    return about_file(tree.shown(name), "unreadable-file", message, "write it again, or delete it", severity)


def _with_option_files(root: Path, folder: Path, words: tuple[str, ...]) -> Iterator[str]:
    """CMake gives nvcc its include paths in a file."""
    for before, word in zip(("", *words), words, strict=False):
        file = folder / word.removeprefix("@")
        is_named = before in ("--options-file", "-optf") or word.startswith("@")
        if is_named and Path(os.path.realpath(file)).is_relative_to(root) and file.is_file():
            yield os.devnull  # as the option's value
            yield from shlex.split(os.fsdecode(file.read_bytes()))
        else:
            yield word
