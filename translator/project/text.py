"""Reading a text file that is not a source. Sources stay bytes."""

from pathlib import Path

from translator.errors import UsageError


def read_text(path: Path) -> str:
    """UTF-8, or what a byte-order mark says. Any failure names the file."""
    import webencodings  # type: ignore[import-untyped]

    try:
        text: str = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path}: not valid {error.encoding.upper()} at byte {error.start}; save it as UTF-8"
        ) from error
    return text
