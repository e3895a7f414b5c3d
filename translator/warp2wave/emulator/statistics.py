"""Counts of the instructions that each kernel issued. They are not times."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

FORMAT_VERSION = 1
_LANES = 64
_CLASSES_WITH_LANES = ("vector", "matrix", "vector_memory", "lds")


@dataclass
class KernelStatistics:
    name: str
    symbol: str
    launches: int = 0
    waves: int = 0
    issued: Counter[str] = field(default_factory=Counter)  # by class; one for each wavefront
    active_lanes: Counter[str] = field(default_factory=Counter)

    @property
    def active_share(self) -> float | None:
        """Of the lanes of the instructions that have any."""
        offered = _LANES * sum(self.issued[kind] for kind in _CLASSES_WITH_LANES)
        return sum(self.active_lanes[kind] for kind in _CLASSES_WITH_LANES) / offered if offered else None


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


def as_json(kernels: Iterable[KernelStatistics]) -> dict[str, Any]:
    rows = [
        {
            "name": kernel.name,
            "symbol": kernel.symbol,
            "launches": kernel.launches,
            "waves": kernel.waves,
            "instructions": kernel.issued.total(),
            "by_class": dict(kernel.issued),
            "active_lane_share": kernel.active_share,
        }
        for kernel in kernels
    ]
    return {"version": FORMAT_VERSION, "kernels": rows}
