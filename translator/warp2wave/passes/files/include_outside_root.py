"""A file includes a header from outside the folder that is being translated.

The header is neither translated nor copied, so the output does not build, or builds with CUDA code in it. Translate
from the folder that the finding names, which holds both.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from warp2wave.core.findings import Severity
from warp2wave.core.outcomes import Problem
from warp2wave.engine.unit import Unit
from warp2wave.syntax.arms import Side


def check(unit: Unit) -> Iterator[Problem]:
    tree = unit.project.tree
    for header in unit.index.outlines[unit.path].headers:
        outside = unit.index.found[unit.path][header.offset].outside
        # Angle brackets and absolute paths name what is installed on the machine.
        if (
            outside
            and header.item.quoted
            and header.side is not Side.NVIDIA
            and not Path(header.item.name).is_absolute()
        ):
            root = os.path.commonpath([tree.root, outside])
            shown = root if tree.shown_root.is_absolute() else os.path.relpath(root)
            severity = Severity.ERROR if unit.project.is_mirrored else Severity.WARNING
            message = f"`{header.item.name}` lies outside the translated folder, so it is not part of the port"
            yield Problem(severity, header.item, message, f"use `{shown}` as the root, which holds both files")
