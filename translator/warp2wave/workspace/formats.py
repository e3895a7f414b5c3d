"""Reading the records that warp2wave keeps in an output folder."""

import json
from pathlib import Path
from typing import Any

from warp2wave.core.errors import UsageError
from warp2wave.workspace.values import table

DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def read_record(file: Path, version: int) -> Any:
    """Refuses another version. What a missing or damaged record means is for the caller to say."""
    stored = table(json.loads(file.read_bytes()))
    if type(stored["version"]) is not int:
        raise ValueError(f"expected a number as `version`, not {stored['version']!r}")
    if stored["version"] != version:
        raise UsageError(f"{file} has format {stored['version']}, which this release cannot read; upgrade warp2wave")
    return stored
