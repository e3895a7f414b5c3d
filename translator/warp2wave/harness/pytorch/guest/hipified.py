"""Torch's hipify compiles copies of the sources, under other names and with lines added."""

from __future__ import annotations

import functools
import json
import os
from pathlib import Path
from typing import Any

_ADDED_INCLUDE = b'#include "hip/hip_runtime.h"\n'


def keep_places(original: Path, copy: Path) -> None:
    """Makes errors and faults in a copy name the file and the line that it was made from."""
    if copy == original or not copy.is_file():
        return
    mark, _, text = copy.read_bytes().partition(b"\n")
    name = json.dumps(str(original), ensure_ascii=False).encode(errors="surrogateescape")
    if (directive := b"#line 1 " + name + b"\n") in text:
        return
    added = _ADDED_INCLUDE * (text.startswith(_ADDED_INCLUDE) and not original.read_bytes().startswith(_ADDED_INCLUDE))
    copy.write_bytes(mark + b"\n" + added + directive + text.removeprefix(added))
    # Hipify will write it anew each time, which must not look like a change.
    os.utime(copy, ns=(original.stat().st_atime_ns, original.stat().st_mtime_ns))


def adapt_hipify(module: Any) -> None:
    hipify = module.hipify

    @functools.wraps(hipify)
    def hipify_keeping_places(*arguments: Any, **options: Any) -> Any:
        results = hipify(*arguments, **options)
        for original, result in results.items():
            keep_places(Path(original), Path(result.hipified_path or original))
        return results

    module.hipify = hipify_keeping_places
