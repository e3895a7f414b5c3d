"""Expressions as trees of tokens, for where tree-sitter does not read: a macro's body, or one operand of many.

What brackets hold is parsed only when it is asked for, so a parse costs no more than the tokens of its own level.
"""

from collections.abc import Callable
from enum import Enum
from functools import cache
from itertools import islice
from typing import NamedTuple

from warp2wave.syntax.brackets import ANGLE_STEPS, CLOSERS, closing, enclosing, previous_at_level, top_level
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.expressions import ASSIGNMENTS, CHANGING
from warp2wave.syntax.tokens import NO_TOKEN, Kind, Token
from warp2wave.syntax.variables import BEFORE_EXPRESSION

_LEVELS = ("?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
LEVEL = {word: level for level, words in enumerate(_LEVELS, 2) for word in words.split()}
LEVEL |= dict.fromkeys(ASSIGNMENTS, 1) | {",": 0, ";": 0}
ASSIGNMENT, SUM, UNARY = LEVEL["="], LEVEL["+"], LEVEL["*"] + 1
NAMED_CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"})
_PREFIXES = frozenset({"+", "-", "~", "!", "*", "&", "++", "--"})
_TYPE_WORDS = BUILTIN_TYPES | {"const", "volatile", "typename", "struct"}
_BEFORE_OPERAND = frozenset({"", ";", "(", "[", "{", "}", "return", "else", "do"})
_QUALIFIERS = ("const", "noexcept", "mutable", "override")  # of a function, whose parameters can look like a cast
_DEEPEST, _LONGEST_OPERAND, _LONGEST_TEMPLATE_ARGUMENTS = 60, 30, 200


class Construct(Enum):
    NAME = "name"  # with its qualifiers and template arguments; `mark` is the last name
    LITERAL = "literal"
    GROUP = "group"  # `mark` is the opening bracket, as for the next three
    BRACES = "braces"
    CALL = "call"
    ELEMENT = "element"
    MEMBER = "member"  # `mark` is the member's name
    CAST = "cast"  # `mark` is the bracket that closes the type
    PREFIX = "prefix"  # `mark` is the operator, as for the rest
    POSTFIX = "postfix"
    BINARY = "binary"
    CHOICE = "choice"


class Expression(NamedTuple):
    form: Construct
    first: Token
    last: Token
    mark: Token
    parts: "tuple[Expression, ...]" = ()

    @property
    def tokens(self) -> list[Token]:
        return self.first.through(self.last)

    @property
    def may_have_effects(self) -> bool:
        calls = (t for t in self.tokens[1:] if t.text == "(" and (t.previous.is_name or t.previous.text in ")]>"))
        return any(calls) or any(token.text in CHANGING for token in self.tokens)

    @property
    def cast_type(self) -> list[Token]:
        return (self.first if self.first.text == "(" else self.first.next).until(self.mark.next)[:-1]


class Parser:
    def __init__(self, is_variable: Callable[[Token], bool], is_type: Callable[[Token], bool]) -> None:
        self.is_variable, self._is_type = is_variable, is_type
        self.listed = cache(self._listed)

    def at(self, first: Token, level: int = ASSIGNMENT, depth: int = 0, stop: Token | None = None) -> Expression | None:
        """The longest expression that starts there and has no operator below that level. None if it is not read."""
        left = self._unary(first, depth, stop) if depth < _DEEPEST else None
        while left and (own := LEVEL.get((mark := left.last.next).text, -1)) >= level:
            right = self.at(mark.next, ASSIGNMENT if own <= LEVEL["?"] else own + 1, depth + 1)
            if right and mark.text == "?":
                other = self.at(right.last.next.next, ASSIGNMENT, depth + 1) if right.last.next.text == ":" else None
                left = other and Expression(Construct.CHOICE, first, other.last, mark, (left, right, other))
            else:
                left = right and Expression(Construct.BINARY, first, right.last, mark, (left, right))
        return left

    def before(self, mark: Token, level: int) -> Expression | None:
        """The longest such expression that ends just before the token."""
        starts, first = list[Token](), mark
        while len(starts) < _LONGEST_OPERAND and first.previous.text not in _BEFORE_OPERAND:
            first = previous_at_level(first)
            if not first or _is_head(first):
                break
            starts.append(first)
            if LEVEL.get(first.text, level) < level and first.text not in ("<", ">", *_PREFIXES):
                break
        found = (self.at(start, level, stop=mark) for start in reversed(starts) if not _follows_operand(start))
        return next((each for each in found if each and each.last.next is mark), None)

    def _listed(self, opener: Token) -> list[Expression] | None:
        """What a bracket holds, split at its commas."""
        found, token, closer = [], opener.next, closing(opener)
        while token is not closer:
            if token.text == "." and token.next.next.text == "=":  # a designator
                token = token.next.next.next
            each = self.at(token)
            if not each or (each.last.next is not closer and each.last.next.text != ","):
                return None
            found.append(each)
            token = closer if each.last.next is closer else each.last.next.next
        return found

    def unbracketed(self, operand: Expression) -> Expression:
        while operand.form is Construct.GROUP and (inner := self.listed(operand.mark)) and len(inner) == 1:
            operand = inner[0]
        return operand

    def template_closer(self, name: Token) -> Token:
        """The `>` or `>>` that ends the name's template arguments, or NO_TOKEN."""
        if name.next.text != "<" or self.is_variable(name):
            return NO_TOKEN
        depth = 0
        for token in islice(top_level(name.next), _LONGEST_TEMPLATE_ARGUMENTS):
            if token.text in CLOSERS or token.text in (";", "||", "?") or (token.text == "&&" and token.next.is_name):
                break
            depth += ANGLE_STEPS.get(token.text, 0)
            if depth <= 0:
                return NO_TOKEN if token.next.is_name or token.next.kind is Kind.NUMBER else token
        return NO_TOKEN

    def _unary(self, first: Token, depth: int, stop: Token | None) -> Expression | None:
        if first.text in _PREFIXES or (first.text == "sizeof" and first.next.text not in ("(", "...")):
            inner = self.at(first.next, UNARY, depth + 1)
            return inner and Expression(Construct.PREFIX, first, inner.last, first, (inner,))
        if first.text == "(" and self.is_cast(first):
            inner = self.at(closing(first).next, UNARY, depth + 1)
            return inner and Expression(Construct.CAST, first, inner.last, closing(first), (inner,))
        operand = self._primary(first)
        while operand and operand.last.next is not stop:
            mark = operand.last.next
            if mark.text in ("(", "[") or (mark.text == "{" and operand.form is Construct.NAME):
                form, last = Construct.ELEMENT if mark.text == "[" else Construct.CALL, closing(mark)
            elif mark.text in (".", "->"):
                form, mark = Construct.MEMBER, mark.next.next if mark.next.text == "template" else mark.next
                closer = self.template_closer(mark)
                last = closer if closer.next.text == "(" else mark
            elif mark.text in ("++", "--"):
                form, last = Construct.POSTFIX, mark
            else:
                break
            operand = Expression(form, first, last, mark, (operand,)) if last else None
        return operand

    def _primary(self, first: Token) -> Expression | None:
        if first.text in ("(", "{"):
            form = Construct.GROUP if first.text == "(" else Construct.BRACES
            return Expression(form, first, closing(first), first) if closing(first) else None
        if first.text in NAMED_CASTS:
            closer = self.template_closer(first)
            inner = self._primary(closer.next) if closer.next.text == "(" else None
            return inner and Expression(Construct.CAST, first, inner.last, closer, (inner,))
        if first.kind is not Kind.NAME and first.text != "::":
            return None if first.kind is Kind.SYMBOL else Expression(Construct.LITERAL, first, first, first)
        name = first.next if first.text in ("::", "typename") else first
        while name.is_name:
            last = self.template_closer(name) or name
            if last.next.text not in ("::", "##"):
                return Expression(Construct.NAME, first, last, name)
            name = last.next.next.next if last.next.next.text == "template" else last.next.next
        return None

    def is_cast(self, opener: Token) -> bool:
        closer, first = closing(opener), opener.next
        before, after = opener.previous, closer.next
        is_body = before.index == 2 and before.run[0].text == "#" and not _is_head(opener)
        if (
            before.is_name and before.text not in BEFORE_EXPRESSION - {"sizeof"} and not is_body
        ) or after.text in _QUALIFIERS:
            return False
        if not first.is_name or (after.kind is Kind.SYMBOL and after.text not in ("(", "::", *_PREFIXES)):
            return False
        if closer.previous.text in ("*", "&") or (first.text in _TYPE_WORDS and first.next.text != "("):
            return True
        name = self._primary(first)
        if not name or (closing(name.last.next) if first.text == "decltype" else name.last).next is not closer:
            return False
        is_before_operand = after.kind is not Kind.SYMBOL or after.text in ("~", "!")
        return is_before_operand or first.text == "decltype" or self._is_type(name.mark)


def _follows_operand(token: Token) -> bool:
    """Whether it is a binary operator, a member or a call's bracket, and so starts no expression."""
    before = token.previous
    if before.text in _BEFORE_OPERAND or _is_head(enclosing(before) if before.text == ")" else before):
        return False
    return before.text in (".", "->", "::") or (
        token.kind is Kind.SYMBOL and (before.kind is not Kind.SYMBOL or before.text in ")]")
    )


def _is_head(token: Token) -> bool:
    """Whether it opens a statement's condition, or is a macro's name or opens its parameters."""
    if token.run[0].text == "#" and token.index <= 3:
        return token.index < 3 or (token.text == "(" and token.start == token.previous.end)
    return token.text == "(" and token.previous.text in ("if", "for", "while", "constexpr")
