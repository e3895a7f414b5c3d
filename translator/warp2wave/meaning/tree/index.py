"""How the files of a tree relate: who includes whom, and what each can see."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from warp2wave.core.graphs import reachable
from warp2wave.meaning.tree.outline import Outline, Placed
from warp2wave.syntax.arms import Side
from warp2wave.syntax.declarations import Declaration
from warp2wave.syntax.directives import HeaderName, Macro
from warp2wave.workspace.includes import Found
from warp2wave.workspace.tree import HEADER_SUFFIXES, has_source_suffix, language_suffix

# The offsets of the #include lines that lead to a place, then its own offset. Places compare in reading order.
Position = tuple[int, ...]
Inclusion = tuple[str, int]  # the includer, and the offset of the name there
Named = TypeVar("Named", Macro, Declaration)


class _Users(NamedTuple):
    group: list[str]
    paths: set[str]
    by_word: dict[str, list[tuple[str, list[str]]]]


@dataclass
class Index:
    outlines: Mapping[str, Outline]
    found: Mapping[str, Mapping[int, Found]]  # for each file, by the offset of each header name

    def __post_init__(self) -> None:
        self._closures: dict[str, dict[str, Inclusion | None]] = {}
        self._users = _Users([], set(), defaultdict(list))
        self._units: dict[str | tuple[str, ...], frozenset[str]] = {}  # by a file, and by its roots
        self.outlines = {path: _respelled(outline, self.found[path]) for path, outline in self.outlines.items()}

    def includes(self, path: str) -> Iterator[tuple[int, str]]:
        """The tree's files that `path` includes on AMD, each with the offset of its name."""
        for header in self.outlines[path].headers:
            target = self.found[path][header.offset].path
            if target and target in self.outlines and header.side is not Side.NVIDIA:
                yield header.offset, target

    def closure(self, path: str) -> Mapping[str, Inclusion | None]:
        """`path` and all that it includes, in reading order, each with the line that first includes it."""
        if path not in self._closures:
            reached: dict[str, Inclusion | None] = {}
            pending: list[tuple[str, Inclusion | None]] = [(path, None)]
            while pending:
                current, inclusion = pending.pop()
                if current not in reached:
                    reached[current] = inclusion
                    pending += self._last_first[current]
            self._closures[path] = reached
        return self._closures[path]

    def position(self, root: str, path: str) -> Position:
        """Where `path` is first read in the translation unit of `root`."""
        closure, offsets = self.closure(root), []
        while inclusion := closure[path]:
            path, offset = inclusion
            offsets.append(offset)
        return tuple(reversed(offsets))

    def roots(self, path: str) -> list[str]:
        """The files, included by no other, through which `path` is compiled."""
        return self._roots.get(path) or [path]

    def is_root(self, path: str) -> bool:
        return path in self.roots(path)

    def compiled_with(self, path: str) -> frozenset[str]:
        """Every file that shares a translation unit with `path`."""
        if path not in self._units:
            if (roots := tuple(self.roots(path))) not in self._units:
                self._units[roots] = frozenset().union(*map(self.closure, roots))
            self._units[path] = self._units[roots]
        return self._units[path]

    def naming(self, paths: Iterable[str], *names: str) -> Iterator[str]:
        """Those of `paths` that spell one of the names."""
        return (path for path in paths if not self.outlines[path].names.isdisjoint(names))

    def users_by_word(self, paths: Collection[str]) -> Mapping[str, list[tuple[str, list[str]]]]:
        """For files of one group, and perhaps for more of it: neighbours share their headers, and so this table."""
        if self._users.group is not (group := self.group(next(iter(paths)))):
            self._users = _Users(group, set(), defaultdict(list))
        for path in sorted(set(paths) - self._users.paths):
            self._users.paths.add(path)
            for word, users in self.outlines[path].users.items():
                self._users.by_word[word].append((path, users))
        return self._users.by_word

    def group(self, path: str) -> list[str]:
        """The files that may end up in one program: those joined by includes or by sharing a folder."""
        return self._groups[path]

    def precedes(self, placed: Placed[object], path: str, offset: int) -> bool:
        """Whether `placed` is read before that offset of `path`, however `path` is reached."""

        def within(root: str) -> bool:
            if placed.path not in self.closure(root):
                return False
            return (*self.position(root, placed.path), placed.offset) <= (*self.position(root, path), offset)

        return within(path) or all(map(within, self.roots(path)))

    def macros_seen_by(self, path: str, name: str) -> list[Placed[Macro]]:
        """The definitions in all that is compiled with `path`, in dead arms too."""
        return [each for each in self.macros.get(name, ()) if each.path in self.compiled_with(path)]

    def live_macros(self, path: str, name: str) -> list[Macro]:
        return [each.item for each in self.macros_seen_by(path, name) if not each.is_dead]

    def macros_reaching(self, is_goal: Callable[[Macro], bool]) -> frozenset[str]:
        """The names of the macros that are a goal, or whose expansion can use one."""
        goals = (name for name, placed in self.macros.items() if any(is_goal(each.item) for each in placed))
        return frozenset(reachable(goals, self._macro_users.__getitem__))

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
    def included_in_braces(self) -> frozenset[str]:
        """The files that may be part of a class, a namespace or a function."""
        nested = ((path, outline.nested_headers) for path, outline in self.outlines.items() if outline.nested_headers)
        inner = (target for path, offsets in nested for at, target in self.includes(path) if at in offsets)
        return frozenset(each for target in inner for each in self.closure(target))

    @cached_property
    def _last_first(self) -> dict[str, list[tuple[str, Inclusion]]]:
        return {path: [(target, (path, at)) for at, target in self.includes(path)][::-1] for path in self.outlines}

    @cached_property
    def _macro_users(self) -> dict[str, set[str]]:
        users = defaultdict(set)
        for macro in (placed.item for definitions in self.macros.values() for placed in definitions):
            for word in self.macros.keys() & macro.body:
                users[word].add(macro.name)
        return users

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        included = {target for path in self.outlines for _, target in self.includes(path) if target != path}
        roots = defaultdict(list)
        for path in sorted(self.outlines, key=included.__contains__):
            # A .cu or .cpp file may be compiled alone even if another includes it. Its includers come first, as it
            # may rely on what they declare.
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
    """Rules see each header's name in its right case, and with its macros expanded."""
    known, computed = {header.offset for header in outline.headers}, list[Placed[HeaderName]]()
    for line in outline.computed_includes:
        if line.offset not in known and (text := found.get(line.offset, Found()).computed):
            name = HeaderName(text[1:-1], text[0] == '"', line.item.start, line.item.end, True)
            computed.append(Placed(name, *line[1:]))
    if computed:
        outline = replace(outline, headers=sorted([*outline.headers, *computed], key=attrgetter("offset")))
    spellings = {offset: place.spelling for offset, place in found.items() if place.spelling}
    if not spellings:
        return outline
    names = ((header, spellings.get(header.offset, header.item.name)) for header in outline.headers)
    return replace(outline, headers=[header._replace(item=replace(header.item, name=name)) for header, name in names])
