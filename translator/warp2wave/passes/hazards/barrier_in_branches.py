"""The threads of one wavefront reach `__syncthreads` from different branches.

NVIDIA's barrier counts warps, wherever they wait. AMD's counts wavefronts, and a wavefront runs one branch at a time:
it passes the first branch's barrier with half of its threads, before the other half has done its work.
"""

from collections.abc import Iterator
from itertools import combinations

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call
from warp2wave.flow.threads import meet
from warp2wave.flow.traces import KernelRun, Traces, traces_of
from warp2wave.flow.values import Spread
from warp2wave.syntax.brackets import closing, last_before
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

_BARRIERS = ("__syncthreads", "__syncthreads_count", "__syncthreads_and", "__syncthreads_or")
_BRANCHES = ("if", "else", "switch")
_JUMPS = ("break", "continue", "goto", "return")
_HELP = "move the barrier out of the branches, or give each branch to whole groups of 64 consecutive threads"


def check(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    size = traces.target["wavefront"]
    of_groups = ("this_thread_block", "sync") if traces.program.mentions("this_thread_block") else ()
    barriers = (*_BARRIERS, *of_groups)
    kernels = traces.reaching_kernels(barriers, ("if", "switch"), least=2)
    for usual in (traces.usual_run(each, barriers) for each in kernels if _may_part(traces, each, barriers)):
        for run in traces.as_launched(usual) if any(_divided(usual, size)) else ():
            for first, second, is_shown in _divided(run, size):
                line = unit.source.line_number(second.token_in(unit.path).start)
                message = f"threads of one wavefront {'wait' if is_shown else 'may wait'} here and at line {line}"
                report = error if is_shown else warning
                yield report(first.token_in(unit.path), f"{message}, and AMD's barrier cannot join them", _HELP)


def _may_part(traces: Traces, kernel: Function, barriers: tuple[str, ...]) -> bool:
    """False where the tokens alone show that no barrier is in a branch, which spares most kernels a walk."""
    words, reach = traces.reach.words[kernel], traces.reach
    hidden = reach.users(barriers) | (reach.users(_BRANCHES + _JUMPS) & traces.model.index.macros.keys())
    # With returns alone, or one jump, each barrier has a subset of another's threads.
    jumps = words["break"] + words["continue"]
    if (jumps and jumps + words["return"] > 1) or not words.keys().isdisjoint({"goto", *_BARRIERS[1:], *hidden}):
        return True
    if any(kernel.body.start < arm.start < kernel.last.start for arm in traces.model.file.arms.all):
        return True  # the tokens of all arms together need not form statements
    keywords = (each for each in kernel.body.until(kernel.last) if each.text in _BRANCHES)
    return any(token.text in barriers for each in keywords for token in _governed_by(each))


def _governed_by(keyword: Token) -> list[Token]:
    """Perhaps with the statement after it."""
    first = closing(keyword.next).next if keyword.next.text == "(" and keyword.text != "else" else keyword.next
    return keyword.until(closing(first) if first.text == "{" else last_before(first, frozenset(";")).next)


def _divided(run: KernelRun, size: int) -> Iterator[tuple[Call, Call, bool]]:
    barriers = [each for each in run.trace.of(Call) if _is_barrier(each)]
    seen = set()
    for first, second in combinations(barriers, 2):
        parting = first.parting_from(second)
        if parting in seen or not meet(first.threads, second.threads, size):
            continue
        if not first.threads & second.threads:
            seen.add(parting)
            yield first, second, True
        elif parting and parting.condition.spread > (Spread.WAVE if size == 64 else Spread.WARP):
            seen.add(parting)
            yield first, second, False


def _is_barrier(call: Call) -> bool:
    return call.name in _BARRIERS or (call.name == "sync" and any("block" in each.members for each in call.arguments))
