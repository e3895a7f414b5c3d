"""What `verify` found, stage by stage."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from warp2wave.core.findings import Finding
from warp2wave.harness.differences import Comparison
from warp2wave.harness.recording import Results

STAGES = ("translate", "build", "run", "compare")
_UNFINISHED = {"run": "compiled, not run", "compare": "ran, not compared"}


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Stage:
    status: Status
    detail: str
    findings: tuple[Finding, ...] = ()
    outcome: str = ""  # of the case, where the usual words for a stage that ends so would mislead


@dataclass
class Verdict:
    name: str
    stages: dict[str, Stage] = field(default_factory=dict)  # those that were reached
    comparisons: list[Comparison] = field(default_factory=list)
    seconds: float = 0
    run_seconds: float = 0
    unhindered_seconds: float = 0  # of a run that launched kernels and met no fault or limit, right or wrong
    results: Results | None = None  # if it ran
    kernels: list[dict[str, Any]] | None = None  # as in the statistics, if they were counted

    @property
    def status(self) -> Status:
        statuses = [stage.status for stage in self.stages.values()]
        if Status.FAILED in statuses:
            return Status.FAILED
        return Status.PASSED if statuses.count(Status.PASSED) == len(STAGES) else Status.SKIPPED

    @property
    def outcome(self) -> str:
        """In a few words."""
        for name, stage in self.stages.items():
            if stage.status is Status.FAILED:
                return stage.outcome or ("mismatch" if name == "compare" else f"failed to {name}")
            if stage.status is Status.SKIPPED and self.status is Status.SKIPPED:
                return stage.outcome or f"{_UNFINISHED[name]}: {stage.detail}"
        return "verified"

    @property
    def findings(self) -> list[Finding]:
        return [finding for stage in self.stages.values() for finding in stage.findings]
