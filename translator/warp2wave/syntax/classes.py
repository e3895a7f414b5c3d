"""Classes and their bases, found from tokens, for where libclang cannot type the code."""

from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.syntax.brackets import angle_depths, closing, enclosing, last_before, statement_start
from warp2wave.syntax.functions import class_name, holding_class
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.templates import parameters_of
from warp2wave.syntax.tokens import Token

_NO_DATA_MEMBER = frozenset({"static", "using", "enum", "template", "typedef", "operator", "friend"})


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


def find_constructed_types(file: LexedFile) -> Iterator[str]:
    """The classes with member initialisers, virtual functions, or a constructor or destructor that does something."""
    for first, end in file.blocks.declarations:
        words = file.code.texts[first.index : end.index]
        is_assigned = "=" in words and "(" not in words[: words.index("=")] and _NO_DATA_MEMBER.isdisjoint(words)
        is_braced = not words and end.previous.text == "}" and _is_braced_value(end.previous)
        if (is_assigned or is_braced or "virtual" in words) and (name := holding_class(first)):
            yield name
    for function in file.blocks.functions:
        does_something = function.body.next is not function.last or closing(function.parameters).next.text == ":"
        is_special = function.name.text == function.owner and function.takes(0)
        if (is_special and does_something) or any(token.text == "virtual" for token in function.specifiers):
            yield function.owner or ""


def _is_braced_value(closer: Token) -> bool:
    opener = enclosing(closer)
    words = {token.text for token in statement_start(opener).through(opener)}
    return words.isdisjoint({"struct", "class", "union", "(", *_NO_DATA_MEMBER})


def _derived_class(file: LexedFile, keyword: Token) -> DerivedType | None:
    colon = last_before(keyword, frozenset(":{;=")).next
    brace = last_before(colon, frozenset("{;")).next
    if (colon.text, brace.text) != (":", "{") or keyword.run is not file.code:
        return None
    bases = colon.until(brace)
    is_template = not {*parameters_of(statement_start(keyword))}.isdisjoint(token.text for token in bases)
    return DerivedType(class_name(keyword) or "", _outer_names(bases), is_template, (brace.start, closing(brace).end))


def _outer_names(tokens: list[Token]) -> frozenset[str]:
    """The names that are neither qualifiers nor template arguments, and the `*` of a pointer."""
    outer = (token for token, depth in zip(tokens, angle_depths(tokens), strict=True) if not depth)
    return frozenset(token.text for token in outer if (token.is_name or token.text == "*") and token.next.text != "::")
