"""The kernels whose static shared memory alone is more than the LDS holds."""

from typing import NamedTuple

from warp2wave.flow.focus import Focus
from warp2wave.flow.shared_requests import has_two_forms, lds_of
from warp2wave.flow.traces import traces_of
from warp2wave.meaning.kernel_heads import Kernel
from warp2wave.meaning.model import Model
from warp2wave.meaning.shared_variables import SHARED, shared_variables
from warp2wave.syntax.brackets import enclosing
from warp2wave.syntax.shared_declarations import SharedDeclarator, SharedStatement

STATIC = Focus(SHARED, is_sliced=True)
_WIDEST = 16  # bytes of an element whose type is a template's parameter


class Overflow(NamedTuple):
    bytes: int
    largest: SharedDeclarator
    movable: list[SharedStatement]  # the host's pass sees each of these, and each sees those before it
    fixed: int  # the bytes of the others


def overflow_of(model: Model, kernel: Kernel) -> Overflow | None:
    return model.remember((Overflow, kernel.function), lambda: _overflow(model, kernel))


def _overflow(model: Model, kernel: Kernel) -> Overflow | None:
    function, variables, lds = kernel.function, shared_variables(model), lds_of(model.project)
    statements = [] if has_two_forms(kernel) else variables.static_in(function)
    sizes = [(variables.size(each, variable), each, variable) for each in statements for variable in each.declarators]
    if sum(size.least * (1 if size.is_exact else _WIDEST) for size, _, _ in sizes) <= lds // 2:
        return None
    arm, changes = model.file.arm(function.body), model.file.arms.changes_between
    outermost = (each for each in statements if enclosing(each.first) is function.body)
    movable = [s for s in outermost if model.file.arm(s.first) is arm and not changes(s.first.start, s.end.start)]
    known = variables.static_size(function)
    total, traces = known.least, traces_of(model)
    # Tokens count the variables of every `#if` arm and every overload, and do not know a template's types.
    if total > lds or not known.is_exact:
        runs = (run for usual in traces.usual_runs([function], STATIC) for run in traces.as_launched(usual))
        walked = max((run.trace.shared_bytes for run in runs), default=0)
        total = max(walked, sum(size.least for size, statement, _ in sizes if statement in movable))
    if total <= lds:
        return None
    fixed = known.least - sum(size.least for size, statement, _ in sizes if statement in movable)
    return Overflow(total, max(sizes, key=lambda each: each[0].least)[2], movable, fixed)
