"""A block's reduction overwrites the partial results of the one before it, which other warps may still have to read.

This is a race in the original too. There the second reduction's shuffles take long enough to hide it, which nothing
promises on another GPU. So the store that precedes the reduction's barrier gets a barrier before it as well.
"""

from collections.abc import Iterator
from itertools import takewhile

from warp2wave.core.outcomes import Change, Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.flow.shared_use import shared_use_in
from warp2wave.flow.together import Statement, head_of, statement_place, together_in
from warp2wave.flow.wide_waves import SHUFFLES
from warp2wave.meaning.meetings import BLOCK_BARRIERS
from warp2wave.meaning.ways import ways_to
from warp2wave.passes.barriers import with_barrier
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.control import LOOP_KEYWORDS
from warp2wave.syntax.expressions import words
from warp2wave.syntax.tokens import Token

TRIGGERS_IN_VIEW = SHUFFLES
SPARES_LIBRARIES = True
_JUMPS = frozenset({"return", "break", "continue", "goto"})


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda or not unit.visible.mentions("__shared__"):
        return
    together = together_in(unit)
    ways = unit.tokens(*ways_to(unit, BLOCK_BARRIERS | {"sync"}).names)
    for nest in {nest[-1][0]: nest for nest in map(together.nest, ways) if nest[1:]}.values():
        if nest[-2][0].text != "{" or not together.is_barrier(nest[-1]):
            continue
        parts = together.parts(nest[-2])
        at = statement_place(parts, nest[-1][0])
        if not at or not unit.is_translated((store := parts[at - 1])[0]) or not (slots := _stored(unit, store)):
            continue
        repeats = len(nest) > 2 and nest[-3][0].text in LOOP_KEYWORDS
        earlier = reversed([*parts[at:] * repeats, *parts[: at - 1]])
        if read := _read_before_shuffles(unit, earlier, slots):
            yield with_barrier(unit, [*nest[:-1], store])
            line = unit.source.line_number(read.start)
            message = f"a barrier is added here, as other warps may not yet have read `{read.text}` on line {line}"
            yield note(store[0], message, "add it to the original too, which has the same race")


def _stored(unit: Unit, statement: Statement) -> list[Token]:
    """The shared arrays in which each warp writes its own element, as in `if (lane == 0) sums[warp] = sum;`."""
    if statement[0].text != "if" or not _JUMPS.isdisjoint(words(statement)):
        return []
    if together_in(unit).may_hold_barrier(statement):
        return []
    arrays = (token for token in statement[len(head_of(statement)) :] if token.next.text == "[")
    written = (token for token in arrays if _is_assigned(token) and shared_use_in(unit).is_shared(token))
    return [token for token in written if together_in(unit).is_by_thread(token.next.through(_end_of_subscripts(token)))]


def _read_before_shuffles(unit: Unit, earlier: Iterator[Statement], slots: list[Token]) -> Token | None:
    """A read of another element since the last barrier. `earlier` runs backwards from the store."""
    together, shuffles, has_shuffled = together_in(unit), ways_to(unit, frozenset(SHUFFLES)), False
    names, own = {slot.text for slot in slots}, [_element(slot) for slot in slots]
    for statement in takewhile(lambda each: not together.may_hold_barrier(each), earlier):
        has_shuffled = has_shuffled or bool(shuffles.among(statement))
        for token in statement if has_shuffled and "__shared__" not in words(statement) else ():
            is_element = token.text in names and token.next.text == "[" and token.previous.text not in (".", "->")
            if is_element and not _is_assigned(token) and _element(token) not in own:
                return token
    return None


def _element(array: Token) -> list[str]:
    return words(array.through(_end_of_subscripts(array)))


def _is_assigned(array: Token) -> bool:
    return _end_of_subscripts(array).next.text == "="


def _end_of_subscripts(array: Token) -> Token:
    last = array
    while last.next.text == "[" and closing(last.next):
        last = closing(last.next)
    return last
