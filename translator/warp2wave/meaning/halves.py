"""Whether a translation unit reads HIP's headers of 16-bit floats, which many of ROCm's libraries bring in."""

import re
from collections.abc import Iterable

from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import BFLOAT16, HALF
from warp2wave.syntax.arms import Side

_KNOWN_FREE = re.compile(
    r"hip/(?:hip_(?:runtime|complex|math|vector_types|version)|hiprtc)|hipfft/|warp2wave/(?!bfloat16|half)"
)
_ROCM_OR_TORCH = re.compile(r"(?:hip[a-z]*|roc[a-z]+|rccl|ATen|c10|torch)/")


def may_read_halves(project: Project, paths: Iterable[str]) -> bool:
    return any(not _KNOWN_FREE.match(name) for path in paths for name in _gpu_headers(project, path))


def library_may_read_halves(project: Project, paths: Iterable[str]) -> bool:
    """Whether something other than the support headers for them may."""
    names = (name for path in paths for name in _gpu_headers(project, path))
    return any(name and name not in (HALF, BFLOAT16) and not _KNOWN_FREE.match(name) for name in names)


def _gpu_headers(project: Project, path: str) -> list[str]:
    """The GPU libraries' headers that the port of `path` names."""
    names = (each.item.name for each in project.index.outlines[path].headers if each.side is not Side.NVIDIA)
    return [*(row.hip or "" for _, row in project.toolkit_headers(path)), *filter(_ROCM_OR_TORCH.match, names)]
