"""Declarations of variables, as far as tokens tell. libclang sees only one arm of an `#if`, and no macro's body."""

from bisect import bisect_right
from functools import cache
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from warp2wave.syntax.brackets import closing, enclosing, statement_start, top_level
from warp2wave.syntax.control import HEADED, statement_end
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, is_attribute
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import NO_TOKEN, Token

DECORATIONS = frozenset({"const", "volatile", "&", "&&", "*", "__restrict__", "__restrict", "__shared__"})
BEFORE_EXPRESSION = frozenset({"return", "else", "do", "case", "throw", "sizeof", "delete", "using"})
_BEFORE_TYPE = frozenset({"", ";", "{", "}", "(", ",", "::", ">"})
_AFTER_DECLARATOR = frozenset("=;,()[{:>")
_START = attrgetter("start")


class DeclaredType(NamedTuple):
    """A type as a declaration writes it."""

    name: str
    indirections: int = 0


class Variables:
    def __init__(self, file: LexedFile) -> None:
        self._file = file
        self.declarators = cache(self._find_declarators)

    def declarator(self, name: Token) -> Token:
        """Of the parameter or local variable that the name means, or NO_TOKEN."""
        function = self._file.function_at(name.start)
        if not function or name.previous.text in (".", "->", "::"):
            return NO_TOKEN
        declared = self.declarators(name.text, function)
        nearest_first = map(declared.__getitem__, reversed(range(bisect_right(declared, name.start, key=_START))))
        return next((each for each in nearest_first if name.start < _end_of_scope(each, function).end), NO_TOKEN)

    def is_run_time(self, name: Token) -> bool:
        """Whether it is a function's parameter, or a local that is not constant."""
        declarator, function = self.declarator(name), self._file.function_at(name.start)
        if not (declarator and function) or declarator.start < function.parameters.start:
            return False
        return declarator.start < function.body.start or not is_constant(declarator)

    def end_of_scope(self, declarator: Token) -> Token:
        function = self._file.function_at(declarator.start)
        return _end_of_scope(declarator, function) if function else declarator

    def _find_declarators(self, name: str, function: Function | None) -> list[Token]:
        """In that function, or else outside all."""
        if function:
            uses = self._file.between(name, function.first, function.last)
            return [use for use in uses if _is_declarator(use) and not _is_operand(use, function)]
        outer = (token for token in self._file.names.get(name, ()) if not self._file.function_at(token.start))
        return [t for t in outer if t.run is self._file.code and _is_declarator(t) and enclosing(t).text != "("]


def is_constant(declarator: Token) -> bool:
    return not {"const", "constexpr"}.isdisjoint(words(statement_start(declarator).through(declarator)))


def is_declared(declarator: Token, *specifiers: str) -> bool:
    """Whether one of the words stands in its own declaration, and not in that of another parameter."""
    stops = ("", ";", "{", "}", "(", *("," if enclosing(declarator).text == "(" else ()))
    token = declarator.previous
    while token.text not in stops and token.text not in specifiers:
        token = (enclosing(token) if token.text == ")" else token).previous  # as of `__align__(16)`
    return token.text in specifiers


def _is_operand(name: Token, function: Function) -> bool:
    """As `mask` is in `(x & mask)`, which reads like a declaration."""
    opener = enclosing(name)
    if name.index < function.body.index or opener.text == "{" or name.next.text in ("=", ":"):
        return False
    heads_body = closing(opener).next.text in ("{", "const") and opener.previous.text not in ("if", "while", "switch")
    return name.previous.text in ("&", "&&", "*") and opener.previous.text != "]" and not heads_body


def _end_of_scope(declarator: Token, function: Function) -> Token:
    bracket = enclosing(declarator) if declarator.start > function.body.start else function.body
    if bracket.text == "(" and bracket.previous.text in HEADED and (last := statement_end(bracket.previous)):
        return last
    if bracket.text == "(":  # of a lambda
        bracket = closing(bracket).next if closing(bracket).next.text == "{" else enclosing(bracket)
    return closing(bracket) or function.last


def type_before(name: Token) -> DeclaredType | None:
    """The type, if `name` is the first declarator of a declaration."""
    if not name.is_name:
        return None
    token, indirections = name.previous, 0
    while token.text in DECORATIONS:
        indirections += token.text == "*"
        token = token.previous
    if token.text in (">", ">>") and token.end == token.previous.end + len(token.text):  # a template, not a comparison
        return DeclaredType(token.text, indirections)
    is_type = token.is_name and token.text not in BEFORE_EXPRESSION
    is_product = indirections and not token.previous.is_name and token.previous.text not in _BEFORE_TYPE
    return DeclaredType(token.text, indirections) if is_type and not is_product else None


def _is_declarator(name: Token) -> bool:
    return name.next.text in _AFTER_DECLARATOR and declared_type(name) is not None


def declared_type(name: Token) -> DeclaredType | None:
    written = type_before(name)
    if written is None and name.previous.text == "," and enclosing(name).text in ("{", ""):  # as in `dim3 a, b`
        stops = (each for each in top_level(statement_start(name)) if each.text in _AFTER_DECLARATOR)
        first = type_before(next((each for each in stops if not is_attribute(each.previous.text)), NO_TOKEN).previous)
        written = DeclaredType(first.name) if first else None
    token = name.next
    while written and token.text == "[":
        written, token = DeclaredType(written.name, written.indirections + 1), closing(token).next
    return written


def declared_after(qualifier: Token) -> list[str]:
    """The variables of the declaration that it stands in. A function's has none."""
    names: list[str] = []
    for token in takewhile(lambda each: each.text not in ";}", top_level(qualifier)):
        if token.text == "{" and not names:
            break
        names += [token.text] * (token.is_name and token.next.text in "[;,=" and token.previous.text not in "=)")
    return names
