"""What `translate` and `tune` share: where their output goes."""

import os
import re
import shlex
import sys
from pathlib import Path

import click

from warp2wave.cli.common import Command
from warp2wave.report.as_diff import MAKES_EXECUTABLE
from warp2wave.report.printable import printable
from warp2wave.report.summary import Report
from warp2wave.workspace.git import repository_of
from warp2wave.workspace.tree import folder_of, locate


def destination_options(command: Command) -> Command:
    options = (
        click.argument("path", type=click.Path(path_type=Path)),
        click.option("-o", "--output", type=click.Path(path_type=Path), metavar="OUT", help="Write to this folder."),
        click.option("--in-place", is_flag=True, help="Rewrite the files where they are."),
        click.option("--diff", is_flag=True, help="Print the changes as a patch, and write nothing."),
        click.option("--force", is_flag=True, help="Overwrite files even if they could not be restored."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def require_one_destination(output: Path | None, in_place: bool, diff: bool) -> None:
    if (output is not None) + in_place + diff != 1:
        raise click.UsageError("give exactly one of -o OUT, --in-place and --diff")


def show_patch(report: Report, patch: bytes, output_format: str) -> None:
    if output_format == "json":
        report.diff = patch.decode(errors="surrogateescape")
        return
    if sys.stdout.isatty():  # a terminal would act on a file's escape sequences
        patch = re.sub(rb"[\0-\x08\x0b-\x1f\x7f]", lambda match: b"^" + bytes([match[0][0] ^ 64]), patch)
    click.echo(patch, nl=False)
    if MAKES_EXECUTABLE in patch:
        _advise_on_modes(locate(click.get_current_context().params["path"]))


def _advise_on_modes(source: Path) -> None:
    folder = folder_of(source)
    if (top := repository_of(folder)) not in (None, folder):
        command = f"git apply --directory={shlex.quote(os.path.relpath(folder, top))}"
        advice = f"Git makes the patch's scripts executable only from the top of the repository: run `{command}` there."
        click.echo(printable(advice), err=True)
