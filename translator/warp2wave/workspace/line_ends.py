"""Knowing a file again after git has converted its line ends, as it does with `core.autocrlf`."""

from pathlib import Path

_LARGEST_TEXT = 64 << 20


def converted_forms(file: Path) -> tuple[bytes, ...]:
    """Its text with LF and with CRLF. Git leaves links and binary files as they are."""
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_TEXT:
        return ()
    data = _with_lf(file.read_bytes())
    return () if b"\0" in data else (data, data.replace(b"\n", b"\r\n"))


def serves_for(file: Path, wanted: bytes | Path) -> bool:
    """Whether it differs only in line ends that do no harm. A shell takes CR for part of a word."""
    forms = converted_forms(file)
    if not forms or file.suffix == ".sh" or forms[0].startswith(b"#!"):
        return False
    return forms[0] in (converted_forms(wanted) if isinstance(wanted, Path) else [_with_lf(wanted)])


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
