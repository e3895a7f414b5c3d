"""A macro of the project's is named like a warp intrinsic, in code that reads HIP's headers of 16-bit floats.

Those headers declare `__shfl_xor` and its kin, which a macro such as `#define __shfl_xor(v, m) ...` would break.
`warp2wave/halves.h` reads them first.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.halves import may_read_halves
from warp2wave.meaning.tree.outline import Outline
from warp2wave.meaning.tree.width import WARP_RULE
from warp2wave.support.headers import HALVES
from warp2wave.syntax.arms import Side


def check(unit: Unit) -> Iterator[Change]:
    def redefines_intrinsic(outline: Outline) -> bool:
        rows = (
            unit.tables.names.get(m.item.name) for m in outline.macros if not m.is_dead and m.side is not Side.NVIDIA
        )
        return any(row and row.rule == WARP_RULE for row in rows)

    if unit.is_cuda and unit.project.is_device_source(unit.path):
        paths = unit.index.closure(unit.path).keys()
        if paths & unit.project.files_where(__name__, redefines_intrinsic) and may_read_halves(unit.project, paths):
            yield from (Change(token, include=HALVES) for token in unit.file.tokens[:1])
