"""The most that one source may hold. Each is far above what real code brings."""

from collections.abc import Iterable
from itertools import accumulate
from operator import attrgetter

from warp2wave.core.source import LimitError
from warp2wave.syntax.tokens import Token

DEEPEST_BRACKETS = 1000  # clang's own limit is 256
DEEPEST_CONDITIONS = 100
_BRACKETS = {**dict.fromkeys("([{", 1), **dict.fromkeys(")]}", -1)}
_CONDITIONS = {"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}


def check_conditions(directives: list[list[Token]]) -> None:
    if _depth(_CONDITIONS.get(run[0].next.text, 0) for run in directives) > DEEPEST_CONDITIONS:
        raise LimitError(f"its #if lines nest more than {DEEPEST_CONDITIONS} deep")


def check_brackets(code: list[Token], directives: list[list[Token]]) -> None:
    for run in (each for each in (code, *directives) if len(each) > DEEPEST_BRACKETS):
        # Arms that each open the same block leave brackets over.
        if _depth(filter(None, map(_BRACKETS.get, map(attrgetter("text"), run)))) > DEEPEST_BRACKETS + len(directives):
            raise LimitError(f"its brackets nest more than {DEEPEST_BRACKETS:,} deep")


def _depth(steps: Iterable[int]) -> int:
    return max(accumulate(steps), default=0)
