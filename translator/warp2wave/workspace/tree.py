"""The files that a command was pointed at."""

import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from warp2wave.core.errors import UsageError
from warp2wave.core.source import check_size
from warp2wave.workspace.atomic import TEMPORARY_PREFIX
from warp2wave.workspace.generated import (
    CMAKE_CACHE,
    cmake_folders_in,
    generated_names,
    is_generated_folder,
    is_kept_by_hand,
)
from warp2wave.workspace.git import is_tracked
from warp2wave.workspace.header_libraries import HeaderLibrary, find_header_libraries
from warp2wave.workspace.ignoring import GitIgnore
from warp2wave.workspace.settings import Settings, load_settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUPPORT_FOLDER = "warp2wave"
WORK_FOLDER_MARK = ".warp2wave-work"  # in a folder of copies, which is no part of any input
HEADER_SUFFIXES = frozenset({".cuh", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".inc", ".ipp", ".tpp", ".tcc"})
_SOURCE_SUFFIXES = HEADER_SUFFIXES | {".cu", ".hip", ".c", ".cc", ".cpp", ".cxx", ".c++"}
_VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})


class EntryKind(Enum):
    FILE = "file"
    LINK = "link"
    FOLDER = "folder"
    SPECIAL = "special file"
    UNREADABLE_FOLDER = "unreadable folder"


_KINDS = {stat.S_IFREG: EntryKind.FILE, stat.S_IFLNK: EntryKind.LINK}


@lru_cache(1 << 16)
def language_suffix(path: str) -> str:
    """The lower-case suffix that tells a file's language. `kernel.cu.cc` and `kernel.cu.in` are CUDA."""
    suffixes = PurePosixPath(path.lower().removesuffix(".in")).suffixes
    if suffixes[-2:] in ([".cu", ".cc"], [".cu", ".cpp"]):
        return ".cu"
    return ".cc" if path.endswith(".C") else suffixes[-1] if suffixes else ""


@dataclass(frozen=True)
class Selection:
    """What the command line leaves out, beyond what the settings do."""

    exclude: tuple[str, ...] = ()  # from the current folder
    follows_git: bool = False


@dataclass
class Tree:
    """Paths are relative to `root`, with forward slashes."""

    root: Path
    shown_root: Path  # the root as the user would spell it
    settings: Settings
    entries: dict[str, EntryKind] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)  # translation starts from these, and follows their includes
    header_libraries: list[HeaderLibrary] = field(default_factory=list)  # whose files are not among the sources
    generated: set[str] = field(default_factory=set)  # what builds and installers made; it is not among the entries
    is_whole: bool = False  # a folder was named, and is mirrored whole
    selection: Selection = Selection()
    git: GitIgnore | None = None
    focus: frozenset[str] = frozenset()  # if any, the rules run on these sources alone
    overlay: Mapping[str, bytes] = field(default_factory=dict)  # what some sources are taken to hold

    def read(self, path: str) -> bytes:
        """A source."""
        if path in self.overlay:
            return self.overlay[path]
        with open(f"{self.root}/{path}", "rb") as stream:  # noqa: PTH123  Path is slow
            check_size(os.fstat(stream.fileno()).st_size)
            return stream.read()

    def shown(self, path: str) -> str:
        if self.shown_root.is_absolute():
            return str(self.shown_root / path)
        return os.path.relpath(self.root / path)

    def holds(self, path: Path) -> bool:
        """Whether `path` is inside the root once links are followed."""
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def real_path(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(self.root / path), self.root)

    @cached_property
    def links(self) -> dict[str, str]:
        """What each leads to."""
        return {path: self.real_path(path) for path, kind in self.entries.items() if kind is EntryKind.LINK}

    @cached_property
    def link_targets(self) -> frozenset[str]:
        """What links in other folders lead to."""
        return frozenset(target for link, target in self.links.items() if Path(link).parent != Path(target).parent)

    @cached_property
    def linked_depths(self) -> dict[str, list[int]]:
        """For each name of a header that links give several depths, all of those."""
        names: dict[str, set[str]] = {}
        for link, target in self.links.items():
            if language_suffix(link) in HEADER_SUFFIXES and not target.startswith("../"):
                names.setdefault(target, {target}).add(link)
        depths = ((group, sorted({name.count("/") for name in group})) for group in names.values())
        return {name: found for group, found in depths if len(found) > 1 for name in group}

    def is_generated(self, path: str) -> bool:
        """Such a file is read where it is included, but is neither translated nor copied."""
        if not self.generated or path in self.entries:
            return False
        return path in self.generated or any(str(folder) in self.generated for folder in PurePosixPath(path).parents)

    def is_excluded(self, path: str) -> bool:
        if self.selection.exclude:
            file, here = self.root / path, Path.cwd()
            if self._given_exclusions.match_file(file.relative_to(here) if file.is_relative_to(here) else path):
                return True
        if not self.settings.exclude or not self.settings.file:
            return False
        return self._exclusions.match_file(os.path.relpath(self.root / path, self.settings.file.parent))

    def is_in_header_library(self, path: str) -> bool:
        return any(path.startswith(library.folders) for library in self.header_libraries)

    def is_ignored(self, path: str) -> bool:
        """Such a file is still read where it is included, but is not reported on."""
        return self.git is not None and self.git.ignores(self.root / path)

    @cached_property
    def _exclusions(self) -> "GitIgnoreSpec":
        return _patterns(self.settings.exclude, f"{self.settings.file}: exclude")

    @cached_property
    def _given_exclusions(self) -> "GitIgnoreSpec":
        return _patterns(self.selection.exclude, "--exclude")


