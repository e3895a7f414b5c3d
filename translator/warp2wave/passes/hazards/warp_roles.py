"""A kernel's warps wait for each other, so each gets a wavefront to itself.

A wavefront usually holds two warps, and runs one branch at a time. So neither can wait for the other: at a barrier in
a branch of its own, on a flag, or as the consumer of a pipeline. With `W2W_SPREAD_WARPS` the upper 32 lanes stay idle.
`threadIdx`, `blockDim`, launches and occupancy queries keep CUDA's meaning, and a block can have 512 threads at most.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.flow import barrier_objects, block_barriers, flag_waits
from warp2wave.flow.traces import traces_of
from warp2wave.passes.adapting import PACKED, is_opened_with, opening
from warp2wave.passes.interleaving import context as context
from warp2wave.passes.interleaving import interleaved_kernels
from warp2wave.passes.spreading import HEADER, MOST_THREADS, OPENER, spread_kernels, spread_out

TRIGGERS_IN_VIEW = (*block_barriers.WORDS, *flag_waits.WORDS, *barrier_objects.WORDS)
SPARES_LIBRARIES = True
FOR_EVERY_VIEW = True


def check(unit: Unit) -> Iterator[Change | Problem]:
    spread = spread_kernels(unit)
    for kernel in traces_of(unit).all_kernels if spread else ():
        if not unit.is_translated(kernel.name):
            continue
        if is_opened_with(kernel, OPENER):
            yield opening(unit, kernel, OPENER, HEADER)
            continue
        if kernel not in spread:
            yield from [opening(unit, kernel, PACKED, HEADER)] * (kernel not in interleaved_kernels(unit))
            continue
        yield spread_out(unit, kernel, is_lone=kernel in interleaved_kernels(unit))
        yield note(
            spread[kernel].wait.token_in(unit.path),
            f"a warp may wait for another here, so each warp of `{kernel.name.text}` gets a wavefront to itself: "
            f"half of the lanes are idle, and a block can have {MOST_THREADS} threads at most",
            "for full speed, give each role to whole groups of 64 consecutive threads",
        )
