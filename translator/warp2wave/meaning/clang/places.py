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
