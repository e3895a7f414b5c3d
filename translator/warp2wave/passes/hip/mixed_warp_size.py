"""HIP code divides its work by `warpSize` in one place, and by a literal 32 in another.

`warpSize` is 64 on an MI300X, so the two disagree: rows are skipped or done twice, or a block runs past its array.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Event, Loop, Operation, Tag
from warp2wave.flow.traces import traces_of
from warp2wave.flow.wide_waves import indexing, wide_kernels, wide_runs
from warp2wave.passes.widths import width_error

_HELP = "use one of the two in both places"


def check(unit: Unit) -> Iterator[Problem]:
    def found(at: Event, other: Event, role: str) -> Problem:
        line = unit.source.line_number(other.token_in(unit.path).start)
        message = f"this uses `warpSize`, which is 64, and line {line} {role} with 32"
        return width_error(unit, at.token_in(unit.path), message, _HELP)

    for by_hardware, by_32 in wide_runs(unit, ("warpSize",), _mixed):
        yield found(by_hardware, by_32, "numbers the same threads")
    for step in wide_runs(unit, ("warpSize",), _wrong_steps):
        lanes = len(set(step.left.lanes))
        message = f"{lanes} lanes share this loop, and it steps by {step.right.constant}, since `warpSize` is 64"
        yield width_error(unit, step.token_in(unit.path), message, _HELP)
    traces = traces_of(unit)
    for run in wide_kernels(unit, ("warpSize",)):
        for share in _block_shares(run.trace.events):
            if launch := next((e for e in traces.launches(run.function) if Tag.THIRTY_TWO in e.grid[0].tags), None):
                yield found(share, launch, "sizes the grid")


def _mixed(events: list[Event]) -> Iterator[tuple[Event, Event]]:
    by_32, by_hardware = indexing(events)
    if by_32 and by_hardware:
        yield by_hardware, by_32


def _wrong_steps(events: list[Event]) -> Iterator[Operation]:
    """Of loops that start at the lane's number by one size, and go on by the other."""
    by_32, by_hardware = indexing(events)
    for each in events if bool(by_32) != bool(by_hardware) else ():
        if isinstance(each, Operation) and each.is_assigned and each.symbol == "+":
            lanes, step = (32, 64) if by_32 else (64, 32)
            is_lane = set(each.left.lanes) == set(range(lanes)) and any(isinstance(t, Loop) for t in each.left.tags)
            if is_lane and each.right.constant == step and (Tag.WARP_SIZE in each.right.tags) == bool(by_32):
                yield each


def _block_shares(events: list[Event]) -> Iterator[Event]:
    """The first place where `warpSize` decides how much of the work a block gets."""
    for each in events:
        if isinstance(each, Operation) and each.symbol in ("*", "/"):
            sides = each.left.tags, each.right.tags
            if any(Tag.BLOCK_INDEX in one and Tag.WARP_SIZE in other for one, other in (sides, sides[::-1])):
                yield each
                return
