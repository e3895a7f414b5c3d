"""A variable that only some threads set is handed to a function that shuffles or reduces it.

The other threads' values are never used, but C++ forbids passing them, and clang deletes the path on which they are
unset: every thread then runs the leader's code. The variable is set to zero where it is declared.
"""

from collections.abc import Iterator
from itertools import chain

from warp2wave.core.edits import replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.flow.together import head_of, together_in
from warp2wave.meaning.meetings import meeting_words
from warp2wave.meaning.tree.width import WARP_RULE
from warp2wave.meaning.ways import ways_to
from warp2wave.syntax.brackets import before_template_arguments, closing, enclosing, statement_start
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

TRIGGERS = ("if",)
_NOT_AUTOMATIC = frozenset({"__shared__", "static", "extern", "typedef", "using"})


def check(unit: Unit) -> Iterator[Change]:
    for function in filter(unit.may_run_on_device, unit.file.blocks.functions) if unit.is_cuda else ():
        for declarator, uses in _set_by_some(unit, function):
            if unit.is_translated(declarator) and any(_is_handed_on(unit, u) and _may_be_unset(unit, u) for u in uses):
                zero = " " * unit.is_portable + unit.on_amd("{}")
                edit = replace(declarator.next, zero + declarator.next.text)
                yield Change(declarator, [edit], also_includes=unit.on_amd_headers)


def _set_by_some(unit: Unit, function: Function) -> Iterator[tuple[Token, list[Token]]]:
    """Each local that is declared with no value and first set in a branch, with its later uses."""
    file = unit.file
    assigned = dict.fromkeys(sign.previous.text for sign in file.between("=", function.body, function.last))
    for declarator in (each for name in assigned for each in unit.variables.declarators(name, function)):
        block = enclosing(declarator)
        if declarator.next.text not in (";", ",") or block.text != "{" or not closing(block):
            continue
        first, *later = file.between(declarator.text, declarator.next, closing(block)) or [declarator]
        is_always_set = enclosing(first) is block and first.previous.text in (";", "}")
        if first.next.text != "=" or is_always_set:
            continue
        # No jump may pass a declaration that has a value.
        labels = (each for each in file.between(":", declarator, closing(block)) if enclosing(each) is block)
        may_be_passed = any("?" not in words(statement_start(each).through(each)) for each in labels)
        specifiers = unit.words_of(statement_start(declarator).through(declarator))
        if not may_be_passed and _NOT_AUTOMATIC.isdisjoint(specifiers):
            yield declarator, later


def _may_be_unset(unit: Unit, use: Token) -> bool:
    together = together_in(unit)

    def sets(tokens: list[Token]) -> bool:
        if not tokens or not (parts := together.parts(tokens)):
            return any(token.text == use.text and token.next.text == "=" for token in tokens)
        if tokens[0].text == "if":
            return sets(head_of(tokens)) or (len(parts) == 2 and all(map(sets, parts)))
        return sets(head_of(tokens)) or any(map(sets, parts))

    nest = together.nest(use)
    before = (
        each for outer in nest if outer[0].text == "{" for each in together.parts(outer) if each[-1].end < use.start
    )
    return not any(map(sets, chain(before, map(head_of, nest))))


def _is_handed_on(unit: Unit, use: Token) -> bool:
    """Not to an intrinsic itself, whose helper takes an unset value."""
    opener = enclosing(use)
    if opener.text != "(" or use.previous.text not in "(," or use.next.text not in ",)":
        return False
    callee = before_template_arguments(opener.previous)
    if (row := unit.tables.names.get(callee.text)) and row.rule == WARP_RULE:
        return False
    is_operand = callee.text.endswith('"')  # of an `asm`
    return bool(ways_to(unit, meeting_words(unit)).among(enclosing(opener).until(use) if is_operand else [callee]))
