"""Putting a barrier, or another call, before a statement."""

import re

from warp2wave.core.edits import Edit, replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.flow.together import Statement
from warp2wave.syntax.tokens import Token

_BARRIER = "__syncthreads();"


def with_barrier(unit: Unit, nest: list[Statement]) -> Change:
    first, last, barrier = nest[-1][0], nest[-1][-1], unit.on_amd(_BARRIER)
    if nest[-2][0].text == "{":
        edits = [put_before(unit, first, barrier)]
    else:
        edits = [replace(first.previous, f"{first.previous.text} {{ {barrier}"), replace(last, f"{last.text} }}")]
    return Change(first, edits, also_includes=unit.on_amd_headers)


def put_before(unit: Unit, first: Token, code: str, rank: int = 0) -> Edit:
    """For a statement of a block, or its end. It follows the token before, so that a pragma stays with its loop."""
    before, source, start = first.previous, unit.source, unit.source.line_start(first.start)
    gap, indent = source.text[before.end : first.start], source.text[start : first.start]
    if indent.strip() or re.search(r"#\s*pragma[^\n]*\s*$", gap):
        return Edit(before.end, before.end, f" {code}", rank)
    if first.text == "}":
        indent = re.split(r"\S", source.text[source.line_start(before.start) : before.end])[0]
    return Edit(start, start, f"{indent}{code}{source.newline}", rank)
