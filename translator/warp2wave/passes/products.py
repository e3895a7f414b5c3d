"""Which tensor-core products a target computes with shuffles, and what to do about it."""

from collections.abc import Set

from warp2wave.core.targets import has_feature

# Element types, as PTX and `wmma` name them.
_WIDE = frozenset({"tf32", "f64", "double"})
_INTEGERS = frozenset({"s8", "u8", "s4", "u4", "char", "int8_t", "uint8_t"})
_BY_HAND = "where speed matters, port it to rocWMMA or to the target's matrix builtins"
_INEXACT = "build with `-DW2W_INEXACT_WMMA` if the last bits of a sum may be wrong, even where it needs no rounding"


def help_if_slow(arch: str, words: Set[str]) -> str | None:
    """`words` are those of an instruction's name, or of a fragment's arguments."""
    if "b1" in words or {"m8n8k4", "f16"} <= words:
        return _BY_HAND
    if has_feature(arch, "mfma"):
        return None
    if not has_feature(arch, "wmma") or words & _WIDE:
        return _BY_HAND
    return None if has_feature(arch, "exact-float-wmma") or words & _INTEGERS else _INEXACT
