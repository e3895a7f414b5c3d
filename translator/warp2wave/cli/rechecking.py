"""The command that tells whether a finding is still there."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from warp2wave.cli import ARGUMENTS
from warp2wave.core.findings import Finding


def command_line(command: str, paths: Iterable[Path], options: Sequence[str]) -> str:
    operands = (f"./{path}" if str(path).startswith("-") else str(path) for path in paths)
    return shlex.join(["warp2wave", command, *operands, *options])


def options_given(**values: object) -> list[str]:
    """A value is joined to its option, so that it cannot pass for one."""
    words = []
    for name, value in values.items():
        option = "--" + name.replace("_", "-")
        words += [option if each is True else f"{option}={each}" for each in _listed(value) if each]
    return words


def _listed(value: object) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else (value,)


def narrowed_check(finding: Finding, paths: Iterable[Path], options: Sequence[str]) -> str:
    """It reads what the first run read, since a file alone can look clean where its project does not."""
    narrowing = options_given(only=finding.path, rule=finding.rule, fail_on="warning")
    return command_line("check", paths, [*options, *narrowing])


def same_command(finding: Finding) -> str:
    return shlex.join(["warp2wave", *click.get_current_context().meta[ARGUMENTS]])
