"""Edits on spans of the original text. Whatever no edit touches is kept."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

from warp2wave.core.source import LINE_END, Source


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Copy:
    """A span of the original, with whatever other rules make of it."""

    start: int
    end: int

    def holds(self, edit: "Edit") -> bool:
        """An insertion at its edge is part of it only as a bracket around no more than itself."""
        if edit.start == edit.end and edit.start in (self.start, self.end):
            return 0 < (-edit.rank if edit.start == self.start else edit.rank + sys.maxsize) <= self.end - self.start
        return self.start <= edit.start and edit.end <= self.end


COPIED = "\0"  # where an edit's text takes its copy


@dataclass(frozen=True, order=True)
class Edit:
    start: int
    end: int
    text: str
    rank: int = 0  # orders insertions at one place, which collide only if they have the same
    copy: Copy | None = field(default=None, compare=False)  # of code that stays where it is

    @property
    def place(self) -> tuple[int, int, int]:
        return self.start, self.end, self.rank


Part = str | Copy


@dataclass(frozen=True)
class Composite:
    """A replacement that repeats parts of what it replaces."""

    start: int
    end: int
    parts: tuple[Part, ...]

    def resolved(self, source: Source, inner: Sequence[Edit]) -> Edit:
        def copied(part: Copy) -> str:
            text, position = "", part.start
            for edit in sorted(dict.fromkeys(inner), key=lambda edit: edit.place):
                if position <= edit.start and edit.end <= part.end:
                    text, position = text + source.text[position : edit.start] + edit.text, edit.end
            return text + source.text[position : part.end]

        return Edit(
            self.start, self.end, "".join(each if isinstance(each, str) else copied(each) for each in self.parts)
        )


def copies_resolved(source: Source, edits: Iterable[Edit]) -> dict[Edit, Edit]:
    """Each edit that has a copy, with the text of that in place. The shortest go first, as others may hold them."""
    ordered, resolved = sorted(dict.fromkeys(edits), key=lambda edit: edit.place), dict[Edit, Edit]()
    starts, copying = [edit.start for edit in ordered], [(edit, edit.copy) for edit in ordered if edit.copy]
    for edit, copy in sorted(copying, key=lambda pair: pair[1].end - pair[1].start):
        near = ordered[bisect_left(starts, copy.start) : bisect_right(starts, copy.end)]
        inner = [resolved.get(each, each) for each in near if copy.holds(each)]
        text = Composite(copy.start, copy.end, (copy,)).resolved(source, inner).text
        resolved[edit] = Edit(edit.start, edit.end, edit.text.replace(COPIED, text), edit.rank)
    return resolved


def replace(token: Span, text: str) -> Edit:
    return Edit(token.start, token.end, text)


def insert(offset: int, text: str) -> Edit:
    return Edit(offset, offset, text)


def wrap(first: Span, last: Span, opening: str, closing: str, copy: Copy | None = None) -> list[Edit]:
    """These nest with each other: brackets close first, from the inside, and then open from the outside."""
    length = last.end - first.start
    edits = (
        Edit(first.start, first.start, opening, -length, copy),
        Edit(last.end, last.end, closing, length - sys.maxsize),
    )
    return [edit for edit in edits if edit.text]


def remove(source: Source, first: Span, last: Span) -> Edit:
    """Removes the tokens and one space after them."""
    return Edit(first.start, last.end + source.text.startswith(" ", last.end), "")


def collisions(edits: Iterable[Edit]) -> list[tuple[Edit, Edit]]:
    """Pairs whose result would depend on their order. Equal edits are one edit."""
    found = []
    ordered = sorted(set(edits), key=lambda edit: (edit.place, edit.text))
    widest = None
    for earlier, later in pairwise(ordered):
        widest = earlier if widest is None or earlier.end >= widest.end else widest
        if later.start < widest.end:
            found.append((widest, later))
        elif earlier.start == later.end and earlier.rank == later.rank:  # two insertions at one place
            found.append((earlier, later))
    return found


@dataclass(frozen=True)
class LineMap:
    """From a line of the edited text to the line of the original that it came from."""

    shifts: Sequence[tuple[int, int]] = ()  # from this edited line on, that many lines have been added

    def original(self, line: int) -> int:
        index = bisect_right(self.shifts, line, key=lambda shift: shift[0])
        return max(1, line - (self.shifts[index - 1][1] if index else 0))

    def unchanged(self, before: Sequence[object], after: Sequence[object]) -> Iterator[tuple[int, int]]:
        """The indices of the lines that both have. This takes linear time, where difflib takes minutes."""
        reached = 0
        for new, text in enumerate(after):
            if reached <= (old := self.original(new + 1) - 1) < len(before) and before[old] == text:
                reached = old + 1
                yield old, new


def apply_edits(source: Source, edits: Iterable[Edit]) -> tuple[str, LineMap]:
    """Insertions at one place keep the order in which they are given."""
    parts, shifts, position, added = [], [], 0, 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit.place):
        parts += [source.text[position : edit.start], edit.text]
        position = edit.end
        growth = len(LINE_END.findall(edit.text)) - len(LINE_END.findall(source.text, edit.start, edit.end))
        line = source.line_number(edit.start) + added
        if growth > 0:
            shifts += [(line + extra, added + extra) for extra in range(1, growth + 1)]
        elif growth < 0:
            shifts.append((line + bool(edit.text), added + growth))
        added += growth
    return "".join([*parts, source.text[position:]]), LineMap(shifts)
