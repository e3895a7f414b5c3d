"""What `check` does with baselines."""

import os
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding
from warp2wave.core.phrases import counted
from warp2wave.pipeline.translation import Translation
from warp2wave.report.baseline import Baseline, BaselineEntry, NewerFormatError
from warp2wave.report.summary import Report


class Coverage:
    """Which rows of a baseline a run could have found again. It says nothing about the others."""

    def __init__(self, baseline: Baseline, paths: tuple[Path, ...], compiles: bool) -> None:
        self._baseline, self._compiles = baseline, compiles
        self._folders = [baseline.name(Path(os.path.realpath(each)) / "_")[:-1] for each in paths if each.is_dir()]
        self._files = {baseline.name(each) for each in paths}

    def add(self, translation: Translation) -> None:
        self._files |= {self._baseline.name(translation.project.tree.shown(each)) for each in translation.all_results}

    def holds(self, row: BaselineEntry) -> bool:
        if row.rule in ("compile-error", "torch-missing") and not self._compiles:
            return False
        below = (row.path.removeprefix(folder) for folder in self._folders if row.path.startswith(folder))
        # A folder that is all `../` holds the baseline's own.
        above = (folder.count("/") >= row.path.count("../") for folder in self._folders if not folder.strip("./"))
        return row.path in self._files or any(not each.startswith("../") for each in below) or any(above)


class Baselines:
    """Those of one run: the one that was named, or each project's own."""

    def __init__(self, paths: tuple[Path, ...], compiles: bool) -> None:
        self._paths, self._compiles = paths, compiles
        self._open: dict[Path, tuple[Baseline, Coverage]] = {}

    def open(self, file: Path, to_write: bool) -> None:
        if file in self._open:
            return
        baseline = Baseline(file)
        try:
            baseline.read()
        except UsageError as error:
            if not to_write or isinstance(error, NewerFormatError):
                raise
        self._open[file] = baseline, Coverage(baseline, self._paths, self._compiles)

    def cover(self, file: Path, translation: Translation) -> None:
        self._open[file][1].add(translation)

    def new(self, file: Path, findings: list[Finding]) -> list[Finding]:
        return self._open[file][0].take(findings)

    def write(self, file: Path, report: Report) -> str:
        """Returns a sentence on what was done."""
        baseline, coverage = self._open[file]
        baseline.write(report.findings, lambda row: not coverage.holds(row))
        report.baselined, report.findings = len(report.findings), []
        return f"Wrote {counted(report.baselined, 'finding')} to {file}."

    def summary(self, report: Report, is_complete: bool) -> str:
        gone = sum(coverage.holds(row) for baseline, coverage in self._open.values() for row in baseline.rows)
        hidden = f"The baseline hides {counted(report.baselined, 'finding')}." if self._open else ""
        return hidden + (f" It lists {gone:,} now gone, which --write-baseline drops." if gone and is_complete else "")
