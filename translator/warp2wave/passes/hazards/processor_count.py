"""The code has room for NVIDIA's number of multiprocessors, and not for AMD's.

An H100 has 132, and an MI300X 304. Its `%smid` also leaves gaps, and goes well past that count. So an array with an
entry for each overflows, and an assertion on the size of a grid that fills the GPU fails.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.builtins import PROCESSOR_QUERIES
from warp2wave.flow.events import Call, Event, Launch, Subscript, Tag
from warp2wave.flow.focus import Focus
from warp2wave.flow.screening import statements_fed_by
from warp2wave.flow.traces import Traces, traces_of
from warp2wave.syntax.brackets import last_before
from warp2wave.syntax.marks import PROCESSOR_ID
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import spelling

_READS_ID = frozenset({"__smid", PROCESSOR_ID})
_CHECKS = frozenset({"assert", "TORCH_CHECK"})
_H100 = 132
_LARGEST_ID = 1023  # of the port's %smid
TRIGGERS_IN_VIEW = (*PROCESSOR_QUERIES, *_READS_ID)
SPARES_LIBRARIES = True


def check(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    count = traces.target["compute_units"]
    statements = statements_fed_by(unit, unit.file.occurrences(PROCESSOR_QUERIES))
    is_used = any(_may_fail(unit, statement) for statement in statements)
    if failures := list(_failures(traces.with_processors(count))) if is_used else []:
        on_nvidia = {event.sites for event in _failures(traces.with_processors(_H100))}
        for event in failures:
            # A header's own checks are reported there, and not at each call.
            if event.sites not in on_nvidia and (isinstance(event, Subscript) or event.sites[-1].path == unit.path):
                yield _problem(unit, event, count)
    for run in traces.usual_runs(traces.kernels(_READS_ID), Focus(_READS_ID)):
        for each in run.trace.of(Subscript):
            if Tag.PROCESSOR_ID in each.index.tags and each.index.high is None and each.extent <= _LARGEST_ID:
                message = f"`{each.array}` is indexed by `%smid`, which on AMD leaves gaps and passes {count}"
                help = f"give the array {_LARGEST_ID + 1:,} entries for each use, or index it by the block"
                yield (error if each.extent else warning)(each.token_in(unit.path), message, help)


def _may_fail(unit: Unit, statement: list[Token]) -> bool:
    """Whether it is a check, a subscript, or a launch in a file that has an array on the device."""
    words = set(map(spelling, statement))
    if "<<<" in words:
        return any(last_before(each, frozenset("[(;")).next.text == "[" for each in unit.tokens("__device__"))
    is_test = "if" in words and not words.isdisjoint({"<", ">", "<=", ">="})
    return is_test or "[" in words or not words.isdisjoint(unit.project.standing_for(_CHECKS, in_blocks=True))


def _failures(traces: Traces) -> Iterator[Event]:
    for trace in traces.hosts(*PROCESSOR_QUERIES):
        yield from filter(_fails, trace.events)
        for launch in trace.of(Launch):
            if any(Tag.PROCESSOR_COUNT in each.tags for each in (*launch.grid, *launch.arguments)):
                for run in traces.launched(launch, Focus(frozenset())):
                    for event in filter(_fails, run.trace.events):
                        yield replace(event, sites=launch.sites + event.sites)


def _fails(event: Event) -> bool:
    tests = [branch.condition for branch, _ in event.guards if Tag.PROCESSOR_COUNT in branch.condition.tags]
    if isinstance(event, Subscript):
        return 0 < event.extent <= (event.index.high or 0) and not tests
    if not isinstance(event, Call):
        return False
    if event.name in ("exit", "abort", "throw"):
        return bool(tests) and tests[-1] is event.guards[-1][0].condition and tests[-1].is_exact
    return event.name in _CHECKS and [each.constant for each in event.arguments[:1]] == [0]


def _problem(unit: Unit, event: Event, count: int) -> Problem:
    at, gpu = event.token_in(unit.path), f"with {count} multiprocessors"
    if isinstance(event, Subscript):
        message = f"`{event.array}` has {event.extent:,} entries, and {gpu} its index reaches {event.index.high:,}"
        return error(at, message, "size the array from the device's count")
    message = f"this check holds with an H100's {_H100} multiprocessors, and can fail {gpu}"
    return warning(at, message, "cap the grid's size, or raise the limit")
