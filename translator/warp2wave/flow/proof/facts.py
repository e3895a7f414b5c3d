"""What a proof knows of values, variables and places."""

from collections import ChainMap
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import gcd, prod
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.values import WARP_SIZE, WAVE_SIZE, Spread
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import Body
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

Shapes = set[tuple[int, ...] | None]  # of a kernel's blocks. None stands for any.


class UnprovedError(Exception):
    """Code that may do anything."""

    def __init__(self, path: str, token: Token) -> None:
        self.path, self.token = path, token


class Context(NamedTuple):
    """A function's text in one chain of calls, with the variables that are in scope."""

    model: Model
    function: Function
    body: Body
    calls: tuple[Hashable, ...]
    scope: "ChainMap[str, Cell]"

    def inner(self) -> "Context":
        return self._replace(scope=self.scope.new_child())

    def doubt(self, node: Node) -> UnprovedError:
        return UnprovedError(self.model.path, self.body.origin(node))


class Code(NamedTuple):
    context: Context
    node: Node


class Fact(NamedTuple):
    spread: Spread = Spread.BLOCK
    is_thread_x: bool = False  # the value is just `threadIdx.x`
    closure: Code | None = None


ANYTHING = Fact(Spread.THREAD)


@dataclass(eq=False)
class Cell:
    """A variable in one chain of calls. It has one spread for its whole life."""

    declarator: Token
    fact: Fact
    depth: int = 0  # how many of the conditions were open at its declaration
    is_own: bool = True  # each thread has one, unlike a shared or static variable
    is_pointer: bool = False
    rank: int = 0  # of an array
    target: "Cell | None" = None  # the variable that it was seen to point or refer into
    formula: Node | None = None  # its initialiser, if it is a number or a pointer
    calls: tuple[Hashable, ...] = ()  # those that led to its declaration
    changes: set[Token] = field(default_factory=set)  # NO_TOKEN for one that may happen at any time

    @property
    def storage(self) -> "Cell":
        return self.target.storage if self.target else self


def row_multiple(shapes: Shapes) -> int:
    """The part of a wavefront that each block's width is a multiple of."""
    return gcd(WAVE_SIZE, *(shape[0] if shape else 1 for shape in shapes))


def spread_of_index(shapes: Shapes, axis: str, divisor: int = 1) -> Spread:
    """Of `threadIdx.axis / divisor`."""
    is_flat = all(shape and prod(shape[1:]) == 1 for shape in shapes)
    row = WAVE_SIZE if is_flat else row_multiple(shapes)
    if axis != "x" and is_flat:
        return Spread.BLOCK
    return {WAVE_SIZE: Spread.WAVE, WARP_SIZE: Spread.WARP}.get(
        gcd(row, divisor) if axis == "x" else row, Spread.THREAD
    )
