"""The comments that silence findings: `warp2wave: ignore[rule]`, and regions from `warp2wave: off` to `on`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from warp2wave.core.edits import Edit, Span
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.source import Source
from warp2wave.engine.grading import rule_names
from warp2wave.meaning.model import Model
from warp2wave.syntax.tokens import comment_spans
from warp2wave.workspace.values import nearest

RULE = "suppression-comment"
MARK = "warp2wave:"
# It opens the comment, one of its lines or a clause, so prose that quotes the words does not count.
_ORDER = re.compile(rf"(?:^|[/*#;])[ \t]*(?P<all>{MARK}[ \t]*(?P<verb>\w+)(?P<rest>[^\r\n]*))", re.MULTILINE)
_RULES = re.compile(r"[ \t]*\[([^\]]*)\]")
_REASON = re.compile(r"[ \t]*(?:$|[^\w\s\[])", re.ASCII)
_SPELLING = "write `warp2wave: ignore[rule, ...]`, `warp2wave: off` or `warp2wave: on`, with any reason after a dash"


class Region(NamedTuple):
    start: int
    end: int
    first: tuple[int, int]  # the line and column of `start`
    last: tuple[int, int]


@dataclass
class Suppressions:
    ignored: set[tuple[int, str]] = field(default_factory=set)  # by line and rule
    regions: list[Region] = field(default_factory=list)
    faults: list[Finding] = field(default_factory=list)  # of the comments themselves
    leads: dict[int, int] = field(default_factory=dict)  # from a line's start to that of the comment that speaks for it
    covers_all: bool = False  # nothing but comments stands outside the regions

    def hides(self, finding: Finding) -> bool:
        place = finding.line, finding.column
        is_off = finding.rule != RULE and any(each.first <= place <= each.last for each in self.regions)
        return is_off or (finding.line, finding.rule) in self.ignored

    def applied(self, findings: Iterable[Finding]) -> list[Finding]:
        return sorted(each for each in {*findings, *self.faults} if not self.hides(each))

    def region_at(self, start: int, end: int) -> Region | None:
        """The region that an edit of this span would alter."""
        return next((each for each in self.regions if each.start < end and start < each.end), None)

    def placed_lines(
        self, source: Source, edit: Edit, code_start: int | None = None, fits: Callable[[int], bool] = lambda _: True
    ) -> Edit | None:
        """Added lines must neither part a comment from its line nor land in a region. None if nothing needs them.

        They go above the region, unless they must follow code of the file's, which begins at `code_start`.
        """
        offset = self.leads.get(edit.start, edit.start)
        if region := self.region_at(offset, offset):
            above, below = source.line_start(region.start), source.next_line(region.end)
            if region.end > len(source.text):
                return None
            places = [above, below] if code_start is None or offset <= code_start else [below, above]
            offset = next((each for each in places if fits(each) and not self.region_at(each, each)), offset)
        is_mid_line = offset != edit.start and offset > source.start and source.text[offset - 1] not in "\r\n"
        return Edit(offset, offset, source.newline * is_mid_line + edit.text)


def read_suppressions(path: str, source: Source, comments: Iterable[tuple[int, int]]) -> Suppressions:
    """`comments` are spans, and are read only if the file holds the mark."""
    return _Reader(path, source, list(comments)).read() if MARK in source.text else Suppressions()


def is_switched_off(model: Model, first: Span, last: Span) -> bool:
    """Whether any of that code is left as it is."""
    source = model.source
    found = model.remember(Suppressions, lambda: read_suppressions(model.path, source, comment_spans(source)))
    is_in_region = any(each.start <= last.end and first.start <= each.end for each in found.regions)
    return is_in_region or not model.is_cuda or model.project.tree.is_excluded(model.path)


class _Reader:
    def __init__(self, path: str, source: Source, comments: list[tuple[int, int]]) -> None:
        self._path, self._source, self._comments = path, source, comments
        self._found = Suppressions()
        self._opener: tuple[int, int] | None = None
        self._code = _blanked(source.text, [(0, source.start), *comments])

    def read(self) -> Suppressions:
        for start, end in self._comments:
            for match in _ORDER.finditer(self._source.text[start:end]):
                self._obey(
                    match["verb"], match["rest"], (start, end), (start + match.start("all"), start + match.end())
                )
        if self._opener:
            message = "this region is never closed, so the rest of the file is neither checked nor translated"
            self._fault(self._opener, message, "end the hand-ported code with a comment `warp2wave: on`")
            self._close(self._opener[0], len(self._source.text) + 1)
        spans = [(each.start, each.end) for each in self._found.regions]
        self._found.covers_all = bool(spans) and not _blanked(self._code, spans).strip()
        return self._found

    def _obey(self, verb: str, rest: str, comment: tuple[int, int], at: tuple[int, int]) -> None:
        names = re.findall(r"[^\s,]+", listed[1]) if (listed := _RULES.match(rest)) else []
        if verb == "ignore" and names:
            self._ignore(names, comment, at)
        elif verb == "off" and _REASON.match(rest):
            if self._opener:
                message = f"the region from line {self._source.line_number(self._opener[0])} is still open"
                self._fault(at, message, "regions do not nest: close the first with `warp2wave: on`")
            self._opener = self._opener or comment
        elif verb == "on" and _REASON.match(rest):
            if self._opener:
                self._close(self._opener[0], comment[1])
            else:
                self._fault(at, "no region is open here", "open one with `warp2wave: off`, or remove this")
        elif listed or verb.lower() in ("ignore", "off", "on", "disable", "enable"):
            self._fault(at, "this comment is not understood, so it has no effect", _SPELLING)

    def _ignore(self, names: list[str], comment: tuple[int, int], at: tuple[int, int]) -> None:
        for name in names:
            if name not in rule_names():
                message = f"`{name}` is not a rule, so it silences nothing{nearest(name, rule_names())}"
                self._fault(at, message, "use the name in brackets after the finding's message")
        lines = {self._source.line_number(comment[0]), *self._lines_meant(*comment)}
        self._found.ignored |= {(line, name) for line in lines for name in names}

    def _lines_meant(self, start: int, end: int) -> Iterator[int]:
        """Beside code, that line. Alone, the line of code below it, with its continuations."""
        source = self._source

        def code_of(offset: int) -> str:
            return self._code[source.line_start(offset) : source.line_end(offset)].strip(" \t\\")

        yield source.line_number(end)
        if code_of(start) or code_of(end):
            return
        offset = source.next_line(end)
        while not code_of(offset) and source.text[offset : source.line_end(offset)].strip():  # more comments
            offset = source.next_line(offset)
        self._found.leads.setdefault(offset, source.line_start(start))
        yield source.line_number(offset)
        while source.text[offset : source.line_end(offset)].endswith("\\"):
            offset = source.next_line(offset)
            yield source.line_number(offset)

    def _close(self, start: int, end: int) -> None:
        first, last = ((self._source.line_number(each), self._source.column(each)) for each in (start, end - 1))
        self._found.regions.append(Region(start, end, first, last))
        self._opener = None

    def _fault(self, at: tuple[int, int], message: str, help: str) -> None:
        self._found.faults.append(
            about_file(self._path, RULE, message, help, Severity.WARNING).placed(self._source, *at)
        )


def _blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], " " * len(text[start:end])]
        position = end
    return "".join([*parts, text[position:]])
