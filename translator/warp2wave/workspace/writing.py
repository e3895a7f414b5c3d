"""Bringing a folder up to date with a translation, without losing anything that a person wrote."""

import hashlib
import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from warp2wave.workspace.atomic import LARGE_FILE, write_file, write_link
from warp2wave.workspace.generated import CMAKE_CACHE
from warp2wave.workspace.git import can_restore
from warp2wave.workspace.line_ends import converted_forms, serves_for
from warp2wave.workspace.manifest import MANIFEST, Written, read_manifest, write_manifest
from warp2wave.workspace.origins import after_move, are_neighbours, is_present
from warp2wave.workspace.products import date_back, product_kind
from warp2wave.workspace.tree import SUPPORT_FOLDER


@dataclass(frozen=True)
class File:
    contents: bytes | Path  # the bytes, or a file to copy
    mode: int | None = None
    is_built: bool = False  # a copy of it is dated back, and the port's own build may replace that


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Folder:
    mode: int = 0o777


@dataclass(frozen=True)
class Unknown:
    """The input could not be read, so whatever the output holds at or under this path stays."""


Output = File | Link | Folder | Unknown


class Action(Enum):
    CREATE = "create"
    REPLACE = "replace"
    REMOVE = "remove"


@dataclass(frozen=True)
class Step:
    path: str
    action: Action
    loses_work: bool = False  # what is there now could not be had back
    obstacle: str | None = None  # why it cannot be done at all
    shared_with: tuple[str, ...] = ()  # the other inputs whose output uses this file


