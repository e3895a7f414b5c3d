"""The lanes that a shuffle, a vote or `__syncwarp` names reach it from different branches.

Since Volta, such calls wait for each other. A wavefront runs one branch at a time, so each call sees only the lanes of
its own branch, and the others' values are wrong.
"""

from collections.abc import Iterator
from functools import lru_cache

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.builtins import TILE_MASK
from warp2wave.flow.events import Call, Tag, divided
from warp2wave.flow.focus import Focus
from warp2wave.flow.screening import may_branch_to
from warp2wave.flow.threads import members
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import WARP_SIZE, Lanes, Spread, constant

_OF_TILES = frozenset(
    {"shfl", "shfl_up", "shfl_down", "shfl_xor", "any", "all", "ballot", "match_any", "match_all", "sync", "reduce"}
)
_OF_WARPS = frozenset(
    {f"__{name}_sync" for name in _OF_TILES - {"sync", "reduce"}}
    | {f"__reduce_{name}_sync" for name in ("add", "min", "max", "and", "or", "xor")}
    | {"__uni_sync", "__syncwarp"}
)
_HELP = "choose the operand in the branches, and make one call after them"
TRIGGERS_IN_VIEW = (*_OF_WARPS, "tiled_partition")
SPARES_LIBRARIES = True
FOR_EVERY_VIEW = True


def check(unit: Unit) -> Iterator[Problem]:
    if unit.is_written_for_hip:
        return
    traces, words = traces_of(unit), _OF_WARPS | _OF_TILES if unit.visible.mentions("tiled_partition") else _OF_WARPS
    for _, (first, second) in traces.search(
        traces.kernels(words, may_branch_to), Focus(words, is_sliced=True), _divided
    ):
        is_shown = not (first.threads & second.threads or first.is_guess or second.is_guess)
        line = unit.source.line_number(second.token_in(unit.path).start)
        subject = f"this `{first.name}` names lanes that {'are' if is_shown else 'may be'} at line {line}"
        yield (error if is_shown else warning)(
            first.token_in(unit.path), f"{subject}, and branches cannot meet on AMD", _HELP
        )


def _divided(run: KernelRun) -> Iterator[tuple[Call, Call]]:
    teams = {call: _teams(call.threads, masks) for call in run.trace.of(Call) if (masks := _masks(call))}
    for branch, pairs in divided(teams, lambda call: (call.name, call.threads, teams[call])):
        # What a loop changes is too roughly known to warn of.
        is_likely = Tag.LOOP_SPREAD not in branch.condition.tags
        for first, second in pairs if branch.condition.spread is Spread.THREAD else ():
            if (
                first.name == second.name
                and teams[first] & teams[second]
                and (is_likely or not first.threads & second.threads)
            ):
                yield first, second
                break


def _masks(call: Call) -> Lanes:
    """Each thread's, where they are known."""
    mask = call.arguments[0] if call.arguments else constant(-1)
    if call.name in _OF_TILES:
        return mask.members[TILE_MASK].lanes if TILE_MASK in mask.members else ()
    return mask.lanes if call.name in _OF_WARPS and mask.is_exact and not call.is_method else ()


@lru_cache(256)
def _teams(threads: int, masks: Lanes) -> frozenset[tuple[int, int]]:
    """Each warp, with each mask that a thread of it gives and is named by."""
    given = ((thread, (masks[thread % len(masks)] or 0) & 0xFFFFFFFF) for thread in members(threads))
    return frozenset((thread // WARP_SIZE, mask) for thread, mask in given if mask >> thread % WARP_SIZE & 1)
