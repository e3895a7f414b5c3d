"""An atomic function may be called on a type for which HIP has no overload.

Those are 16-bit floats and integers, vectors of floats, and some uses of `long long`. Code that calls the function and
names such a type gets a support header that declares the overloads.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.halves import may_read_halves

_HALVES = {"half", "half2", "__half", "__half2", "nv_bfloat16", "nv_bfloat162", "__nv_bfloat16", "__nv_bfloat162"}
_LONGS = {"long", "int64_t"}
_OTHER_TYPES = {
    "atomicCAS": {"short", "ushort", "uint16_t"},
    "atomicAdd": {"float2", "float4"},
    **dict.fromkeys(("atomicAnd", "atomicOr", "atomicXor", "atomicMin", "atomicMax"), _LONGS),
}
TRIGGERS = [name + scope for name in _OTHER_TYPES for scope in ("", "_block", "_system")]


def check(unit: Unit) -> Iterator[Change]:
    calls = [token for token in unit.tokens(*TRIGGERS) if token.next.text == "(" or unit.file.macro_of(token)]
    if not calls or not unit.is_cuda:
        return
    paths, names = unit.index.compiled_with(unit.path), unit.names_in_view
    # cuBLAS and other libraries declare the 16-bit floats too.
    has_halves = bool(_HALVES & names) and may_read_halves(unit.project, paths)
    for call in calls:
        name = call.text.partition("_")[0]
        if name == "atomicAdd" and has_halves:
            yield Change(call, include="warp2wave/memory/half_atomics.h")
        if _OTHER_TYPES[name] & names and (name != "atomicAdd" or unit.project.assumptions.cuda_arch >= 90):
            yield Change(call, include="warp2wave/memory/atomics.h")
