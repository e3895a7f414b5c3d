"""A local variable has the name of a parameter of the template around it.

nvcc allows that in an inner block of device code, with a warning. For clang, the variable gets a final underscore.
"""

from collections.abc import Iterator
from itertools import count

from warp2wave.core.edits import replace
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.syntax.c_types import BUILTIN_TYPES, size_of
from warp2wave.syntax.tokens import Token

TRIGGERS = ("template",)


def check(unit: Unit) -> Iterator[Change | Problem]:
    for function in filter(unit.is_device_function, unit.file.blocks.functions) if unit.is_cuda else ():
        for name in sorted(unit.templates.parameters_around(function.body)):
            uses = unit.file.between(name, function.body, function.last)
            yield from (_renamed(unit, use) for use in uses if _is_declared(use) and unit.is_translated(use))


def _is_declared(name: Token) -> bool:
    kind = name.previous.text
    is_type = kind in BUILTIN_TYPES or kind == "auto" or (name.previous.is_name and bool(size_of(kind)))
    return is_type and name.next.text in ("=", ";")


def _renamed(unit: Unit, declarator: Token) -> Change | Problem:
    name, scope = declarator.text, declarator.through(unit.variables.end_of_scope(declarator))
    if name in unit.words_of(token for token in scope if token.text != name):
        message = f"`{name}` hides a template's parameter, which clang refuses, and a macro here spells it"
        return error(declarator, message, "rename the variable")
    fresh = next(each for each in (name + "_" * length for length in count(1)) if each not in unit.names_in_view)
    uses = (token for token in scope if token.text == name and unit.variables.declarator(token) is declarator)
    return Change(declarator, [replace(use, fresh) for use in uses])
