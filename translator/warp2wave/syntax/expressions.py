"""Just enough of C++'s expression grammar to find an operator's operands among tokens."""

from warp2wave.syntax.brackets import closing, enclosing, last_before
from warp2wave.syntax.tokens import Token

ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
STEPS = frozenset({"++", "--"})
CHANGING = ASSIGNMENTS | STEPS
# What ends the right operand of a shift: an operator that binds no tighter, or the end of the expression.
LOOSER_THAN_SUM = frozenset(
    {";", ",", "?", ":", "=", "||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "<<", ">>"}
)


def tokens_until(start: Token, stops: frozenset[str]) -> list[Token]:
    """The expression that begins at `start` and ends at one of `stops` or at an outer bracket."""
    last = last_before(start, stops)
    return start.run[start.index : last.index + 1] if last else []


def initialiser(declarator: Token) -> list[Token]:
    """What follows its `=`, if it has one."""
    return tokens_until(declarator.next.next, frozenset(";,")) if declarator.next.text == "=" else []


def operand_ending_at(last: Token) -> list[Token]:
    """A name, a literal or a bracketed expression, with any `~` or sign before it."""
    first = enclosing(last) if last.text == ")" else last
    while first.previous.text == "~" or (first.previous.text == "-" and first.previous.previous.text in "()="):
        first = first.previous
    return last.run[first.index : last.index + 1] if first else []


def unbracketed(tokens: list[Token]) -> list[Token]:
    while tokens and tokens[0].text == "(" and closing(tokens[0]) is tokens[-1]:
        tokens = tokens[1:-1]
    return tokens


def words(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]
