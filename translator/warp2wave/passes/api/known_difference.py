"""The port does this a little differently: in the last bits, in wording, in speed or in a corner of the runtime.

Each subject of the table in supported.md is noted once in a file.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from warp2wave.core.outcomes import Problem, note
from warp2wave.core.tables import read_table
from warp2wave.engine.unit import Unit
from warp2wave.meaning.element_types import may_work_on_floats
from warp2wave.syntax.brackets import closing, enclosing
from warp2wave.syntax.marks import ASM_KEYWORDS
from warp2wave.syntax.tokens import Token

_FAILING = frozenset({"stderr", "cerr", "exit", "abort", "throw", "assert", "__FILE__"})
_NEAR = 24  # tokens on each side, about one statement


@cache
def _subjects() -> list[tuple[frozenset[str], frozenset[str], dict[str, Any]]]:
    """Each with its names, and those of them that count only when called."""
    found = []
    for row in (row for row in read_table("differences.toml").values() if isinstance(row, dict)):
        functions = frozenset(name + end for name in row.get("with_float_forms", "").split() for end in ("", "f"))
        found.append((functions.union(row["names"].split()), functions, row))
    return found


def check(unit: Unit) -> Iterator[Problem]:
    if not unit.is_cuda:
        return
    file = unit.file
    has_assembly = not file.names.keys().isdisjoint(ASM_KEYWORDS)
    strings = [text for text in file.spellings if text.endswith('"')] if has_assembly else []
    for names, functions, row in _subjects():
        spelled = [name for name in names if name in file.names]
        spelled += (text for text in strings if "in_assembly" in row and re.search(row["in_assembly"], text))
        if not spelled or ("beside" in row and not unit.visible.mentions(*row["beside"].split())):
            continue
        uses = (each for each in unit.tokens(*spelled) if each.text not in functions or each.next.text == "(")
        if token := next((each for each in uses if _applies(unit, each, row)), None):
            subject = f"`{token.text}`" if token.is_name else "this instruction"
            yield note(token, f"{subject} {row['message']}", row["help"])
    yield from _stringified(unit)


def _applies(unit: Unit, token: Token, row: dict[str, Any]) -> bool:
    if token.previous.text in (".", "->") and "beside" not in row:
        return False
    if _is_declared_or_pasted(unit, token):
        return False
    if row.get("of_floats"):
        return may_work_on_floats(unit, token)
    if row.get("unless_nvidia_limit"):
        return not unit.project.assumptions.reports_shared_limit
    if row.get("unless_failing"):
        return _FAILING.isdisjoint(token.run.texts[max(token.index - _NEAR, 0) : token.index + _NEAR])
    if "above_size" in row:
        size = unit.constant([token.next.next]) if token.next.text == "<" else 0
        return not isinstance(size, int) or size > row["above_size"]
    return not row.get("on_device") or unit.in_device_code(token) is not False


def _is_declared_or_pasted(unit: Unit, token: Token) -> bool:
    """As the name of the project's own function or macro, or as the part of a name that only makes it unique."""
    if token.text == "__LINE__":
        caller = enclosing(token).previous
        return "##" in (token.previous.text, token.next.text) or (caller.is_name and "##" in unit.words_of([caller]))
    function = unit.file.function_at(token.start)
    return token.previous.text == "define" or bool(function and function.name is token)


def _stringified(unit: Unit) -> Iterator[Problem]:
    """The first call of a macro that makes text of a renamed name, other than to report a failure."""
    macros = unit.index.macros

    def makes_text(name: str) -> bool:
        bodies = (macro.item.body for macro in macros[name])
        return any("#" in body and "__LINE__" not in body and _FAILING.isdisjoint(body) for body in bodies)

    for call in unit.tokens(*filter(makes_text, macros.keys() & unit.file.names.keys())):
        given = call.run.texts[call.index + 2 : closing(call.next).index] if call.next.text == "(" else []
        rows = filter(None, map(unit.tables.names.get, given))
        if row := next((row for row in rows if row.hip not in (None, row.name) and not row.is_common_word), None):
            message = f"`{call.text}` may make text of `{row.name}`, which the port spells `{row.hip}`"
            yield note(call, message, "leave it out of output that is compared")
            return
