"""A GPU source includes, in quotes, a header that is not in the tree.

Whatever CUDA it holds is neither translated nor checked. If it is the project's own, translate a folder that holds
it, and list its folder under `include-dirs`. A header of the system or of another package needs nothing, and one
that the build makes is not reported.
"""

import posixpath
import re
from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, warning
from warp2wave.core.tables import foreign_libraries
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import support_header_name
from warp2wave.syntax.directives import HeaderName
from warp2wave.workspace.includes import SYSTEM_HEADER, Found
from warp2wave.workspace.made_files import made_file_names
from warp2wave.workspace.tree import has_source_suffix

_INSTALLED = re.compile(
    rf"{SYSTEM_HEADER.pattern}|std\w+\.h|(?:sys|linux|hip\w*|roc\w+|rccl|thrust|ATen|c10|torch|pybind11)/.*"
)


def check(unit: Unit) -> Iterator[Problem]:
    if not unit.is_cuda or not any(map(unit.project.is_device_source, unit.index.roots(unit.path))):
        return
    for header in context(unit.project, unit.path):
        message = f"`{header.name}` is not in the tree, so any CUDA in it is not translated"
        yield warning(header, message, "if it is the project's, translate a folder that holds it")


def context(project: Project, path: str) -> list[HeaderName]:
    return [
        header.item
        for header in project.index.outlines[path].headers
        if header.item.is_include and header.item.quoted and header.is_certain
        if project.index.found[path][header.offset] == Found() and is_unaccounted_for(project, header.item.name)
    ]


def is_unaccounted_for(project: Project, name: str) -> bool:
    if not has_source_suffix(name) or project.tables.header(name) or support_header_name(name):
        return False
    if _INSTALLED.fullmatch(name) or any(library.has_header(name) for library in foreign_libraries()):
        return False
    return posixpath.basename(name) not in project.remember(made_file_names, lambda: made_file_names(project.tree))
