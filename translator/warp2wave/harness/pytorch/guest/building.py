"""Having torch's builder use all cores, and compile through warp2wave, which keeps the objects."""

from __future__ import annotations

import functools
import inspect
import re
from pathlib import Path
from typing import Any

from .library import tell

# Ninja runs a command again if its text changes, so that must not name this run's folder.
_LAUNCHER = '/bin/sh "$$W2W_EMULATOR_SESSION/torch-compile"'


def adapt_builder(module: Any) -> None:
    write, start = module._write_ninja_file, module.BuildExtension.__init__

    @functools.wraps(write)
    def write_with_launcher(*arguments: Any, **options: Any) -> None:
        write(*arguments, **options)
        given = inspect.signature(write).bind(*arguments, **options).arguments
        path = Path(given["path"])
        path.write_text(_with_launcher(path.read_text()))
        tell(planned=len(given["sources"]))

    @functools.wraps(start)
    def start_with_ninja(self: Any, *arguments: Any, **options: Any) -> None:
        start(self, *arguments, **options)
        self.use_ninja = True

    module._write_ninja_file, module.BuildExtension.__init__ = write_with_launcher, start_with_ninja


def _with_launcher(rules: str) -> str:
    """On ROCm, torch does not ask hipcc which headers it read, and so would miss a change in one."""
    tracked = "rule cuda_compile\n  depfile = $out.d\n  deps = gcc\n  command = $nvcc -MMD -MF $out.d"
    rules = rules.replace("rule cuda_compile\n  command = $nvcc", tracked)
    return re.sub(r"(?m)^  command = (?=.* -c \$in )", lambda match: f"{match[0]}{_LAUNCHER} ", rules)
