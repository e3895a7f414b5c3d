"""Finding the file that an #include names, even where the build's -I flags are not known."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath

from warp2wave.workspace.tree import SUPPORT_FOLDER, EntryKind, Tree

SYSTEM_HEADER = re.compile(
    r"(?:std(?:arg|bool|def|int|io|lib)|assert|complex|ctype|errno|fcntl|float|getopt|inttypes|limits|malloc|math"
    r"|memory|mpi|omp|pthread|signal|strings?|time|unistd|\w+intrin)\.h"
)


@dataclass(frozen=True)
class Found:
    path: str | None = None  # in the tree
    outside: Path | None = None  # beyond its root
    spelling: str | None = None  # the name as it must be written, where the include has its case wrong
    computed: str | None = None  # the name, with its delimiters, that the macros of an `#include` give


class IncludeFinder:
    def __init__(self, tree: Tree, build_folders: Callable[[str], list[Path]]) -> None:
        self._tree, self._build_folders = tree, build_folders
        self._seen: dict[str, Found | None] = {}
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        self._listing = cache(_listing)
        for path, kind in tree.entries.items():
            if kind is EntryKind.FILE and not path.startswith(f"{SUPPORT_FOLDER}/"):  # or <memory.h> would be ours
                self._by_file_name[posixpath.basename(path).lower()].append(path)

    def find(self, includer: str, name: str, quoted: bool, may_guess: bool) -> Found:
        """Looks where a compiler would, and then, if `may_guess`, wherever an -I flag could point."""
        root, own = self._tree.root, posixpath.dirname(includer)
        for folder in [f"{root}/{own}"] * quoted + list(map(str, self._tree.settings.include_dirs)):
            if found := self._in(folder, name):
                return found
        if not may_guess:
            return Found()
        for folder in map(str, self._build_folders(includer)):
            if (found := self._in(folder, name)) and found.path:
                return found
        if not quoted and SYSTEM_HEADER.fullmatch(name):  # `util/math.h` is not meant, unless the build says so
            return Found()
        if path := self._nearest_match(includer, name):
            return Found(path)
        for above in PurePosixPath(includer).parents if quoted else ():
            for folder in (f"{root}/{above}", f"{root}/{above}/include"):
                if (found := self._in(folder, name)) and found.path:
                    return found
        return Found()

    def find_in_any_case(self, includer: str, name: str, quoted: bool, may_guess: bool) -> Found:
        """As Windows would, for a name that `find` does not find."""
        tree, parts = self._tree, name.split("/")
        is_made = self._by_file_name[f"{parts[-1].lower()}.in"]  # by the build
        if is_made or (not quoted and SYSTEM_HEADER.fullmatch(name)):
            return Found()
        folders = [f"{tree.root}/{posixpath.dirname(includer)}"] * quoted + list(map(str, tree.settings.include_dirs))
        folders += map(str, self._build_folders(includer) if may_guess else ())
        spellings = [self._as_listed(folder, parts) for folder in folders]
        if may_guess:
            tails = ("/".join(path.split("/")[-len(parts) :]) for path in self._by_file_name[parts[-1].lower()])
            spellings += sorted(tail for tail in tails if tail.lower() == name.lower())
        for spelling in filter(None, spellings):
            found = self.find(includer, spelling, quoted, may_guess)
            if found.outside or found.path not in (None, includer):  # `Json.h` may wrap a library's "json.h"
                return replace(found, spelling=spelling)
        return Found()

    def _as_listed(self, folder: str, parts: list[str]) -> str | None:
        listed: list[str] = []
        for part in parts:
            names = self._listing("/".join([folder, *listed])).get(part.lower(), [])
            if part not in (".", "..", *names) and len(names) != 1:
                return None
            listed.append(part if part in (".", "..", *names) else names[0])
        return "/".join(listed)

    def _in(self, folder: str, name: str) -> Found | None:
        # Path is slow, and raises on names that the system rejects.
        candidate = os.path.normpath(os.path.join(folder, name))  # noqa: PTH118
        if candidate not in self._seen:
            self._seen[candidate] = self._classify(Path(candidate)) if os.path.isfile(candidate) else None  # noqa: PTH113
        return self._seen[candidate]

    def _classify(self, candidate: Path) -> Found:
        tree = self._tree
        if not tree.holds(candidate):
            return Found(outside=candidate.resolve())
        # A mirrored tree keeps links to folders, so a file behind one is known by its real path.
        real = candidate.parent.resolve() / candidate.name
        chosen = real if tree.is_whole or not candidate.is_relative_to(tree.root) else candidate
        if not chosen.is_relative_to(tree.root):
            return Found(outside=chosen)
        return Found(chosen.relative_to(tree.root).as_posix())

    def _nearest_match(self, includer: str, name: str) -> str | None:
        tail = "/" + posixpath.normpath(name).replace("../", "")
        matches = [path for path in self._by_file_name[posixpath.basename(name).lower()] if f"/{path}".endswith(tail)]

        def distance(path: str) -> tuple[int, int, str]:
            shared = posixpath.commonpath([path, includer])
            return -len(shared), path.count("/"), path

        return min(matches, key=distance, default=None)


def _listing(folder: str) -> dict[str, list[str]]:
    """A folder's names, by their lower case."""
    names = defaultdict(list)
    with suppress(OSError, ValueError):
        for name in os.listdir(folder):  # noqa: PTH208  Path is slow
            names[name.lower()].append(name)
    return names
