"""The GPUs and the releases of HIP that a port can be for."""

import tomllib
from functools import cache
from typing import Any

from warp2wave.core.resources import RULES

HIP_VERSIONS = ("6.2", "6.3", "6.4", "7.0", "7.1", "7.2")
DEFAULT_ARCH = "gfx942"
Target = dict[str, Any]


@cache
def gpu_targets() -> dict[str, Target]:
    targets: dict[str, Target] = tomllib.loads((RULES / "targets.toml").read_text("utf-8"))["targets"]
    return targets


def has_feature(arch: str, feature: str) -> bool:
    return feature in gpu_targets()[arch]["features"]


def naming_target(text: str, arch: str) -> str:
    """A text of the tables, which call the target `{arch}`."""
    return text.replace("{arch}", arch)
