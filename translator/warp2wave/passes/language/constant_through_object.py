"""A class's constant is named through a pointer or a reference, where a constant is needed.

nvcc reads `tile->kRows` as `Tile::kRows`. clang wants the pointer's value first, so it becomes
`w2w::class_of<decltype(tile)>::kRows`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Composite, Copy
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.written_types import written_before
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing, statement_start
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import holding_class
from warp2wave.syntax.templates import object_before
from warp2wave.syntax.tokens import Token

TRIGGERS = ("->", ".")
_NEED_CONSTANTS = frozenset({"constexpr", "static_assert", "case", "__shared__", "enum", "alignas", "const"})


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or not unit.project.libraries(unit.path):
        return
    names = unit.file.occurrences(unit.visible.compile_time_names & unit.file.names.keys())
    for name in (each for each in names if each.previous.text in TRIGGERS):
        owner = object_before(name.previous)
        if (
            owner
            and _is_indirect(unit, owner)
            and _needs_constant(unit, owner[0], name)
            and _is_static(unit, owner, name)
        ):
            first, last = owner[0].start, owner[-1].end
            parts = ("w2w::class_of<decltype(", Copy(first, last), ")>::", name.text)
            yield Change(name, include="warp2wave/class_of.h", composite=Composite(first, name.end, parts))


def _is_indirect(unit: Unit, owner: list[Token]) -> bool:
    """A variable that is an object in its own right suits clang."""
    if len(owner) > 1 or owner[-1].next.text == "->" or not (declarator := unit.variables.declarator(owner[0])):
        return owner[0].is_name or owner[0].text == "("
    return declarator.previous.text in ("&", "&&") or declarator.previous.previous.text == "&"


def _needs_constant(unit: Model, first: Token, name: Token) -> bool:
    if not unit.is_translated(name):
        return False
    if unit.file.macro_of(name):
        sites = unit.sites(name)
        return bool(sites) and all(
            _needs_constant(user, use, use) and statement_start(use).text != "const" for user, use in sites
        )
    if directive := unit.file.directive_of(name):
        return directive.subject.text == "unroll"
    if not unit.in_device_code(name):
        return False
    start = statement_start(first)
    before = start.through(first)
    in_arguments = any(token.next.text == "<" and _closes_after(token, name) for token in before if token.is_name)
    is_bound = enclosing(first).text == "[" and unit.variables.declarator(array := enclosing(first).previous) is array
    is_label = start.text == "case" and ":" not in words(before)
    is_declared = not _NEED_CONSTANTS.isdisjoint(words(before[:3])) and start.text != "case"
    return in_arguments or is_bound or is_label or (is_declared and _has_only_constants(unit, start, name))


def _closes_after(template: Token, name: Token) -> bool:
    after = after_template_arguments(template)
    return bool(after) and after.start > name.start and enclosing(after) is enclosing(template.next)


def _has_only_constants(unit: Model, start: Token, name: Token) -> bool:
    """A `const` variable is a constant only if its value is."""
    if start.text != "const":
        return True
    value = (token for token in start.following() if token.text == "=")
    token = next(value, name)
    while (token := token.next) and token.text != ";":
        if (
            token.next.text not in TRIGGERS
            and token.previous.text not in TRIGGERS
            and unit.variables.is_run_time(token)
        ):
            return False
        token = closing(token) if token.text == "{" else token
    return True


def _is_static(unit: Unit, owner: list[Token], name: Token) -> bool:
    """Whether every class in view that declares the name makes it a constant, and the owner may be one of those."""
    if unit.visible.is_common(name.text):
        return False
    uses = (use for use in unit.visible.outside_bodies(name.text) if enclosing(use).text == "{" and _class_of(use))
    declared = (use for use in uses if use.next.text in "=;,({}[" and use.previous.text not in ("::", ".", "=", "<"))
    members = [use for use in declared if use.previous.is_name or use.previous.text in "{,*&>"]
    if not members or not all(map(_is_constant_member, members)):
        return False
    kinds = unit.with_bases(_type_words(unit, owner))
    is_open = bool(unit.file.macro_of(name)) or not kinds.isdisjoint({"auto", *unit.templates.dependent_names(name)})
    return not kinds.isdisjoint(map(_class_of, members)) or (is_open and statement_start(name).text != "const")


def _type_words(unit: Unit, owner: list[Token]) -> set[str]:
    last = owner[-1]
    while last.text == "]":
        last = enclosing(last).previous
    if last.text == "this":
        holder = unit.file.function_of(last)
        return {holder.owner} if holder and holder.owner else set()
    local = unit.variables.declarator(last)
    declarators = [local] if local else ranges(unit).types.declarators(last.text)
    return {token.text for each in declarators for token in written_before(each)}


def _is_enumerator(name: Token) -> bool:
    return "enum" in words(statement_start(enclosing(name)).through(enclosing(name)))


def _class_of(member: Token) -> str | None:
    return holding_class(enclosing(member) if _is_enumerator(member) else member)


def _is_constant_member(name: Token) -> bool:
    spelled = words(statement_start(name).through(name))
    return _is_enumerator(name) or ("static" in spelled and not {"const", "constexpr"}.isdisjoint(spelled))
