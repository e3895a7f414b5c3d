"""A line of the user's source, as a count is shown at it."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from warp2wave.core.source import LimitError, NotTextError, Source
from warp2wave.emulator.places import SourceLine
from warp2wave.ptx.statements import brackets
from warp2wave.syntax.marks import ASM_KEYWORDS
from warp2wave.syntax.tokens import lex

_LONGEST_TEXT = 300


def source_line(file: Path, shown: str, number: int) -> SourceLine:
    """An `asm` statement is one line, its first, since its lowering answers to no line of it in particular."""
    with suppress(OSError, NotTextError, LimitError):
        lines, statements = _read(file.read_bytes() if file.is_file() else b"")
        span = next((span for span in statements if number in span), range(number, number + 1))
        if number <= len(lines):
            text = " ".join(lines[at - 1].decode(errors="replace").strip() for at in span)
            return SourceLine(shown, span.start, text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT))
    return SourceLine(shown, number, None)


@lru_cache(maxsize=256)
def _read(data: bytes) -> tuple[list[bytes], list[range]]:
    """The lines, and the numbers of those of each `asm` statement."""
    source = Source(data)
    has_asm = any(keyword in source.text for keyword in ASM_KEYWORDS)
    keywords = (token for token in lex(source)[0] if token.text in ASM_KEYWORDS) if has_asm else ()
    return source.text[source.start :].encode("latin-1").splitlines(), [
        range(source.line_number(keyword.start), source.line_number(closer.start) + 1)
        for keyword in keywords
        if (closer := brackets(keyword)[1])
    ]
