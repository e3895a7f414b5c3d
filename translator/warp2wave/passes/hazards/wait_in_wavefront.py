"""Threads spin on a flag that another thread of their warp or wavefront sets.

A wavefront runs one branch at a time. While the waiting threads spin, the one that would set the flag does not run, so
the kernel hangs. Waiting for another block is safe, and `warp-roles` mends a wait for another warp if it can.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.flag_waits import WORDS, blocked_flags
from warp2wave.passes.spreading import unresolved

_HELP = "hand the data over with `__syncthreads()`, or give each role to whole groups of {} consecutive threads"
_HELP_IN_CHAIN = (
    "store to memory only after the last wait, and write the waits in the function that sets the flag, "
    "so that a thread can try again later"
)
TRIGGERS_IN_VIEW = WORDS
SPARES_LIBRARIES = True
FOR_EVERY_VIEW = True


def check(unit: Unit) -> Iterator[Problem]:
    for (_, poll, write, is_shown), group, help in unresolved(unit, blocked_flags, _HELP):
        line, outcome = unit.source.line_number(write.token_in(unit.path).start), "hangs" if is_shown else "can hang"
        message = f"this loop waits for line {line} to run in the same {group}, so the kernel {outcome}"
        is_chain = unit.is_cuda and poll.threads & write.threads and not poll.parting_from(write)
        help = _HELP_IN_CHAIN if is_chain and group == "warp" else help
        yield (error if is_shown else warning)(poll.token_in(unit.path), message, help)
