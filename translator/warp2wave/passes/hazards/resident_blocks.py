"""All blocks of a grid wait for each other, and they do not all fit on the GPU at once.

A compute unit of an MI300X has 64 KiB of shared memory for all of its blocks, where an H100's multiprocessor has
228 KiB. The blocks that run wait for ever for those that cannot start, and a cooperative launch fails.
"""

from collections.abc import Iterator
from math import ceil, prod

from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.flow.builtins import ATOMIC, PROCESSOR_QUERIES
from warp2wave.flow.events import Call, Event, Launch, Loop, Operation, Tag, Trace
from warp2wave.flow.extent.instances import extents_of
from warp2wave.flow.focus import Focus
from warp2wave.flow.screening import may_repeat
from warp2wave.flow.shared_requests import backed_share
from warp2wave.flow.static_shared import STATIC
from warp2wave.flow.traces import Traces, traces_of
from warp2wave.flow.values import WARP_SIZE, Value
from warp2wave.flow.waits import ATOMIC_TYPES, find_waits, polling_focus, whole_focus
from warp2wave.meaning.kernel_heads import KERNEL, kernels_in
from warp2wave.meaning.model import Model
from warp2wave.passes.interleaving import lane_map_of
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import POLL
from warp2wave.syntax.usage import SPECIFIER_MARK

TRIGGERS_IN_VIEW = (POLL, "volatile", "this_grid", *ATOMIC_TYPES)
SPARES_LIBRARIES = True
_GRID_GROUP = frozenset({"this_grid"})
_HELP = "size the grid with `cudaOccupancyMaxActiveBlocksPerMultiprocessor`, or split the kernel at the barrier"


def check(unit: Unit) -> Iterator[Problem]:
    traces, found = traces_of(unit), {}
    units = traces.target["compute_units"]
    for name in _waiting_kernels(unit):
        for host, words in ((traces, ()), (traces.with_processors(units), PROCESSOR_QUERIES)):
            for launch in (each for trace in host.hosts(name, *words) for each in trace.of(Launch)):
                blocks = prod(axis.constant or 0 for axis in launch.grid)
                if launch.kernel != name or blocks <= units:
                    continue
                room, reason = _room(host, launch)
                if blocks > room * units and _meets_as_grid(host, launch, blocks):
                    message = f"the {blocks:,} blocks of `{name}` wait for each other, and only {room * units:,} fit"
                    found[launch.token_in(unit.path)] = f"{message} on {unit.tables.arch} at once, with {reason} each"
    yield from (error(at, message, _HELP) for at, message in found.items())


def _waiting_kernels(unit: Unit) -> Iterator[str]:
    """Those that the file names, and that may wait for another block."""
    if all(map(unit.is_device_function, unit.file.blocks.functions)):
        return
    focus, grouped = polling_focus(unit), unit.near_reach.leading_to(_GRID_GROUP).names
    for name in sorted(unit.file.names.keys() & (unit.near_reach.leading_to(focus.words).names | grouped)):
        kernels = unit.visible.definitions(name) if _is_kernel(unit, name) else []
        if any(name in grouped or _spins(unit.of_file(path), kernel) for path, kernel in kernels):
            yield name


def _spins(model: Model, kernel: Function) -> bool:
    """The rules on locks make the same walk."""
    focus = polling_focus(model)
    kernels = [kernel] * may_repeat(model, kernel, focus.words)
    return any(any(find_waits(run.trace)) for run in traces_of(model).usual_runs(kernels, focus))


def _is_kernel(unit: Unit, name: str) -> bool:
    qualifiers = unit.project.standing_for(KERNEL)
    return not qualifiers.isdisjoint(unit.visible.users_of(SPECIFIER_MARK + name))


