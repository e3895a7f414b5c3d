"""What declarations outside functions say of a name, read from tokens so that it costs no parse."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from warp2wave.syntax.brackets import enclosing, last_before, statement_start
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.tokens import Token, integer_value

if TYPE_CHECKING:
    from warp2wave.meaning.definitions import Program


class OuterNames:
    def __init__(self, program: "Program") -> None:
        self._program = program
        self._aliases: dict[str, str] = {}
        self._enumerators: dict[str, int | None] = {}

    @cached_property
    def volatile(self) -> frozenset[str]:
        """Variables, members and types."""
        return frozenset(self.declared_with("volatile"))

    @cached_property
    def volatile_parameters(self) -> frozenset[str]:
        words = (each for each in self.outside_bodies("volatile") if enclosing(each).text == "(")
        names = (last_before(each, frozenset(",)[=")) for each in words)
        return frozenset(each.text for each in names if each.is_name and each.text != "volatile")

    def declared_with(self, keyword: str) -> Iterator[str]:
        for word in self.outside_bodies(keyword):
            if word.previous.text != ")" and enclosing(word).text != "(":
                tokens = word.until(last_before(word, frozenset(";={(")).next)
                yield from (each.text for each in tokens if each.is_name and each.next.text in ("[", ";", ",", "="))

    def outside_bodies(self, name: str) -> Iterator[Token]:
        for path, token in self._program.occurrences(name):
            file = self._program.file(path)
            function = file.function_at(token.start)
            if not (function and function.body.start < token.start) and not file.arm(token).is_dead:
                yield token

    def aliased(self, spelling: str) -> str:
        """What a `typedef` or `using` stands for, if all of that name agree, or else the spelling itself."""
        if spelling not in self._aliases:
            is_own = spelling.isidentifier() and not size_of(spelling) and spelling not in ("dim3", "auto")
            found = set(filter(None, map(_alias, self.outside_bodies(spelling) if is_own else ())))
            self._aliases[spelling] = found.pop() if len(found) == 1 else spelling
        return self._aliases[spelling]

    def enumerator(self, name: str) -> int | None:
        """One that is given a literal."""
        if name not in self._enumerators:
            values = [each.next.next for each in self.outside_bodies(name) if _is_enumerator(each)]
            is_literal = len(values) == 1 and values[0].text[:1].isdigit() and values[0].next.text in (",", "}")
            self._enumerators[name] = integer_value(values[0].text) if is_literal else None
        return self._enumerators[name]


def holding_class(token: Token) -> str | None:
    """The name of the innermost class around the token, which is empty if it has none."""
    while token := enclosing(token):
        keywords = [each for each in _head(token) if each.text in ("struct", "class", "union")]
        if keywords and token.previous.text != ")":
            return keywords[-1].next.text if keywords[-1].next.is_name else ""
    return None


def _head(brace: Token) -> list[Token]:
    return brace.run[statement_start(brace).index : brace.index] if brace.text == "{" else []


def _is_enumerator(name: Token) -> bool:
    is_set = name.next.text == "=" and name.previous.text in ("{", ",")
    return is_set and any(each.text == "enum" for each in _head(enclosing(name)))


def _alias(name: Token) -> str:
    if name.previous.text == "using" and name.next.text == "=":
        return " ".join(each.text for each in name.next.until(last_before(name, frozenset(";")).next))
    first = statement_start(name)
    return " ".join(each.text for each in first.until(name)) if (first.text, name.next.text) == ("typedef", ";") else ""
