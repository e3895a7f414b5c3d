"""Template parameters, and the names that depend on them, as far as tokens tell."""

from collections.abc import Iterable, Iterator
from functools import cache

from warp2wave.syntax.brackets import (
    after_template_arguments,
    angle_depths,
    before_template_arguments,
    closing,
    enclosing,
    enclosing_brace,
    inside_of,
    last_before,
    statement_start,
)
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


class Templates:
    def __init__(self, file: LexedFile) -> None:
        self._file = file
        self._within = cache(self._find_within)

    def dependent_names(self, token: Token) -> frozenset[str]:
        """The parameters of the templates around it, and the aliases and variables there that are made of them."""
        return self._within(enclosing_brace(token)).union(parameters_of(statement_start(token)))

    def parameters_around(self, brace: Token) -> set[str]:
        """Of the templates that it opens or lies in."""
        function = self._file.function_at(brace.start)
        first = function.first if function and function.body is brace else statement_start(brace)
        return {*parameters_of(first), *self.parameters_around(enclosing_brace(first))} if brace else set()

    def depends(self, tokens: Iterable[Token], at: Token) -> bool:
        return not self.dependent_names(at).isdisjoint(token.text for token in tokens)

    def _find_within(self, brace: Token) -> frozenset[str]:
        if not brace:
            return frozenset()
        function = self._file.function_at(brace.start)
        first = function.first if function and function.body is brace else statement_start(brace)
        names = {*self.dependent_names(first), *parameters_of(first)}
        if not names:
            return frozenset()
        parameters = inside_of(function.parameters) if function else []
        names |= {each.text for part in split_parameters(parameters) for each in part[-1:] if _spells(part, names)}
        statement = brace.next
        while statement and statement is not closing(brace):
            last = last_before(statement, frozenset(";{")) or statement
            head = statement.through(last_before(statement, frozenset(";{=(")) or statement)
            if head[-1].is_name and _spells(statement.through(last), names):
                names.add(head[-1].text)
            statement = (closing(last.next) if last.next.text == "{" else last).next
        return frozenset(names)


def _spells(tokens: list[Token], names: set[str]) -> bool:
    return not names.isdisjoint(token.text for token in tokens)


def split_parameters(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each of a function's or a template's, without its default."""
    part, is_default, brackets = list[Token](), False, 0
    for token, depth in zip(tokens, angle_depths(tokens), strict=True):
        brackets += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        is_outer = depth <= 0 and not brackets
        if is_outer and token.text == ",":
            yield part
            part, is_default = [], False
        elif not (is_default := is_default or (is_outer and token.text == "=")):
            part.append(token)
    yield from [part] * bool(part)


def parameters_of(first: Token) -> Iterator[str]:
    """Of the template heads with which a declaration begins."""
    token = first
    while token and token.text not in ("{", ";", "("):
        after = after_template_arguments(token) if token.text == "template" else token.next
        if token.text == "template" and token.next.text == "<" and after:
            yield from (part[-1].text for part in split_parameters(token.next.until(after.previous)) if len(part) > 1)
        token = after


def qualifiers_before(name: Token) -> list[Token]:
    """All of `A<T>::B::` before a name."""
    first = name.previous if name.previous.text == "template" else name
    while first.previous.text == "::":
        last = first.previous.previous
        outer = enclosing(last).previous if last.text == ")" else before_template_arguments(last)
        if not outer.is_name or outer.text in ("typename", "return"):
            break
        first = outer.previous if outer.previous.text == "template" else outer
    return first.through(name)[:-1]


def _ends_parameters(closer: Token) -> bool:
    """Of the macro that is being defined."""
    opener = enclosing(closer)
    return opener.previous.previous.text == "define" and opener.start == opener.previous.end


def object_before(operator: Token) -> list[Token]:
    """The expression on the left of a `.` or `->`."""
    first = operator
    while first.text in (".", "->", "::", "(", "["):
        last = first.previous
        if last.text in (")", "]") and not _ends_parameters(last):
            first = enclosing(last)
        elif (
            (name := before_template_arguments(last)).is_name
            and name.text not in ("return", "case", "if")
            and name.previous.text != "define"
        ):
            first = name.previous if name.previous.text in (".", "->", "::") else name
        else:
            break
    return first.through(operator)[:-1]


def is_address(name: Token) -> bool:
    """Whether a function is named there other than to be declared, called or launched."""
    after = after_template_arguments(name)
    is_template_argument = min(angle_depths(name.through(after.previous)), default=0) < 0  # as in `run<kernel<8>>(`
    before = [*qualifiers_before(name), name][0].previous
    before = before.previous if before.text == "&" else before
    is_type = before.is_name and before.text != "return" and before.previous.text != "define"
    is_declared = is_type or before.text in ("*", ">", ".", "->")
    return is_template_argument or not (is_declared or after.text in ("(", "<<", "<"))
