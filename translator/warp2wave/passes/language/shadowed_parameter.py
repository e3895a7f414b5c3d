"""A local variable has the name of a parameter of the template around it.

nvcc allows that in an inner block of device code, with a warning. For clang, the variable gets a final underscore.
"""

from collections.abc import Iterator
from itertools import count

from warp2wave.core.edits import replace
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.tokens import Token

TRIGGERS = ("template",)


def check(unit: Unit) -> Iterator[Change | Problem]:
    for function in filter(unit.is_device_function, unit.file.blocks.functions) if unit.is_cuda else ():
        for name in sorted(unit.templates.parameters_around(function.body)):
            renamed_to = 0
            for use in unit.file.between(name, function.body, function.last):
                if use.start >= renamed_to and _is_declared(unit, use) and unit.is_translated(use):
                    renamed_to = unit.variables.end_of_scope(use).end
                    yield _renamed(unit, use)


def _is_declared(unit: Unit, name: Token) -> bool:
    """`a * N;` reads like a declaration too, but no product is assigned to."""
    is_plain = name.next.text == "=" or (name.next.text in ";,[" and name.previous.text in BUILTIN_TYPES)
    return is_plain and unit.variables.declarator(name) is name


def _renamed(unit: Unit, declarator: Token) -> Change | Problem:
    name, scope = declarator.text, declarator.through(unit.variables.end_of_scope(declarator))
    if name in unit.words_of(token for token in scope if token.text != name):
        message = f"`{name}` hides a template's parameter, which clang refuses, and a macro here spells it"
        return error(declarator, message, "rename the variable")
    fresh = next(each for each in (name + "_" * length for length in count(1)) if each not in unit.names_in_view)
    uses = (token for token in scope if token.text == name and token.previous.text not in (".", "->", "::"))
    return Change(declarator, [replace(use, fresh) for use in uses])
