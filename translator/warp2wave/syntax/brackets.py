"""Matching brackets and splitting arguments, on tokens."""

from warp2wave.syntax.tokens import NO_TOKEN, Token

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")


def closing(opener: Token) -> Token:
    """The bracket that closes `opener`, or NO_TOKEN."""
    depth = 1
    for token in opener.following():
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth == 0:
            return token
    return NO_TOKEN


def enclosing(token: Token) -> Token:
    """The nearest bracket that is still open at `token`, or NO_TOKEN. For a closing bracket, that is its partner."""
    depth = 1
    for earlier in token.preceding():
        depth += (earlier.text in CLOSERS) - (earlier.text in OPENERS)
        if depth == 0:
            return earlier
    return NO_TOKEN


def arguments(opener: Token) -> list[list[Token]] | None:
    """The comma-separated parts between `opener` and its partner, split as a macro call is. None if never closed."""
    parts: list[list[Token]] = [[]]
    depth = 1
    for token in opener.following():
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth == 0:
            return [] if parts == [[]] else parts
        if depth == 1 and token.text == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return None


def call_arguments(name: Token) -> list[list[Token]] | None:
    """The arguments if `name` is called here, else None."""
    return arguments(name.next) if name.next.text == "(" else None


def last_before(start: Token, stops: frozenset[str]) -> Token:
    """The last token of the expression that begins at `start` and ends at one of `stops` or at an outer bracket."""
    last, token = NO_TOKEN, start
    while token and token.text not in stops and token.text not in CLOSERS:
        last = closing(token) if token.text in OPENERS else token
        token = last.next
    return last


def statement_start(token: Token) -> Token:
    """The first token of the statement or declaration that holds `token`."""
    while token.previous and token.previous.text not in (";", "{", "}"):
        token = token.previous
    return token


def case_label(value: Token) -> tuple[Token, Token] | None:
    """The `case` and the colon, if `value` is all that stands between them but for qualifiers."""
    keyword = value.previous
    while keyword.text == "::" or (keyword.is_name and keyword.next.text == "::" and keyword.text != "case"):
        keyword = keyword.previous
    return (keyword, value.next) if keyword.text == "case" and value.next.text == ":" else None


def after_template_arguments(name: Token) -> Token:
    token, depth = name.next, 0
    if token.text != "<" or token.next.text in ("<", "<<"):
        return token
    while token and token.text != ";":
        depth += (token.text == "<") - token.text.count(">") * (token.text in (">", ">>"))
        token = (closing(token) if token.text in OPENERS else token).next
        if depth <= 0:
            return token
    return NO_TOKEN
