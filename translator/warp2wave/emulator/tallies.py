"""What each instruction cost, from the files in which the library's threads tally it."""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import add
from pathlib import Path
from typing import Any

from warp2wave.emulator.places import Address

# The members of `Tally` in native/profile/tally.h, after the four that say whose it is.
COUNTS = (
    *("instructions", "matrix_instructions", "lds_instructions"),
    *("lds_accesses", "lds_phases", "lds_bank_conflicts"),
    *("global_accesses", "global_bytes", "cache_lines"),
    *("scratch_bytes_loaded", "scratch_bytes_stored"),
    *("global_loads", "instructions_before_wait", "matrix_before_wait"),
)
_ROW = struct.Struct(f"{4 + len(COUNTS)}Q")

Way = tuple[Address, ...]  # an instruction, then calls that led to it, from the latest


def read_tallies(folder: Path, profiles: Iterable[dict[str, Any]]) -> dict[str, dict[Way, Counter[str]]]:
    """By the kernel's symbol, summed over threads and processes."""
    kernels: defaultdict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    for profile in profiles:
        kernels[profile["file"]][profile["number"]] = profile["symbol"], profile["code_object"]
    sums: dict[tuple[tuple[str, str], tuple[int, ...]], tuple[int, ...]] = {}
    for file, by_number in kernels.items():
        data = (folder / file).read_bytes()
        for row in _ROW.iter_unpack(data[: len(data) - len(data) % _ROW.size]):
            if row[4] and row[0] in by_number:  # a process that was left running may be adding more
                key, counts = (by_number[row[0]], row[1:4]), row[4:]
                sums[key] = tuple(map(add, sums[key], counts)) if key in sums else counts
    tallies: defaultdict[str, dict[Way, Counter[str]]] = defaultdict(dict)
    for ((symbol, code_object), addresses), counts in sums.items():
        way = tuple((code_object, address) for address in addresses if address)
        tallies[symbol][way] = Counter({name: count for name, count in zip(COUNTS, counts, strict=True) if count})
    return tallies
