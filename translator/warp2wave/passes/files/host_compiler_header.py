"""A C file reaches a header whose ROCm counterpart needs C++.

CUDA's headers for cuBLASLt and cuFFT's extensions can be read as C, and ROCm's cannot. Build that file as C++, or keep
the header out of it. hipRAND's host header lacks only one type, which `warp2wave/rand_host.h` supplies.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.engine.unit import Unit
from warp2wave.syntax.compilers import Pass
from warp2wave.workspace.tree import language_suffix

_RAND = "hiprand/hiprand.h"
_NEEDS_CPP = frozenset({_RAND, "hiprand/hiprand_kernel.h", "hipblaslt/hipblaslt.h", "hipfft/hipfftXt.h"})


def check(unit: Unit) -> Iterator[Change | Problem]:
    for header, row in unit.project.toolkit_headers(unit.path):
        if row.hip not in _NEEDS_CPP or unit.file.arms.at(header.offset).is_active(Pass.PLAIN) is False:
            continue
        roots = (root for root in unit.index.roots(unit.path) if not unit.project.is_device_source(root))
        root = next((root for root in roots if language_suffix(root) == ".c"), None)
        if root and row.hip == _RAND:
            yield Change(header.item, include="warp2wave/rand_host.h")
        elif root:
            shown = unit.project.tree.shown(root)
            message = f"gcc cannot read <{row.hip}>, which {shown} reaches"
            yield warning(header.item, message, f"build {shown} as HIP, with `hipcc -x hip`")
