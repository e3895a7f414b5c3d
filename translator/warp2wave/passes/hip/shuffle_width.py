"""In HIP code, a shuffle spans another number of lanes than the indexing around it.

A shuffle with no width spans 64 lanes. In a kernel that numbers its warps by 32, lanes 32 to 63 then read from the
warp before them. In one that numbers them by `warpSize`, a reduction that starts at 16 leaves half of the lanes out.
"""

from collections.abc import Iterator
from itertools import chain

from warp2wave.core.outcomes import Problem
from warp2wave.engine.unit import Unit
from warp2wave.flow.builtins import Shuffle, read_shuffle
from warp2wave.flow.events import Call, Event, Tag
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import WARP_SIZE, WAVE_SIZE
from warp2wave.flow.wide_waves import SHUFFLES, indexing, numbers_by_64, splits_lanes, wide_kernels, wide_runs
from warp2wave.passes.widths import width_error


def check(unit: Unit) -> Iterator[Problem]:
    for event, is_too_wide in chain(wide_runs(unit, SHUFFLES, _disagreements), _across_rows(unit)):
        if is_too_wide:
            message = "this shuffle spans 64 lanes, and the kernel numbers its warps by 32"
            shuffle = _shuffles([event]).popitem()[1]
            help = "start from 16 and not from `warpSize / 2`" if shuffle.kind else "pass a width of 32"
        else:
            message = "this shuffle covers 32 lanes, and the kernel numbers its warps by `warpSize` or 64"
            help = "start from `warpSize / 2`, with the full width"
        yield width_error(unit, event.token_in(unit.path), message, help)


def _disagreements(events: list[Event]) -> Iterator[tuple[Event, bool]]:
    by_32, by_hardware = indexing(events)
    shuffles, by_64 = _shuffles(events), numbers_by_64(events)
    if by_32 and not by_64:
        yield from ((call, True) for call, each in shuffles.items() if _crosses_halves(each))
    elif by_64 and not (by_32 or splits_lanes(events) or any(map(_may_join_halves, shuffles.values()))):
        widest = {call: each for call, each in shuffles.items() if each.kind and (each.lane.high or 0) >= 16}
        # A literal 64 may be the side of a tile, so a width of 32 beside it is taken as meant.
        yield from ((call, False) for call, each in widest.items() if by_hardware or _is_full_width(each))


def _across_rows(unit: Unit) -> Iterator[tuple[Event, bool]]:
    """In a block of 32 by some rows, `threadIdx.y` is the warp's number."""

    def crossing(run: KernelRun) -> list[Call]:
        events = run.trace.events
        if run.machine.block[0] != WARP_SIZE or indexing(events)[0] or numbers_by_64(events):
            return []
        return [call for call, each in _shuffles(events).items() if _crosses_halves(each) and call.threads >> WAVE_SIZE]

    for usual in filter(crossing, wide_kernels(unit, SHUFFLES)):
        is_in_rows = any(shape and shape[0] == WARP_SIZE for shape in traces_of(unit).shapes(usual))
        runs = traces_of(unit).as_launched(usual) if is_in_rows else []
        yield from ((call, True) for run in runs if run.launch for call in crossing(run))


def _shuffles(events: list[Event]) -> dict[Call, Shuffle]:
    calls = (each for each in events if isinstance(each, Call) and not each.is_method)
    return {each: found for each in calls if (found := read_shuffle(each))}


def _is_full_width(shuffle: Shuffle) -> bool:
    return shuffle.width is None or shuffle.width.constant == 64


def _crosses_halves(shuffle: Shuffle) -> bool:
    high = shuffle.lane.high
    if not _is_full_width(shuffle) or high is None:
        return False
    return high >= 32 and Tag.WARP_SIZE in shuffle.lane.tags if shuffle.kind else high < 32


def _may_join_halves(shuffle: Shuffle) -> bool:
    is_narrow = shuffle.width is not None and (shuffle.width.constant or 64) <= 32
    return bool(shuffle.kind) and not is_narrow and (shuffle.lane.high is None or shuffle.lane.high >= 32)
