"""What git ignores. A user's global excludes are left out, so that every machine checks the same files."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from warp2wave.workspace.git import is_tracked, repository_of


class _Pattern(NamedTuple):
    folder: Path
    text: str  # without its `!`
    ignores: bool
    match: Callable[[str], object]

    def names(self, path: Path, is_folder: bool) -> bool:
        """Whether it matches the path itself. pathspec also matches all that is below a match, which git does not."""
        if self.text.endswith("/") and not is_folder:
            return False
        stem = self.text.removesuffix("/")
        parts = path.parts[len(self.folder.parts) :] if "/" in stem else (path.name,)
        if "**" not in stem and len(parts) != stem.removeprefix("/").count("/") + 1:
            return False
        return bool(self.match("/".join(parts) + "/" * self.text.endswith("/")))


class GitIgnore:
    def __init__(self, root: Path, named: set[Path]) -> None:
        """What is `named` is wanted, whatever git says."""
        self._top, self._named = repository_of(root) or root, named
        self._patterns: dict[Path, list[_Pattern]] = {}
        self._matched: dict[Path, bool] = {}

    def ignores(self, path: Path, is_folder: bool = False) -> bool:
        """A file that was added is not ignored, whatever matches it."""
        return path not in self._named and self._matches(path, is_folder) and not is_tracked(path)

    def _matches(self, path: Path, is_folder: bool) -> bool:
        if path == self._top or not path.is_relative_to(self._top):
            return False
        if path not in self._matched:
            # As in git, nothing can be taken back below a folder that is ignored.
            is_inherited = path.parent not in self._named and self._matches(path.parent, True)
            verdicts = (each.ignores for each in reversed(self._of(path.parent)) if each.names(path, is_folder))
            self._matched[path] = is_inherited or next(verdicts, False)
        return self._matched[path]

    def _of(self, folder: Path) -> list[_Pattern]:
        """The patterns for what is in `folder`, weakest first."""
        if folder not in self._patterns:
            if os.path.lexists(folder / ".git"):
                outer = _read(_git_folder(folder) / "info/exclude", folder)
            elif folder == self._top or (folder in self._named and self._matches(folder, True)):
                outer = []
            else:
                outer = self._of(folder.parent)
            own = folder / ".gitignore"
            self._patterns[folder] = outer + ([] if os.path.islink(own) else _read(own, folder))  # noqa: PTH114  Path raises in a closed folder
        return self._patterns[folder]


def _git_folder(repository: Path) -> Path:
    """A submodule's and a worktree's are elsewhere."""
    folder = repository / ".git"
    if pointer := _text(folder).strip():
        folder = repository / pointer.removeprefix("gitdir: ")
    return folder / _text(folder / "commondir").strip()


def _text(file: Path) -> str:
    with suppress(OSError, ValueError):
        if file.is_file():
            return os.fsdecode(file.read_bytes()).removeprefix("\ufeff")
    return ""


def _read(file: Path, folder: Path) -> list[_Pattern]:
    patterns = []
    for line in re.split(r"\r?\n", _text(file)):
        if line.strip() and not line.startswith("#"):
            from pathspec import GitIgnoreSpec

            text = re.sub(r"(?<!\\) +$", "", line).removeprefix("!")
            with suppress(ValueError, re.error):  # git passes over a malformed pattern too
                match = GitIgnoreSpec.from_lines([re.sub(r"^(?=[!#])", r"\\", text)]).match_file
                patterns.append(_Pattern(folder, text, not line.startswith("!"), match))
    return patterns
