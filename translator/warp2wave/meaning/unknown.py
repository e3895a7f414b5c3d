"""The Model's answers, and its answer where it has none."""

from typing import Literal, NamedTuple


class Unknown:
    """The Model cannot tell. A rule must then make the safe rewrite, or warn."""

    def __bool__(self) -> Literal[False]:
        return False

    def __repr__(self) -> str:
        return "Unknown"


class TooLargeError(Exception):
    """An answer would take too much memory. Whoever catches this must call `Model.give_up`."""


class Type(NamedTuple):
    """A type with its aliases resolved. That of an array or a reference is the element's."""

    name: str  # of a class, without its namespaces and template arguments
    parts: frozenset[str] = frozenset()  # the classes that it holds, at any depth
    is_array: bool = False
