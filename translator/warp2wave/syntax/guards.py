"""The conditions that hold over parts of a function."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.syntax.brackets import (
    OPENERS,
    closing,
    enclosing,
    last_before,
    previous_at_level,
    statement_start,
)
from warp2wave.syntax.control import body_of, statement_end
from warp2wave.syntax.expressions import ASSIGNMENTS
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.operands import Construct, Expression, Parser
from warp2wave.syntax.tokens import NO_TOKEN, Token

_END = frozenset(";")
_JUMPS = ("return", "continue", "break")
_BEFORE_CONDITION = ASSIGNMENTS | OPENERS | {"", "?", ":", ",", ";", "}", "return", "else"}


class Guard(NamedTuple):
    condition: Expression
    is_true: bool
    after: Token  # it was last tested just before the token that follows this one
    last: Token


def guards_by_name(file: LexedFile, function: Function, parser: Parser) -> dict[str, list[Guard]]:
    found = defaultdict(list)
    for word in ("if", "while", "for", "?"):
        for token in file.between(word, function.body, function.last):
            for guard in _of_choice(token, parser) if word == "?" else _of_statement(token, parser):
                for name in {each.text for each in guard.condition.tokens}:
                    found[name].append(guard)
    return found


def rest_of_block(statement: Token) -> Token:
    """The brace that ends what can only be reached through the statement, or NO_TOKEN."""
    block = enclosing(statement)
    is_plain = block.text == "{" and statement.previous.text in (";", "{", "}")
    return closing(block) if is_plain and enclosing(block.previous).previous.text != "switch" else NO_TOKEN


def _of_choice(mark: Token, parser: Parser) -> Iterator[Guard]:
    first = mark
    while first and first.previous.text not in _BEFORE_CONDITION:
        first = previous_at_level(first)
    choice = parser.at(first)
    if choice and choice.form is Construct.CHOICE and choice.mark is mark:
        condition, *arms = choice.parts
        yield from (Guard(condition, arm is arms[0], arm.first.previous, arm.last) for arm in arms)


def _of_statement(keyword: Token, parser: Parser) -> Iterator[Guard]:
    closer = body_of(keyword).previous
    first = enclosing(closer).next
    if keyword.text == "for":
        first = first.next if first.text == ";" else last_before(first, _END).next.next
    condition = parser.at(first)
    if not closer or not condition or condition.last.next.text != (";" if keyword.text == "for" else ")"):
        return
    last = statement_end(closer.next)
    yield Guard(condition, True, closer, last)
    if keyword.text == "if" and last.next.text == "else":
        yield Guard(condition, False, last.next, statement_end(last.next.next))
    elif keyword.text == "if" and last and _jumps(closer.next, last):
        yield Guard(condition, False, last, rest_of_block(keyword))


def _jumps(first: Token, last: Token) -> bool:
    return (statement_start(last.previous) if first.text == "{" else first).text in _JUMPS
