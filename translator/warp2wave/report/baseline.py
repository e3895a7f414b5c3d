"""The findings that a project has accepted, so that only new ones fail.

A finding is known by its file, its rule and its line of code. Line numbers and messages change too easily.
"""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import product
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity
from warp2wave.core.source import LINE_END, NotTextError, Source
from warp2wave.workspace.atomic import write_file

FORMAT_VERSION = 1
MARK = '"tool": "warp2wave"'
_NEIGHBOURS = 3


@dataclass(frozen=True, order=True)
class BaselineEntry:
    path: str
    rule: str
    code: str
    severity: str
    near: str  # a digest of the lines around it, which only tells copies apart

    @property
    def key(self) -> tuple[str, str, str, bool]:
        # A note that becomes a fault, as when its #if arm comes to life, is new.
        return self.path, self.rule, essence(self.code), self.severity == Severity.NOTE

    @property
    def ascii_key(self) -> tuple[str, str, str, bool]:
        return replace(self, code=re.sub(r"[^\0-\x7f].*", "?", self.code)).key


def essence(code: str) -> str:
    """Without what a formatter or a remark would change."""
    return re.sub(r"\s+|\\$", "", re.sub(r"/\*.*?\*/|(?<=\s)(?://|#\s).*", "", code))


def code_of(finding: Finding) -> str:
    """For a finding on a whole file, its message without numbers stands in."""
    return " ".join(finding.snippet.split()) or re.sub(r"\d+", "N", finding.message)


class Baseline:
    def __init__(self, file: Path) -> None:
        self.file, self._real = file, Path(os.path.realpath(file))
        self.rows: list[BaselineEntry] = []
        self._lines: dict[str, list[str]] = {}
        self._bases: dict[Path, Path] = {}

    def read(self) -> "Baseline":
        remedy = f"write it with `warp2wave check --write-baseline {self.file}`"
        if not self._real.is_file():
            raise UsageError(
                f"the baseline {self.file} {'is not a file' if self._real.exists() else 'does not exist'}; {remedy}"
            )
        try:
            stored = json.loads(self._real.read_bytes())
            if isinstance(stored["version"], int) and stored["version"] > FORMAT_VERSION:
                raise NewerFormatError(f"the baseline {self.file} has format {stored['version']}; upgrade warp2wave")
            if stored["version"] != FORMAT_VERSION or not isinstance(stored["findings"], list):
                raise TypeError
            self.rows = [
                BaselineEntry(*(_text(row[each.name]) for each in fields(BaselineEntry))) for row in stored["findings"]
            ]
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            reason = error if isinstance(error, ValueError) else "it is not in a baseline's format"
            raise UsageError(f"the baseline {self.file} is damaged ({reason}); restore it, or {remedy}") from error
        return self

    def name(self, shown: str | Path) -> str:
        """A file's path from the baseline, or from its repository if the baseline is kept elsewhere."""
        path = Path(os.path.abspath(shown))  # noqa: PTH100  a link to a file keeps its name
        folder = Path(os.path.realpath(path.parent))
        if folder not in self._bases:
            home, outward = self._real.parent, (folder, *folder.parents)
            top = next((each for each in reversed(outward) if os.path.lexists(each / ".git")), home)
            self._bases[folder] = home if home.is_relative_to(top) or top.is_relative_to(home) else top
        return Path(os.path.relpath(folder / path.name, self._bases[folder])).as_posix()

    def take(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that are new. Each row answers for one finding, and is used up."""
        unused: dict[object, list[BaselineEntry]] = defaultdict(list)
        for row in self.rows:
            unused[row.key].append(row)
        left = [(finding, self._row(finding)) for finding in findings]
        # A fault's row also answers for the note that it has become.
        for must_be_in_place, was_fault in product((True, False), (False, True)):
            pending, left = left, []
            for finding, row in pending:
                copies = unused[(replace(row, severity=Severity.ERROR) if was_fault else row).key]
                if old := next((each for each in copies if each.near == row.near or not must_be_in_place), None):
                    copies.remove(old)
                else:
                    left.append((finding, row))
        self.rows = [row for copies in unused.values() for row in copies]
        return [finding for finding, row in left if "\ufffd" not in row.code or not self._take_by_opening(row)]

    def _take_by_opening(self, row: BaselineEntry) -> bool:
        """A line that is not UTF-8 may be stored in the letters of its own encoding."""
        old = next((stored for stored in self.rows if stored.ascii_key == row.ascii_key), None)
        if old:
            self.rows.remove(old)
        return old is not None

    def write(self, findings: Iterable[Finding], keeps: Callable[[BaselineEntry], bool]) -> None:
        rows = sorted([*filter(keeps, self.rows), *map(self._row, findings)])
        lines = ",\n".join(json.dumps(asdict(row)) for row in rows)  # one to a line, for diffs and merges
        write_file(self._real, f'{{{MARK}, "version": {FORMAT_VERSION}, "findings": [\n{lines}\n]}}\n'.encode())

    def _row(self, finding: Finding) -> BaselineEntry:
        if finding.path not in self._lines:
            self._lines = {finding.path: _read_lines(Path(finding.path)) if finding.snippet else []}
        lines, index = self._lines[finding.path], finding.line - 1
        near = essence("\n".join(lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]))
        digest = hashlib.sha256(near.encode()).hexdigest()[:8]
        return BaselineEntry(self.name(finding.path), finding.rule, code_of(finding), finding.severity, digest)


class NewerFormatError(UsageError):
    pass


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _read_lines(file: Path) -> list[str]:
    try:
        return LINE_END.split(Source(file.read_bytes()).text)
    except (OSError, NotTextError):
        return []
