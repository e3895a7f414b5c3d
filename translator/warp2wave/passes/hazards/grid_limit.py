"""A launch has 2^32 threads or more along one axis.

CUDA limits the number of blocks alone. AMD's runtime counts threads in 32 bits, and refuses the launch.
"""

from collections.abc import Iterator, Sequence
from math import prod

from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.flow.builtins import AXES
from warp2wave.flow.events import Launch
from warp2wave.flow.screening import statements_fed_by
from warp2wave.flow.traces import traces_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token, integer_value
from warp2wave.syntax.usage import spelling

_LAUNCHES = ("<<<", "hipLaunchKernelGGL", "cudaLaunchKernel", "hipLaunchKernel")
_FEWEST_BLOCKS = 2**32 // 1024
_LEAST_SHIFT = 20
SPARES_LIBRARIES = True


def check(unit: Unit) -> Iterator[Problem]:
    found = _may_be_large(unit)
    among = None if None in found else set(filter(None, found))
    for trace in traces_of(unit).hosts(*_LAUNCHES, among=among) if found else ():
        for launch in trace.of(Launch):
            for axis, blocks, threads in zip(AXES, launch.grid, launch.block, strict=True):
                if (total := (blocks.constant or 0) * (threads.constant or 0)) >= 2**32:
                    message = f"`{launch.kernel}` is launched with {total:,} threads along {axis}, which AMD refuses"
                    help = "launch fewer than 2^32 threads, and loop over the rest with a grid stride"
                    yield error(launch.token_in(unit.path), message, help)


def _may_be_large(unit: Unit) -> set[Function | None]:
    """The functions in which a number of millions can reach a launch, or a function that has one. None for a macro."""
    users = unit.index.outlines[unit.path].users
    launchers = {*_LAUNCHES, *(name for word in _LAUNCHES for name in users.get(word, ()))}
    if len(launchers) == len(_LAUNCHES):
        return set()
    statements = statements_fed_by(unit, _large_numbers(unit))
    launching = (statement[0] for statement in statements if not launchers.isdisjoint(map(spelling, statement)))
    return {unit.file.function_of(first) for first in launching}


def _large_numbers(unit: Unit) -> Iterator[Token]:
    file, macros, constants = unit.file, unit.index.macros, unit.visible.compile_time_names
    literals = file.occurrences(text for text in file.spellings if text[0].isdigit())
    yield from (token for token in literals if _is_large(token.run.texts[token.index : token.index + 3]))
    for shift in file.spellings.get("<<", ()):
        words_around = (shift.previous.text, "(" if shift.next.next.text == "::" else shift.next.text)
        if shift.next.text != "std" and all(
            word in "()}" or word[0].isdigit() or word in macros or word in constants for word in words_around
        ):
            yield from [shift] if (integer_value(shift.next.text) or _LEAST_SHIFT) >= _LEAST_SHIFT else ()
    bodies = [(name, each.item.body) for name in macros.keys() & file.names.keys() for each in macros[name]]
    for name in constants.intersection(file.names) - unit.index.outlines[unit.path].compile_time_names:
        if found := unit.visible.variable(name):
            bodies.append((name, tuple(words(found[1].through(found[2])))))
    yield from file.occurrences({"INT_MAX", "numeric_limits", *(name for name, body in bodies if _is_large(body))})


def _is_large(words: Sequence[str]) -> bool:
    numbers = [number for word in words if word[:1].isdigit() and (number := integer_value(word))]
    is_shifted = "<<" in words and max(numbers, default=0) >= _LEAST_SHIFT
    return is_shifted or prod(numbers if "*" in words else numbers[:1]) >= _FEWEST_BLOCKS // 4
