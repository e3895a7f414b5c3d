"""A `#pragma unroll` stands before something other than a loop, or has a count that is not constant.

nvcc ignores such a pragma with a warning, and clang rejects it. It is commented out, which changes no result. So is
a macro that stands for one.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.outline import Placed
from warp2wave.syntax.control import LOOP_KEYWORDS
from warp2wave.syntax.directives import Directive, Macro
from warp2wave.syntax.tokens import Token


def check(unit: Unit) -> Iterator[Change]:
    yield from _directives(unit) if "unroll" in unit.file.names else ()
    macros = unit.project.remember(__name__, lambda: {n for n, each in unit.index.macros.items() if _unrolls(each)})
    for use in unit.tokens(*macros & unit.file.names.keys()):
        if unit.file.function_of(use) and _is_no_loop(unit, use.next):
            yield Change(use, [insert(use.start, "/* "), insert(use.end, " */")])


def _unrolls(definitions: list[Placed[Macro]]) -> bool:
    bodies = {each.item.body[:3] if each.item.parameters is None else None for each in definitions} - {()}
    return bool(bodies) and bodies <= {("#", "pragma", "unroll"), ("_Pragma", "(", '"unroll"')}


def _is_no_loop(unit: Unit, statement: Token) -> bool:
    return statement.text not in LOOP_KEYWORDS and not _may_be_macro(unit, statement)


def _directives(unit: Unit) -> Iterator[Change]:
    file = unit.file
    for directive, following in zip(file.directives, [*file.directives[1:], None], strict=False):
        if not _is_unroll(directive) or not unit.is_translated(directive.subject):
            continue
        if not (statement := file.code_after(directive.end)) or not file.function_at(directive.start):
            continue
        if following and following.start < statement.start:
            is_rejected = _is_unroll(following)
        else:
            is_rejected = _is_no_loop(unit, statement)
        names = (token for token in directive.operands[1:] if token.text not in unit.index.macros)
        if is_rejected or any(map(unit.variables.is_run_time, names)):
            yield Change(directive, [insert(directive.start, "// ")])


def _is_unroll(directive: Directive) -> bool:
    return (directive.keyword, directive.subject.text) == ("pragma", "unroll")


def _may_be_macro(unit: Unit, token: Token) -> bool:
    return token.text in unit.index.macros or (token.text.isupper() and token.next.text == "(")
