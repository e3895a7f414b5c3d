"""Matching brackets and splitting arguments."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count, repeat
from operator import attrgetter
from typing import Any, TypeVar

from warp2wave.syntax.tokens import NO_TOKEN, Run, Token

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")
_STEPS = dict.fromkeys(OPENERS, 1) | dict.fromkeys(CLOSERS, -1)
ANGLE_STEPS = {"<": 1, ">": -1, ">>": -2}
Word = TypeVar("Word")


class _Brackets:
    """The pairs of one run. Each arm of an `#if` starts from the same open ones, as both may open or close a block."""

    def __init__(self, run: Run) -> None:
        self.closers: dict[Token, Token] = {}
        self.places: list[int] = [-1]
        self.open_after: list[Token] = [NO_TOKEN]  # the innermost, from each of those indices on
        forks = [(at - 1, keyword) for at, keyword in reversed(run.forks) if keyword.startswith(("if", "el", "endif"))]
        outer: dict[Token, Token] = {}
        innermost, before_chain = NO_TOKEN, []
        for token in compress(run, map(_STEPS.__contains__, run.texts)):
            while forks and forks[-1][0] < token.index:
                at, keyword = forks.pop()
                if keyword.startswith("if"):
                    before_chain.append(innermost)
                elif before_chain and keyword == "endif":
                    before_chain.pop()
                elif before_chain:
                    innermost = before_chain[-1]
                    self.places.append(at)
                    self.open_after.append(innermost)
            if token.text in OPENERS:
                outer[token], innermost = innermost, token
            elif innermost.text != "{" or token.text == "}":
                while token.text == "}" and innermost.text in ("(", "["):  # a macro may hide its partner
                    innermost = outer[innermost]
                self.closers[innermost], innermost = token, outer.get(innermost, NO_TOKEN)
            self.places.append(token.index)
            self.open_after.append(innermost)
        self.closers.pop(NO_TOKEN, None)


def _brackets(run: Run) -> _Brackets:
    brackets: _Brackets = run.brackets or _Brackets(run)
    run.brackets = brackets
    return brackets


def closing(opener: Token) -> Token:
    """The bracket that closes `opener`, or NO_TOKEN."""
    return _brackets(opener.run).closers.get(opener, NO_TOKEN)


def enclosing(token: Token) -> Token:
    """The nearest bracket that is still open at `token`, or NO_TOKEN. For a closing bracket, that is its partner."""
    brackets = _brackets(token.run)
    return brackets.open_after[bisect_left(brackets.places, token.index) - 1]


def inside_of(opener: Token) -> list[Token]:
    """The tokens between `opener` and its partner."""
    return opener.until(closing(opener))


def enclosing_brace(token: Token) -> Token:
    """The nearest `{` that is still open at `token`, or NO_TOKEN."""
    brace = enclosing(token)
    while brace and brace.text != "{":
        brace = enclosing(brace)
    return brace


def previous_at_level(token: Token) -> Token:
    """The token before it, or the partner of that if it closes a bracket."""
    return enclosing(token.previous) if token.previous.text in CLOSERS else token.previous


def depths(words: Iterable[str], steps: dict[str, int] = _STEPS) -> Iterator[int]:
    """How many brackets are open after each word."""
    return accumulate(map(steps.get, words, repeat(0)))


def group_length(words: Iterable[str], steps: dict[str, int] = _STEPS) -> int:
    """How many words it takes to close what the first opens, or 0 if they never do."""
    return next(compress(count(1), (depth <= 0 for depth in depths(words, steps))), 0)


def split(words: Sequence[Word], separator: str = ",", steps: dict[str, int] = _STEPS) -> list[list[Word]]:
    """At the separators outside brackets. A word is a string, or has one as its `text`."""
    texts: list[Any] = list(words if not words or isinstance(words[0], str) else map(attrgetter("text"), words))
    nesting = list(depths(texts, steps))
    ends = [at for at in compress(count(), map(separator.__eq__, texts)) if not nesting[at]]
    return [list(words[start + 1 : end]) for start, end in zip([-1, *ends], [*ends, len(words)], strict=True)]


def arguments(opener: Token) -> list[list[Token]] | None:
    """The comma-separated parts between `opener` and its partner, split as a macro call is. None if never closed."""
    closer = closing(opener)
    return None if not closer else split(opener.until(closer)) if closer is not opener.next else []


def place_among(parts: Iterable[list[Token]], token: Token) -> int:
    """How many of the parts end before `token`. An empty one does not count."""
    return sum(part[-1].index < token.index for part in parts if part)


def angle_depths(tokens: Iterable[Token]) -> Iterator[int]:
    """As `depths`, for the brackets of templates."""
    return depths((token.text for token in tokens), ANGLE_STEPS)


def top_level(first: Token) -> Iterator[Token]:
    """From `first` on, without what brackets hold."""
    while first:
        yield first
        first = (closing(first) if first.text in OPENERS else first).next


def after_subscripts(name: Token) -> Token:
    after = name.next
    while after.text == "[" and closing(after):
        after = closing(after).next
    return after


def call_arguments(name: Token) -> list[list[Token]] | None:
    """The arguments if `name` is called here, else None."""
    return arguments(name.next) if name.next.text == "(" else None


def last_before(start: Token, stops: frozenset[str]) -> Token:
    """The last token of the expression that begins at `start` and ends at one of `stops` or at an outer bracket."""
    last, token = NO_TOKEN, start
    while (text := token.text) and text not in stops and text not in CLOSERS:
        last = closing(token) if text in OPENERS else token
        token = last.next
    return last


def statement_start(token: Token) -> Token:
    """The first token of the statement or declaration that holds `token`."""
    texts, at = token.run.texts, token.index
    while at and texts[at - 1] not in (";", "{", "}"):
        at -= 1
    return token.run[at]


def case_label(value: Token) -> tuple[Token, Token] | None:
    """The `case` and the colon, if `value` is all that stands between them but for qualifiers."""
    keyword = value.previous
    while keyword.text == "::" or (keyword.is_name and keyword.next.text == "::" and keyword.text != "case"):
        keyword = keyword.previous
    return (keyword, value.next) if keyword.text == "case" and value.next.text == ":" else None


def after_template_arguments(name: Token) -> Token:
    if name.next.text != "<" or name.next.next.text in ("<", "<<"):
        return name.next
    for token, depth in zip(top_level(name.next), angle_depths(top_level(name.next)), strict=False):
        if depth <= 0 or token.text == ";":
            return token.next if depth <= 0 else NO_TOKEN
    return NO_TOKEN


def before_template_arguments(last: Token) -> Token:
    """The template's name if `last` closes its arguments, and else `last` itself."""
    if last.text not in (">", ">>"):
        return last
    for token, depth in zip(last.next.preceding(), angle_depths(last.next.preceding()), strict=False):
        if depth >= 0 or token.text == ";":
            return token.previous if depth >= 0 else last
    return last
