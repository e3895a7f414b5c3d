"""Counts of what each kernel issued and of the memory that it touched, by line. They are not times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from warp2wave.emulator.places import Places, SourcePlace
from warp2wave.emulator.resources import KernelResources, read_resources
from warp2wave.emulator.tallies import COUNTS, read_tallies
from warp2wave.emulator.tools import Tools

FORMAT_VERSION = 1
_LANES = 64
_CLASSES_WITH_LANES = ("vector", "matrix", "vector_memory", "lds")
# How many lines are listed for each kind of cost. The kinds are not added up, as only a time could weigh them.
_RANKINGS = {
    ("instructions",): 10,
    ("lds_bank_conflicts",): 3,
    ("cache_lines",): 3,
    ("scratch_bytes_loaded", "scratch_bytes_stored"): 3,
}


@dataclass
class KernelStatistics:
    name: str
    symbol: str
    launches: int = 0
    waves: int = 0
    issued: Counter[str] = field(default_factory=Counter)  # by class; one for each wavefront
    active_lanes: Counter[str] = field(default_factory=Counter)
    # The rest is empty unless the session profiles. What has no line in the program's own code is under None.
    resources: KernelResources | None = None
    by_line: defaultdict[SourcePlace | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def active_share(self) -> float | None:
        """Of the lanes of the instructions that have any."""
        offered = _LANES * sum(self.issued[kind] for kind in _CLASSES_WITH_LANES)
        return sum(self.active_lanes[kind] for kind in _CLASSES_WITH_LANES) / offered if offered else None

    @property
    def counts(self) -> dict[str, int]:
        return {name: sum(line[name] for line in self.by_line.values()) for name in COUNTS}

    @property
    def costliest_lines(self) -> list[SourcePlace]:
        """Those that lead in any kind of cost, by their instructions."""
        places = sorted((place for place in self.by_line if place), key=lambda place: (place.path, place.line))
        leaders: set[SourcePlace] = set()
        for names, most in _RANKINGS.items():
            costs = Counter({place: sum(self.by_line[place][name] for name in names) for place in places})
            leaders.update(place for place, cost in costs.most_common(most) if cost)
        return sorted(filter(leaders.__contains__, places), key=lambda place: -self.by_line[place]["instructions"])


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
            by_symbol[symbol].by_line[places.first_own(way)].update(counts)


def kernel_json(kernel: KernelStatistics, locate: Callable[[SourcePlace], dict[str, Any]]) -> dict[str, Any]:
    """`locate` gives the fields that say where a line is."""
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
        "lines": [
            {**locate(place), **{name: kernel.by_line[place][name] for name in COUNTS}}
            for place in kernel.costliest_lines
        ],
    }


def as_json(kernels: Iterable[KernelStatistics], locate: Callable[[SourcePlace], dict[str, Any]]) -> dict[str, Any]:
    return {"version": FORMAT_VERSION, "kernels": [kernel_json(kernel, locate) for kernel in kernels]}
