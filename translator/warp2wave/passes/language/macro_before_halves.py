"""A macro of the project's is named like a warp intrinsic, in code that reads HIP's headers of 16-bit floats.

Those headers declare `__shfl_xor` and its kin, which a macro such as `#define __shfl_xor(v, m) ...` would break.
`warp2wave/halves.h` reads them first.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.halves import may_read_halves
from warp2wave.meaning.tree.width import WARP_RULE
from warp2wave.support.headers import HALVES


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or not unit.project.is_device_source(unit.path):
        return
    paths = unit.index.closure(unit.path)
    macros = (each for path in paths for each in unit.index.outlines[path].macros if not each.is_dead)
    rows = (
        unit.tables.names.get(each.item.name) for each in macros if each in unit.index.macros.get(each.item.name, ())
    )
    if any(row and row.rule == WARP_RULE for row in rows) and may_read_halves(unit.project, paths):
        yield from (Change(token, include=HALVES) for token in unit.file.tokens[:1])
