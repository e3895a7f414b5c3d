"""Findings about files that are not translated."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.phrases import counted
from warp2wave.core.source import LimitError, NotTextError
from warp2wave.workspace.tree import EntryKind, Tree, has_source_suffix
from warp2wave.workspace.vendored import Vendored


def failure(tree: Tree, path: str, error: Exception) -> Finding:
    """One bad file must not stop the rest, whether the fault is its own or warp2wave's."""
    if isinstance(error, OSError | NotTextError | LimitError):
        reason = error.strerror if isinstance(error, OSError) else error
        message = f"this file cannot be read as source ({reason}), so it is not translated"
        return about_file(tree.shown(path), "unreadable-file", message, "mend the file, or list it under `exclude`")
    message = f"warp2wave failed on this file ({type(error).__name__}: {error}), so it is not translated"
    return about_file(tree.shown(path), "internal-error", message, "port the file by hand, and report the case")


def vendored_note(tree: Tree, library: Vendored) -> Finding:
    reason = "ROCm has its own version, which the port uses" if library.is_replaced else "it supports HIP itself"
    message = f"this copy of {library.name} is left as it is: {reason}"
    help = "take it off the include path" if library.is_replaced else "nothing to do"
    return about_file(tree.shown(library.marker), "vendored-library", message, help, Severity.NOTE)


def header_library_notes(tree: Tree, reached: Iterable[str]) -> Iterator[Finding]:
    for name, marker, folders, *_ in tree.header_libraries:
        count = sum(path.startswith(folders) for path in reached)
        if not count:
            message = f"no include was seen to lead into this copy of {name}, so none of its files is translated"
            help = "if the build uses it, list its headers under `include-dirs`, and keep your own sources outside it"
            yield about_file(tree.shown(marker), "vendored-library", message, help, Severity.WARNING)
            continue
        message = f"of this copy of {name}, the project includes {counted(count, 'file')}: those are ported, "
        message += (
            "but not searched for hangs and races, and a part that cannot be ported stops the build if it is used"
        )
        help = "run the port under `--sanitize`, and translate again after including another of its headers"
        yield about_file(tree.shown(marker), "vendored-library", message, help, Severity.NOTE)


def skipped_entries(tree: Tree, reached: Container[str], is_mirrored: bool) -> list[Finding]:
    """Findings for what can be neither translated nor copied."""
    findings = []
    for path, kind in tree.entries.items():
        original, shown = tree.root / path, tree.shown(path)
        if tree.is_excluded(path) or path in reached or (kind is EntryKind.LINK and tree.is_in_header_library(path)):
            continue
        is_copied = kind is EntryKind.FILE and is_mirrored
        if kind is EntryKind.UNREADABLE_FOLDER or (is_copied and not os.access(original, os.R_OK)):
            message = "this cannot be read, so it is missing from the port"
            findings.append(about_file(shown, "unreadable-file", message, "give it read permission"))
        elif kind is EntryKind.SPECIAL and has_source_suffix(path):
            message = "this is a pipe, socket or device, so it is missing from the port"
            findings.append(about_file(shown, "unreadable-file", message, "put a regular file in its place"))
        elif kind is EntryKind.LINK and (has_source_suffix(path) or _leads_to_foreign_sources(tree, original)):
            message = "this link leads nowhere inside the tree, so nothing behind it is translated"
            help = "translate from a folder that holds its target, or put a copy in its place"
            findings.append(about_file(shown, "unreadable-file", message, help, Severity.WARNING))
    return findings


def links_to_foreign_sources(tree: Tree) -> list[str]:
    """Those to folders, as they are shown."""
    links = (path for path in tree.links if not tree.is_excluded(path))
    return [tree.shown(path) for path in links if _leads_to_foreign_sources(tree, tree.root / path)]


def _leads_to_foreign_sources(tree: Tree, link: Path) -> bool:
    with suppress(OSError):
        return not tree.holds(link) and any(has_source_suffix(child.name) for child in link.iterdir())
    return False
