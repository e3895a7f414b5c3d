"""What a kernel takes of a compute unit, as it was compiled and launched."""

from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from warp2wave.emulator.description import kernel_metadata

_SIMDS = 4


@dataclass(frozen=True)
class KernelResources:
    vgprs: int  # with the AGPRs, which share their file
    agprs: int
    sgprs: int
    vgpr_spills: int
    sgpr_spills: int
    scratch_bytes: int  # for each thread
    lds_bytes: int  # static and dynamic
    threads: int
    resident_waves: float  # on each SIMD

    def worst_with(self, other: "KernelResources | None") -> "KernelResources":
        """The most that either takes, and the fewest waves that it leaves room for."""
        if not other:
            return self
        most = KernelResources(*map(max, astuple(self), astuple(other)))
        return replace(most, resident_waves=min(self.resident_waves, other.resident_waves))


def read_resources(profile: dict[str, Any]) -> KernelResources | None:
    """None if the code object has left the cache since."""
    if not (kernel := _kernels_in(profile["code_object"]).get(profile["symbol"])):
        return None
    return KernelResources(
        vgprs=kernel[".vgpr_count"],
        agprs=kernel.get(".agpr_count", 0),
        sgprs=kernel[".sgpr_count"],
        vgpr_spills=kernel.get(".vgpr_spill_count", 0),
        sgpr_spills=kernel.get(".sgpr_spill_count", 0),
        scratch_bytes=kernel[".private_segment_fixed_size"],
        lds_bytes=kernel[".group_segment_fixed_size"] + profile["dynamic_lds_bytes"],
        threads=profile["threads"],
        resident_waves=profile["resident_waves"] / _SIMDS,
    )


@cache
def _kernels_in(code_object: str) -> dict[str, dict[str, Any]]:
    try:
        with Path(code_object).open("rb") as stream:
            return {kernel[".name"]: kernel for kernel in kernel_metadata(ELFFile(stream))}
    except (OSError, ELFError):
        return {}
