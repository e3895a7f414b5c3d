"""Another runtime call stands between a kernel launch and the check of its error.

Before HIP 7, `hipGetLastError` gives the result of the latest call, so a call that succeeds erases a failed launch.
CUDA keeps the error until it is read. Check directly after the launch, which is right on every version.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from warp2wave.core.outcomes import Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.syntax.expansion import Piece
from warp2wave.syntax.functions import Function

TRIGGERS = ("<<",)
TRIGGERS_IN_VIEW = ("cudaGetLastError", "cudaPeekAtLastError")


def check(unit: Unit) -> Iterator[Problem]:
    checks = unit.project.standing_for(frozenset(TRIGGERS_IN_VIEW), in_blocks=True)
    for launch in unit.file.launches if checks & unit.file.names.keys() else ():
        function = unit.file.function_of(launch.closer[-1])
        if not function or not unit.is_translated(launch.closer[-1]):
            continue
        calls = unit.remember((__name__, function), partial(_runtime_calls, unit, function))
        later = calls[bisect_left(calls, launch.closer[-1].end, key=lambda call: call.place.start) :][:2]
        if len(later) == 2 and later[0].text not in TRIGGERS_IN_VIEW and later[1].text in TRIGGERS_IN_VIEW:
            message = f"before HIP 7, a successful `{later[0].text}` erases the launch's error, so this check misses it"
            yield note(later[1].place, message, "also check directly after the launch")
            return


def _runtime_calls(unit: Unit, function: Function) -> list[Piece]:
    pieces = unit.expanded(function.body.until(function.last))
    named = (each for each in pieces if each.text.startswith("cuda") and not each.text.startswith("cudaGetError"))
    rows = ((each, unit.tables.names.get(each.text)) for each in named if unit.is_translated(each.place))
    return [each for each, row in rows if row and row.kind == "functions"]
