"""`translate` and `check`, for programs. Each imports what it needs, so that importing the package costs nothing."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from warp2wave.core.errors import UsageError

if TYPE_CHECKING:
    from warp2wave.report.summary import Report

Severity = Literal["error", "warning", "note"]


class Finding(NamedTuple):
    """It has the fields of the JSON report. Lines and columns count from 1."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    message: str
    help: str
    code: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.severity}: {self.message} [{self.rule}]"


class Result(NamedTuple):
    findings: list[Finding]
    changed: Mapping[str, bytes]  # the port of each source and build file that changes, by the original's path

    @property
    def ok(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)


def translate(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    in_place: bool = False,
    portable: bool = False,
    force: bool = False,
    arch: str | None = None,
    cuda_arch: int | str | None = None,
    ignore_rocm_arms: bool = False,
) -> Result:
    """Ports a file or a folder to `output`, or in place. With neither, it writes nothing."""
    from warp2wave.report.runs import chosen_input, translated, write_port
    from warp2wave.report.summary import Report

    if output is not None and in_place:
        raise UsageError("give at most one of `output` and `in_place`")
    folder, report = None if output is None else Path(output), Report()
    source, located = chosen_input(Path(path), folder)
    translation = translated(source, located, folder, arch, _text(cuda_arch), portable, ignore_rocm_arms)
    if folder is None and not in_place:
        report.add(translation)
    else:
        write_port(report, translation, located, folder, force, False)
    return _result(report)


def check(
    *paths: str | os.PathLike[str],
    exclude: Iterable[str] = (),
    arch: str | None = None,
    cuda_arch: int | str | None = None,
    ignore_rocm_arms: bool = False,
) -> Result:
    """Finds what stands in the way of a port, apart from what the settings' baseline accepts. It writes nothing."""
    from warp2wave.pipeline.translation import translate as translate_tree
    from warp2wave.report.baselines import Baselines
    from warp2wave.report.summary import Report
    from warp2wave.workspace.tree import Selection, find_projects

    given, patterns = tuple(map(Path, paths or ["."])), (exclude,) if isinstance(exclude, str) else tuple(exclude)
    report, baselines = Report(), Baselines(given, False)
    for tree in find_projects(given, arch, _text(cuda_arch), Selection(patterns, True), ignore_rocm_arms):
        translation = translate_tree(tree, False)
        earlier, report.findings = report.findings, []
        report.add(translation, *translation.findings_fixed_by_port)
        if tree.settings.baseline:
            baselines.open(tree.settings.baseline, to_write=False)
            report.findings = baselines.new(tree.settings.baseline, report.findings)
        report.findings = sorted([*earlier, *report.findings])
    return _result(report)


def _text(cuda_arch: int | str | None) -> str | None:
    return None if cuda_arch is None else str(cuda_arch)


def _result(report: "Report") -> Result:
    findings = [
        Finding(f.rule, f.severity.value, f.path, f.line, f.column, f.message, f.help, f.snippet)
        for f in report.findings
    ]
    results = (
        (each.project.tree.shown(path), r) for each in report.translations for path, r in each.all_results.items()
    )
    return Result(findings, {path: result.output for path, result in results if result.output is not None})
