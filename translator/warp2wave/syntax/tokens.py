"""Preprocessing tokens. Unlike a parser, they reach into every macro body and never fail."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import accumulate, compress, count, islice, repeat
from typing import Any

from warp2wave.core.source import Source


class Kind(Enum):
    NAME = "name"
    NUMBER = "number"
    STRING = "string"
    CHARACTER = "character"
    SYMBOL = "symbol"


_LETTERS = frozenset(chr(code) for code in range(256) if code > 127 or chr(code).isalpha() or chr(code) in "_$")


def is_name(text: str) -> bool:
    return text[:1] in _LETTERS and text[-1] not in "\"'"


_INDICES: list[int] = []  # shared, since each `int` is an object


class Run(list["Token"]):
    """The code of a file, or one directive."""

    __slots__ = ("brackets", "forks", "texts")

    def __init__(self, texts: list[str], starts: list[int]) -> None:
        super().__init__(map(object.__new__, repeat(Token, len(texts))))  # calling the class takes twice as long
        _INDICES.extend(range(len(_INDICES), len(texts)))
        for index, token, text, start in zip(_INDICES, self, texts, starts, strict=False):
            token.index = index
            token.text = text
            token.start = start
            token.end = start + len(text)
            token.run = self
        self.texts = texts
        self.forks: list[tuple[int, str]] = []  # the keywords of directives, each with the index that follows it
        self.brackets: Any = None  # see `syntax.brackets`


class Token:
    """A token, and its place in a run."""

    __slots__ = ("end", "index", "run", "start", "text")
    text: str
    start: int
    end: int
    run: Run
    index: int

    def __repr__(self) -> str:
        return f"Token({self.text!r} at {self.start})"

    def __bool__(self) -> bool:
        return self is not NO_TOKEN

    @property
    def kind(self) -> Kind:
        text = self.text
        if text[1:] and text[-1] in "\"'":
            return Kind.STRING if text[-1] == '"' else Kind.CHARACTER
        return Kind.NAME if is_name(text) else Kind.NUMBER if text[:2].lstrip(".")[:1].isdigit() else Kind.SYMBOL

    @property
    def is_name(self) -> bool:
        return is_name(self.text)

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

    def through(self, last: "Token") -> "list[Token]":
        """This one, `last`, and those between."""
        return self.run[self.index : last.index + 1]


# Stands beyond both ends of every run, so that `token.next.next.text` needs no checks.
NO_TOKEN = Run([""], [0])[0]

# Each group under a possessive repeat is atomic: before 3.11.5, Python keeps what a failed last round has read.
_SPLICE = r"\\[ \t]*(?:\r\n|\n|\r)"
SPLICE = re.compile(_SPLICE)
_LETTER = r"[\w$\x80-\xff]"
_COMMENT = rf"//(?>[^\r\n\\]++|{_SPLICE}|\\)*+|/\*(?>[^*]++|\*(?!/))*+(?:\*/|\Z)"
_REST_OF_LINE = re.compile(rf"(?>[ \t\f\v\0]*+(?:{_SPLICE}|({_COMMENT})))*+[ \t\f\v\0]*+")
# A long table of literals is read as one number, or a generated file would take gigabytes.
_LITERAL = r"[-+]?\.?\d(?>[eEpP][-+]|[\w.])*+"
_CELLS = r"[-+\s,]++|\.?\d[\w.]*+"
_ROW = rf"\{{(?>{_CELLS}|\{{(?>{_CELLS}|\{{(?>{_CELLS})*+\}})*+\}})*+\}}"
_TOKEN = re.compile(
    rf"""
    ( [\s\0]*+ (?>(?=[/\\])(?:{_COMMENT}|{_SPLICE})[\s\0]*+)*+ )
    ( [(),;}}\[\]]
    | [A-Za-z_]\w*+(?![\\"'$\x80-\xff])
    | (?:u8|[uUL])?(?:R"([^\s()\\]{{0,16}})\(.*?\)\3" | "(?>{_SPLICE}|\\.|[^"\\\r\n])*+" | '(?>\\.|[^'\\\r\n])++')
    | (?=\d){_LITERAL}(?>[ \t]*+,\s*+{_LITERAL}){{64,}}+
    | {_ROW}(?>[ \t]*+,\s*+{_ROW}){{32,}}+
    | \.?\d(?>[eEpP][-+]|'\w|[\w.])*+
    | {_LETTER}++(?>(?>{_SPLICE})++{_LETTER}++)*+
    | \#\#|\.\.\.|::|->|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|.
    | \Z
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_NO_CELLS = dict.fromkeys(code for code in range(128) if chr(code) not in "{,}")


def _scanned(source: Source) -> tuple[list[str], list[str], list[int]]:
    """The space and comments before each token, its text, and its start. No Python runs for a single token."""
    parts = _TOKEN.split(source.code[source.start :])
    del parts[3::4], parts[::3]  # a raw string's fence, and the nothing between two matches
    return parts[::2], parts[1::2], list(islice(accumulate(map(len, parts), initial=source.start), 1, None, 2))


def lex(source: Source) -> tuple[Run, list[Run]]:
    """The code's tokens, and those of each directive."""
    gaps, texts, starts = _scanned(source)
    del texts[texts.index("", -2) :]
    code_texts, code_starts, directives, forks, done = list[str](), list[int](), list[Run](), [], 0
    tables = (at for at, text in enumerate(texts) if text[0] == "{" != text) if _has_rows(source.code) else ()
    for at in sorted([*compress(count(), map("#".__eq__, texts)), *tables]):
        if at < done or (texts[at] == "#" and at and not _ends_line(gaps[at])):
            continue
        code_texts += texts[done:at]
        code_starts += starts[done:at]
        done = at + 1
        if texts[at] == "#":
            while done < len(texts) and (gaps[done] in " " or not _ends_line(gaps[done])):
                done += 1
            directives.append(Run(texts[at:done], starts[at:done]))
            forks.append((len(code_texts), directives[-1][0].next.text))
        else:
            for text, offset in _sample_rows(texts[at]):
                code_texts.append(text)
                code_starts.append(starts[at] + offset)
    code = Run(code_texts + texts[done:], code_starts + starts[done:])
    code.forks = forks
    for run in (code, *directives) if re.search(rf"\\(?<={_LETTER}.)[ \t]*[\r\n]+{_LETTER}", source.code) else ():
        for token in (token for token in run if "\\" in token.text and token.is_name):
            token.text = run.texts[token.index] = SPLICE.sub("", token.text)
    return code, directives


def _ends_line(gap: str) -> bool:
    return gap[:1] == "\n" or _REST_OF_LINE.fullmatch(gap) is None


def _has_rows(code: str) -> bool:
    return re.search(r"\}[ \t]*,\s*\{", code) is not None


def _sample_rows(table: str) -> Iterator[tuple[str, int]]:
    """Of a long table of braced literals, one row of each shape stands for the rest."""
    shapes, parts = set(), re.compile(r"\.?\d[\w.]*|\S")
    for row in re.finditer(_ROW, table):
        if (shape := row[0].translate(_NO_CELLS)) not in shapes or row.end() == len(table):
            shapes.add(shape)
            stop = table.find(",", row.end()) + 1 or len(table)
            yield from ((part[0], part.start()) for part in parts.finditer(table, row.start(), stop))


def comment_spans(source: Source) -> Iterator[tuple[int, int]]:
    gaps, _, starts = _scanned(source)
    comment = re.compile(_COMMENT)
    for gap, end in zip(gaps, starts, strict=True):
        yield from (found.span() for found in comment.finditer(source.code, end - len(gap), end))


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
    match = _REST_OF_LINE.match(source.code, offset)
    return max(offset, match.end(1) if match else 0)
