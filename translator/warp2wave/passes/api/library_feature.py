"""The code uses a part of CUTLASS that needs hardware which the target lacks.

CUTLASS is ported like any other source, but its parts for Hopper and Blackwell only compile. They are built on `wgmma`,
`tcgen05`, tensor maps and clusters. There is one finding for each of those and each file. Use the library's sm_80
form of the kernel, or the counterpart that the finding names.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.outcomes import Problem, error
from warp2wave.core.tables import describe_feature
from warp2wave.engine.unit import Unit

SPARES_LIBRARIES = True


def check(unit: Unit) -> Iterator[Problem]:
    for library in unit.project.libraries_beside(unit.path) if unit.is_cuda else ():
        for feature, pattern in library.features.items():
            uses = unit.tokens(*filter(re.compile(pattern).fullmatch, unit.file.names))
            uses = [use for use in uses if not unit.file.arm(use).is_dead and not unit.variables.declarator(use)]
            if uses:
                first = min(uses, key=lambda use: (bool(unit.unused_part(use)), use.start))
                problem, help = describe_feature(feature, unit.tables.arch)
                found = error(first, f"`{first.text}` cannot be ported: {problem}", help)
                yield replace(found, is_unused=bool(unit.unused_part(first)))
