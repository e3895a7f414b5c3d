"""CUDA's intrinsics that the support headers supply, with their meanings as CUDA's math API states them."""

import math
import operator
from functools import partial
from itertools import product

import exact
from exact import FLOAT_RELATIONS, RELATIONS, TYPES, fields, from_fields
from operations import Operation

MODES = {"rn": "rn", "rz": "rz", "rd": "rm", "ru": "rp"}
WHOLE_NAMES = {"int": "s32", "uint": "u32", "ll": "s64", "ull": "u64"}
NEAR = {"tolerance": 1e-6}
C_TYPES = {
    "f32": "float",
    "f64": "double",
    "f16": "__half",
    "f16x2": "__half2",
    "s16x2": "unsigned",
    "u16x2": "unsigned",
    "bf16": "__nv_bfloat16",
    "bf16x2": "__nv_bfloat162",
    "e4m3": "__nv_fp8_e4m3",
    "e5m2": "__nv_fp8_e5m2",
    "e4m3x2": "__nv_fp8x2_e4m3",
    "e5m2x2": "__nv_fp8x2_e5m2",
}


def call(text, result, sources, reference, **options):
    """`text` is a function's name, or an expression with `{}` for each source."""
    sources = tuple(sources.split())
    types = (C_TYPES.get(name) or f"{'u' * (name[0] == 'u')}int{name[1:]}_t" for name in sources)
    values = [f"from<{each}>(in[{at}])" for at, each in enumerate(types)]
    expression = text.format(*values) if "{" in text else f"{text}({', '.join(values)})"
    return Operation(f"{text} {result}", f"result = bits({expression});", result, sources, reference, **options)


def rounding():
    arities = {"add": 2, "sub": 2, "mul": 2, "div": 2, "rcp": 1, "sqrt": 1, "fma": 3}
    for (real, name), (suffix, mode) in product({"float": "f32", "double": "f64"}.items(), MODES.items()):
        for opcode, arity in arities.items():
            stem = f"{real[0]}{opcode}" if opcode != "fma" else "fmaf" if real == "float" else "fma"
            yield call(
                f"__{stem}_{suffix}", name, f"{name} " * arity, partial(getattr(exact, opcode), mode=mode), mode=mode
            )
        for whole, kind in WHOLE_NAMES.items():
            reference = partial(exact.to_integer, kind=TYPES[kind], mode=mode, source_width=TYPES[name].width)
            yield call(f"__{real}2{whole}_{suffix}", kind, name, reference)
            if name == "f32" or "ll" in whole:
                yield call(f"__{whole}2{real}_{suffix}", name, kind, lambda a: a, mode=mode)
    single = TYPES["f32"]

    def unfused(a, b, c):
        return exact.add(single.value(single.bits(exact.mul(a, b))), c) if a * b == a * b else math.nan

    yield call("__fmul_rn({}, {}) + {}", "f32", "f32 f32 f32", unfused)
    yield call("__fadd_rn({} * {}, {})", "f32", "f32 f32 f32", unfused)
    yield call("__frsqrt_rn", "f32", "f32", lambda a: 1 / exact.sqrt(a) if 0 < a < math.inf else None)
    yield call("__saturatef", "f32", "f32", exact.saturate)


def halves():
    for half, name in {"half": "f16", "bfloat16": "bf16"}.items():
        for suffix, mode in MODES.items():
            yield call(f"__float2{half}_{suffix}", name, "f32", lambda a: a, mode=mode)
            for whole, kind in (WHOLE_NAMES | {"short": "s16", "ushort": "u16"}).items():
                yield call(
                    f"__{half}2{whole}_{suffix}", kind, name, partial(exact.to_integer, kind=TYPES[kind], mode=mode)
                )
                yield call(f"__{whole}2{half}_{suffix}", name, kind, lambda a: a, mode=mode)
        yield call(f"__double2{half}", name, "f64", lambda a: a)
        yield call(f"__{half}2char_rz", "s8", name, partial(exact.to_integer, kind=TYPES["s8"], mode="rz"))
        yield call("__hisinf", "s32", name, lambda a: math.isinf(a) and math.copysign(1, a))
        for count, kind in (("", name), ("2", f"{name}x2")):
            for opcode, arity in {"add": 2, "sub": 2, "mul": 2, "fma": 3}.items():
                plain = getattr(exact, opcode)
                variants = {"": plain, "_sat": lambda *values, f=plain: exact.saturate(f(*values))}
                variants |= {"_relu": lambda *values: exact.relu(exact.fma(*values))} if arity == 3 else {"_rn": plain}
                yield from (
                    call(f"__h{opcode}{count}{end}", kind, f"{kind} " * arity, f) for end, f in variants.items()
                )
            for pick, end in product((min, max), ("", "_nan")):
                yield call(
                    f"__h{pick.__name__}{count}{end}",
                    kind,
                    f"{kind} {kind}",
                    partial(exact.extreme, pick, spreads_nan=bool(end)),
                )
        pair, pairs = f"{name}x2", f"{name}x2 {name}x2"
        yield call("__hisnan2", pair, pair, lambda a: float(a != a))
        for relation, holds in FLOAT_RELATIONS.items():
            yield call(f"__h{relation}", "u8", f"{name} {name}", holds)
            yield call(f"__h{relation}2", pair, pairs, lambda a, b, f=holds: float(f(a, b)))
            yield call(f"__h{relation}2_mask", "u16x2", pairs, lambda a, b, f=holds: -f(a, b))
            yield call(f"__hb{relation}2", "u8", pairs, lambda a, b, f=holds: all(map(f, a, b)))
    yield call("__half(__half_raw{{{}}})", "u16", "u16", lambda a: a)
    yield call("__half2_raw({}).y", "u16", "f16x2", lambda a: TYPES["f16"].bits(a[1]))