def _patterns(lines: Sequence[str], where: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise UsageError(f"{where}: {error}") from error


def locate(path: Path) -> Path:
    """The absolute path. A link to a file keeps its own name and folder."""
    if not os.path.exists(path):  # noqa: PTH110  Path raises on a loop of links
        raise UsageError(f"{path}: no such file or folder")
    if not path.is_dir() and not path.is_file():
        raise UsageError(f"{path}: not a regular file or a folder")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def find_projects(
    paths: Sequence[Path], arch: str | None, cuda_arch: str | None, selection: Selection, ignore_rocm_arms: bool = False
) -> list[Tree]:
    """A tree for each settings file that governs some of `paths`, rooted at that file or else at the repository."""
    governed: dict[Path | None, tuple[Settings, list[Path]]] = {}
    for path in paths:
        settings = load_settings(folder_of(locate(path))).overridden(arch, cuda_arch, ignore_rocm_arms=ignore_rocm_arms)
        governed.setdefault(settings.file, (settings, []))[1].append(path)
    trees = []
    for settings, own in governed.values():
        common = Path(os.path.commonpath([folder_of(locate(path)) for path in own]))
        trees.append(find_files(own, project_root(settings, common), settings, selection=selection))
    return trees


def project_root(settings: Settings, folder: Path) -> Path:
    """The folder of the settings, or else the repository, or else `folder` itself."""
    if settings.file:
        return settings.file.parent
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def find_files(
    paths: Sequence[Path], root: Path, settings: Settings, skip: Path | None = None, selection: Selection | None = None
) -> Tree:
    """Lists `paths`, which lie under `root`. The folder `skip` is left out."""
    tree = Tree(root, root if paths[0].is_absolute() else Path(), settings, selection=selection or Selection())
    tree.git = GitIgnore(root, set(map(locate, paths))) if tree.selection.follows_git else None
    for path in map(locate, paths):
        if path.is_dir():
            tree.is_whole = True
            found = dict(_walk(tree, path, skip))
            tree.entries |= found
            tree.sources += (name for name, kind in found.items() if _is_source(tree, name, kind))
        else:
            name = path.relative_to(root).as_posix()
            tree.entries[name] = EntryKind.FILE
            tree.sources.append(name)
    tree.sources = sorted(name for name in set(tree.sources) if not tree.is_excluded(name))
    if all(map(Path.is_dir, paths)):
        tree.header_libraries = find_header_libraries(
            [each for each in tree.sources if not each.startswith(f"{SUPPORT_FOLDER}/")]
        )
        tree.sources = [name for name in tree.sources if not tree.is_in_header_library(name)]
    return tree


def has_source_suffix(path: str) -> bool:
    is_resource_fork = PurePosixPath(path).name.startswith("._")  # macOS leaves these beside files
    return language_suffix(path) in _SOURCE_SUFFIXES and not is_resource_fork


def _is_source(tree: Tree, name: str, kind: EntryKind) -> bool:
    if kind is EntryKind.LINK:
        return has_source_suffix(name) and tree.holds(tree.root / name) and os.path.isfile(tree.root / name)  # noqa: PTH113  Path raises on a loop
    return kind is EntryKind.FILE and has_source_suffix(name)


def _walk(tree: Tree, top: Path, skip: Path | None) -> Iterator[tuple[str, EntryKind]]:
    """Links are listed and never followed, so a loop cannot trap the walk. It also fills `tree.generated`."""

    def name_of(path: Path) -> str:
        return path.relative_to(tree.root).as_posix()

    pending = [(top, False, False)]
    while pending:
        folder, is_generated, is_below_cache = pending.pop()
        try:
            modes = {child.name: child.lstat().st_mode for child in sorted(folder.iterdir())}
        except OSError as error:
            if folder == top:
                raise UsageError(f"{top}: {error.strerror}") from error
            yield name_of(folder), EntryKind.UNREADABLE_FOLDER
            continue
        if folder != top:
            if WORK_FOLDER_MARK in modes:
                continue
            if not is_generated and (is_generated := is_generated_folder(folder, modes)):
                tree.generated.add(name_of(folder))
            if is_generated and not is_kept_by_hand(folder):
                continue
            yield name_of(folder), EntryKind.FOLDER
        is_below_cache |= CMAKE_CACHE in modes
        made = set() if is_generated else set(generated_names(folder, modes, is_below_cache))
        for name, mode in modes.items():
            child = folder / name
            if name in _VERSION_CONTROL or name.startswith(TEMPORARY_PREFIX) or child == skip:
                continue
            if name in made and not is_kept_by_hand(child):
                tree.generated.add(name_of(child))
            elif is_generated and not is_tracked(child):
                continue
            elif tree.git and tree.git.ignores(child, stat.S_ISDIR(mode)):
                tree.generated.update(map(name_of, cmake_folders_in(child) if stat.S_ISDIR(mode) else ()))
            elif stat.S_ISDIR(mode):
                pending.append((child, is_generated, is_below_cache))
            else:
                yield name_of(child), _KINDS.get(stat.S_IFMT(mode), EntryKind.SPECIAL)
