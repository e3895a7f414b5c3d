"""An include is spelled as only Windows or macOS would find it.

ROCm runs on Linux, where a backslash is no separator and case counts. `"sub\\Kernels.h"` becomes `"sub/kernels.h"`, as
the file is named. The case changes only where no file has the name as it is written.
"""

import os
from collections.abc import Iterator

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit


def check(unit: Unit) -> Iterator[Change]:
    project = unit.project
    replaced = [placed for placed, row in project.toolkit_headers(unit.path) if row.hip not in (None, placed.item.name)]
    for placed in unit.index.outlines[unit.path].headers:
        header, found = placed.item, unit.index.found[unit.path][placed.offset]
        if found.computed or not (found.spelling or "\\" in unit.source.text[header.start : header.end]):
            continue
        is_settled = placed in replaced or project.reached_through_original(unit.path, placed)
        if not is_settled and (header.is_include or found.path):
            yield Change(header, [Edit(header.start + 1, header.end - 1, os.fsencode(header.name).decode("latin-1"))])
