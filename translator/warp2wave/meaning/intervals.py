"""What is known of a number: its type and its least and greatest values, and what each operator makes of those."""

import math
import operator
from collections.abc import Iterable
from enum import Enum
from functools import reduce
from typing import NamedTuple


class Sort(Enum):
    INTEGER = "integer"
    FLOATING = "floating"  # a float or a double
    OTHER = "other"  # a pointer, a class, a half
    DEPENDENT = "dependent"  # on a template's parameter
    UNKNOWN = "unknown"


class Number(NamedTuple):
    """Both ends are included. A float may be a NaN only if neither end is finite."""

    sort: Sort = Sort.UNKNOWN
    low: float = -math.inf
    high: float = math.inf
    bits: int = 0  # of an integer's type, where that is known
    is_unsigned: bool = False
    element: "Number | None" = None  # of a pointer, an array or a vector type
    type_name: str = ""  # of a class or a template's parameter

    def is_within(self, low: float, high: float) -> bool:
        return low <= self.low and self.high <= high

    @property
    def of_any_value(self) -> "Number":
        return integer(self.bits, self.is_unsigned) if self.bits else self._replace(low=-math.inf, high=math.inf)

    def between(self, low: float, high: float) -> "Number":
        """Of this type. Where those values may not fit it, nothing is known."""
        if self.sort is Sort.FLOATING:
            return self._replace(low=low, high=high) if -1e38 < low <= high < 1e38 else FLOATING
        limits = self.of_any_value if self.bits else _ANY_TYPE
        return self._replace(low=low, high=high) if limits.low <= low <= high <= limits.high else self.of_any_value


def integer(bits: int, is_unsigned: bool = False) -> Number:
    low = 0 if is_unsigned else -(2 ** (bits - 1))
    return Number(Sort.INTEGER, low, low + 2**bits - 1, bits, is_unsigned)


UNKNOWN, FLOATING, OTHER = Number(), Number(Sort.FLOATING), Number(Sort.OTHER)
INT, UNSIGNED, BOOL = integer(32), integer(32, True), integer(1, True)
_ANY_TYPE = Number(Sort.INTEGER, 0, 2**31 - 1)  # what every type of a result can hold
_ROUNDING = 1 + 2**-20  # widens the result of a float's arithmetic
_CORNERS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def constant(value: int) -> Number:
    return Number(Sort.INTEGER, value, value)


def promoted(number: Number) -> Number:
    return number._replace(bits=32, is_unsigned=False) if 0 < number.bits < 32 else number


