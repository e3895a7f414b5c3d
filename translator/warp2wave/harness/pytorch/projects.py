"""Telling that a project is a PyTorch extension, and which of its folders pip must install. Nothing is run."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from warp2wave.harness.own_build import OwnBuild, contents, find_builds, is_foreign
from warp2wave.meaning.torch import BUILDER

_PACKAGE_TABLE = re.compile(rb"(?m)^\[(?:project|build-system)\]")
_NOT_THE_PROJECTS = {
    "third_party",
    "thirdparty",
    "3rdparty",
    "external",
    "extern",
    "vendor",
    "site-packages",
    "node_modules",
}


@dataclass(frozen=True)
class TorchProject:
    script: Path  # the outermost that builds an extension; all paths start in the project's folder
    packages: tuple[Path, ...]  # none where the tests themselves build, with `load`


def _find(root: Path) -> TorchProject | None:
    scripts = sorted(_building_scripts(root), key=lambda path: (path.name != "setup.py", len(path.parts), path))
    if not scripts:
        return None
    is_package = (root / "setup.py").is_file() or _PACKAGE_TABLE.search(contents(root / "pyproject.toml"))
    inner = [path.parent for path in scripts if path.name == "setup.py" and path.parent.parts]
    # Beside a top one that builds, other extensions are examples or options.
    packages = [Path()] if scripts[0] == Path("setup.py") else [Path()] * bool(is_package) + inner
    return TorchProject(scripts[0], tuple(packages))


def verified_by_pytest(root: Path) -> TorchProject | None:
    """Unless Make or CMake builds it too, and either has tests of its own or is the main build."""
    if not (project := _find(root)):
        return None

    def is_main(build: OwnBuild) -> bool:
        return project.script.name != "setup.py" or build.file.parent in project.script.parent.parents

    return None if any(build.has_tests or is_main(build) for build in find_builds(root)) else project


def _building_scripts(root: Path) -> list[Path]:
    scripts = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [
            name for name in subfolders if name not in _NOT_THE_PROJECTS and not is_foreign(Path(folder, name))
        ]
        paths = (Path(folder, name) for name in files if name.endswith(".py"))
        scripts += [path.relative_to(root) for path in paths if BUILDER.search(contents(path))]
    return scripts
