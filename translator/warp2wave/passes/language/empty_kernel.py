"""A kernel does nothing on the assumed NVIDIA architecture.

Its body is in `#if` arms for other values of `__CUDA_ARCH__`, so the port would launch it and get no result. An
`#error` that the assumed architecture or version reaches is reported too. Translate with a `--cuda-arch` that the
code supports. If the host code asks for the compute capability, it may never launch the kernel, and this is a warning.
"""

from collections.abc import Iterator
from itertools import pairwise

from warp2wave.core.findings import Severity
from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.project import Project, per_group
from warp2wave.syntax.arms import Arm
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

TRIGGERS = frozenset({"__CUDA_ARCH__", "CUDART_VERSION", "CUDA_VERSION", "__CUDACC_VER_MAJOR__"})
_ASKS_CAPABILITY = frozenset(
    {"major", "cudaDevAttrComputeCapabilityMajor", "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR"}
)
_DECLARES = BUILTIN_TYPES | {"const", "constexpr", "extern", "__shared__", "using", "typedef"}
_GIVES_UP = frozenset({"assert", "printf", "__trap", "return", "static_assert"})


@per_group
def context(project: Project, group: list[str]) -> bool:
    """Whether the program asks for the GPU's compute capability, and so may avoid the kernel."""
    return any(project.index.naming(group, *_ASKS_CAPABILITY))


def check(unit: Unit) -> Iterator[Problem]:
    if not unit.is_cuda:
        return
    assumptions = unit.project.assumptions
    assumed = "sm_{} and CUDA {}.{}".format(assumptions.cuda_arch, *assumptions.cuda_version)
    help = "translate with a `--cuda-arch` or `cuda-version` that this code supports"
    for function in unit.file.blocks.functions:
        if unit.is_kernel(function) and unit.is_translated(function.name) and _is_empty(unit, function):
            may_be_avoided = context(unit.project, unit.path)
            message = f"`{function.name.text}` has no body under the assumed {assumed}, so a launch would do nothing"
            yield Problem(Severity.WARNING if may_be_avoided else Severity.ERROR, function.name, message, help)
    for directive in unit.file.directives:
        arm = unit.file.arms.at(directive.start)
        is_reached = directive.keyword == "error" and (arm.is_active(Pass.DEVICE) or arm.is_active(Pass.HOST))
        if is_reached and _depends_on_assumptions(arm):
            yield error(directive, f"this #error is reached under the assumed {assumed}", help)


def _depends_on_assumptions(arm: Arm) -> bool:
    return any(TRIGGERS.intersection(each.condition) for outer in arm.lineage() for each in outer.chain)


def _is_empty(unit: Unit, kernel: Function) -> bool:
    live: list[Token] = []
    has_lost_work = False
    for token in kernel.body.until(kernel.last):
        arm = unit.file.arm(token)
        if arm.is_active(Pass.DEVICE) is not False:
            live.append(token)
        elif _depends_on_assumptions(arm):
            has_lost_work = True
    return has_lost_work and all(map(_is_inert, _statements(live)))


def _statements(tokens: list[Token]) -> Iterator[list[str]]:
    words: list[str] = []
    for token in tokens:
        if token.text not in (";", "{", "}"):
            words.append(token.text)
        elif words:
            yield words
            words = []
    if words:
        yield words


def _is_inert(statement: list[str]) -> bool:
    calls = {word for word, after in pairwise(statement) if after == "(" and word.isidentifier()}
    if statement[0] == "if":
        is_bare_test = statement[-1] == ")" and calls == {"if"}
        return is_bare_test or not _GIVES_UP.isdisjoint(statement)
    if statement[0] in _GIVES_UP or statement[:2] == ["(", "void"]:
        return True
    return statement[0] in _DECLARES and not calls
