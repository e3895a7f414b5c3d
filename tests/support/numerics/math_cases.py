"""CUDA's math library against long double."""

import re
from typing import NamedTuple

from sweeping import Case, cuda_include


class Function(NamedTuple):
    ulps: tuple[int, int]  # the bounds of CUDA's Programming Guide, for float and for double
    reference: str = ""  # by default glibc's function for long double
    sources: str = "x"  # x: a real; i: an int; l: a long; n: an order
    result: str = ""  # if not the real type
    is_on_host: bool = False  # where CUDA supplies it, since glibc does not


def _each(names, *arguments, **options):
    return dict.fromkeys(names.split(), Function(*arguments, **options))


EXACT = (0, 0)
FUNCTIONS = {
    **_each("ceil fabs floor logb nearbyint rint round sqrt trunc", EXACT),
    **_each("copysign fmod remainder", EXACT, sources="xx"),
    **_each("ldexp scalbn", EXACT, sources="xi"),
    **_each("cbrt expm1 log log1p log2", (1, 1)),
    **_each("cosh exp exp10 exp2 log10 tanh", (2, 1)),
    **_each("acos asin atan cos erf sin", (2, 2)),
    **_each("atanh sinh", (3, 2)),
    **_each("atan2 hypot", (3, 2), sources="xx"),
    **_each("j0 j1 y0 y1", (9, 7)),
    **_each("lrint llrint", EXACT, "to_integer<RESULT>(a, rn)", result="long"),
    **_each("lround llround", EXACT, "to_integer<RESULT>(roundl(a), rz)", result="long"),
    "ilogb": Function(EXACT, result="int"),
    "scalbln": Function(EXACT, sources="xl"),
    "fdim": Function(EXACT, "std::fdim(a, b)", "xx"),
    "fma": Function(EXACT, "std::fma(a, b, c)", "xxx"),
    "nextafter": Function(EXACT, "std::nextafter(a, b)", "xx"),
    "fmax": Function(EXACT, "a == b && std::signbit(a) ? b : a == b || a > b || b != b ? a : b", "xx"),
    "fmin": Function(EXACT, "a == b && std::signbit(b) ? b : a == b || a < b || b != b ? a : b", "xx"),
    "acosh": Function((4, 3)),
    "asinh": Function((3, 3)),
    "tan": Function((4, 2)),
    "pow": Function((4, 2), sources="xx"),
    "erfc": Function((4, 5)),
    "lgamma": Function((6, 4)),
    "tgamma": Function((5, 10)),
    "jn": Function((9, 7), "a < 0 ? NAN : jnl(a, b)", "nx"),
    "yn": Function((322, 322), "a < 0 ? NAN : ynl(a, b)", "nx"),
    "cyl_bessel_i0": Function((6, 6), "exact::bessel_i(0, a)"),
    "cyl_bessel_i1": Function((6, 6), "exact::bessel_i(1, a)"),
    "rhypot": Function((2, 1), "1 / hypotl(a, b)", "xx"),
    "norm3d": Function((3, 2), "exact::norm({a, b, c})", "xxx"),
    "norm4d": Function((3, 2), "exact::norm({a, b, c, d})", "xxxx"),
    "rnorm3d": Function((2, 1), "1 / exact::norm({a, b, c})", "xxx"),
    "rnorm4d": Function((2, 1), "1 / exact::norm({a, b, c, d})", "xxxx"),
    "rsqrt": Function((2, 1), "1 / sqrtl(a)", is_on_host=True),
    "rcbrt": Function((1, 1), "1 / cbrtl(a)", is_on_host=True),
    "sinpi": Function((1, 2), "exact::sinpi(a)", is_on_host=True),
    "cospi": Function((1, 2), "exact::cospi(a)", is_on_host=True),
    "erfinv": Function((2, 5), "exact::erfinv(a)", is_on_host=True),
    "erfcinv": Function((4, 6), "exact::erfcinv(a)", is_on_host=True),
    "erfcx": Function((4, 4), "exact::erfcx(a)", is_on_host=True),
    "normcdf": Function((5, 5), "erfcl(-a / sqrtl(2)) / 2", is_on_host=True),
    "normcdfinv": Function((5, 8), "-sqrtl(2) * exact::erfcinv(2.0L * a)", is_on_host=True),
}
# With pointers: the name, the sources, the statements, the value and its reference, and the bounds.
INDIRECT = [
    ("sincos", "x", "T s, t; CALL(a, &s, &t);", "s", "sinl(a)", (2, 2)),
    ("sincos", "x", "T s, t; CALL(a, &s, &t);", "t", "cosl(a)", (2, 2)),
    ("sincospi", "x", "T s, t; CALL(a, &s, &t);", "s", "exact::sinpi(a)", (1, 2)),
    ("sincospi", "x", "T s, t; CALL(a, &s, &t);", "t", "exact::cospi(a)", (1, 2)),
    ("modf", "x", "T s, t = CALL(a, &s);", "s", "truncl(a)", EXACT),
    ("modf", "x", "T s, t = CALL(a, &s);", "t", "std::modf(a, &a)", EXACT),
    ("frexp", "x", "int s; T t = CALL(a, &s);", "t", "a && std::isfinite(a) ? ldexpl(a, -ilogbl(a) - 1) : a", EXACT),
    ("frexp", "x", "int s; CALL(a, &s);", "T(isfinite(a) ? s : 0)", "a && std::isfinite(a) ? ilogbl(a) + 1 : 0", EXACT),
    ("remquo", "xx", "int s; T t = CALL(a, b, &s);", "t", "remainderl(a, b)", EXACT),
    ("remquo", "xx", "int s; T t = CALL(a, b, &s);", "T(t == t ? s % 8 : 0)", "exact::quotient_bits(a, b)", EXACT),
    ("norm", "xxxx", "T s[] = {a, b, c, d};", "CALL(4, s)", "exact::norm({a, b, c, d})", (3, 2)),
    ("rnorm", "xxxx", "T s[] = {a, b, c, d};", "CALL(4, s)", "1 / exact::norm({a, b, c, d})", (3, 2)),
    ("nan", "", "", 'CALL("")', "NAN", EXACT),
]
# Near their zeros, these have an absolute bound instead. For lgamma the guide gives none.
_BESSEL = (2.2e-6, 5e-12)
ABSOLUTE = dict.fromkeys(("j0", "j1", "jn", "y0", "y1", "yn"), _BESSEL) | {"lgamma": (1e-6, 2e-15)}


