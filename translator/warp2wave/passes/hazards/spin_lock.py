"""Threads of one wavefront spin for the same lock, permit or place in a line.

A wavefront runs one branch at a time. The thread that wins the lock waits at the end of the loop for those that are
still spinning, so it never lets go. NVIDIA's GPUs have scheduled threads one by one since Volta. So the port runs the
statements from acquire to release for one thread at a time, or for one warp if each has a single thread that contends.
That cannot be done across a barrier, or across a collective of the threads that contend, and such a lock is an error.
In a chain of flags, a thread that must still wait gives up its turn and starts again later.
"""

from collections.abc import Iterator
from functools import partial

from warp2wave.core.outcomes import Change, Problem, error, note, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.critical_sections import Taker
from warp2wave.flow.turns import Refusal, Turn, may_hold_turns, plan_turns
from warp2wave.flow.waits import ATOMIC_TYPES
from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.views import views_of
from warp2wave.passes.turn_taking import in_turns, without_overlaps
from warp2wave.syntax.marks import POLL

_HELP = "let the same thread release it before any barrier or collective, or let one thread of the block take it"
_HELP_IN_HIP = (
    "let one thread of the block take the lock, or write "
    "`while (!done) { if (try_lock()) { work(); unlock(); done = true; } __syncwarp(); }`"
)
_COSTS = {
    Taker.THREAD: "the threads of a wavefront take turns here, one at a time, so this code runs up to 64 times over",
    Taker.WARP: "the two warps of a wavefront take turns here, so this code runs twice over",
}
_FASTER = "update with atomics, or combine the threads' work first and let one thread of the block take the lock"
_RETRYING = (
    "a thread that must still wait here lets the rest of its wavefront go on and then tries again, "
    "so this code runs once for each link of a chain within a wavefront",
    "order the work by levels, so that the threads of a wavefront do not depend on each other",
)

TRIGGERS_IN_VIEW = (POLL, "volatile", *ATOMIC_TYPES)
SPARES_LIBRARIES = True
FOR_EVERY_VIEW = True


def check(unit: Unit) -> Iterator[Change | Problem]:
    plan = plan_turns(unit)
    yield from (_refused(unit, refusal) for refusal in plan.refusals)
    for poll, other in plan.doubts:
        line = unit.source.line_number(other.token_in(unit.path).start)
        message = f"this lock is taken in a loop, which hangs if it waits for the branch that takes it on line {line}"
        yield warning(poll.token_in(unit.path), message, "put both roles in one loop, so that each turn runs both")
    first = views_of(unit)[0]
    yield from first.remember(Turn, lambda: list(_taking_turns(first)))


def _taking_turns(unit: Unit) -> Iterator[Change | Problem]:
    """For all its views at once, since their regions may overlap."""
    turns = (*_turns_of(unit), *_of_callers(unit))
    for turn in without_overlaps([each for each in turns if each.site.path == unit.path]):
        yield in_turns(unit, turn)
        yield note(turn.site.token, *(_RETRYING if turn.is_together else (_COSTS[turn.taker], _FASTER)))


def _turns_of(model: Model) -> list[Turn]:
    return [turn for view in views_of(model) for turn in plan_turns(view).turns]


def _of_callers(unit: Unit) -> list[Turn]:
    """Those that the kernels of other files need. What limits their walks is reported with them."""
    near = unit.index.compiled_with(unit.path) - unit.project.library_files - {unit.path}
    with_kernels = unit.index.naming(near, *unit.project.standing_for(KERNEL, in_blocks=True))
    others = sorted(path for path in with_kernels if may_hold_turns(unit, path))
    known = len(unit.project.shortfalls)

    def holders(path: str) -> set[str]:
        return {turn.site.path for turn in _turns_of(unit.of_file(path))}

    # Hundreds of headers may ask, and few hold a turn.
    callers = [path for path in others if unit.path in unit.project.remember((__name__, path), partial(holders, path))]
    turns = [turn for path in callers for turn in _turns_of(unit.of_file(path))]
    del unit.project.shortfalls[known:]
    return turns


def _refused(unit: Unit, refusal: Refusal) -> Problem:
    run, section, obstacle = refusal
    poll = max((wait.poll for wait in section.waits if wait.is_taking), key=lambda each: each.threads.bit_count())
    message = f"threads of one wavefront of `{run.function.name.text}` spin for this lock"
    if unit.is_cuda and obstacle:
        message += f" and hold it across `{obstacle.token.text}`"
    elif unit.is_cuda:
        message += " and are not seen to let it go" if section.is_open else " where they cannot take turns"
    at, help = poll.token_in(unit.path), _HELP if unit.is_cuda else _HELP_IN_HIP
    if poll.is_guess:
        return warning(at, f"{message}, so it hangs if its calls lead here", help)
    if run.launch or unit.file.between("threadIdx", run.function.body, run.function.last):
        return error(at, f"{message}, so it hangs", help)
    return warning(at, f"{message}, so it hangs in a block of several", help)
