"""Recognising a copy of a well-known library inside a tree."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from warp2wave.core.tables import read_table
from warp2wave.workspace.tree import Tree


class Vendored(NamedTuple):
    name: str
    folder: str  # ends in a slash
    marker: str
    is_replaced: bool  # ROCm has its own version, which includes are pointed at


def find_vendored(tree: Tree, paths: Iterable[str]) -> list[Vendored]:
    """The copies that are left untranslated: those that support HIP themselves, and those that ROCm replaces."""
    found = []
    for name, row in read_table("libraries.toml")["vendored"].items():
        for path in paths:
            if f"/{path}".endswith(f"/{row['folder']}/{row['marker']}") and _holds(tree, path, row.get("holds", "")):
                found.append(Vendored(name, path.removesuffix(row["marker"]), path, row.get("replaced", False)))
    return found


def _holds(tree: Tree, path: str, text: str) -> bool:
    with suppress(OSError):
        return text.encode() in (tree.root / path).read_bytes()
    return False
