"""Reading a text file that is not a source. Sources stay bytes."""

import codecs
from pathlib import Path

from warp2wave.core.errors import UsageError

_KEEP_BYTES = "warp2wave-keep-bytes"


def read_text(path: Path, is_utf8: bool = False) -> str:
    """Any failure names the file."""
    try:
        data = path.read_bytes()
        return data.decode("utf-8-sig") if is_utf8 else _decode(data, "strict")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        problem = f"not valid {error.encoding.upper()} at byte {error.start}"
        raise UsageError(f"{path}: {problem}; save it as UTF-8") from error


def output_text(data: bytes) -> str:
    """A program may write any bytes. Each that is not text stays distinct, so that a comparison sees it."""
    return _decode(data, _KEEP_BYTES)


def _decode(data: bytes, errors: str) -> str:
    """UTF-8, or what a byte-order mark says."""
    import webencodings  # type: ignore[import-untyped, unused-ignore]

    return str(webencodings.decode(data, "utf-8", errors=errors)[0])


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    """As `surrogateescape`, which refuses the bytes below 128 that broken UTF-16 has."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_KEEP_BYTES, _keep_bytes)
