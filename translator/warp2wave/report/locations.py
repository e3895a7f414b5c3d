"""Paths as a code host knows them."""

import os
from pathlib import Path

from warp2wave.workspace.git import repository_of


def repository_path(shown: str) -> Path:
    """From the root of the repository, wherever the command ran. Absolute if it lies in none, nor in this folder."""
    here, path = Path.cwd(), Path(os.path.abspath(shown))  # noqa: PTH100  a link to a file keeps its name
    bases = (repository_of(here), repository_of(path.parent), here)
    return next((path.relative_to(base) for base in bases if base and path.is_relative_to(base)), path)
