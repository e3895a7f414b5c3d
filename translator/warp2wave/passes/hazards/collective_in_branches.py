"""The lanes that a shuffle, a vote or `__syncwarp` names reach it from different branches.

Since Volta, such calls wait for each other. A wavefront runs one branch at a time, so each call sees only the lanes of
its own branch, and the others' values are wrong.
"""

import re
from collections.abc import Iterator
from itertools import combinations

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call, Loop
from warp2wave.flow.threads import groups
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import WARP_SIZE, Spread
from warp2wave.meaning.tree.width import WARP_RULE

_HELP = "choose the operand in the branches, and make one call after them"


def check(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    rows = unit.project.remember(__name__, lambda: [r for r in unit.tables.names.values() if r.rule == WARP_RULE])
    names = tuple(row.name for row in rows if re.search(r"sync(?:warp)?$", row.name))
    for usual in () if unit.is_written_for_hip else traces.kernels(names, ("if", "switch", "?"), least=2):
        for run in traces.as_launched(usual) if any(_divided(usual)) else ():
            for first, second, is_shown in _divided(run):
                line = unit.source.line_number(second.token_in(unit.path).start)
                subject = f"this `{first.name}` names lanes that {'are' if is_shown else 'may be'} at line {line}"
                report = error if is_shown else warning
                yield report(first.token_in(unit.path), f"{subject}, and branches cannot meet on AMD", _HELP)


def _divided(run: KernelRun) -> Iterator[tuple[Call, Call, bool]]:
    masks = {each: mask for each in run.trace.of(Call) if (mask := _mask(each))}
    seen = set()
    for first, second in combinations(masks, 2):
        if first.name != second.name or masks[first] != masks[second]:
            continue
        parting = first.parting_from(second)
        warps = zip(groups(first.threads, WARP_SIZE), groups(second.threads, WARP_SIZE), strict=False)
        if not parting or parting in seen or not any(a & masks[first] and b & masks[first] for a, b in warps):
            continue
        # What a loop changes is too roughly known to warn of.
        is_likely = parting.condition.spread is Spread.THREAD and not any(
            isinstance(each, Loop) for each in parting.condition.tags
        )
        if is_likely or not first.threads & second.threads:
            seen.add(parting)
            yield first, second, not first.threads & second.threads


def _mask(call: Call) -> int:
    """Where it is a constant."""
    if not re.fullmatch(r"__\w+_sync|__syncwarp", call.name) or call.is_method:
        return 0
    return ((call.arguments[0].constant or 0) if call.arguments else -1) & 0xFFFFFFFF
