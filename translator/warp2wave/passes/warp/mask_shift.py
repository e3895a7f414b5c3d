"""A shift that builds a lane mask can have a count of 32.

`0xffffffff >> (32 - lane)` is 0 for lane 0 on NVIDIA GPUs, which clamp the count. AMD GPUs take its low five bits,
and give 0xffffffff. The same holds for 64 on a 64-bit value. The count is wrapped in `w2w::clamped`, unless it is
seen to stay below the width. Where C or the preprocessor reads the shift too, it is left with a warning.
"""

import re
from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.ranges import value_range
from warp2wave.syntax.brackets import enclosing, statement_start
from warp2wave.syntax.expressions import LOOSER_THAN_SUM, operand_ending_at, tokens_until, unbracketed, words
from warp2wave.syntax.tokens import Kind, Token, integer_value

TRIGGERS = ("<<", ">>", "<<=", ">>=")
_ALL_ONES = (2**32 - 1, 2**64 - 1, -1)
_WIDE = re.compile(r"(?i:\d\w*lu?)|long|size_t|u?int64_t|U(?:LLONG|LONG|INT64)_MAX")
_VOTE = re.compile(r"(?:__)?(?:ballot|activemask|match_any|match_all)(?:_sync)?")
_LANE = re.compile(r"(?i)(?<!p)lane")
_ENDS_VALUE = frozenset(";,")


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda or not unit.project.libraries(unit.path):
        return
    for shift in unit.file.occurrences(TRIGGERS):
        if shift.next.text in ("w2w", "W2W_CLAMPED") or not _may_be_on_device(unit, shift):
            continue
        assigns = shift.text.endswith("=")
        count = tokens_until(shift.next, _ENDS_VALUE if assigns else LOOSER_THAN_SUM)
        # A `<` after the count may open a template's arguments.
        if not count or count[-1].next.text == "<" or not _can_reach_width(unit, shift, count):
            continue
        macro, is_on_device = unit.file.macro_of(shift), unit.reaches_device(shift)
        if not is_on_device and not (macro and _LANE.search(" ".join((macro.name, *macro.body)))):
            continue
        if obstacle := _obstacle(unit, shift):
            if is_on_device:
                message = f"this count can reach the value's width, which only NVIDIA GPUs clamp, and {obstacle}"
                yield warning(shift, message, "handle that count separately")
            continue
        brackets = "()" if unbracketed(count) == count else ("", "")
        edits = [insert(count[0].start, unit.wrapper("w2w::clamped") + brackets[0]), insert(count[-1].end, brackets[1])]
        yield Change(shift, [edit for edit in edits if edit.text], "warp2wave/shift.h")


def _may_be_on_device(unit: Unit, token: Token) -> bool:
    """A cheap test, which keeps host code from being evaluated."""
    if not unit.is_translated(token):
        return False
    if token.run is not unit.file.code:
        return unit.file.macro_of(token) is not None
    return bool(unit.in_device_code(token) or unit.holder_of(token))


def _obstacle(unit: Unit, shift: Token) -> str | None:
    if unit.project.is_reached_from_c(unit.path) and not unit.in_device_code(shift):
        return "`w2w::clamped` cannot be used since C reads this file"
    if unit.file.macro_of(shift) and _reaches_condition(unit, shift):
        return "`w2w::clamped` cannot be used since `#if` evaluates this macro"
    if shift.text.endswith("=") and shift.previous.previous.text in (".", "->"):
        return "`w2w::clamped` cannot assign to what may be a bit-field"
    return None


def _reaches_condition(unit: Unit, shift: Token) -> bool:
    """Whether the preprocessor must be able to evaluate the code."""
    uses = ((user.file, use) for user, use in unit.uses_of_holder(shift) if use.previous.text != "undef")
    return any(
        use.run is not file.code and not file.macro_of(use) and not use.is_tested_by_defined for file, use in uses
    )


def _can_reach_width(unit: Unit, shift: Token, count: list[Token]) -> bool:
    """The shapes are `x << (32 - n)`, `x << (lane + 1)`, `(1 << n) - 1`, and all ones shifted either way."""
    left = operand_ending_at(shift.previous)
    if not left or _is_output(left[-1]) or _is_template_argument(left[0]) or _is_ported(unit, count):
        return False
    if left[0].text == "(" and left[0].previous.is_name and _VOTE.fullmatch(left[0].previous.text):
        left = [left[0].previous, *left]
    declared, value, _ = unit.variables.local(left)
    width = 64 if any(_WIDE.fullmatch(token.text) for token in declared or left) else 32
    if _ones(unit, value or left) == 2**64 - 1:
        width = 64
    amount = unbracketed(unit.variables.local(count).value or count)
    whole = unit.constant(amount[:1]) if len(amount) > 2 and amount[1].text == "-" else None
    if whole == 64:
        width = 64
    known = value_range(unit, count) or (value_range(unit, amount) if unit.variables.local(count).is_set_once else None)
    if known and known[0] >= 0 and known[1] < width:
        return False
    if whole in (32, 64):
        return whole == width and not _is_rotation(shift, left)
    if known and known[0] < known[1] == width:
        return True
    is_vote = any(_VOTE.fullmatch(token.text) for token in (value or left))
    counts_lanes = is_vote or any(_LANE.search(token.text) for token in amount)
    if width == 32 and counts_lanes and words(amount[-2:]) in (["+", "1"], ["+", "1u"]):
        return True
    after = count[-1].next
    is_less_one = (after.text, after.next.text) == (")", "-") and integer_value(after.next.next.text) == 1
    if shift.text == "<<" and is_less_one and unit.constant(left) == 1:
        return width == 32 or known is not None  # `(1ull << n) - 1` is the usual way to allow for 32
    return _ones(unit, value or left) is not None


def _ones(unit: Unit, expression: list[Token]) -> int | None:
    value = unit.constant(expression)
    return value if isinstance(value, int) and value in _ALL_ONES else None


def _is_ported(unit: Unit, count: list[Token]) -> bool:
    """Whether the count rests on `w2w::warp_size`, so that an earlier translation has judged it."""
    values = [token for name in count for token in unit.variables.local([name]).value]
    values += [token for name in values for token in unit.variables.local([name]).value]
    return any(
        token.text in ("w2w", "W2W_WARP_SIZE", "w2wWarpSize") and token.next.next.text != "clamped"
        for token in (*count, *values)
    )


def _is_output(left: Token) -> bool:
    return left.kind in (Kind.STRING, Kind.CHARACTER) or left.text in ("cout", "cerr", "clog")


def _is_template_argument(token: Token) -> bool:
    return token.previous.text == "<" or (token.previous.text == "," and enclosing(token).text != "(")


def _is_rotation(shift: Token, value: list[Token]) -> bool:
    """`x << n | x >> (32 - n)` gives x for n = 0 on both kinds of GPU."""
    statement = tokens_until(statement_start(shift), frozenset(";"))
    opposites = (token for token in statement if {token.text, shift.text} == {"<<", ">>"})
    return "|" in words(statement) and any(
        words(operand_ending_at(each.previous)) == words(value) for each in opposites
    )
