"""A `case` names a status that HIP never returns, or returns under another case's name.

Code that turns statuses into messages lists them all. The label is commented out, since it would not compile. No
status can reach a label that HIP lacks; where two statuses become one, the first label takes both.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, note, warning
from warp2wave.engine.unit import Unit
from warp2wave.portable.spelling import ON_NVIDIA
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import case_label, enclosing

TRIGGERS = ("case",)


def check(unit: Unit) -> Iterator[Change | Problem]:
    seen: dict[tuple[int, str], list[int]] = {}
    for use in unit.uses():
        token, row = use.token, use.row
        label = case_label(token) if row.kind in ("statuses", "constants") else None
        if label is None:
            continue
        keyword, colon = label
        if row.hip is None and row.kind == "statuses":
            yield note(token, f"HIP never returns `{row.name}`, so its label is commented out", "nothing to do")
        elif row.kind == "statuses" and unit.tables.is_too_new(row):
            yield note(
                token, f"HIP has `{row.name}` only from {row.since}, so its label is commented out", "nothing to do"
            )
        elif row.hip:
            earlier = seen.setdefault((enclosing(keyword).start, row.hip), [])
            requirements = unit.file.arm(token).requirements
            if not any(unit.file.arms.at(offset).requirements <= requirements for offset in earlier):
                earlier.append(token.start)
                continue
            message = f"`{row.name}` becomes `{row.hip}`, which an earlier label has, so this one is commented out"
            yield warning(token, message, "check that the earlier label's code suits both")
        else:
            continue
        if not unit.is_portable:
            yield Change(token, [insert(keyword.start, "/* "), insert(colon.end, " */")])
        elif keyword.previous.previous.text != ON_NVIDIA:
            yield Change(token, [insert(keyword.start, f"{ON_NVIDIA}("), insert(colon.end, ")")], PORTABLE)
