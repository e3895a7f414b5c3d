"""What is known of an integer or an address, in each thread of a block."""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import repeat
from math import gcd
from typing import Any

from warp2wave.syntax.conditions import OPERATORS

WARP_SIZE = 32
WAVE_SIZE = 64
Lanes = tuple[int | None, ...]


class Spread(IntEnum):
    """The largest group of threads that is sure to agree on a value."""

    BLOCK = 0
    WAVE = 1
    WARP = 2
    THREAD = 3


@dataclass(slots=True)  # never changed, but a frozen one takes four times as long to make
class Value:
    """In thread `t` it is `lanes[t]`, plus some multiple of `stride` that all threads share."""

    lanes: Lanes = (0,)  # a single entry stands for every thread, and None for one that is not known
    stride: int = 1
    unknown_spread: Spread = Spread.BLOCK  # of the entries that are not known
    low: int | None = None
    high: int | None = None
    tags: frozenset[Hashable] = frozenset()  # what it was computed from
    place: str = ""  # for an address, the variable and members that it leads into
    members: Mapping[str, "Value"] = field(default_factory=dict)

    @property
    def constant(self) -> int | None:
        return self.lanes[0] if len(self.lanes) == 1 and not self.stride else None

    @property
    def is_exact(self) -> bool:
        return not self.stride and None not in self.lanes

    @property
    def spread(self) -> Spread:
        lanes = self.lanes
        return self.unknown_spread if None in lanes else _spread(lanes) if len(lanes) > 1 else Spread.BLOCK

    def with_tags(self, tags: frozenset[Hashable]) -> "Value":
        return Value(self.lanes, self.stride, self.unknown_spread, self.low, self.high, tags, self.place, self.members)

    def tagged(self, *tags: Hashable) -> "Value":
        return self if self.tags.issuperset(tags) else self.with_tags(self.tags.union(tags))

    def without(self, tags: Set[Hashable]) -> "Value":
        return self if self.tags.isdisjoint(tags) else self.with_tags(self.tags - tags)

    def may_be(self, truth: bool) -> int:
        """The threads, as bits, in which the value can be true, or false."""
        lanes = _truth(self)
        if len(lanes) == 1:
            return 0 if lanes[0] == (not truth) else -1
        return int(bytes(map(operator.ne, reversed(lanes), repeat(not truth))).translate(b"01" * 128), 2)


def _spread(lanes: Lanes) -> Spread:
    for spread, size in ((Spread.THREAD, WARP_SIZE), (Spread.WARP, WAVE_SIZE), (Spread.WAVE, len(lanes))):
        for start in range(0, len(lanes), size):
            if len(set(lanes[start : start + size])) > 1:
                return spread
    return Spread.BLOCK


UNKNOWN = Value()


def constant(number: int, *tags: Hashable) -> Value:
    return Value((number,), 0, low=number, high=number, tags=frozenset(tags))


def exactly(numbers: Iterable[Any], tags: frozenset[Hashable] = frozenset()) -> Value:
    lanes = tuple(numbers)
    low, high = min(lanes), max(lanes)
    return Value(lanes[:1] if low == high else lanes, 0, low=low, high=high, tags=tags)


def unknown(*sources: Value, spread: Spread | None = None) -> Value:
    """Something that is computed from `sources`."""
    tags, widest = UNKNOWN.tags, Spread.BLOCK
    for source in sources:
        tags, widest = tags | source.tags, max(widest, source.spread)
    spread = widest if spread is None else spread
    return Value((None,), 0, spread, tags=tags) if spread else Value(tags=tags)


def either(first: Value, second: Value, choice: Value = UNKNOWN) -> Value:
    """`choice ? first : second`."""
    if first == second:
        return first
    if first.is_exact and second.is_exact and choice.is_exact:
        picks = _each(lambda taken, one, other: one if taken else other, choice, first, second)
        return exactly(picks, first.tags | second.tags)
    return replace(
        unknown(first, second, choice),
        low=_both(min, first.low, second.low),
        high=_both(max, first.high, second.high),
        place=first.place if first.place == second.place else "",
        members={name: either(each, second.members.get(name, UNKNOWN), choice) for name, each in first.members.items()},
    )


_OPERATORS = {symbol: apply for symbol, (_, apply) in OPERATORS.items()} | {"min": min, "max": max}
_LARGEST = 1 << 128


