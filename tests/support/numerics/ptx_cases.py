"""PTX's instructions on registers, with their meanings as the PTX ISA states them."""

import math
import operator
from fractions import Fraction
from functools import partial
from itertools import product

import exact
from exact import FLOAT_RELATIONS, RELATIONS, TYPES, fields, from_fields
from operations import Operation

INTEGERS = ["u16", "u32", "u64", "s16", "s32", "s64"]
WORDS = ["u32", "u64", "s32", "s64"]
HALVES = ["f16", "f16x2", "bf16", "bf16x2"]
MODES = ["rn", "rz", "rm", "rp"]


def ptx(text, result, sources, reference, **options):
    """`text` is an instruction's name, or whole PTX in which %0 is the result."""
    sources = tuple(sources.split())

    def register(name):
        floats = {"f32": ("f", "float"), "f64": ("d", "double")}
        width = max(TYPES[name].width, 16)
        return floats.get(name) or ({16: "h", 32: "r", 64: "l"}[width], f"uint{width}_t")

    template = text if "%" in text else f"{text} {', '.join(f'%{at}' for at in range(len(sources) + 1))};"
    inputs = ", ".join(f'"{register(name)[0]}"(from<{register(name)[1]}>(in[{at}]))' for at, name in enumerate(sources))
    code = f'{register(result)[1]} d; asm("{template}" : "={register(result)[0]}"(d) : {inputs}); result = bits(d);'
    return Operation(text, code, result, sources, reference, **options)


def predicate(text, sources, reference):
    """`text` sets p and q, which the result holds as bits 0 and 1."""
    tail = "selp.u32 %0, 1, 0, p; @q add.u32 %0, %0, 2;"
    return ptx(f"{{ .reg .pred p, q; mov.pred q, 0; {text} {tail} }}", "u32", sources, reference)


def quotient(a, b):
    return math.trunc(Fraction(a, b))


