"""A shift's count may reach the width of the value.

`0xffffffff >> (32 - lane)` is 0 for lane 0 on NVIDIA GPUs, which clamp the count. AMD GPUs take its low five bits,
and give 0xffffffff. In device code the count is wrapped in `w2w::clamping`, unless it is shown to stay below the
width. The setting `clamp-shifts = false` turns this off. Where no helper can stand, the shift gets a warning.
"""

from collections.abc import Iterator
from itertools import islice

from warp2wave.core.edits import COPIED, Copy, Edit, wrap
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.intervals import Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.passes.wrapping import is_cut_by_macro, is_evaluated_at_run_time, is_wrapped, wrapped
from warp2wave.syntax.brackets import CLOSERS, OPENERS, enclosing
from warp2wave.syntax.expressions import ASSIGNMENTS, CHANGING, words
from warp2wave.syntax.operands import ASSIGNMENT, LEVEL, SUM, Construct, Expression
from warp2wave.syntax.tokens import Kind, Token

_SHIFTS = ("<<", ">>", "<<=", ">>=")
_HEADER = "warp2wave/shift.h"
_OF_STREAMS = frozenset({"cout", "cerr", "clog", "cin", "endl", "flush"})
_DEEPEST_MACRO = 4
_FARTHEST = 200  # tokens of an expression's own level


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.project.tree.settings.clamp_shifts:
        return
    chevrons = {token for launch in unit.file.launches for token in (*launch.opener, *launch.closer)}
    aliases = unit.project.remember(_aliases, lambda: _aliases(unit))
    for shift in unit.tokens(*_SHIFTS, *aliases):
        if shift in chevrons or is_wrapped(shift.next) or not unit.device_code.may_hold(shift):
            continue
        if _is_argument(unit, shift):
            if unit.device_code.holds(shift):
                yield _unclamped(shift, "a macro is given the operator")
        elif not _is_shift(unit, shift) or not is_evaluated_at_run_time(shift):
            continue
        elif "..." in (shift.previous.text, shift.next.text):
            if shift.previous.previous.text != shift.text and unit.device_code.holds(shift):
                yield _unclamped(shift, "no helper can stand in a fold expression")
        elif shift.text in _SHIFTS:
            yield from _clamped(unit, shift, {shift.text})
        elif symbols := {" ".join(macro.body) for macro in unit.visible.macros(shift.text)}:
            yield from _clamped(unit, shift, symbols) if not symbols.isdisjoint(_SHIFTS) else ()


def _aliases(unit: Unit) -> list[str]:
    """The macros that stand for a shift's operator."""
    macros = (placed.item for definitions in unit.index.macros.values() for placed in definitions)
    return sorted({each.name for each in macros if each.parameters is None and " ".join(each.body) in _SHIFTS})


def _is_argument(unit: Unit, shift: Token) -> bool:
    is_alone = shift.previous.text in ("(", ",") and shift.next.text in (",", ")")
    return is_alone and enclosing(shift).previous.text in unit.index.macros


def _unclamped(shift: Token, obstacle: str) -> Problem:
    message = f"this count may reach the value's width, which only NVIDIA GPUs clamp, and {obstacle}"
    return warning(shift, message, "handle that count separately")


def _clamped(unit: Unit, shift: Token, symbols: set[str]) -> Iterator[Change | Problem]:
    """`symbols` are what the token may stand for."""
    reader, assigns = ranges(unit), not symbols.isdisjoint(ASSIGNMENTS)
    level = ASSIGNMENT if assigns else SUM
    count, left = reader.parser.at(shift.next, level), reader.parser.before(shift, SUM)
    places = reader.of(count)
    if places.is_within(0, 31) or places.sort is Sort.FLOATING:
        return
    shifted = reader.of(left)
    if shifted.sort is Sort.OTHER or not unit.device_code.holds(shift):
        return
    if places.sort is Sort.OTHER and shifted.sort not in (Sort.INTEGER, Sort.DEPENDENT):
        return
    # A narrow bit-field is promoted to `int`, which an overloaded operator cannot see.
    field = left if reader.is_bit_field(left) else None
    if not field and places.is_within(0, shifted.bits - 1):
        return
    if not count:
        obstacle = "it could not be read"
    elif not symbols.issubset(_SHIFTS):
        obstacle = "this macro stands for another operator too"
    elif is_cut_by_macro(unit, count, level):
        obstacle = "a macro in it lacks brackets"
    elif unit.file.macro_of(shift) and _reaches_condition(unit, shift):
        obstacle = "`#if` evaluates this macro, so no helper can stand in it"
    else:
        is_rotation = left and _is_rotation(unit, left, count)
        change = wrapped(unit, count, "w2w::rotating" if is_rotation else "w2w::clamping", _HEADER)
        if not field:
            yield change
            return
        if _is_one_number(unit, field) and not (assigns and (shift.is_name or _may_have_effects(unit, field))):
            copy = Copy(field.first.start, field.last.end)
            spelled_out = Edit(shift.start, shift.end, f"= (+{COPIED}) {shift.text[:-1]}", copy=copy)
            promoted = [spelled_out] if assigns else wrap(field.first, field.last, "(+", ")")
            yield Change(shift, [*promoted, *change.edits], change.include)
            return
        obstacle = "no helper can take this bit-field"
    yield _unclamped(shift, obstacle)


