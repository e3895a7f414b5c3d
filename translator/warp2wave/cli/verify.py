"""`warp2wave verify`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from warp2wave.cli.common import (
    arch_option,
    formats_option,
    progress_bar,
    rocm_arms_option,
    sanitize_option,
    shows_all_findings,
)
from warp2wave.cli.files import check_report
from warp2wave.cli.page import report_option, write_page
from warp2wave.cli.rechecking import same_command
from warp2wave.cli.running import announce, runner_option, running_options, status_line, unwind_on_termination
from warp2wave.core.errors import UsageError
from warp2wave.harness.own_verification import OwnVerification
from warp2wave.harness.plan import Plan, make_plan
from warp2wave.harness.pytorch.device_library import refusal_of
from warp2wave.harness.pytorch.verification import ExtensionVerification
from warp2wave.harness.references import Stored, find_stored
from warp2wave.harness.runners import Runner, choose_runner
from warp2wave.harness.scratch_copies import lasting_place, work_folder
from warp2wave.harness.verdicts import Status
from warp2wave.harness.verification import Verification
from warp2wave.report.as_json import json_report
from warp2wave.report.as_junit import junit_report
from warp2wave.report.as_text import findings_lines, shortened_lines
from warp2wave.report.lines import print_lines
from warp2wave.report.summary import Report
from warp2wave.report.verdicts import verdict_json, verdict_lines
from warp2wave.toolchain.finding import require_toolchain
from warp2wave.workspace.atomic import write_file

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@running_options
@click.option("--expect", type=_FILE, metavar="FILE", help="A recording, or the text that the program must print.")
@runner_option
@click.option("--rtol", type=float, metavar="X", help="The relative tolerance for fractions.  [default: 1e-3]")
@click.option("--atol", type=float, metavar="X", help="The absolute tolerance for fractions.  [default: 1e-4]")
@click.option("--ignore", multiple=True, metavar="REGEX", help="Leave out the lines that match. May be repeated.")
@click.option("--pass-pattern", metavar="REGEX", help="What a program that checks itself prints if it passes.")
@click.option("--fail-pattern", metavar="REGEX", help="What it prints if it fails.")
@click.option("--junit", type=_FILE, metavar="FILE", help="Also write the verdicts here, as JUnit XML.")
@click.option("--no-counts", is_flag=True, help="Run faster, with no kernels' counts in the report or the JSON.")
@sanitize_option
@arch_option
@rocm_arms_option
@formats_option("text", "json")
@report_option
def verify(
    path: Path,
    arguments: tuple[str, ...],
    names: tuple[str, ...],
    launcher: list[str],
    work_dir: Path | None,
    cuda_arch: str | None,
    expect: Path | None,
    runner: str,
    junit: Path | None,
    no_counts: bool,
    sanitize: bool,
    arch: str | None,
    ignore_rocm_arms: bool,
    output_format: str,
    report_file: Path | None,
    **case_options: object,
) -> None:
    """Translate, build and run the CUDA original's port, and compare its results with the original's.

    PATH is one source file, or a project. Unless its settings list cases, its own Make, CMake or PyTorch build is
    used, and its own tests are run. This builds and runs the project's code.
    The exit status is 0 only if every case is verified, 1 if one fails, and 2 if one cannot be run or compared here.
    """
    plan = make_plan(path, arguments, names, arch, cuda_arch, finds_tests=True, ignore_rocm_arms=ignore_rocm_arms)
    stored = find_stored(plan.overridden(case_options), expect)
    plan = _as_recorded(stored, is_arch_chosen=cuda_arch is not None)
    if junit:
        check_report(junit, b'<testsuite name="warp2wave verify"')
    chosen = _runner_for(plan, runner, arch is not None, launcher, sanitize)
    chosen = replace(chosen, profiles=not no_counts and (output_format == "json" or report_file is not None))
    plan = replace(plan, settings=replace(plan.settings, arch=chosen.arch))
    unwind_on_termination()
    with lasting_place(path) if chosen.has_torch and not work_dir else work_folder(work_dir) as work:
        with progress_bar() as progress:
            subject = plan.translate(progress)
        with status_line() as watch:
            verification = _kind_of(plan)(plan, subject, stored, chosen, work, announce, watch)
            verdicts = [verification.explained(case) for case in plan.cases]
        announce(f"The files are kept in {work}" if work_dir else "")

    report = Report(recheck=same_command)
    later = {finding for verdict in verdicts for finding in verdict.findings} - set(subject.translation.findings)
    report.add(subject.translation, *later)
    title = str(path) if plan.is_single_file or plan.runs_own_tests else None
    if output_format == "json":
        where = "emulator" if chosen.is_emulator else "gpu"
        cases = list(map(verdict_json, verdicts))
        click.echo(json_report(report, runner=where, arch=chosen.arch, sanitized=sanitize, cases=cases))
    else:
        translated = (findings_lines if shows_all_findings() else shortened_lines)(subject.translation.findings)
        print_lines([*translated, *findings_lines(sorted(later)), *verdict_lines(verdicts, title)])
    if junit:
        write_file(junit.resolve(), junit_report(str(path), verdicts))
    if report_file:
        write_page(report_file, report, "verify.html.j2", cases=list(map(verdict_json, verdicts)), case_title=title)
    statuses = {verdict.status for verdict in verdicts}
    sys.exit(1 if Status.FAILED in statuses else 2 if Status.SKIPPED in statuses else 0)


def _runner_for(plan: Plan, choice: str, is_arch_fixed: bool, launcher: list[str], sanitize: bool) -> Runner:
    if sanitize and choice == "gpu":
        raise UsageError("--sanitize is the emulator's, so it cannot be used with --runner gpu")
    if sanitize or (choice == "auto" and plan.torch_project and plan.torch and not plan.torch.is_rocm):
        choice = "emulator"
    runner = choose_runner(require_toolchain(), choice, plan.settings.arch, is_arch_fixed, launcher)
    if plan.torch and runner.is_emulator:
        if (refusal := refusal_of(plan.torch)) and plan.torch_project:
            raise UsageError(refusal)
        runner = replace(runner, has_torch=not refusal)
    return replace(runner, sanitizes=sanitize, announce=announce)


def _kind_of(plan: Plan) -> type[Verification]:
    if plan.torch_project:
        return ExtensionVerification
    return OwnVerification if plan.runs_own_tests else Verification


def _as_recorded(stored: Stored, is_arch_chosen: bool) -> Plan:
    """The port must take the `#if` arms that the recorded original took."""
    plan, recording = stored.plan, stored.recording
    if not recording or recording.cuda_arch == plan.settings.cuda_arch:
        return plan
    if is_arch_chosen or plan.settings.file:
        raise UsageError(
            f"{stored.path} was recorded for sm_{recording.cuda_arch}, and the port assumes "
            f"sm_{plan.settings.cuda_arch}: record again, or set `cuda-arch` to {recording.cuda_arch}"
        )
    return replace(plan, settings=replace(plan.settings, cuda_arch=recording.cuda_arch))
