"""ROCm's torch runs its own hipify over an extension's sources, which breaks some correct code.

It turns `std::max(` and `std::min(` into the global functions, which take no list or comparison and treat a NaN
differently. The port writes `(std::max)(`, which hipify passes over. It takes whatever touches a launched
kernel's name for a part of that, so the port puts a space between. It also stops at a file that is not UTF-8.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.torch import has_torch_code, includes_torch
from warp2wave.meaning.tree.project import Project, per_group
from warp2wave.syntax.brackets import before_template_arguments
from warp2wave.syntax.templates import qualifiers_before


@per_group
def context(project: Project, group: list[str]) -> bool:
    """Whether the files may be part of an extension."""
    return any(includes_torch(project, path) for path in group)


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not has_torch_code(unit.project):
        return
    if not unit.source.is_utf8 and unit.file.code and context(unit.project, unit.path):
        message = "this file is not UTF-8, so torch's hipify fails if an extension is built from it"
        yield error(unit.file.code[0], message, "save it as UTF-8")
    for launch in unit.file.launches if unit.is_cuda else ():
        name = before_template_arguments(launch.opener[0].previous)
        first = [*qualifiers_before(name), name][0]
        if name.is_name and first.previous.text in ("{", "}", ";", ")", "(", ",") and first.previous.end == first.start:
            yield Change(first, [insert(first.start, " ")])
    for token in unit.tokens("min", "max") if unit.is_cuda and unit.path.endswith((".cu", ".cuh")) else ():
        first = token.previous.previous
        if unit.source.text[first.start : token.end + 1] == f"std::{token.text}(":
            is_global = first.previous.text == "::" and first.previous.end == first.start
            yield Change(token, [insert((first.previous if is_global else first).start, "("), insert(token.end, ")")])
