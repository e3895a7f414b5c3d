"""The values of constant expressions among tokens. Macros are read here, and any other name is the caller's."""

from collections.abc import Callable, Sequence
from functools import partial

from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.expansion import Expansion, ExpansionLimitError, variants
from warp2wave.syntax.tokens import Token

LIMITS = {"INT_MAX": 2**31 - 1} | dict.fromkeys(("UINT_MAX", "UINT32_MAX"), 2**32 - 1)
LIMITS |= dict.fromkeys(("ULONG_MAX", "ULLONG_MAX", "UINT64_MAX"), 2**64 - 1)
_INTEGER_TYPES = BUILTIN_TYPES | {"uint", "uint32_t", "int32_t", "uint64_t", "int64_t"}


def value_of(
    project: Project, path: str, expression: Sequence[Token], named: Callable[[Token, str], object]
) -> int | None:
    """Known only if every definition of a macro that can be in force agrees."""

    def value(expansion: Expansion) -> int | None:
        places = {piece.text: piece.place for piece in expansion.result}

        def state(name: str) -> int | MacroState:
            found = LIMITS.get(name) or named(places[name], name)
            return found if isinstance(found, int) else MacroState.UNKNOWN

        return evaluate(_without_casts([piece.text for piece in expansion.result]), state)

    try:
        values = set(map(value, variants(expression, partial(project.index.live_macros, path))))
    except ExpansionLimitError:
        return None
    return values.pop() if len(values) == 1 else None


def _without_casts(words: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if word == ")" and kept[-1:] == ["("]:
            kept.pop()
        elif word not in _INTEGER_TYPES:
            kept.append(word)
    return kept
