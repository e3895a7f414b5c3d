"""The changes as a patch, which `git apply` and `patch -p1` take in the translated folder."""

import difflib
import os
import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from warp2wave.workspace.line_ends import serves_for
from warp2wave.workspace.writing import File, Output

MAKES_EXECUTABLE = b"old mode 100644\nnew mode 100755\n"
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def unified_diff(root: Path, outputs: Mapping[str, Output]) -> bytes:
    """Git reads the paths in its own headers from the top of the repository, so only the modes have those."""
    chunks, modes = list[bytes](), list[bytes]()
    for path, output in sorted(outputs.items()):
        if isinstance(output, File) and isinstance(output.contents, bytes):
            file = root / path
            if not serves_for(file, output.contents):
                chunks += _file_diff(path, file.read_bytes() if file.is_file() else None, output.contents)
            if (output.mode or 0) & stat.S_IXUSR and not (file.is_file() and file.stat().st_mode & stat.S_IXUSR):
                modes.append(b"diff --git %s %s\n%s" % (_quoted(f"a/{path}"), _quoted(f"b/{path}"), MAKES_EXECUTABLE))
    return b"".join(chunks + modes)


def _file_diff(path: str, before: bytes | None, after: bytes) -> Iterator[bytes]:
    names = b"/dev/null" if before is None else _quoted(f"a/{path}"), _quoted(f"b/{path}")
    for line in difflib.diff_bytes(difflib.unified_diff, _LINE.findall(before or b""), _LINE.findall(after), *names):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(path: str) -> bytes:
    """As git quotes a name that holds a space or a control character."""
    name = os.fsencode(path)
    escaped = re.sub(rb'[\0-\x1f"\\\x7f]', lambda match: b"\\%03o" % match[0][0], name)
    return b'"' + escaped + b'"' if escaped != name or b" " in name else name
