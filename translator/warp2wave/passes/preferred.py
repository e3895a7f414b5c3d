"""Marking a project's function as the overload that calls choose."""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.tokens import Token

_MARK = "W2W_PREFERRED"


def mark_preferred(name: Token, parameters: Token | None = None) -> Iterator[Change]:
    """Marks the declaration of the function `name`, unless it has the mark."""
    bracket = closing(parameters or name.next)
    if bracket and _MARK not in (bracket.next.text, name.previous.text):
        is_last = bracket.next.text in ("{", ";")
        edit = insert(bracket.end, f" {_MARK}") if is_last else insert(name.start, f"{_MARK} ")
        yield Change(name, [edit], "warp2wave/preferred.h")
