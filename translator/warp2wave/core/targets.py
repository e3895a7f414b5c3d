"""The GPUs and the releases of HIP that a port can be for."""

import tomllib
from functools import cache
from typing import Any

from warp2wave.core.resources import RULES

HIP_VERSIONS = ("6.2", "6.3", "6.4", "7.0", "7.1", "7.2")


@cache
def gpu_targets() -> dict[str, dict[str, Any]]:
    targets: dict[str, dict[str, Any]] = tomllib.loads((RULES / "targets.toml").read_text("utf-8"))["targets"]
    return targets
