"""What a walk is after, which decides how much it may leave out."""

from typing import NamedTuple

from warp2wave.flow.values import Value
from warp2wave.meaning.clang.places import Place


class Focus(NamedTuple):
    words: frozenset[str]  # the functions that lead to one are always followed
    helpers: frozenset[str] = frozenset()  # more functions to follow however long they are
    is_sliced: bool = False  # whether to walk only the statements that bear on those that spell a word
    follows_results: bool = False  # whether those that use such a statement's result bear on it too
    asks_libclang: bool = True
    is_strict: bool = False  # whether every call is walked, and whatever is in any doubt counts as unknown
    choice: int = 0  # which arm of each `#if` to take


class Arguments(NamedTuple):
    values: list[Value]
    of_template: list[Value]
    owner: Value | None = None
    call: Place | None = None
