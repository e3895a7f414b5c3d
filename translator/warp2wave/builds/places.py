"""What the rest of the tree means for a build file. A remembered translation holds only while this does."""

import posixpath
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from warp2wave.builds.toolkit import TOOLKIT
from warp2wave.workspace.tree import EntryKind, Tree, language_suffix


class Place(NamedTuple):
    has_cuda_beneath: bool
    is_top_of_cmake: bool
    is_read_through_link: bool
    has_hip_language: bool  # the first release ported this tree's CMake files


class Places:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def of(self, path: str) -> Place:
        folder, name = posixpath.split(path)
        outer = (str(above / name) for above in PurePosixPath(path).parents[1:])
        return Place(
            has_cuda_beneath=(folder or ".") in self._folders_with_cuda,
            is_top_of_cmake=name == "CMakeLists.txt" and self._tree.entries.keys().isdisjoint(outer),
            # Builds in the manner of HPL and ATLAS link `Make.ARCH` into each folder as they run.
            is_read_through_link=path in self._tree.link_targets or name.startswith("Make."),
            has_hip_language=self._has_hip_language,
        )

    @cached_property
    def _folders_with_cuda(self) -> frozenset[str]:
        cuda = {posixpath.dirname(path) for path in self._tree.sources if language_suffix(path) in (".cu", ".cuh")}
        return frozenset(str(above) for folder in cuda for above in PurePosixPath(folder, "_").parents)

    @cached_property
    def _has_hip_language(self) -> bool:
        path = f"{TOOLKIT}/rocm.cmake"
        return self._tree.entries.get(path) is EntryKind.FILE and b"hip_targets.cmake" in self._tree.read(path)
