"""Classes and their bases, found from tokens, for where libclang cannot type the code."""

from collections.abc import Iterator
from dataclasses import dataclass

from warp2wave.syntax.brackets import closing, last_before
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


@dataclass(frozen=True)
class DerivedType:
    """A class with bases, or an alias, whose one base is the type that it stands for."""

    name: str
    bases: frozenset[str]
    is_template: bool  # its bases may depend on a parameter, and then an unqualified name is not sought in them
    span: tuple[int, int] = (0, 0)  # of a class's body


def find_derived_types(file: LexedFile) -> Iterator[DerivedType]:
    for keyword in file.occurrences(("struct", "class")):
        if keyword.previous.text not in ("enum", "<", ",") and (derived := _derived_class(file, keyword)):
            yield derived
    for keyword in file.names.get("using", ()):
        if keyword.next.next.text == "=" and (last := last_before(keyword, frozenset(";"))):
            target = [*keyword.next.next.until(last), last]
            yield DerivedType(keyword.next.text, _outer_names(target), keyword.previous.text == ">")
    for keyword in file.names.get("typedef", ()):
        if (last := last_before(keyword, frozenset(";{"))).is_name and last.next.text == ";":
            yield DerivedType(last.text, _outer_names(keyword.until(last)), False)


def _derived_class(file: LexedFile, keyword: Token) -> DerivedType | None:
    name, token, depth = keyword, keyword.next, 0
    while token and token.text not in (":", "{", ";", "=", ")"):
        depth += _nesting(token)
        if token.is_name and not depth and token.text != "final":
            name = token
        token = (closing(token) if token.text == "(" else token).next
    if token.text != ":" or keyword.run is not file.code:
        return None
    brace = last_before(token, frozenset("{;")).next
    if brace.text != "{":
        return None
    bases = token.until(brace)
    is_template = keyword.previous.text in (">", ">>") and any(each.text == "<" for each in bases)
    return DerivedType(name.text, _outer_names(bases), is_template, (brace.start, file.blocks.partner(brace).end))


def _outer_names(tokens: list[Token]) -> frozenset[str]:
    """The names that are neither qualifiers nor template arguments."""
    names, depth = set(), 0
    for token in tokens:
        depth += _nesting(token)
        if token.is_name and not depth and token.next.text != "::":
            names.add(token.text)
    return frozenset(names)


def _nesting(token: Token) -> int:
    return {"<": 1, ">": -1, ">>": -2}.get(token.text, 0)
