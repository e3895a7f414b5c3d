"""`--report`, which several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from warp2wave.cli.files import check_report
from warp2wave.core.errors import UsageError
from warp2wave.workspace.atomic import write_file

if TYPE_CHECKING:
    from warp2wave.report.summary import Report

_MARK = b'<meta name="generator" content="warp2wave">'


def _check_path(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    """Refuses before the work starts, which can take minutes."""
    if path is not None:
        try:
            check_report(path, _MARK)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from error
    return path


report_option = click.option(
    "--report",
    "report_file",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_check_path,
    metavar="FILE.html",
    help="Also write a report here, as one self-contained page.",
)


def write_page(path: Path, report: "Report", template: str = "page.html.j2", **values: object) -> None:
    """`template` may be one that extends the page, and `values` are for it."""
    from warp2wave.report.as_html import html_report

    page = html_report(report, template, **values)
    try:
        write_file(Path(os.path.realpath(path)), page.encode())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
