"""`warp2wave tune`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from warp2wave.cli.common import arch_option, format_option, progress_bar
from warp2wave.cli.destination import destination_options, require_one_destination, show_patch
from warp2wave.cli.page import report_option, write_page
from warp2wave.cli.rechecking import command_line, options_given
from warp2wave.cli.running import announce, launcher_option, runner_option, unwind_on_termination
from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Severity
from warp2wave.core.phrases import counted
from warp2wave.harness.plan import make_plan
from warp2wave.harness.runners import choose_runner
from warp2wave.harness.scratch_copies import work_folder
from warp2wave.pipeline.delivery import deliver
from warp2wave.pipeline.outputs import original_files
from warp2wave.report.as_diff import unified_diff
from warp2wave.report.as_json import json_report
from warp2wave.report.as_text import findings_lines
from warp2wave.report.lines import line, print_lines, styled
from warp2wave.report.runs import chosen_input
from warp2wave.report.summary import Report
from warp2wave.report.tuning import kernel_rows, kernel_table, page_values
from warp2wave.toolchain.finding import require_toolchain
from warp2wave.tuning import tuner
from warp2wave.tuning.occupancy import find_product, target_for
from warp2wave.tuning.trials import Trials
from warp2wave.workspace.manifest import MANIFEST
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tree import find_files, folder_of


@click.command()
@destination_options
@click.option("--reshape", is_flag=True, help="Also apply the new launch shapes that are otherwise only proposed.")
@click.option("--measure", is_flag=True, help="Run the candidates through the `verify` cases. This runs the project.")
@click.option("--no-build", is_flag=True, help="Only read the build's files for flags, and make no dry run of it.")
@runner_option
@launcher_option
@click.option("--gpu", metavar="NAME", help="The product to tune for, such as MI300A.  [default: MI300X]")
@arch_option
@format_option
@report_option
def tune(
    path: Path,
    output: Path | None,
    in_place: bool,
    diff: bool,
    force: bool,
    reshape: bool,
    measure: bool,
    no_build: bool,
    runner: str,
    launcher: list[str],
    gpu: str | None,
    arch: str | None,
    output_format: str,
    report_file: Path | None,
) -> None:
    """Choose launch bounds and shapes for HIP code, from what hipcc makes of each kernel.

    PATH is a translated or hand-written HIP file or folder. No GPU is needed.
    """
    require_one_destination(output, in_place, diff)
    path, located = chosen_input(path, output)
    products_arch, product = find_product(gpu) if gpu else (arch, None)
    if arch and arch != products_arch:
        raise UsageError(f"--gpu {product} is {products_arch}, and not {arch}")
    settings, toolchain = load_settings(folder_of(located)).overridden(products_arch, None), require_toolchain()
    plan = make_plan(path, (), (), settings.arch, None) if measure else None
    target = target_for(settings.arch, product)
    unwind_on_termination()
    with progress_bar() as progress:
        tree = find_files([path], folder_of(located), settings, skip=Path(os.path.realpath(output)) if output else None)
        tuned = tuner.tune(tree, toolchain, target, reshape, not no_build, progress)
    findings, more = [], dict[str, Any]()
    if plan:
        with work_folder(None) as work:
            trials = Trials(tuned, plan, choose_runner(toolchain, runner, target.arch, True, launcher), work, announce)
            findings = trials.run()
        more = {"runner": "emulator" if trials.runner.is_emulator else "gpu", "seconds": trials.seconds or None}

    recheck = command_line(
        "tune", [path], options_given(diff=True, reshape=reshape, no_build=no_build, gpu=gpu, arch=arch)
    )
    report, changed = Report(recheck=lambda finding: recheck), tuned.outputs
    if diff:
        show_patch(report, unified_diff(tree.root, changed, {}), output_format)
    else:
        copied = {name: each for name, each in original_files(tuned.translation).items() if output and name != MANIFEST}
        delivery = deliver(
            tuned.translation, {**copied, **tuned.support(output), **changed}, located, output, force, False
        )
        findings, report.outcome = [*findings, *delivery.findings], delivery.outcome(output)
    report.add(replace(tuned.translation, tree_findings=[]), *tuned.translation.judged([*findings, *tuned.findings]))
    rows = list(kernel_rows(tuned))
    if output_format == "json":
        click.echo(json_report(report, arch=target.arch, compute_units=target.compute_units, kernels=rows, **more))
    else:
        _print(report, rows, more.get("seconds"), diff)
    if report_file:
        write_page(report_file, report, "tune.html.j2", **page_values(target, rows))
    sys.exit(1 if report.count(Severity.ERROR) else 0)


def _print(report: Report, rows: list[dict[str, Any]], seconds: dict[str, float] | None, to_stderr: bool) -> None:
    if report.findings:
        print_lines(findings_lines(report.findings), to_stderr)
    if rows:
        console = Console(stderr=to_stderr, highlight=False)
        console.width = console.width if console.is_terminal else 160
        console.print(kernel_table(rows))
    changed = sum(row["before"] != row["after"] for row in rows)
    lines = [line(), styled(f"Tuning changes {changed:,} of {counted(len(rows), 'kernel')}. {report.outcome}", "bold")]
    if seconds:
        lines.append(line(f"The cases ran in {seconds['untuned']:.3f} s untuned, and {seconds['tuned']:.3f} s tuned."))
    else:
        lines.append(styled("Waves are those resident on each SIMD, by the model. Nothing was timed.", "dim"))
    print_lines(lines, to_stderr)
