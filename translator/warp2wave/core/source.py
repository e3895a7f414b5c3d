"""A file's bytes, and positions in them."""

import codecs
import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise

MOST_BYTES = 64 << 20
LINE_END = re.compile(r"\r\n|\n|\r")

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# In Shift-JIS, GBK and Big5, a backslash can be the second byte of a character.
_HALF_CHARACTER = re.compile(r"(?<=[\x80-\xff])\\(?=[ \t]*[\r\n])")


class LimitError(ValueError):
    """Says which limit, as "it is larger than 64 MiB"."""


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise LimitError(f"it is larger than {MOST_BYTES >> 20} MiB")


class NotTextError(ValueError):
    """The bytes are not source text."""


class Source:
    """Source text with one character for each byte, so that offsets agree with both parsers and no byte is lost.

    UTF-16 and UTF-32, known by their marks, are held as UTF-8, and `encode` turns them back.
    """

    def __init__(self, data: bytes) -> None:
        self.wide_encoding = next((name for mark, name in _WIDE_MARKS.items() if data.startswith(mark)), None)
        if self.wide_encoding:
            try:
                data = data.decode(self.wide_encoding, "surrogatepass").encode("utf-8", "surrogatepass")
            except UnicodeError as error:
                raise NotTextError(f"it is not valid {self.wide_encoding.upper()}") from error
        if data.count(b"\0") > max(4, len(data) // 100):  # compilers skip a stray NUL
            raise NotTextError("it holds NUL bytes, as binary data and UTF-16 without a byte-order mark do")
        self.text = data.decode("latin-1")
        self.start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0

    def encode(self, text: str) -> bytes:
        """The bytes of an edited `text`, in this file's encoding."""
        data = text.encode("latin-1")
        if self.wide_encoding:
            return data.decode("utf-8", "surrogatepass").encode(self.wide_encoding, "surrogatepass")
        return data

    @cached_property
    def is_utf8(self) -> bool:
        data = self.text.encode("latin-1")
        return len(data.decode(errors="ignore").encode()) == len(data)

    @cached_property
    def doubtful_splices(self) -> list[int]:
        """Where a `//` comment ends in a backslash that may be half of a character."""
        ends = [] if self.is_utf8 else [match.start() for match in _HALF_CHARACTER.finditer(self.text)]
        return [end for end in ends if "//" in self.text[self.line_start(end) : end]]

    @cached_property
    def code(self) -> str:
        """`text` without those splices, so that the lines after them are translated too."""
        bounds = pairwise([-1, *self.doubtful_splices, len(self.text)])
        return "\x80".join(self.text[before + 1 : end] for before, end in bounds)

    @cached_property
    def newline(self) -> str:
        """The file's commonest line end."""
        if "\r" not in self.text:
            return "\n"
        return next((end for end, _ in Counter(LINE_END.findall(self.text)).most_common(1)), "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        lines = self.text.encode("latin-1").splitlines(keepends=True)  # bytes end lines just as LINE_END does
        ends = list(accumulate(map(len, lines)))
        return [self.start, *(ends if self.text.endswith(("\r", "\n")) else ends[:-1])]

    def line_number(self, offset: int) -> int:
        return max(1, bisect_right(self._line_starts, offset))

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.line_number(offset) - 1]

    def line_end(self, offset: int) -> int:
        match = LINE_END.search(self.text, offset)
        return match.start() if match else len(self.text)

    def next_line(self, offset: int) -> int:
        match = LINE_END.search(self.text, offset)
        return match.end() if match else len(self.text)

    def offset_of_line(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def column(self, offset: int) -> int:
        """Counted in characters, from 1."""
        return len(self.readable(self.line_start(offset), offset)) + 1

    def readable(self, start: int, end: int) -> str:
        return self.text[start:end].encode("latin-1").decode(errors="replace")
