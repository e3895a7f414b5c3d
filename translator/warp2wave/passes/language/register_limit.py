"""A kernel limits its registers with `__maxnreg__`.

The number was chosen for NVIDIA's register file, and changes no result, so the attribute is taken out. To trade
registers for occupancy on gfx942, use `__launch_bounds__`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import remove
from warp2wave.core.outcomes import Change, NameMapping, Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import closing

TRIGGERS = ("__maxnreg__",)


def check(unit: Unit) -> Iterator[Change | Problem]:
    for token in unit.tokens("__maxnreg__"):
        if token.next.text == "(" and token.previous.text != "define" and (last := closing(token.next)):
            if not unit.is_portable:
                yield Change(token, [remove(unit.source, token, last)])
            else:
                yield Change(token, mappings=[NameMapping(PORTABLE, token.text, f"#define {token.text}(...)")])
            message = "`__maxnreg__` is removed: its limit was chosen for NVIDIA's registers"
            yield note(token, message, "if occupancy matters, limit registers with `__launch_bounds__`")
