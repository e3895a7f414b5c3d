"""The `warp2wave` command."""

import atexit
import gc
import importlib
import io
import sys
from typing import Any

import click

from warp2wave.cli import ARGUMENTS
from warp2wave.core.errors import UsageError
from warp2wave.report.printable import printable

_COMMANDS = ("translate", "check", "tune", "record", "verify", "emulate", "explain", "toolchain", "doctor")


class _Group(click.Group):
    """Imports a command only when it is used, since a hook or a short program would feel the others' start-up."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"warp2wave.cli.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # A short run spends a fifth of its time collecting what importing left, and then all again at exit.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a path or a line of source must print in any locale
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UsageError, OSError) as error:
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(2)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="warp2wave")
def main() -> None:
    """Translates CUDA source to HIP for AMD's MI300X, or names the line that stops it."""
