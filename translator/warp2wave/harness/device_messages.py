"""The emulator's faults and hazards as lines of text, for `emulate`, which has no translation at hand."""

from collections.abc import Iterable, Sequence

from warp2wave.emulator.faults import Fault
from warp2wave.emulator.hazards import MOST_HAZARDS_SHOWN, Hazard
from warp2wave.emulator.places import SourcePlace
from warp2wave.harness.cuda_lines import in_original


def fault_message(fault: Fault) -> str:
    return f"kernel {fault.kernel}: {fault.message}" if fault.kernel else fault.message


def fault_place(fault: Fault) -> str | None:
    if not fault.places:
        return None
    if fault.is_in_kernel:
        return f"the fault in {fault.kernel} is at {_listed(fault.places, ', inlined from ')}"
    return f"the call is at {_listed(fault.places, ', from ')}"


def hazard_lines(hazards: Sequence[Hazard]) -> list[str]:
    lines = []
    for hazard in sorted(hazards, key=lambda each: not each.is_certain)[:MOST_HAZARDS_SHOWN]:
        lines.append(f"warp2wave: {'error' if hazard.is_certain else 'warning'}: {hazard.message}")
        for access in hazard.accesses:
            lines.append(f"  {access}, at {_listed(access.places, ', from ')}" if access.places else f"  {access}")
            if access.launch and hazard.is_between_launches:
                lines.append(f"    launched from {_shown(access.launch)}")
    if len(hazards) > MOST_HAZARDS_SHOWN:
        lines.append(f"warp2wave: and {len(hazards) - MOST_HAZARDS_SHOWN:,} more")
    return lines


def _listed(places: Iterable[SourcePlace], separator: str) -> str:
    return separator.join(map(_shown, places))


def _shown(place: SourcePlace) -> str:
    original = in_original(place)
    return f"{original} (in the port, {place})" if original else str(place)
