"""Whether a tree holds a PyTorch extension."""

import re
from contextlib import suppress

from warp2wave.meaning.tree.project import Project
from warp2wave.workspace.tree import EntryKind, Tree

BUILDER = re.compile(rb"\bcpp_extension\b|\bw2w_torch\b")  # in Python that builds one, before or after porting
_TORCH_HEADER = re.compile(r"(?:ATen|c10|torch|THC)/")


def includes_torch(project: Project, path: str) -> bool:
    return any(_TORCH_HEADER.match(header.item.name) for header in project.index.outlines[path].headers)


def has_torch_code(project: Project) -> bool:
    """It holds for the whole tree, since an extension's kernels often include nothing of torch's."""
    outlines = project.index.outlines
    return project.remember(
        "torch", lambda: any(includes_torch(project, path) for path in outlines) or _builds(project.tree)
    )


def _builds(tree: Tree) -> bool:
    for path, kind in tree.entries.items():
        with suppress(OSError):
            if path.endswith(".py") and kind is EntryKind.FILE and BUILDER.search((tree.root / path).read_bytes()):
                return True
    return False
