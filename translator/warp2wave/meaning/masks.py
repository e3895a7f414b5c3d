"""The lane mask that a call to a `*_sync` function spells out."""

from collections.abc import Sequence

from warp2wave.meaning.model import Model
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import call_arguments
from warp2wave.syntax.tokens import Token, integer_value


def spells_narrow_mask(model: Model, call: Token) -> bool:
    """Whether the mask is a 32-bit literal, or a macro for one."""
    if not call.text.endswith("_sync") or any(
        macro.side is Side.HIP for macro in model.index.macros.get(call.text, ())
    ):
        return False
    mask = [token.text for token in next(iter(call_arguments(call) or ()), ())]
    bodies = [macro.item.body for macro in model.index.macros.get(mask[0], ())] if len(mask) == 1 else []

    def is_narrow(words: Sequence[str]) -> bool:
        literals = [word for word in words if word not in "()~-"]
        value = integer_value(literals[0]) if len(literals) == 1 else None
        return value is not None and value < 2**32 and "l" not in literals[0].lower()

    return all(map(is_narrow, bodies or [tuple(mask)]))
