"""A function that can reach PTX's `exit` is inlined into its kernel.

AMD's hardware ends a whole wavefront, so one thread leaves by turning its lane off, and a function's caller would
turn it on again. A recursive or virtual function cannot be inlined, which is an error. Should any other call stay out
of line, as one through a pointer does, the kernel traps at the `exit`.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.ways import ways_to
from warp2wave.passes.inlining import inline_function, inline_lambdas
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_EXIT
from warp2wave.syntax.tokens import Token

TRIGGERS_IN_VIEW = (PTX_EXIT,)
_HELP = "return a flag to the kernel, and leave from there"


def check(unit: Unit) -> Iterator[Change | Problem]:
    ways = ways_to(unit, frozenset({PTX_EXIT}))
    for function in unit.file.blocks.functions if unit.is_cuda else ():
        places = ways.among(function.body.through(function.last))
        if not places or not unit.is_translated(function.name):
            continue
        yield from inline_lambdas(unit, function, ways)
        if unit.is_kernel(function) or not unit.is_device_function(function):
            continue
        if obstacle := _obstacle(unit, function, places):
            yield error(places[0], f"a thread exits in `{function.title}`, which {obstacle}", _HELP)
        else:
            yield from inline_function(unit, function)


def _obstacle(unit: Unit, function: Function, places: list[Token]) -> str | None:
    head, name = {token.text for token in function.first.through(function.body)}, function.name.text
    if not head.isdisjoint({"virtual", "override"}):
        return "is virtual"
    calls_itself = any(each.text == name and each.next.text == "(" and each.previous.text != "." for each in places)
    return "calls itself" if calls_itself and len(unit.visible.definitions(name)) == 1 else None
