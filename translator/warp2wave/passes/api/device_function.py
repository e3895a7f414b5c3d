"""A device function keeps its name, and gets the support header that has CUDA's version of it.

HIP lacks it, lacks some of its overloads, or computes it differently: its `__half2int_rn` truncates, and its
`__fmul_rn` may be fused with a following sum. Code that is already HIP keeps HIP's.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.passes.inclusion import missing_include


def check(unit: Unit) -> Iterator[Change]:
    if unit.is_cuda:
        for use in unit.uses(__name__):
            yield Change(use.token, include=missing_include(unit, use.token, use.row.include))
        formed = ((use, unit.tables.names[name]) for name, (use, _) in unit.pasting.formed.items())
        yield from (Change(use, include=row.include) for use, row in formed if row.rule == "device-function")
