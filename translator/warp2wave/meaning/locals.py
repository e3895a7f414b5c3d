"""What a function does with one of its variables, as far as tokens tell."""

import re
from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import statement_start
from warp2wave.syntax.expressions import tokens_until, unbracketed
from warp2wave.syntax.tokens import Token

_CHANGES = re.compile(r"\+\+|--|(?:[-+*/%&|^]|<<|>>)?=|\{")


class Local(NamedTuple):
    type: list[Token]  # with the value, where that is `auto`
    value: list[Token]  # that it was last given
    is_set_once: bool


def local_of(model: Model, expression: list[Token]) -> Local:
    """Empty unless the expression is the name of a variable that has been given a value."""
    name, *others = unbracketed(expression) or expression
    function = model.file.function_at(name.start) if name.run is model.file.code else None
    if others or not function or not name.is_name or name.previous.text in (".", "->", "::"):
        return Local([], [], False)

    def uses() -> tuple[list[Token], list[Token], list[Token]]:
        found = [
            use
            for use in model.file.between(name.text, function.body, function.last)
            if use.previous.text not in (".", "->")
        ]
        changes = [use for use in found if use.previous.text in ("++", "--") or _CHANGES.fullmatch(use.next.text)]
        return found, changes, [use for use in changes if use.next.text in ("=", "{")]

    found, changes, settings = model.remember((function, name.text), uses)
    if not (earlier := bisect_left(settings, name.start, key=attrgetter("start"))):
        return Local([], [], False)
    value, declared = (
        tokens_until(settings[earlier - 1].next.next, frozenset(";,")),
        statement_start(found[0]).through(found[0])[:-1],
    )
    is_deduced = any(token.text == "auto" for token in declared)
    return Local(
        [*declared, *value] if is_deduced else declared,
        value,
        changes == found[:1] and (found[0].previous.is_name or found[0].previous.text == ","),
    )
