"""What `record` and `verify` share: they run the project's own commands."""

import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import click

from warp2wave.cli.common import Command, cuda_arch_option
from warp2wave.harness.processes import Watch
from warp2wave.report.printable import printable


def _words(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str]:
    try:
        words = shlex.split(value or "")
    except ValueError as error:
        raise click.BadParameter(str(error)) from error
    if words and "/" in words[0]:  # the run starts in another folder
        words[0] = str(Path(words[0]).expanduser().absolute())
    return words


launcher_option = click.option(
    "--launcher", metavar="CMD", callback=_words, help="Put this in front of each run, such as srun."
)
runner_option = click.option(
    "--runner",
    type=click.Choice(["auto", "gpu", "emulator"]),
    default="auto",
    help="Where to run. By default on an AMD GPU if there is one, and else on the emulator.",
)


def running_options(command: Command) -> Command:
    options = (
        click.argument("path", type=click.Path(path_type=Path)),
        click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[-- ARGUMENT...]"),
        click.option("--case", "names", multiple=True, metavar="NAME", help="Only this case. May be repeated."),
        launcher_option,
        click.option("--time-limit", type=float, metavar="SECONDS", help="For each run.  [default: 600]"),
        click.option(
            "--work-dir", type=click.Path(path_type=Path), metavar="DIR", help="Build and run here, and keep the files."
        ),
        cuda_arch_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def announce(message: str) -> None:
    if message:
        print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def status_line() -> Iterator[Watch | None]:
    """One line on standard error that tells what is running, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    start = time.monotonic()
    with Live(console=Console(stderr=True), transient=True, refresh_per_second=10, redirect_stdout=False) as live:

        def show(activity: str) -> None:
            elapsed = timedelta(seconds=int(time.monotonic() - start))
            live.update(Text.assemble((f"{elapsed} ", "dim"), printable(activity), no_wrap=True, overflow="ellipsis"))

        yield show


def unwind_on_termination() -> None:
    """So that a cancelled job still ends its processes and removes its folders."""
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda number, _: sys.exit(128 + number))
