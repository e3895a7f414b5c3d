"""A file that gcc or g++ may read uses a qualifier that HIP defines only for hipcc.

CUDA's headers define `__align__`, `__managed__` and their kin for every compiler, so that host files share a kernel's
types. The file gets `warp2wave/host_qualifiers.h`, which does the same.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.compilers import Pass
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

TRIGGERS = ("__align__", "__builtin_align__", "__managed__", "__no_return__", "__inline_hint__", "__nv_pure__")


def check(unit: Unit) -> Iterator[Change]:
    tokens = unit.tokens(*TRIGGERS)
    if not tokens or not unit.is_cuda or not unit.project.libraries(unit.path) or not _may_reach_host_compiler(unit):
        return
    outlines = (unit.index.outlines[path] for path in unit.index.compiled_with(unit.path))
    own = {macro.item.name for outline in outlines for macro in outline.macros}
    for token in tokens:
        if token.text not in own and unit.file.arms.at(token.start).is_active(Pass.PLAIN) is not False:
            yield Change(token, include="warp2wave/host_qualifiers.h")


def _may_reach_host_compiler(unit: Unit) -> bool:
    """A plain header may also be installed, and read by a consumer's compiler."""
    readers = (path for path in (unit.path, *unit.index.roots(unit.path)) if language_suffix(path) != ".cuh")
    return any(language_suffix(path) in HEADER_SUFFIXES or not unit.project.is_device_source(path) for path in readers)