def operate(symbol: str, left: Value, right: Value) -> Value:
    tags = left.tags | right.tags
    if symbol in ("&&", "||"):
        return _logical(symbol == "||", left, right)
    if left.is_exact and right.is_exact and symbol in _OPERATORS:
        if symbol in ("/", "%") and (left.low or 0) >= 0 and (right.low or 0) > 0:  # Python's own agree, and are faster
            return exactly(_each(operator.floordiv if symbol == "/" else operator.mod, left, right), tags)
        try:
            result = exactly(_each(_OPERATORS[symbol], left, right), tags)
        except (ArithmeticError, ValueError):
            return unknown(left, right)
        return result if max(result.high or 0, -(result.low or 0)) < _LARGEST else unknown(left, right)
    symbol, right = _as_arithmetic(symbol, right)
    result = _relative(symbol, left, right) or unknown(left, right)
    if result.is_exact:
        return result.with_tags(tags)
    place = left.place if symbol in ("+", "-") else ""
    return Value(result.lanes, result.stride, result.unknown_spread, *_bounds(symbol, left, right), tags, place)


def negation(value: Value) -> Value:
    return _condition(tuple(None if each is None else int(not each) for each in _truth(value)), value)


def _as_arithmetic(symbol: str, right: Value) -> tuple[str, Value]:
    number = right.constant
    if number is not None and symbol in ("<<", ">>") and 0 <= number < 64:
        return "*" if symbol == "<<" else "/", constant(1 << number)
    if number is not None and symbol == "&" and number > 0 and not number & (number + 1):
        return "%", constant(number + 1)
    return symbol, right


def _relative(symbol: str, left: Value, right: Value) -> Value | None:
    """Keeps the differences between threads, where the part that they share is not known."""
    if symbol in ("==", "!="):
        return _election(symbol, *sorted((left, right), key=lambda each: each.spread))
    if None in left.lanes or None in right.lanes:
        return None
    if symbol in ("+", "-"):
        lanes = left.lanes if right.lanes == (0,) else _each(_OPERATORS[symbol], left, right)
        return Value(lanes, gcd(left.stride, right.stride))
    if symbol == "*" and left.constant is not None:
        left, right = right, left
    number = right.constant
    if symbol == "*" and number is not None and abs(left.stride * number) < _LARGEST:
        return Value(_each(operator.mul, left, right), abs(left.stride * number))
    if symbol in ("/", "%") and number and number > 0 and left.stride % number == 0:
        if symbol == "%":
            return exactly((each or 0) % number for each in left.lanes)
        return Value(_each(operator.floordiv, left, right), left.stride // number)
    return None


def _election(symbol: str, shared: Value, own: Value) -> Value | None:
    """`thread == leader` picks some one of the threads' values. That of the first thread stands for it."""
    if None in own.lanes or shared.spread == own.spread:
        return None
    return _condition(tuple(None if each == own.lanes[0] else int(symbol == "!=") for each in own.lanes), own)


def _logical(deciding: bool, left: Value, right: Value) -> Value:
    first, second = _truth(left), _truth(right)
    count = max(len(first), len(second))
    pairs = zip(first * (count // len(first)), second * (count // len(second)), strict=True)
    lanes = (int(deciding) if deciding in pair else None if None in pair else int(not deciding) for pair in pairs)
    return _condition(tuple(lanes), left, right)


def _condition(lanes: Lanes, *sources: Value) -> Value:
    general = unknown(*sources)
    if None not in lanes:
        return exactly(lanes, general.tags)
    return general if len(lanes) == 1 else Value(lanes, 0, general.spread, tags=general.tags)


def _truth(value: Value) -> Lanes:
    if value.stride or None not in value.lanes:
        return (None,) if value.stride else tuple(map(bool, value.lanes))
    return tuple(lane and 1 for lane in value.lanes)


def _each(apply: Callable[..., int], *values: Value) -> Lanes:
    count = max(len(each.lanes) for each in values)
    return tuple(map(apply, *(each.lanes * (count // len(each.lanes)) for each in values)))


def _both(apply: Callable[[int, int], int], first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else apply(first, second)


def _bounds(symbol: str, left: Value, right: Value) -> tuple[int | None, int | None]:
    if symbol in ("+", "max"):
        return _both(_OPERATORS[symbol], left.low, right.low), _both(_OPERATORS[symbol], left.high, right.high)
    if symbol == "-":
        return _both(operator.sub, left.low, right.high), _both(operator.sub, left.high, right.low)
    if symbol == "min":
        highs = [each for each in (left.high, right.high) if each is not None]
        return _both(min, left.low, right.low), min(highs, default=None)
    if right.low is None or right.high is None or right.low <= 0:
        return None, None
    if symbol == "%":
        return 0, right.high - 1
    if symbol in ("*", "/") and (left.high or 0) >= 0:
        smallest, largest = (right.low, right.high) if symbol == "*" else (right.high, right.low)
        low = _both(_OPERATORS[symbol], left.low, smallest) if (left.low or 0) >= 0 else None
        return low, _both(_OPERATORS[symbol], left.high, largest)
    return None, None