def converted(number: Number, target: Number) -> Number:
    if target.sort not in (Sort.INTEGER, Sort.FLOATING):
        # Any integer or floating type holds these, but a template's parameter may round them.
        return target._replace(low=number.low // 1, high=-(-number.high // 1)) if number.is_within(0, 127) else target
    if number.sort is target.sort is Sort.FLOATING:
        return number
    if not number.is_within(-1e38, 1e38):
        return target
    if target.sort is Sort.INTEGER:
        return target.between(math.trunc(number.low), math.trunc(number.high))
    return _widened(number.low, number.high)


def common_type(first: Number, second: Number) -> Number:
    sorts = {first.sort, second.sort}
    if sorts == {Sort.INTEGER}:
        wider = max(promoted(first), promoted(second), key=lambda each: (each.bits, each.is_unsigned))
        return wider.of_any_value if first.bits and second.bits else Number(Sort.INTEGER)
    if Sort.OTHER in sorts:
        # A class may stand for a number, and two pointers give one.
        pointer = first if first.sort is Sort.OTHER else second
        return pointer if pointer.element and (len(sorts) == 2 or pointer.type_name) else UNKNOWN
    if Sort.FLOATING in sorts:
        return FLOATING
    return (first if first.sort is Sort.DEPENDENT else second).of_any_value if Sort.DEPENDENT in sorts else UNKNOWN


def either(numbers: Iterable[Number]) -> Number:
    def of_two(first: Number, second: Number) -> Number:
        low, high = min(first.low, second.low), max(first.high, second.high)
        if first.of_any_value == second.of_any_value and first.sort is not Sort.FLOATING:
            return first._replace(low=low, high=high)
        return common_type(first, second).between(low, high)

    return reduce(of_two, numbers)


def extreme(is_least: bool, first: Number, second: Number) -> Number:
    """`min` or `max`, which pass over a NaN."""
    result, pick = common_type(first, second), min if is_least else max
    if result.sort is Sort.FLOATING:
        return result._replace(low=pick(first.low, second.low), high=pick(first.high, second.high))
    if result.bits:
        first, second = converted(first, result), converted(second, result)
    elif result.sort is Sort.OTHER:
        return result
    # With a type in doubt, a negative value may count as a large one. `min` then still gives no more than the other.
    elif not is_least and min(first.low, second.low) < 0:
        return result._replace(low=max(first.low, second.low)) if max(first.low, second.low) >= 0 else result
    return result._replace(low=pick(first.low, second.low), high=pick(first.high, second.high))


def operated(symbol: str, left: Number, right: Number) -> Number:
    if symbol in ("<", ">", "<=", ">=", "==", "!=", "&&", "||"):
        return BOOL
    result = promoted(left).of_any_value if symbol in ("<<", ">>") else common_type(left, right)
    if result.sort is Sort.OTHER:
        return result
    if symbol in ("%", "&", "|", "^", "<<", ">>"):
        return _of_bits(symbol, left, right, result if result.sort is Sort.INTEGER else Number(Sort.INTEGER))
    is_bounded = left.is_within(-1e38, 1e38) and right.is_within(-1e38, 1e38)
    if symbol not in _CORNERS or not is_bounded:
        return result
    is_floating = result.sort is Sort.FLOATING
    if symbol == "/" and (right.low <= 0 or (left.low < 0 and not is_floating and result != INT)):
        return result
    corners = [_CORNERS[symbol](a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
    if is_floating:
        return _widened(min(corners), max(corners))
    high = math.trunc(max(corners)) if result.sort is Sort.INTEGER else max(corners)
    return result.between(math.trunc(min(corners)), high)


def _widened(low: float, high: float) -> Number:
    def outwards(end: float, is_outer: bool) -> float:
        return end if abs(end) < 2**24 and end == int(end) else end * _ROUNDING if is_outer else end / _ROUNDING

    return FLOATING.between(outwards(low, low < 0), outwards(high, high > 0))


def _of_bits(symbol: str, left: Number, right: Number, result: Number) -> Number:
    natural = [each for each in (left, right) if each.is_within(0, 2**64)]
    if symbol == "&":
        return result.between(0, min(each.high for each in natural)) if natural else result
    if symbol == "%" and right.is_within(1, 2**64):
        if left.low >= 0 or result.is_unsigned:
            return result.between(0, min(right.high - 1, left.high if left.low >= 0 else math.inf))
        return result.between(1 - right.high, right.high - 1)
    if len(natural) < 2 or symbol == "%":
        return result
    if symbol in ("|", "^"):
        return result.between(0, 2 ** int(max(left.high, right.high)).bit_length() - 1)
    if right.high >= (result.bits or 32):
        return result.between(0, left.high) if symbol == ">>" else result
    shift = operator.lshift if symbol == "<<" else operator.rshift
    corners = [shift(int(a), int(b)) for a in (left.low, left.high) for b in (right.low, right.high)]
    return result.between(min(corners), max(corners))


def compared(number: Number, symbol: str, limit: Number) -> Number:
    """The number, given that `number symbol limit` is true."""
    common = common_type(number, limit)
    is_signed = common.sort is Sort.FLOATING or (common.bits and not common.is_unsigned)
    if not is_signed and (limit.low < 0 or (number.low < 0 and symbol[0] == ">" and limit.is_unsigned)):
        return number
    step = len(symbol) == 1 and common.sort is Sort.INTEGER
    low, high = number.low, number.high
    if symbol in ("<", "<=", "=="):
        high = min(high, limit.high - step)
        low = max(low, 0) if common.is_unsigned and limit.high < 2**31 else low
    if symbol in (">", ">=", "=="):
        low = max(low, limit.low + step)
    if symbol == "!=" and limit.low == limit.high and common.sort is Sort.INTEGER:
        low, high = low + (low == limit.low), high - (high == limit.low)
    return number._replace(low=low, high=high) if low <= high else number
