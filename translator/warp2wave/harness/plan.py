"""What `record` and `verify` are to build and run: one file, or the cases of a project."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.phrases import some_of
from warp2wave.core.tables import read_table
from warp2wave.core.workers import Progress
from warp2wave.harness.own_build import OwnBuild, find_builds
from warp2wave.harness.pytorch.install import Torch, find_torch
from warp2wave.harness.pytorch.projects import TorchProject, verified_by_pytest
from warp2wave.harness.recording import SUFFIX
from warp2wave.pipeline.translation import Translation, translate
from warp2wave.workspace.cases import Case, overridden
from warp2wave.workspace.settings import SETTINGS_FILE, Settings, load_settings
from warp2wave.workspace.tree import HEADER_SUFFIXES, find_files, folder_of, language_suffix, locate, project_root
from warp2wave.workspace.values import nearest

PROGRAM = "warp2wave-program"
SINGLE_CASE = "default"
_MOST_BUILDS = 5
_HOW_TO_LIST_CASES = (
    f'say how to build and run the project in {SETTINGS_FILE}: under [verify], build = "make" and run = "./app"'
)


@dataclass(frozen=True)
class Plan:
    path: Path  # as the user gave it
    settings: Settings
    cases: tuple[Case, ...]
    own_build: OwnBuild | None = None  # where the settings name none
    torch_project: TorchProject | None = None  # where that is built and tested in the place of `own_build`
    torch: Torch | None = None  # also where such a project lists cases

    @property
    def runs_own_tests(self) -> bool:
        return self.cases[0].run is None

    @property
    def is_single_file(self) -> bool:
        return not self.path.is_dir()

    @property
    def recording_path(self) -> Path:
        return self.path.with_suffix(SUFFIX) if self.is_single_file else self.path / f"warp2wave{SUFFIX}"

    def overridden(self, options: Mapping[str, object]) -> "Plan":
        """With the command line's values in every case."""
        try:
            return replace(self, cases=tuple(overridden(case, options) for case in self.cases))
        except ValueError as error:
            raise UsageError(f"--{error}") from error

    def translate(self, progress: Progress) -> "Subject":
        located = locate(self.path)
        root = project_root(self.settings, located.parent) if self.is_single_file else located
        translation = translate(find_files([self.path], root, self.settings), True, progress)
        return Subject(translation, located.relative_to(root).as_posix() if self.is_single_file else None)


@dataclass(frozen=True)
class Subject:
    translation: Translation
    main: str | None  # the one file, or None for a project

    def folder_in(self, copy: Path) -> Path:
        """Where the commands run, in a copy of the tree."""
        return (copy / self.main).parent if self.main else copy

    def libraries(self, side: str) -> list[str]:
        """The `-l` flags of the one file, for "cuda" or "hip"."""
        if self.main is None or self.main not in self.translation.results:
            return []
        used = self.translation.project.libraries(self.main)
        linked = read_table("libraries.toml")["linked"]
        return [f"-l{row[side]}" for name, row in linked.items() if name in used and side in row]

    def digest(self) -> str:
        """Of the sources, whichever line ends a checkout gave them."""
        digest = hashlib.sha256()
        for path in self.translation.reached:
            with suppress(OSError):
                data = (self.translation.project.tree.root / path).read_bytes()
                digest.update(hashlib.sha256(data.replace(b"\r\n", b"\n")).digest())
        return f"sha256:{digest.hexdigest()}"


def make_plan(
    path: Path,
    arguments: Sequence[str],
    names: Sequence[str],
    arch: str | None,
    sm: str | None,
    finds_tests: bool = False,
    ignore_rocm_arms: bool = False,
) -> Plan:
    """With `finds_tests`, a project that lists no cases has one with no `run`: its own tests."""
    located, own_build, torch_project = locate(path), None, None
    settings = load_settings(folder_of(located)).overridden(arch, sm, ignore_rocm_arms=ignore_rocm_arms)
    extension = verified_by_pytest(path) if finds_tests and located.is_dir() else None
    if not located.is_dir():
        cases: tuple[Case, ...] = (_single_case(path, settings, arguments),)
    elif finds_tests and not settings.verify.named:
        cases = (_own_tests_case(located, settings),)
        if not (cases[0].build or cases[0].hip_build):
            torch_project = extension
            own_build = None if torch_project else _own_build(path)
    else:
        cases = _project_cases(path, settings)
    if arguments and located.is_dir():
        raise UsageError("arguments after `--` are for one file; a project gives them in each case's `run`")
    known = [case.name for case in cases]
    if unknown := next((name for name in names if name not in known), None):
        raise UsageError(f"there is no case `{unknown}`{nearest(unknown, known) or ', only ' + ', '.join(known)}")
    torch = find_torch(prefers_path=True) if extension else None
    if torch_project and not torch:
        raise UsageError(f"{path} is a PyTorch extension: install any torch, and pytest, for the `python` on PATH")
    chosen = tuple(case for case in cases if not names or case.name in names)
    return Plan(path, settings, chosen, own_build, torch_project, torch)


def _single_case(path: Path, settings: Settings, arguments: Sequence[str]) -> Case:
    if language_suffix(path.name) in HEADER_SUFFIXES | {"", ".json", ".toml"}:
        raise UsageError(f"{path} is not a program: name a source file that has `main`, or a project's folder")
    return replace(_shared_case(settings), run=shlex.join([f"./{PROGRAM}", *arguments]))


def _shared_case(settings: Settings) -> Case:
    """With the settings' tolerances and limits, and none of their commands or references."""
    shared = settings.verify.defaults
    return replace(shared, name=SINGLE_CASE, build=None, hip_build=None, expect=None, files=(), status=0)


def _own_tests_case(folder: Path, settings: Settings) -> Case:
    is_whole_project = settings.file is not None and settings.file.parent == folder
    return replace(settings.verify.defaults, name=SINGLE_CASE) if is_whole_project else _shared_case(settings)


def _own_build(path: Path) -> OwnBuild:
    builds = find_builds(path)
    compiling = f"`{shlex.join(['warp2wave', 'check', str(path), '--compile'])}` compiles the port"
    if len(builds) > 1:
        folders = some_of([str(path / build.file.parent) for build in builds], _MOST_BUILDS)
        raise UsageError(f"{path} has a build in each of {folders}. Name one of them, or {_HOW_TO_LIST_CASES}")
    if not builds:
        raise UsageError(
            f"{path} has no cases, and no Makefile or CMakeLists.txt to build it. {compiling}. "
            f"To run it, name one source file, or {_HOW_TO_LIST_CASES}"
        )
    if not shutil.which(builds[0].tool):
        raise UsageError(f"{path / builds[0].file} needs {builds[0].tool}, which is not on PATH")
    return builds[0]


def _project_cases(path: Path, settings: Settings) -> tuple[Case, ...]:
    if not settings.file or not settings.verify.named:
        raise UsageError(f"{path} has no cases. Name one source file, or {_HOW_TO_LIST_CASES}")
    if settings.file.parent != locate(path):
        raise UsageError(f"the cases are those of the whole project: name {os.path.relpath(settings.file.parent)}")
    return settings.verify.named