def integers():
    for name in INTEGERS:
        kind, two, three = TYPES[name], f"{name} {name}", f"{name} {name} {name}"
        for opcode, reference in {
            "add": operator.add,
            "sub": operator.sub,
            "mul.lo": operator.mul,
            "min": min,
            "max": max,
        }.items():
            yield ptx(f"{opcode}.{name}", name, two, reference)
        yield ptx(f"mul.hi.{name}", name, two, lambda a, b, k=kind: a * b >> k.width)
        yield ptx(f"mad.lo.{name}", name, three, lambda a, b, c: a * b + c)
        yield ptx(f"mad.hi.{name}", name, three, lambda a, b, c, k=kind: (a * b >> k.width) + c)
        yield ptx(f"sad.{name}", name, three, lambda a, b, c: abs(a - b) + c)
        yield ptx(f"div.{name}", name, two, lambda a, b: quotient(a, b) if b else None)
        yield ptx(f"rem.{name}", name, two, lambda a, b: a - quotient(a, b) * b if b else None)
        yield ptx(f"shr.{name}", name, f"{name} u32", lambda a, b: a >> min(b, 64))
        if kind.width < 64:
            wide = f"{name[0]}{2 * kind.width}"
            yield ptx(f"mul.wide.{name}", wide, two, operator.mul)
            yield ptx(f"mad.wide.{name}", wide, f"{two} {wide}", lambda a, b, c: a * b + c)
        if kind.is_signed:
            yield from (ptx(f"abs.{name}", name, name, abs), ptx(f"neg.{name}", name, name, operator.neg))
    clamp = TYPES["s32"].clamp
    yield ptx("add.sat.s32", "s32", "s32 s32", lambda a, b: clamp(a + b))
    yield ptx("sub.sat.s32", "s32", "s32 s32", lambda a, b: clamp(a - b))
    yield ptx("mad.hi.sat.s32", "s32", "s32 s32 s32", lambda a, b, c: clamp((a * b >> 32) + c))
    yield ptx("add.s16x2", "s16x2", "s16x2 s16x2", operator.add)
    yield ptx("min.relu.s16x2", "s16x2", "s16x2 s16x2", lambda a, b: max(min(a, b), 0))
    for name in ("u32", "s32"):
        low = exact.Integer(24, name == "s32").value
        yield ptx(f"mul24.lo.{name}", name, f"{name} {name}", lambda a, b, f=low: f(a) * f(b))
        yield ptx(f"mad24.hi.{name}", name, f"{name} {name} {name}", lambda a, b, c, f=low: (f(a) * f(b) >> 16) + c)
    for left, right in product("us", repeat=2):

        def dot(a, b, c, width, first, left=left, right=right):
            return c + sum(map(operator.mul, fields(a, TYPES[f"{left}{width}"]), fields(b, TYPES[f"{right}8"])[first:]))

        for opcode, width, first in (("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2)):
            yield ptx(f"{opcode}.{left}32.{right}32", "u32", "u32 u32 u32", partial(dot, width=width, first=first))
    for name in ("u32", "u64"):
        size, four = 1 << TYPES[name].width, f"{name} " * 4
        chain = f"{{ .reg .{name} t; FIRST.cc.{name} t, %1, %2; SECOND; }}"
        for first, second, reference in (
            ("add", f"addc.{name} %0, %3, %4", lambda a, b, c, d, n=size: c + d + (a + b >= n)),
            ("sub", f"subc.{name} %0, %3, %4", lambda a, b, c, d: c - d - (a < b)),
            ("sub", f"subc.cc.{name} t, %3, %4; subc.{name} %0, 0, 0", lambda a, b, c, d: -((c, a) < (d, b))),
            ("add", f"madc.hi.{name} %0, %3, %4, 5", lambda a, b, c, d, n=size: c * d // n + 5 + (a + b >= n)),
        ):
            yield ptx(chain.replace("FIRST", first).replace("SECOND", second), name, four, reference)
        text = f"mad.lo.cc.{name} %0, %1, %2, %3; addc.{name} %0, %4, 0;"
        yield ptx(text, name, four, lambda a, b, c, d, n=size: d + (a * b % n + c >= n))


def bit_field(a, position, length, kind):
    position, length, top = position % 256, length % 256, kind.width - 1
    sign = kind.is_signed and length and a >> min(position + length - 1, top) & 1
    return sum(
        (a >> position + at & 1 if at < length and position + at <= top else sign) << at for at in range(top + 1)
    )


def permuted(a, b, digits):
    picked = ((a | b << 32).to_bytes(8, "little")[digit & 7] for digit in digits)
    return from_fields(
        [-(byte >> 7) if digit & 8 else byte for byte, digit in zip(picked, digits, strict=True)], TYPES["u8"]
    )


def bits():
    for name in ("b16", "b32", "b64"):
        width = TYPES[name].width
        for opcode, reference in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
            yield ptx(f"{opcode}.{name}", name, f"{name} {name}", reference)
        yield from (ptx(f"not.{name}", name, name, operator.inv), ptx(f"cnot.{name}", name, name, operator.not_))
        yield ptx(f"shl.{name}", name, f"{name} u32", lambda a, b: a << min(b, 64))
        if width > 16:
            yield ptx(f"popc.{name}", "u32", name, int.bit_count)
            yield ptx(f"clz.{name}", "u32", name, lambda a, w=width: w - a.bit_length())
            yield ptx(f"brev.{name}", name, name, lambda a, w=width: int(f"{a:0{w}b}"[::-1], 2))

            def inserted(a, b, position, length):
                mask = (1 << length % 256) - 1 << position % 256
                return b & ~mask | a << position % 256 & mask

            yield ptx(f"bfi.{name}", name, f"{name} {name} u32 u32", inserted)
    for name in WORDS:
        top = TYPES[name].width - 1
        yield ptx(f"bfe.{name}", name, f"{name} u32 u32", partial(bit_field, kind=TYPES[name]))
        yield ptx(f"bfind.{name}", "u32", name, lambda a: max(a, ~a).bit_length() - 1)
        yield ptx(
            f"bfind.shiftamt.{name}", "u32", name, lambda a, t=top: t + 1 - n if (n := max(a, ~a).bit_length()) else -1
        )
    for mode, limit in {"clamp": lambda n: min(n, 32), "wrap": lambda n: n % 32}.items():
        yield ptx(f"shf.l.{mode}.b32", "b32", "b32 b32 u32", lambda a, b, c, f=limit: (a | b << 32) << f(c) >> 32)
        yield ptx(f"shf.r.{mode}.b32", "b32", "b32 b32 u32", lambda a, b, c, f=limit: (a | b << 32) >> f(c))
        yield ptx(f"bmsk.{mode}.b32", "b32", "u32 u32", lambda a, b, f=limit: (1 << f(b)) - 1 << f(a))
        yield ptx(
            f"szext.{mode}.s32", "s32", "s32 u32", lambda a, b, f=limit: f(b) and exact.Integer(f(b), True).value(a)
        )
    for table in (0x96, 0xE8, 0x1B, 0xCA):

        def looked_up(a, b, c, table=table):
            return sum((table >> (a >> at & 1) * 4 + (b >> at & 1) * 2 + (c >> at & 1) & 1) << at for at in range(32))

        yield ptx(f"lop3.b32 %0, %1, %2, %3, {table};", "b32", "b32 b32 b32", looked_up)
    yield predicate("lop3.or.b32 %0|p, %1, %2, %2, 0x80, q;", "b32 b32", lambda a, b: bool(a & b))
    yield ptx("fns.b32 %0, %1, 0, 2;", "b32", "b32", lambda a: [*(at for at in range(32) if a >> at & 1), -1, -1][1])
    yield ptx("prmt.b32", "b32", "b32 b32 b32", lambda a, b, c: permuted(a, b, [c >> at & 15 for at in (0, 4, 8, 12)]))
    for mode, byte in {
        "f4e": lambda at, c: at + c,
        "b4e": lambda at, c: (c - at) % 8,
        "rc8": lambda at, c: c,
        "ecl": max,
        "ecr": min,
        "rc16": lambda at, c: at % 2 + c % 2 * 2,
    }.items():
        yield ptx(
            f"prmt.b32.{mode}",
            "b32",
            "b32 b32 b32",
            lambda a, b, c, f=byte: permuted(a, b, [f(at, c % 4) for at in range(4)]),
        )
    yield ptx(
        "mov.b64 %0, {%1, %2, %3, %4};", "b64", "b16 b16 b16 b16", lambda *parts: from_fields(parts, TYPES["u16"])
    )
    yield ptx("mov.b64 {_, %0}, %1;", "b32", "b64", lambda a: a >> 32)


def flushed(value):
    return math.copysign(0.0, value) if abs(value) < 2**-126 else value


def floats():
    arities = {"add": 2, "sub": 2, "mul": 2, "div": 2, "fma": 3, "rcp": 1, "sqrt": 1}
    for name, mode, (opcode, arity) in product(("f32", "f64"), MODES, arities.items()):
        yield ptx(
            f"{opcode}.{mode}.{name}", name, f"{name} " * arity, partial(getattr(exact, opcode), mode=mode), mode=mode
        )
    for name in HALVES:
        for opcode in ("add", "sub", "mul", "fma"):
            yield ptx(f"{opcode}.rn.{name}", name, f"{name} " * arities[opcode], getattr(exact, opcode))
        yield ptx(f"fma.rn.relu.{name}", name, f"{name} " * 3, lambda *values: exact.relu(exact.fma(*values)))
    for name in ("f32", "f16", "f16x2"):
        yield ptx(f"mul.sat.{name}", name, f"{name} {name}", lambda a, b: exact.saturate(exact.mul(a, b)))
    yield ptx("add.ftz.f32", "f32", "f32 f32", lambda a, b: flushed(exact.add(flushed(a), flushed(b))))
    for name in ("f32", "f64", *HALVES):
        yield from (ptx(f"abs.{name}", name, name, abs), ptx(f"neg.{name}", name, name, operator.neg))
        for pick in (min, max):
            yield ptx(f"{pick.__name__}.{name}", name, f"{name} {name}", partial(exact.extreme, pick))
            if name != "f64":
                yield ptx(
                    f"{pick.__name__}.NaN.{name}",
                    name,
                    f"{name} {name}",
                    partial(exact.extreme, pick, spreads_nan=True),
                )
    yield ptx(
        "max.xorsign.abs.f32",
        "f32",
        "f32 f32",
        lambda a, b: (
            exact.extreme(max, abs(a), abs(b)) * math.copysign(1, a * b)
            if a == a and b == b and a * b == a * b
            else None
        ),
    )
    yield ptx("max.f32", "f32", "f32 f32 f32", lambda a, b, c: exact.extreme(max, exact.extreme(max, a, b), c))
    yield ptx("copysign.f32", "f32", "f32 f32", lambda a, b: math.copysign(b, a))
    yield ptx("fma.rn.f32 %0, %1, 0fC0200000, 1.5;", "f32", "f32", lambda a: exact.fma(a, -2.5, 1.5))
    functions = {
        "ex2": lambda a: 2**a,
        "lg2": math.log2,
        "rcp": lambda a: 1 / a,
        "sqrt": math.sqrt,
        "rsqrt": lambda a: a**-0.5,
    }
    for opcode, function in (functions | {"sin": math.sin, "cos": math.cos, "tanh": math.tanh}).items():
        for flush in ("", ".ftz")[: 1 + (opcode != "tanh")]:
            yield ptx(
                f"{opcode}.approx{flush}.f32",
                "f32",
                "f32",
                lambda a, f=function: f(a) if 1e-9 < a < 99 else None,
                tolerance=1e-6,
            )
    yield ptx("ex2.approx.ftz.f32", "f32", "f32", lambda a: 0.0 if a < -126 else None)
    yield ptx("lg2.approx.ftz.f32", "f32", "f32", lambda a: -math.inf if abs(a) < 2**-126 else None)
    yield ptx(
        "rcp.approx.ftz.f32", "f32", "f32", lambda a: 0.0 if a > 2**126 else math.inf if 0 < a < 2**-126 else None
    )
    yield ptx("ex2.approx.f16x2", "f16x2", "f16x2 ", lambda a: 2**a if abs(a) < 9 else None, tolerance=1e-3)
    yield ptx(
        "div.approx.f32",
        "f32",
        "f32 f32",
        lambda a, b: a / b if abs(a) < 1e9 and 1e-9 < b < 1e9 else None,
        tolerance=1e-6,
    )


def conversions():
    reals, wholes = ["f16", "bf16", "f32", "f64"], ["u8", "s8", *INTEGERS]
    for to, source in product(wholes, ["s8", "u16", "s32", "u32", "s64", "u64"]):
        kind, held = TYPES[to], TYPES[source]
        yield ptx(f"cvt.{to}.{source}", to, source, lambda a: a)
        if not kind.lowest <= held.lowest <= held.highest <= kind.highest:
            yield ptx(f"cvt.sat.{to}.{source}", to, source, kind.clamp)
    for real, whole, mode in product(reals, ["s16", "u32", "s32", "u64", "s64"], MODES):
        reference = partial(exact.to_integer, kind=TYPES[whole], mode=mode, source_width=TYPES[real].width)
        yield ptx(f"cvt.{mode}i.{whole}.{real}", whole, real, reference)
        yield ptx(f"cvt.{mode}.{real}.{whole}", real, whole, lambda a: a, mode=mode)
    for to, source in product(reals, repeat=2):
        is_exact = TYPES[to].width > TYPES[source].width
        for mode in ["rn"] if is_exact else MODES:
            if to == source:
                yield ptx(
                    f"cvt.{mode}i.{to}.{to}",
                    to,
                    to,
                    lambda a, m=mode: math.copysign(exact.whole(a, m), a) if math.isfinite(a) else a,
                )
            else:
                yield ptx(f"cvt{'' if is_exact else f'.{mode}'}.{to}.{source}", to, source, lambda a: a, mode=mode)
    yield ptx("cvt.sat.f32.f32", "f32", "f32", exact.saturate)
    for to, mode in product(("f16x2", "bf16x2"), ("rn", "rz")):
        yield ptx(f"cvt.{mode}.{to}.f32", to, "f32 f32", lambda a, b: (b, a), mode=mode)
        yield ptx(
            f"cvt.{mode}.relu.satfinite.{to}.f32",
            to,
            "f32 f32",
            lambda a, b: map(exact.relu, (b, a)),
            mode=mode,
            stays_finite=True,
        )
    for name in ("e4m3x2", "e5m2x2"):
        yield ptx(f"cvt.rn.satfinite.{name}.f32", name, "f32 f32", lambda a, b: (b, a), stays_finite=True)
        yield ptx(f"cvt.rn.satfinite.{name}.f16x2", name, "f16x2", lambda a: a, stays_finite=True)
        yield ptx(f"cvt.rn.f16x2.{name}", "f16x2", name, lambda a: a)
    for mode in ("rna", "rn", "rz"):
        yield ptx(
            f"cvt.{mode}.tf32.f32", "b32", "f32", lambda a, m=mode: TYPES["tf32"].bits(a, m) << 13 if a == a else None
        )
    yield ptx("cvt.pack.sat.s16.s32", "s16x2", "s32 s32", lambda a, b: map(TYPES["s16"].clamp, (b, a)))
    nibble = exact.Integer(4, False).clamp
    yield ptx("cvt.pack.sat.u4.s32.b32", "b32", "s32 s32 b32", lambda a, b, c: c << 8 | nibble(a) << 4 | nibble(b))


def comparisons():
    for name in ("s16", "u32", "s64", "f32", "f64", "f16", "bf16"):
        for relation, holds in (RELATIONS if name in INTEGERS else FLOAT_RELATIONS).items():
            yield predicate(f"setp.{relation}.{name} p, %1, %2;", f"{name} {name}", holds)
    yield predicate("setp.hs.u32 p|q, %1, %2;", "u32 u32", lambda a, b: 1 if a >= b else 2)
    yield predicate("setp.nan.f32 p, %1, %2;", "f32 f32", lambda a, b: a != a or b != b)
    yield predicate("setp.lt.f16x2 p|q, %1, %2;", "f16x2 f16x2", lambda a, b: (a[0] < b[0]) + 2 * (a[1] < b[1]))
    for name, combine in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        text = f"setp.lt.s32 q, %3, 0; setp.gt.{name}.s32 p|q, %1, %2, !q;"
        yield predicate(text, "s32 s32 s32", lambda a, b, c, f=combine: f(a > b, c >= 0) + 2 * f(a <= b, c >= 0))
    yield predicate("setp.lt.s32 q, %1, 0; not.pred p, q;", "s32", lambda a: 2 if a < 0 else 1)
    yield ptx("set.lt.u32.f32", "u32", "f32 f32", lambda a, b: -(a < b))
    yield ptx("set.gt.f32.s32", "f32", "s32 s32", lambda a, b: float(a > b))
    yield ptx("set.le.f16x2.f16x2", "f16x2", "f16x2 f16x2", lambda a, b: float(a <= b))
    yield ptx("set.neu.u32.bf16x2", "u16x2", "bf16x2 bf16x2", lambda a, b: -(a != b))
    yield ptx("slct.u32.f32", "u32", "u32 u32 f32", lambda a, b, c: a if c >= 0 else b)
    for test, holds in {
        "finite": math.isfinite,
        "infinite": math.isinf,
        "notanumber": math.isnan,
        "subnormal": lambda a: 0 < abs(a) < 2**-126,
    }.items():
        yield predicate(f"testp.{test}.f32 p, %1;", "f32", holds)


def video():
    s8, u8, s16, u16 = (TYPES[name] for name in ("s8", "u8", "s16", "u16"))
    words = "u32 u32 u32"
    yield ptx("vadd.u32.u32.u32.sat", "u32", "u32 u32", lambda a, b: TYPES["u32"].clamp(a + b))
    yield ptx(
        "vsub.s32.s32.u32.min %0, %1.b2, %2.h1, %3;",
        "s32",
        "u32 u32 s32",
        lambda a, b, c: min(fields(a, s8)[2] - (b >> 16), c),
    )
    yield ptx(
        "vmax.s32.s32.s32.sat %0.b1, %1, %2, %3;",
        "u32",
        "s32 s32 u32",
        lambda a, b, c: c & ~0xFF00 | s8.bits(s8.clamp(max(a, b))) << 8,
    )
    yield ptx("vshl.u32.u32.u32.clamp.add", "u32", words, lambda a, b, c: (a << min(b, 32)) + c)
    yield ptx("vshr.s32.s32.u32.wrap", "s32", "s32 u32", lambda a, b: a >> b % 32)
    yield ptx("vset.s32.u32.lt.add", "u32", "s32 u32 u32", lambda a, b, c: (a < b) + c)
    yield ptx(
        "vabsdiff4.u32.u32.u32.add",
        "u32",
        words,
        lambda a, b, c: c + sum(abs(x - y) for x, y in zip(fields(a, u8), fields(b, u8), strict=True)),
    )
    yield ptx("vadd2.s32.s32.s32.sat", "s16x2", "s16x2 s16x2 s16x2", lambda a, b, c: s16.clamp(a + b))
    yield ptx("vmin2.u32.u32.u32 %0.h1, %1.h30, %2, %3;", "u32", words, lambda a, b, c: c & 0xFFFF | b & 0xFFFF0000)
    yield ptx(
        "vsub4.u32.u32.u32 %0.b20, %1.b0123, %2.b4444, %3;",
        "u32",
        words,
        lambda a, b, c: c & 0xFF00FF00 | from_fields([(a >> 24) - b, 0, (a >> 8) - b], u8),
    )
    yield ptx("vset2.u32.u32.ge", "u16x2", "u16x2 u16x2 u16x2", lambda a, b, c: a >= b)
    yield ptx(
        "vset4.s32.s32.lt",
        "u32",
        words,
        lambda a, b, c: from_fields(map(operator.lt, fields(a, s8), fields(b, s8)), u8),
    )
    yield ptx(
        "vmad.u32.u32.u32.po.shr7 %0, %1.h0, %2.b1, %3;",
        "u32",
        words,
        lambda a, b, c: fields(a, u16)[0] * fields(b, u8)[1] + c + 1 >> 7,
    )
    yield ptx(
        "vmad.s32.s32.s32.sat %0, -%1, %2, %3;", "s32", "s32 s32 s32", lambda a, b, c: TYPES["s32"].clamp(c - a * b)
    )


FAMILIES = {each.__name__: each for each in (integers, bits, floats, conversions, comparisons, video)}
