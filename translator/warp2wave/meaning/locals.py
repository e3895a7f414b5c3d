"""The values that a local variable can have at one of its uses."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from warp2wave.meaning import intervals
from warp2wave.meaning.changes import LENT, Changes, LocalChange
from warp2wave.meaning.intervals import INT, UNKNOWN, Number, Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.written_types import WrittenTypes, written_before
from warp2wave.syntax.brackets import closing, enclosing
from warp2wave.syntax.expressions import ASSIGNMENTS, MIRRORED, NEGATED, words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.guards import Guard, guards_by_name, rest_of_block
from warp2wave.syntax.operands import UNARY, Construct, Expression, Parser
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import is_declared

_STEPS = {"++": "+=", "--": "-="}
_MOST_CHANGES = _MOST_GUARDS = 40  # beyond these, only the type is known


class _Change(NamedTuple):
    name: Token
    symbol: str
    value: Expression | None  # None for `++` and `--`, and for what is not read
    done: int  # the index of the token with which it takes effect


class Locals:
    def __init__(
        self,
        model: Model,
        parser: Parser,
        types: WrittenTypes,
        changes: Changes,
        evaluate: Callable[[Expression | None], Number],
    ) -> None:
        self._model, self._parser, self._types, self._of = model, parser, types, evaluate
        self._written_changes, self._changes = changes.of, cache(self._find_changes)
        self._guards = cache(partial(guards_by_name, model.file, parser=parser))

    def declared(self, declarator: Token) -> Number:
        """Its type."""
        if "auto" in words(written_before(declarator)) and declarator.next.text == "=":
            return self._of(self._parser.at(declarator.next.next)).of_any_value
        return self._types.of_declarator(declarator)

    def at(self, use: Token, declarator: Token) -> Number:
        number, function = self.declared(declarator), self._model.file.function_of(use)
        if number.sort is Sort.OTHER or not function or (changes := self._changes(declarator, function)) is None:
            return number
        number = self._last_given(use, declarator, changes, number) or self._ever_given(declarator, changes, number)
        for guard in self._guards(function).get(use.text, [])[:_MOST_GUARDS]:
            if declarator.index < guard.condition.first.index and self._holds_at(use, guard, changes):
                number = self._narrowed(number, use.text, guard.condition, guard.is_true)
        return number

    def _holds_at(self, use: Token, guard: Guard, changes: list[_Change]) -> bool:
        first, last = guard.condition.first, guard.condition.last
        if not guard.after.index < use.index <= guard.last.index or not self._is_built_with(first, use):
            return False
        is_changed_by_test = any(first.index <= each.name.index <= last.index for each in changes)
        return not is_changed_by_test and self._lasts(changes, guard.after, use, guard.last)

    def _find_changes(self, declarator: Token, function: Function) -> list[_Change] | None:
        """None if it may change where no assignment shows it."""
        written, changes = words(written_before(declarator)), self._written_changes(declarator)
        is_constant = is_declared(declarator, "const", "constexpr")
        # Another thread, or an earlier call, may change these.
        is_hidden = not is_constant and is_declared(declarator, "static", "__shared__", "volatile", "extern")
        if "&" in written or "&&" in written or is_hidden or len(changes) >= _MOST_CHANGES:
            return None
        if any(each.symbol == LENT or lambda_around(each.name, function).index > declarator.index for each in changes):
            return None
        is_parameter = declarator.index < function.body.index or enclosing(declarator).previous.text == "]"
        if declarator.next.text in ("=", "(", "{") and not is_parameter:
            changes = [LocalChange(declarator, "=", declarator.next.next), *changes]
        found = []
        for name, symbol, first in changes:
            value = None if symbol in _STEPS else self._parser.at(first)
            found.append(_Change(name, _STEPS.get(symbol, symbol), value, (value.last if value else name).index))
        return found

    def _last_given(self, use: Token, declarator: Token, changes: list[_Change], declared: Number) -> Number | None:
        """Where one assignment comes before the use on every path."""
        earlier = [each for each in changes if each.done < use.index]
        if not earlier or not (change := max(earlier, key=lambda each: each.done)).value:
            return None
        is_first = change.name is declarator and enclosing(declarator).text == "{"
        end = closing(enclosing(declarator)) if is_first else rest_of_block(change.name)
        if use.index > end.index or not self._lasts(changes, change.value.last, use, end):
            return None
        if not self._is_built_with(change.name, use):
            return None
        number = self._of(change.value)
        if change.symbol != "=":
            number = intervals.operated(change.symbol[:-1], self._of(self._parser.at(change.name, UNARY)), number)
        return _stored(number, declared)

    def _ever_given(self, declarator: Token, changes: list[_Change], declared: Number) -> Number:
        """All that is assigned, and a counter's first value on the side that it moves away from."""
        is_set = declarator.next.text in ("=", "(", "{", ";") or enclosing(declarator).text == "{"
        given = [_stored(self._of(each.value), declared) for each in changes if each.symbol == "="]
        is_parameter = enclosing(declarator).text == "(" and enclosing(declarator).previous.text != "for"
        function = self._model.file.function_of(declarator)
        if not given or not is_set or is_parameter or (function and declarator.index < function.body.index):
            return declared
        number = intervals.either(given)
        low, high = number.low, number.high
        for change in (each for each in changes if each.symbol != "="):
            step = self._of(change.value) if change.value or change.name.next.text in ASSIGNMENTS else INT.between(1, 1)
            # Only a loop's own test keeps a counter from overflowing.
            is_tested = enclosing(change.name).previous.text == "for" or step.high == 1
            if declared.sort is not Sort.INTEGER or 0 < declared.bits < 32 or step.low < 0:
                return declared
            if change.symbol in (">>=", "/=", "&=", "%=") and low >= 0:
                low = 0
            elif is_tested and (change.symbol == "+=" or (change.symbol in ("<<=", "*=") and low >= 0 < step.low)):
                high = math.inf
            elif is_tested and change.symbol == "-=" and declared.bits and not declared.is_unsigned:
                low = -math.inf
            else:
                return declared
        return number._replace(low=max(low, declared.low), high=min(high, declared.high))

    def _lasts(self, changes: list[_Change], after: Token, use: Token, last: Token) -> bool:
        """Whether no change can come between, by the order of the text or round a loop."""
        places = sorted(each.done for each in changes if after.index < each.done <= last.index)
        if bisect_left(places, use.index):
            return False
        loops = (self._model.file.between(word, after.next, use) for word in ("for", "while", "do"))
        return not places or not (any(loops) or self._model.file.between("goto", after, last))

    def _is_built_with(self, token: Token, use: Token) -> bool:
        file = self._model.file
        return file.arm(token) in file.arm(use).lineage()

    def _narrowed(self, number: Number, name: str, condition: Expression, is_true: bool) -> Number:
        pending = [(condition, is_true)]
        while pending:
            test, holds = pending.pop()
            test = self._parser.unbracketed(test)
            symbol = test.mark.text
            if symbol == "!" or symbol == ("&&" if holds else "||"):
                pending += ((part, holds != (symbol == "!")) for part in test.parts)
            elif test.form is Construct.NAME and test.first.text == name:
                number = intervals.compared(number, "!=" if holds else "==", INT.between(0, 0))
            elif test.form is Construct.BINARY and symbol in MIRRORED:
                symbol = symbol if holds else NEGATED[symbol]
                for (own, other), seen in ((test.parts, symbol), (test.parts[::-1], MIRRORED[symbol])):
                    if own.first is own.last and own.first.text == name:
                        limit = self._of(other)
                        # A NaN fails every comparison, so a failed one says nothing of a float.
                        if holds or intervals.common_type(number, limit).sort is Sort.INTEGER:
                            number = intervals.compared(number, seen, limit)
        return number


def _stored(number: Number, declared: Number) -> Number:
    return number if number.of_any_value == declared != UNKNOWN else intervals.converted(number, declared)
