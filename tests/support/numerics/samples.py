"""The types that the sweep knows: how to draw edge and random values of each, and how to read its bytes."""

from dataclasses import dataclass

import numpy as np

SAMPLES = 512
SLOT = 32  # bytes, enough for any type


@dataclass(frozen=True)
class Kind:
    spelling: str
    element: str
    count: int = 1
    choices: tuple = ()  # if only these may be drawn


_INTEGERS = {"char": "i1", "signed char": "i1", "unsigned char": "u1", "short": "i2", "unsigned short": "u2"}
_INTEGERS |= {"int": "i4", "unsigned": "u4", "long": "i8", "unsigned long": "u8"}
_INTEGERS |= {"long long": "i8", "unsigned long long": "u8"}
ARITHMETIC = {name: Kind(name, element) for name, element in (_INTEGERS | {"float": "f4", "double": "f8"}).items()}
ARITHMETIC["bool"] = Kind("bool", "u1", choices=(0, 1))

_CLASSES = [
    *(Kind(f"__half{n}{raw}", "f2", n or 1) for n in ("", 2) for raw in ("", "_raw")),
    *(Kind(f"__nv_bfloat16{n}{raw}", "bf16", n or 1) for n in ("", 2) for raw in ("", "_raw")),
    *(Kind(f"__nv_fp8{x}_{form}", form, n) for x, n in (("", 1), ("x2", 2), ("x4", 4)) for form in ("e4m3", "e5m2")),
]
CLASSES = {each.spelling: each for each in _CLASSES}
VECTORS = {f"{name}{n}": Kind(f"{name}{n}", e, n) for name, e in (("float", "f4"), ("double", "f8")) for n in (2, 4)}

TYPES = ARITHMETIC | CLASSES | VECTORS
TYPES |= {
    "uint2": Kind("uint2", "u4", 2),
    "uint4": Kind("uint4", "u4", 4),
    "cuComplex": Kind("cuComplex", "f4", 2),
    "cuFloatComplex": Kind("cuFloatComplex", "f4", 2),
    "cuDoubleComplex": Kind("cuDoubleComplex", "f8", 2),
    "__nv_fp8_storage_t": Kind("__nv_fp8_storage_t", "u1"),
    "__nv_fp8x2_storage_t": Kind("__nv_fp8x2_storage_t", "u2"),
    "__nv_saturation_t": Kind("__nv_saturation_t", "u4", choices=(0, 1)),
    "__nv_fp8_interpretation_t": Kind("__nv_fp8_interpretation_t", "u4", choices=(0, 1)),
    "mean count": Kind("double", "f8", choices=(0.01, 1, 7.5, 63.9, 64, 300, 700.5, 999, 1000, 4000, 4001, 1e6)),
    "order": Kind("int", "i4", choices=(-1, 0, 1, 2, 3, 10, 40, 128)),
    "parameter": Kind("float", "f4", choices=(0.25, 0.5, 1, 1.5)),
}

_BITS = {"bf16": "u2", "e4m3": "u1", "e5m2": "u1"}
# Beside the plain ones: ties and limits of each narrower float and integer.
_EDGES = [
    0,
    1,
    np.inf,
    np.nan,
    0.5,
    1.5,
    2.5,
    3,
    127.5,
    128,
    255.5,
    256,
    448,
    464,
    465,
    2049,
    2051,
    32768,
    57344,
    61440,
]
_EDGES += [65504, 65519, 65520, 65536, 2.0**31, 2.0**32, 2.0**63, 2.0**64, 3.39e38, 3.4e38, 1e300, 1 + 2.0**-8]
_EDGES += [2.0**power for power in (-9, -10, -14, -17, -24, -25, -126, -133, -134, -149, -1074)]


def samples(names, rng):
    """The bytes of each source. The first rows pair the plainest edges in every way."""
    for slot, name in enumerate(names):
        kind = TYPES[name]
        if kind.choices:
            drawn = rng.choice(kind.choices, (SAMPLES, 1)).astype(kind.element)
        else:
            drawn = np.stack([_column(kind.element, slot, part, rng) for part in range(kind.count)], axis=1)
        yield drawn.view(np.uint8).reshape(SAMPLES, -1)


def _column(element, slot, part, rng):
    stored = np.dtype(_BITS.get(element, element))
    anything = np.frombuffer(rng.bytes(SAMPLES * stored.itemsize), stored).copy()
    if element in ("e4m3", "e5m2") or stored.itemsize == 1:
        return rng.permutation(np.arange(SAMPLES) % 256).astype(np.uint8).view(stored)
    if stored.kind in "iu" and element != "bf16":
        return _integers(anything, rng)
    edges = np.array([sign * edge for edge in _EDGES for sign in (1, -1)])
    wide = np.where(rng.random(SAMPLES) < 0.3, rng.choice(edges, SAMPLES), rng.normal(0, 1, SAMPLES))
    wide[-128:] = rng.normal(0, 1, 128) * 2.0 ** rng.integers(-26, 18, 128)
    if part == 0:
        wide[:64] = edges[np.arange(64) // 8 ** (slot % 2) % 8]
    wide[64 : 64 + len(edges)] = rng.permutation(edges)
    # Just beside a tie, where rounding twice goes wrong.
    wide[160:224] = rng.choice(edges, 64) * (1 + rng.choice([2.0**-23, -(2.0**-24), 2.0**-50, -(2.0**-50)], 64))
    with np.errstate(over="ignore"):
        column = (wide.astype("f4").view("u4") >> 16).astype("u2") if element == "bf16" else wide.astype(element)
    column[224:320] = anything[224:320]
    return column


def _integers(anything, rng):
    width = 8 * anything.itemsize
    anything[128:256] >>= rng.integers(0, width, 128).astype(anything.dtype)
    # Powers of two, and the ties of 8 and 11 digits above them, with their neighbours.
    tops = [int(each) for each in rng.integers(0, width + 1, 256)]
    near = [
        int(rng.choice([1, -1])) * ((1 << top) + (1 << top >> int(rng.choice([8, 11, 99]))) + int(rng.integers(-1, 2)))
        for top in tops
    ]
    anything[256:] = np.array([each % (1 << width) for each in near], f"u{width // 8}").view(anything.dtype)
    anything[:3] = np.arange(3)
    return anything


def values(name, slots):
    """A row of numbers for each sample."""
    kind = TYPES[name]
    stored = np.ascontiguousarray(slots).view(_BITS.get(kind.element, kind.element))[:, : kind.count]
    if kind.element == "bf16":
        stored = (stored.astype("u4") << 16).view("f4")
    elif kind.element == "e5m2":
        stored = (stored.astype("u2") << 8).view("f2")
    elif kind.element == "e4m3":
        wide = stored.astype("u2")
        scaled = ((wide & 0x80) << 8 | (wide & 0x7F) << 7).view("f2") * 256
        stored = np.where(wide & 0x7F == 0x7F, np.nan, scaled)
    with np.errstate(invalid="ignore"):
        return stored.astype("f8") if stored.dtype.kind == "f" else stored
