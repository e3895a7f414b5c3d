"""A piece of a build file, with its place."""

from typing import NamedTuple


class Word(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)
