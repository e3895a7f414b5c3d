"""An array whose size is known only at run time is set to zero by an initialiser.

nvcc and g++ allow that in host code. For clang, the array is cleared by a statement after its declaration.
"""

import re
from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.marks import gpu_roots
from warp2wave.syntax.brackets import after_subscripts, enclosing, enclosing_brace, last_before, statement_start
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.expressions import initialiser, words
from warp2wave.syntax.tokens import Kind, Token
from warp2wave.syntax.variables import declared_type

_ZERO = re.compile(r"""[={},]|0*\.?0*[fFuUlL]*|false|NULL|nullptr|'\\0'|\"\"""")
_NOT_AUTOMATIC = frozenset({"new", "static", "thread_local"})
_UNEVALUATED = frozenset({"sizeof", "decltype", "alignof"})


def check(unit: Unit) -> Iterator[Change | Problem]:
    for end in unit.file.spellings.get("]", ()) if unit.is_cuda and gpu_roots(unit.project, unit.path) else ():
        value = end.next.next if end.next.text == "=" else end.next
        if (value.text != "{" and value.kind is not Kind.STRING) or not (name := _array_before(end)).is_name:
            continue
        is_automatic = _NOT_AUTOMATIC.isdisjoint(unit.words_of(statement_start(name).through(name)))
        is_hosts = is_automatic and unit.variables.declarator(name) is name and not unit.in_device_code(name)
        if is_hosts and unit.is_translated(name) and _is_run_time(unit, name.until(after_subscripts(name)), name):
            yield _cleared(unit, name, end)


def _array_before(end: Token) -> Token:
    return _array_before(enclosing(end).previous) if end.text == "]" else end


def _is_run_time(unit: Unit, expression: list[Token], before: Token) -> bool:
    def varies(name: Token) -> bool:
        if name.previous.text in (".", "->") or name.text in unit.templates.parameters_around(enclosing_brace(name)):
            return False
        local = unit.variables.declarator(name)
        declarator = local or unit.visible.declarator(name.text)
        if not declarator or not _is_number(declarator) or (local and local.start >= before.start):
            return False
        specifiers = unit.words_of(statement_start(declarator).through(declarator))
        is_parameter = enclosing(declarator).text == "("
        if (local and is_parameter) or specifiers.isdisjoint(("const", "constexpr")):
            return True
        return bool(local) and "constexpr" not in specifiers and _is_run_time(unit, initialiser(local), local)

    is_evaluated = _UNEVALUATED.isdisjoint(unit.words_of(expression))
    return is_evaluated and any(varies(token) for token in expression if token.is_name)


def _is_number(declarator: Token) -> bool:
    """An object of a class may convert to a constant."""
    kind = declared_type(declarator)
    return bool(kind and size_of(kind.name))


def _cleared(unit: Unit, name: Token, end: Token) -> Change | Problem:
    kind, last = declared_type(name), last_before(name, frozenset(";"))
    value = end.next.through(last_before(end.next, frozenset(",;")))
    is_handle = bool(kind and (row := unit.tables.names.get(kind.name)) and row.kind == "types")
    is_plain = name.previous.text == "*" or is_handle or _is_number(name)
    is_read_at_once = name.text in words(value[-1].until(last.next))
    if is_plain and all(map(_ZERO.fullmatch, words(value))) and enclosing(name).text == "{" and not is_read_at_once:
        clearing = insert(last.next.end, f" __builtin_memset({name.text}, 0, sizeof {name.text});")
        return Change(name, [Edit(end.end, value[-1].end, ""), clearing])
    message = f"the size of `{name.text}` is known only at run time, and clang refuses an initialiser for it"
    return error(name, message, "fill it after its declaration, or use a `std::vector`")
