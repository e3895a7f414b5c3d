"""A `__shared__` variable has a constructor or member initialisers, or is `extern` and no open array.

nvcc leaves such a variable unconstructed, and puts an `extern` one at the start of the dynamic shared memory. clang
refuses both. The variable becomes a reference to `w2w::unconstructed` storage, which costs nothing. A local one loses
any `__device__`, which clang refuses there too.
"""

from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.core.edits import Composite, Copy, Part
from warp2wave.core.graphs import reachable
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.reach import BY_NAME_ALONE
from warp2wave.portable.spelling import ON_AMD, ON_NVIDIA
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing, last_before, statement_start
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.tokens import Token

TRIGGERS_IN_VIEW = ("__shared__",)
_STORAGE = frozenset({"__shared__", "__device__", "static", "extern"})
_ATTRIBUTES = frozenset({"__align__", "alignas", "__attribute__", "__builtin_align__"})
_OF_LIBRARIES = ("dim3", "pair", "tuple", "complex", "optional")


class _Declarator(NamedTuple):
    before: list[Token]  # the marks of a pointer
    name: Token
    extents: list[Token]


class _Statement(NamedTuple):
    storage: list[list[Token]]
    type: list[list[Token]]
    declarators: list[_Declarator]


def check(unit: Unit) -> Iterator[Change]:
    macros = (name for name in unit.project.standing_for(frozenset(TRIGGERS_IN_VIEW)) if name in unit.file.names)
    marks = {name for name in macros if _STORAGE.issuperset(unit.words_of(unit.file.names[name][:1]) - {name})}
    for mark in unit.tokens(*marks) if unit.is_cuda else ():
        first, end = statement_start(mark), last_before(mark, frozenset(";=")).next
        if mark.run is not unit.file.code or end.text != ";" or enclosing(mark).text == "(":
            continue
        statement = _parsed(first, end, marks)
        if statement and not unit.file.arms.changes_between(first.start, end.start) and _is_refused(unit, statement):
            parts = [part for each in statement.declarators for part in (*_replacement(unit, statement, each), " ")][
                :-1
            ]
            if unit.is_portable:
                parts = [f"{ON_NVIDIA}(", Copy(first.start, end.end), f") {ON_AMD}(", *parts, ")"]
            composite, vendor = Composite(first.start, end.end, tuple(parts)), [PORTABLE] * unit.is_portable
            yield Change(mark, include="warp2wave/unconstructed.h", composite=composite, also_includes=vendor)
        elif unit.file.function_of(mark):
            yield from (unit.rename_everywhere(word, "") for word in first.through(end) if word.text == "__device__")


def _parsed(token: Token, end: Token, marks: set[str]) -> _Statement | None:
    storage, rest = list[list[Token]](), [list[list[Token]]()]
    while token and token is not end:
        has_group = token.text in _ATTRIBUTES or token.text == "decltype"
        after = closing(token.next).next if has_group else closing(token).next if token.text in "[{" else None
        after = after or after_template_arguments(token)
        if token.text in ("(", ":") or not after:
            return None
        if token.text == ",":
            rest.append([])
        else:
            (storage if token.text in _STORAGE | _ATTRIBUTES | marks else rest[-1]).append(
                token.through(after.previous)
            )
        token = after
    declarators, kind = [], list[list[Token]]()
    for groups in rest:
        at = max((index for index, group in enumerate(groups) if group[0].is_name), default=-1)
        stars = next((index for index, group in enumerate(groups) if group[0].text == "*"), at)
        if at < 0:
            return None
        kind = kind or groups[:stars]
        before, extents = ([t for group in part for t in group] for part in (groups[stars:at], groups[at + 1 :]))
        declarators.append(_Declarator(before, groups[at][0], extents))
    return _Statement(storage, kind, declarators) if kind else None


def _is_refused(unit: Unit, statement: _Statement) -> bool:
    is_open = any(words(each.extents[:2]) == ["[", "]"] for each in statement.declarators)
    if any(group[0].text == "extern" for group in statement.storage):
        return not is_open and not any(map(unit.project.build.is_separable, unit.index.roots(unit.path)))
    kind = [token for group in statement.type for token in group]
    is_plain = (kind[-1].text != "}" and size_of(" ".join(words(kind)))) or kind[-1].text in (
        "TempStorage",
        "storage_type",
    )
    if is_plain or "unconstructed" in words(kind) or all(each.before for each in statement.declarators):
        return False
    constructed = unit.remember(__name__, lambda: _constructed_types(unit))
    if not constructed.isdisjoint(words(kind)) or ("{" in words(kind) and "=" in words(kind)):
        return True
    return unit.templates.depends(kind, kind[0]) and _may_be_argument(unit, kind[0], constructed)


def _constructed_types(unit: Unit) -> set[str]:
    """Those in view whose construction does something, with their aliases and the classes that hold one."""
    own = set[str]().union(*(unit.index.outlines[path].constructed_types for path in unit.visible.paths))

    def made_of(name: str) -> set[str]:
        holders = {user.removeprefix("~") for user in unit.visible.users_of(f"~{name}") if user.startswith("~")}
        return holders | {each for each in unit.visible.declared_with(name) if unit.classes(each)}

    return reachable({*own, *filter(unit.visible.mentions, _OF_LIBRARIES)}, made_of)


def _may_be_argument(unit: Unit, at: Token, constructed: set[str]) -> bool:
    """Whether code that leads to this template gives it, or lets it deduce, one of those types."""
    if not (function := unit.file.function_of(at)):
        return False
    callers = unit.reach.leading_to(frozenset({function.title, function.owner or function.title, BY_NAME_ALONE})).names
    named = (name for name in sorted(constructed) if not callers.isdisjoint(unit.visible.users_of(name)))
    uses = (after_template_arguments(use) for name in named for _, use in unit.uses_in_view(name))
    return any(after.text in ("*", ">", ">>", ",") for after in uses)


def _replacement(unit: Unit, statement: _Statement, declarator: _Declarator) -> Iterator[Part]:
    name, is_extern = declarator.name.text, any(group[0].text == "extern" for group in statement.storage)
    kind = list(_copies(statement.type))
    if any(group[0].text == "{" for group in statement.type):  # a template's argument cannot define a class
        alias = f"{statement.declarators[0].name.text}_type"
        yield from (f"using {alias} = ", *kind, "; ") if declarator is statement.declarators[0] else ()
        kind = [alias]
    for group in (each for each in statement.storage if each[0].text != "__device__"):
        yield from (Copy(group[0].start, group[-1].end), " ")
    yield from ("w2w::unconstructed<", *kind)
    yield from (Copy(part[0].start, part[-1].end) for part in (declarator.before, declarator.extents) if part)
    linkage = "" if unit.file.function_of(declarator.name) else "static "
    extent, member = ("[]", "->value") if is_extern else ("", ".value")
    yield f"> {name}_storage{extent}; {linkage}constexpr auto& {name} = {name}_storage{member};"


def _copies(groups: list[list[Token]]) -> Iterator[Part]:
    """Neighbours are copied as one, since an edit may span them."""
    first = groups[0][0]
    for group, following in zip(groups, [*groups[1:], None], strict=True):
        if not following or group[-1].next is not following[0]:
            yield from (Copy(first.start, group[-1].end), " " * bool(following))
            first = following[0] if following else first
