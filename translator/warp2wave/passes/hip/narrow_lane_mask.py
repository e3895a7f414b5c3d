"""HIP code builds or tests a mask of lanes with 32-bit arithmetic.

On a 64-lane wavefront `1 << lane` wraps around for lanes 32 to 63, and a ballot of all lanes is not `0xffffffff`.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call, Event, Operation, Tag
from warp2wave.flow.wide_waves import BALLOTS, SHUFFLES, has_upper_lanes, wide_runs
from warp2wave.meaning.masks import spells_narrow_mask
from warp2wave.passes.widths import width_error

_MASKED = ("__ballot_sync", "__any_sync", "__all_sync", *(name for name in SHUFFLES if name.endswith("_sync")))


def check(unit: Unit) -> Iterator[Problem]:
    for event in wide_runs(unit, (*BALLOTS, *_MASKED, "warpSize", "__lane_id"), _narrow_masks):
        token = event.token_in(unit.path)
        if not unit.has_logical_warps and spells_narrow_mask(unit, token):
            continue  # see hardware-width
        message = "this mask has 32 bits, and the wavefront has 64 lanes"
        help = "use 64 bits, as in `1ull << lane` and `~0ull`"
        yield width_error(unit, token, message, help)


def _narrow_masks(events: list[Event]) -> Iterator[Event]:
    for event in events:
        if not has_upper_lanes(event):
            continue
        if isinstance(event, Call) and event.name in _MASKED:
            yield from (event for mask in event.arguments[:1] if mask.constant == 0xFFFFFFFF)
        if not isinstance(event, Operation):
            continue
        left, right = event.left, event.right
        if event.symbol == "<<" and left.constant is not None and Tag.WIDE not in left.tags:
            if Tag.WARP_SIZE in right.tags and right.is_exact and _largest(event) >= 32:
                yield event
        elif event.symbol in ("&", "==", "!=") and (Tag.BALLOT in left.tags) != (Tag.BALLOT in right.tags):
            mask = right if Tag.BALLOT in left.tags else left
            is_full_word = event.symbol != "&" and mask.constant == 0xFFFFFFFF
            if is_full_word or (Tag.SHIFTED_WORD in mask.tags and Tag.WARP_SIZE not in mask.tags):
                yield event


def _largest(shift: Operation) -> int:
    lanes = shift.right.lanes
    return max(each or 0 for thread, each in enumerate(lanes) if len(lanes) == 1 or shift.threads >> thread & 1)
