"""Putting a region between the macros of `turns.h`."""

import sys
from operator import attrgetter

from warp2wave.core.edits import COPIED, Edit, wrap
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.flow.critical_sections import Taker
from warp2wave.flow.regions import Spelling, Stretch
from warp2wave.flow.turns import BEGIN, END, Turn
from warp2wave.flow.yielding import Yield, YieldForm

_HEADER = "warp2wave/turns.h"
_OPENING, _CLOSING = -sys.maxsize * 5 // 8, -sys.maxsize * 7 // 8  # outside the brackets of other rules
_MOST_EDITS = 1000  # at one end of a region


def without_overlaps(turns: list[Turn]) -> list[Turn]:
    """Regions that overlap become one, except that the threads of a warp may take turns within the warp's."""
    kept = list[Turn]()
    for turn in sorted(turns, key=lambda each: (each.region.stretch.start, -each.region.stretch.end, each.taker.value)):
        stretch = turn.region.stretch
        outer = next((each for each in reversed(kept) if stretch.start < each.region.stretch.end), None)
        if outer is None:
            kept.append(turn)
        elif stretch.end <= outer.region.stretch.end:
            is_same = stretch == outer.region.stretch and outer.taker is turn.taker
            if turn.retry.yields and is_same:
                kept[kept.index(outer)] = outer._replace(retry=outer.retry.joined(turn.retry))
            elif turn.retry.yields or (outer.taker, turn.taker) == (Taker.WARP, Taker.THREAD):
                kept.append(turn)
            else:
                kept[kept.index(outer)] = outer._replace(is_together=False)
        else:
            joined = outer.regions.around(outer.region.stretch.joined(stretch), outer.site.token, True)
            taker = Taker.WARP if Taker.WARP in (outer.taker, turn.taker) else Taker.THREAD
            inner = [each for each in (outer, turn) if each.taker is not taker]
            rest = [each for each in turns if each is not outer and each is not turn]
            assert joined, "two regions that overlap are in one block"
            return without_overlaps([*rest, *inner, outer._replace(region=joined, taker=taker, is_together=False)])
    return kept


def in_turns(unit: Unit, turn: Turn) -> Change:
    region, stretch = turn.region, turn.region.stretch
    is_last = region.ends_function and region.result.copy is not None
    jumps = [f"W2W_TURNS_{'ALWAYS_' * (is_last and each == 'return')}{each.upper()}" for each in sorted(region.jumps)]
    opening = [
        *(_statement(f"W2W_TURNS_KEEP({name}", kind) for name, kind in region.kept.items()),
        _statement(f"{BEGIN}({'wavefront' if turn.is_together else turn.taker.value}", region.result),
        *(Spelling(f"W2W_TURNS_UNDO({name});") for name in sorted(turn.retry.undone)),
    ]
    opening[0] = opening[0]._replace(before="{ " * region.needs_braces + opening[0].before)
    closing = [
        *(f"W2W_TURNS_SAVE({name});" for name in region.kept),
        f"{END}({' '.join(jumps)});",
        *(f"W2W_TURNS_RESTORE({name});" for name in region.kept),
    ]
    closing[-1] += " }" * region.needs_braces
    start, after_opening, before_closing = _layout(unit, stretch)
    size = (stretch.end - stretch.start) * _MOST_EDITS
    edits = [
        Edit(start, start, before + COPIED * bool(copy) + after + after_opening, _OPENING - size + place, copy)
        for place, (before, copy, after) in enumerate(opening)
    ]
    end = _end_of_line(unit, stretch.end) if before_closing != " " else stretch.end
    edits.append(Edit(end, end, "".join(before_closing + each for each in closing), _CLOSING + size))
    edits += (edit for each in sorted(turn.retry.yields) for edit in _yielding(unit, each))
    return Change(unit.file.code_after(start), edits, _HEADER, also_includes=unit.on_amd_headers)


def _yielding(unit: Unit, wait: Yield) -> list[Edit]:
    start, end = stretch = wait.stretch
    if wait.form is YieldForm.PARAMETERS:
        return [Edit(start, end, " W2W_TURNS_PARAMETER")]
    if wait.form is YieldForm.CALL:
        brackets = ("W2W_TURNS_TRY ", " W2W_TURNS_TRIED") if wait.has_result else ("", " W2W_TURNS_CHECK")
        return [*wrap(stretch, stretch, *brackets), Edit(end - 1, end - 1, " W2W_TURNS_ARGUMENT")]
    if wait.form is not YieldForm.METHOD:
        macro = "W2W_TURNS_YIELD" if wait.form is YieldForm.LOOP else f"W2W_TURNS_GIVE_UP({'{}' * wait.has_result})"
        return wrap(stretch, stretch, "(", f") {macro}") if start < end else [Edit(start, end, f" (true) {macro}")]
    access = unit.file.code_after(end)
    method, star = access.next.text, "*" * (access.text == "->")
    opening = wrap(stretch, stretch, f"W2W_TURNS_{method.upper()}({star}(", "")
    return [*opening, Edit(access.start, access.next.next.end, "), " if method == "wait" else ")")]


def _statement(head: str, kind: Spelling) -> Spelling:
    return Spelling(f"{head}, {kind.before}", kind.copy, f"{kind.after});")


def _layout(unit: Unit, stretch: Stretch) -> tuple[int, str, str]:
    """Where the opening goes, and the space at each end. Each macro gets a line if the statements have theirs."""
    source, before = unit.source, unit.file.code_after(stretch.start).previous
    pragmas = (each for each in unit.file.directives if before.end <= each.start < stretch.start)
    start = min((each.start for each in pragmas if each.keyword == "pragma"), default=stretch.start)
    first = unit.file.code_after(start)
    indent = source.text[source.line_start(first.start) : first.start]
    line = source.newline + ("" if indent.strip() else indent)
    is_alone = source.line_start(unit.file.code_after(stretch.end).start) > stretch.end
    last = max(
        (each for each in unit.file.directives if each.start < stretch.end), key=attrgetter("start"), default=None
    )
    ends_directive = last is not None and last.tokens[-1].end == stretch.end
    return start, " " if indent.strip() else line, line if ends_directive or (is_alone and not indent.strip()) else " "


def _end_of_line(unit: Unit, offset: int) -> int:
    """Past a `//` comment, and no further than the start of any other."""
    rest = unit.source.text[offset:].partition("\n")[0].rstrip("\r")
    return offset + len(rest) if rest.lstrip()[:2] in ("", "//") and not rest.endswith("\\") else offset
