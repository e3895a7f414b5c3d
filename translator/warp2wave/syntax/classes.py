"""Classes and their bases, found from tokens, for where libclang cannot type the code."""

from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.syntax.brackets import angle_depths, closing, last_before
from warp2wave.syntax.functions import class_name
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


class DerivedType(NamedTuple):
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
    colon = last_before(keyword, frozenset(":{;=")).next
    brace = last_before(colon, frozenset("{;")).next
    if (colon.text, brace.text) != (":", "{") or keyword.run is not file.code:
        return None
    bases = colon.until(brace)
    is_template = keyword.previous.text in (">", ">>") and any(token.text == "<" for token in bases)
    return DerivedType(class_name(keyword) or "", _outer_names(bases), is_template, (brace.start, closing(brace).end))


def _outer_names(tokens: list[Token]) -> frozenset[str]:
    """The names that are neither qualifiers nor template arguments, and the `*` of a pointer."""
    outer = (token for token, depth in zip(tokens, angle_depths(tokens), strict=True) if not depth)
    return frozenset(token.text for token in outer if (token.is_name or token.text == "*") and token.next.text != "::")
