"""A `case` label follows a variable's initialiser in the same block.

nvcc allows that jump in device code, with a warning. For clang, the rest of the variable's case is put in braces.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import closing, last_before, statement_start, top_level
from warp2wave.syntax.expressions import words
from warp2wave.syntax.tokens import Token

TRIGGERS = ("switch",)


def check(unit: Unit) -> Iterator[Change | Problem]:
    for switch in unit.tokens("switch") if unit.is_cuda else ():
        body = closing(switch.next).next
        if body.text == "{" and unit.in_device_code(switch):
            yield from _cases(unit, body)


def _cases(unit: Unit, body: Token) -> Iterator[Change | Problem]:
    end, colon, declared, is_initialised = closing(body), body, list[Token](), False
    for token in top_level(body.next):
        if token.index >= end.index:
            return
        if token.text in ("case", "default") and not is_initialised:
            declared = []
        elif token.text in ("case", "default"):
            later = (use for name in declared for use in unit.file.between(name.text, token, end))
            if name := next((use.text for use in later if unit.variables.declarator(use) in declared), None):
                message = f"this label jumps past an initialiser, which clang refuses, and `{name}` is used after it"
                yield error(token, message, "declare the variable before the `switch`")
                return
            if not unit.file.arms.changes_between(colon.start, token.start):
                yield Change(token, [insert(colon.end, " {"), insert(token.previous.end, " }")])
            declared, is_initialised = [], False
        elif token.text == ":" and not declared and "?" not in token.run.texts[colon.index : token.index]:
            colon = token
        elif token.is_name and token.next.text in "={;,[" and unit.variables.declarator(token) is token:
            declared.append(token)
            is_automatic = {"static", "__shared__"}.isdisjoint(words(statement_start(token).through(token)))
            is_initialised |= is_automatic and last_before(token, frozenset("={;,")).next.text in ("=", "{")
