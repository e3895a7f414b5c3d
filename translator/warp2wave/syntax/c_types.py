"""The sizes of the types that need no declaration."""

import re
from functools import lru_cache

BUILTIN_TYPES = frozenset(
    {"void", "bool", "char", "short", "int", "long", "unsigned", "signed", "float", "double", "auto", "size_t"}
)
_SCALARS = {
    1: r"bool|u?char|u?int8_t|__(?:nv|hip)_fp8_e\dm\d(?:_fnuz)?",
    2: r"u?short|u?int16_t|(?:__)?half|(?:__)?(?:nv|hip)_bfloat16|_Float16",
    4: r"u?int|unsigned|signed|float|u?int32_t|(?:__)?half2|(?:__)?(?:nv|hip)_bfloat162|(?:cu|hip)(?:Float)?Complex",
    8: r"u?long(?:long)?|double|u?int64_t|s?size_t|ptrdiff_t|u?intptr_t",
    16: r"(?:cu|hip)DoubleComplex",
}
VECTOR = re.compile(r"(u?(?:char|short|int|long|longlong)|float|double)([1-4])")
_OF_BOTH_SIZES = (
    "r?sqrt|r?cbrt|exp(?:2|10|m1)?|log(?:2|10|1p)?|a?(?:sin|cos|tan)h?|atan2|fabs|floor|ceil|trunc|round|rint|nearbyint"
    "|pow|fmin|fmax|fma|fmod|remainder|ldexp|scalbn|copysign|hypot|erfc?|fdivide|saturate"
)
_LONG, _ULONG = "long long", "unsigned long long"
# The toolkit's functions that take only integers, with the types of their results and parameters.
INTEGER_FUNCTIONS = {
    name: types
    for names, types in {
        "__mul24 __mulhi": ("int",) * 3,
        "umin umax __umul24 __umulhi": ("unsigned",) * 3,
        "llmin llmax __mul64hi": (_LONG,) * 3,
        "ullmin ullmax __umul64hi": (_ULONG,) * 3,
        "labs": ("long", "long"),
        "llabs": (_LONG, _LONG),
        "__clzll __ffsll": ("int", _LONG),
        "__popcll": ("int", _ULONG),
        "__brevll": (_ULONG, _ULONG),
    }.items()
    for name in names.split()
}
# Those of the toolkit and the C library that give a float or a double, without any `__` before them.
FLOATING_FUNCTION = re.compile(
    rf"(?:{_OF_BOTH_SIZES})f?|[fd](?:add|sub|mul|div|maf?|rcp|sqrt)_r[nzud]|\w+(?:2|_as_)(?:float|double)(?:_r[nzud])?"
    r"|(?:cu|hip)rand_(?:uniform|normal|log_normal)(?:_double)?"
)
_DECORATION = frozenset({"const", "volatile", "std", "::", "constexpr", "static"})


@lru_cache(4096)
def size_of(spelling: str) -> int | None:
    words = [word for word in spelling.split() if word not in _DECORATION]
    if "*" in words:
        return 8
    name = next((word for word in words if word not in ("unsigned", "signed", "int")), words[0] if words else "")
    if vector := VECTOR.fullmatch(name):
        return (size_of(vector[1]) or 0) * int(vector[2])
    return None if "[" in words else next((size for size, names in _SCALARS.items() if re.fullmatch(names, name)), None)


@lru_cache(4096)
def is_floating(spelling: str) -> bool:
    return not {"float", "double", "half", "__half"}.isdisjoint(spelling.split()) and "*" not in spelling
