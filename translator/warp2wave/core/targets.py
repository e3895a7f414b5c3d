"""The GPUs and the releases of HIP that a port can be for."""

import tomllib
from functools import cache
from typing import Any

from warp2wave.core.resources import RULES

HIP_VERSIONS = ("6.2", "6.3", "6.4", "7.0", "7.1", "7.2")


Target = dict[str, Any]


@cache
def gpu_targets() -> dict[str, Target]:
    targets: dict[str, Target] = tomllib.loads((RULES / "targets.toml").read_text("utf-8"))["targets"]
    return targets
