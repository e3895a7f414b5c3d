"""The error for code that assumes 32 lanes and runs on 64."""

from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.syntax.tokens import Token


def width_error(unit: Unit, at: Token, message: str, help: str) -> Problem:
    if unit.is_cuda and unit.hardware_width:  # only the project's own ROCm arm keeps it from having 32
        help += ", or port the CUDA arm with `--ignore-rocm-arms`"
    return error(at, message, help).fixed_by_port(unit.has_logical_warps)
