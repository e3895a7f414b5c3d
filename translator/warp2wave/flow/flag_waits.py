"""Spins on a flag that is set by a thread which runs together with the one that waits."""

from collections.abc import Iterator

from warp2wave.flow.conflicts import Conflict, conflict, running_together
from warp2wave.flow.events import Call, Event, Tag
from warp2wave.flow.threads import groups, meet
from warp2wave.flow.traces import KernelRun, Traces
from warp2wave.flow.turns import plan_turns
from warp2wave.flow.values import Spread
from warp2wave.flow.waits import ATOMIC_TYPES, Wait, find_waits, is_same_place, is_signal, search_waits, written_address
from warp2wave.syntax.marks import POLL

WORDS = (POLL, "volatile", *ATOMIC_TYPES)


def blocked_flags(traces: Traces, size: int) -> Iterator[Conflict]:
    """Not those for which the threads take turns, or that are refused as locks."""
    found = search_waits(traces, lambda run: _hangs(run, size)) if traces.model.visible.mentions(*WORDS) else ()
    return (each for _, (wait, each) in found if _is_by_role(wait) or not plan_turns(traces.model).covers(wait.poll))


def _hangs(run: KernelRun, size: int) -> Iterator[tuple[Wait, Conflict]]:
    events = run.trace.events
    for wait in find_waits(run.trace):
        if _is_by_role(wait) and wait.address.spread > running_together(size):
            yield wait, conflict(run, wait.poll, wait.poll, False)
        if wait.is_released_inside or (wait.is_taking and not is_signal(wait, run.trace)):
            continue
        polled = events.index(wait.loop if wait.loop in events else wait.poll)
        for at, write in enumerate(events):
            if write is not wait.poll and (is_sure := _blocks(wait, write, at > polled, size)) is not None:
                yield wait, conflict(run, wait.poll, write, is_sure)
                break


def _is_by_role(wait: Wait) -> bool:
    """Warps that each take a semaphore of their own choice are not kept apart by it, but wait for each other."""
    is_semaphore = isinstance(wait.poll, Call) and "acquire" in wait.poll.name
    return is_semaphore and Tag.PICKED in wait.address.tags and wait.address.spread is Spread.WARP


def _blocks(wait: Wait, write: Event, is_later: bool, size: int) -> bool | None:
    """Whether the wait is sure to keep the write from running. None if it cannot."""
    address, together = written_address(write), running_together(size)
    if (
        address is None
        or not is_same_place(address.place, wait.address.place)
        or not ((parting := wait.poll.parting_from(write)) or is_later)
    ):
        return None
    is_in_block = Tag.SHARED in address.tags
    is_same = (Tag.BLOCK_INDEX in address.tags) == (Tag.BLOCK_INDEX in wait.address.tags) and (
        (address.lanes, address.stride) == (wait.address.lanes, wait.address.stride) and address.constant is None
    )
    has_other_writer = meet(wait.poll.threads, write.threads & ~wait.poll.threads, size)
    if has_other_writer and (is_in_block or parting):
        return is_in_block or bool(parting and is_same and parting.condition.is_exact)
    if parting:
        may_part = None in parting.condition.lanes and parting.condition.spread > together
        return False if may_part and _has_neighbours(parting.threads, size) else None
    # The same threads wait and write, so they hang if each waits for something of its own, as a chain does.
    takes_turns = wait.test.spread > together and wait.address.spread is Spread.BLOCK
    is_chain = min(wait.address.spread, address.spread) > together
    if not (takes_turns or is_chain) or not meet(wait.poll.threads, write.threads, size):
        return None
    return (takes_turns or is_in_block) if _has_neighbours(wait.poll.threads, size) else None


def _has_neighbours(threads: int, size: int) -> bool:
    return any(each.bit_count() > 1 for each in groups(threads, size))
