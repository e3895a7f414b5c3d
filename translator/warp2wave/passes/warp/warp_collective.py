"""A warp operation keeps its 32 lanes.

An MI300X runs 64 lanes in step, so HIP's shuffles and votes would mix two of CUDA's warps. Each becomes a `w2w::`
helper that acts on the caller's half of the wavefront with a 32-bit mask, and `warpSize` becomes the constant
`w2w::warp_size`. Every `& 31` and `[32]` in the code then stays right.

A project's own overload of a shuffle moves into the namespace `w2w`, where the translated calls find it.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Use
from warp2wave.support.headers import TARGET
from warp2wave.syntax.brackets import closing, statement_start


def check(unit: Unit) -> Iterator[Change | Problem]:
    for use in unit.uses(__name__) if unit.has_logical_warps else ():
        token, helper = use.token, str(use.row.hip)
        bare = helper.removeprefix("w2w::")
        inside = unit.file.macro_of(token)
        macros = [each.item for each in unit.index.macros_seen_by(unit.path, bare)]
        if unit.resolver.is_declarator(token):
            yield _move_overload(unit, use, bare)
        elif unit.is_portable and token.text == "warpSize" and token.previous.text != "::":
            yield unit.rename(token, "W2W_WARP_SIZE")
        elif not macros or (inside and inside.name == bare):
            yield unit.translate(use, helper, use.row.include)
        # The project has a macro with the helper's name, which would expand after `w2w::`.
        elif token.text == "warpSize" and token.previous.text != "::":
            yield unit.rename(token, "W2W_WARP_SIZE", TARGET)
        elif all(macro.parameters is not None for macro in macros) and token.previous.text != "::":
            yield unit.rename(token, f"({helper})", use.row.include)
        else:
            message = f"`{token.text}` becomes `{helper}`, which the project's macro `{bare}` would break"
            yield error(token, message, f"give the macro `{bare}` another name")


def _move_overload(unit: Unit, use: Use, name: str) -> Change:
    function = unit.file.function_at(use.token.start)
    last = function.last if function else closing(use.token.next).next
    first = statement_start(use.token)
    opener, closer = ("W2W_BEGIN_OVERLOAD", "W2W_END_OVERLOAD") if unit.is_portable else ("namespace w2w {", "}")
    wrapping = [insert(first.start, f"{opener} "), insert(last.end, f" {closer}")]
    change = unit.rename(use.token, name, use.row.include)
    return replace(change, at=first, edits=[*change.edits, *wrapping])
