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
from warp2wave.meaning.lasting import variables_to_keep
from warp2wave.meaning.tree.project import Project
from warp2wave.passes.inlining import NOT_INLINED, inline_function
from warp2wave.passes.interleaving import named_elsewhere
from warp2wave.syntax.brackets import last_before
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

TRIGGERS = ("return",)
_HEADER = "warp2wave/lasting.h"
_HELP = "return the values themselves and make the view in the caller, or have the caller pass the storage"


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


def _kept(unit: Unit, function: Function, returned: list[Token]) -> list[Change]:
    """Empty if they cannot all be given storage that lasts."""
    can_inline = unit.is_device_function(function) and unit.words_of(function.specifiers).isdisjoint(NOT_INLINED)
    is_private = function.title not in context(unit.project, unit.path)
    variables = variables_to_keep(unit, function, returned) if can_inline and is_private else []
    return [*inline_function(unit, function), *map(_lasting, variables)] if variables else []


def _lasting(name: Token) -> Change:
    end, original = last_before(name, frozenset(";")).next, f"w2w_{name.text}"
    edits = [Edit(name.start, name.end, original), insert(end.end, f" auto& {name.text} = w2w::lasting({original});")]
    return Change(name, edits, _HEADER)
