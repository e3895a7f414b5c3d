"""The files that a translation puts in its output folder."""

import os
import stat
from pathlib import Path

from warp2wave.pipeline.translation import Translation
from warp2wave.support.headers import support_header_name
from warp2wave.workspace.manifest import MANIFEST
from warp2wave.workspace.tree import EntryKind, Tree
from warp2wave.workspace.writing import File, Folder, Link, Output, Unknown


def changed_files(translation: Translation) -> dict[str, Output]:
    """What differs from the original, and the support headers."""
    tree = translation.project.tree
    outputs: dict[str, Output] = support_outputs(translation.support)
    for path, result in translation.all_results.items():
        if result.output is not None and not _link_suffices(translation, path):
            outputs[path] = File(result.output, mode_of(tree.root / path))
    return outputs


def support_outputs(files: dict[str, bytes]) -> dict[str, Output]:
    return {path: File(text, 0o755 if text.startswith(b"#!") else None) for path, text in files.items()}


def mirrored_files(translation: Translation) -> dict[str, Output]:
    """The whole output tree."""
    originals = original_files(translation).items()
    # An earlier translation's own files are written anew.
    kept = {
        p: file
        for p, file in originals
        if p != MANIFEST and not (support_header_name(p) == p and isinstance(file, File))
    }
    outputs = kept | changed_files(translation)
    return {path: output for path, output in outputs.items() if path not in translation.leftovers.left_out}


def original_files(translation: Translation) -> dict[str, Output]:
    """A copy of the input."""
    tree = translation.project.tree
    outputs: dict[str, Output] = {}
    reached = (path for path in translation.reached if not tree.is_generated(path))
    for path, kind in (dict.fromkeys(reached, EntryKind.FILE) | tree.entries).items():
        original = tree.root / path
        if kind is EntryKind.FOLDER:
            outputs[path] = Folder(mode_of(original) | 0o700)
        elif kind is EntryKind.LINK:
            outputs[path] = _link(tree, original)
        elif kind is EntryKind.FILE and os.access(original, os.R_OK):
            outputs[path] = File(original, mode_of(original), is_built=path in translation.leftovers.products)
        else:
            outputs[path] = Unknown()
    return outputs


def mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode) & 0o777


def _link_suffices(translation: Translation, path: str) -> bool:
    """Whether `path` is a link to a file with the same translation."""
    tree = translation.project.tree
    target = translation.results.get(tree.links[path]) if path in tree.links else None
    return target is not None and target.output == translation.results[path].output


def _link(tree: Tree, link: Path) -> Link:
    """A link inside the tree leads to the translated file. One that leaves the tree still leads to the same place."""
    target = os.readlink(link)  # noqa: PTH115  Path would normalise the target
    destination = Path(os.path.normpath(link.parent / target))
    if not destination.is_relative_to(tree.root):
        real = Path(os.path.realpath(link))
        return Link(os.path.relpath(real, link.parent) if real.is_relative_to(tree.root) else str(destination))
    return Link(os.path.relpath(destination, link.parent) if Path(target).is_absolute() else target)
