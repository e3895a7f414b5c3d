"""The code uses an NVIDIA library that has no drop-in replacement.

cuDNN, TensorRT and others have ROCm counterparts with other interfaces, so their calls must be ported by hand.
CUTLASS and FlashAttention are only source, and are ported once a copy lies in the tree. There is one finding for each
library and file, and it names the counterpart or the step.
"""

import re
from collections.abc import Iterator

from warp2wave.core.edits import Span
from warp2wave.core.outcomes import Problem, error
from warp2wave.core.tables import ForeignLibrary, foreign_libraries
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES
from warp2wave.meaning.tree.unused import unused_in


def check(unit: Unit) -> Iterator[Problem]:
    all_names = "\n".join(unit.file.names)
    for library in foreign_libraries():
        places = _includes(unit, library)
        if library.names:
            names = re.findall(rf"^(?:{library.names})$", all_names, re.MULTILINE)
            places += unit.tokens(*(name for name in names if name not in unit.index.macros))
        places = [at for at in places if not _is_optional(unit, at, library)]
        if places:
            first = min(places, key=lambda at: (_is_idle(unit, at), at.start))
            yield error(first, library.problem, library.help)


def _is_idle(unit: Unit, at: Span) -> bool:
    is_unused = at.start in unused_in(unit.project, unit.path).headers or unit.unused_part(at)
    return bool(is_unused) or unit.file.arms.at(at.start).is_dead


def _is_optional(unit: Unit, at: Span, library: ForeignLibrary) -> bool:
    """Whether `__has_include` guards the place, directly or through a macro that its arm defines."""
    tests = [each for each in unit.file.headers if not each.is_include and library.has_header(each.name)]
    directives = [unit.file.directive_at(each.start) for each in tests]
    if any(directive.start <= at.start < directive.end for directive in directives):
        return True
    macros = (each for each in unit.file.macros.values() if unit.file.arms.at(each.start).directive in directives)
    words = {each.name for each in macros if each.body != ("0",)}
    return any(
        arm.directive in directives or (words.intersection(arm.condition) and "!" not in arm.condition)
        for arm in unit.file.arms.at(at.start).lineage()
    )


def _includes(unit: Unit, library: ForeignLibrary) -> list[Span]:
    """A copy of nvCOMP's headers in the tree is still nvCOMP, but a project's own `cudnn_utils.h` is not cuDNN."""
    found = unit.index.found[unit.path]
    return [
        header.item
        for header in unit.index.outlines[unit.path].headers
        if header.side in TRANSLATED_SIDES
        and library.has_header(header.item.name)
        and header.item.name not in unit.tables.headers
        and (found[header.offset].path is None or ("/" in header.item.name and not library.is_source))
    ]
