"""Running a build with the recorder in the place of each compiler."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from warp2wave.toolchain.finding import require_toolchain

from . import recorder


@dataclass(frozen=True)
class Command:
    folder: Path
    program: str
    words: list[str]


@dataclass(frozen=True)
class Recipe:
    configure: str
    build: str
    runs_compilers: bool


def recorded_commands(root: Path, recipe: Recipe) -> list[Command]:
    """The build's output goes to a file beside `root`."""
    shims, log = root.with_suffix(".bin"), root.with_suffix(".commands")
    _write_shims(shims)
    nvcc = str(shims / "nvcc")
    environment = os.environ | {"PATH": f"{shims}:{os.environ['PATH']}", "CUDACXX": nvcc, "CUDA_NVCC_EXECUTABLE": nvcc}
    recording = {recorder.LOG: str(log), "W2W_VENDOR": "amd"}
    if not recipe.runs_compilers:
        recording[recorder.PLACEHOLDER] = str(shims / "empty.o")
        subprocess.run(["gcc", "-x", "c", "-c", os.devnull, "-o", shims / "empty.o"], check=True)
    log.touch()
    with root.with_suffix(".log").open("w") as output:
        for command, variables in ((recipe.configure, environment), (recipe.build, environment | recording)):
            if subprocess.call(command, shell=True, cwd=root, env=variables, stdout=output, stderr=output):
                print(f"`{command}` failed in the {root.name}; see {output.name}", file=sys.stderr)
    rows = map(json.loads, log.read_text().splitlines())
    return [Command(Path(row["folder"]), row["program"].removeprefix(f"{shims}/"), row["words"]) for row in rows]


def _write_shims(folder: Path) -> None:
    folder.mkdir()
    programs = {name: shutil.which(name) for name in ("cc", "c++", "gcc", "g++", "nvcc", "ld")}
    for name, real in (programs | {"hipcc": str(require_toolchain().hipcc)}).items():
        if not real:
            sys.exit(f"this needs {name} on PATH")
        command = shlex.join([sys.executable, "-IS", recorder.__file__, real])
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
