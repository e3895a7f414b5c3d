"""An enum whose values differ in HIP is used as a number.

`CUBLAS_OP_T` is 1, and `HIPBLAS_OP_T` is 112. Names carry over, but a cast from an integer, an initialiser of zero,
an array index or a sum would mean something else in the port. Choose among the names, with `?:` or a `switch`.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Use
from warp2wave.syntax.brackets import OPENERS, closing
from warp2wave.syntax.tokens import Kind, Token

_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<<", ">>"})
_ORDERINGS = frozenset({"==", "!=", "<=", ">="})


def check(unit: Unit) -> Iterator[Problem]:
    for use in unit.uses():
        if use.row.name in unit.tables.renumbered and (misuse := _misuse(unit, use)):
            message = f"HIP numbers `{use.row.name}` differently, so {misuse}"
            yield warning(use.token, message, "use the enumerators by name, and not by value")


def _misuse(unit: Unit, use: Use) -> str | None:
    token, before, after = use.token, use.token.previous, use.token.next
    if use.row.kind != "types":
        if (before.text, after.text) == ("[", "]"):
            return "this index selects another element"
        is_compared_with_number = (after.text in _ORDERINGS and after.next.kind is Kind.NUMBER) or (
            before.text in _ORDERINGS and before.previous.kind is Kind.NUMBER
        )
        is_operand = before.text in _ARITHMETIC - {"<<"} or after.text in _ARITHMETIC - {"<<"}
        return "this computes another value" if is_operand or is_compared_with_number else None
    if operand := _cast_operand(token):
        last = closing(operand) if operand.text in OPENERS else operand
        words = {each.text for each in (operand, *operand.until(last))}
        is_named = not words.isdisjoint(unit.tables.names) or (words == {"0"} and not _zero_moves(unit, use))
        return None if is_named else "this cast may give another enumerator"
    return "its zero value is another enumerator" if _zero_moves(unit, use) and _is_zeroed(token) else None


def _zero_moves(unit: Unit, use: Use) -> bool:
    return use.row.name in unit.tables.moved_zero


def _cast_operand(type_name: Token) -> Token | None:
    """The first token of what is cast to the type."""
    before, after = type_name.previous, type_name.next
    if (before.previous.text, before.text, after.text) == ("static_cast", "<", ">"):
        return after.next
    if (before.text, after.text) == ("(", ")"):
        is_parameter_list = before.previous.text == ")" or (
            before.previous.is_name and before.previous.text != "return"
        )
        is_value = after.next.kind in (Kind.NAME, Kind.NUMBER) or after.next.text in ("(", "-")
        return after.next if is_value and not is_parameter_list else None
    return after if after.text == "(" and after.next.text not in (")", "*") else None


def _is_zeroed(type_name: Token) -> bool:
    brace = type_name.next.next if type_name.next.is_name else type_name.next
    brace = brace.next if brace.text == "=" else brace
    return brace.text == "{" and brace.next.text == "}" and type_name.previous.text != "->"