class Update:
    """The steps from what `folder` holds to `outputs`. `origin` names the input; None means that it is `folder`."""

    def __init__(self, folder: Path, outputs: Mapping[str, Output], origin: str | None, force: bool) -> None:
        self._folder, self._outputs, self._origin, self._force = folder, outputs, origin, force
        self._saved = read_manifest(folder, force)
        self._stored = after_move(self._saved, folder, origin, self._digest_of) if origin else self._saved
        self._record = dict(self._stored)
        self._digests: dict[str, str] = {}
        self._removed: set[str] = set()
        self._links: dict[str, bool] = {}
        self._obstacles: dict[str, str | None] = {}
        self._still_ours: dict[str, str] = {}  # with the digest that each is recorded under
        # Removals come first, so that a file can take the place of a folder. Sources come after what they include.
        self.steps = [step for path in self._stored if path not in outputs and (step := self._plan_removal(path))]
        self._removed = {step.path for step in self.steps if not step.loses_work}
        paths = sorted(outputs, key=lambda path: (not _is_support(path), path))
        self.steps += [step for path in paths if (step := self._plan_write(path))]

    def _digest_of(self, path: str) -> str | None:
        output = self._outputs.get(path)
        return _digest(output) if isinstance(output, File | Link) else None

    def apply(self) -> list[Step]:
        """Takes every safe step, and returns the others."""
        skipped = [step for step in self.steps if step.obstacle or step.loses_work]
        safe = [step for step in self.steps if not (step.obstacle or step.loses_work)]
        # Files are recorded beforehand, so that after a kill they are not taken for a person's.
        written = (step.path for step in safe if step.path in self._digests)
        self._save(self._record | {path: entry for path in written if (entry := self._coming_entry(path))})
        try:
            for step in safe:
                try:
                    self._take(step)
                except OSError as error:
                    skipped.append(Step(step.path, step.action, obstacle=error.strerror or str(error)))
        finally:
            self._save(self._record)
        return skipped

    def _save(self, record: dict[str, Written]) -> None:
        if record != self._saved and not self._obstacle(MANIFEST):
            write_manifest(self._folder, record)
            self._saved = dict(record)

    def _plan_removal(self, path: str) -> Step | None:
        written = self._stored[path]
        is_unknown = any(self._outputs.get(parent.as_posix()) == Unknown() for parent in Path(path).parents)
        if self._origin not in written.origins or is_unknown:
            return None
        if others := self._other_origins(path):
            self._record[path] = replace(written, origins=others)
            return None
        current = None if self._is_behind_link(path) else _digest_on_disk(self._folder / path)
        is_edited = current is not None and not self._recorded_as(path, current)
        if current is None or (is_edited and self._is_rebuilt(path)):
            del self._record[path]
            return None
        return Step(path, Action.REMOVE, loses_work=is_edited)

    def _plan_write(self, path: str) -> Step | None:
        output, destination = self._outputs[path], self._folder / path
        if isinstance(output, Unknown):
            return None
        if isinstance(output, Folder):
            is_there = destination.is_dir() and path not in self._removed
            return None if is_there else Step(path, Action.CREATE, obstacle=self._obstacle(path))
        try:
            if self._is_large_copy(path, output):
                return None
            self._digests[path] = wanted = _digest(output)
            current = None if self._is_behind_link(path) else _digest_on_disk(destination)
            if current is None:
                return Step(path, Action.CREATE, obstacle=self._obstacle(path))
            recorded, rivals = self._recorded_as(path, current), self._rivals(path)
            if recorded and not rivals:
                self._still_ours[path] = recorded
            if _has_mode(destination, output) and (
                current == wanted or (recorded != current and _is_converted(destination, output))
            ):
                # An equal file that was there first stays a person's, and is never removed.
                if path in self._stored or _is_support(path):
                    self._digests[path] = recorded or wanted
                    self._remember(path)
                return None
            if isinstance(output, File) and output.is_built and not recorded and self._is_rebuilt(path):
                return None
            is_safe = self._force or current == wanted or path in self._still_ours
            is_safe = is_safe or (not rivals and can_restore(destination))
        except OSError as error:
            return Step(path, Action.REPLACE, obstacle=error.strerror or str(error))
        return Step(path, Action.REPLACE, not is_safe, self._obstacle(path), rivals or self._other_origins(path))

    def _is_large_copy(self, path: str, output: File | Link) -> bool:
        if not isinstance(output, File) or not isinstance(output.contents, Path) or path not in self._stored:
            return False
        original = output.contents.stat()
        if original.st_size < LARGE_FILE or self._origin not in self._stored[path].origins:
            return False
        with suppress(FileNotFoundError, NotADirectoryError):
            copy = (self._folder / path).lstat()
            is_same = (copy.st_size, copy.st_mtime_ns) == (original.st_size, original.st_mtime_ns)
            return is_same and _has_mode(self._folder / path, output)
        return False

    def _other_origins(self, path: str) -> tuple[str, ...]:
        return tuple(
            each for each in (self._stored[path].origins if path in self._stored else ()) if each != self._origin
        )

    def _recorded_as(self, path: str, current: str) -> str | None:
        """The manifest's digest for the file, if nobody has changed it since it was written."""
        if path not in self._stored:
            return None
        known = self._stored[path].digest, self._stored[path].earlier
        if current in known:
            return current
        forms = (_digest(File(form)) for form in converted_forms(self._folder / path))
        return next((digest for digest in forms if digest in known), None)

    def _rivals(self, path: str) -> tuple[str, ...]:
        """The inputs from other folders that have a file of this name."""
        if self._origin is None or _is_support(path):
            return ()
        others = (other for other in self._other_origins(path) if is_present(other, self._folder))
        return tuple(other for other in others if not are_neighbours(other, self._origin))

    def _is_rebuilt(self, path: str) -> bool:
        """Whether the port's own build has written it."""
        is_cmakes = any((self._folder / folder / CMAKE_CACHE).exists() for folder in Path(path).parents[:-1])
        return is_cmakes or ((self._folder / path).is_file() and product_kind(self._folder / path) is not None)

    def _take(self, step: Step) -> None:
        destination = self._folder / step.path
        match self._outputs.get(step.path):
            case None:
                destination.unlink()
                del self._record[step.path]
                self._remove_emptied_folders(destination)
            case Folder(mode):
                destination.mkdir(mode, parents=True, exist_ok=True)
            case Link(target):
                write_link(destination, target)
                self._remember(step.path)
            case File(contents, mode, is_built):
                write_file(destination, contents, mode)
                if is_built:
                    date_back(destination)
                self._remember(step.path)

    def _entry(self, path: str) -> Written | None:
        """None for a source translated in place, which is the user's only copy and stays theirs."""
        if self._origin is None and not _is_support(path) and path not in self._still_ours:
            return None
        origins = {*(self._record[path].origins if path in self._record else ()), self._origin}
        return Written(self._digests[path], tuple(sorted(filter(None, origins))))

    def _coming_entry(self, path: str) -> Written | None:
        entry = self._entry(path)
        return entry and replace(entry, earlier=self._still_ours.get(path))

    def _remember(self, path: str) -> None:
        if entry := self._entry(path):
            self._record[path] = entry

    def _remove_emptied_folders(self, removed: Path) -> None:
        with suppress(OSError):
            for folder in removed.parents:
                wanted = self._outputs.get(folder.relative_to(self._folder).as_posix())
                if folder == self._folder or isinstance(wanted, Folder):
                    break
                folder.rmdir()

    def _is_behind_link(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        if folder and folder not in self._links:
            self._links[folder] = os.path.islink(f"{self._folder}/{folder}")  # noqa: PTH114  Path is slow
        return bool(folder) and ((self._links[folder] and folder not in self._removed) or self._is_behind_link(folder))

    def _obstacle(self, path: str) -> str | None:
        if self._is_behind_link(path):
            return "a folder on the way to it is a symbolic link"
        if (folder := posixpath.dirname(path)) not in self._obstacles:
            self._obstacles[folder] = self._obstacle_above(path)
        return self._obstacles[folder]

    def _obstacle_above(self, path: str) -> str | None:
        removed = {self._folder / parent for parent in Path(path).parents if parent.as_posix() in self._removed}
        holder = next(each for each in (self._folder / path).parents if each not in removed and os.path.exists(each))  # noqa: PTH110
        if not holder.is_dir():
            return f"{holder} is not a folder"
        return None if os.access(holder, os.W_OK | os.X_OK) else f"{holder} is read-only"


def _is_support(path: str) -> bool:
    return path.startswith(f"{SUPPORT_FOLDER}/")


def _has_mode(path: Path, output: File | Link) -> bool:
    """Only the executable bit counts, as in git."""
    return isinstance(output, Link) or output.mode is None or not (path.stat().st_mode ^ output.mode) & 0o100


def _is_converted(path: Path, output: File | Link) -> bool:
    return isinstance(output, File) and serves_for(path, output.contents)


def _digest(output: File | Link) -> str:
    if isinstance(output, Link):
        return f"link:{output.target}"
    if isinstance(output.contents, bytes):
        return "sha256:" + hashlib.sha256(output.contents).hexdigest()
    with output.contents.open("rb") as stream:
        return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()


def _digest_on_disk(path: Path) -> str | None:
    if path.is_symlink():
        return _digest(Link(os.readlink(path)))  # noqa: PTH115  Path would normalise the target
    if path.is_file():
        return _digest(File(path))
    return "special" if path.exists() and not path.is_dir() else None
