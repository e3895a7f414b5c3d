"""A device function returns the address of its own variable, or a view that holds it.

The variable ends with the call. nvcc happens to keep its values, while clang deletes the stores to it, so the caller
reads something else. The port inlines the function, and `w2w::lasting` gives the variable storage in the caller.
Where that cannot be done, return the array by value and make the view in the caller, or have it pass the storage.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.addresses import Addresses, Holds
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.passes.inlining import NOT_INLINED, inline_function, is_forced_inline
from warp2wave.passes.interleaving import named_elsewhere
from warp2wave.syntax.brackets import after_template_arguments, enclosing, last_before, statement_start, top_level
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.tokens import Token

TRIGGERS = ("return",)
_HEADER = "warp2wave/lasting.h"
_HELP = "return the values themselves and make the view in the caller, or have the caller pass the storage"
_DEEPEST_CALLER = 8


def check(unit: Unit) -> Iterator[Change | Problem]:
    for function in filter(unit.device_code.runs, unit.file.blocks.functions):
        addresses = Addresses(unit, function)
        found = [(keyword, holds) for keyword, holds in addresses.returns() if holds and unit.is_translated(keyword)]
        if any(holds is Holds.YES for _, holds in found) and (mend := _kept(unit, function, addresses.returned())):
            yield from mend
            continue
        for keyword, holds in found:
            report, verb = (error, "holds") if holds is Holds.YES else (warning, "may hold")
            message = f"this {verb} the address of a variable of `{function.title}`, whose values clang discards"
            yield replace(report(keyword, message, _HELP), is_unused=bool(unit.unused_part(keyword)))


def context(project: Project, path: str) -> list[str]:
    """The file's functions that other translation units may call."""
    return sorted(named_elsewhere(project, path)) if project.build.is_separable(path) else []


def _kept(unit: Unit, function: Function, variables: list[Token]) -> list[Change]:
    """Empty if they cannot all be given storage that lasts."""
    can_inline = unit.is_device_function(function) and unit.words_of(function.specifiers).isdisjoint(NOT_INLINED)
    if not (variables and can_inline and all(_is_plainly_declared(unit, function, each) for each in variables)):
        return []
    if function.title in context(unit.project, unit.path) or not _ends_in_callers(unit, function, 0):
        return []
    return [*inline_function(unit, function), *map(_lasting, variables)]


def _is_plainly_declared(unit: Unit, function: Function, name: Token) -> bool:
    """Alone in a statement of the body, and with no use that could tell it from a reference."""
    first, last = statement_start(name), last_before(name, frozenset(";"))
    if name.index < function.body.index or enclosing(name).text != "{" or lambda_around(name, function):
        return False
    is_alone = all(each.text != "," for each in top_level(name) if each.index <= last.index)
    uses = unit.file.between(name.text, name.next, function.last)
    return (
        is_alone
        and first.previous.text in ";{}"
        and {"constexpr", "volatile", "alignas", "__align__", "__attribute__"}.isdisjoint(words(first.through(last)))
        and not any(use.index <= last.index or use.previous.previous.text == "decltype" for use in uses)
    )


def _ends_in_callers(model: Model, function: Function, depth: int) -> bool:
    """Whether it has callers in view, and each that may return the address in its turn is inlined too."""
    is_called = False
    for user, use in model.uses_in_view(function.name.text):
        holder = user.file.function_of(use)
        if holder and use is holder.name:
            continue
        if not holder or after_template_arguments(use).text != "(" or depth > _DEEPEST_CALLER:
            return False
        is_called, scope = True, lambda_around(use, holder)
        may_return = any(lambda_around(each, holder) is scope for each, _ in Addresses(user, holder).returns())
        if may_return and (scope or not (is_forced_inline(user, holder) and _ends_in_callers(user, holder, depth + 1))):
            return False
    return is_called


def _lasting(name: Token) -> Change:
    end, original = last_before(name, frozenset(";")).next, f"w2w_{name.text}"
    edits = [Edit(name.start, name.end, original), insert(end.end, f" auto& {name.text} = w2w::lasting({original});")]
    return Change(name, edits, _HEADER)
