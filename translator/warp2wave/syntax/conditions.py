"""Evaluating `#if` conditions when only some macros are known. None stands for "cannot tell"."""

import operator
from collections.abc import Callable, Sequence
from enum import Enum

from warp2wave.syntax.brackets import group_length
from warp2wave.syntax.tokens import integer_value


class MacroState(Enum):
    UNDEFINED = "undefined"
    DEFINED = "defined, with an unknown value"
    UNKNOWN = "unknown"


Macros = Callable[[str], int | MacroState]


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


# Each with its precedence.
OPERATORS: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "|": (3, operator.or_),
    "^": (4, operator.xor),
    "&": (5, operator.and_),
    "==": (6, operator.eq),
    "!=": (6, operator.ne),
    "<": (7, operator.lt),
    ">": (7, operator.gt),
    "<=": (7, operator.le),
    ">=": (7, operator.ge),
    "<<": (8, lambda left, right: left << min(right, 64)),
    ">>": (8, operator.rshift),
    "+": (9, operator.add),
    "-": (9, operator.sub),
    "*": (10, operator.mul),
    "/": (10, _quotient),
    "%": (10, lambda left, right: left - right * _quotient(left, right)),
}
_PREFIXES: dict[str, Callable[[int], int]] = {
    "!": operator.not_,
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
}
_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "true": "1", "false": "0"}


def evaluate(words: Sequence[str], macros: Macros) -> int | None:
    """The value of an integer expression, or None if it is malformed or depends on an unknown macro."""
    reader = _Reader(words, macros)
    try:
        value = reader.expression()
    except (IndexError, ValueError, ArithmeticError, RecursionError):
        return None
    return None if reader.pending else value


def both(left: bool | None, right: bool | None) -> bool | None:
    if left is False or right is False:
        return False
    return left and right


class _Reader:
    def __init__(self, words: Sequence[str], macros: Macros) -> None:
        self.pending = [_SPELLINGS.get(word, word) for word in reversed(words)]
        self.macros = macros

    def expression(self, floor: int = 1) -> int | None:
        left = self._operand()
        while self.pending and self.pending[-1] in OPERATORS and OPERATORS[self.pending[-1]][0] >= floor:
            symbol = self.pending.pop()
            precedence, apply = OPERATORS[symbol]
            right = self.expression(precedence + 1)
            if symbol == "&&" and 0 in (left, right):
                left = 0
            elif symbol == "||" and (left or right):
                left = 1
            else:
                left = None if left is None or right is None else apply(left, right)
        return left

    def _operand(self) -> int | None:
        word = self.pending.pop()
        if word in _PREFIXES:
            value = self._operand()
            return None if value is None else _PREFIXES[word](value)
        if word == "(":
            value = self.expression()
            self._expect(")")
            return value
        if word == "defined":
            bracketed = self._accept("(")
            state = self.macros(self.pending.pop())
            if bracketed:
                self._expect(")")
            return None if state is MacroState.UNKNOWN else state is not MacroState.UNDEFINED
        if word[0].isdigit():
            return integer_value(word)
        if self.pending[-1:] == ["("]:
            del self.pending[-group_length(reversed(self.pending)) :]
            return None
        state = self.macros(word)
        return state if isinstance(state, int) else 0 if state is MacroState.UNDEFINED else None

    def _accept(self, word: str) -> bool:
        return bool(self.pending and self.pending[-1] == word and self.pending.pop())

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            raise ValueError(f"expected {word}")
