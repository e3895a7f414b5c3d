"""Warp operations stay at the hardware's width, because the code has already chosen it.

A HIP file means 64 lanes on an MI300X. So does a project whose ROCm arm defines a mask, a collective or a warp size
that shared code uses, even as 6 bits or a last lane of 63. Mixing that with 32-lane warps would give wrong results, so
the whole translation unit is left at the project's width, and a warning names both lines. If the arm needs a switch
such as `USE_ROCM`, it is defined.

Host files beside it report the hardware's warp size too. If their kernels are of both widths, they report 32, with a
warning.

Such code is checked as HIP: a 32-bit mask is an error, since HIP's `*_sync` functions reject it.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.masks import spells_narrow_mask
from warp2wave.meaning.tree.project import HardwareWidth, Project
from warp2wave.meaning.tree.width import WARP_RULE
from warp2wave.syntax.arms import Side
from warp2wave.syntax.expressions import tokens_until
from warp2wave.syntax.tokens import Token

_ASKS_WIDTH = frozenset({"warpSize", "cudaDevAttrWarpSize", "CU_DEVICE_ATTRIBUTE_WARP_SIZE"})
_SYNC_BUILTINS = "HIP_ENABLE_WARP_SYNC_BUILTINS"


def context(project: Project, path: str) -> str | None:
    """For host code, a file whose kernels it may launch and which keeps the hardware's width."""
    kernels = project.served_kernels(path)
    wide = filter(project.keeps_hardware_width, kernels)
    return project.remember((__name__, id(kernels)), lambda: next(wide, None)) if kernels else None


def check(unit: Unit) -> Iterator[Change | Problem]:
    collectives = [use.token for use in unit.uses(WARP_RULE) if unit.file.side(use.token) is Side.SHARED]
    if unit.has_logical_warps:
        yield from _shared_with_hip(unit, collectives)
        yield from _query_for_both_widths(unit)
        return
    for token in collectives:
        if spells_narrow_mask(unit, token):
            message = f"`{token.text}` has a 32-bit mask in code that keeps the hardware's width, which HIP rejects"
            help = "use a 64-bit mask of the active lanes, or the form without `_sync`"
            yield error(
                token, message, f"{help}, or `--ignore-rocm-arms`" if unit.is_cuda and unit.hardware_width else help
            )
    if unit.is_cuda and (width := unit.hardware_width):
        yield from _announce(unit, width, collectives)
        yield from _width_as_constant(unit)
        if unit.project.is_device_source(unit.path) and unit.file.code:
            yield Change(unit.file.code[0], settings=_settings(unit, width))
    if unit.is_cuda:
        for use in (use for use in unit.uses() if use.row.name == "cooperative_groups"):
            message = "cooperative groups keep 32-lane warps, while the rest of this file keeps the hardware's width"
            yield warning(
                use.token, message, "check that tile sizes and ranks are not mixed with the project's warp size"
            )
            break


def _announce(unit: Unit, width: HardwareWidth, collectives: list[Token]) -> Iterator[Problem]:
    choice = width.choice
    users = [token for token in unit.tokens(choice.name or "") if unit.file.side(token) is Side.SHARED] + collectives
    if not users and unit.path == width.path and choice.name is None:
        users = [token for token in unit.file.code if unit.source.line_number(token.start) == choice.line]
    if users:
        subject = f"defines `{choice.name}`" if choice.name else "uses the whole wavefront"
        place = f"{unit.project.tree.shown(width.path)}:{choice.line}"
        message = f"the ROCm arm at {place} {subject}, so this code keeps the hardware's width and not 32 lanes"
        yield warning(
            users[0],
            message,
            "check that nothing here assumes 32 lanes, or port the CUDA arm with `--ignore-rocm-arms`",
        )
    logical = [root for root in unit.index.roots(unit.path) if not unit.project.hardware_width(root)]
    if logical and collectives:
        other = unit.project.tree.shown(logical[0])
        message = f"this header is also built into {other}, which keeps 32-lane warps, so the two widths would mix"
        yield error(
            collectives[0], message, "make both translation units see the ROCm arm, or use `--ignore-rocm-arms`"
        )


def _width_as_constant(unit: Unit) -> Iterator[Problem]:
    """nvcc refuses it too, so it comes from a ROCm arm that was written for HIP 6."""
    for token in unit.tokens("__shared__", "constexpr", "static_assert"):
        is_declaration = token.previous.text != "if" and not unit.file.directive_of(token)
        if is_declaration and "warpSize" in unit.words_of(tokens_until(token, frozenset(";{"))):
            message = "this needs a constant, and the ROCm arm gives it `warpSize`, which is none from HIP 7 on"
            yield warning(token, message, "write 64 in that arm, or port the CUDA arm with `--ignore-rocm-arms`")


def _shared_with_hip(unit: Unit, collectives: list[Token]) -> Iterator[Problem]:
    hip_roots = [root for root in unit.index.roots(unit.path) if not unit.project.is_cuda(root)]
    if hip_roots and collectives:
        other = unit.project.tree.shown(hip_roots[0])
        message = (
            f"this header keeps 32-lane warps, and is also built into {other}, which is HIP at the hardware's width"
        )
        yield warning(collectives[0], message, f"check that {other} does not mix the two widths")


def _query_for_both_widths(unit: Unit) -> Iterator[Problem]:
    project = unit.project
    queries = [use.token for use in unit.uses() if use.row.hardware_width]
    wide = queries and context(project, unit.path)
    if wide and any(unit.index.naming(unit.index.compiled_with(unit.path), *_ASKS_WIDTH)):
        message = f"this query reports a warp size of 32, but {project.tree.shown(wide)} keeps the hardware's width"
        help = "for its kernels, read `hipDeviceAttributeWarpSize` with `hipDeviceGetAttribute`"
        yield warning(queries[0], message, help)


def _settings(unit: Unit, width: HardwareWidth) -> list[str]:
    names = {name for path in unit.index.closure(unit.path) for name in unit.index.outlines[path].shared_names}
    is_synced = any(name.endswith(("_sync", "activemask")) and name in unit.tables.names for name in names)
    wanted = [width.choice.switch, _SYNC_BUILTINS if is_synced and not _is_remapped(unit, names) else None]
    defined = {macro.name for macro in unit.file.macros.values()}
    newline = unit.source.newline
    return [
        f"#ifndef {name}{newline}#define {name} 1{newline}#endif" for name in wanted if name and name not in defined
    ]


def _is_remapped(unit: Unit, names: set[str]) -> bool:
    """Whether the project defines `*_sync` forms itself, which HIP's would then collide with."""
    return any(
        name.endswith("_sync") and (name in unit.index.macros or name in unit.index.declarations)
        for name in names & unit.tables.names.keys()
    )
