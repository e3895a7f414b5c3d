"""Code that was not ported, since nothing used it, is now used.

What cannot be ported is only a note while no kernel and no part of the program reaches it. The port keeps it from the
compiler, behind `W2W_NOT_PORTED` or `W2W_UNAVAILABLE`, so that a later use stops the build with the reason. Port that
code by hand and remove the macro, or do without it.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.stubs import NOT_PORTED, UNAVAILABLE
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.doubtful_uses import DoubtfulUses
from warp2wave.syntax.tokens import Kind, string_contents

TRIGGERS = (NOT_PORTED, UNAVAILABLE, "W2W_MISSING_TYPE", "W2W_MISSING_VALUE", "W2W_MISSING_CALL")


def check(unit: Unit) -> Iterator[Problem]:
    # libclang can type less of a port than of its original, and the build stops at any use that is missed here.
    reported, doubts = set(), DoubtfulUses(unit, needs_proof=True)
    for token in unit.file.occurrences(TRIGGERS):
        reason, part = token.next.next, unit.part_at(token)
        if part not in reported and not unit.unused_part(token) and not doubts.is_left_unbuilt(token):
            reported.add(part)
            message = "this code is used, and was left out of the port"
            message += f": {string_contents(reason)}" if reason.kind is Kind.STRING else ""
            yield error(token, message, "port it by hand and remove the macro, or do without it")
