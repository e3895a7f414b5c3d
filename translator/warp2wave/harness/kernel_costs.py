"""What the kernels of a run cost, at the lines of the CUDA original."""

from functools import cache
from typing import Any

from warp2wave.emulator.places import SourceLine, SourcePlace
from warp2wave.emulator.statistics import kernel_json
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.runners import Run


def kernel_costs(port: PortFolder, run: Run) -> list[dict[str, Any]] | None:
    """As in the emulator's statistics, from the kernel that issued most. None if they were not counted."""

    @cache
    def locate(place: SourcePlace) -> SourceLine | None:
        found = port.place_of(place.path, place.line)
        return port.original_source(found) if found else None

    if run.kernels is None:
        return None
    return [kernel_json(kernel, locate) for kernel in sorted(run.kernels, key=lambda kernel: -kernel.issued.total())]
