"""The range of a small integer expression, such as a lane number."""

from functools import partial

from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import last_before
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.expressions import LOOSER_THAN_SUM, operand_ending_at, unbracketed, words
from warp2wave.syntax.tokens import Token

Range = tuple[int, int]  # both ends are included

# For each operator that limits a value, those that would take its result as their operand.
_OUTER_OPERATORS = {"&": LOOSER_THAN_SUM - {"<<", ">>"}, "%": LOOSER_THAN_SUM | {"+", "-", "%"}}


def value_range(model: Model, expression: list[Token]) -> Range | None:
    """Known for a constant, for `x & constant` and `x % constant`, and for simple arithmetic on one local of those."""
    if direct := _direct_range(model, expression):
        return direct
    ranges = {}
    for token in expression:
        local = model.variables.local([token])
        if token.is_name and (found := _direct_range(model, local.value if local.is_set_once else [token])):
            ranges[token.text] = found
    if sum(low != high for low, high in ranges.values()) > 1:
        return None

    def at_end(end: int, name: str) -> int | MacroState:
        return ranges[name][end] if name in ranges else MacroState.UNKNOWN

    first, second = (evaluate(words(expression), partial(at_end, end)) for end in (0, 1))
    return None if first is None or second is None else (min(first, second), max(first, second))


def _direct_range(model: Model, expression: list[Token]) -> Range | None:
    tokens = unbracketed(expression)
    if not tokens:
        return None
    if isinstance(value := model.constant(tokens), int):
        return value, value
    limit = operand_ending_at(tokens[-1]) or tokens
    operator = limit[0].previous
    outer = _OUTER_OPERATORS.get(operator.text)
    if outer is None or operator.index <= tokens[0].index or last_before(tokens[0], outer) is not operator.previous:
        return None
    value = model.constant(limit)
    return (0, value - (operator.text == "%")) if isinstance(value, int) and value > 0 else None
