"""A report by file and by cause: how much ports by itself, and what holds up the rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from warp2wave.core.findings import Finding, Severity
from warp2wave.engine.results import FileResult
from warp2wave.report.summary import Report

# One of these rules covers unrelated pieces of work, such as cuDNN and TensorRT, which their remedies tell apart.
_SPLIT_BY_REMEDY = frozenset({"foreign-library", "no-counterpart"})


class FileState(StrEnum):
    BLOCKED = "blocked"
    REVIEW = "review"
    AUTOMATIC = "automatic"
    UNCHANGED = "unchanged"


@dataclass
class FileEntry:
    path: str  # as findings spell it
    location: Path | None = None
    result: FileResult = field(default_factory=FileResult)
    findings: list[Finding] = field(default_factory=list)

    @property
    def state(self) -> FileState:
        left = {each.severity for each in self.findings if not each.is_fixed_by_port}
        if Severity.ERROR in left:
            return FileState.BLOCKED
        if Severity.WARNING in left:
            return FileState.REVIEW
        return FileState.UNCHANGED if self.result.output is None else FileState.AUTOMATIC


@dataclass
class Cause:
    rule: str
    severity: Severity
    is_fixed_by_port: bool
    findings: list[Finding] = field(default_factory=list)
    frees: int = 0  # the files that have no other error

    @property
    def paths(self) -> set[str]:
        return {each.path for each in self.findings}

    @property
    def messages(self) -> list[tuple[tuple[str, str], int]]:
        """Each message with its remedy, commonest first."""
        return Counter((each.message, each.help) for each in self.findings).most_common()

    @property
    def shared_problem(self) -> str | None:
        """What all the messages say, which is more exact than the rule's own summary."""
        problems = {each.message.rpartition(" cannot be ported: ")[2] for each in self.findings}
        return problems.pop() if self.rule in _SPLIT_BY_REMEDY and len(problems) == 1 else None


def all_findings(report: Report) -> list[Finding]:
    """What a baseline or `--rule` keeps off the terminal still stands in the way of a port."""
    findings = {*report.findings, *(each for translation in report.translations for each in translation.findings)}
    return sorted(replace(each, is_fixed_by_port=True) if each.rule == "stale-output" else each for each in findings)


def file_entries(report: Report, findings: Sequence[Finding]) -> list[FileEntry]:
    """The worst first. A finding can be about a file that was never translated."""
    entries: dict[str, FileEntry] = {}
    for translation in report.translations:
        tree = translation.project.tree
        for path, result in translation.all_results.items():
            if not tree.is_ignored(path):  # its findings are withheld, so it would look clean
                shown = tree.shown(path)
                entries[shown] = FileEntry(shown, tree.root / path, result)
    for finding in findings:
        entries.setdefault(finding.path, FileEntry(finding.path)).findings.append(finding)
    order = list(FileState)
    return sorted(entries.values(), key=lambda each: (order.index(each.state), each.path))


def find_causes(findings: Sequence[Finding]) -> list[Cause]:
    """The largest first: by files, and then by findings."""
    causes: dict[tuple[str, Severity, bool, str], Cause] = {}
    for each in findings:
        key = each.rule, each.severity, each.is_fixed_by_port, each.help if each.rule in _SPLIT_BY_REMEDY else ""
        causes.setdefault(key, Cause(*key[:3])).findings.append(each)
    blockers: dict[str, list[Cause]] = defaultdict(list)
    for cause in causes.values():
        for path in cause.paths if cause.severity is Severity.ERROR and not cause.is_fixed_by_port else ():
            blockers[path].append(cause)
    for first, *others in blockers.values():
        first.frees += not others
    return sorted(causes.values(), key=lambda each: (-len(each.paths), -len(each.findings), each.rule))
