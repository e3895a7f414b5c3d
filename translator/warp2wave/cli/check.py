"""`warp2wave check`."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from warp2wave.cli.common import (
    arch_option,
    cuda_arch_option,
    formats_option,
    progress_bar,
    rocm_arms_option,
    show_report,
)
from warp2wave.cli.dashed_files import TakesDashedFiles
from warp2wave.cli.files import check_report
from warp2wave.cli.page import report_option, write_page
from warp2wave.cli.rechecking import narrowed_check, options_given
from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity
from warp2wave.core.phrases import counted
from warp2wave.core.workers import Progress
from warp2wave.engine.grading import require_rule
from warp2wave.pipeline.translation import Translation, translate
from warp2wave.report.baseline import MARK
from warp2wave.report.baselines import Baselines
from warp2wave.report.summary import Report
from warp2wave.workspace.tree import Selection, find_projects

if TYPE_CHECKING:
    from warp2wave.toolchain.finding import Toolchain

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(cls=TakesDashedFiles)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option("--compile", "compiles", is_flag=True, help="Also compile the port with hipcc, in a temporary folder.")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"]),
    default="error",
    show_default=True,
    help="The least severity that fails.",
)
@click.option("--baseline", type=_FILE, metavar="FILE", help="Report only the findings that this file does not list.")
@click.option("--write-baseline", type=_FILE, metavar="FILE", help="Accept the present findings, and list them here.")
@click.option("--no-baseline", is_flag=True, help="Disregard the baseline that the settings name.")
@click.option(
    "--exclude", multiple=True, metavar="PATTERN", help="Leave out what matches, as in .gitignore. May be repeated."
)
@click.option("--no-gitignore", is_flag=True, help="Also check the files that git ignores.")
@click.option(
    "--only",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read all of PATH, but report on this file alone. May be repeated.",
)
@click.option("--rule", "rules", multiple=True, metavar="RULE", help="Report this rule alone. May be repeated.")
@arch_option
@cuda_arch_option
@rocm_arms_option
@formats_option("text", "json", "sarif", "github")
@report_option
def check(
    paths: tuple[Path, ...],
    compiles: bool,
    fail_on: str,
    baseline: Path | None,
    write_baseline: Path | None,
    no_baseline: bool,
    exclude: tuple[str, ...],
    no_gitignore: bool,
    only: tuple[Path, ...],
    rules: tuple[str, ...],
    arch: str | None,
    cuda_arch: str | None,
    ignore_rocm_arms: bool,
    output_format: str,
    report_file: Path | None,
) -> None:
    """Report what stands in the way of a port, and change no source.

    PATH is a file or a folder, by default the current one.
    """
    if bool(baseline) + bool(write_baseline) + no_baseline > 1:
        raise click.UsageError("give at most one of --baseline, --write-baseline and --no-baseline")
    if write_baseline and (only or rules):
        raise click.UsageError("--write-baseline lists every finding, so it takes neither --only nor --rule")
    if write_baseline:
        check_report(write_baseline, MARK.encode())
    paths, is_wanted = paths or (Path(),), _narrowing(only, rules)
    toolchain = _toolchain() if compiles else None
    trees = find_projects(paths, arch, cuda_arch, Selection(exclude, not no_gitignore), ignore_rocm_arms)
    files = [None if no_baseline else baseline or write_baseline or tree.settings.baseline for tree in trees]
    baselines = Baselines(paths, compiles)
    for each in filter(None, files):
        baselines.open(each, to_write=bool(write_baseline))

    options = options_given(
        compile=compiles,
        baseline=baseline,
        no_baseline=no_baseline,
        exclude=exclude,
        no_gitignore=no_gitignore,
        arch=arch,
        cuda_arch=cuda_arch,
        ignore_rocm_arms=ignore_rocm_arms,
    )
    report, compiled = Report(recheck=lambda finding: narrowed_check(finding, paths, options)), 0
    with progress_bar() as progress:
        for tree, file in zip(trees, files, strict=True):
            # hipcc needs every file translated.
            focus = frozenset(os.path.relpath(_located(each), tree.root) for each in only if not compiles)
            translation = translate(replace(tree, focus=focus), False, progress)
            errors, units = _compile(translation, toolchain, progress) if toolchain else ([], 0)
            compiled += units
            earlier, report.findings = report.findings, []
            report.add(translation, *translation.findings_fixed_by_port, *translation.judged(errors))
            found = new = list(filter(is_wanted, report.findings))
            if file:
                baselines.cover(file, translation)
                new = found if write_baseline else baselines.new(file, found)
            report.baselined += len(found) - len(new)
            report.findings = sorted([*earlier, *new])
    accepted = (
        baselines.write(write_baseline, report) if write_baseline else baselines.summary(report, not (only or rules))
    )
    report.outcome = (f"Ran hipcc on {counted(compiled, 'file')}. " * compiles + accepted).strip()
    show_report(report, output_format, is_translation=False)
    if report_file:
        write_page(report_file, report)
    sys.exit(1 if report.count(Severity.ERROR) or (fail_on == "warning" and report.count(Severity.WARNING)) else 0)


def _located(path: Path | str) -> Path:
    """Unlike `locate`, it takes a file that is gone or a broken link, as a finding's may be."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100  a link keeps its name
    return Path(os.path.realpath(absolute.parent)) / absolute.name


def _narrowing(only: tuple[Path, ...], rules: tuple[str, ...]) -> Callable[[Finding], bool]:
    for rule in rules:
        require_rule(rule, "--rule")
    for path in only:
        if not os.path.lexists(path):
            raise UsageError(f"--only {path}: no such file")
        if path.is_dir() and os.access(path, os.R_OK) and not path.is_symlink():
            raise UsageError(f"--only {path}: this is a folder; give it as PATH")
    files = set(map(_located, only))
    return lambda finding: (not rules or finding.rule in rules) and (not files or _located(finding.path) in files)


def _toolchain() -> "Toolchain":
    from warp2wave.toolchain.finding import HOW_TO_GET_HIPCC, find_toolchain

    if toolchain := find_toolchain():
        return toolchain
    raise UsageError(f"--compile needs hipcc: {HOW_TO_GET_HIPCC}")


def _compile(translation: Translation, toolchain: "Toolchain", progress: Progress) -> tuple[list[Finding], int]:
    """hipcc's errors, and on how many files it ran."""
    from warp2wave.harness.compiling import compile_translation, translation_units
    from warp2wave.harness.pytorch.compiling import TORCH_MISSING

    findings = compile_translation(translation, toolchain, progress)
    return findings, len(translation_units(translation)) - sum(each.rule == TORCH_MISSING for each in findings)
