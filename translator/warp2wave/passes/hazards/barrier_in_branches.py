"""The threads of one warp or wavefront reach `__syncthreads` from different branches.

NVIDIA's barrier counts threads, wherever they wait. AMD's counts wavefronts, and a wavefront runs one branch at a time:
it passes the first branch's barrier with part of its threads, before the rest have done their work. Where whole warps
take the branches, `warp-roles` mends that if it can.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.block_barriers import WORDS, divided_block_barriers
from warp2wave.passes.spreading import unresolved

_HELP = "move the barrier out of the branches, or give each branch to whole groups of {} consecutive threads"
TRIGGERS_IN_VIEW = WORDS
SPARES_LIBRARIES = True
FOR_EVERY_VIEW = True


def check(unit: Unit) -> Iterator[Problem]:
    for (_, first, second, is_shown), group, help in unresolved(unit, divided_block_barriers, _HELP):
        line = unit.source.line_number(second.token_in(unit.path).start)
        message = f"threads of one {group} {'wait' if is_shown else 'may wait'} here and at line {line}"
        report = error if is_shown else warning
        yield report(first.token_in(unit.path), f"{message}, and AMD's barrier cannot join them", help)
