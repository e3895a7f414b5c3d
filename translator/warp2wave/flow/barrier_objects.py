"""Barriers that need not take the whole block: named ones, `mbarrier`, and those of libcu++."""

import re
from collections.abc import Iterator

from warp2wave.flow.assembly import ARRIVAL, MEETING, WAIT
from warp2wave.flow.conflicts import Conflict, conflict, running_together
from warp2wave.flow.events import Call, Tag
from warp2wave.flow.focus import Focus
from warp2wave.flow.threads import groups, meet
from warp2wave.flow.traces import KernelRun, Traces
from warp2wave.flow.turns import plan_turns
from warp2wave.flow.values import UNKNOWN, WARP_SIZE, Value
from warp2wave.flow.waits import is_atomic_wait
from warp2wave.meaning.names.members import LIBCUDACXX
from warp2wave.syntax.marks import PTX_BARRIER, PTX_NAMED_BARRIER, PTX_OBJECT_ARRIVAL, PTX_OBJECT_WAIT

_MEETINGS = frozenset({MEETING, "__barrier_sync_count", "arrive_and_wait"})  # which both arrive and wait
_POLLS = frozenset(
    f"{prefix}mbarrier_{kind}_wait{parity}"
    for prefix in ("", "__")
    for kind in ("test", "try")
    for parity in ("", "_parity")
)
_METHODS = frozenset({"wait", "wait_parity", "try_wait", "consumer_wait", "producer_acquire"})
_ARRIVALS = frozenset(
    {"arrive", "arrive_and_drop", "producer_commit", "consumer_release", "count_down", "barrier_arrive_tx"}
    | {"notify_one", "notify_all", "mbarrier_arrive", "mbarrier_arrive_expect_tx"}
    | {ARRIVAL, PTX_OBJECT_ARRIVAL, "__mbarrier_arrive", "__mbarrier_arrive_and_drop"}
)
_OF_TOOLKIT = frozenset({PTX_NAMED_BARRIER, PTX_OBJECT_WAIT, "__barrier_sync_count", *_POLLS})
_OF_LIBCUDACXX = _METHODS | {"arrive_and_wait"}
OBJECT_WAITS = frozenset({PTX_OBJECT_WAIT, "__barrier_sync_count", "wait_parity", *_POLLS})
WORDS = (*_OF_TOOLKIT, *_OF_LIBCUDACXX)


def divided_waits(traces: Traces, size: int) -> Iterator[Conflict]:
    """Those that hold up the threads which they wait for, or a warp that has no part in them and may be needed."""
    has_libcudacxx = LIBCUDACXX in traces.model.project.libraries(traces.model.path)
    words = _OF_TOOLKIT | _OF_LIBCUDACXX if has_libcudacxx else _OF_TOOLKIT
    kernels = traces.kernels(words) if traces.model.visible.mentions(*words) else []
    focus = Focus(words | _ARRIVALS, is_sliced=True)
    found = (each for _, each in traces.search(kernels, focus, lambda run: _divided(run, size)))
    return (each for each in found if not plan_turns(traces.model).serves(each.wait))


def unanswered_arrivals(traces: Traces) -> Iterator[Call]:
    """Those at a named barrier on which threads wait with no count, and so at the hardware's."""

    def find(run: KernelRun) -> Iterator[Call]:
        named = [(call, call.arguments[0].constant if call.arguments else 0) for call in run.trace.of(Call)]
        counted = {name for call, name in named if call.name in _MEETINGS}
        whole = {name for call, name in named if call.name in (PTX_BARRIER, "__syncthreads", "__barrier_sync")}
        unanswered = whole - counted - {None} if None not in counted else set()
        return (call for call, name in named if call.name == ARRIVAL and name in unanswered)

    words = frozenset({PTX_NAMED_BARRIER, PTX_BARRIER, "__syncthreads", "__barrier_sync", "__barrier_sync_count"})
    kernels = traces.kernels(frozenset({PTX_NAMED_BARRIER}))
    return (call for _, call in traces.search(kernels, Focus(words, is_sliced=True), find))


def _divided(run: KernelRun, size: int) -> Iterator[Conflict]:
    stranded, together = {each.wait: each for each in _stranded(run, size)}, running_together(size)
    for wait in filter(_is_wait, run.trace.of(Call)):
        deciding = (*(branch.condition for branch, _ in wait.guards), *_awaited(wait))
        is_elected = all(each.bit_count() <= 1 for each in groups(wait.threads, size))
        if wait in stranded:
            yield stranded[wait]
        elif size > WARP_SIZE and not is_elected and any(value.spread > together for value in deciding):
            yield conflict(run, wait, wait, False)


def _stranded(run: KernelRun, size: int) -> Iterator[Conflict]:
    calls = [call for call in run.trace.of(Call) if _is_wait(call) or _is_arrival(call)]
    for at, wait in enumerate(calls):
        arrivals = (each for each in enumerate(calls) if _is_arrival(each[1]) and _may_be_same(wait, each[1]))
        for place, arrival in arrivals if _is_wait(wait) else ():
            parting = wait.parting_from(arrival)
            open_test = parting.condition if parting and not parting.condition.is_exact else None
            may_be_apart = open_test is not None and open_test.spread > running_together(size)
            # Past a test that is not known, each thread counts on both sides, though its whole group takes one.
            is_apart = meet(wait.threads, arrival.threads & ~wait.threads, size) and (may_be_apart or open_test is None)
            if (is_apart and (parting or place > at)) or may_be_apart:
                yield conflict(run, wait, arrival, is_apart and _has_wait_beside(arrival, wait, calls))
                break


def _has_wait_beside(arrival: Call, wait: Call, calls: list[Call]) -> bool:
    """Whether the other arm waits too, so that it does not matter which of them runs first."""
    parting = wait.parting_from(arrival)
    return bool(parting) and any(_is_wait(each) and wait.parting_from(each) is parting for each in calls)


def _is_wait(call: Call) -> bool:
    if is_atomic_wait(call):  # it is a spin on a flag
        return False
    return call.name in (WAIT, *_MEETINGS, *_POLLS) or (call.is_method and call.name in _METHODS and _is_shared(call))


def _is_shared(method: Call) -> bool:
    """A pipeline that is made from nothing belongs to one thread."""
    makers = (tag for tag in method.arguments[0].tags if isinstance(tag, Call) and tag.name == "make_pipeline")
    return all(maker.arguments for maker in makers)


def _is_arrival(call: Call) -> bool:
    return call.name in _ARRIVALS or call.name in _MEETINGS


def _awaited(wait: Call) -> list[Value]:
    """The barrier and its phase. A token differs between threads, though they all wait for the same."""
    takes_token = re.fullmatch(r"(?:_*mbarrier_\w+_)?wait", wait.name)
    return wait.arguments[:-1] or wait.arguments if takes_token else wait.arguments


def _may_be_same(one: Call, other: Call) -> bool:
    first, second = (call.arguments[0] if call.arguments else UNKNOWN for call in (one, other))
    if first.constant is not None and second.constant is not None:
        return first.constant == second.constant
    are_named = all(each.place and Tag.SHARED in each.tags for each in (first, second))
    return not are_named or first.place == second.place
