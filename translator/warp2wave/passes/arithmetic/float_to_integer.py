"""A float is converted to an integer that may not hold it.

NVIDIA GPUs give the nearest limit, so `(unsigned long long)-3.f` is 0. C++ leaves it undefined: AMD GPUs give other
values for 64 bits, and clang deletes a conversion that it sees to be out of range. In device code the operand is
wrapped in `w2w::saturating`, unless it is shown to fit. The setting `saturate-casts = false` turns this off.
"""

from collections.abc import Iterator

from warp2wave.core.edits import COPIED, Copy
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.casts import COMPOUND, CastReader, FloatCast
from warp2wave.meaning.intervals import Sort, integer
from warp2wave.meaning.ranges import ranges
from warp2wave.passes.wrapping import is_cut_by_macro, is_evaluated_at_run_time, is_wrapped, wrapped
from warp2wave.syntax.operands import ASSIGNMENT, LEVEL, UNARY


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.project.tree.settings.saturate_casts:
        return
    for conversion in CastReader(unit).conversions():
        value = conversion.value
        if is_wrapped(value.first) or not is_evaluated_at_run_time(value.first) or _fits(unit, conversion):
            continue
        target, copy = _spelled_target(conversion)
        is_compound = value.first.previous.text in COMPOUND
        if conversion.is_range:
            obstacle = "no helper can stand between a loop's range and its variable"
        elif is_cut_by_macro(unit, value, _level_after(value.first.previous.text)):
            obstacle = "a macro in it lacks brackets"
        elif is_compound and conversion.changed and ranges(unit).is_bit_field(conversion.changed):
            obstacle = "no helper can assign to a bit-field"
        else:
            cast = "" if conversion.is_shared else conversion.through
            yield wrapped(unit, value, "w2w::saturating", "warp2wave/saturate.h", target, copy, cast)
            if cast == conversion.through:
                continue
            obstacle = "in one use of this code it is a class, which the helper leaves as it is"
        message = f"this value may not fit its integer type, where only NVIDIA GPUs saturate, and {obstacle}"
        yield warning(value.first, message, "clamp it first, or convert it with `__float2int_rz` or its kin")


def _level_after(symbol: str) -> int:
    return UNARY if symbol == ")" else LEVEL[symbol] + 1 if LEVEL.get(symbol, 0) > LEVEL["?"] else ASSIGNMENT


def _fits(unit: Unit, conversion: FloatCast) -> bool:
    target = conversion.target
    if conversion.value.first.previous.text in COMPOUND:
        return False
    # Where the type is not known, these fit any.
    limits = target.of_any_value if target.sort is Sort.INTEGER and target.bits else integer(7, True)
    return ranges(unit).of(conversion.value).is_within(limits.low - 0.99, limits.high + 0.99)


def _spelled_target(conversion: FloatCast) -> tuple[str, Copy | None]:
    if conversion.chosen:
        return f"w2w::exactly<{conversion.chosen}>", None
    if conversion.varies and conversion.type:
        return COPIED, Copy(conversion.type[0].start, conversion.type[-1].end)
    if conversion.varies and (changed := conversion.changed):
        return f"decltype({COPIED})", Copy(changed.first.start, changed.last.end)
    return "", None
