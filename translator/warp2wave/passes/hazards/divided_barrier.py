"""Threads wait on a named barrier, an `mbarrier`, or a libcu++ object for others of their warp or wavefront.

A wavefront runs one branch at a time. If its waiting threads run first, those that they wait for never run, and the
kernel hangs. Waits that every thread reaches are safe, and `warp-roles` mends roles of whole warps if it can.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.barrier_objects import WORDS, divided_waits
from warp2wave.passes.spreading import unresolved

_HELP = "give each role to whole groups of {} consecutive threads, or let all threads reach the same calls"
TRIGGERS_IN_VIEW = WORDS
SPARES_LIBRARIES = True
FOR_EVERY_VIEW = True


def check(unit: Unit) -> Iterator[Problem]:
    first: dict[object, Problem] = {}
    for (run, wait, arrival, is_shown), group, help in unresolved(unit, divided_waits, _HELP):
        line, outcome = unit.source.line_number(arrival.token_in(unit.path).start), "hangs" if is_shown else "can hang"
        cause = (
            f"only part of a {group} waits here"
            if arrival is wait
            else f"this waits for line {line} to run in the same {group}"
        )
        problem = (error if is_shown else warning)(wait.token_in(unit.path), f"{cause}, so the kernel {outcome}", help)
        first.setdefault((run.function, is_shown), problem)
    yield from first.values()
