"""The least and greatest values of integers, and of offsets into dynamic shared memory."""

from math import inf, isfinite
from typing import NamedTuple

from warp2wave.syntax.conditions import OPERATORS

_LARGEST = 2**31 - 1


class UnboundedError(Exception):
    """The kernel may touch any of it."""


class Range(NamedTuple):
    """Of an integer. Unless it is known to be signed, a negative number may stand for what it wraps to."""

    low: float
    high: float
    is_signed: bool = True

    @property
    def constant(self) -> int | None:
        return int(self.low) if self.low == self.high else None


class Pointer(NamedTuple):
    offset: Range
    steps: tuple[int | None, ...]  # the bytes of each level of an array, down to the element
    widest: int | None = None  # the most that the element can have, where its size is not known

    def moved(self, index: Range | None, sign: int = 1) -> "Pointer":
        if not index or (self.steps[0] is None and index.constant != 0):
            raise UnboundedError
        return self._replace(
            offset=operate("+", self.offset, operate("*", index, exactly(sign * (self.steps[0] or 0))))
        )


def exactly(number: int, is_signed: bool = True) -> Range:
    return Range(number, number, is_signed) if abs(number) <= _LARGEST else Range(-inf, inf, False)


def hull(one: Range, other: Range) -> Range:
    return Range(min(one.low, other.low), max(one.high, other.high), one.is_signed and other.is_signed)


def widened(old: Range, new: Range) -> Range:
    return Range(old.low if new.low >= old.low else -inf, old.high if new.high <= old.high else inf, new.is_signed)


def converted(value: Range | None, size: int, is_signed: bool) -> Range:
    """To an integer of that many bytes."""
    if size < 4:
        whole = Range(-(2 ** (8 * size - 1)), 2 ** (8 * size - 1) - 1) if is_signed else Range(0, 2 ** (8 * size) - 1)
        return value._replace(is_signed=True) if value and whole.low <= value.low <= value.high <= whole.high else whole
    if (
        not value
        or (value.high > _LARGEST and not value.is_signed)
        or (size > 4 and value.low < 0 and not value.is_signed)
    ):
        return Range(-inf, inf, is_signed)
    is_cut = size == 4 and not (isfinite(value.low) and isfinite(value.high)) and not is_signed
    return Range(-inf, inf, False) if is_cut else value._replace(is_signed=is_signed)


def operate(symbol: str, left: Range, right: Range) -> Range:
    is_signed = left.is_signed and (right.is_signed or symbol in ("<<", ">>"))
    low, high = _bounds(symbol, left, right, is_signed)
    return Range(low, high, is_signed) if low >= -_LARGEST and high <= _LARGEST else Range(-inf, inf, is_signed)


def _bounds(symbol: str, left: Range, right: Range, is_signed: bool) -> tuple[float, float]:
    is_natural = left.low >= 0 and right.low >= 0
    if symbol == "+":
        return left.low + right.low, left.high + right.high
    if symbol == "-":
        return left.low - right.high, left.high - right.low
    if symbol in ("min", "max") and (is_signed or is_natural):
        pick = min if symbol == "min" else max
        return pick(left.low, right.low), pick(left.high, right.high)
    is_finite = all(map(isfinite, (left.low, left.high, right.low, right.high)))
    is_divisible = not right.low <= 0 <= right.high and (is_signed or is_natural)
    is_shift = symbol in ("<<", ">>") and is_natural and right.high < 32
    is_exact = left.constant is not None and right.constant is not None
    is_monotonic = symbol == "*" or is_shift or (symbol == "/" and is_divisible)
    if is_finite and (is_monotonic or (is_exact and (symbol in ("&", "|", "^") or (symbol == "%" and is_divisible)))):
        ends = [OPERATORS[symbol][1](int(one), int(other)) for one in left[:2] for other in right[:2]]
        return min(ends), max(ends)
    if symbol == "%" and right.low > 0:
        return (0, min(right.high - 1, left.high)) if left.low >= 0 else (1 - right.high, right.high - 1)
    if symbol == "&" and (masks := [each.high for each in (left, right) if each.low >= 0]):
        return 0, min(masks)
    if symbol in ("|", "^") and is_natural and is_finite:
        return 0, min(left.high + right.high, 2 ** int(max(left.high, right.high)).bit_length() - 1)
    return -inf, inf


def narrowed(value: Range, symbol: str, other: Range) -> Range | None:
    """The part of `value` for which the comparison may hold, if there is any."""
    is_signed = value.is_signed and other.is_signed
    if symbol == "!=":
        return None if value.constant is not None and value.constant == other.constant else value
    low, high = value.low, value.high
    if symbol in ("<", "<=", "==") and (is_signed or other.low >= 0):
        high = min(high, other.high - (symbol == "<"))
    if symbol in (">", ">=", "==") and (is_signed or (other.low >= 0 and value.low >= 0)):
        low = max(low, other.low + (symbol == ">"))
    return Range(low, high, value.is_signed) if low <= high else None
