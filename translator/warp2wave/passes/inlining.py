"""Making the compiler inline a function, or the lambdas in one."""

from collections.abc import Iterator

from warp2wave.core.edits import insert, replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.lasting import FORCING_INLINE, is_forced_inline
from warp2wave.meaning.ways import Ways
from warp2wave.syntax.brackets import after_template_arguments, closing
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

_INLINED = "__attribute__((always_inline))"
NOT_INLINED = ("__noinline__", "noinline")


def inline_function(unit: Unit, function: Function) -> Iterator[Change]:
    specifiers = function.specifiers
    if forbidding := [token for token in specifiers if token.text in NOT_INLINED]:
        yield from (unit.rename(t, "always_inline" if t.previous.text == "(" else _INLINED) for t in forbidding)
    elif not is_forced_inline(unit, function):
        yield _inlined_after(unit, next(token for token in specifiers if unit.marks_device_code([token])))


def inline_with_callees(unit: Unit, function: Function) -> Iterator[Change]:
    """As nvcc does. clang stops inlining into a function of many branches."""
    if unit.words_of(function.specifiers).isdisjoint(NOT_INLINED):
        mark = next(token for token in function.specifiers if unit.marks_device_code([token]))
        edit = insert(mark.end, f" {unit.on_amd('__attribute__((always_inline, flatten))')}")
        yield Change(mark, [edit], also_includes=unit.on_amd_headers)


def inline_lambdas(unit: Unit, function: Function, ways: Ways | None = None) -> Iterator[Change]:
    """Those that lead along the ways, or else all that do not forbid it."""
    settled = FORCING_INLINE if ways else FORCING_INLINE.union(NOT_INLINED)
    for bracket in unit.file.between("[", function.body, function.last):
        if (body := lambda_body(bracket)) and (not ways or ways.among(body.through(closing(body)))):
            head = closing(bracket).through(body.previous)
            if settled.isdisjoint(token.text for token in head):
                is_template = head[0].next.text == "<"
                yield _inlined_after(unit, after_template_arguments(head[0]).previous if is_template else head[0])


def _inlined_after(unit: Unit, token: Token) -> Change:
    attribute = unit.on_amd(_INLINED)
    return Change(token, [replace(token, f"{token.text} {attribute}")], also_includes=unit.on_amd_headers)
