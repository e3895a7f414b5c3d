"""What `--sanitize` found, with the source lines of each access."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from warp2wave.emulator.places import Places, SourcePlace
from warp2wave.emulator.tools import Tools

# These order the lanes of a whole wavefront, and leave no instruction.
_WAVE_BARRIER = re.compile(rb"\b(?:__syncwarp *\(|(?:__builtin_amdgcn_)?wave_barrier *\(|tiled_partition *< *64\b)")
_WAVE_LIBRARY = re.compile(r"/include/(?:rocprim|hipcub)/")
# An atomic load or store of shared memory is an ordinary instruction, so only its line tells.
_ATOMICS = re.compile(r"/(?:atomic_operations|amd_hip_atomic|atomic_base)\.h$")
_LONGEST_KERNEL_NAME = 120
MOST_HAZARDS_SHOWN = 20


@dataclass(frozen=True)
class Access:
    text: str  # such as "read by warp 2 of block 0"
    kernel: str  # empty for the host, a copy or a library
    places: tuple[SourcePlace, ...]  # the line, then those of its callers; empty without line tables
    launch: SourcePlace | None  # of its kernel

    def __str__(self) -> str:
        name = self.kernel if len(self.kernel) <= _LONGEST_KERNEL_NAME else f"{self.kernel[:_LONGEST_KERNEL_NAME]}..."
        return f"{self.text} in kernel {name}" if name else self.text


@dataclass(frozen=True)
class Hazard:
    kind: str  # race, warps (of one wavefront), streams, unset, unset-shared, early or host
    message: str
    accesses: tuple[Access, ...]  # the later one first

    @property
    def is_between_launches(self) -> bool:
        return self.kind in ("streams", "early")

    @property
    def lacks_lines(self) -> bool:
        """A library that Python calls never has any."""
        unplaced = [access for access in self.accesses if not access.places]
        return len(unplaced) == len(self.accesses) or any(access.kernel for access in unplaced)

    @property
    def is_certain(self) -> bool:
        """Without lines, code that is written for whole wavefronts cannot be told from a race."""
        return self.kind != "warps" or all(access.places for access in self.accesses)


def read_hazards(records: Sequence[dict[str, Any]], tools: Tools) -> list[Hazard]:
    """One for each kind and set of lines."""
    every_access = [access for record in records for access in record["accesses"]]
    instructions = (access["instruction"] for access in every_access if access["instruction"])
    places = Places(instructions, (caller for access in every_access for caller in access["callers"]), tools)

    def read_access(access: dict[str, Any]) -> Access:
        shown, call = places.shown(access["instruction"], access["callers"]), places.shown(None, access["callers"])
        return Access(access["text"], access["kernel"], shown, call[0] if call and call != shown else None)

    hazards: dict[object, Hazard] = {}
    for record in records:
        if _is_by_design(record["kind"], [places.inlined(access["instruction"]) for access in record["accesses"]]):
            continue
        hazard = Hazard(record["kind"], record["message"], tuple(map(read_access, record["accesses"])))
        kind = "race" if hazard.kind == "warps" and hazard.is_certain else hazard.kind
        lines = frozenset(access.places[:1] or access.kernel or access.text for access in hazard.accesses)
        hazards.setdefault((kind, lines), hazard)
    # A read that comes too early often finds nothing written yet, and the race is its cause.
    racing = {access.places for each in hazards.values() if len(each.accesses) > 1 for access in each.accesses} - {()}
    return [each for each in hazards.values() if len(each.accesses) > 1 or each.accesses[0].places not in racing]


def _is_by_design(kind: str, places: list[list[SourcePlace]]) -> bool:
    if kind == "unset-shared":  # ROCm's merges read one item past their own storage, and drop it
        return any(_WAVE_LIBRARY.search(place.path) for place in places[0][:1])
    if kind in ("race", "warps") and all(each and _ATOMICS.search(each[0].path) for each in places):
        return True
    return kind == "warps" and any(_is_for_whole_wavefronts(place.path) for each in places for place in each)


@cache
def _is_for_whole_wavefronts(path: str) -> bool:
    with suppress(OSError):
        return bool(_WAVE_LIBRARY.search(path) or _WAVE_BARRIER.search(Path(path).read_bytes()))
    return False
