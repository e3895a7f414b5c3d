"""An asynchronous copy starts while other threads may still use its target.

On NVIDIA the data takes hundreds of cycles to arrive, which hides a copy that starts just before the barrier that ends
the slot's use. A port's copy may land at once. So a barrier is put before a copy wherever shared memory may have been
used since the last one, and all threads are shown to get there together.

Where they are not, the line is reported. So is a copy whose target is read before anything waits for it.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from warp2wave.core.outcomes import Change, Problem, error, note, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.shared_use import COPIES, Effect, SharedUse, shared_use_in
from warp2wave.flow.together import Statement, Together, head_of, outermost_loop, together_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.ways import near_ways_to
from warp2wave.passes.barriers import with_barrier
from warp2wave.syntax.brackets import after_subscripts, after_template_arguments, closing, inside_of
from warp2wave.syntax.control import LOOP_KEYWORDS
from warp2wave.syntax.expressions import CHANGING, STEPS, words
from warp2wave.syntax.marks import PTX_ASYNC_COPY
from warp2wave.syntax.tokens import Token, is_name

TRIGGERS_IN_VIEW = (PTX_ASYNC_COPY, "__pipeline_memcpy_async", "memcpy_async")
SPARES_LIBRARIES = True
_INDEX = attrgetter("index")
_HELP = "put a `__syncthreads()` that all threads reach between the last use of the slot and this copy"


def check(unit: Unit) -> Iterator[Change | Problem]:
    together, use, ways = together_in(unit), shared_use_in(unit), near_ways_to(unit, COPIES)
    for function in unit.file.blocks.functions if unit.is_cuda else ():
        for copy in filter(use.starts_copy, ways.among(function.body.through(function.last))):
            nest = together.nest(copy)
            if len(nest) < 2 or not unit.is_translated(copy) or unit.in_device_code(copy) is False:
                continue
            if read := _read_after(together, copy, nest):
                line = unit.source.line_number(read.start)
                message = (
                    f"line {line} reads the old contents of this copy's target, which a port may overwrite at once"
                )
                yield error(copy, message, _HELP)
            elif depth := _depth_of_use(use, nest):
                yield from _separate(unit, copy, nest, depth)


def _depth_of_use(use: SharedUse, nest: list[Statement]) -> int:
    """Which of the statements around the copy is the innermost to follow a use of shared memory. 0 for none."""
    for depth in range(len(nest) - 1, 0, -1):
        outer, inner = nest[depth - 1], nest[depth]
        if outer[0].text in LOOP_KEYWORDS and use.effect(inner) is Effect.USES:  # in the turn before
            return depth + (inner[0].text == "{")
        effect = use.effect_before(outer, inner) if outer[0].text == "{" else use.last_effect([head_of(outer)])
        if effect is not Effect.NONE:
            return depth if effect is Effect.USES else 0
    return 0


def _separate(unit: Unit, copy: Token, nest: list[Statement], depth: int) -> Iterator[Change | Problem]:
    together = together_in(unit)
    places = [nest[: end + 1] for end in range(depth, len(nest))]
    uses = list(_same_slot(together, copy, nest[depth - 1][0], copy))
    if uses and all(_subscripts(each) == _subscripts(_target(copy)) for each in uses) and _is_own(together, uses[0]):
        return
    # A barrier that is in the same block anyway runs as often as the new one, so that place costs least.
    beside = [each for each in reversed(places) if together.has_barrier_beside(each)]
    beside += [nest] * together.is_of_block(nest[-1], frozenset({"memcpy_async"}))
    place = next(iter(beside), None) or next(filter(together.is_whole, places), None)
    if place and not together.has_roles(copy):
        if shared_use_in(unit).add_barrier(place[-1]):
            yield with_barrier(unit, place)
            message = "a barrier is added here, as shared memory may still be in use and a port's copy may land at once"
            yield note(place[-1][0], message, "if no thread uses the target since the last barrier, delete it")
    elif together.is_among_barriers(nest):
        still = "still" if uses else "may still"
        message = f"other threads {still} use this copy's target, and a port may write it at once"
        yield (error if uses else warning)(copy, message, _HELP)


def _target(copy: Token) -> Token:
    """The first array among a call's arguments."""
    opener = after_template_arguments(copy)
    arguments = inside_of(opener) if opener.text == "(" else []
    return next((token for token in arguments if token.is_name and token.next.text == "["), copy)


def _subscripts(array: Token) -> list[list[str]]:
    found, opener = [], array.next
    while opener.text == "[" and closing(opener):
        found.append(words(inside_of(opener)))
        opener = closing(opener).next
    return found


def _is_own(together: Together, array: Token) -> bool:
    """Whether each thread has an element of its own."""
    return together.is_by_thread(array.until(after_subscripts(array)))


def _same_slot(together: Together, copy: Token, first: Token, last: Token) -> Iterator[Token]:
    """The reads of the target's array with the same first subscript, whose variables are not changed on the way."""
    model, target = together.model, _target(copy)
    slots = model.remember((_same_slot, target.text), lambda: _reads_by_slot(model, target.text))
    for slot in _subscripts(target)[:1]:
        reads = slots.get(tuple(slot), [])
        for token in reads[bisect_left(reads, first.index, key=_INDEX) : bisect_right(reads, last.index, key=_INDEX)]:
            start, end = sorted((token, target), key=_INDEX)
            uses = (use for name in filter(is_name, slot) for use in model.file.between(name, start, end))
            if token is not target and not any(use.next.text in CHANGING or use.previous.text in STEPS for use in uses):
                yield token


def _reads_by_slot(model: Model, array: str) -> dict[tuple[str, ...], list[Token]]:
    found = defaultdict(list)
    for token in model.file.spellings.get(array, ()):
        is_read = token.previous.text != "&" and not token.previous.is_name and token.run is model.file.code
        for slot in _subscripts(token)[:1] if is_read and not shared_use_in(model).is_in_copy(token) else ():
            found[tuple(slot)].append(token)
    return found


def _read_after(together: Together, copy: Token, nest: list[Statement]) -> Token | None:
    """A read of the very slot, before any call that may wait for the copy."""
    target, use = _target(copy), shared_use_in(together.model)
    rest = _subscripts(target)[1:]
    if target is copy or together.is_by_thread(target.next.through(closing(target.next))) or not use.is_shared(target):
        return None
    if not all(len(each) == 1 or each[0] == "threadIdx" for each in rest):
        return None
    stops = together.model.remember((_read_after, nest[0][0]), lambda: _stops(together, nest[0]))
    end = nest[-1][-1]
    last = min(
        stops[bisect_right(stops, end.index, hi=len(stops) - 1, key=_INDEX)],
        (outermost_loop(nest) or nest[0])[-1],
        key=_INDEX,
    )
    return next(_same_slot(together, copy, end, last), None)


def _stops(together: Together, body: Statement) -> list[Token]:
    """What may wait for a copy, or starts another arm, and the body's end."""
    use, found = shared_use_in(together.model), []
    for token in body:
        is_call = token.is_name and bool(together.bodies(token) or token.text in together.model.index.macros)
        is_arm = token.text == "else" or (token.text == "}" and token.next.text == "else")
        if is_arm or re.search("wait|sync(?<!async)", token.text) or (is_call and use.may_wait(token)):
            found.append(token)
    return [*found, body[-1]]
