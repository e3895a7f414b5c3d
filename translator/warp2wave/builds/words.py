"""A piece of a build file, with its place."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)
