"""Counts of what each kernel issued and of the memory that it touched, by line. They are not times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from warp2wave.emulator.places import Places, SourceLine, SourcePlace
from warp2wave.emulator.resources import KernelResources, read_resources
from warp2wave.emulator.tallies import COUNTS, read_tallies
from warp2wave.emulator.tools import Tools

FORMAT_VERSION = 1
_LANES = 64
_CLASSES_WITH_LANES = ("vector", "matrix", "vector_memory", "lds")
_COUNTS = (*COUNTS, "support_instructions")
# How many lines are listed for each kind of cost. The kinds are not added up, as only a time could weigh them.
_RANKINGS = {
    ("instructions",): 10,
    ("lds_bank_conflicts",): 3,
    ("cache_lines",): 3,
    ("scratch_bytes_loaded", "scratch_bytes_stored"): 3,
}
_MOST_CALLERS = 3

Locate = Callable[[SourcePlace], SourceLine | None]  # None for a line that is not the user's


@dataclass
class LineCost:
    line: SourceLine
    counts: Counter[str] = field(default_factory=Counter)
    callers: Counter[SourceLine] = field(default_factory=Counter)  # its instructions, by the line that called it


@dataclass
class KernelStatistics:
    name: str
    symbol: str
    launches: int = 0
    waves: int = 0
    issued: Counter[str] = field(default_factory=Counter)  # by class; one for each wavefront
    active_lanes: Counter[str] = field(default_factory=Counter)
    # The rest is empty unless the session profiles.
    resources: KernelResources | None = None
    # By the lines of the program's own code that led to an instruction, from the innermost. There may be none.
    by_places: defaultdict[tuple[SourcePlace, ...], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def active_share(self) -> float | None:
        """Of the lanes of the instructions that have any."""
        offered = _LANES * sum(self.issued[kind] for kind in _CLASSES_WITH_LANES)
        return sum(self.active_lanes[kind] for kind in _CLASSES_WITH_LANES) / offered if offered else None

    @property
    def counts(self) -> dict[str, int]:
        return {name: sum(counts[name] for counts in self.by_places.values()) for name in _COUNTS}

    def costliest_lines(self, locate: Locate) -> list[LineCost]:
        """Those that lead in any kind of cost, by their instructions."""
        lines: dict[SourceLine, LineCost] = {}
        for places, counts in self.by_places.items():
            if way := list(dict.fromkeys(filter(None, map(locate, places)))):
                cost = lines.setdefault(way[0], LineCost(way[0]))
                cost.counts.update(counts)
                cost.callers.update(dict.fromkeys(way[1:2], counts["instructions"]))
        leaders = {
            line
            for names, most in _RANKINGS.items()
            for line in _leading({line: sum(cost.counts[name] for name in names) for line, cost in lines.items()}, most)
        }
        return [lines[line] for line in _leading({line: lines[line].counts["instructions"] for line in leaders})]


def _leading(costs: Mapping[SourceLine, int], most: int | None = None) -> list[SourceLine]:
    return sorted((line for line in costs if costs[line]), key=lambda line: (-costs[line], line))[:most]


def total_by_kernel(launches: Iterable[dict[str, Any]]) -> list[KernelStatistics]:
    """In order of first launch."""
    kernels: dict[str, KernelStatistics] = {}
    for launch in launches:
        kernel = kernels.setdefault(launch["symbol"], KernelStatistics(launch["name"], launch["symbol"]))
        kernel.launches += 1
        kernel.waves += launch["waves"]
        kernel.issued.update(launch["issued"])
        kernel.active_lanes.update(launch["active_lanes"])
    return list(kernels.values())


def add_profiles(
    kernels: Iterable[KernelStatistics], folder: Path, profiles: Sequence[dict[str, Any]], tools: Tools
) -> None:
    by_symbol = {kernel.symbol: kernel for kernel in kernels}
    profiles = [profile for profile in profiles if profile["symbol"] in by_symbol]  # a fault ended the others
    for profile in profiles:
        if resources := read_resources(profile):
            kernel = by_symbol[profile["symbol"]]
            kernel.resources = resources.worst_with(kernel.resources)
    tallies = read_tallies(folder, profiles)
    places = Places({address for ways in tallies.values() for way in ways for address in way}, [], tools)
    for symbol, ways in tallies.items():
        for way, counts in ways.items():
            own, is_support = places.behind(way)
            by_symbol[symbol].by_places[own].update(counts, support_instructions=counts["instructions"] * is_support)


def kernel_json(kernel: KernelStatistics, locate: Locate) -> dict[str, Any]:
    return {
        "name": kernel.name,
        "symbol": kernel.symbol,
        "launches": kernel.launches,
        "waves": kernel.waves,
        **kernel.counts,
        "instructions": kernel.issued.total(),
        "by_class": dict(kernel.issued),
        "active_lane_share": kernel.active_share,
        "resources": kernel.resources and asdict(kernel.resources),
        "lines": list(map(_line_json, kernel.costliest_lines(locate))),
    }


def _line_json(cost: LineCost) -> dict[str, Any]:
    callers = _leading(cost.callers, _MOST_CALLERS)
    return {
        **asdict(cost.line),
        **{name: cost.counts[name] for name in _COUNTS},
        "callers": [{**asdict(line), "instructions": cost.callers[line]} for line in callers],
    }


def as_json(kernels: Iterable[KernelStatistics], locate: Locate) -> dict[str, Any]:
    return {"version": FORMAT_VERSION, "kernels": [kernel_json(kernel, locate) for kernel in kernels]}
