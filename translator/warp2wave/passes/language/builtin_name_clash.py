"""The project has a global `warpSize`, or a macro such as `float3(x, y, z)` with the name of a vector type.

Both can stand beside CUDA's own, and not beside a port's: HIP's `warpSize` has another type, and the port may define
the vector types as macros. The project's name gets an underscore at its end.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.project import Project
from warp2wave.passes.language import vector_types
from warp2wave.syntax.c_types import VECTOR


def context(project: Project, path: str) -> str:
    """The new name of the project's `warpSize`. It must be no other's, or a member so named would capture its uses."""

    def unused_name() -> str:
        name = "warpSize_"
        while any(project.index.naming(project.index.outlines, name)):
            name += "_"
        return name

    return project.remember(__name__, unused_name) if "warpSize" in project.index.declarations else ""


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda:
        return
    if (new_name := context(unit.project, unit.path)) and unit.project.libraries(unit.path):
        own = filter(unit.resolver.may_mean_own_global, unit.tokens("warpSize"))
        yield from (unit.rename_everywhere(token, new_name) for token in own)
    for name in filter(VECTOR.fullmatch, unit.index.macros.keys() & unit.file.names.keys()):
        macros = unit.index.live_macros(unit.path, name)
        if (
            macros
            and all(each.parameters is not None for each in macros)
            and vector_types.context(unit.project, unit.path)
        ):
            for token in unit.tokens(name):
                is_named = token.previous.text in ("define", "undef") or token.is_tested_by_defined
                if is_named or (token.next.text == "(" and unit.resolver.macros(token)):
                    yield unit.rename_everywhere(token, f"{name}_")
