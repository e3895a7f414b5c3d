"""The threads of one wavefront reach `__syncthreads` from different branches.

NVIDIA's barrier counts warps, wherever they wait. AMD's counts wavefronts, and a wavefront runs one branch at a time:
it passes the first branch's barrier with half of its threads, before the other half has done its work.
"""

from collections.abc import Iterator
from itertools import combinations, islice

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call, divided
from warp2wave.flow.focus import Focus
from warp2wave.flow.screening import may_branch_to
from warp2wave.flow.threads import meet
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import Spread
from warp2wave.meaning.meetings import BLOCK_BARRIERS

_HELP = "move the barrier out of the branches, or give each branch to whole groups of {} consecutive threads"
TRIGGERS_IN_VIEW = (*BLOCK_BARRIERS, "this_thread_block")


def check(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    size = traces.target["wavefront"]
    words = BLOCK_BARRIERS | {"sync"} if unit.visible.mentions("this_thread_block") else BLOCK_BARRIERS
    kernels, focus = traces.kernels(words, may_branch_to), Focus(words, is_sliced=True)
    for run, (first, second) in traces.search(kernels, focus, lambda run: _divided(run, size)):
        is_shown = not (first.threads & second.threads or first.is_guess or second.is_guess or run.has_assumed_rows)
        line = unit.source.line_number(second.token_in(unit.path).start)
        message = f"threads of one wavefront {'wait' if is_shown else 'may wait'} here and at line {line}"
        report = error if is_shown else warning
        yield report(first.token_in(unit.path), f"{message}, and AMD's barrier cannot join them", _HELP.format(size))


def _divided(run: KernelRun, size: int) -> Iterator[tuple[Call, Call]]:
    barriers = [call for call in run.trace.of(Call) if _is_barrier(call)]
    for branch, pairs in divided(barriers, lambda call: call.threads):
        may_part = branch.condition.spread > (Spread.WAVE if size == 64 else Spread.WARP)
        meeting = (pair for pair in pairs if meet(pair[0].threads, pair[1].threads, size))
        yield from islice((pair for pair in meeting if may_part or not pair[0].threads & pair[1].threads), 1)
    distinct = {call.threads: call for call in reversed(barriers)}
    ordered = (call for call in barriers if distinct[call.threads] is call)
    for first, second in combinations(ordered, 2):  # in two `if` statements, each with no `else`
        if not (first.threads & second.threads or first.parting_from(second)) and meet(
            first.threads, second.threads, size
        ):
            yield first, second
            return


def _is_barrier(call: Call) -> bool:
    return call.name in BLOCK_BARRIERS or (
        call.name == "sync" and any("block" in value.members for value in call.arguments)
    )
