"""HIP code keeps or counts a ballot in 32 bits.

A ballot on a 64-lane wavefront has 64 bits. An `unsigned`, `__popc`, `__ffs` and `__clz` silently drop lanes 32 to 63.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call, Event, Narrowing, Operation, Tag
from warp2wave.flow.wide_waves import BALLOTS, has_upper_lanes, wide_runs
from warp2wave.passes.widths import width_error

_COUNTERS = ("__popc", "__ffs", "__clz", "__brev", "__builtin_popcount", "__builtin_ffs", "__builtin_ctz")


def check(unit: Unit) -> Iterator[Problem]:
    for event in wide_runs(unit, BALLOTS, _narrowings):
        if isinstance(event, Call):
            message, help = f"`{event.name}` sees only lanes 0 to 31 of this ballot", f"use `{event.name}ll`"
        else:
            message, help = "this ballot is kept in 32 bits, which loses lanes 32 to 63", "keep it in a `uint64_t`"
        yield width_error(unit, event.token_in(unit.path), message, help)


def _narrowings(events: list[Event]) -> Iterator[Event]:
    shifts = (each for each in events if isinstance(each, Operation) and each.symbol == ">>")
    if any(Tag.BALLOT in each.left.tags and each.right.constant == 32 for each in shifts):
        return  # the halves are taken apart on purpose
    for event in events:
        is_count = isinstance(event, Call) and event.name in _COUNTERS
        is_counted = is_count and isinstance(event, Call) and any(Tag.BALLOT in a.tags for a in event.arguments)
        if (is_counted or isinstance(event, Narrowing)) and has_upper_lanes(event):
            yield event
