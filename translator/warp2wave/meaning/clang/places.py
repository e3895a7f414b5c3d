"""Places in the code, as questions to libclang name them."""

from typing import NamedTuple

PRELUDE = "prelude"


class Place(NamedTuple):
    file: str
    offset: int
    name: str | None  # what stands there, since a macro puts many things at one offset
    within: "Instance | None" = None


class Instance(NamedTuple):
    """A function as one call reaches it, and so with that call's template arguments."""

    call: Place | None  # None where the walk starts
    definition: Place | None  # None for a lambda


class Site(NamedTuple):
    """Where an operand starts, as a file and an offset."""

    spelled: tuple[str, int]  # which may be in a macro's body
    placed: tuple[str, int]  # or else where that macro is used
    is_in_instance: bool
    parameter: str = ""  # the type, if it is converted for a call
    is_left: bool = False  # whether it is the left operand of a class's operator
    through: str = ""  # `float` or `double`, if the operand is a class that converts itself to that


class Casts(NamedTuple):
    from_floats: set[Site]  # the operands that are converted to integers
    operands: set[tuple[str, int]]  # of the casts that libclang could type
    instantiated: set[tuple[str, int]]  # the names of the templates that have an instance


class Walked(NamedTuple):
    """A function, or one instance of it, at the place of its name."""

    file: str
    offset: int
    resolved: set[tuple[int, str]]  # each name whose meaning libclang knows, after its offset
    conditions: dict[int, bool]  # of each `if constexpr` that it could decide
    is_clear: bool  # whether it could type all of it, so that no operator is called unseen
    types: set[str]  # the words in the types of its objects and calls
