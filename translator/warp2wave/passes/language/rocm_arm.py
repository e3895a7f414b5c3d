"""With `ignore-rocm-arms`, a condition takes the arm that it took under nvcc.

hipcc defines `__HIPCC__`, and torch `USE_ROCM`, so a port would take the project's own ROCm arms. Each such macro in a
condition gets the prefix `W2W_IGNORED_`, and nothing defines those. A file that is already HIP keeps its arms, and so
does a tree that was ported without the setting.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.support.headers import TARGET
from warp2wave.syntax.compilers import IGNORED
from warp2wave.syntax.directives import CONDITIONALS


def check(unit: Unit) -> Iterator[Change]:
    assumptions = unit.project.assumptions_for(unit.path)
    if not assumptions.ignores_rocm_arms:
        return
    for token in unit.tokens(*filter(assumptions.is_ignored, unit.file.names)):
        line, arm = unit.file.directive_of(token), unit.file.arms.at(token.start)
        is_guard = arm.is_guard and line is arm.directive
        if line and (line.keyword in CONDITIONALS or token.is_tested_by_defined) and not is_guard:
            yield unit.rename_everywhere(token, IGNORED + token.text)
    # nvcc's macros become hipcc's here. The include tells a later run that those are not the project's.
    if unit.uses("compiler_macro") or unit.tokens("__CUDA__"):
        yield Change(Edit(0, 0, ""), include=TARGET)
