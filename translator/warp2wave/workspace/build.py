"""What the translator needs to know of a tree's build."""

from pathlib import Path
from typing import Protocol


class Flags(Protocol):
    include_dirs: list[Path]
    defines: list[str]


class Build(Protocol):
    def of(self, path: str) -> Flags: ...
    def is_separable(self, path: str) -> bool: ...
    def tell(self, path: str, defines: list[str]) -> None: ...
