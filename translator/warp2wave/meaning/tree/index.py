"""How the files of a tree relate: who includes whom, and what each can see."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from warp2wave.meaning.tree.outline import Outline, Placed
from warp2wave.syntax.arms import Side
from warp2wave.syntax.declarations import Declaration
from warp2wave.syntax.directives import Macro
from warp2wave.workspace.includes import Found
from warp2wave.workspace.tree import HEADER_SUFFIXES, has_source_suffix, language_suffix

# The offsets of the #include lines that lead to a place, then its own offset. Places compare in reading order.
Position = tuple[int, ...]
Named = TypeVar("Named", Macro, Declaration)


@dataclass
class Index:
    outlines: Mapping[str, Outline]
    found: Mapping[str, Mapping[int, Found]]  # for each file, by the offset of each header name

    def __post_init__(self) -> None:
        self._closures: dict[str, dict[str, Position]] = {}
        self.outlines = {path: _respelled(outline, self.found[path]) for path, outline in self.outlines.items()}

    def includes(self, path: str) -> Iterator[tuple[int, str]]:
        """The tree's files that `path` includes on AMD, each with the offset of its name."""
        for header in self.outlines[path].headers:
            target = self.found[path][header.offset].path
            if target and target in self.outlines and header.side is not Side.NVIDIA:
                yield header.offset, target

    def closure(self, path: str) -> Mapping[str, Position]:
        """`path` and all that it includes, each with the position at which it is first read."""
        if path not in self._closures:
            reached: dict[str, Position] = {}
            pending: list[tuple[str, Position]] = [(path, ())]
            while pending:
                current, position = pending.pop()
                if current not in reached:
                    reached[current] = position
                    pending += reversed([(target, (*position, at)) for at, target in self.includes(current)])
            self._closures[path] = reached
        return self._closures[path]

    def roots(self, path: str) -> list[str]:
        """The files, included by no other, through which `path` is compiled."""
        return self._roots.get(path) or [path]

    def is_root(self, path: str) -> bool:
        return path in self.roots(path)

    def compiled_with(self, path: str) -> set[str]:
        """Every file that shares a translation unit with `path`."""
        return {other for root in self.roots(path) for other in self.closure(root)}

    def group(self, path: str) -> list[str]:
        """The files that may end up in one program: those joined by includes or by sharing a folder."""
        return self._groups[path]

    def precedes(self, placed: Placed[object], path: str, offset: int) -> bool:
        """Whether `placed` is read before that offset of `path`, however `path` is reached."""

        def within(root: str) -> bool:
            closure = self.closure(root)
            return placed.path in closure and (*closure[placed.path], placed.offset) <= (*closure[path], offset)

        return within(path) or all(map(within, self.roots(path)))

    def macros_reaching(self, is_goal: Callable[[Macro], bool]) -> frozenset[str]:
        """The names of the macros that are a goal, or whose expansion can use one."""
        macros = [each.item for definitions in self.macros.values() for each in definitions]
        users = defaultdict(set)
        for macro in macros:
            for word in self.macros.keys() & macro.body:
                users[word].add(macro.name)
        reached, pending = set(), [macro.name for macro in macros if is_goal(macro)]
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += users[name]
        return frozenset(reached)

    @cached_property
    def macros(self) -> Mapping[str, list[Placed[Macro]]]:
        """Those that a build for AMD can see."""
        return _by_name(
            each for outline in self.outlines.values() for each in outline.macros if each.side is not Side.NVIDIA
        )

    @cached_property
    def nvidia_only_macros(self) -> Mapping[str, list[Placed[Macro]]]:
        return _by_name(
            each for outline in self.outlines.values() for each in outline.macros if each.side is Side.NVIDIA
        )

    @cached_property
    def declarations(self) -> Mapping[str, list[Placed[Declaration]]]:
        return _by_name(
            each for outline in self.outlines.values() for each in outline.declarations if each.side is not Side.NVIDIA
        )

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        included = {target for path in self.outlines for _, target in self.includes(path) if target != path}
        roots = defaultdict(list)
        for path in self.outlines:
            # A .cu or .cpp file may be compiled alone even if another includes it.
            if path not in included or (has_source_suffix(path) and language_suffix(path) not in HEADER_SUFFIXES):
                for reached in self.closure(path):
                    roots[reached].append(path)
        return roots

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        by_folder = defaultdict(list)
        for path in self.outlines:
            by_folder[posixpath.dirname(path)].append(path)
        groups = {path: members for members in by_folder.values() for path in members}
        for path in self.outlines:
            for _, target in self.includes(path):
                smaller, larger = sorted((groups[path], groups[target]), key=len)
                if smaller is not larger:
                    larger += smaller
                    groups |= dict.fromkeys(smaller, larger)
        return groups


def _by_name(items: Iterable[Placed[Named]]) -> dict[str, list[Placed[Named]]]:
    by_name = defaultdict(list)
    for placed in items:
        by_name[placed.item.name].append(placed)
    return dict(by_name)


def _respelled(outline: Outline, found: Mapping[int, Found]) -> Outline:
    """Rules see each header's name in its right case."""
    spellings = {offset: place.spelling for offset, place in found.items() if place.spelling}
    if not spellings:
        return outline
    names = ((header, spellings.get(header.offset, header.item.name)) for header in outline.headers)
    return replace(outline, headers=[header._replace(item=replace(header.item, name=name)) for header, name in names])
