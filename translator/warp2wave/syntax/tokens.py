"""Preprocessing tokens. Unlike a parser, they reach into every macro body and never fail."""

import re
from collections.abc import Iterator
from enum import Enum
from sys import intern

from warp2wave.core.source import Source


class Kind(Enum):
    NAME = "name"
    NUMBER = "number"
    STRING = "string"
    CHARACTER = "character"
    SYMBOL = "symbol"
    NONE = "none"


_NAME = Kind.NAME  # looking a member up is slow, and this one is asked of every token


class Token:
    """A token, and its place in a run: the code of a file, or one directive."""

    __slots__ = ("end", "index", "kind", "run", "start", "text")

    def __init__(self, kind: Kind, text: str, start: int, end: int, run: "list[Token]") -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = end
        self.run = run
        self.index = len(run)

    def __repr__(self) -> str:
        return f"Token({self.text!r} at {self.start})"

    def __bool__(self) -> bool:
        return self is not NO_TOKEN

    @property
    def is_name(self) -> bool:
        return self.kind is _NAME

    @property
    def next(self) -> "Token":
        try:
            return self.run[self.index + 1]
        except IndexError:
            return NO_TOKEN

    @property
    def previous(self) -> "Token":
        return self.run[self.index - 1] if self.index else NO_TOKEN

    @property
    def is_tested_by_defined(self) -> bool:
        before = self.previous.previous if self.previous.text == "(" else self.previous
        return before.text in ("defined", "ifdef", "ifndef", "elifdef", "elifndef")

    def following(self) -> "Iterator[Token]":
        return map(self.run.__getitem__, range(self.index + 1, len(self.run)))

    def preceding(self) -> "Iterator[Token]":
        """Nearest first."""
        return map(self.run.__getitem__, range(self.index - 1, -1, -1))

    def until(self, last: "Token") -> "list[Token]":
        """The tokens strictly between this one and `last`."""
        return self.run[self.index + 1 : last.index]


# Stands beyond both ends of every run, so that `token.next.next.text` needs no checks.
NO_TOKEN = Token(Kind.NONE, "", 0, 0, [])

# Each group under a possessive repeat is atomic: before 3.11.5, Python keeps what a failed last round has read.
_SPLICE = r"\\[ \t]*(?:\r\n|\n|\r)"
SPLICE = re.compile(_SPLICE)
_LETTER = r"[\w$\x80-\xff]"
# A long table of literals is read as one number, or a generated file would take gigabytes.
_LITERAL = r"[-+]?\.?\d(?>[eEpP][-+]|[\w.])*+"
_CELLS = r"[-+\s,]++|\.?\d[\w.]*+"
_ROW = re.compile(rf"\{{(?>{_CELLS}|\{{(?>{_CELLS}|\{{(?>{_CELLS})*+\}})*+\}})*+\}}", re.ASCII)
_TOKEN = re.compile(
    rf"""
    [ \t\f\v\0]*+(?>{_SPLICE}[ \t\f\v\0]*+)*+
    (?: (?P<plain>[(),;}}\[\]])
      | (?P<word>[A-Za-z_]\w*+(?![\\"'$\x80-\xff]))
      | (?P<newline>[\r\n]++)
      | (?P<comment>//(?>[^\r\n\\]++|{_SPLICE}|\\)*+ | /\*(?>[^*]++|\*(?!/))*+(?:\*/|\Z))
      | (?P<string>(?:u8|[uUL])?(?:R"(?P<fence>[^\s()\\]{{0,16}})\(.*?\)(?P=fence)" | "(?>{_SPLICE}|\\.|[^"\\\r\n])*+"))
      | (?P<character>(?:u8|[uUL])?'(?>\\.|[^'\\\r\n])++')
      | (?P<numbers>(?=\d){_LITERAL}(?>[ \t]*+,\s*+{_LITERAL}){{64,}}+)
      | (?P<rows>{_ROW.pattern}(?>[ \t]*+,\s*+{_ROW.pattern}){{32,}}+)
      | (?P<number>\.?\d(?>[eEpP][-+]|'\w|[\w.])*+)
      | (?P<name>{_LETTER}++(?>(?>{_SPLICE})++{_LETTER}++)*+)
      | (?P<symbol>\#\#|\.\.\.|::|->|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|.)
      | \Z
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ROW_PART = re.compile(r"(\.?\d[\w.]*)|\S")
_NO_CELLS = dict.fromkeys(each for each in range(128) if chr(each) not in "{,}")
_KINDS = {kind.value: kind for kind in Kind} | {"numbers": Kind.NUMBER}
_COMMONEST = {"plain": Kind.SYMBOL, "word": Kind.NAME}  # tried first, and with the least work


def lex(source: Source) -> tuple[list[Token], list[list[Token]]]:
    """The code's tokens, and those of each directive."""
    code: list[Token] = []
    directives: list[list[Token]] = []
    run, line_is_empty = code, True
    for match in _TOKEN.finditer(source.code, source.start):
        group = match.lastgroup
        if group in _COMMONEST:
            text, end, line_is_empty = match[group], match.end(), False
            run.append(Token(_COMMONEST[group], intern(text), end - len(text), end, run))
        elif group == "newline":
            run, line_is_empty = code, True
        elif group == "rows":
            _add_rows(source.code, match.start(group), match.end(), run)
        elif group and group != "comment":
            text = match[group]
            if line_is_empty and text == "#":
                run = []
                directives.append(run)
            elif group == "name" and "\\" in text:
                text = SPLICE.sub("", text)
            line_is_empty = False
            run.append(Token(_KINDS[group], intern(text), match.start(group), match.end(), run))
    return code, directives


def _add_rows(code: str, start: int, end: int, run: list[Token]) -> None:
    """Of a long table of braced literals, one row of each shape stands for the rest."""
    shapes = set()
    for row in _ROW.finditer(code, start, end):
        if (shape := row[0].translate(_NO_CELLS)) not in shapes or row.end() == end:
            shapes.add(shape)
            stop = code.index(",", row.end()) + 1 if row.end() < end else end
            for part in _ROW_PART.finditer(code, row.start(), stop):
                run.append(Token(Kind.NUMBER if part[1] else Kind.SYMBOL, part[0], *part.span(), run))


def comment_spans(source: Source) -> Iterator[tuple[int, int]]:
    yield from (each.span("comment") for each in _TOKEN.finditer(source.code, source.start) if each["comment"])


def integer_value(text: str) -> int | None:
    """The value of an integer literal."""
    digits = text.replace("'", "").rstrip("uUlLzZ")
    try:
        return int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
    except ValueError:
        return None


def string_contents(token: Token) -> str:
    """What stands between a string literal's quotes, escapes as written."""
    prefix, _, rest = token.text.partition('"')
    return rest[rest.index("(") + 1 : rest.rindex(")")] if prefix.endswith("R") else rest[:-1]


def end_of_trivia(source: Source, offset: int) -> int:
    """Where the comments that follow `offset` on its line end."""
    while (match := _TOKEN.match(source.code, offset)) and match.lastgroup == "comment":
        offset = match.end()
    return offset
