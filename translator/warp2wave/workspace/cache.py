"""Results kept between runs, keyed by content. Losing the cache costs only time."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from warp2wave.workspace.atomic import write_file

_FORMAT = 1


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "warp2wave")  # noqa: PTH111  Path raises with no home


def cached(
    subject: str, inputs: object, compute: Callable[[], Any], holds: Callable[[Any], bool] = lambda _: True
) -> Any:
    """`compute()`, or what it gave for equal `inputs` before, if that still `holds`. Both must be JSON data."""
    digest = hashlib.sha256(json.dumps([_FORMAT, inputs]).encode()).hexdigest()
    path = cache_folder() / subject / f"{digest}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        if holds(earlier := json.loads(path.read_bytes())[digest]):
            return earlier
    result = compute()
    with suppress(OSError):
        write_file(path, json.dumps({digest: result}).encode())
    return result
