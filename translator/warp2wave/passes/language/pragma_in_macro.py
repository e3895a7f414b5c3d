"""A `#pragma` stands in a macro's body, or in an argument of one.

nvcc preprocesses a file twice, so `#define UNROLL #pragma unroll` works, as does a pragma in the lambda that a dispatch
macro is given. clang accepts neither, and they become `_Pragma("unroll")`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert, replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.marks import gpu_roots
from warp2wave.syntax.brackets import enclosing
from warp2wave.syntax.directives import Directive, macro_body
from warp2wave.syntax.tokens import Kind, Token


def check(unit: Unit) -> Iterator[Change]:
    for directive in unit.file.directives if unit.is_cuda and gpu_roots(unit.project, unit.path) else ():
        macro = unit.file.macros.get(directive)
        if macro and macro.body[:2] == ("#", "pragma") and macro.parameters is None:
            yield from _as_operator(unit, macro_body(directive))
        elif directive.keyword == "pragma" and _is_in_argument(unit, directive):
            yield from _as_operator(unit, directive.tokens)


def _is_in_argument(unit: Unit, directive: Directive) -> bool:
    bracket = unit.file.code_after(directive.end)
    while bracket := enclosing(bracket):
        if bracket.text == "(" and (bracket.previous.text in unit.index.macros or bracket.previous.text.isupper()):
            return True
    return False


def _as_operator(unit: Unit, tokens: list[Token]) -> Iterator[Change]:
    if tokens[2:] and unit.is_translated(tokens[0]):
        strings = (token for token in tokens if token.kind is Kind.STRING)
        escaped = [replace(each, each.text.replace("\\", "\\\\").replace('"', '\\"')) for each in strings]
        yield Change(
            tokens[0], [Edit(tokens[0].start, tokens[2].start, '_Pragma("'), *escaped, insert(tokens[-1].end, '")')]
        )
