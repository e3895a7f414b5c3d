"""The project defines a device function that CUDA lacks and HIP has.

`atomicMax` on `float` is the usual case. The two would be a redefinition, and may not agree on NaN or negative zero.
The project's is marked `W2W_PREFERRED`, so that calls still reach it.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.passes.preferred import mark_preferred
from warp2wave.syntax.brackets import closing, statement_start
from warp2wave.syntax.c_types import VECTOR
from warp2wave.syntax.tokens import Token

# Declared by HIP under names that CUDA does not have.
_HIP_ONLY = frozenset(
    {"__lane_id", "__lanemask_lt", "__lanemask_gt", "__lanemask_eq", "__bitextract_u32", "__bitinsert_u32"}
    | {"abort", "clock"}
)


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda:
        return
    for name in unit.tokens(*(unit.tables.unchanged.keys() | _HIP_ONLY) & unit.file.names.keys()):
        if name.run is unit.file.code and name.next.text == "(" and _may_redefine(unit, name):
            yield from mark_preferred(name)


def _may_redefine(unit: Unit, name: Token) -> bool:
    first, last = statement_start(name), closing(name.next)
    specifiers = first.run[first.index : name.index]
    words = {token.text for token in specifiers}
    is_global = unit.file.is_at_file_scope(first.start) and name.previous.text != "::"
    if not is_global or "=" in words or last.next.text not in ("{", ";", "noexcept") or unit.file.arm(name).is_dead:
        return False
    # A template loses to CUDA's overloads, and must keep losing. Only min and max have preferred ones to lose to.
    if "template" in words and name.text not in ("min", "max"):
        return False
    takes_vectors = any(VECTOR.fullmatch(token.text) for token in name.next.until(last))
    return unit.marks_device_code(specifiers) and not takes_vectors and name.text not in unit.index.macros
