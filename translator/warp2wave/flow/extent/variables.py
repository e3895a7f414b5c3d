"""What local variables may hold. Only integers, pointers into dynamic shared memory and lambdas are known."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.extent.bounds import Pointer, Range, UnboundedError, converted, hull, widened
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import Body


@dataclass(eq=False)
class Variable:
    integer: tuple[int, bool] | None = None  # its bytes, and whether it is signed
    is_followed: bool = True
    is_constant: bool = False
    rank: int = 0  # an array has one value for all of its elements
    is_truth: bool = False
    scope: object = None  # where it is declared
    has_escaped: bool = False  # then it may change at any time


class Element(NamedTuple):
    """A local variable, or a part of one if it is an array."""

    variable: Variable
    subscripts: int = 0


class Shared(NamedTuple):
    at: Pointer


class Temporary(NamedTuple):
    value: "Value"
    may_be_place: bool = False  # as `a ? b : c` may, and then it must only be read


# A member of a vector in shared memory. Its address would lead anywhere.
MEMBER = Temporary(None, may_be_place=True)
Place = Element | Shared | Temporary | None  # None for any other memory


class Frame(NamedTuple):
    model: Model
    body: Body
    names: ChainMap[str, Place]
    sizes: dict[str, int | None]  # of the types that are named here
    is_kernel: bool


@dataclass(eq=False)
class Closure:
    node: Node
    frame: Frame
    copies: "dict[str, tuple[Variable, Value]]"


Value = Range | Pointer | Closure | None
Values = dict[Variable, Value]  # a variable that is missing has not been set


def is_followed(value: Value) -> bool:
    """Whether to lose sight of it is to lose sight of shared memory."""
    return isinstance(value, Pointer | Closure)


def stored(variable: Variable, value: Value) -> Value:
    if not variable.is_followed or variable.has_escaped:
        if is_followed(value):
            raise UnboundedError
        return None
    if not variable.integer or isinstance(value, Pointer | Closure):
        return value
    if variable.is_truth:
        return value if value and 0 <= value.low <= value.high <= 1 else Range(0, 1)
    return converted(value, *variable.integer)


def either(one: Value, other: Value, combine: Callable[[Range, Range], Range] = hull) -> Value:
    if one == other:
        return one
    if isinstance(one, Range) and isinstance(other, Range):
        return combine(one, other)
    if isinstance(one, Pointer) and isinstance(other, Pointer) and one[1:] == other[1:]:
        return one._replace(offset=combine(one.offset, other.offset))
    if isinstance(known := one or other, Pointer) and not (one and other):  # the other points somewhere else
        return known
    if is_followed(one) or is_followed(other):
        raise UnboundedError
    return None


def joined(one: Values | None, other: Values | None, widens: bool = False) -> Values | None:
    """None stands for a place that is not reached."""
    if one is None or other is None:
        return other if one is None else one
    result = {**other, **one}
    for variable, value in other.items():
        if (own := result[variable]) is not value:
            result[variable] = either(own, value, widened if widens else hull)
    return result
