"""A `__shared__` variable has a constructor or member initialisers, or is `extern` and no open array.

nvcc leaves such a variable unconstructed, and puts an `extern` one at the start of the dynamic shared memory. clang
refuses both. The variable becomes a reference to `w2w::unconstructed` storage, which costs nothing. A local one loses
any `__device__`, which clang refuses there too.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Composite, Copy, Part
from warp2wave.core.graphs import reachable
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.flow.static_shared import overflow_of
from warp2wave.meaning.kernel_heads import kernels_in
from warp2wave.meaning.reach import BY_NAME_ALONE
from warp2wave.meaning.shared_variables import shared_variables
from warp2wave.portable.spelling import ON_AMD, ON_NVIDIA
from warp2wave.syntax.brackets import after_template_arguments
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.shared_declarations import SharedDeclarator, SharedStatement, bounds_of, read_statement
from warp2wave.syntax.tokens import Token

TRIGGERS_IN_VIEW = ("__shared__",)
_OF_LIBRARIES = ("dim3", "pair", "tuple", "complex", "optional")


def check(unit: Unit) -> Iterator[Change]:
    marks = shared_variables(unit).marks
    for mark in unit.tokens(*marks) if unit.is_cuda else ():
        if mark.run is not unit.file.code or not (bounds := bounds_of(mark)) or _is_placed(unit, bounds[0]):
            continue
        first, end = bounds
        statement = read_statement(first, end, marks)
        if statement and not unit.file.arms.changes_between(first.start, end.start) and _is_refused(unit, statement):
            parts = [part for each in statement.declarators for part in (*_replacement(unit, statement, each), " ")][
                :-1
            ]
            if unit.is_portable:
                parts = [f"{ON_NVIDIA}(", Copy(first.start, end.end), f") {ON_AMD}(", *parts, ")"]
            composite = Composite(first.start, end.end, tuple(parts))
            yield Change(
                mark, include="warp2wave/unconstructed.h", composite=composite, also_includes=unit.on_amd_headers
            )
        elif unit.file.function_of(mark):
            yield from (unit.rename_everywhere(word, "") for word in first.through(end) if word.text == "__device__")


def _is_placed(unit: Unit, first: Token) -> bool:
    """Whether `large-shared-memory` rewrites the statement, which also leaves it unconstructed."""
    function = unit.file.function_of(first)
    overflows = (overflow_of(unit, each) for each in kernels_in(unit) if each.function is function)
    return any(first is statement.first for each in overflows if each for statement in each.movable)


def _is_refused(unit: Unit, statement: SharedStatement) -> bool:
    is_open = any(words(each.extents[:2]) == ["[", "]"] for each in statement.declarators)
    if statement.is_extern:
        return not is_open and not unit.has_separable_code
    kind = [token for group in statement.type for token in group]
    is_plain = (kind[-1].text != "}" and size_of(" ".join(words(kind)))) or kind[-1].text in (
        "TempStorage",
        "storage_type",
    )
    if (
        is_plain
        or not {"unconstructed", "placed"}.isdisjoint(words(kind))
        or all(each.before for each in statement.declarators)
    ):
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


def _replacement(unit: Unit, statement: SharedStatement, declarator: SharedDeclarator) -> Iterator[Part]:
    name, linkage = declarator.name.text, "" if unit.file.function_of(declarator.name) else "static "
    extent, member = ("[]", "->value") if statement.is_extern else ("", ".value")
    yield from statement.wrapped(declarator, "w2w::unconstructed")
    yield f"> {name}_storage{extent}; {linkage}constexpr auto& {name} = {name}_storage{member};"
