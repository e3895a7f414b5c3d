"""What the last run over a tree worked out, by a key for each result. Losing it costs only time."""

import gzip
import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from warp2wave.core.resources import RULES, TEMPLATES
from warp2wave.workspace.atomic import replacing
from warp2wave.workspace.cache import cache_folder

Result = TypeVar("Result")
_MOST_TREES = 16


def digest(*parts: object) -> bytes:
    """Of values whose `repr` is the same in every run."""
    return hashlib.blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).digest()


def stamp(*folders: Path) -> bytes:
    """Changes whenever a file under the folders does."""
    found = list[tuple[str, str, int, int]]()
    for folder in folders:
        for top, inner, names in os.walk(folder):
            inner[:] = [each for each in inner if each not in ("__pycache__", "native")]
            found += ((top, name, (s := os.stat(f"{top}/{name}")).st_mtime_ns, s.st_size) for name in names)  # noqa: PTH116  Path is slow
    return digest(sorted(found))


@cache
def _program() -> bytes:
    return stamp(Path(__file__).parents[1], RULES, TEMPLATES)


def load(file: Path, version: bytes) -> Any:
    """None unless the file is whole, and of this version."""
    with suppress(Exception):  # a pickle can fail in any way
        data = gzip.decompress(file.read_bytes())
        if data.startswith(version):
            return pickle.loads(memoryview(data)[len(version) :])
    return None


def store(file: Path, version: bytes, value: object) -> None:
    """gzip serves only for its checksum."""
    with suppress(OSError), replacing(file) as temporary, gzip.open(temporary, "xb", compresslevel=0) as stream:
        stream.write(version)
        pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)


def kept(name: str, compute: Callable[[], Result]) -> Result:
    """For what depends on warp2wave's own files alone, and takes longer to work out than checking a file does."""
    file = cache_folder() / name / digest(RULES).hex()
    if (value := load(file, _program())) is None:
        store(file, _program(), value := compute())
    return cast(Result, value)


class Memo:
    """With no subject it keeps nothing, which suits a run that is too small to gain."""

    def __init__(self, *subject: object) -> None:
        self._file = cache_folder() / "trees" / digest(*subject).hex() if subject else None
        self._earlier: dict[bytes, bytes] = (self._file and load(self._file, _program())) or {}
        self._used: dict[bytes, bytes] = {}

    @property
    def is_kept(self) -> bool:
        return self._file is not None

    def each(
        self,
        keys: Mapping[str, bytes],
        compute: Callable[[list[str]], Mapping[str, Result]],
        is_lasting: Callable[[Result], bool] = lambda _: True,
    ) -> dict[str, Result]:
        """The result for each path. `compute` is given those whose key is new."""
        fresh = compute([path for path, key in keys.items() if key not in self._earlier])
        if self._file:
            self._used |= {
                key: zlib.compress(pickle.dumps(fresh[p]), 1) if p in fresh else self._earlier[key]
                for p, key in keys.items()
                if p not in fresh or is_lasting(fresh[p])
            }
        return {
            path: fresh[path] if path in fresh else pickle.loads(zlib.decompress(self._used[key]))
            for path, key in keys.items()
        }

    def one(self, key: bytes, compute: Callable[[], Result]) -> Result:
        return self.each({"": key}, lambda paths: {path: compute() for path in paths})[""]

    def of_file(self, file: Path, context: object, compute: Callable[[], Result]) -> Result:
        """For a result that depends on one file's contents."""
        try:
            contents = self.is_kept and hashlib.blake2b(file.read_bytes()).digest()
        except OSError:
            contents = False
        return self.one(digest(file, contents, context), compute) if contents else compute()

    def save(self) -> None:
        if self._file and self._used.keys() != self._earlier.keys():
            store(self._file, _program(), self._used)
            with suppress(OSError):
                for old in sorted(self._file.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_MOST_TREES]:
                    old.unlink()
