"""Whether a tree holds a PyTorch extension."""

import re

from warp2wave.meaning.tree.project import Project

_TORCH_HEADER = re.compile(r"(?:ATen|c10|torch|THC)/")


def includes_torch(project: Project, path: str) -> bool:
    return any(_TORCH_HEADER.match(header.item.name) for header in project.index.outlines[path].headers)


def has_torch_code(project: Project) -> bool:
    """It holds for the whole tree, since an extension's kernels often include nothing of torch's."""
    return project.remember("torch", lambda: any(includes_torch(project, path) for path in project.index.outlines))
