"""A function lacks a `__host__` or `__device__` that clang needs and nvcc does not.

nvcc gives a function the qualifiers of all its declarations and explicit specialisations, and ignores them on
`= default`. It checks a kernel's calls only in the device pass, so `__device__` may come from a macro that tests
`__CUDA_ARCH__`, and each pass may have a class or a function of its own. To clang, other qualifiers make another
overload, and both passes check every call. What is missing is added to the function, or else to such a macro.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.functions import FunctionSpaces
from warp2wave.meaning.spaces.marks import BOTH, FOR_HIPCC, GLOBAL, Spaces, gpu_roots, spaces_of
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES
from warp2wave.syntax.compilers import Pass


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or not gpu_roots(unit.project, unit.path):
        return
    spaces, outline = FunctionSpaces(unit), unit.index.outlines[unit.path]
    for macro in (each.item for each in outline.macros if each.item.name in spaces.passes.macros_for_both_sides):
        arm = unit.file.arms.at(macro.start)
        if arm.only_in or arm.is_active(Pass.HOST) is not False:
            yield from _added(unit, macro.end, BOTH - spaces_of(unit.project, macro.body), " {}")
    for head in outline.heads.value:
        yield from _added(unit, head.qualifiers_at, spaces.missing(head), "{} ")


def _added(unit: Unit, offset: int, spaces: Spaces, layout: str) -> Iterator[Change]:
    """They are CUDA's own words, unless another compiler than hipcc may read them."""
    if not spaces or unit.file.arms.at(offset).side not in TRANSLATED_SIDES:
        return
    is_plain = GLOBAL in spaces or not (unit.is_portable or unit.project.may_reach_host_compiler(unit.path))
    words = (space if is_plain else FOR_HIPCC[space] for space in sorted(spaces, reverse=True))
    edit = insert(offset, layout.format(" ".join(words)))
    yield Change(edit, [edit], None if is_plain else "warp2wave/host_qualifiers.h")
