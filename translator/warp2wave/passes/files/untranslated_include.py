"""A translated file includes a header that this run does not translate.

An excluded header keeps its CUDA names, and its `warpSize` would mean 64 lanes. A header that was translated from
another root brings a second copy of the support headers, which collides with this run's.
"""

import posixpath
from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.support.headers import support_header_name


def check(unit: Unit) -> Iterator[Problem]:
    if not unit.is_cuda:
        return
    index, tree = unit.index, unit.project.tree
    own_root = _support_root(unit, unit.path)
    for header in index.outlines[unit.path].headers:
        target = index.found[unit.path][header.offset].path
        if target is None or target not in index.outlines:
            continue
        other_root = _support_root(unit, target)
        if other_root is not None and other_root != (own_root or ""):
            message = f"`{header.item.name}` was translated from another root, so two sets of support headers collide"
            yield error(header.item, message, f"translate from `{tree.shown(other_root or '.')}`, as before")
        elif tree.is_excluded(target) and unit.project.is_cuda(target):
            names = sorted(index.outlines[target].names & unit.tables.names.keys() - index.declarations.keys())
            if names:
                message = f"`{header.item.name}` is excluded, so its CUDA, such as `{names[0]}`, is not translated"
                yield warning(header.item, message, "take it out of `exclude`, or port it by hand")


def _support_root(unit: Unit, path: str) -> str | None:
    """The folder from which an earlier run translated `path`. A linked header tries several."""
    roots = [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), header.item.name)).removesuffix(name)
        for header in unit.index.outlines[path].headers
        if (name := support_header_name(header.item.name))
    ]
    return "" if "" in roots else next(iter(roots), None)
