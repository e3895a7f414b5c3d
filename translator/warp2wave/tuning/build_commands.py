"""The commands with which a tree's own build would compile its sources, learnt from a dry run in a copy."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from warp2wave.builds.database import CompileCommand, read_commands
from warp2wave.core.errors import UsageError
from warp2wave.harness.own_build import CMAKE_FILE, CMAKE_OUTPUT, MAKEFILES, OwnBuild, contents, find_builds
from warp2wave.harness.processes import Finished, run_limited
from warp2wave.harness.pytorch.install import find_torch
from warp2wave.workspace.formats import DAMAGE

SETUP_SCRIPT = "setup.py"
_LIMITS = (600, 256)  # seconds, and mebibytes of output
_FOLDER_CHANGE = re.compile(r"\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'")
# With its folder, and without a `NAME=` or an operator in front.
_COMPILER = re.compile(r"""(?<![^\s;&|(])("?)(?:[^\s;&|()="']*/)?(nvcc|hipcc|(?:amd)?clang\+\+)\1(?![^\s;&|)])""")
_RECORDER = '#!/bin/sh\nprintf \'%s\\0\' $(($# + 1)) "$PWD" "$@" >>{}\n'
_FINDCUDA_RECORDER = 'set(CUDA_NVCC_EXECUTABLE "$ENV{W2W_RECORDER}" nvcc)'


@dataclass
class DryRun:
    copy: Path
    environment: Mapping[str, str]
    missing_headers: frozenset[str]  # the names of those that the build may have to write
    problem: str = ""  # why the last build gave no commands

    def builds(self) -> list[list[Path]]:
        """For each, the files that may describe it, from the copy's root."""
        scripts = (path for path in self.copy.rglob(SETUP_SCRIPT) if b"CUDAExtension" in contents(path))
        return [*([path.relative_to(self.copy)] for path in sorted(scripts)), *map(_files, find_builds(self.copy))]

    def commands(self, build: Path) -> list[CompileCommand]:
        ask = {SETUP_SCRIPT: self._of_setup, CMAKE_FILE: self._of_cmake}.get(build.name, self._of_make)
        self.problem = ""
        try:
            return list(ask(self.copy / build))
        except (UsageError, *DAMAGE) as error:
            self.problem = self.problem or str(error)
            return []

    def _of_make(self, file: Path) -> Iterator[CompileCommand]:
        """Of the recipes that Make prints, only those that call the compiler or write a missing header are run."""
        printed = self._run(["make", "--dry-run", "--always-make", "--keep-going", "--print-directory"], file.parent)
        folders, script = [str(file.parent)], []
        for line in re.split(r"(?<!\\)\n", os.fsdecode(printed.stdout)):
            if change := _FOLDER_CHANGE.fullmatch(line):
                folders = [*folders, change[2]] if change[1] == "Entering" else folders[:-1] or folders
            elif _COMPILER.search(line) or not self.missing_headers.isdisjoint(re.findall(r"[\w.+-]+", line)):
                recipe = _COMPILER.sub(r'"$W2W_RECORDER" \2', line)
                script.append(f"(cd {shlex.quote(folders[-1])} && eval {shlex.quote(recipe)}) </dev/null\n")
        return self._recorded("".join(script), file.parent)

    def _of_cmake(self, file: Path) -> Iterator[CompileCommand]:
        output = file.parent / CMAKE_OUTPUT
        options = OwnBuild(file, contents(file)).definitions
        self._run(["cmake", "-S", ".", "-B", CMAKE_OUTPUT, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options], file.parent)
        with suppress(FileNotFoundError):
            yield from (each for _, each in read_commands(output / "compile_commands.json", self.copy))
        # FindCUDA's commands are in no database, but in a script for each object.
        for script in sorted(output.rglob("*_generated_*.cmake")):
            text = re.sub(r"(?m)^set\(CUDA_NVCC_EXECUTABLE .*", _FINDCUDA_RECORDER, os.fsdecode(script.read_bytes()))
            script.write_bytes(os.fsencode(text))
            yield from self._recorded(f"cmake -D generated_file=object -P {shlex.quote(str(script))}", script.parent)

    def _of_setup(self, file: Path) -> Iterator[CompileCommand]:
        torch = find_torch()
        words = [torch.python if torch else sys.executable, str(Path(__file__).with_name("setup_job.py"))]
        return self._recorded(f"{shlex.join(words)} {SETUP_SCRIPT}", file.parent, must_succeed=True)

    def _recorded(self, script: str, folder: Path, must_succeed: bool = False) -> Iterator[CompileCommand]:
        """What the script gives to `$W2W_RECORDER`: a compiler's name and its arguments."""
        recorder, problem = self.copy.with_name("w2w-recorder"), self.problem
        with NamedTemporaryFile() as log, NamedTemporaryFile() as steps:
            recorder.write_text(_RECORDER.format(shlex.quote(log.name)))
            recorder.chmod(0o755)
            Path(steps.name).write_bytes(os.fsencode(script))
            self._run(["bash", steps.name], folder, W2W_RECORDER=str(recorder))
            words = os.fsdecode(log.read()).split("\0")[:-1]
        self.problem = self.problem if must_succeed else problem  # a step may need what a real compiler makes
        while words:
            count = int(words[0])
            yield CompileCommand(Path(words[1]), words[2 : count + 1])
            words = words[count + 1 :]

    def _run(self, words: list[str], folder: Path, **variables: str) -> Finished:
        environment = {**self.environment, "PWD": str(folder), "LC_MESSAGES": "C", "LANGUAGE": "C", **variables}
        done = run_limited(words, folder, environment, *_LIMITS)
        self.problem = f"it {done.ending}: {done.last_words}" if done.status else self.problem
        return done


def has_build(paths: Iterable[str]) -> bool:
    return any(Path(path).name in (SETUP_SCRIPT, CMAKE_FILE, *MAKEFILES) for path in paths)


def _files(build: OwnBuild) -> list[Path]:
    """A CMake file with no project is only a part of a build that is not here."""
    is_part = build.is_cmake and build.rival and not re.search(rb"(?im)^\s*project\s*\(", build.text)
    return [build.file] * (not is_part) + ([build.file.with_name(build.rival)] if build.rival else [])