def declared_functions():
    text = (cuda_include() / "crt/math_functions.h").read_text()
    declarations = re.findall(
        r"^extern __DEVICE_FUNCTIONS_DECL__ __device_builtin__ .*?(\w+)\((.*)\)", text, re.MULTILINE
    )
    return {name for name, listed in declarations if re.search("float|double", listed) and name[0] != "_"}


def cases():
    for width, (real, suffix) in enumerate((("float", "f"), ("double", ""))):
        kinds = {"x": real, "i": "int", "l": "long", "n": "order"}
        for name, each in FUNCTIONS.items():
            arguments = ", ".join("abcd"[: len(each.sources)])
            result = each.result and f"{'long ' * name.startswith('ll')}{each.result}"
            reference = (each.reference or f"{name}l({arguments})").replace("RESULT", result)
            # CUDA's host has the overloads for float as well.
            for called in dict.fromkeys([name + suffix, *[name] * each.is_on_host]):
                yield Case(
                    f"{called}({real})",
                    result or real,
                    tuple(kinds[letter] for letter in each.sources),
                    f"{called}({arguments})",
                    is_on_host=each.is_on_host,
                    ulps=each.ulps[width],
                    tolerance=ABSOLUTE.get(name, (0, 0))[width],
                    floor=1,
                    reference=f"static_cast<{result or real}>({reference})",
                )
        for name, sources, setup, value, reference, ulps in INDIRECT:
            yield Case(
                f"{name}{suffix}({real}): {value}",
                real,
                (real,) * len(sources),
                value.replace("CALL", name + suffix),
                f"using T = {real}; {setup.replace('CALL', name + suffix)}",
                is_on_host=name == "sincospi",
                ulps=ulps[width],
                reference=f"static_cast<{real}>({reference})",
            )
