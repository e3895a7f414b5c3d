"""The lines of a file that the page shows: those that change or have a finding, and a few around them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from warp2wave.core.edits import LineMap
from warp2wave.core.source import LINE_END, NotTextError, Source
from warp2wave.report.overview import FileEntry
from warp2wave.report.printable import printable

_CONTEXT = 3
_LONGEST_LINE = 1000
_FURTHEST_PARTNER = 20
_WORD = re.compile(r"\w+|\S")

Row = tuple[int, int, str]  # the line's number before and after, or 0 where it is absent, and its text


def excerpt(entry: FileEntry) -> list[Row]:
    result = entry.result
    if result.output is None and not entry.findings:
        return []
    before = _lines(_original(entry))
    rows = list(_aligned(before, before if result.output is None else _lines(result.output), result.lines))
    marked = {finding.line for finding in entry.findings}
    shown: set[int] = set()
    for index, (old, new, _) in enumerate(rows):
        if not old or not new or old in marked:
            shown.update(range(max(0, index - _CONTEXT), min(len(rows), index + _CONTEXT + 1)))
    return [(old, new, _visible(text)) for old, new, text in (rows[index] for index in sorted(shown))]


def _original(entry: FileEntry) -> bytes:
    """A file that changes may have been rewritten in place by now, so its result holds what it was."""
    if entry.result.original is not None:
        return entry.result.original.value
    with suppress(OSError):
        return entry.location.read_bytes() if entry.location else b""
    return b""


def _lines(data: bytes) -> list[str]:
    try:
        source = Source(data)
    except NotTextError:
        return []
    lines = LINE_END.split(source.readable(source.start, len(source.text)))
    return lines if lines[-1] else lines[:-1]


def _aligned(before: list[str], after: list[str], origins: LineMap) -> Iterator[Row]:
    old_start = new_start = 0
    for old, new in origins.unchanged(before, after):
        yield from _changed(before, after, range(old_start, old), range(new_start, new))
        yield old + 1, new + 1, after[new]
        old_start, new_start = old + 1, new + 1
    yield from _changed(before, after, range(old_start, len(before)), range(new_start, len(after)))


def _changed(before: list[str], after: list[str], olds: range, news: range) -> Iterator[Row]:
    for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else _paired(before, after, olds, news):
        if old is not None and new is not None and before[old] == after[new]:
            yield old + 1, new + 1, before[old]
            continue
        if old is not None:
            yield old + 1, 0, before[old]
        if new is not None:
            yield 0, new + 1, after[new]


def _paired(before: list[str], after: list[str], olds: range, news: range) -> Iterator[tuple[int | None, int | None]]:
    """Most edits rename within a line, so each old line is put beside the next new one that shares half its words."""
    start = news.start
    for old in olds:
        candidates = range(start, min(news.stop, start + _FURTHEST_PARTNER))
        partner = next((new for new in candidates if _are_alike(before[old], after[new])), None)
        if partner is None:
            yield old, None
        else:
            yield from ((None, new) for new in range(start, partner))
            yield old, partner
            start = partner + 1
    yield from ((None, new) for new in range(start, news.stop))


def _are_alike(first: str, second: str) -> bool:
    own, other = (set(_WORD.findall(line[:_LONGEST_LINE])) for line in (first, second))
    return 4 * len(own & other) >= len(own) + len(other)


def _visible(line: str) -> str:
    """A control character, or one that turns the direction of writing, could make code read as other code."""
    text = line[:_LONGEST_LINE].expandtabs(4) + "…" * (len(line) > _LONGEST_LINE)
    return text if text.isprintable() else printable(text)
