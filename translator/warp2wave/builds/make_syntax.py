"""Reading a Makefile, without running it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.builds.words import Word
from warp2wave.core.source import Source

_LOGICAL_LINE = re.compile(r"(?:\\\r?\n|[^\r\n])+")
_ASSIGNMENT = re.compile(r"(?:[^:=\t]*:(?![:=]))??\s*(?:(?:export|override)\s+)*([\w.$(){}-]+)\s*([:+?!]{0,2}=)\s*")
_CONDITION = re.compile(r"\s*(?:else\s+)?(ifn?eq|ifn?def)\b")
_WORD = re.compile(r"""(?:"[^"\n]*"|\\(?![\r\n])|[^\s\\])+""")
REFERENCE = re.compile(r"\$[({](\w+)[)}]")


class Line(NamedTuple):
    """With its continuations, without its comment, and with blanks for a command's prefixes."""

    text: str
    start: int
    is_conditional: bool
    variable: str = ""  # that it assigns
    operator: str = ""
    value_start: int = 0

    @property
    def is_recipe(self) -> bool:
        return self.text.startswith("\t") and not self.variable

    @property
    def is_condition(self) -> bool:
        return bool(_CONDITION.match(self.text))

    @property
    def words(self) -> list[Word]:
        """Of an assignment, those of its value."""
        return [Word(each[0], self.start + each.start()) for each in _WORD.finditer(self.text, self.value_start)]


def read_lines(source: Source) -> Iterator[Line]:
    depth, in_rule = 0, False
    for match in _LOGICAL_LINE.finditer(source.text, source.start):
        text = re.sub(r"(?s)(?<![\\$])#.*" if not match[0].startswith("\t") else r"(?s)(?<=\s)#.*", "", match[0])
        if not text.strip():
            continue
        is_command = in_rule and text.startswith("\t")
        if is_command:  # its prefixes are no part of its first word
            text = re.sub(r"(?<=\A\t)[ @+-]+", lambda prefixes: " " * len(prefixes[0]), text)
        assignment = None if is_command or _CONDITION.match(text) else _ASSIGNMENT.match(text)
        if assignment:
            in_rule = False
            yield Line(text, match.start(), depth > 0, assignment[1], assignment[2], assignment.end())
            continue
        yield Line(text, match.start(), depth > 0)
        if not is_command:
            depth += bool(re.match(r"\s*if(?:n?eq|n?def)\b", text)) - bool(re.match(r"\s*endif\b", text))
            in_rule |= ":" in text and not _CONDITION.match(text)
