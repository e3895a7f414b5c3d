"""What a run did, and what it left."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from warp2wave.core.findings import Finding, Severity
from warp2wave.pipeline.translation import Translation


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    files: int = 0  # source files read
    changed_files: int = 0
    changes: Counter[str] = field(default_factory=Counter)  # by rule
    outcome: str = ""  # a sentence on what was written or compiled
    next_command: str = ""  # the one that compiles what was only translated
    diff: str | None = None
    baselined: int = 0  # findings that a baseline hides
    recheck: Callable[[Finding], str] = lambda finding: ""  # the command that tells whether one is still there
    translations: list[Translation] = field(default_factory=list)

    def add(self, translation: Translation, *more_findings: Finding) -> None:
        self.findings = sorted([*self.findings, *translation.findings, *more_findings])
        self.translations.append(translation)
        self.files += len(translation.results)
        self.changed_files += sum(result.output is not None for result in translation.results.values())
        self.changes += translation.changes

    def count(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)
