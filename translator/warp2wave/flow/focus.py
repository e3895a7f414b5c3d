"""What a walk is after, which decides how much it may leave out."""

from typing import NamedTuple

from warp2wave.flow.values import Value
from warp2wave.meaning.clang.places import Place

DIVIDING = "division"  # as a word, any operator that may split a thread's number into its warp and its lane


class Focus(NamedTuple):
    words: frozenset[str]  # the functions that lead to one are always followed
    helpers: frozenset[str] = frozenset()  # more functions to follow however long they are
    is_sliced: bool = False  # whether to walk only the statements that bear on those that spell a word
    results: frozenset[str] = frozenset()  # the words for which it also matters what becomes of their values
    also: frozenset[str] = frozenset()  # more words whose statements are walked, though nothing need lead to them
    watches_memory: bool = False  # whether every write matters
    asks_libclang: bool = True
    is_strict: bool = False  # whether every call is walked, and whatever is in any doubt counts as unknown
    choice: int = 0  # which arm of each `#if` to take

    @property
    def traces_values(self) -> bool:
        """Whether it matters what becomes of a value, and not only where a call is made."""
        return bool(self.results) or not self.is_sliced


class Arguments(NamedTuple):
    values: list[Value]
    of_template: list[Value]
    owner: Value | None = None
    call: Place | None = None
