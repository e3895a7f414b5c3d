"""Where a walk stands: its variables, its threads and the branches that it has taken."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import compress
from operator import is_not
from typing import Any, NamedTuple

from tree_sitter import Node

from warp2wave.flow.builtins import Machine
from warp2wave.flow.events import Callee, Decided, Gap, Guard, Kind, Loop, Mention, Site, Tag, Trace
from warp2wave.flow.focus import Focus
from warp2wave.flow.summary import Summary
from warp2wave.flow.values import Value, either
from warp2wave.meaning.clang.places import Instance, Place
from warp2wave.meaning.model import Model
from warp2wave.meaning.reach import Leads
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.variables import type_before

_SETTING = re.compile(r"\+\+|--|[^=!<>]?=|<<=|>>=")


class Variable(NamedTuple):
    value: Value  # or its address, if it is in memory
    is_in_memory: bool = False
    extents: tuple[int | None, ...] = ()
    size: int | None = None  # of its type, or of what it points to
    is_constant: bool = False
    is_floating: bool = False
    is_member: bool = False


Variables = dict[str, Variable]


@dataclass(eq=False)
class Exit:
    """Where `break`, `continue` or a `goto` to an earlier label leads."""

    loop: Loop | None  # None for a switch
    depth: int  # the number of guards around it
    label: str = ""
    threads: int = 0


@dataclass
class Block:
    hidden: dict[str, Variable | None] = field(default_factory=dict)
    destructors: list[Callable[[], object]] = field(default_factory=list)


@dataclass(eq=False)
class Frame:
    path: str
    code: Summary
    function: Function | None = None
    instance: Instance | None = None
    caller: "Frame | None" = None
    callers: tuple[Site, ...] = ()
    entry: tuple[int, int] = (0, 0)  # the number of events, and of guards, before it
    variables: Variables = field(default_factory=dict)
    escaped: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()
    skipped: frozenset[int] = frozenset()  # the statements that have no bearing on what is sought
    owner: Value | None = None  # in a method, its object
    is_result_used: bool = False
    gives_reference: bool = False
    result_size: int | None = None
    results: list[Value] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    jumping: dict[str, list[tuple[int, tuple[Guard, ...]]]] = field(default_factory=dict)  # by later label
    assigned_under: dict[Node, set[Hashable]] = field(default_factory=dict)  # guards, loops and the tags of a step
    scopes: list[Block] = field(default_factory=lambda: [Block()])


@dataclass(frozen=True, eq=False)
class Closure(Callee):
    """The tag of a lambda, with what it captures."""

    node: Node
    frame: Frame


@dataclass(frozen=True)
class Carried(Callee):
    """The tag of a function's address, or of an object whose class has methods that run with no name spelled."""

    name: str
    is_class: bool


@dataclass(frozen=True)
class Address(Carried):
    """The tag of a function's address on the host, where it may be a kernel's."""

    mention: Mention


def callables(*values: Value) -> list[Closure | Carried]:
    return [tag for value in values for tag in value.tags if isinstance(tag, (Closure, Carried))]


def mentions_in(*values: Value) -> set[Mention]:
    return {tag.mention for value in values for tag in value.tags if isinstance(tag, Address)}


def closures(*values: Value) -> list[Closure]:
    return [tag for value in values for tag in value.tags if isinstance(tag, Closure)]


@dataclass
class WalkState:
    model: Model
    machine: Machine
    focus: Focus
    leads: Leads
    frame: Frame
    threads: int
    trace: Trace = field(default_factory=Trace)
    guards: tuple[Guard, ...] = ()
    loop: Loop | None = None  # the innermost, in any frame
    globals: dict[str, Variable | None] = field(default_factory=dict)

    def sites(self, node: Node, is_guess: bool = False) -> tuple[Site, ...]:
        return (*self.frame.callers, Site(self.frame.path, self.frame.code.body.origin(node), is_guess))

    def place(self, node: Node, name: str | None) -> Place:
        return Place(self.frame.path, self.frame.code.body.origin(node).start, name, self.frame.instance)

    def record(self, kind: type[Kind], node: Node, **details: Any) -> Kind:
        event = kind(sites=self.sites(node), threads=self.threads, guards=self.guards, **details)
        if self.threads:
            self.trace.events.append(event)
        return event

    def give_up(self, node: Node, reason: str) -> None:
        self.record(Gap, node, reason=reason)

    def definitions(self, title: str) -> list[Definition]:
        """Those that can run where the walk does."""
        is_wanted = self.machine.thread_count > 1 and (title in self.leads.names or title in self.focus.helpers)
        found = self.model.visible.definitions(title) if is_wanted or not self.model.visible.is_common(title) else []
        return (
            [each for each in found if self.model.may_run_on_device(each.function)]
            if self.machine.thread_count > 1
            else found
        )

    def is_sought(self, word: str) -> bool:
        return word in self.focus.words or word in self.leads.names

    def atomic_class(self, spelling: str) -> str:
        """That of libcu++ which a type names, if any."""
        atomics = self.model.visible.atomics
        return next((atomics[word] for word in spelling.split() if word in atomics), "") if atomics else ""

    def declare(self, name: str, variable: Variable) -> None:
        self.frame.scopes[-1].hidden.setdefault(name, self.frame.variables.get(name))
        self.frame.variables[name] = variable

    def change(self, name: str, value: Value) -> None:
        variable = self.frame.variables.get(name)
        if variable and not variable.is_in_memory and not variable.is_constant:
            self.frame.variables[name] = Variable(value, *variable[1:])

    def decided(self, value: Value) -> Value:
        """A flag that one arm sets may end the loop around it."""
        is_flag = self.loop and value.constant in (0, 1) and len(self.guards) > len(self.loop.guards)
        return value.tagged(Decided(self.guards[-1], bool(value.constant))) if is_flag else value

    def lasting(self, members: dict[str, Value], path: str) -> dict[str, Value]:
        """Those of an object's first values that nothing sets later, here or in the file of its class."""
        files = (self.model.project.read(path), self.model.file)
        return {name: value for name, value in members.items() if not any(_sets(file, name) for file in files)}

    def aggregate(self, kind: str, values: list[Value]) -> dict[str, Value]:
        """The members that braces give to a struct without a constructor."""
        is_informed = any(value.is_exact or value.members or value.place for value in values)
        found = self.model.visible.fields(kind) if is_informed and not self.focus.is_strict else None
        return self.lasting(dict(zip(found[1], values, strict=False)), found[0]) if found else {}

    def object_tags(self, name: str) -> list[Hashable]:
        """For a value of the type or the variable with that name."""
        variable = self.frame.variables.get(name)
        if variable:
            return [*callables(variable.value)]
        return [Carried(name, True)] if name in self.leads.classes else []


def _sets(file: LexedFile, name: str) -> bool:
    uses = (use for use in file.names.get(name, ()) if use.previous.text != "*" and not type_before(use))
    return any(use.previous.text in ("++", "--") or _SETTING.fullmatch(use.next.text) for use in uses)


def picked(first: Value, second: Value, choice: Value) -> Value:
    is_of_addresses = first != second and first.place and second.place and choice.spread
    return either(first, second, choice).tagged(*[Tag.PICKED] * bool(is_of_addresses))


def merged(first: Variables, second: Variables, choice: Value) -> Variables:
    joined = dict(first)
    for name in compress(first, map(is_not, first.values(), map(second.get, first))):
        if name in second:
            joined[name] = Variable(picked(first[name].value, second[name].value, choice), *first[name][1:])
    return joined
