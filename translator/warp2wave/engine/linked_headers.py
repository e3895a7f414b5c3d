"""A header that links give several depths. It stays one file, or `#pragma once` would let it be read twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warp2wave.core.edits import Edit, insert
from warp2wave.engine.unit import Unit
from warp2wave.workspace.tree import SUPPORT_FOLDER

_SUPPORT_HEADER = rf'"(?:\.\./)*({SUPPORT_FOLDER}/[^"]+)"'


def for_every_depth(unit: Unit, edits: Sequence[Edit]) -> Iterator[Edit]:
    """An include of a support header becomes a choice of paths. Longer ones may leave the port, so come later."""
    depths, newline = unit.project.tree.linked_depths.get(unit.path), unit.source.newline
    if not depths:
        yield from edits
        return

    def choice(header: str) -> str:
        *tried, last = (f'"{"../" * depth}{header}"' for depth in depths)
        arms = (f"if __has_include({path}){newline}#include {path}{newline}" for path in tried)
        return f"#{'#el'.join(arms)}#else{newline}#include {last}{newline}#endif"

    for edit in edits:
        name = re.fullmatch(_SUPPORT_HEADER, edit.text)
        if name and (directive := unit.file.directive_at(edit.start)).keyword == "include":
            opening, _, rest = choice(name[1]).partition("#include ")
            yield from (insert(directive.start, opening), Edit(edit.start, edit.end, rest))
        else:
            yield replace(edit, text=re.sub(f"#include {_SUPPORT_HEADER}", lambda m: choice(m[1]), edit.text))
