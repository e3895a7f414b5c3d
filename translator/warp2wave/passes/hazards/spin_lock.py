"""Threads of one wavefront spin for the same lock.

A wavefront runs one branch at a time. The thread that wins the lock waits at the end of the loop for those that are
still spinning, so it never lets go, and the kernel hangs. NVIDIA's GPUs have scheduled threads one by one since Volta.
One thread of each warp is still too many, as a wavefront holds two warps. One thread of a block is safe.
Letting go inside the loop is not enough, since clang moves that branch out of it, unless a `__syncwarp()` follows.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.threads import groups, members
from warp2wave.flow.traces import traces_of
from warp2wave.flow.values import Value
from warp2wave.flow.waits import ATOMIC_TYPES, Wait, find_waits, search_waits
from warp2wave.syntax.marks import POLL

_HELP = (
    "let one thread of the block take the lock, or write "
    "`while (!done) { if (try_lock()) { work(); unlock(); done = true; } __syncwarp(); }`"
)

TRIGGERS_IN_VIEW = (POLL, "volatile", *ATOMIC_TYPES)


def check(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    for run, wait in search_waits(traces, lambda run: filter(_is_lock, find_waits(run.trace))):
        if _share_address(wait.poll.threads, wait.address, traces.target["wavefront"]):
            message = f"threads of one wavefront of `{run.function.name.text}` spin for this lock, so it hangs"
            at = wait.poll.token_in(unit.path)
            if wait.poll.is_guess:
                yield warning(at, f"{message} if its calls lead here", _HELP)
            elif run.launch or unit.file.between("threadIdx", run.function.body, run.function.last):
                yield error(at, message, _HELP)
            else:
                yield warning(at, f"{message} in a block of several", _HELP)


def _is_lock(wait: Wait) -> bool:
    return wait.is_taking and not wait.is_released_inside


def _share_address(threads: int, address: Value, size: int) -> bool:
    for number, group in enumerate(groups(threads, size)):
        own = [address.lanes[(number * size + lane) % len(address.lanes)] for lane in members(group)]
        if len(set(own)) < len(own):
            return True
    return False
