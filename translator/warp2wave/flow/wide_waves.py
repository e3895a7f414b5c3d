"""What the checks of HIP code share: its kernels on 64-lane wavefronts, and how they number their warps."""

from collections.abc import Callable, Iterator
from math import prod
from typing import TypeVar

from warp2wave.flow.events import Call, Event, Operation, Tag
from warp2wave.flow.focus import DIVIDING, Focus
from warp2wave.flow.threads import groups
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import WARP_SIZE, WAVE_SIZE
from warp2wave.meaning.model import Model

Found = TypeVar("Found")
BALLOTS = ("__ballot", "__ballot64", "__ballot_sync", "__activemask", "__match_any", "__match_any_sync")
SHUFFLES = tuple(f"__shfl{kind}{sync}" for kind in ("", "_xor", "_up", "_down") for sync in ("", "_sync"))
_OF_WIDTH = frozenset({*BALLOTS, "warpSize", "__lane_id"})
# One walk serves all the checks.
_OF_LANES = Focus(
    _OF_WIDTH | {*SHUFFLES, "__any_sync", "__all_sync"}, is_sliced=True, results=_OF_WIDTH, also=frozenset({DIVIDING})
)
_BY_32 = {("/", 32), ("%", 32), ("&", 31), (">>", 5)}


def wide_kernels(model: Model, names: tuple[str, ...]) -> Iterator[KernelRun]:
    traces = traces_of(model)
    if model.is_written_for_hip and traces.target["wavefront"] == WAVE_SIZE:
        yield from traces.usual_runs(traces.kernels(frozenset(names)), _OF_LANES)


def wide_runs(model: Model, names: tuple[str, ...], find: Callable[[list[Event]], Iterator[Found]]) -> Iterator[Found]:
    """What `find` finds in each kernel that reaches one of the names, unless its blocks have 32 threads at most."""
    for run in wide_kernels(model, names):
        found = list(find(run.trace.events))
        if found and any(not shape or prod(shape) > WARP_SIZE for shape in traces_of(model).shapes(run)):
            yield from found


def has_upper_lanes(event: Event) -> bool:
    return any(group >> WARP_SIZE for group in groups(event.threads, WAVE_SIZE))


def splits_lanes(events: list[Event]) -> bool:
    """Whether a wavefront is taken as two halves on purpose."""
    operations = (each for each in events if isinstance(each, Operation) and Tag.WARP_SIZE in each.left.tags)
    return any(Tag.THREAD_INDEX in e.left.tags and (e.symbol, e.right.constant) in _BY_32 for e in operations)


def numbers_by_64(events: list[Event]) -> bool:
    """With a literal, or with the hardware's own lane number."""
    return any(
        (isinstance(each, Call) and each.name == "__lane_id")
        or (isinstance(each, Operation) and Tag.THREAD_INDEX in each.left.tags and _is_by_64(each))
        for each in events
    )


def _is_by_64(operation: Operation) -> bool:
    return (operation.symbol, operation.right.constant) in (("/", 64), ("%", 64), ("&", 63), (">>", 6))


def indexing(events: list[Event]) -> tuple[Event | None, Event | None]:
    """The first place where threads are split into warps of 32, and the first where into those of `warpSize`."""
    by_32 = by_hardware = None
    for each in events:
        if not isinstance(each, Operation) or each.left.tags.isdisjoint({Tag.THREAD_INDEX, Tag.BLOCK_SIZE}):
            continue
        if Tag.WARP_SIZE in each.left.tags or None in each.left.lanes:
            continue  # a lane number may well be split further
        if Tag.WARP_SIZE in each.right.tags and _is_by_64(each):
            by_hardware = by_hardware or each
        elif (each.symbol, each.right.constant) in _BY_32 and not each.right.tags:
            by_32 = by_32 or each
    return by_32, by_hardware
