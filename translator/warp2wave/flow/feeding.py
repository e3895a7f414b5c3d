"""Where a value may go within one file, judged by names alone. It tells whether a walk is worth its cost."""

from collections.abc import Iterable, Iterator

from warp2wave.syntax.brackets import statement_start
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


def statements_fed_by(file: LexedFile, sources: Iterable[Token]) -> Iterator[list[Token]]:
    """Each statement that holds a source, or a name that such a statement sets."""
    pending, seen, names = list(sources), set[Token](), set[str]()
    while pending:
        token = pending.pop()
        directive = file.directive_of(token)
        first = directive.subject if directive else statement_start(token)
        if first in seen:
            continue
        seen.add(first)
        statement = macro_body(directive) if directive in file.macros and directive else _statement(first)
        yield statement
        fed = {first.text} if directive else {each.text for each in statement if _is_set(each)}
        if statement[1:] and statement[1].text == "<":  # the test of a loop, which bounds its counter
            fed.add(first.text)
        pending += (use for name in fed - names for use in file.names.get(name, ()))
        names |= fed


def _statement(first: Token) -> list[Token]:
    last = next((each for each in first.following() if each.text in (";", "{", "}")), first)
    return first.run[first.index : last.index]


def _is_set(token: Token) -> bool:
    is_assigned = token.next.text == "=" and token.previous.text != "."
    is_constructed = token.next.text == "(" and token.previous.text in ("dim3", ",")
    has_member_set = token.next.text == "." and token.next.next.next.text == "="
    is_filled = token.previous.text == "&" and token.previous.previous.text == "("
    return token.is_name and (is_assigned or is_constructed or has_member_set or is_filled)
