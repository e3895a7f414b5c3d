"""The emulator's faults and hazards, as findings at the lines of the CUDA original."""

from collections.abc import Callable, Iterable

from warp2wave.core.findings import Finding
from warp2wave.emulator.faults import Fault
from warp2wave.emulator.hazards import MOST_HAZARDS_SHOWN, Access, Hazard
from warp2wave.emulator.places import SourcePlace
from warp2wave.harness.device_messages import fault_message
from warp2wave.harness.diagnostics import Place, PortFolder
from warp2wave.harness.runners import Run

_FAULT_HELP = {
    "memory": (
        "check the index; if the original makes the same access, it passes there only by luck, "
        "and W2W_EMULATOR_PAD_MEMORY=1 lets a short overrun pass here"
    ),
    "launch": "keep the launch within the MI300X's limits, and check the launch's error",
    "deadlock": "find who should end the wait; a wavefront runs one branch at a time, so it cannot be its own threads",
    "trap": "find why the condition fails in the port",
}
_RACE_HELP = "put a barrier between the two, or use atomics; blocks need a fence and a flag, or separate launches"
_HAZARD_HELP = {
    "race": _RACE_HELP,
    "warps": _RACE_HELP,
    "streams": "make one stream wait for an event of the other, or put both on one stream",
    "unset": "write it first: a new allocation holds whatever was there",
    "unset-shared": "write it first: shared memory holds what an earlier block left",
    "early": "wait for the stream or the device first",
    "host": "copy it to the host, or allocate it as managed memory",
}

Unplaced = Callable[[str, str, str], Finding]  # from a rule, a message and its help


def device_findings(port: PortFolder, run: Run, unplaced: Unplaced) -> list[Finding]:
    """A hazard may be the cause of a fault, so it comes first."""
    reports = [_hazard(port, hazard) for hazard in run.hazards[:MOST_HAZARDS_SHOWN]]
    reports += [_fault(port, run, fault) for fault in run.faults if fault.is_the_programs][:1]
    return [port.finding(place, *words) if place else unplaced(*words) for place, words in reports]


def _fault(port: PortFolder, run: Run, fault: Fault) -> tuple[Place | None, tuple[str, str, str]]:
    message, places = fault_message(fault), fault.places
    if fault.kind == "trap" and (assertion := run.assertion):  # the trap itself lies in HIP's header
        message += f": {assertion['text']}"
        places = (SourcePlace(assertion["path"], int(assertion["line"])), *places)
    return _in_project(port, places), ("device-fault", message, _FAULT_HELP[fault.kind])


def _hazard(port: PortFolder, hazard: Hazard) -> tuple[Place | None, tuple[str, str, str]]:
    def told(access: Access) -> str:
        place = _in_project(port, access.places)
        launch = _in_project(port, [access.launch] if access.launch and hazard.is_between_launches else [])
        text = f"{access} at {port.original(place)}" if place else str(access)
        return f"{text} (launched from {port.original(launch)})" if launch else text

    message = f"{hazard.message}: {', and '.join(map(told, hazard.accesses))}"
    place = _in_project(port, (place for access in hazard.accesses for place in access.places))
    return place, ("sanitizer", message, _HAZARD_HELP[hazard.kind])


def _in_project(port: PortFolder, places: Iterable[SourcePlace]) -> Place | None:
    return next(filter(None, (port.place_of(place.path, place.line) for place in places)), None)
