"""What a walk through a function records."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeVar

from warp2wave.flow.values import Value
from warp2wave.syntax.tokens import Token


class Tag(Enum):
    """What a value was computed from. A `Call` or an `Access` stands for its result, and a `Loop` for its changes."""

    THREAD_INDEX = "threadIdx"
    BLOCK_INDEX = "blockIdx"
    BLOCK_SIZE = "blockDim"
    WARP_SIZE = "the hardware's warpSize, or its lane number"
    THIRTY_TWO = "a product or quotient with a literal 32"
    BALLOT = "a mask with a bit for each lane"
    SHIFTED_WORD = "a 32-bit number that was shifted by a lane number"
    PROCESSOR_COUNT = "the number of multiprocessors"
    PROCESSOR_ID = "%smid"
    LOADED = "something in memory"
    SHARED = "an address in shared memory"
    VOLATILE = "an address that is read anew each time"
    WIDE = "a number of 64 bits"


@dataclass(frozen=True)
class Site:
    path: str
    token: Token


@dataclass(frozen=True, eq=False)
class Branch:
    condition: Value
    threads: int  # those that reach it


@dataclass(frozen=True, eq=False, kw_only=True)
class Event:
    sites: tuple[Site, ...]  # the calls that lead here, and then the place itself
    threads: int  # as bits: those that may take part
    guards: tuple[tuple[Branch, bool], ...]  # the branches taken on the way

    def token_in(self, path: str) -> Token:
        """The place itself, or else the last call on the way to it that is in that file."""
        return next(site.token for site in reversed(self.sites) if site.path == path)

    def parting_from(self, other: "Event") -> Branch | None:
        """The branch that has one of the two in each arm."""
        return next((branch for branch, taken in self.guards if (branch, not taken) in other.guards), None)


@dataclass(frozen=True, eq=False)
class Call(Event):
    """Of a function that the project does not define. A method has its object's address as the first argument."""

    name: str
    arguments: list[Value]
    is_method: bool = False


@dataclass(frozen=True, eq=False)
class Access(Event):
    address: Value
    is_write: bool


@dataclass(frozen=True, eq=False)
class Operation(Event):
    symbol: str
    left: Value
    right: Value
    is_assigned: bool = False  # as by `+=`


@dataclass(frozen=True, eq=False)
class Narrowing(Event):
    """A ballot is put in 32 bits or fewer."""

    value: Value


@dataclass(frozen=True, eq=False)
class Subscript(Event):
    array: str
    extent: int
    index: Value


@dataclass(frozen=True, eq=False)
class Loop(Event):
    exits: set[Hashable] = field(default_factory=set)  # the tags of all that decides when it ends
    inside: list[Event] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Launch(Event):
    kernel: str
    template_arguments: list[Value]
    grid: tuple[Value, ...]
    block: tuple[Value, ...]
    shared_bytes: Value
    arguments: list[Value]


Kind = TypeVar("Kind", bound=Event)


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    shared_bytes: int = 0  # of the static arrays whose size is known

    def of(self, kind: type[Kind]) -> Iterator[Kind]:
        return (each for each in self.events if isinstance(each, kind))
