"""Number types, with exact arithmetic on fractions: the reference for the device helpers."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction

NAN = math.nan


@dataclass(frozen=True)
class Integer:
    width: int
    is_signed: bool

    @property
    def lowest(self):
        return -(self.is_signed << self.width - 1)

    @property
    def highest(self):
        return self.lowest + (1 << self.width) - 1

    def value(self, bits):
        return (bits - self.lowest) % (1 << self.width) + self.lowest

    def bits(self, value):
        return int(value) % (1 << self.width)

    def clamp(self, value):
        return max(self.lowest, min(self.highest, value))

    def sample(self, rng: random.Random):
        edge = rng.choice([0, self.highest, self.lowest, 1 << rng.randrange(self.width)]) + rng.randint(-1, 1)
        bytewise = int.from_bytes(rng.choices([0, 1, 0x7F, 0x80, 0x81, 0xFF], k=8))
        shortened = rng.getrandbits(self.width) >> rng.randrange(self.width)
        return self.bits(rng.choice([edge, bytewise, shortened, rng.randrange(70), rng.getrandbits(self.width)]))


@dataclass(frozen=True)
class Float:
    exponent: int
    fraction: int
    has_infinity: bool = True

    @property
    def width(self):
        return 1 + self.exponent + self.fraction

    @property
    def largest(self):
        """Its code."""
        return (1 << self.width - 1) - ((1 << self.fraction) if self.has_infinity else 1) - 1

    def value(self, bits):
        """A Python float, which holds each of these formats exactly."""
        sign, code = divmod(bits, 1 << self.width - 1)
        if code > self.largest:
            size = math.inf if self.has_infinity and code == self.largest + 1 else NAN
        else:
            exponent, steps = divmod(code, 1 << self.fraction)
            bias = (1 << self.exponent - 1) - 1
            size = math.ldexp(steps + (bool(exponent) << self.fraction), max(exponent, 1) - bias - self.fraction)
        return -size if sign else size

    def bits(self, value, mode="rn", stays_finite=False):
        """Found by searching the codes, which grow with their values. None stands for any NaN."""
        if value != value:
            return None
        is_negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
        size, low, high = abs(value), 0, self.largest + 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.value(middle) <= size else (low, middle)
        below = Fraction(self.value(low))
        above = Fraction(self.value(high)) if high <= self.largest else 2 * below - Fraction(self.value(low - 1))
        if size == below or size == math.inf:
            goes_up = size == math.inf
        elif mode in ("rn", "rna"):
            goes_up = size > (below + above) / 2 or (size == (below + above) / 2 and (low % 2 or mode == "rna"))
        else:
            goes_up = mode == ("rm" if is_negative else "rp")
        code = min(high if goes_up else low, self.largest + (not stays_finite))
        return None if code > self.largest and not self.has_infinity else code | is_negative << self.width - 1

    def sample(self, rng: random.Random):
        one = ((1 << self.exponent - 1) - 1) << self.fraction
        edge = rng.choice([0, 0, one, 1 << self.fraction, self.largest, self.largest + 1]) + rng.choice([0, 0, 1, -1])
        ordinary = one + rng.randint(-12 << self.fraction, 12 << self.fraction)
        wide = one + rng.randint(-30 << self.fraction, 70 << self.fraction)
        few_bits = ordinary >> (cut := rng.randrange(self.fraction + 1)) << cut  # which give ties
        code = rng.choice([edge, ordinary, wide, few_bits, few_bits, rng.getrandbits(self.width)])
        return code % (1 << self.width - 1) | rng.getrandbits(1) << self.width - 1


@dataclass(frozen=True)
class Pair:
    half: Integer | Float

    @property
    def width(self):
        return 2 * self.half.width

    def value(self, bits):
        return tuple(self.half.value(each) for each in reversed(divmod(bits, 1 << self.half.width)))

    def sample(self, rng):
        return self.half.sample(rng) | self.half.sample(rng) << self.half.width


TYPES = {f"{sign}{width}": Integer(width, sign == "s") for sign in "bus" for width in (8, 16, 32, 64)}
TYPES |= {"f16": Float(5, 10), "bf16": Float(8, 7), "f32": Float(8, 23), "f64": Float(11, 52), "tf32": Float(8, 10)}
TYPES |= {"e4m3": Float(4, 3, False), "e5m2": Float(5, 2)}
TYPES |= {f"{name}x2": Pair(TYPES[name]) for name in ("f16", "bf16", "e4m3", "e5m2", "s16", "u16")}


def fma(a, b, c, mode="rn"):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    if total := Fraction(a) * Fraction(b) + Fraction(c):
        return total
    signs = {math.copysign(1, a) * math.copysign(1, b), math.copysign(1, c)}
    return -0.0 if signs == {-1} or (len(signs) == 2 and mode == "rm") else 0.0


def add(a, b, mode="rn"):
    return fma(a, 1.0, b, mode)


def sub(a, b, mode="rn"):
    return add(a, -b, mode)


def mul(a, b, mode="rn"):
    return Fraction(a) * Fraction(b) if a and b and math.isfinite(a) and math.isfinite(b) else a * b


def div(a, b, mode="rn"):
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def rcp(a, mode="rn"):
    return div(1.0, a)


def sqrt(a, mode="rn"):
    if not 0 < a < math.inf:
        return NAN if a < 0 else a
    root = math.isqrt(scaled := int(Fraction(a) * 4**700))
    return (root + Fraction(root * root != scaled, 2)) / 2**700


def saturate(value):
    return min(value, 1.0) if value > 0 else 0.0


def relu(value):
    return value if value > 0 or value != value else 0.0


def extreme(pick, a, b, spreads_nan=False):
    numbers = [each for each in (a, b) if each == each]
    return pick(numbers, key=lambda each: (each, math.copysign(1, each))) if len(numbers) > spreads_nan else NAN


def whole(value, mode):
    return {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}[mode](value)


def to_integer(value, kind, mode, source_width=32):
    if value != value:
        return 1 << kind.width - 1 if 64 in (kind.width, source_width) else 0
    return kind.clamp(value if math.isinf(value) else whole(value, mode))


RELATIONS = {
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a < b or a > b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "gt": lambda a, b: a > b,
    "ge": lambda a, b: a >= b,
}
FLOAT_RELATIONS = RELATIONS | {
    f"{name}u": lambda a, b, holds=holds: holds(a, b) or a != a or b != b for name, holds in RELATIONS.items()
}


def fields(word, kind):
    return [kind.value(word >> shift & (1 << kind.width) - 1) for shift in range(0, 32, kind.width)]


def from_fields(values, kind):
    return sum(kind.bits(value) << at * kind.width for at, value in enumerate(values))
