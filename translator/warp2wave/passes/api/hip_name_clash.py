"""A name of the project's own is also the name of something in HIP.

A local or a member named `hipMalloc` would capture the translated `cudaMalloc`, which is therefore written
`::hipMalloc`. A global or a macro would collide with HIP's headers, as would any name that they define as a macro,
such as `hipThreadIdx_x` or `MASK1`. That name of the project's gets an underscore at its end, wherever it is used.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.arms import Side
from warp2wave.syntax.declarations import Scope


def context(project: Project, path: str) -> list[str]:
    """The names of the file's program that collide with HIP's."""
    return [name for name in _owned(project) if _collides(project, path, name)]


def _owned(project: Project) -> list[str]:
    index, names = project.index, project.tables.hip_names | project.tables.hip_only
    return project.remember(__name__, lambda: sorted(names & (index.declarations.keys() | index.macros.keys())))


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda or not (owned := set(_owned(unit.project))):
        return
    renamed = set(context(unit.project, unit.path))
    for name in renamed:
        tokens = unit.tokens(name)
        yield from (unit.rename_everywhere(token, f"{name}_") for token in tokens)
        if tokens:
            message = f"the project's `{name}` would collide with HIP's, so it becomes `{name}_`"
            yield note(tokens[0], message, "rename it in code outside this tree too")
    for use in unit.uses():
        token, target = use.token, use.row.hip
        if target in owned - renamed and token.previous.text != "::" and not unit.resolver.is_declarator(token):
            visible = unit.resolver.declarations(token, target)
            if any(each.item.scope is not Scope.GLOBAL for each in visible) and not token.is_tested_by_defined:
                yield Change(token, [insert(token.start, " ::" if token.previous.text == ":" else "::")])


def _collides(project: Project, path: str, name: str) -> bool:
    index = project.index
    group = index.group(path)

    def compute() -> bool:
        members = set(group)
        libraries, owner = project.libraries(path), project.tables.hip_only_beside.get(name)
        if members & project.ported_files or not libraries or (owner and owner not in libraries):
            return False
        for macro in index.macros.get(name, ()):
            rows = (project.tables.names.get(word) for word in macro.item.body)
            is_shim = any(row and row.rule == "api-name" for row in rows) and macro.item.parameters is None
            is_defined = macro.is_certain or (name in project.tables.hip_only and "hip" not in name)
            if macro.path in members and macro.side is Side.SHARED and is_defined and not is_shim:
                return True
        return any(
            each.item.scope is Scope.GLOBAL or name in project.tables.hip_macros or project.is_reached_from_c(each.path)
            for each in index.declarations.get(name, ())
            if each.path in members and each.side is Side.SHARED and project.is_cuda(each.path)
        )

    return project.remember((__name__, name, id(group)), compute)
