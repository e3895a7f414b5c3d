"""The code uses a part of CUTLASS that needs hardware which the target lacks.

CUTLASS is ported like any other source, but its parts for Hopper and Blackwell only compile. They are built on `wgmma`,
`tcgen05`, tensor maps and clusters. There is one finding for each of those and each file. Use the library's sm_80
form of the kernel, or the counterpart that the finding names.

A part that needs only a later compute capability than the assumed one is a warning. As on that older GPU, it
traps, or prints a complaint and does nothing. Set `cuda-arch` to have it ported.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.core.tables import describe_feature
from warp2wave.engine.unit import Unit
from warp2wave.syntax.tokens import NO_TOKEN, Token

SPARES_LIBRARIES = True


def check(unit: Unit) -> Iterator[Problem]:
    assumed = unit.project.assumptions.cuda_arch
    for library in unit.project.libraries_beside(unit.path) if unit.is_cuda else ():
        problems = []
        for feature, pattern in library.features.items():
            if use := _first_use(unit, pattern):
                problem, help = describe_feature(feature, unit.tables.arch)
                problems.append(error(use, f"`{use.text}` cannot be ported: {problem}", help))
        is_stopped = any(not unit.unused_part(each.at) for each in problems)
        for needed, pattern in library.capabilities.items() if not is_stopped else ():
            if int(needed) > assumed and (use := _first_use(unit, pattern)):
                message = (
                    f"`{use.text}` needs sm_{needed}, and the port is for sm_{assumed}, where it traps or does nothing"
                )
                problems.append(warning(use, message, f"if this code runs, translate with `--cuda-arch {needed}`"))
        yield from (replace(each, is_unused=bool(unit.unused_part(each.at))) for each in problems)


def _first_use(unit: Unit, pattern: str) -> Token:
    names = (name for name in filter(re.compile(pattern).fullmatch, unit.file.names) if not _is_own(unit, name))
    uses = (use for use in unit.tokens(*names) if not unit.file.arm(use).is_dead and not unit.variables.declarator(use))
    return min(uses, key=lambda use: (bool(unit.unused_part(use)), use.start), default=NO_TOKEN)


def _is_own(unit: Unit, name: str) -> bool:
    """Whether the project has a function or a class of that name."""
    classes = (path for path, use in unit.visible.outer_uses(name) if use.previous.text in ("struct", "class"))
    return not unit.project.library_files.issuperset({*classes, *(path for path, _ in unit.visible.definitions(name))})
