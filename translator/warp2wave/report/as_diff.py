"""The changes as a patch, which `git apply` and `patch -p1` take in the translated folder."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from difflib import Match, SequenceMatcher
from itertools import groupby
from pathlib import Path

from warp2wave.core.edits import LineMap
from warp2wave.workspace.line_ends import serves_for
from warp2wave.workspace.writing import File, Output

MAKES_EXECUTABLE = b"old mode 100644\nnew mode 100755\n"
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def unified_diff(root: Path, outputs: Mapping[str, Output], origins: Mapping[str, LineMap]) -> bytes:
    """Git reads the paths in its own headers from the top of the repository, so only the modes have those."""
    chunks, modes = list[bytes](), list[bytes]()
    for path, output in sorted(outputs.items()):
        if isinstance(output, File) and isinstance(output.contents, bytes):
            file = root / path
            original = file.read_bytes() if file.is_file() else None
            if original != output.contents and not serves_for(file, output.contents):
                chunks += _file_diff(path, original, output.contents, origins.get(path))
            if (output.mode or 0) & stat.S_IXUSR and not (file.is_file() and file.stat().st_mode & stat.S_IXUSR):
                modes.append(b"diff --git %s %s\n%s" % (_quoted(f"a/{path}"), _quoted(f"b/{path}"), MAKES_EXECUTABLE))
    return b"".join(chunks + modes)


def _file_diff(path: str, original: bytes | None, edited: bytes, origins: LineMap | None) -> Iterator[bytes]:
    before, after = _LINE.findall(original or b""), _LINE.findall(edited)
    yield b"--- %s\n+++ %s\n" % (b"/dev/null" if original is None else _quoted(f"a/{path}"), _quoted(f"b/{path}"))
    for hunk in _Matcher(before, after, origins).get_grouped_opcodes():
        (_, old, _, new, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield b"@@ -%d,%d +%d,%d @@\n" % (old + (old_end > old), old_end - old, new + (new_end > new), new_end - new)
        for kind, old, old_end, new, new_end in hunk:
            lines = [(b" " if kind == "equal" else b"-") + line for line in before[old:old_end]]
            lines += [b"+" + line for line in after[new:new_end] if kind != "equal"]
            yield from (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


class _Matcher(SequenceMatcher[bytes]):
    def __init__(self, before: list[bytes], after: list[bytes], origins: LineMap | None) -> None:
        super().__init__(None, before, after)
        if origins:
            pairs = enumerate(origins.unchanged(before, after))
            runs = ([*run] for _, run in groupby(pairs, lambda pair: (pair[1][0] - pair[0], pair[1][1] - pair[0])))
            self.matching_blocks = [*(Match(*run[0][1], len(run)) for run in runs), Match(len(before), len(after), 0)]


def _quoted(path: str) -> bytes:
    """As git quotes a name that holds a space or a control character."""
    name = os.fsencode(path)
    escaped = re.sub(rb'[\0-\x1f"\\\x7f]', lambda match: b"\\%03o" % match[0][0], name)
    return b'"' + escaped + b'"' if escaped != name or b" " in name else name
