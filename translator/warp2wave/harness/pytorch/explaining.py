"""Putting faults and hazards into words while a test runs. The emulator runs `main`, in a process of its own."""

import json
import os
import re
import sys
from pathlib import Path

from warp2wave.emulator.faults import Fault, read_fault
from warp2wave.emulator.hazards import read_hazards
from warp2wave.emulator.tools import Tools
from warp2wave.harness.device_messages import fault_message, fault_place, hazard_lines

_PADDING_BYTES = 512


def _is_slight_overread(fault: Fault) -> bool:
    match = re.search(r" read at \w+, (?:(\d+) bytes past|across) the end of a \S+ device", fault.message)
    return match is not None and int(match[1] or 0) < _PADDING_BYTES


def main(rocm: str, llvm: str, cache: str) -> None:
    tools = Tools(Path(rocm), Path(llvm))
    fault_records, hazard_records = json.loads(os.fsdecode(sys.stdin.buffer.read()))
    faults = [read_fault(record, tools) for record in fault_records]
    lines = [line for fault in faults for line in (fault_message(fault), fault_place(fault)) if line]
    if any(map(_is_slight_overread, faults)):
        lines.append("on a GPU, torch's padding hides this: if the value is unused, set W2W_EMULATOR_PAD_TENSORS=1")
    lines += hazard_lines([hazard for hazard in read_hazards(hazard_records, tools) if hazard.is_certain])
    sys.stdout.buffer.write(os.fsencode("done " + "".join(f"{line}\n" for line in lines)))
