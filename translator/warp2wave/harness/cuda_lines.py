"""Finding the CUDA line behind a line of a port that was written earlier, by the port's manifest."""

import difflib
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.emulator.places import SourceLine, SourcePlace
from warp2wave.harness.source_lines import source_line
from warp2wave.workspace.manifest import MANIFEST, is_folder, read_manifest


def in_original(place: SourcePlace) -> SourcePlace | None:
    """None where the file is no port, or its original is gone. Either may have been edited, so the two are compared."""
    with suppress(OSError, UsageError):
        if original := _original_of(place.path):
            return SourcePlace(str(original), _matching_line(original, Path(place.path), place.line - 1) + 1)
    return None


def original_line(place: SourcePlace) -> SourceLine:
    """That of the CUDA original if there is one, and otherwise the place's own."""
    shown = in_original(place) or place
    return source_line(Path(shown.path), shown.path, shown.line)


@cache
def _original_of(path: str) -> Path | None:
    file = Path(os.path.abspath(path))  # noqa: PTH100  a link in the port must not be followed
    port = next((folder for folder in file.parents if (folder / MANIFEST).is_file()), None)
    if not port or not (row := read_manifest(port, force=False).get(file.relative_to(port).as_posix())):
        return None
    candidates = (
        port / origin / file.relative_to(port) if is_folder(origin) else (port / origin).parent / file.relative_to(port)
        for origin in row.origins
    )
    return next((each.resolve() for each in candidates if each.is_file() and not each.samefile(file)), None)


@cache
def _compared(
    original: Path, ported: Path
) -> tuple[list[bytes], list[bytes], Sequence[tuple[str, int, int, int, int]]]:
    """Once for a file, however many places lie in it."""
    old, new = original.read_bytes().splitlines(), ported.read_bytes().splitlines()
    return old, new, difflib.SequenceMatcher(None, old, new).get_opcodes()


def _matching_line(original_file: Path, ported_file: Path, line: int) -> int:
    original, ported, stretches = _compared(original_file, ported_file)
    for _, start, end, ported_start, ported_end in stretches:
        if not ported_start <= line < ported_end:
            continue
        if end - start == ported_end - ported_start:
            return start + line - ported_start
        return max(
            range(start, end),
            key=lambda at: difflib.SequenceMatcher(None, original[at], ported[line]).ratio(),
            default=start,
        )
    return line