def narrow_floats():
    for name, source in product(("e4m3", "e5m2"), ("f32", "f64", "f16", "bf16", "s32", "u64")):
        yield call(C_TYPES[name], name, source, lambda a: a, stays_finite=True)
    for name in ("e4m3", "e5m2"):
        yield call(f"__nv_cvt_float_to_fp8({{}}, __NV_NOSAT, __NV_{name.upper()})", name, "f32", lambda a: a)
        yield from (call(f"static_cast<{C_TYPES[to]}>", to, name, lambda a: a) for to in ("f32", "f16", "bf16"))
        yield call("static_cast<short>", "s16", name, partial(exact.to_integer, kind=TYPES["s16"], mode="rz"))
        for source in ("f16x2", "bf16x2"):
            yield call(C_TYPES[f"{name}x2"], f"{name}x2", source, lambda a: a, stays_finite=True)
        yield call("__half2", "f16x2", f"{name}x2", lambda a: a)


def simd():
    def each_field(name, kind, reference, arity=2):
        return call(
            name,
            "u32",
            "u32 " * arity,
            lambda *words: from_fields(map(reference, *(fields(w, kind) for w in words)), kind),
        )

    for count, sign in product((2, 4), "su"):
        kind = TYPES[f"{sign}{32 // count}"]
        binary = {
            f"add{sign}s": lambda a, b, k=kind: k.clamp(a + b),
            f"sub{sign}s": lambda a, b, k=kind: k.clamp(a - b),
            f"absdiff{sign}": lambda a, b: abs(a - b),
            f"avg{sign}": lambda a, b: math.copysign((abs(a + b) + 1) // 2, a + b),
            f"min{sign}": min,
            f"max{sign}": max,
        }
        for relation, holds in RELATIONS.items():
            suffix = relation + sign * (relation not in ("eq", "ne"))
            binary |= {f"set{suffix}": holds, f"cmp{suffix}": lambda a, b, f=holds: -f(a, b)}
        if sign == "u":
            binary |= {"add": operator.add, "sub": operator.sub, "haddu": lambda a, b: (a + b) // 2}
        else:
            unary = {
                "abs": abs,
                "neg": operator.neg,
                "absss": lambda a, k=kind: k.clamp(abs(a)),
                "negss": lambda a, k=kind: k.clamp(-a),
            }
            yield from (each_field(f"__v{name}{count}", kind, reference, 1) for name, reference in unary.items())
        yield from (each_field(f"__v{name}{count}", kind, reference) for name, reference in binary.items())
        yield call(
            f"__vsad{sign}{count}",
            "u32",
            "u32 u32",
            lambda a, b, k=kind: sum(map(abs, map(operator.sub, fields(a, k), fields(b, k)))),
        )
    for pick, name in product((min, max), ("s32", "u32", "s16x2", "u16x2")):
        which, wrap = pick.__name__, TYPES[name.removesuffix("x2")].value
        for end, floor in {"": (), "_relu": (0,)}.items() if name[0] == "s" else [("", ())]:
            yield call(f"__vi{which}3_{name}{end}", name, f"{name} " * 3, lambda *v, f=pick, z=floor: max((f(v), *z)))
            yield call(
                f"__viadd{which}_{name}{end}",
                name,
                f"{name} " * 3,
                lambda a, b, c, f=pick, z=floor, w=wrap: max((f(w(a + b), c), *z)),
            )
        flags = "(bool*)&in[3]" + ", (bool*)&in[2]" * name.endswith("x2")
        yield call(f"__vib{which}_{name}({{}}, {{}}, {flags})", name, f"{name} {name}", pick)
    for name, byte in (("s32", TYPES["s8"]), ("u32", TYPES["u8"])):
        yield call(
            "__dp4a",
            name,
            f"{name} " * 3,
            lambda a, b, c, k=byte: c + sum(map(operator.mul, fields(a, k), fields(b, k))),
        )
        yield call(f"__{'u' * (name == 'u32')}sad", "u32", f"{name} {name} u32", lambda a, b, c: abs(a - b) + c)


def mended():
    """HIP 6.2 gets these wrong."""
    for sign, kind in (("", "s32"), ("u", "u32")):
        yield call(f"(long long)__{sign}hadd", "s64", f"{kind} {kind}", lambda a, b: (a + b) // 2)
        yield call(f"(long long)__{sign}rhadd", "s64", f"{kind} {kind}", lambda a, b: (a + b + 1) // 2)
    for name, kind in (("__ffs", "s32"), ("__ffs", "u32"), ("__ffs", "u8"), ("__ffsll", "s64"), ("__ffsll", "u64")):
        yield call(f"(long long)({name}({{}}) - 40)", "s64", kind, lambda a: (a & -a).bit_length() - 40)
    yield call("__low2bfloat16", "bf16", "bf16x2", lambda a: a[0])
    yield call("__low2bfloat162({}).y", "bf16", "bf16x2", lambda a: a[0])
    for name, kind in (("short", "s16"), ("ushort", "u16")):
        yield call(f"__{name}_as_bfloat16", kind, kind, lambda a: a)
        yield call(f"__bfloat16_as_{name}(from<__nv_bfloat16>({{}}))", kind, kind, lambda a: a)
    yield call("{} ? CUDART_INF_BF16 : CUDART_MIN_DENORM_BF16", "u16", "u8", lambda a: 0x7F80 if a else 1)


def shortcuts():
    """The port has a cheaper form than HIP's, or than its own general one."""

    def picked(low, high, selector):
        return sum(((high << 32 | low) >> 8 * (selector >> 4 * at & 7) & 255) << 8 * at for at in range(4))

    yield call("__byte_perm", "u32", "u32 u32 u32", picked)
    yield call("__funnelshift_l", "u32", "u32 u32 u32", lambda a, b, n: (b << 32 | a) << n % 32 >> 32)
    yield call("__funnelshift_lc", "u32", "u32 u32 u8", lambda a, b, n: (b << 32 | a) << min(n, 32) >> 32)
    for name, log in {"__logf": math.log, "__log10f": math.log10}.items():
        yield call(name, "f32", "f32", lambda a, f=log: f(a) if a > 0 else -math.inf if a == 0 else math.nan, **NEAR)
    yield call("__tanhf", "f32", "f32", math.tanh, **NEAR)
    yield call("__tanhf({} / 16384.0f)", "f32", "s16", lambda a: math.tanh(a / 16384), **NEAR)
    yield call("__powf({} / 16.0f, 1.5f)", "f32", "s8", lambda a: (a / 16) ** 1.5 if a >= 0 else math.nan, **NEAR)
    yield call("__powf({}, 2.0f)", "f32", "s8", lambda a: math.nan if a < 0 else None)
    yield call("__fdividef({} * 0x1p-140f, 0x1.8p-139f)", "f32", "s8", lambda a: a / 3, **NEAR)
    yield call("__fdividef({}, 0x1p127f)", "f32", "u8", lambda a: 0.0)
    yield call("__fdividef({}, 0x1p127f + {} * 0x1p110f)", "f32", "u8 u8", lambda a, b: 0.0)
    yield call("__fdividef({}, {} + 0.5f)", "f32", "s16 s16", lambda a, b: a / (b + 0.5), **NEAR)
    # The product lies halfway between two results, and a float would lose the addend that decides.
    tie = "__hfma(__nv_bfloat16(17.0f), __nv_bfloat16(19.0f), __nv_bfloat16({} % 2 * 0x1p-60f))"
    yield call(tie, "bf16", "s8", lambda a: 322.0 if a < 0 and a % 2 else 324.0)
    yield call("__int2bfloat16_rn(0x40400000 + {} % 2)", "bf16", "u8", lambda a: 0x40400000 + a % 2)

    def half_bits(value):
        return 0x7FFF if value != value else TYPES["f16"].bits(value)

    yield call("__float2half", "u16", "f32", half_bits)
    yield call("__floats2half2_rn", "u32", "f32 f32", lambda a, b: half_bits(a) | half_bits(b) << 16)
    yield call("__hsub2_rn({0}, {0})", "u16x2", "f16x2", lambda a: half_bits(a - a))


FAMILIES = {each.__name__: each for each in (rounding, halves, narrow_floats, simd, mended, shortcuts)}
