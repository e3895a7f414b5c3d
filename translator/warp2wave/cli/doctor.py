"""`warp2wave doctor`."""

import sys
from pathlib import Path

import click

from warp2wave.harness.health import Health, examine
from warp2wave.report.printable import printable

_COLOURS = {Health.OK: "green", Health.ABSENT: "yellow", Health.BROKEN: "red"}


@click.command()
def doctor() -> None:
    """Tell what works on this machine, and what is missing.

    The exit status is 2 if something is broken. A missing optional tool is not a failure.
    """
    results = examine(Path.cwd())
    for subject, health, detail in results:
        click.echo(f"{click.style(f'{health.value:<8}', fg=_COLOURS[health])}{subject:<14}{printable(detail)}")
    sys.exit(2 if any(health is Health.BROKEN for _, health, _ in results) else 0)
