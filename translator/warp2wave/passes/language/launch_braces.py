"""A kernel launch gives its grid or block as a list in braces.

nvcc reads `kernel<<<{4, 2}, {32, 8}>>>(x)` as two `dim3` values, and clang wants an expression. `dim3` is put before
each list.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit


def check(unit: Unit) -> Iterator[Change]:
    for launch in unit.file.launches:
        for first, *_ in launch.dimensions:
            if first.text == "{" and unit.is_translated(first):
                yield Change(first, [insert(first.start, "dim3")])