def _is_one_number(unit: Unit, operand: Expression) -> bool:
    """In every use of the macro that holds it."""
    given = ((ranges(user), tokens) for user, tokens in _arguments(unit, operand) if tokens)
    is_class = any(reader.of(reader.parser.at(tokens[0])).sort is Sort.OTHER for reader, tokens in given)
    is_name = ranges(unit).parser.unbracketed(operand).form is Construct.NAME
    return not (is_class and is_name) and not is_cut_by_macro(unit, operand, SUM)


def _may_have_effects(unit: Model, operand: Expression, depth: int = 0) -> bool:
    """Whether evaluating it twice may differ, in any use of the macro that holds it."""
    if depth > _DEEPEST_MACRO or operand.may_have_effects:
        return True
    if not CHANGING.isdisjoint(unit.words_of(operand.tokens)):
        return True
    given = ((user, ranges(user).parser.at(tokens[0])) for user, tokens in _arguments(unit, operand) if tokens)
    return any(not each or _may_have_effects(user, each, depth + 1) for user, each in given)


def _arguments(unit: Model, operand: Expression) -> Iterator[tuple[Model, list[Token]]]:
    for token in operand.tokens:
        yield from ranges(unit).arguments_for(token) or ()


def _is_shift(unit: Unit, shift: Token) -> bool:
    """And not output, an operator's name, or the end of two lists of template arguments."""
    parser, before, after = ranges(unit).parser, shift.previous, shift.next
    if before.text in ("operator", "<", "<<", ">", ">>", *OPENERS, ",") or after.text in ("", ";", ",", ">", *CLOSERS):
        return False
    if unit.file.macro_of(shift) and before.index <= 2:
        return False
    earlier = list(islice(_own_level(shift), _FARTHEST))
    if any(token.text in _OF_STREAMS or token.kind is Kind.STRING for token in (*earlier[:20], after, after.next.next)):
        return False
    if shift.text != ">>":
        return True
    depth = 0
    for token in earlier:
        if token.text == "<" and token.previous.is_name and not parser.is_variable(token.previous):
            depth += 1
        depth -= {">": 1, ">>": 2 * (not _is_plain_shift(token))}.get(token.text, 0)
        if depth >= 2:
            return False
    return True


def _is_plain_shift(token: Token) -> bool:
    return token.next.kind is Kind.NUMBER


def _own_level(token: Token) -> Iterator[Token]:
    """The tokens before it in its statement, nearest first, without what brackets hold."""
    while (token := token.previous) and token.text not in (";", "}", *OPENERS):
        yield token
        token = enclosing(token) if token.text in CLOSERS else token


def _reaches_condition(unit: Unit, shift: Token) -> bool:
    """Whether the preprocessor must be able to evaluate the code."""
    uses = ((user.file, use) for user, use in unit.uses_of_holder(shift) if use.previous.text != "undef")
    return any(
        use.run is not file.code and not file.macro_of(use) and not use.is_tested_by_defined for file, use in uses
    )


def _is_rotation(unit: Unit, left: Expression, count: Expression) -> bool:
    """Whether it is a half of `x << n | x >> (32 - n)`."""
    parser, shift = ranges(unit).parser, left.last.next
    first, last = left.first, count.last
    while (first.previous.text, last.next.text) == ("(", ")"):
        first, last = first.previous, last.next
    others = (
        parser.before(first.previous, LEVEL["^"]) if first.previous.text == "|" else None,
        parser.at(last.next.next, LEVEL["^"]) if last.next.text == "|" else None,
    )

    def plain(operand: Expression) -> list[str]:
        return [word for word in words(operand.tokens) if word not in "()"]

    def is_rest(own: Expression, other: Expression) -> bool:
        rest = parser.unbracketed(own)
        is_difference = rest.form is Construct.BINARY and rest.mark.text == "-" and plain(rest.parts[1]) == plain(other)
        return is_difference and ("sizeof" in plain(rest.parts[0]) or ranges(unit).of(rest.parts[0]).low in (32, 64))

    return any(
        {other.mark.text, shift.text} == {"<<", ">>"}
        and plain(other.parts[0]) == plain(left)
        and (is_rest(other.parts[1], count) or is_rest(count, other.parts[1]))
        for other in map(parser.unbracketed, filter(None, others))
    )
