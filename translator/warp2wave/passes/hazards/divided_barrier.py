"""Threads may wait on a libcu++ barrier, pipeline or atomic for others that are in another branch.

A wavefront runs one branch at a time, and holds two of CUDA's warps. If its waiting threads run first, those that
they wait for never run, and the kernel hangs. Waits that every thread reaches are safe, and so are roles that are
given to whole groups of 64 consecutive threads.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, warning
from warp2wave.core.targets import gpu_targets
from warp2wave.engine.unit import Unit
from warp2wave.meaning.names.members import LIBCUDACXX
from warp2wave.syntax.brackets import closing, enclosing, statement_start
from warp2wave.syntax.tokens import Token

_BARRIER_WAITS: tuple[str, ...] = ("arrive_and_wait", "wait", "wait_parity")
_PIPELINE_WAITS = ("consumer_wait", "producer_acquire")
_SAME_IN_BLOCK = frozenset({"blockIdx", "blockDim", "gridDim", "x", "y", "z"})
_HELP = "give each role to whole groups of {} consecutive threads, or let all threads reach the same calls"
TRIGGERS = (*_BARRIER_WAITS, *_PIPELINE_WAITS, "pipeline_role", "arrive_and_drop", "notify_one", "notify_all")


def check(unit: Unit) -> Iterator[Problem]:
    if LIBCUDACXX not in unit.project.libraries(unit.path):
        return
    names, help = unit.names_in_view, _HELP.format(gpu_targets()[unit.tables.arch]["wavefront"])
    waits = _BARRIER_WAITS if "barrier" in names else ()
    if role := next((use.token for use in unit.member_uses if use.row.name == "pipeline_role"), None):
        yield warning(role, "if one wavefront has both producers and consumers, it can hang", help)
    elif "pipeline_shared_state" in names:
        waits += _PIPELINE_WAITS
    for call in unit.tokens(*waits, "arrive_and_drop", "notify_one", "notify_all"):
        if call.previous.text not in (".", "->") or call.next.text != "(" or not unit.in_device_code(call):
            continue
        if call.text.startswith("notify"):
            yield warning(call, f"a thread that waits for this `{call.text}` in the same wavefront can hang it", help)
        elif call.text == "arrive_and_drop" or _is_conditional(unit, call, frozenset()):
            yield warning(call, f"if only part of a wavefront reaches this `{call.text}`, it can hang", help)


def _is_conditional(unit: Unit, token: Token, seen: frozenset[str]) -> bool:
    """Whether a branch leads here, in the token's function or in one of this file that calls it."""
    function = unit.file.function_at(token.start)
    if function is None or function.name.text in seen or token.start <= function.body.start:
        return False
    place = token
    while place and place.start > function.body.start:
        start = statement_start(place)
        if start.text in ("if", "else", "switch") and not _is_uniform(start):
            return True
        place = enclosing(start)
    calls = () if unit.is_kernel(function) else unit.file.names[function.name.text]
    return any(_is_conditional(unit, call, seen | {function.name.text}) for call in calls if call.run is unit.file.code)


def _is_uniform(keyword: Token) -> bool:
    """Whether the whole block plainly takes one branch."""
    if keyword.next.text != "(":
        return keyword.next.text == "constexpr"
    return all(token.text in _SAME_IN_BLOCK for token in keyword.next.until(closing(keyword.next)) if token.is_name)
