"""The command that takes a translation further."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from warp2wave.cli.rechecking import command_line
from warp2wave.harness.own_build import find_builds
from warp2wave.harness.pytorch.projects import verified_by_pytest
from warp2wave.pipeline.translation import Translation
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

_PROGRAM = "warp2wave"


def next_command(translation: Translation, path: Path, output: Path | None, options: Sequence[str]) -> str:
    """`verify` where it has something to run, and else `check --compile`.

    Both translate again, so that they can name the original's lines. They get the port itself if it is portable,
    which theirs might not be, or if it lies inside the original, whose build might then take it in.
    """
    command, subject, flags = _next_step(translation, path)
    is_portable = translation.project.tree.settings.portable
    if output and subject == path and (is_portable or output.resolve().is_relative_to(path.resolve())):
        subject = output if path.is_dir() else output / path.name
    return _as_called() + command_line(command, [subject], [*flags, *options]).removeprefix(_PROGRAM)


def _next_step(translation: Translation, path: Path) -> tuple[str, Path, list[str]]:
    tree = translation.project.tree
    if path.is_dir():
        if tree.settings.file and tree.settings.verify.named:
            return "verify", path if tree.settings.file.parent == tree.root else _shown(tree.settings.file.parent), []
        if len(find_builds(tree.root)) == 1 or verified_by_pytest(tree.root):
            return "verify", path, []
    elif language_suffix(path.name) in HEADER_SUFFIXES:
        return "check", path.parent, ["--compile"]  # a header is compiled only with what includes it
    elif (outline := translation.project.index.outlines.get(path.name)) and "main" in outline.names:
        return "verify", path, []
    return "check", path, ["--compile"]


def _shown(folder: Path) -> Path:
    return Path(os.path.relpath(folder))


def _as_called() -> str:
    """A checkout's launcher, or a virtual environment that is not active, leaves the name off PATH."""
    is_off_path = Path(sys.argv[0]).name == _PROGRAM and not shutil.which(_PROGRAM)
    return shlex.quote(sys.argv[0]) if is_off_path else _PROGRAM
