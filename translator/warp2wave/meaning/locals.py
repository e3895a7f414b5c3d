"""The values that a local variable can have at one of its uses."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from warp2wave.meaning import intervals
from warp2wave.meaning.intervals import INT, UNKNOWN, Number, Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.written_types import WrittenTypes, written_before
from warp2wave.syntax.brackets import closing, enclosing
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.guards import Guard, guards_by_name, rest_of_block
from warp2wave.syntax.operands import ASSIGNMENTS, UNARY, Form, Operand, Parser
from warp2wave.syntax.tokens import Kind, Token
from warp2wave.syntax.variables import is_declared

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_STEPS = {"++": "+=", "--": "-="}
_MOST_CHANGES = _MOST_GUARDS = 40  # beyond these, only the type is known


class _Change(NamedTuple):
    name: Token
    symbol: str
    value: Operand | None  # None for `++` and `--`, and for what is not read
    done: int  # the index of the token with which it takes effect


class Locals:
    def __init__(
        self, model: Model, parser: Parser, types: WrittenTypes, evaluate: Callable[[Operand | None], Number]
    ) -> None:
        self._model, self._parser, self._types, self._of = model, parser, types, evaluate
        self._changes = cache(self._find_changes)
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
        model, found = self._model, []
        written = words(written_before(declarator))
        is_constant = "const" in written or is_declared(declarator, "const", "constexpr")
        if "&" in written or "&&" in written or (not is_constant and self._is_hidden(declarator)):
            return None
        for use in model.file.between(declarator.text, declarator, function.last):
            if use is not declarator and (is_constant or model.variables.declarator(use) is not declarator):
                continue
            first = last = use
            while (first.previous.text, last.next.text) == ("(", ")") and not _is_call(first.previous):
                first, last = first.previous, last.next
            before, after = first.previous.text, last.next.text
            is_change = after in ASSIGNMENTS or after in _STEPS or before in _STEPS
            if is_change and lambda_around(use, function).index > declarator.index:
                return None
            if after in ASSIGNMENTS or (use is declarator and after in ("(", "{")):
                value = self._parser.at(last.next.next)
                symbol = after if after in ASSIGNMENTS else "="
                found.append(_Change(use, symbol, value, (value.last if value else use).index))
            elif step := _STEPS.get(after) or _STEPS.get(before):
                found.append(_Change(use, step, None, use.index))
            elif use is not declarator and self._escapes(first, last):
                return None
        if declarator.index < function.body.index or enclosing(declarator).previous.text == "]":
            found = [each for each in found if each.name is not declarator]  # a default argument
        return found if len(found) <= _MOST_CHANGES else None

    def _is_hidden(self, declarator: Token) -> bool:
        """Whether another thread, an earlier call or a macro may change it."""
        model, name = self._model, declarator.text
        macros = (macro for user in model.visible.users_of(name) for macro in model.visible.macros(user))
        return is_declared(declarator, "static", "__shared__", "volatile", "extern") or any(
            name not in (macro.parameters or ()) and _assigns(macro.body, name) for macro in macros
        )

    def _escapes(self, first: Token, last: Token) -> bool:
        before, visible = first.previous, self._model.visible
        if before.text == "&":
            return not (before.previous.text == "]" or before.previous.kind is not Kind.SYMBOL)
        if before.text == "=":
            return before.previous.previous.text in ("&", "&&")
        opener = enclosing(first)
        if before.text not in ("(", ",") or last.next.text not in (")", ",") or not _is_call(opener):
            return False
        callee = opener.previous
        if callee.kind is Kind.STRING:  # an operand of asm
            return "=" in callee.text or "+" in callee.text
        if macros := visible.macros(callee.text):
            return not all(self._only_reads(macro.body) for macro in macros)
        if not callee.is_name or self._model.variables.declarator(callee):
            return True
        return self._types.takes_reference(callee.text)

    def _only_reads(self, body: tuple[str, ...]) -> bool:
        names = [word for word, after in pairwise(body) if after == "(" and word.isidentifier()]
        is_plain = ASSIGNMENTS.isdisjoint(body) and {"++", "--", "asm", "__asm__"}.isdisjoint(body)
        return is_plain and not any(
            self._model.visible.macros(name) or self._types.takes_reference(name) for name in names
        )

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

    def _narrowed(self, number: Number, name: str, condition: Operand, is_true: bool) -> Number:
        pending = [(condition, is_true)]
        while pending:
            test, holds = pending.pop()
            test = self._parser.unbracketed(test)
            symbol = test.mark.text
            if symbol == "!" or symbol == ("&&" if holds else "||"):
                pending += ((part, holds != (symbol == "!")) for part in test.parts)
            elif test.form is Form.NAME and test.first.text == name:
                number = intervals.compared(number, "!=" if holds else "==", INT.between(0, 0))
            elif test.form is Form.BINARY and symbol in _MIRRORED:
                symbol = symbol if holds else _NEGATED[symbol]
                for (own, other), seen in ((test.parts, symbol), (test.parts[::-1], _MIRRORED[symbol])):
                    if own.first is own.last and own.first.text == name:
                        limit = self._of(other)
                        # A NaN fails every comparison, so a failed one says nothing of a float.
                        if holds or intervals.common_type(number, limit).sort is Sort.INTEGER:
                            number = intervals.compared(number, seen, limit)
        return number


def _stored(number: Number, declared: Number) -> Number:
    return number if number.of_any_value == declared != UNKNOWN else intervals.converted(number, declared)


def _is_call(opener: Token) -> bool:
    before = opener.previous
    is_callee = before.kind is not Kind.SYMBOL or before.text in ("]", ">")
    return opener.text == "(" and is_callee and before.text not in ("if", "while", "for", "switch", "return", "sizeof")


def _assigns(body: tuple[str, ...], name: str) -> bool:
    """Or may: it names the variable, and changes something."""
    return name in body and not (ASSIGNMENTS | {"++", "--", "asm"}).isdisjoint(body)
