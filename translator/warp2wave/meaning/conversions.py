"""Conversions between named types, in every `#if` arm. libclang is asked only what an `auto` stands for."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache

from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import Type
from warp2wave.syntax.brackets import arguments, closing, enclosing, statement_start
from warp2wave.syntax.expressions import tokens_until, unbracketed
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.variables import BEFORE_EXPRESSION, DECORATIONS, DeclaredType, declared_type, type_before


@dataclass(frozen=True)
class Signature:
    result: DeclaredType | None
    parameters: tuple[DeclaredType | None, ...]


@dataclass(frozen=True)
class Conversion:
    value: list[Token]
    source: str
    target: str


class ConversionReader:
    def __init__(self, model: Model) -> None:
        self._model, self._file = model, model.file
        self._signatures = cache(self._find_signatures)

    def _find_signatures(self, name: str) -> set[Signature]:
        declared = ((type_before(token), token.next) for token in self._model.visible.outside_bodies(name))
        return {
            Signature(result, tuple(map(_parameter, arguments(opener) or ())))
            for result, opener in declared
            if result and opener.text == "("
        }

    def conversions(self, wanted: Set[str]) -> Iterator[Conversion]:
        """Those to a type with one of the names."""
        for value, target in self._destinations(wanted):
            if value and target and not target.indirections and target.name in wanted:
                source = self._type_of(value)
                if source and source.name == "auto" and len(value) == 1:
                    deduced = self._model.type_at(self._model.place(value[0]))
                    source = DeclaredType(deduced.name) if isinstance(deduced, Type) else None
                if source and not source.indirections and source.name != target.name:
                    yield Conversion(value, source.name, target.name)

    def _destinations(self, wanted: Set[str]) -> Iterator[tuple[list[Token], DeclaredType | None]]:
        file = self._file
        visible, is_declaring = self._model.visible, not wanted.isdisjoint(file.names)
        takers = {user for name in wanted for user in visible.users_of(name)}
        takers.update(
            enclosing(use).previous.text for name in wanted if is_declaring for use in visible.outside_bodies(name)
        )
        for token in file.occurrences({*(takers | wanted) & file.names.keys(), *("=", "return") * is_declaring}):
            if token.run is not file.code:
                continue
            if token.text == "=":
                if (target := self._type_assigned(token)) and target.name in wanted:
                    yield tokens_until(token.next, frozenset(";,")), target
            elif token.text == "return":
                function = file.function_at(token.start)
                if function and (target := type_before(function.name)) and target.name in wanted:
                    lambda_around = any(
                        not _ends_operand(each.previous) for each in file.between("[", function.body, token)
                    )
                    yield tokens_until(token.next, frozenset(";")), None if lambda_around else target
            elif token.text in wanted:
                yield _cast_operand(token), DeclaredType(token.text)
            elif token.next.text == "(" and not type_before(token):
                yield from self._arguments(token)
        for launch in file.launches:
            yield from ((value, DeclaredType("dim3")) for value in launch.dimensions)

    def _arguments(self, name: Token) -> Iterator[tuple[list[Token], DeclaredType | None]]:
        values = arguments(name.next) or []
        lists = [each.parameters for each in self._signatures(name.text) if len(each.parameters) >= len(values)]
        yield from ((value, _agreed([each[index] for each in lists])) for index, value in enumerate(values))

    def _type_assigned(self, equals: Token) -> DeclaredType | None:
        if declared := type_before(equals.previous):
            return declared
        first = statement_start(equals)
        while first.text in ("if", "for", "while", "else"):
            first = first.next if first.text == "else" else closing(first.next).next
        return self._type_of(first.run[first.index : equals.index])

    def _type_of(self, value: list[Token]) -> DeclaredType | None:
        """For a variable, member, element or call, which may be dereferenced."""
        value = unbracketed(value)
        if not value:
            return None
        if value[0].text == "*":
            return _element(self._type_of(value[1:]))
        if _postfix_end(value[0]).index < value[-1].index:
            return None
        last = value[-1]
        if last.text == "]":
            return _element(self._type_of(value[: enclosing(last).index - value[0].index]))
        if last.text in (")", "}"):
            callee = enclosing(last).previous.text
            signatures = self._signatures(callee)
            return (
                _agreed([each.result for each in signatures])
                if signatures
                else DeclaredType(callee.removeprefix("make_"))
            )
        # For a member or a global, all the declarations outside functions must agree.
        local = self._model.variables.declarator(last)
        return _agreed(
            list(map(declared_type, [local] if local else self._model.variables.declarators(last.text, None)))
        )


def _agreed(types: Sequence[DeclaredType | None]) -> DeclaredType | None:
    return types[0] if len(set(types)) == 1 else None


def _element(pointer: DeclaredType | None) -> DeclaredType | None:
    return DeclaredType(pointer.name, pointer.indirections - 1) if pointer and pointer.indirections else None


def _ends_operand(token: Token) -> bool:
    return token.text in (")", "]") or (token.is_name and token.text not in BEFORE_EXPRESSION)


def _parameter(tokens: list[Token]) -> DeclaredType | None:
    tokens = tokens_until(tokens[0], frozenset("=,")) if tokens else []
    names = [token.text for token in tokens if token.is_name and token.text not in DECORATIONS]
    if len(names) not in (1, 2) or any(token.text in ("<", "::", "(") for token in tokens):
        return None
    return DeclaredType(names[0], sum(token.text in ("*", "[") for token in tokens))


def _postfix_end(first: Token) -> Token:
    """The last token of a name or bracket with its members, subscripts and calls."""
    last = closing(first) if first.text == "(" else first if first.is_name else NO_TOKEN
    while last.next.text in (".", "->", "::", "[", "(", "{"):
        last = closing(last.next) if last.next.text in "[({" else last.next.next
    return last


def _cast_operand(name: Token) -> list[Token]:
    """What is converted to the type `name` by a cast, or by the brackets of a declaration."""
    before, after = name.previous, name.next
    is_argument = before.previous.is_name and before.previous.text not in BEFORE_EXPRESSION
    if (before.text, after.text) == ("(", ")") and not is_argument:
        first = after.next
        last = _postfix_end(next((token for token in after.following() if token.text != "*"), NO_TOKEN))
        return first.run[first.index : last.index + 1] if last else []
    is_named_cast = before.previous.text == "static_cast" and after.text == ">"
    opener = after.next if is_named_cast or after.is_name else after
    values = arguments(opener) if opener.text in ("(", "{") else None
    return values[0] if values and len(values) == 1 else []
