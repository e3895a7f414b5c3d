"""Shortening a list of findings for a reader: each cause once, and nothing that asks for nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from warp2wave.core.findings import Finding, Severity
from warp2wave.core.tables import read_table

_NO_REMEDY = "nothing to do"
_NAME = re.compile(r"(`[^`]*`|<[\w./+-]+>)")


class Group(NamedTuple):
    """Findings with one cause: they have the same remedy, and say the same of the names that they quote."""

    findings: list[Finding]

    @property
    def lines_by_file(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        for path, number in dict.fromkeys((finding.path, finding.line) for finding in self.findings):
            lines.setdefault(path, []).append(number)
        return lines

    @property
    def names(self) -> list[str]:
        """The first name in which the messages differ, commonest first."""
        for column in zip(*(_NAME.findall(finding.message) for finding in self.findings), strict=False):
            if len(counts := Counter(column)) > 1:
                return [name for name, _ in counts.most_common()]
        return []


class Shortlist(NamedTuple):
    groups: list[Group]  # errors first
    idle_notes: int

    @property
    def repeats(self) -> int:
        return sum(len(group.findings) - 1 for group in self.groups)


def shortlist(findings: Sequence[Finding]) -> Shortlist:
    kept = [finding for finding in findings if not _asks_for_nothing(finding)]
    groups: dict[tuple[str, ...], Group] = {}
    for finding in sorted(kept, key=lambda finding: list(Severity).index(finding.severity)):
        groups.setdefault(_cause(finding), Group([])).findings.append(finding)
    return Shortlist(list(groups.values()), len(findings) - len(kept))


def _cause(finding: Finding) -> tuple[str, ...]:
    """A missing feature is one cause, whether PTX, the toolkit or a library asks for it."""
    if any(finding.help == row["help"] for row in read_table("features.toml").values() if isinstance(row, dict)):
        return finding.severity, finding.help
    return finding.rule, finding.severity, finding.help, *_NAME.split(finding.message)[::2]


def _asks_for_nothing(finding: Finding) -> bool:
    """A note with no remedy, or on code that is not built, which is all that can never be more than a note."""
    return finding.severity is Severity.NOTE and (finding.help == _NO_REMEDY or finding.ceiling is Severity.NOTE)
