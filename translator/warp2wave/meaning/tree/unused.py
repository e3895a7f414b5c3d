"""Which parts of a tree no program uses, following names from its kernels, its `main` and what it exports.

It takes too much for used, not too little. Where it errs all the same, the port's build stops at the use.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from warp2wave.core.graphs import reachable
from warp2wave.meaning.tree.gaps import find_gaps, missing_headers
from warp2wave.meaning.tree.nvrtc import uses_nvrtc
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.tree.spread import Spread
from warp2wave.syntax.brackets import arguments, enclosing
from warp2wave.syntax.marks import ASM_KEYWORDS
from warp2wave.syntax.parts import ALL_MEMBERS, ALWAYS, GENERIC, IN_CLASS, INTERNAL, FilePart, PartKind
from warp2wave.syntax.tokens import Token
from warp2wave.workspace.memo import digest

ONLY_IF_USED = "W2W_ONLY_IF_USED"
INLINE = frozenset(
    {"inline", "__inline__", "__inline", "__forceinline__", "constexpr", ONLY_IF_USED, GENERIC, IN_CLASS}
)
_KEPT = frozenset({"constructor", "destructor", "used", "visibility", "dllexport"})


class Unused(NamedTuple):
    """What is known of a part that nothing uses."""

    gaps: tuple[str, ...] = ()  # the words in it that mean something missing
    cause: str | None = None  # something missing without which it cannot be compiled, there or in a type or a macro
    is_unavailable: bool = False  # whether any use of it must be refused, since it could give a made-up value
    is_emitted: bool = False  # whether a compiler may emit it unasked
    emits_gap: bool = False  # whether that can take along something missing,
    emits_asm: bool = False  # or an `asm` statement


class UnusedInFile(NamedTuple):
    parts: Mapping[int, Unused] = {}  # by their starts
    headers: tuple[int, ...] = ()  # the offsets of those that ROCm lacks, and that only unused code needs


def unused_in(project: Project, path: str) -> UnusedInFile:
    def remembered() -> dict[str, UnusedInFile]:
        paths, reader = project.index.outlines, project.reader
        key = digest(
            __name__, [(reader.key(p, project.assumptions_for(p)), project.build.is_separable(p)) for p in paths]
        )
        return reader.memo.one(key, lambda: Usage(project, paths).unused())

    return project.remember(__name__, remembered).get(path, UnusedInFile())


class Usage:
    def __init__(self, project: Project, paths: Iterable[str]) -> None:
        self._project, self._index = project, project.index
        placed = [(path, part) for path in paths for part in self._index.outlines[path].parts]
        self._paths, self._parts = [path for path, _ in placed], [part for _, part in placed]
        self._classes = {name for part in self._parts if part.form is PartKind.CLASS for name in part.names}
        self._named = defaultdict[str, list[int]](list)
        self._macros = defaultdict[str, set[str]](set)
        for number, part in enumerate(self._parts):
            for name in part.names:
                self._named[name].append(number)
                if part.form is PartKind.MACRO:
                    self._macros[name].update(part.words)
        self._expanded = cache(lambda word: reachable([word], lambda each: self._macros.get(each, ())))
        self._mains = {self._paths[n] for n in self._named.get("main", ()) if self._parts[n].form is PartKind.FUNCTION}
        self._spelled, self._used = set[str](), set[int]()
        self._waiting = defaultdict[str, list[int]](list)
        self._functions = {n: self._specifiers(p) for n, p in enumerate(self._parts) if p.form is PartKind.FUNCTION}

    def unused(self) -> dict[str, UnusedInFile]:
        return self._described(self._functions) if self._walk() else {}

    def _walk(self) -> bool:
        """False for a library, whose users are out of view."""
        functions = self._functions
        kernels = [number for number, words in functions.items() if "__global__" in words]
        if not kernels and not self._mains:
            return False
        exported = [number for number, words in functions.items() if self._is_exported(number, words)]
        # NVRTC is given the names of kernels in strings.
        has_host_code = bool(self._mains or set(exported).difference(kernels)) and not uses_nvrtc(self._project)
        others = (number for number, part in enumerate(self._parts) if part.form is PartKind.OTHER)
        self._follow([ALWAYS, "main", *self._always_spelled()], [*exported, *others, *kernels * (not has_host_code)])
        while pasted := self._pasted_names():
            self._follow(pasted, [])
        return True

    def _words_of(self, number: int) -> Iterable[str]:
        return self._parts[number].words

    def _is_emitted(self, number: int) -> bool:
        return number in self._functions and INLINE.isdisjoint(self._functions[number])

    def _specifiers(self, part: FilePart) -> set[str]:
        return set[str]().union(*map(self._expanded, part.specifiers))

    def _is_exported(self, number: int, specifiers: set[str]) -> bool:
        """Whether code out of view may call it. No library is made of a file with `main`."""
        roots = self._index.roots(self._paths[number])
        if "__global__" in specifiers:
            return GENERIC not in specifiers
        if not _KEPT.isdisjoint(specifiers) or self._parts[number].names[0] in self._macros:
            return True
        if INTERNAL in specifiers or not INLINE.isdisjoint(specifiers):
            return False
        if "__device__" in specifiers and any(map(self._project.build.is_separable, roots)):
            return True
        return _is_for_host(specifiers) and ("extern" in specifiers or not self._mains.issuperset(roots))

    def _always_spelled(self) -> Iterator[str]:
        """A variable's constructor runs, and a macro that stands before a declaration may hold others."""
        for part in self._parts:
            if part.form is PartKind.VARIABLE:
                yield from (word for word in part.words if word in self._named and word not in part.names)
            elif part.form is not PartKind.MACRO:
                words = (
                    part.specifiers
                    if part.form is PartKind.FUNCTION
                    else part.words
                    if part.form is PartKind.ALIAS
                    else ()
                )
                yield from (word for word in words if word in self._macros and ";" in self._expanded(word))

    def _follow(self, words: list[str], parts: list[int]) -> None:
        while words or parts:
            for number in parts:
                if number not in self._used:
                    self._used.add(number)
                    part = self._parts[number]
                    words += self._words_of(number)
                    if part.form is PartKind.CLASS and not self._classes.issuperset(part.specifiers):
                        words.append(ALL_MEMBERS + part.names[0])  # a library's base class may call any
            fresh, words, parts = set(words) - self._spelled, [], []
            self._spelled |= fresh
            for word in fresh:
                for number in (*self._named.get(word, ()), *self._waiting.pop(word, ())):
                    if unmet := self._unmet(self._parts[number]):
                        self._waiting[unmet[0]].append(number)
                    else:
                        parts.append(number)

    def _unmet(self, part: FilePart) -> list[str]:
        return [name for name in part.needs if name in self._classes and name not in self._spelled]

    def _pasted_names(self) -> list[str]:
        """Those that `##` could form from the words around its uses."""
        pasters = {name for name in self._macros.keys() & self._spelled if "##" in self._expanded(name)}
        pieces = set(pasters)
        for token in self._used_tokens(pasters):
            opener = token.next if token.next.text == "(" else enclosing(token)  # or another macro calls it
            if opener.text == "(":
                pieces.add(opener.previous.text)
                for argument in filter(None, arguments(opener) or ()):  # only its ends can be pasted
                    is_expanded = argument[0].text in self._macros
                    pieces.update(each.text for each in (argument if is_expanded else (argument[0], argument[-1])))
        pieces.update(*(self._expanded(word) for word in pieces & self._macros.keys()))

        @cache
        def is_formed(name: str) -> bool:
            cuts = (at for at in range(1, len(name)) if name[:at] in pieces or name[:at].isdigit())
            return name in pieces or name.isdigit() or any(is_formed(name[at:]) for at in cuts)

        names = (name for name in self._named.keys() - self._spelled if pieces and len(name) < 200)
        return list(filter(is_formed, names))

    def _used_tokens(self, words: set[str]) -> Iterator[Token]:
        holders = defaultdict[str, list[FilePart]](list)
        for number in self._used if words else ():
            if not words.isdisjoint(self._parts[number].words):
                holders[self._paths[number]].append(self._parts[number])
        for path, parts in holders.items():
            tokens = self._project.read(path).occurrences(words)
            for part in parts:
                yield from part.holds_of(tokens)

    def _described(self, functions: Mapping[int, set[str]]) -> dict[str, UnusedInFile]:
        unused = {number: part for number, part in enumerate(self._parts) if number not in self._used}
        spread = Spread(unused, functions, self._spelled, self._unmet)
        gaps = find_gaps(self._project, spread.words) - self._named.keys()
        causes, leading, unavailable = spread.of(gaps)
        with_asm, parts = spread.leading_to(ASM_KEYWORDS), defaultdict[str, dict[int, Unused]](dict)
        for number, part in unused.items():
            is_emitted = self._is_emitted(number)
            parts[self._paths[number]][part.start] = Unused(
                tuple(sorted(gaps.intersection(part.words))),
                causes.get(number),
                number in unavailable,
                is_emitted,
                is_emitted and number in leading,
                is_emitted and number in with_asm,
            )
        needing, files = cache(self._needing), {}
        for path in self._index.outlines:
            headers = missing_headers(self._project, path)
            idle = (
                at for at in headers if not any(self._serves(path, each, headers[at]) for each in needing(headers[at]))
            )
            files[path] = UnusedInFile(parts[path], tuple(idle))
        return files

    def _needing(self, names: re.Pattern[str]) -> set[str]:
        """The files whose used code spells one of a missing header's names."""
        words = set(filter(names.fullmatch, self._spelled)) - self._named.keys()
        return {self._paths[number] for number in self._used if words and not words.isdisjoint(self._words_of(number))}

    def _serves(self, includer: str, user: str, names: re.Pattern[str]) -> bool:
        """A file that includes the header itself needs no other's include."""
        has_own = names in missing_headers(self._project, user).values()
        return includer == user if has_own else includer in self._index.compiled_with(user)


def _is_for_host(specifiers: set[str]) -> bool:
    return "__host__" in specifiers or specifiers.isdisjoint(("__device__", "__global__"))
