"""An include reaches a header of the tree by a path that leaves it.

From the output folder, an absolute path or one such as `../src/kernels.cuh` would still lead to the untranslated
original. It becomes the direct path to the translated header.
"""

import posixpath
from collections.abc import Iterator

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit


def check(unit: Unit) -> Iterator[Change]:
    folder = posixpath.dirname(unit.path)
    for header in unit.index.outlines[unit.path].headers:
        if target := unit.project.reached_through_original(unit.path, header):
            path = posixpath.relpath(target, folder or ".").encode(errors="surrogateescape").decode("latin-1")
            yield Change(header.item, [Edit(header.item.start, header.item.end, f'"{path}"')])
