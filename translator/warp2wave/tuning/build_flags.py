"""The flags with which a tree's own build compiles each source's device code, in clang's words."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from warp2wave.builds.database import CompileCommand, find_databases, read_database
from warp2wave.builds.facts import is_cudas
from warp2wave.builds.toolkit import DRIVER, TOOLKIT, toolkit_files
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.workers import Progress
from warp2wave.harness.build_environment import build_environment
from warp2wave.harness.processes import run_limited
from warp2wave.harness.scratch_copies import work_folder
from warp2wave.meaning.tree.project import Project
from warp2wave.pipeline.outputs import original_files, support_outputs
from warp2wave.pipeline.translation import Translation
from warp2wave.toolchain.finding import Toolchain
from warp2wave.tuning.build_commands import DryRun, has_build
from warp2wave.workspace.formats import DAMAGE
from warp2wave.workspace.writing import Update

_FOLDERS = ("-I", "-isystem", "-iquote", "-idirafter")
_FILES = ("-include", "-imacros")
_VALUED = ("-D", "-U", *_FOLDERS, *_FILES)
_PAIRED = ("-Xarch_device", "-Xarch_host", "-Xclang", "-mllvm", "-Xlinker", "-o", "-x", "-MF", "-MT", "-MQ")
# What decides the device's code. Nothing here loads or writes a file, or stops short of a code object.
_OF_DEVICE = re.compile(
    r"-std=.*|-O\w?|-D.*|-m(?:no-)?(?:unsafe-fp-atomics|cumode|wavefrontsize64)|-mllvm=-[\w-]+(?:=\w+)?"
    r"|--gpu-max-threads-per-block=\d+|-f(?!gpu-rdc|lto|plugin|pass-|profile|save|time|sanitize|color|diag|syntax)[\w=-]+"
)

Flag = tuple[str, str]  # with the value, if it takes one. A path inside the tree is relative to its root.


@dataclass
class BuildFlags:
    root: Path
    flags: dict[str, list[Flag]] = field(default_factory=dict)  # by translation unit
    generated: dict[str, bytes] = field(default_factory=dict)  # the headers that the build writes
    unbuilt: set[str] = field(default_factory=set)  # what a build that ran has left out
    findings: list[Finding] = field(default_factory=list)

    def of(self, path: str, copy: Path) -> list[str] | None:
        """For a copy that holds only the sources. None if the build does not compile the file."""
        if path not in self.flags:
            return None
        words = []
        for name, value in self.flags[path]:
            if name in _FOLDERS:
                words += [f"{name}{copy / value}", f"-idirafter{self.root / value}"]
            elif name in _FILES:
                words += [name, str(copy / value if (copy / value).exists() else value)]
            else:
                words.append(name + value)
        return words

    def defines(self, path: str) -> list[str]:
        defined = dict[str, str]()
        for name, value in self.flags[path]:
            if name in ("-D", "-U"):
                defined[value.partition("=")[0]] = value if name == "-D" else ""
        return list(filter(None, defined.values()))


def find_flags(
    translation: Translation, toolchain: Toolchain, units: list[str], runs_build: bool, progress: Progress
) -> BuildFlags:
    """From the compilation database, and for the other files from a dry run of the build."""
    project, tree = translation.project, translation.project.tree
    with work_folder(None) as scratch:
        driver = scratch / "driver"
        finder = _Finder(project, set(units), driver, build_environment(toolchain, tree.settings.arch))
        databases = find_databases(tree)
        runs_build = runs_build and tree.is_whole and has_build(tree.entries)
        if databases or runs_build:
            driver.mkdir()
            Update(driver, support_outputs(toolkit_files([DRIVER], project)), None, force=True).apply()
        for name in databases:
            with suppress(*DAMAGE):  # the index has reported it
                finder.add(read_database(tree, name).values(), Path("/"))
        if runs_build and finder.wanted:
            finder.run_builds(translation, scratch / "copy", progress)
    return finder.found


@dataclass
class _Finder:
    project: Project
    wanted: set[str]
    driver: Path
    environment: Mapping[str, str]
    _translated: dict[tuple[str, ...], list[str] | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.found = BuildFlags(self.project.tree.root)

    def run_builds(self, translation: Translation, top: Path, progress: Progress) -> None:
        """The copy lies as far below `top` as the tree does below `/`, so that `../include` can be traced back."""
        tree = self.project.tree
        (copy := top / tree.root.relative_to("/")).mkdir(parents=True)
        Update(copy, original_files(translation), None, force=True).apply()
        toolkit, missing = self.driver / TOOLKIT, _missing_headers(self.project)
        environment = {
            **self.environment,
            "PATH": os.pathsep.join((str(toolkit / "bin"), self.environment["PATH"])),
            "W2W_TOOLKIT_FOLDER": str(toolkit),
            "W2W_CUDA_VERSION": "{}.{}".format(*tree.settings.cuda_version),
        }
        run = DryRun(copy, environment, missing)
        builds = run.builds()
        for done, files in enumerate(builds, 1):
            for build in files:
                self.add(run.commands(build) if self.wanted else (), top)
                if not run.problem:
                    break
            left = {path for path in self.wanted if Path(path).is_relative_to(build.parent)}
            if not run.problem:
                self.found.unbuilt |= left
            elif left:
                message = f"a dry run of this build failed, so flags are only read from its files: {run.problem}"
                help = "mend the build, or give the macros and include folders in warp2wave.toml"
                shown, message = tree.shown(str(build)), message.replace(str(top), "")
                self.found.findings.append(about_file(shown, "unknown-flags", message, help, Severity.WARNING))
            progress("Reading builds", done, len(builds))
        for file in (file for file in copy.rglob("*") if file.name in missing and file.is_file()):
            self.found.generated[file.relative_to(copy).as_posix()] = file.read_bytes()

    def add(self, commands: Iterable[CompileCommand], top: Path) -> None:
        """A source that is compiled twice keeps its first command."""
        for folder, words in commands:
            paths = {word: self._in_tree(folder / word, top) for word in words[1:] if not word.startswith("-")}
            sources = self.wanted.intersection(paths.values())
            if sources and (flags := self._for_clang(folder, [w for w in words if paths.get(w) not in sources])):
                self.found.flags |= {path: [*self._placed(_of_device(flags), folder, top)] for path in sources}
                self.wanted -= sources
                self.found.unbuilt -= sources

    def _for_clang(self, folder: Path, words: list[str]) -> list[str] | None:
        """The stand-in for nvcc translates them, as it does in the build."""
        first = next((at for at, word in enumerate(words) if word.startswith("-")), len(words))
        if not any(Path(word).name == "nvcc" for word in words[:first]):
            return words
        given = (word for before, word in pairwise(words) if "-o" not in (before, word))
        command = (str(self.driver / TOOLKIT / DRIVER), "--clang-flags", *given)
        if command not in self._translated or any("options-file" in word or "-optf" in word for word in command):
            done = run_limited(command, folder if folder.is_dir() else self.driver, self.environment, 60, 16)
            self._translated[command] = None if done.status else os.fsdecode(done.stdout).split("\0")[:-1]
        return self._translated[command]

    def _placed(self, flags: Iterable[Flag], folder: Path, top: Path) -> Iterator[Flag]:
        for name, value in flags:
            is_path = name in _FOLDERS or (name in _FILES and (folder / value).exists())
            if not is_path:
                yield name, value
            elif not is_cudas(folder / value):
                yield name, self._in_tree(folder / value, top)

    def _in_tree(self, path: Path, top: Path) -> str:
        """Relative to the tree's root if it lies there, and else absolute."""
        real, root = Path(os.path.realpath(path)), self.project.tree.root
        real = Path("/", real.relative_to(top)) if real.is_relative_to(top) else real
        return str(real.relative_to(root) if real.is_relative_to(root) else real)


def _of_device(words: list[str]) -> Iterator[Flag]:
    rest = iter(words)
    for word in rest:
        if word in _PAIRED:
            value = next(rest, "")
            if word == "-Xarch_device":
                yield from _of_device([value])
            elif word == "-mllvm":
                yield from _of_device([f"{word}={value}"])
        elif name := next((name for name in _VALUED if word.startswith(name)), None):
            yield name, word.removeprefix(name) or next(rest, "")
        elif _OF_DEVICE.fullmatch(word):
            yield word, ""


def _missing_headers(project: Project) -> frozenset[str]:
    index = project.index
    return frozenset(
        name
        for path, outline in index.outlines.items()
        for header in outline.headers
        if not index.found[path][header.offset].path and "." in (name := Path(header.item.name).name)
    )
