"""What a walk through a function records."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import product
from typing import NamedTuple, TypeVar

from warp2wave.flow.values import Value
from warp2wave.meaning.clang.places import Place
from warp2wave.syntax.tokens import Token


class Tag(Enum):
    """What a value was computed from. A `Call` or an `Access` stands for its result, and a `Loop` for its changes."""

    THREAD_INDEX = "threadIdx"
    BLOCK_INDEX = "blockIdx"
    GRID_SIZE = "gridDim"
    BLOCK_SIZE = "blockDim"
    WARP_SIZE = "the hardware's warpSize, or its lane number"
    THIRTY_TWO = "a product or quotient with a literal 32"
    BALLOT = "a mask with a bit for each lane"
    SHIFTED_WORD = "a 32-bit number that was shifted by a lane number"
    PROCESSOR_COUNT = "the number of multiprocessors"
    PROCESSOR_ID = "%smid"
    SHARED_LIMIT = "the size of the LDS, as a query gives it"
    LOOP_SPREAD = "a variable that a loop may make differ between threads"
    LOADED = "something in memory"
    SHARED = "an address in shared memory"
    PICKED = "one of two addresses, between which threads choose"
    VOLATILE = "an address that is read anew each time"
    ATOMIC = "the address of one of libcu++'s atomics, whose operators stand for its methods"
    WIDE = "a number of 64 bits"

    __hash__ = object.__hash__  # Enum's own is slow


class Callee:
    """The base of the tags that say what a call of the value runs."""


class Site(NamedTuple):
    path: str
    token: Token
    is_guess: bool = False  # a call that may reach another function than the one that was followed


@dataclass(eq=False)
class Branch:
    condition: Value
    threads: int  # those that reach it
    is_guess: bool = False  # an `if constexpr` whose value is not known, so that one arm may not exist


Guard = tuple[Branch, bool]  # with the arm that is taken


class Decided(NamedTuple):
    """The tag of a truth value that is `result` wherever the guard holds."""

    guard: Guard
    result: bool


@dataclass(eq=False, kw_only=True)
class Event:
    sites: tuple[Site, ...]  # the calls that lead here, and then the place itself
    threads: int  # as bits: those that may take part
    guards: tuple[Guard, ...]  # the branches taken on the way

    @property
    def is_guess(self) -> bool:
        return any(site.is_guess for site in self.sites) or any(branch.is_guess for branch, _ in self.guards)

    def token_in(self, path: str) -> Token:
        """The place itself, or else the last call on the way to it that is in that file."""
        return next(site.token for site in reversed(self.sites) if site.path == path)

    def parting_from(self, other: "Event") -> Branch | None:
        """The branch that has one of the two in each arm."""
        return next((branch for branch, taken in self.guards if (branch, not taken) in other.guards), None)


@dataclass(eq=False)
class Call(Event):
    """Of a function that the project does not define. A method has its object's address as the first argument."""

    name: str
    arguments: list[Value]
    is_method: bool = False


@dataclass(eq=False)
class Access(Event):
    address: Value
    is_write: bool
    is_plain: bool = False  # a read that is not seen to be volatile, in an idle loop


@dataclass(eq=False)
class Operation(Event):
    symbol: str
    left: Value
    right: Value
    is_assigned: bool = False  # as by `+=`


@dataclass(eq=False)
class Narrowing(Event):
    """A ballot is put in 32 bits or fewer."""

    value: Value


@dataclass(eq=False)
class Subscript(Event):
    array: str
    extent: int
    index: Value


@dataclass(eq=False)
class Loop(Event):
    is_idle: bool = False  # it does nothing but read
    exits: set[Hashable] = field(default_factory=set)  # the tags of all that decides when it ends
    inside: list[Event] = field(default_factory=list)
    left_under: set[Guard] = field(default_factory=set)
    ways_out: list[set[Guard]] = field(default_factory=list)  # the guards of each `break` or `return`
    gates: set[Hashable] = field(default_factory=set)  # the tags of the tests without which it gets no nearer its end

    def is_on_way_out(self, event: Event) -> bool:
        """Whether no thread goes round again after it. The compiler moves such code behind the loop."""
        return any(way <= set(event.guards) for way in self.ways_out)

    def leave(self, condition: Value, truth: bool) -> None:
        """It may end where the condition has that truth."""
        self.exits.update(condition.tags)
        # A function that tries once returns a constant in each arm.
        tried = (tag.guard[0].condition.tags for tag in condition.tags if isinstance(tag, Decided))
        self.exits.update(tag for tags in tried for tag in tags if isinstance(tag, Call))
        self.left_under.update(t.guard for t in condition.tags if isinstance(t, Decided) and t.result == truth)


@dataclass(eq=False)
class Gap(Event):
    """Code that the walk could not follow, and that may hold what it seeks."""

    reason: str


@dataclass(eq=False)
class Launch(Event):
    kernel: str  # or `*` and the name of a pointer whose target is not known
    template_arguments: list[Value]
    grid: tuple[Value, ...]
    block: tuple[Value, ...]
    shared_bytes: Value
    arguments: list[Value]
    call: Place
    through: "Mention | None" = None  # where the address was taken, if the launch does not name its kernel


@dataclass(eq=False)
class Mention(Event):
    """Of a kernel, by the host. It may be launched through its address, with any shape."""

    launch: Launch
    order: int  # in its trace


Kind = TypeVar("Kind", bound=Event)


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    shared_bytes: int = 0  # of the static arrays whose size is known
    depends_on_shape: bool = False  # in another shape of block, threads may part otherwise
    choices: set[int] = field(default_factory=set)  # of `#if` arms, that hold what the walk seeks

    def of(self, kind: type[Kind]) -> Iterator[Kind]:
        return (each for each in self.events if isinstance(each, kind))


def divided(
    events: Iterable[Kind], key: Callable[[Kind], Hashable]
) -> Iterator[tuple[Branch, Iterator[tuple[Kind, Kind]]]]:
    """Each branch that threads may take differently, with the pairs of events that lie one in each arm.

    Of those with the same key in one arm, the first stands for all.
    """
    arms: dict[Branch, dict[bool, dict[Hashable, Kind]]] = {}
    for event in events:
        own = key(event)
        for branch, taken in event.guards:
            arms.setdefault(branch, {True: {}, False: {}})[taken].setdefault(own, event)
    for branch, by_arm in arms.items():
        if branch.condition.spread:
            yield branch, product(by_arm[True].values(), by_arm[False].values())
