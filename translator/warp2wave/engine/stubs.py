"""Edits that let unused code compile though it cannot be ported, and that stop the build if it is used after all.

Each only inserts, so the original stays in view, and NVIDIA's compiler still reads it in a portable tree.
"""

import json
from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert
from warp2wave.core.tables import Row
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import ORIGINAL
from warp2wave.portable.spelling import IS_AMD
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing, statement_start
from warp2wave.syntax.tokens import Token, end_of_trivia

NOT_PORTED, UNAVAILABLE = "W2W_NOT_PORTED", "W2W_UNAVAILABLE"


def stop(macro: str, message: str) -> str:
    return f"{macro}({json.dumps(message)})"


def _never(unit: Unit) -> str:
    return f"#if !{IS_AMD}" if unit.is_portable else "#if 0"


def without_include(unit: Unit, offset: int) -> list[Edit]:
    source, line = unit.source, unit.file.directive_at(offset)
    end = end_of_trivia(source, line.end)
    opening = f"{_never(unit)}  // ROCm lacks this header, and no code in use needs it{source.newline}"
    return [insert(line.start, opening), insert(end, f"{source.newline}#endif")]


def without_body(unit: Unit, brace: Token, last: Token, message: str) -> list[Edit]:
    source, newline = unit.source, unit.source.newline
    line = source.text[source.line_start(last.start) : last.start]
    indent = line[: len(line) - len(line.lstrip())]
    start = end_of_trivia(source, brace.end)
    opening = newline + _never(unit) + newline * bool(source.text[start : source.line_end(start)].strip())
    ending = f"#else{newline}{indent}    {stop(NOT_PORTED, message)};{newline}#endif{newline}"
    if line.strip():
        return [insert(start, opening), insert(last.start, newline + ending + indent)]
    return [insert(start, opening), insert(source.line_start(last.start), ending)]


def without_statement(first: Token, last: Token, message: str) -> list[Edit]:
    return [insert(first.start, f"{stop(NOT_PORTED, message)} {ORIGINAL}("), insert(last.end, ")")]


def stand_ins(found: list[tuple[Token, Row | None]]) -> Iterator[Edit]:
    """For names, in file order. A name with no row is judged by where it stands."""
    done = 0
    for token, row in found:
        first, last = _extent(token)
        start = statement_start(first)
        if first.start < done:
            continue
        if start.text == "namespace" or (start.text == "using" and start.next.next.text != "="):
            first, macro = start, ORIGINAL
        elif last.next.text == "(" and closing(last.next) and last.next.next.text != "*":
            is_attribute = token.text.startswith("__") and token.text.endswith("__")
            last, macro = closing(last.next), ORIGINAL if is_attribute else "W2W_MISSING_CALL"
        elif not _is_type(token, last, row):
            macro = "W2W_MISSING_VALUE"
        else:
            is_parameter = start.text == "template" and last.index < after_template_arguments(start).index
            is_parameter &= first.previous.text != "=" and enclosing(first) is enclosing(start)
            macro = "W2W_MISSING_ENUM" if is_parameter else "W2W_MISSING_TYPE"
            first = first.previous if first.previous.text in ("struct", "enum", "union", "typename") else first
        done = last.end
        yield from (insert(first.start, f"{macro}("), insert(last.end, ")"))


def _extent(token: Token) -> tuple[Token, Token]:
    """With its qualifiers, its template arguments and its members."""
    first = last = token
    while first.previous.text == "::":
        is_qualified = first.previous.previous.is_name and first.previous.previous.end == first.previous.start
        first = first.previous.previous if is_qualified else first.previous
    while True:
        last = after_template_arguments(last).previous or last if not last.text.isupper() else last
        if last.next.text != "::" or not last.next.next.is_name:
            return first, last
        last = last.next.next


def _is_type(token: Token, last: Token, row: Row | None) -> bool:
    if row and row.kind != "members":
        return row.kind == "types" and not (last is not token and last.is_name)
    return not last.text.isupper() and token.previous.text != "&" and token.previous.previous.text != "decltype"
