"""Taking a compiler's errors, and other places in a port, back to the lines of the CUDA original."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from warp2wave.builds.porting import is_build_file
from warp2wave.builds.toolkit import TOOLKIT
from warp2wave.core.findings import Finding, about_file
from warp2wave.core.source import NotTextError, Source
from warp2wave.emulator.places import SourceLine
from warp2wave.harness.source_lines import source_line
from warp2wave.pipeline.translation import Translation

_MOST_ERRORS = 10
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_DIAGNOSTIC = re.compile(
    r"^(?:E? +)?(?:In file included from |from )?"  # pip indents it, and pytest puts an E in front
    r"(?P<path>.+?):(?P<line>\d+)[:,]"
    r"(?:\d+: +(?:(?P<kind>(?:fatal )?error|note|warning): |(?P<origin>required from))(?P<text>.*))?$"
)
_ENTERING = re.compile(r"^\S*(?:make(?:\[\d+\])?|ninja): (?P<way>Entering|Leaving) directory [`'](?P<folder>.*)'$")

Place = tuple[str, int]  # a path in the tree, and a line of its translation


@dataclass(frozen=True)
class PortFolder:
    """A translation, and where it has been written."""

    translation: Translation
    path: Path

    def source_of(self, printed: str, folder: Path | None = None) -> str | None:
        """The project's file that a tool means. A relative path may start in `folder`, or in any other."""
        path = os.path.normpath(printed)
        if (inner := os.path.relpath((folder or self.path) / path, self.path)) in self._files:
            return inner
        tail = re.sub(r"^(?:\.\./)+", "", path)
        matches = [tail] if tail in self._files else [name for name in self._files if name.endswith(f"/{tail}")]
        return matches[0] if len(matches) == 1 else None

    def place_of(self, printed: str, line: int) -> Place | None:
        """In the project, for a line that a program's line tables name."""
        path = self.source_of(printed)
        return (path, line) if path else self.place_in_script(printed, line)

    def place_in_script(self, printed: str, line: int) -> Place | None:
        """For a file that a script wrote from one of its strings, as `load_inline` does: the line with that text."""
        with suppress(OSError, IndexError):
            text = Path(printed).read_bytes().splitlines()[line - 1].strip()
            scripts = (
                (path, (self.path / path).read_bytes().splitlines()) for path in self._files if path.endswith(".py")
            )
            found = [(path, at) for path, lines in scripts for at, each in enumerate(lines, 1) if text and text in each]
            return found[0] if len(found) == 1 else None
        return None

    @cached_property
    def _files(self) -> frozenset[str]:
        build_files = filter(is_build_file, self.translation.project.tree.entries)
        own = (path for path in build_files if not path.startswith(f"{TOOLKIT}/"))
        return frozenset((*self.translation.reached, *self.translation.build_files, *own))

    def lines_in_folders(self, output: bytes, start: Path | None = None) -> Iterator[tuple[str, Path]]:
        """Each line of a build's output, and where make then was."""
        folders = [start or self.path]
        for line in plain_lines(output):
            if not (match := _ENTERING.match(line)):
                yield line, folders[-1]
            elif match["way"] == "Entering":
                folders.append(folders[-1] / match["folder"])
            elif len(folders) > 1:
                folders.pop()

    def finding(self, place: Place, rule: str, message: str, help: str) -> Finding:
        tree, path, line = self.translation.project.tree, place[0], self._original_line(place)
        finding = about_file(tree.shown(path), rule, message, help)
        with suppress(OSError, NotTextError):
            source = Source((tree.root / path).read_bytes())
            start = source.offset_of_line(line)
            words = source.text[start : source.line_end(start)]
            return finding.placed(source, start + len(words) - len(words.lstrip()), start + len(words))
        return replace(finding, line=line)

    def original(self, place: Place) -> str:
        return f"{self.translation.project.tree.shown(place[0])}:{self._original_line(place)}"

    def original_source(self, place: Place) -> SourceLine:
        tree = self.translation.project.tree
        return source_line(tree.root / place[0], tree.shown(place[0]), self._original_line(place))

    def _original_line(self, place: Place) -> int:
        result = self.translation.all_results.get(place[0])
        return result.lines.original(place[1]) if result else place[1]

    def compile_error(self, place: Place, text: str) -> Finding:
        is_missing = "file not found" in text
        help = "list its folder under `include-dirs`" if is_missing else "change the line so that clang accepts it too"
        return self.finding(place, "compile-error", f"hipcc rejects the port: {self.shortened(text)}", help)

    def compile_errors(self, output: bytes, start: Path | None = None) -> list[Finding]:
        """An error inside a library's header is placed at the project's line that led to it."""
        errors: list[tuple[Place, str]] = []
        unplaced: str | None = None
        including: Place | None = None
        for line, folder in self.lines_in_folders(output, start):
            if not (match := _DIAGNOSTIC.match(line)):
                continue
            path = self.source_of(match["path"], folder)
            place = (path, int(match["line"])) if path else None
            if match["kind"] is None:
                including = place or including
            elif match["kind"].endswith("error"):
                if unplaced and including:
                    errors.append((including, unplaced))
                unplaced = match["text"]
            if place and unplaced and match["kind"]:
                errors.append((place, unplaced))
                unplaced = None
        if unplaced and including:
            errors.append((including, unplaced))
        return [self.compile_error(*error) for error in list(dict.fromkeys(errors))[:_MOST_ERRORS]]

    def shortened(self, text: str) -> str:
        return text.replace(f"{self.path}/", "")


def likely_cause(output: bytes) -> str:
    """The first line of a failed build's output that sounds like an error, or else the last."""
    lines = [line.strip() for line in plain_lines(output) if line.strip()] or ["it printed nothing"]
    cause = re.compile(r"(?i)\berror:|error \d|: not found|no such file|undefined (?:ref|sym)|cannot find|fatal|\*\*\*")
    return next(filter(cause.search, lines), lines[-1])[:400]


def plain_lines(output: bytes) -> list[str]:
    return _COLOUR.sub("", output.decode(errors="surrogateescape")).splitlines()
