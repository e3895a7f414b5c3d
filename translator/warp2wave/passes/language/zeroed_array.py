"""An array whose size is known only at run time is set to zero by an initialiser.

nvcc and g++ allow that in host code. For clang, the array is cleared by a statement after its declaration.
"""

import re
from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.marks import gpu_roots
from warp2wave.syntax.brackets import after_subscripts, closing, enclosing, inside_of, last_before, statement_start
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.expressions import tokens_until, words
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import declared_type

_ZERO = re.compile(r"[{},]|0*\.?0*[fFuUlL]*|false|NULL|nullptr|'\\0'")
_UNEVALUATED = frozenset({"sizeof", "decltype", "alignof"})


def check(unit: Unit) -> Iterator[Change | Problem]:
    for end in unit.file.spellings.get("]", ()) if unit.is_cuda and gpu_roots(unit.project, unit.path) else ():
        brace = end.next.next if end.next.text == "=" else end.next
        if brace.text == "{" and (name := _array_before(end)).is_name and unit.variables.declarator(name) is name:
            extents = name.until(after_subscripts(name))
            if _is_run_time(unit, extents, name) and unit.is_translated(name):
                yield _cleared(name, end, brace)


def _array_before(end: Token) -> Token:
    return _array_before(enclosing(end).previous) if end.text == "]" else end


def _is_run_time(unit: Unit, expression: list[Token], before: Token) -> bool:
    def is_variable(name: Token) -> bool:
        declarator = unit.variables.declarator(name)
        if not declarator or declarator.start >= before.start or name.next.text in (".", "->"):
            return False
        if unit.variables.is_run_time(name):
            return True
        value = tokens_until(declarator.next.next, frozenset(";,")) if declarator.next.text == "=" else []
        return "constexpr" not in words(statement_start(declarator).through(declarator)) and _is_run_time(
            unit, value, declarator
        )

    is_evaluated = _UNEVALUATED.isdisjoint(unit.words_of(expression))
    return is_evaluated and any(is_variable(token) for token in expression if token.is_name)


def _cleared(name: Token, end: Token, brace: Token) -> Change | Problem:
    kind, last = declared_type(name), last_before(name, frozenset(";"))
    is_plain = name.previous.text == "*" or bool(kind and size_of(kind.name))
    is_zero = all(_ZERO.fullmatch(token.text) for token in inside_of(brace))
    if not (is_plain and is_zero and enclosing(name).text == "{"):
        message = f"the size of `{name.text}` is known only at run time, and clang refuses an initialiser for it"
        return error(name, message, "fill it after its declaration, or use a `std::vector`")
    clearing = insert(last.next.end, f" __builtin_memset({name.text}, 0, sizeof {name.text});")
    return Change(name, [Edit(end.end, closing(brace).end, ""), clearing])
