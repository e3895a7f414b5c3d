"""Putting a barrier before a statement."""

import re

from warp2wave.core.edits import Edit, replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.flow.together import Statement
from warp2wave.support.headers import PORTABLE

_BARRIER = "__syncthreads();"


def with_barrier(unit: Unit, nest: list[Statement]) -> Change:
    """It follows the token before the statement, so that a pragma stays with its loop."""
    first, last, source = nest[-1][0], nest[-1][-1], unit.source
    before, also = first.previous, [PORTABLE] * unit.is_portable
    barrier = unit.on_amd(_BARRIER)
    if nest[-2][0].text != "{":
        edits = [replace(before, f"{before.text} {{ {barrier}"), replace(last, f"{last.text} }}")]
        return Change(first, edits, also_includes=also)
    gap, indent = source.text[before.end : first.start], source.text[source.line_start(first.start) : first.start]
    if indent.strip() or re.search(r"#\s*pragma[^\n]*\s*$", gap):
        return Change(first, [Edit(before.end, before.end, f" {barrier}")], also_includes=also)
    start = source.line_start(first.start)
    return Change(first, [Edit(start, start, f"{indent}{barrier}{source.newline}")], also_includes=also)
