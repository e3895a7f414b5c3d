"""The verdicts of `verify`, as text and as JSON."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from warp2wave.harness.differences import Comparison
from warp2wave.harness.verdicts import STAGES, Stage, Status, Verdict
from warp2wave.report.lines import Line, line, styled
from warp2wave.report.printable import printable

_STYLES = {Status.PASSED: "green", Status.FAILED: "red", Status.SKIPPED: "yellow"}
_WORDS = {Status.PASSED: "ok", Status.FAILED: "FAILED", Status.SKIPPED: "NOT DONE"}
_UNREACHED = Stage(Status.SKIPPED, "")


def verdict_lines(verdicts: Sequence[Verdict], title: str | None) -> Iterator[Line]:
    """`title` stands for the name of a lone case."""
    for verdict in verdicts:
        yield styled(printable(f"{title or verdict.name}: {verdict.outcome}"), f"bold {_STYLES[verdict.status]}")
        for name in STAGES:
            stage = verdict.stages.get(name, _UNREACHED)
            word = _WORDS[stage.status].ljust(10 * bool(stage.detail))
            yield line(f"  {name:<11}", (word, _STYLES[stage.status]), printable(stage.detail))
    if len(verdicts) > 1:
        verified = sum(verdict.status is Status.PASSED for verdict in verdicts)
        yield styled(f"\n{verified} of {len(verdicts)} cases are verified.", "bold")


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    stages = {name: verdict.stages.get(name, _UNREACHED) for name in STAGES}
    return {
        "name": verdict.name,
        "verified": verdict.status is Status.PASSED,
        "outcome": verdict.outcome,
        "stages": {name: {"status": stage.status, "detail": stage.detail} for name, stage in stages.items()},
        "comparisons": [_comparison_json(each) for each in verdict.comparisons],
        "kernels": verdict.kernels,
    }


def _comparison_json(comparison: Comparison) -> dict[str, Any]:
    document = asdict(comparison)
    for told_in_words in ("is_below_atol", "tiny", "first_tiny", "summary"):
        del document[told_in_words]
    for difference in (document["first"], document["worst"]):
        if difference and difference["error"] == math.inf:  # which JSON cannot hold
            difference["error"] = None
    return document
