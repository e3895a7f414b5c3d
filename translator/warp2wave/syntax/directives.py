"""Preprocessor directives: includes and macro definitions."""

import re
from dataclasses import dataclass
from sys import intern
from typing import NamedTuple

from warp2wave.core.source import Source
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.tokens import NO_TOKEN, Run, Token

Words = tuple[str, ...]
_HEADER_NAME = re.compile(r'<([^<>\r\n]+)>|"([^"\r\n]+)"')
CONDITIONALS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"})


class Directive:
    __slots__ = ("end", "keyword", "start", "subject", "tokens")

    def __init__(self, tokens: Run) -> None:
        self.tokens, self.start, self.end = tokens, tokens[0].start, tokens[-1].end
        self.keyword = tokens[0].next.text
        self.subject = tokens[0].next.next  # the first operand, such as the name in `#define` or `#ifdef`

    @property
    def operands(self) -> list[Token]:
        return self.tokens[2:]


@dataclass(frozen=True)
class HeaderName:
    """A header named in `#include`, in `__has_include` or as a macro's whole body. The span takes in its delimiters."""

    name: str
    quoted: bool
    start: int
    end: int
    is_include: bool


class ComputedInclude(NamedTuple):
    """The operand of an `#include` that macros turn into a header's name."""

    words: Words
    start: int
    end: int


class Macro(NamedTuple):
    name: str
    parameters: Words | None  # None for an object-like macro
    variadic: bool
    body: Words
    start: int
    end: int

    def __reduce__(self) -> tuple[object, ...]:
        return _loaded_macro, tuple(self)


def _loaded_macro(name: str, parameters: Words | None, variadic: bool, body: Words, start: int, end: int) -> Macro:
    """A tree can have hundreds of thousands, which share their words."""
    return Macro(intern(name), parameters, variadic, tuple(map(intern, body)), start, end)


def header_names(directive: Directive, source: Source) -> list[HeaderName]:
    is_include = directive.keyword in ("include", "include_next", "import")
    if is_include:
        openers = [directive.subject]
    elif directive.keyword in CONDITIONALS:
        openers = [token.next.next for token in directive.operands if token.text == "__has_include"]
    elif directive.keyword == "define":
        openers = [directive.subject.next]
    else:
        return []
    names = []
    for opener in openers:
        if opener.text != "<" and opener.text[:1] != '"':
            continue
        match = _HEADER_NAME.match(source.text, opener.start)
        if match and (directive.keyword != "define" or match.end() == directive.end):
            name = (match[1] or match[2]).strip().encode("latin-1").decode("utf-8", "surrogateescape")
            names.append(HeaderName(re.sub(r"\\+", "/", name), bool(match[2]), *match.span(), is_include))
    return names


def computed_include(directive: Directive) -> ComputedInclude | None:
    is_computed = directive.keyword == "include" and directive.subject.is_name
    words = tuple(token.text for token in directive.operands) if is_computed else ()
    return ComputedInclude(words, directive.subject.start, directive.end) if words else None


def macro_body(directive: Directive) -> list[Token]:
    """The replacement tokens of a `#define`."""
    return directive.tokens[(_parameters_end(directive) or directive.subject).index + 1 :]


def parse_macro(directive: Directive) -> Macro:
    name, last = directive.subject, _parameters_end(directive)
    parameters, variadic = None, False
    if last:
        listed = name.next.until(last)
        variadic = last.previous.text == "..."
        parameters = tuple(token.text for token in listed if token.is_name)
        if variadic and not (len(listed) > 1 and listed[-2].is_name):
            parameters += ("__VA_ARGS__",)
    body = tuple(directive.tokens.texts[(last or name).index + 1 :])
    return Macro(name.text, parameters, variadic, body, directive.start, directive.end)


def _parameters_end(directive: Directive) -> Token:
    name = directive.subject
    return closing(name.next) if name.next.text == "(" and name.next.start == name.end else NO_TOKEN
