"""What may change a local variable: any use of it that is not shown to be a read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from warp2wave.meaning.intervals import Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.written_types import WrittenTypes, written_before
from warp2wave.syntax.brackets import (
    OPENERS,
    arguments,
    before_template_arguments,
    closing,
    enclosing,
    place_among,
    previous_at_level,
)
from warp2wave.syntax.c_types import FLOATING_FUNCTION
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.expressions import ASSIGNMENTS, STEPS, tokens_until, words
from warp2wave.syntax.functions import lambda_around
from warp2wave.syntax.operands import LEVEL, NAMED_CASTS, Parser
from warp2wave.syntax.tokens import Kind, Token
from warp2wave.syntax.variables import BEFORE_EXPRESSION, declared_type, is_declared

_READ, LENT, _RESULT = "read", "lent", "the macro's result"
_OPERATORS = frozenset(LEVEL) - ASSIGNMENTS - {",", ";", "?"} | {"!", "~"}
_HEADS = frozenset({"if", "while", "for", "switch", "constexpr", "sizeof", "decltype"})
_BEFORE_CHOICE = ASSIGNMENTS | OPENERS | {"", ",", ";", "}", "return"}
_TAKES_VALUES = re.compile(
    r"__\w+|W2W_\w+|u?(?:ll?)?(?:min|max|abs)|printf|assert|atomic[A-Z]\w+|(?:tex|surf)(?:\dD|Cubemap)\w*"
    r"|shfl(?:_up|_down|_xor)?|ballot|mem(?:cpy|set)(?:_async)?|aligned_size_t"
)
_DEEPEST_MACRO = 8


class LocalChange(NamedTuple):
    name: Token
    symbol: str  # an assignment or a step, or LENT where the value may change at any later time
    value: Token  # the first of what is assigned


class Changes:
    def __init__(self, model: Model, parser: Parser, types: WrittenTypes) -> None:
        self._model, self._parser, self._types = model, parser, types
        self.of, self._changing_macros = cache(self._find), cache(self._find_changing_macros)
        self._in_macro = cache(self._find_in_macro)

    def last_value(self, name: Token) -> list[Token]:
        """What the text last assigns to the variable before that use."""
        declarator = self._model.variables.declarator(name)
        if not declarator:
            return []
        starts = [declarator.next.next] * (declarator.next.text in ("=", "{"))
        starts += [each.value for each in self.of(declarator) if each.symbol == "="]
        values = (tokens_until(start, frozenset(";,")) for start in reversed(starts))
        return next((value for value in values if value and value[-1].index < name.index), [])

    def _find(self, declarator: Token) -> list[LocalChange]:
        """After its declaration."""
        model, kind = self._model, declared_type(declarator)
        is_array = declarator.next.text == "["
        is_pointer = bool(kind and kind.indirections) and not is_array
        if not is_pointer and is_declared(declarator, "const", "constexpr"):
            return []
        last, found = model.variables.end_of_scope(declarator), []
        for use in model.file.between(declarator.text, declarator.next, last):
            if model.variables.declarator(use) is declarator:
                is_decayed = is_array and use.next.text != "["
                symbol, value = (LENT, use) if is_decayed else self._judged(use, 0, is_pointer)
                found += [LocalChange(use, symbol, value)] * (symbol != _READ)
        hiding = (model.file.between(macro, declarator, last) for macro in self._changing_macros(declarator.text))
        return found + [LocalChange(use, LENT, use) for uses in hiding for use in uses]

    def _find_changing_macros(self, name: str) -> set[str]:
        """Those whose bodies spell the variable and may change it, and those that use them."""
        visible, found = self._model.visible, set[str]()
        macros = filter(self._model.index.macros.__contains__, visible.users_of(name))
        pending = [macro for macro in macros if self._in_macro(macro, name, 0) != _READ]
        while pending:
            if (macro := pending.pop()) not in found and visible.macros(macro):
                found.add(macro)
                pending += visible.users_of(macro)
        return found

    def _find_in_macro(self, name: str, variable: str | int, depth: int) -> str:
        """What a macro does with a name of its user's, or with the argument at that place."""
        if depth > _DEEPEST_MACRO:
            return LENT
        symbols = {self._judged(use, depth + 1)[0] for use in self._uses_in_macro(name, variable)} - {_READ}
        return _READ if not symbols else _RESULT if symbols == {_RESULT} else LENT

    def _uses_in_macro(self, name: str, variable: str | int) -> Iterator[Token]:
        model = self._model
        for placed in model.index.macros.get(name, ()):
            parameters = placed.item.parameters or ()
            if placed.path in model.visible.paths and not placed.is_dead and variable not in parameters:
                names = [variable] if isinstance(variable, str) else [*parameters[variable:][:1], "__VA_ARGS__"]
                body = macro_body(model.project.read(placed.path).directive_at(placed.item.start))
                yield from (each for each in body if each.text in names and each.previous.text not in (".", "->", "#"))

    def _judged(self, use: Token, depth: int, is_pointer: bool = False) -> tuple[str, Token]:
        """It goes outwards, as long as the expression may still stand for the variable or a part of it."""
        first = last = use
        is_whole, start = True, _body_start(use)
        while first and last:
            before, after = first.previous.text * (first.index != start), last.next.text
            if after == "->" or (is_pointer and after == "["):
                return _READ, use
            if after in (".", "["):
                last, is_whole = last.next.next if after == "." else closing(last.next), False
            elif after in STEPS or before in STEPS or (after in ASSIGNMENTS and before != "*"):
                return (before if before in STEPS else after) if is_whole else LENT, last.next.next
            elif (
                after == "("
                or (before == "&" and not self._ends_operand(first.previous.previous))
                or (before == ")" and first.previous.previous.text in ("&", "&&"))
            ):
                return LENT, use
            elif before in _OPERATORS or after in _OPERATORS or after == "?":
                return _READ, use
            elif before in ("?", ":"):
                (first, last), is_whole = _choice_around(first, last, start), False
            elif before in ("(", "{", ",") and after in (")", "}", ","):
                opener = enclosing(first)
                is_group = opener.text == "(" and (opener.index == start or self._is_group(opener))
                symbol = (_RESULT if after == ")" else _READ) if is_group else self._handed(first, opener, depth)
                if symbol != _RESULT:
                    return symbol, use
                is_whole &= is_group and before == "("
                first, last = opener if is_group else opener.previous, closing(opener)
            elif not before and not after:
                return _RESULT, use
            else:
                return LENT if self._is_bound(first) else _READ, use
        return LENT, use

    def _ends_operand(self, token: Token) -> bool:
        if token.text == ")":
            inside = words(enclosing(token).until(token))
            return len(inside) > 1 and not self._parser.is_cast(enclosing(token))
        return token.text == "]" or (token.kind is not Kind.SYMBOL and token.text not in BEFORE_EXPRESSION)

    def _is_group(self, opener: Token) -> bool:
        before = opener.previous
        if before.text == ")":
            return enclosing(before).previous.text in _HEADS or self._parser.is_cast(enclosing(before))
        if before.text in (">", ">>"):
            name = before_template_arguments(before)
            return name is before or self._parser.template_closer(name) is not before
        return before.text in BEFORE_EXPRESSION or (before.kind is Kind.SYMBOL and before.text not in ("]", "}"))

    def _is_bound(self, first: Token) -> bool:
        """Whether it starts the value of a reference, or of a class that may keep one."""
        before, function = first.previous, self._model.file.function_of(first)
        if before.text == "return":
            return bool(function and lambda_around(first, function).previous.text == "&")
        name = before.previous
        if before.text != "=":
            return False
        if name.text == "]":  # a structured binding
            return enclosing(name).previous.text in ("&", "&&")
        is_designated = name.previous.text == "." and name.previous.previous.text in ("{", ",")
        kind = declared_type(name)
        return is_designated or self._is_reference(name) or bool(kind and self._types.takes_reference(kind.name))

    def _is_reference(self, name: Token) -> bool:
        if name.previous.text in ("&", "&&"):
            return not is_declared(name, "const")
        is_deduced = name.previous.text == ")" and name.previous.previous.text == "auto"
        aliased = self._model.visible.aliased(name.previous.text) if name.previous.is_name else []
        return is_deduced or any(target[-1:] == ["&"] for target in aliased)

    def _handed(self, first: Token, opener: Token, depth: int) -> str:
        """What becomes of a whole argument, or of an element in braces."""
        while opener.text == "{" and opener.previous.text in ("{", ",") and enclosing(opener).text == "{":
            opener = enclosing(opener)
        callee = before_template_arguments(opener.previous)
        if opener.text == "[" or callee.text in _HEADS:
            return _READ
        if opener.text == "(" and self._model.visible.macros(callee.text):
            at = place_among(arguments(opener) or (), first)
            return self._in_macro(callee.text, at, depth)
        return _READ if self._takes_values(callee, opener) else LENT

    def _takes_values(self, callee: Token, opener: Token) -> bool:
        types = self._types
        if callee.kind is Kind.STRING:  # an operand of asm
            return "=" not in callee.text and "+" not in callee.text
        if callee.text in NAMED_CASTS:
            return opener.previous.previous.text not in ("&", "&&")
        if callee.text == ")":
            return enclosing(callee).previous.text.startswith("W2W_")
        callee = callee.previous if callee.text == "=" else callee
        while callee.text == "]" and opener.text == "{":
            callee = enclosing(callee).previous
        if not callee.is_name:
            return False
        if callee.previous.text != "::" and declared_type(callee):
            written = words(written_before(callee)) or ["int"]
            return not self._is_reference(callee) and (written == ["auto"] or self._holds_values(written, opener))
        if declarator := self._model.variables.declarator(callee):
            captures = declarator.next.next
            parameters = arguments(closing(captures).next) if captures.text == "[" else None
            return parameters is not None and not any(
                each.text in ("&", "&&") and not is_declared(each, "const") for one in parameters for each in one
            )
        name = callee.text
        if self._holds_values([name], opener):
            return True
        if opener.text == "{" or types.takes_reference(name):
            return False
        is_known = takes_values(name) or types.taken(name)
        return bool(is_known or callee.previous.previous.text == "w2w" or types.parameter_lists(name))

    def _holds_values(self, written: list[str], opener: Token) -> bool:
        kind = self._types.spelled(written)
        if kind.sort is not Sort.OTHER or kind.element:
            return kind.sort is not Sort.UNKNOWN and (kind.sort is not Sort.DEPENDENT or opener.text == "(")
        return not self._types.takes_reference(kind.type_name) and not self._types.may_refer(kind.type_name)


def takes_values(name: str) -> bool:
    """Whether it is a function of the toolkit's that changes no argument."""
    return bool(_TAKES_VALUES.fullmatch(name) or FLOATING_FUNCTION.fullmatch(name))


def _body_start(token: Token) -> int:
    """The index at which the body of the macro that holds it starts, or -1."""
    if token.run[0].text != "#" or len(token.run) < 4:
        return -1
    opener = token.run[3]
    return closing(opener).index + 1 if opener.text == "(" and opener.start == opener.previous.end else 3


def _choice_around(first: Token, last: Token, start: int) -> tuple[Token, Token]:
    while first and first.index != start and first.previous.text not in _BEFORE_CHOICE:
        first = previous_at_level(first)
    return first, [last, *tokens_until(last.next, frozenset(";,"))][-1]
