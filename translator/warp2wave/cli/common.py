"""Options and output that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from warp2wave.core.workers import Progress, no_progress
from warp2wave.report.as_json import json_report
from warp2wave.report.as_text import print_report, summary_lines
from warp2wave.report.lines import print_lines
from warp2wave.report.summary import Report

Command = TypeVar("Command", bound=Callable[..., Any])
_SHOWS_ALL = "warp2wave.all-findings"

arch_option = click.option("--arch", metavar="GFX", help="The AMD GPU to port to.  [default: gfx942]")
cuda_arch_option = click.option(
    "--cuda-arch", metavar="SM", help="The NVIDIA compute capability whose #if arms the port takes.  [default: 80]"
)
rocm_arms_option = click.option(
    "--ignore-rocm-arms", is_flag=True, help="Port the project's CUDA #if arms, and not its own for ROCm."
)
sanitize_option = click.option(
    "--sanitize", is_flag=True, help="Have the emulator look for races, reads of unset memory and missing waits."
)


def _format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default="text",
        show_default=True,
        help="How to report.",
    )


format_option = _format_option("text", "json")


def formats_option(*formats: str) -> Callable[[Command], Command]:
    """For a command whose text shortens the list of findings. `shows_all_findings` reads the flag."""
    all_findings = click.option(
        "--all-findings",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, value: context.meta.update({_SHOWS_ALL: value}),
        help="In text, show every finding in full, with the notes that ask for nothing.",
    )
    return lambda command: _format_option(*formats)(all_findings(command))


def shows_all_findings() -> bool:
    return bool(click.get_current_context().meta.get(_SHOWS_ALL))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
    # No refresh thread: worker processes are forked while the bar shows.
    with progress.Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task("Reading", total=None)

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total, refresh=done % (total // 100 + 1) == 0)

        yield show


def show_report(report: Report, output_format: str, is_translation: bool, to_stderr: bool = False) -> None:
    if output_format == "json":
        click.echo(json_report(report))
    elif output_format == "sarif":
        from warp2wave.report.as_sarif import sarif_report

        click.echo(sarif_report(report))
    elif output_format == "github":
        from warp2wave.report.as_github import annotation

        # GitHub shows only the first few of each kind, so the count of all follows.
        click.echo("".join(f"{annotation(finding)}\n" for finding in report.findings), nl=False)
        print_lines(summary_lines(report, is_translation))
    else:
        print_report(report, is_translation, shows_all_findings(), to_stderr)
