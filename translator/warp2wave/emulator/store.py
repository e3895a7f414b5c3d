"""A cache of folders, each made once and named by a digest of its inputs. Losing it costs only time."""

import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_RECEIPT = "receipt"
_MOST_BYTES = 1 << 30
_IN_USE_SECONDS = 3600


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, key: str) -> Path | None:
        """The entry, if it is there and undamaged."""
        entry = self._folder / key
        with suppress(OSError):
            if (entry / _RECEIPT).read_bytes() == _receipt(entry):
                with suppress(OSError):
                    os.utime(entry)
                return entry
        return None

    def add(self, key: str, fill: Callable[[Path], None]) -> Path:
        """Has `fill` write the entry's files. It appears whole or not at all, also when two processes race."""
        self._folder.mkdir(parents=True, exist_ok=True)
        entry, draft = self._folder / key, Path(tempfile.mkdtemp(prefix="draft-", dir=self._folder))
        try:
            fill(draft)
            (draft / _RECEIPT).write_bytes(_receipt(draft))
            if entry.exists() and not self.find(key):
                shutil.rmtree(entry, ignore_errors=True)
            draft.rename(entry)
        except OSError:
            if not self.find(key):
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            self._trim()
        return entry

    def _trim(self) -> None:
        """Drops the entries that were used longest ago, once there are too many bytes."""
        total = 0
        for used, entry in sorted(((each.stat().st_mtime, each) for each in self._folder.iterdir()), reverse=True):
            total += sum(path.lstat().st_size for path in entry.iterdir())
            if total > _MOST_BYTES and time.time() - used > _IN_USE_SECONDS:
                shutil.rmtree(entry, ignore_errors=True)


def _receipt(entry: Path) -> bytes:
    files = (path for path in sorted(entry.iterdir()) if path.name != _RECEIPT)
    return "".join(f"{path.name} {zlib.crc32(path.read_bytes())}\n" for path in files).encode()
