"""Threads of one wavefront spin for the same lock.

A wavefront runs one branch at a time. The thread that wins the lock waits at the end of the loop for those that are
still spinning, so it never lets go, and the kernel hangs. NVIDIA's GPUs have scheduled threads one by one since Volta.
One thread of each warp is still too many, as a wavefront holds two warps. One thread of a block is safe.
Letting go inside the loop is not enough, since clang moves that branch out of it, unless a `__syncwarp()` follows.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call, Event
from warp2wave.flow.threads import groups, members
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import Value
from warp2wave.flow.waits import LOCKING, Wait, find_waits, spinning_kernels

_HELP = (
    "let one thread of the block take the lock, or write "
    "`while (!done) { if (try_lock()) { work(); unlock(); done = true; } __syncwarp(); }`"
)


def check(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    size = traces.target["wavefront"]
    for usual in spinning_kernels(traces):
        for run in traces.as_launched(usual) if any(map(_is_lock, find_waits(usual.trace))) else ():
            is_shown = run.launch or "threadIdx" in {t.text for t in run.function.body.until(run.function.last)}
            for attempt in _contended(run, size):
                message = f"threads of one wavefront of `{run.function.name.text}` spin for this lock, so it hangs"
                at = attempt.token_in(unit.path)
                yield error(at, message, _HELP) if is_shown else warning(at, f"{message} in a block of several", _HELP)


def _contended(run: KernelRun, size: int) -> Iterator[Event]:
    for wait in find_waits(run.trace):
        if _is_lock(wait) and _share_address(wait.poll.threads, wait.address, size):
            yield wait.poll


def _is_lock(wait: Wait) -> bool:
    is_swap = isinstance(wait.poll, Call) and LOCKING.fullmatch(wait.poll.name) is not None
    return is_swap and wait.is_taking and not wait.is_released_inside


def _share_address(threads: int, address: Value, size: int) -> bool:
    for number, group in enumerate(groups(threads, size)):
        own = [address.lanes[(number * size + lane) % len(address.lanes)] for lane in members(group)]
        if len(set(own)) < len(own):
            return True
    return False
