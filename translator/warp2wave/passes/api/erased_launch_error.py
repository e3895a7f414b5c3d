"""Another runtime call stands between a kernel launch and the check of its error.

Before HIP 7, `hipGetLastError` gives the result of the latest call, so a call that succeeds erases a failed launch.
CUDA keeps the error until it is read. Check directly after the launch, which is right on every version.
"""

from bisect import bisect_left
from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.syntax.expansion import Piece

TRIGGERS = ("<<",)
TRIGGERS_IN_VIEW = ("cudaGetLastError", "cudaPeekAtLastError")


def check(unit: Unit) -> Iterator[Problem]:
    checks = unit.project.standing_for(frozenset(TRIGGERS_IN_VIEW), in_blocks=True)
    ends = {launch.closer[-1] for launch in unit.file.launches if unit.is_translated(launch.closer[-1])}
    launchers = set(map(unit.file.function_of, ends)) & set(map(unit.file.function_of, unit.file.occurrences(checks)))
    for function in sorted(filter(None, launchers), key=lambda each: each.name.start):
        pieces = unit.expanded(function.body.until(function.last))
        calls = [at for at, piece in enumerate(pieces) if _is_runtime_call(unit, piece)]
        for after in (bisect_left(calls, at) for at, piece in enumerate(pieces) if piece.origin in ends):
            later = [pieces[at] for at in calls[after : after + 2]]
            if [piece.text in TRIGGERS_IN_VIEW for piece in later] == [False, True]:
                other, test = later
                cause = f"before HIP 7, a successful `{other.text}` erases the launch's error"
                yield note(test.place, f"{cause}, so this check misses it", "also check directly after the launch")
                return


def _is_runtime_call(unit: Unit, piece: Piece) -> bool:
    is_named_so = piece.text.startswith("cuda") and not piece.text.startswith("cudaGetError")
    row = unit.tables.names.get(piece.text) if is_named_so else None
    return row is not None and row.kind == "functions" and unit.is_translated(piece.place)
