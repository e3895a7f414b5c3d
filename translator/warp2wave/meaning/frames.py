"""The bytes of a function's local arrays and objects. They are read from tokens, which spares libclang a parse."""

from collections.abc import Iterator
from functools import cache, cached_property
from math import prod
from typing import NamedTuple

from warp2wave.meaning.constants import value_of
from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import (
    after_template_arguments,
    arguments,
    before_template_arguments,
    closing,
    enclosing,
    inside_of,
    last_before,
    split,
    statement_start,
)
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.expressions import tokens_until, unbracketed, words
from warp2wave.syntax.functions import CLASS_KEYS, Function, class_name
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.variables import declared_type, is_constant

_ELSEWHERE = frozenset({"__shared__", "static", "extern", "typedef", "using", "constexpr", "new"})
_ANGLES = {"<": 1, "(": 1, ">": -1, ")": -1}
_LARGE = 4096
_OPERATORS = frozenset({*"+-*/%?", "<<"})
_DEEPEST = 4  # classes within classes


class Storage(NamedTuple):
    name: Token
    size: int  # with 4 for a type that is not known
    is_known: bool


def frames_in(model: Model) -> "Frames":
    return model.remember(Frames, lambda: Frames(model))


class Frames:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._constants: dict[Token | str, int | None] = {}
        self._class_sizes = cache(self._find_class_sizes)

    def large(self, function: Function) -> Iterator[Storage]:
        """Its arrays, and its objects too where the file has a large number."""
        if self._is_large:
            return self.variables(function)
        brackets = self._model.file.between("[", function.body, function.last)
        return self._stored(bracket.previous for bracket in brackets)

    def variables(self, function: Function) -> Iterator[Storage]:
        return self._stored(t for t in function.body.until(function.last) if t.next.text in "[;,=({")

    def by_arguments(self, variable: Token) -> int:
        """A guess for an instance of a template, such as `array<float, 64>`: as many elements as its numbers give."""
        if variable.previous.text != ">":
            return 0
        given = split(before_template_arguments(variable.previous).next.until(variable.previous), ",", _ANGLES)
        element = max((self._type_size(each[-1], each[-1].text, 0) or 0 for each in given if each), default=0)
        return (element or 8) * prod(self.value(each) or 1 for each in given)

    def _stored(self, names: Iterator[Token], depth: int = 0) -> Iterator[Storage]:
        for name in names:
            if not name.is_name or enclosing(name).text != "{" or not (kind := declared_type(name)):
                continue
            if not _ELSEWHERE.isdisjoint(self._model.words_of(statement_start(name).through(name))):
                continue
            extents, opener = [], name.next
            while opener.text == "[":
                listed = arguments(opener.next.next.next) if opener.next.next.next.text == "{" else None
                extents.append(self.value(inside_of(opener)) or (listed and len(listed)) or None)
                opener = closing(opener).next
            if kind.indirections > len(extents) or name.previous.text == "&":
                size: int | None = 8
            else:
                size = self._type_size(name, kind.name, depth)
            yield Storage(name, (size or 4) * prod(each or 1 for each in extents), None not in extents)

    def _type_size(self, declarator: Token, name: str, depth: int) -> int | None:
        if name in (">", ">>"):
            name = before_template_arguments(declarator.previous).text
        return size_of(name) or max(self._class_sizes(name, depth + 1) if depth < _DEEPEST else (), default=None)

    def size_of_type(self, name: str) -> int | None:
        """Of the largest class of that name, without its padding."""
        return size_of(name) or max(self._class_sizes(name, 1), default=None)

    def least_size(self, name: str) -> int:
        """Of the smallest class of that name, or 0."""
        return min(self._class_sizes(name, 1), default=0)

    def _find_class_sizes(self, name: str, depth: int) -> list[int]:
        visible = self._model.visible
        if (macro := visible.macro(name)) and macro.body:
            return [size_of(" ".join(macro.body)) or 0]
        sizes = [size_of(" ".join(each)) or 0 for each in visible.aliased(name)]
        for path, token in [] if visible.is_common(name) else visible.outer_uses(name):
            is_head = token.next.text in ("{", ":", "final") and class_name(first := statement_start(token)) == name
            if is_head and not {"struct", "class"}.isdisjoint(words(first.through(token))) and first.text != "enum":
                brace = next((each for each in token.following() if each.text == "{"), token)
                frames = frames_in(self._model.of_file(path))
                sizes.append(sum(each.size for each in frames._stored(frames._members(brace), depth)))
        return sizes

    def _members(self, brace: Token) -> Iterator[Token]:
        """The names in a class that may be of its data. Those in a function's head are not, nor a nested type's."""
        file = self._model.file
        prototypes = (each for each in file.blocks.prototypes if enclosing(each.first) is brace)
        in_heads = {token for each in prototypes for token in each.first.through(each.last)}
        for token in inside_of(brace):
            may_be_data = token.next.text in "[;,={" and token.previous.text not in CLASS_KEYS and token not in in_heads
            if may_be_data and enclosing(token) is brace and not file.function_at(token.start):
                yield token

    def value(self, expression: list[Token]) -> int | None:
        if any(token.text == "::" for token in expression):  # only libclang can choose among namespaces and instances
            name = unbracketed(expression)
            is_name = last_before(name[0], _OPERATORS) is name[-1] and name[-1].previous.text == "::"
            if is_name and self._is_large and isinstance(known := self._model.constant(name[-1:]), int):
                return known
        unqualified = [token for token in expression if "::" not in (token.text, token.next.text)]
        return value_of(self._model.project, self._model.path, unqualified, self._constant) if unqualified else None

    @cached_property
    def _is_large(self) -> bool:
        """Whether the file has a number that makes a closer look worth while."""
        return any(text.isdigit() and int(text) >= _LARGE for text in self._model.file.spellings)

    def _constant(self, use: Token, name: str) -> int | None:
        declarator = self._model.variables.declarator(use) if use.text == name else NO_TOKEN
        if (key := declarator or name) not in self._constants:
            self._constants[key] = None  # for one that is defined by itself
            self._constants[key] = self._find_constant(declarator, name)
        return self._constants[key]

    def _find_constant(self, declarator: Token, name: str) -> int | None:
        model = self._model
        function = model.file.function_of(declarator) if declarator else None
        if function and declarator.start < function.name.start:
            return self._largest_argument(function, declarator)
        if declarator:
            places = [(model.path, declarator)] * is_constant(declarator)
        else:
            is_followed = name in model.visible.compile_time_names and not model.visible.is_common(name)
            places = model.visible.outer_uses(name) if is_followed else []
        values = {
            frames_in(model.of_file(path)).value(tokens_until(token.next.next, frozenset(";,")))
            for path, token in places
            if token.next.text == "="
        }
        return values.pop() if len(values) == 1 else None

    def _largest_argument(self, function: Function, parameter: Token) -> int | None:
        """That a use gives for a parameter of the template."""
        opener = next((token for token in function.specifiers if token.text == "<"), parameter)
        place, values = len(split(opener.until(parameter), ",", _ANGLES)) - 1, []
        model, name = self._model, function.name.text
        uses = [(model, use) for use in model.file.names[name]]
        # A header's kernel is often launched by the files that include it.
        for user, use in model.uses_in_view(name) if len(uses) == 1 and model.is_kernel(function) else uses:
            if use.next.text == "<" and (end := after_template_arguments(use)):
                given = split(use.next.until(end.previous), ",", _ANGLES)
                values += [frames_in(user).value(each) for each in given[place : place + 1]]
        return max(filter(None, values), default=None)
