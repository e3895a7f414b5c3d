"""Just enough of C++'s expression grammar to find an operator's operands among tokens."""

from warp2wave.syntax.brackets import closing, last_before
from warp2wave.syntax.tokens import Token

ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
STEPS = frozenset({"++", "--"})
CHANGING = ASSIGNMENTS | STEPS
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def tokens_until(start: Token, stops: frozenset[str]) -> list[Token]:
    """The expression that begins at `start` and ends at one of `stops` or at an outer bracket."""
    last = last_before(start, stops)
    return start.run[start.index : last.index + 1] if last else []


def initialiser(declarator: Token) -> list[Token]:
    """What follows its `=`, if it has one."""
    return tokens_until(declarator.next.next, frozenset(";,")) if declarator.next.text == "=" else []


def unbracketed(tokens: list[Token]) -> list[Token]:
    while tokens and tokens[0].text == "(" and closing(tokens[0]) is tokens[-1]:
        tokens = tokens[1:-1]
    return tokens


def words(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]
