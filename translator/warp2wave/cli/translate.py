"""`warp2wave translate`."""

import sys
from pathlib import Path

import click

from warp2wave.cli.common import (
    arch_option,
    cuda_arch_option,
    formats_option,
    progress_bar,
    rocm_arms_option,
    show_report,
)
from warp2wave.cli.destination import destination_options, require_one_destination, show_patch
from warp2wave.cli.next_step import next_command
from warp2wave.cli.page import report_option, write_page
from warp2wave.cli.rechecking import command_line, narrowed_check, options_given
from warp2wave.core.findings import Finding, Severity
from warp2wave.engine.grading import WRITING_RULES
from warp2wave.pipeline.outputs import changed_files
from warp2wave.report.as_diff import unified_diff
from warp2wave.report.runs import chosen_input, translated, write_port
from warp2wave.report.summary import Report
from warp2wave.workspace.tree import folder_of

# `check` writes nothing, and sees past PATH to the whole project.
_NOT_IN_CHECK = WRITING_RULES | {
    "changed-assumptions",
    "include-outside-root",
    "include-through-original",
    "nvidia-binary",
    "unreadable-file",
}


@click.command()
@destination_options
@click.option("--portable", is_flag=True, help="Keep CUDA's spelling, so that the port builds for NVIDIA too.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the output is not up to date.")
@click.option("--fail-on-change", is_flag=True, help="Fail if anything was written or removed, as a commit hook must.")
@arch_option
@cuda_arch_option
@rocm_arms_option
@formats_option("text", "json")
@report_option
def translate(
    path: Path,
    output: Path | None,
    in_place: bool,
    diff: bool,
    portable: bool,
    check: bool,
    force: bool,
    fail_on_change: bool,
    arch: str | None,
    cuda_arch: str | None,
    ignore_rocm_arms: bool,
    output_format: str,
    report_file: Path | None,
) -> None:
    """Translate a CUDA file or folder to HIP.

    A folder is mirrored whole. A file takes along the headers that it includes in quotes.
    """
    require_one_destination(output, in_place, diff)
    path, located = chosen_input(path, output)
    with progress_bar() as progress:
        translation = translated(path, located, output, arch, cuda_arch, portable, ignore_rocm_arms, progress)

    assumed = options_given(arch=arch, cuda_arch=cuda_arch, ignore_rocm_arms=ignore_rocm_arms)

    def recheck(finding: Finding) -> str:
        if not portable and finding.rule not in _NOT_IN_CHECK:
            return narrowed_check(finding, [path], [*assumed, "--no-baseline", "--no-gitignore"])
        mode = options_given(output=output, in_place=in_place, diff=diff, check=not diff, portable=portable)
        return command_line("translate", [path], [*mode, *assumed])

    report, is_stale = Report(recheck=recheck), False
    if diff:
        report.add(translation)
        patch = unified_diff(
            folder_of(located),
            changed_files(translation),
            {name: each.lines for name, each in translation.all_results.items()},
        )
        is_stale = check and bool(patch)
        report.outcome = "The files differ from their translation." if is_stale else ""
        show_patch(report, patch, output_format)
    else:
        delivery = write_port(report, translation, located, output, force, check)
        is_stale = fail_on_change and bool(delivery.written or delivery.removed)
    report.next_command = next_command(translation, path, None if check else output, assumed)
    show_report(report, output_format, is_translation=True, to_stderr=diff)
    if report_file:
        write_page(report_file, report)
    sys.exit(1 if is_stale or report.count(Severity.ERROR) else 0)
