"""The variables under which a port is built."""

import os
from collections.abc import Mapping
from pathlib import Path

from warp2wave.toolchain.finding import Toolchain

# They let a fault name its line, and change no instruction.
LINE_TABLES = "-gline-tables-only"


def build_environment(toolchain: Toolchain, arch: str, base: Mapping[str, str] = os.environ) -> dict[str, str]:
    """With no GPU to ask, each of ROCm's tools learns the target from a variable of its own."""
    appended = f"{base.get('HIPCC_COMPILE_FLAGS_APPEND', '').removesuffix(LINE_TABLES).strip()} {LINE_TABLES}".strip()
    return {
        "ROCM_PATH": str(toolchain.root),
        **base,
        "PATH": os.pathsep.join((base.get("PATH", os.defpath), str(Path(toolchain.hipcc).parent))),
        "W2W_VENDOR": "amd",
        "HIPCC_COMPILE_FLAGS_APPEND": appended,
        **dict.fromkeys(("HCC_AMDGPU_TARGET", "HIP_ARCH", "PYTORCH_ROCM_ARCH"), arch),
    }
