"""Where a walk stands: its variables, its threads and the branches that it has taken."""

from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from warp2wave.flow.builtins import Machine
from warp2wave.flow.events import Branch, Kind, Loop, Site, Trace
from warp2wave.flow.values import Value, either
from warp2wave.meaning.definitions import Program
from warp2wave.syntax.bodies import Body

if TYPE_CHECKING:
    from tree_sitter import Node


@dataclass(frozen=True)
class Variable:
    value: Value  # or its address, if it is in memory
    is_in_memory: bool = False
    extents: tuple[int | None, ...] = ()
    size: int | None = None  # of its type, or of what it points to
    is_constant: bool = False
    is_floating: bool = False
    is_member: bool = False


Variables = dict[str, Variable]


@dataclass
class Exit:
    """Where `break` and `continue` lead."""

    loop: Loop | None  # None for a switch
    depth: int  # the number of guards around it
    threads: int = 0


@dataclass
class Frame:
    path: str
    body: Body
    callers: tuple[Site, ...] = ()
    variables: Variables = field(default_factory=dict)
    escaped: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()
    owner: Value | None = None  # in a method, the address of its object
    result_size: int | None = None
    results: list[Value] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    hidden: list[dict[str, Variable | None]] = field(default_factory=lambda: [{}])  # by each open scope


@dataclass(frozen=True)
class Arguments:
    values: list[Value]
    of_template: list[Value]
    addresses: "list[Node] | None" = None  # the expressions, for parameters that are references
    owner: Value | None = None


@dataclass(frozen=True)
class Depth:
    """How much a walk may cost."""

    followed: Set[str]  # the functions to follow however long they are
    asks_libclang: bool
    is_strict: bool = False  # whether a variable that an undecided `#if` arm sets counts as unknown


@dataclass
class WalkState:
    program: Program
    machine: Machine
    depth: Depth
    frame: Frame
    threads: int
    trace: Trace = field(default_factory=Trace)
    guards: tuple[tuple[Branch, bool], ...] = ()
    globals: dict[str, Variable | None] = field(default_factory=dict)

    def sites(self, node: "Node") -> tuple[Site, ...]:
        return (*self.frame.callers, Site(self.frame.path, self.frame.body.origin(node)))

    def record(self, kind: type[Kind], node: "Node", **details: Any) -> Kind:
        event = kind(sites=self.sites(node), threads=self.threads, guards=self.guards, **details)
        if self.threads:
            self.trace.events.append(event)
        return event

    def declare(self, name: str, variable: Variable) -> None:
        self.frame.hidden[-1].setdefault(name, self.frame.variables.get(name))
        self.frame.variables[name] = variable

    def change(self, name: str, value: Value) -> None:
        variable = self.frame.variables.get(name)
        if variable and not variable.is_in_memory and not variable.is_constant:
            self.frame.variables[name] = replace(variable, value=value)


def merged(first: Variables, second: Variables, choice: Value) -> Variables:
    return {
        name: one if one is second.get(name, one) else replace(one, value=either(one.value, second[name].value, choice))
        for name, one in first.items()
    }
