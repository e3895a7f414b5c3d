"""Conversions between named types, where declarations show both. Those that need deduction are not listed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from warp2wave.syntax.brackets import arguments, closing, enclosing, statement_start
from warp2wave.syntax.expressions import tokens_until, unbracketed
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import NO_TOKEN, Token

_DECORATIONS = frozenset({"const", "volatile", "&", "&&", "*", "__restrict__", "__restrict", "__shared__"})
_BEFORE_EXPRESSION = frozenset({"return", "else", "do", "case", "throw", "sizeof", "delete"})
_BEFORE_TYPE = frozenset({"", ";", "{", "}", "(", ",", "::", ">"})
_AFTER_DECLARATOR = frozenset("=;,()[{:")


@dataclass(frozen=True)
class Written:
    """A type as a declaration writes it."""

    name: str
    indirections: int = 0


@dataclass(frozen=True)
class Signature:
    result: Written | None
    parameters: tuple[Written | None, ...]


@dataclass(frozen=True)
class Conversion:
    value: list[Token]
    source: str
    target: str


def find_signatures(file: LexedFile) -> dict[str, set[Signature]]:
    """The functions that `file` defines, or declares outside any other."""
    signatures = defaultdict(set)
    for token in (opener.previous for opener in file.code if opener.text == "("):
        if result := _type_before(token):
            function = file.function_at(token.start)
            if function is None or function.name is token:
                signatures[token.text].add(Signature(result, tuple(map(_parameter, arguments(token.next) or ()))))
    return dict(signatures)


class ConversionReader:
    def __init__(self, file: LexedFile, signatures: Mapping[str, set[Signature]]) -> None:
        self._file, self._signatures = file, signatures

    def conversions(self, is_wanted: Callable[[str], bool]) -> Iterator[Conversion]:
        """Those to a type whose name is wanted."""
        for value, target in self._destinations(is_wanted):
            if value and target and not target.indirections and is_wanted(target.name):
                source = self._type_of(value)
                if source and not source.indirections and source.name != target.name:
                    yield Conversion(value, source.name, target.name)

    def _destinations(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[list[Token], Written | None]]:
        for token in self._file.code:
            if token.text == "=":
                yield tokens_until(token.next, frozenset(";,")), self._type_assigned(token)
            elif token.text == "return" and (function := self._file.function_at(token.start)):
                is_in_lambda = any(
                    each.text == "[" and not _ends_operand(each.previous) for each in function.body.until(token)
                )
                yield tokens_until(token.next, frozenset(";")), None if is_in_lambda else _type_before(function.name)
            elif token.is_name and is_wanted(token.text):
                yield _cast_operand(token), Written(token.text)
            elif token.text in self._signatures and token.next.text == "(" and not _type_before(token):
                yield from self._arguments(token)
        for launch in self._file.launches:
            yield from ((value, Written("dim3")) for value in launch.dimensions)

    def _arguments(self, name: Token) -> Iterator[tuple[list[Token], Written | None]]:
        values = arguments(name.next) or []
        lists = [each.parameters for each in self._signatures[name.text] if len(each.parameters) >= len(values)]
        yield from ((value, _agreed([each[index] for each in lists])) for index, value in enumerate(values))

    def _type_assigned(self, equals: Token) -> Written | None:
        if declared := _type_before(equals.previous):
            return declared
        first = statement_start(equals)
        while first.text in ("if", "for", "while", "else"):
            first = first.next if first.text == "else" else closing(first.next).next
        return self._type_of(first.run[first.index : equals.index])

    def _type_of(self, value: list[Token]) -> Written | None:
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
            signatures = self._signatures.get(callee)
            return (
                _agreed([each.result for each in signatures]) if signatures else Written(callee.removeprefix("make_"))
            )
        return self._type_of_name(last)

    def _type_of_name(self, name: Token) -> Written | None:
        """A local is its nearest declaration. For a member or a global, all that are outside functions must agree."""
        file = self._file
        function = file.function_at(name.start)
        declared = [each for each in file.names.get(name.text, ()) if each.run is file.code and _is_declarator(each)]
        if function and name.previous.text not in (".", "->", "::"):
            for each in reversed(declared):
                if function.first.start <= each.start < name.start and self._is_visible(each, name):
                    return _declared_type(each)
        wider = (each for each in declared if not file.function_at(each.start) and enclosing(each).text != "(")
        return _agreed(list(map(_declared_type, wider)))

    def _is_visible(self, declarator: Token, use: Token) -> bool:
        opener = enclosing(declarator)
        return opener.text != "{" or use.start < closing(opener).end


def _agreed(types: Sequence[Written | None]) -> Written | None:
    return types[0] if len(set(types)) == 1 else None


def _element(pointer: Written | None) -> Written | None:
    return Written(pointer.name, pointer.indirections - 1) if pointer and pointer.indirections else None


def _ends_operand(token: Token) -> bool:
    return token.text in (")", "]") or (token.is_name and token.text not in _BEFORE_EXPRESSION)


def _type_before(name: Token) -> Written | None:
    """The type, if `name` is the first declarator of a declaration."""
    if not name.is_name:
        return None
    token, indirections = name.previous, 0
    while token.text in _DECORATIONS:
        indirections += token.text == "*"
        token = token.previous
    if token.text in (">", ">>") and token.end == token.previous.end + len(token.text):  # a template, not a comparison
        return Written(token.text, indirections)
    is_type = token.is_name and token.text not in _BEFORE_EXPRESSION
    is_product = indirections and not token.previous.is_name and token.previous.text not in _BEFORE_TYPE
    return Written(token.text, indirections) if is_type and not is_product else None


def _is_declarator(name: Token) -> bool:
    return name.next.text in _AFTER_DECLARATOR and _declared_type(name) is not None


def _declared_type(name: Token) -> Written | None:
    written = _type_before(name)
    if written is None and name.previous.text == "," and enclosing(name).text in ("{", ""):  # as in `dim3 a, b`
        stops = (each for each in statement_start(name).until(name.next) if each.text in _AFTER_DECLARATOR)
        first = _type_before(next(stops, NO_TOKEN).previous)
        written = Written(first.name) if first else None
    token = name.next
    while written and token.text == "[":
        written, token = Written(written.name, written.indirections + 1), closing(token).next
    return written


def _parameter(tokens: list[Token]) -> Written | None:
    tokens = tokens_until(tokens[0], frozenset("=,")) if tokens else []
    names = [token.text for token in tokens if token.is_name and token.text not in _DECORATIONS]
    if len(names) not in (1, 2) or any(token.text in ("<", "::", "(") for token in tokens):
        return None
    return Written(names[0], sum(token.text in ("*", "[") for token in tokens))


def _postfix_end(first: Token) -> Token:
    """The last token of a name or bracket with its members, subscripts and calls."""
    last = closing(first) if first.text == "(" else first if first.is_name else NO_TOKEN
    while last.next.text in (".", "->", "::", "[", "(", "{"):
        last = closing(last.next) if last.next.text in "[({" else last.next.next
    return last


def _cast_operand(name: Token) -> list[Token]:
    """What is converted to the type `name` by a cast, or by the brackets of a declaration."""
    before, after = name.previous, name.next
    is_argument = before.previous.is_name and before.previous.text not in _BEFORE_EXPRESSION
    if (before.text, after.text) == ("(", ")") and not is_argument:
        first = after.next
        last = _postfix_end(next((token for token in after.following() if token.text != "*"), NO_TOKEN))
        return first.run[first.index : last.index + 1] if last else []
    is_named_cast = before.previous.text == "static_cast" and after.text == ">"
    opener = after.next if is_named_cast or after.is_name else after
    values = arguments(opener) if opener.text in ("(", "{") else None
    return values[0] if values and len(values) == 1 else []
