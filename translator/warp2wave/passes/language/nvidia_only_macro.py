"""Code that is built for AMD uses a macro that only the project's NVIDIA arm defines.

Where a project has an arm for each vendor, both are left as they are, and the port takes the HIP one. If that lacks a
macro of the other, a use of it does not build, and a test of it takes another path than it did under nvcc.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.syntax.arms import Side
from warp2wave.syntax.twins import names_vendor


def check(unit: Unit) -> Iterator[Problem]:
    index = unit.index
    if not unit.is_cuda or not (names := index.nvidia_only_macros.keys() & unit.file.names.keys()):
        return
    for name in names:
        visible = index.compiled_with(unit.path)
        definitions = [each for each in index.nvidia_only_macros[name] if each.path in visible and not each.is_ignored]
        if not definitions or index.macros_seen_by(unit.path, name):
            continue
        place = f"{unit.project.tree.shown(definitions[0].path)}:{definitions[0].line}"
        fact, help = (
            f"`{name}` is defined at {place} for NVIDIA alone",
            "define it in the HIP arm too, or port the CUDA arm with `--ignore-rocm-arms`",
        )
        for token in unit.tokens(name):
            arm = unit.file.arms.at(token.start)
            if token.run is unit.file.code and arm.is_certain and name not in index.declarations:
                yield error(token, f"{fact}, so this will not build", help)
                break
            is_tested = token.start < arm.start and all(each.side is Side.SHARED for each in arm.chain)
            # A library's header tests its own `LIB_CUDA` to mean NVIDIA alone.
            roots = [unit.path] if names_vendor(name) else index.roots(unit.path)
            if is_tested and not arm.mentions_hip and any(map(unit.project.is_device_source, roots)):
                yield warning(token, f"{fact}, so the port takes another path here", help)
                break
