"""What an earlier build left in the tree, and how it is kept from passing for the port's."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.workspace.atomic import write_file
from warp2wave.workspace.git import is_tracked
from warp2wave.workspace.products import Product, ProductKind, date_back, examine
from warp2wave.workspace.tree import (
    HEADER_SUFFIXES,
    SUPPORT_FOLDER,
    WORK_FOLDER_MARK,
    EntryKind,
    Tree,
    has_source_suffix,
    language_suffix,
)

SET_ASIDE = f"{SUPPORT_FOLDER}/nvidia-build"
_MOST_NAMED = 12


@dataclass
class Leftovers:
    tree: Tree

    @cached_property
    def products(self) -> dict[str, Product]:
        files = [path for path, kind in self.tree.entries.items() if kind is EntryKind.FILE]
        compiled = (path for path in files if has_source_suffix(path) and language_suffix(path) not in HEADER_SUFFIXES)
        stems = {posixpath.basename(path).partition(".")[0] for path in compiled}
        others = (path for path in files if not has_source_suffix(path))
        return {path: product for path in others if (product := examine(self.tree.root / path, stems))}

    @cached_property
    def left_out(self) -> set[str]:
        """With the links to them, or `ln -s` would fail when the port is built."""
        tree = self.tree
        remade = {path for path, product in self.products.items() if product.is_remade}
        # A Makefile may need its committed list of headers, and have no rule that makes one.
        remade -= {
            path for path in remade if self.products[path].kind is ProductKind.DEPENDENCIES and self._is_tracked(path)
        }
        stranded = {link for link, target in tree.links.items() if target in remade or tree.is_generated(target)}
        return remade | stranded

    def findings(self) -> Iterator[Finding]:
        for path, product in self.products.items():
            is_for_linking = product.kind is ProductKind.OBJECT or {"a", "so"} & {
                *posixpath.basename(path).split(".")[1:]
            }
            if product.is_nvidias and is_for_linking and not product.has_source and not self.tree.is_excluded(path):
                message = "this was built for NVIDIA from sources that are not in the tree, so it cannot run on AMD"
                help = "if the port links it, translate its sources too, and build it again"
                yield about_file(self.tree.shown(path), "nvidia-binary", message, help, Severity.WARNING)

    def not_carried(self) -> str:
        """What to tell the user of a mirror."""
        named = [path for path in (*self.tree.generated, *self.left_out) if not path.endswith("__pycache__")]
        return _sentence("Left out what a build or an installer made", named) if named else ""

    def outdate_in_place(self) -> str:
        """Returns what to tell the user. NVIDIA's files are moved, since a rule with no prerequisite reads no date."""
        moved = {path for path, product in self.products.items() if product.is_nvidias and product.is_remade}
        moved = {path for path in moved if not self._is_tracked(path)}  # or the next commit would delete it
        moved |= {link for link, target in self.tree.links.items() if target in moved}
        failed = set()
        for path in sorted(moved | self.products.keys()):
            try:
                if path in moved:
                    self._set_aside(path)
                else:
                    date_back(self.tree.root / path)
            except OSError:
                failed.add(path)
        outcomes = {
            f"Moved nvcc's files to {self.tree.shown(SET_ASIDE)}": moved - failed,
            "Dated back, so that a build makes them again if it can": self.products.keys() - moved - failed,
            "Delete these before building, as they are out of date and could not be changed": failed,
        }
        return " ".join(_sentence(opening, paths) for opening, paths in outcomes.items() if paths)

    def _is_tracked(self, path: str) -> bool:
        return is_tracked(self.tree.root / path)

    def _set_aside(self, path: str) -> None:
        folder = self.tree.root / SET_ASIDE
        if not self.tree.holds((folder / path).parent):
            raise PermissionError(folder)
        if not (folder / WORK_FOLDER_MARK).exists():
            write_file(folder / ".gitignore", b"*\n")
            write_file(folder / WORK_FOLDER_MARK, b"")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.tree.root / path).replace(folder / path)


def _sentence(opening: str, paths: Collection[str]) -> str:
    first = sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST_NAMED]
    rest = f" and {len(paths) - len(first):,} more" if len(paths) > len(first) else ""
    return f"{opening}: {', '.join(first)}{rest}."
