"""Translates CUDA source to HIP. These names are the whole public API."""

from warp2wave.api import Finding, Result, check, translate
from warp2wave.core.errors import UsageError

__all__ = ["Finding", "Result", "UsageError", "check", "translate"]
