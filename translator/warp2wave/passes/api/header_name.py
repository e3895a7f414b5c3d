"""A header of the CUDA toolkit becomes ROCm's.

`<cuda_runtime.h>` becomes `<hip/hip_runtime.h>`. Where a ROCm header needs macros to offer the types that CUDA's has,
as hipBLAS does before ROCm 7, they are defined before it. A file of the project's own with the same name is looked
for first, and wins. `[headers]` in the settings adds or overrides a row.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, note
from warp2wave.core.tables import Row
from warp2wave.engine.unit import Unit
from warp2wave.support.headers import PICK, PORTABLE, header_spelling, stand_in_for, support_header_name
from warp2wave.syntax.arms import Arm
from warp2wave.syntax.directives import CONDITIONALS, HeaderName


def check(unit: Unit) -> Iterator[Change | Problem]:
    included: list[tuple[str, Arm]] = []
    for placed, row in unit.project.toolkit_headers(unit.path):
        header, arm = placed.item, unit.file.arms.at(placed.offset)
        if row.hip is None or row.hip == header.name:
            continue
        if unit.is_portable:
            yield from _stand_in(unit, header, row)
            continue
        present = {name for name, earlier in included if earlier in arm.lineage()}
        brought = [each for each in map(unit.tables.header, row.brings) if each and each.hip not in present]
        if header.is_include and row.hip in present and not brought and (removal := _line_removal(unit, header)):
            yield Change(header, [removal])
            continue
        if row.note:
            yield note(header, f"<{row.name}> is replaced: {row.note}", row.help or "nothing to do")
        edits = [Edit(header.start, header.end, header_spelling(row.hip, unit.path, header.quoted))]
        if not header.is_include:
            yield Change(header, edits, settings=_defines(row))
            continue
        included += [(str(each.hip), arm) for each in (row, *brought)]
        if lines := [
            *(line for each in brought for line in (*_defines(each), f"#include <{each.hip}>")),
            *_defines(row),
        ]:
            start = unit.file.directive_at(header.start).start
            edits.append(insert(start, "".join(line + unit.source.newline for line in lines)))
        yield Change(header, edits)


def _stand_in(unit: Unit, header: HeaderName, row: Row) -> Iterator[Change | Problem]:
    if support_header_name(header.name):
        return
    if row.note:
        yield note(header, f"<{row.name}> is replaced on AMD: {row.note}", row.help or "nothing to do")
    if unit.file.directive_at(header.start).keyword not in CONDITIONALS:
        yield Change(header, [Edit(header.start, header.end, header_spelling(stand_in_for(row.name), unit.path))])
    else:
        target = header_spelling(str(row.hip), unit.path, header.quoted)
        yield Change(header, [insert(header.start, f"{PICK}("), insert(header.end, f", {target})")], PORTABLE)


def _defines(row: Row) -> list[str]:
    return [f"#define {name} 1" for name in row.defines]


def _line_removal(unit: Unit, header: HeaderName) -> Edit | None:
    """Several CUDA headers can have one counterpart. A repeat goes, unless a comment shares its line."""
    source, directive = unit.source, unit.file.directive_at(header.start)
    start, end = source.line_start(directive.start), source.next_line(header.end)
    rest = source.text[start : directive.start] + source.text[header.end : end]
    is_plain = not rest.strip() and "/*" not in source.text[directive.start : header.start] and end < len(source.text)
    return Edit(start, end, "") if is_plain else None
