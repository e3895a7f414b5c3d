"""A file that gcc or g++ may read uses a qualifier that HIP defines only for hipcc.

CUDA's headers define `__align__`, `__managed__` and their kin for every compiler, so that host files share a kernel's
types. The file gets `warp2wave/host_qualifiers.h`, which does the same.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES
from warp2wave.syntax.compilers import Pass

TRIGGERS = ("__align__", "__builtin_align__", "__managed__", "__no_return__", "__inline_hint__", "__nv_pure__")


def check(unit: Unit) -> Iterator[Change]:
    project, tokens = unit.project, unit.tokens(*TRIGGERS)
    if not (tokens and unit.is_cuda and project.libraries(unit.path) and project.may_reach_host_compiler(unit.path)):
        return
    outlines = (unit.index.outlines[path] for path in unit.index.compiled_with(unit.path))
    own = {macro.item.name for outline in outlines for macro in outline.macros if macro.side in TRANSLATED_SIDES}
    for token in tokens:
        if token.text not in own and unit.file.arms.at(token.start).is_active(Pass.PLAIN) is not False:
            yield Change(token, include="warp2wave/host_qualifiers.h")
