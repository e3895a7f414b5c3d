"""AMD's hardware has no asynchronous copy that scatters, so a copy is a load and a store.

With `W2W_QUEUED_COPIES` a thread keeps the data in registers, and stores it once the work that follows is done. The
queue `w2w_copies` is passed to each function that copies or waits. A kernel that may reach a wait which cannot be
handed the queue copies at once, which is right but stalls, and gets a note.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, error, note
from warp2wave.engine.unit import Unit
from warp2wave.flow.copy_landings import landings
from warp2wave.passes.adapting import is_opened_with, opening
from warp2wave.passes.barriers import put_before
from warp2wave.passes.copy_queues import HANDED, OPENER, QUEUE, plans_of, plans_through
from warp2wave.passes.inlining import inline_function, inline_lambdas
from warp2wave.syntax.functions import Function

TRIGGERS_IN_VIEW = (*sorted(HANDED), "memcpy_async")
SPARES_LIBRARIES = True
_HEADER = "warp2wave/memory/copy_queue.h"
_HELP = "copy and wait with `cp.async` or `__pipeline_*`, in the kernel, its lambdas, macros or free functions"


def check(unit: Unit) -> Iterator[Change | Problem]:
    leads = unit.reach.leading_to(HANDED | {"memcpy_async", QUEUE}).names
    if not unit.is_cuda or (leads.isdisjoint(unit.file.names) and not unit.reach.functions(HANDED)):
        return
    own, plans = plans_of(unit.project, unit.path), plans_through(unit)
    for edit in sorted({edit for plan in plans for path, edit in plan.edits if path == unit.path}):
        yield Change(edit, [edit], _HEADER, also_includes=unit.on_amd_headers)
    bodies = {start for plan in plans for path, start in plan.functions if path == unit.path}
    for function in unit.file.blocks.functions:
        plan, title = own.get(function.body.start), function.title
        if plan and not plan.obstacle:
            yield opening(unit, function, OPENER, _HEADER)
        elif plan and is_opened_with(function, OPENER):
            yield error(function.name, f"`{title}` may miss a wait for its copies, as {plan.obstacle}", _HELP)
        elif plan:
            yield note(function.name, f"`{title}` stalls at each asynchronous copy, as {plan.obstacle}", _HELP)
    for function in (each for each in unit.file.blocks.functions if each.body.start in bodies):
        if not unit.file.between(QUEUE, function.first, function.last) and not is_opened_with(function, OPENER):
            yield from _keep_in_registers(unit, function)
            yield from _land(unit, function)


def _keep_in_registers(unit: Unit, function: Function) -> Iterator[Change]:
    """Lambdas that only work are inlined too, as a function that is called starts by waiting for every load."""
    yield from inline_lambdas(unit, function)
    if not unit.is_kernel(function):
        yield from inline_function(unit, function)


def _land(unit: Unit, function: Function) -> Iterator[Change]:
    for first, is_begun in landings(unit, function).items():
        call = unit.on_amd(f"w2w::{'land_group' if is_begun else 'land_copies'}({QUEUE});")
        edit = put_before(unit, first, call, rank=-1)  # and before a barrier that is added there
        yield Change(first, [edit], _HEADER, also_includes=unit.on_amd_headers)