def _room(traces: Traces, launch: Launch) -> tuple[int, str]:
    """How many blocks one compute unit holds at most, and what sets that."""
    target = traces.target
    threads = prod(axis.constant or 1 for axis in launch.block)
    shared = (launch.shared_bytes.constant or 0) + sum(r.trace.shared_bytes for r in traces.launched(launch, STATIC))
    kernels = traces.model.visible.definitions(launch.kernel)
    is_spread = any(lane_map_of(traces.model.of_file(path), kernel) in ("spread", "lone") for path, kernel in kernels)
    waves = ceil(threads / (WARP_SIZE if is_spread else target["wavefront"]))
    by_waves = target["simds"] * target["waves"] // waves
    by_threads = by_waves if waves == 1 else min(by_waves, target["blocks"])
    taken = shared if shared <= target["block_lds"] else _lds_of_large(traces, launch)
    by_shared = target["lds"] // max(ceil(taken / target["lds_step"]) * target["lds_step"], 1)
    return min((by_threads, f"{threads:,} threads"), (by_shared, f"{shared:,} bytes of shared memory"))


def _lds_of_large(traces: Traces, launch: Launch) -> int:
    """What it touches, if that is shown to fit, and else the share that limits the backed form's blocks."""
    models = (traces.model.of_file(each.path) for each in traces.model.visible.definitions(launch.kernel))
    kernels = ((model, each) for model in models for each in kernels_in(model) if each.name == launch.kernel)
    touched = [extent.bytes for each in kernels for extent in extents_of(*each)] or [None]
    backed = backed_share(traces.model.project, traces.target["block_lds"])
    return min(backed if each is None else each for each in touched)


def _meets_as_grid(traces: Traces, launch: Launch, blocks: int) -> bool:
    if launch.kernel in traces.model.near_reach.leading_to(_GRID_GROUP).names:
        runs = traces.launched(launch, Focus(_GRID_GROUP | {"sync"}))
        return any(_is_grid_sync(call) for run in runs for call in run.trace.of(Call))
    return any(_has_barrier(run.trace, blocks) for run in traces.launched(launch, whole_focus(traces.model)))


def _is_grid_sync(call: Call) -> bool:
    makers = (tag for value in call.arguments for tag in value.tags if isinstance(tag, Call))
    return call.name == "sync" and any(maker.name in _GRID_GROUP for maker in makers)


def _has_barrier(trace: Trace, blocks: int) -> bool:
    """Whether every block waits, and something counts them all. A block that waits for earlier ones does neither."""

    def is_count(value: Value) -> bool:
        is_multiple = bool(value.constant and (value.constant % blocks == 0 or value.constant == blocks - 1))
        return is_multiple or (Tag.GRID_SIZE in value.tags and Tag.BLOCK_INDEX not in value.tags)

    def spans_grid(poll: Event) -> bool:
        loops = (loop for loop in trace.of(Loop) if poll in loop.inside)
        tests = (branch.condition for branch, _ in poll.guards)
        return any(Tag.GRID_SIZE in loop.exits for loop in loops) or any(Tag.GRID_SIZE in t.tags for t in tests)

    def is_ticket(value: Value) -> bool:
        return any(isinstance(tag, Call) and ATOMIC.fullmatch(tag.name) for tag in value.tags)

    waits = [wait for wait in find_waits(trace) if not wait.is_taking and Tag.SHARED not in wait.address.tags]
    of_all = [
        wait
        for wait in waits
        if not any(Tag.BLOCK_INDEX in value.tags for value in (wait.test, *(b.condition for b, _ in wait.poll.guards)))
    ]
    at_one_place = [wait for wait in of_all if Tag.BLOCK_INDEX not in wait.address.tags and not is_ticket(wait.address)]
    tests = (each for each in trace.of(Operation) if each.symbol in ("==", "!=", "<", ">="))
    counts_arrivals = any(
        is_ticket(a) and is_count(b) for t in tests for a, b in ((t.left, t.right), (t.right, t.left))
    )
    gathers = any(is_count(w.test) or (Tag.BLOCK_INDEX not in w.address.tags and spans_grid(w.poll)) for w in waits)
    return bool(of_all and gathers) or bool(at_one_place and counts_arrivals)
