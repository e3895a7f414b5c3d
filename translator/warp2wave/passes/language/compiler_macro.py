"""A test of the GPU, the compiler or the toolkit's version takes the same arm as it did under nvcc.

HIP defines no `__CUDA_ARCH__`, so a kernel that tests it would silently become empty. It becomes `W2W_CUDA_ARCH`,
which is worth `--cuda-arch` in the device pass alone. The version macros are worth the `cuda-version` setting, and
`__CUDACC__` becomes `__HIPCC__`. A condition is left alone if it, or a later arm, is sure to provide for an MI300X.
An arm for another GPU is not sure to, nor is one behind a switch such as `USE_ROCM` that `defines` does not list.

hipcc is clang, so `defined(__clang__) && !defined(__CUDA__)` would mistake it for a host compiler. There `__CUDA__`
becomes `__HIP__`.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, note, warning
from warp2wave.engine.unit import Unit
from warp2wave.syntax.arms import Arm
from warp2wave.syntax.compilers import Compilation, Pass, is_amd_target
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.tokens import Token


def check(unit: Unit) -> Iterator[Change | Problem]:
    for token in unit.tokens("__CUDA__") if unit.is_cuda and "__CUDA__" not in unit.index.macros else ():
        arm = unit.file.arms.at(token.start)
        if token.start < arm.start and not arm.keeps_cuda_macros and _mistakes_hipcc_for_host_clang(arm):
            yield unit.rename(token, "__HIP__")
    remarked = set()
    for use in unit.uses(__name__):
        token, row = use.token, use.row
        arm = unit.file.arms.at(token.start)
        if token.start < arm.start and unit.is_cuda and arm not in remarked:
            remarked.add(arm)
            yield from _doubts(unit, arm, token)
        if token.start < arm.start and arm.keeps_cuda_macros:
            continue
        if not unit.is_cuda and token.text == "__CUDA_ARCH__":
            message = "`__CUDA_ARCH__` is never defined under HIP, and this file is already HIP, so it is left as it is"
            yield warning(token, message, "test `__HIP_DEVICE_COMPILE__`, or a target such as `__gfx942__`")
        elif not unit.is_cuda:
            continue
        elif row.when_tested and token.is_tested_by_defined and row.name not in unit.index.macros:
            yield unit.rename(token, row.when_tested)
        else:
            yield unit.rename(token, str(row.hip), row.include)


def _doubts(unit: Unit, arm: Arm, token: Token) -> Iterator[Problem]:
    if not arm.keeps_cuda_macros:
        if switch := next(filter(None, (later.hip_switch for later in arm.later_hip_arms)), None):
            message = f"`{token.text}` is translated, so this arm comes before the one for `{switch}`"
            yield note(token, message, f"if the build defines `{switch}`, list it under `defines` in the settings")
        return
    targets = {word for each in (arm, *arm.later_hip_arms) for word in each.condition if is_amd_target(word)}
    arch = unit.project.tree.settings.arch
    if targets and arch != "gfx942" and f"__{arch}__" not in targets:
        message = f"`{token.text}` stays undefined because this chain provides for gfx942, but it does not name {arch}"
        yield warning(token, message, f"check which arm {arch} takes")


def _mistakes_hipcc_for_host_clang(arm: Arm) -> bool:
    """Whether the condition may hold for hipcc and not for nvcc, or the reverse, only for want of `__CUDA__`."""

    def holds(stage: Pass, *defined: str) -> bool | None:
        compilation = Compilation(arm.assumptions, stage, amd=bool(defined))
        known = {name: 1 if name in defined else MacroState.UNDEFINED for name in ("__clang__", "__CUDA__")}
        value = evaluate(arm.condition, lambda name: known[name] if name in known else compilation(name))
        return None if value is None else bool(value)

    return any(
        holds(stage, "__clang__") != holds(stage) == holds(stage, "__clang__", "__CUDA__")
        for stage in (Pass.DEVICE, Pass.HOST)
    )
