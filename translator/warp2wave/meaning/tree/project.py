"""What holds for a file because of the files around it: its language, its dialect and its warp size."""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from warp2wave.core.outcomes import Problem
from warp2wave.core.source import Source
from warp2wave.core.tables import Row, Tables
from warp2wave.meaning.tree.index import Index
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES, Outline, Placed
from warp2wave.meaning.tree.outlining import Reader
from warp2wave.meaning.tree.switches import Definitions, find_tested_macros, judge_macros
from warp2wave.meaning.tree.width import WARP_RULE, WidthChoice
from warp2wave.support.headers import is_stand_in, stand_in_for, support_header_name
from warp2wave.syntax.arms import Arms, Side
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.directives import HeaderName, Macro
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.scope_macros import brace_counter
from warp2wave.syntax.tokens import Token
from warp2wave.workspace.build import Build
from warp2wave.workspace.header_libraries import HeaderLibrary
from warp2wave.workspace.memo import digest
from warp2wave.workspace.settings import Settings
from warp2wave.workspace.tree import HEADER_SUFFIXES, Tree, language_suffix

Result = TypeVar("Result")
_HIP_HEADER = re.compile(r"(?:hip|hip[a-z]+|roc(?:blas|prim|rand|fft|sparse|solver|wmma)|rccl)/")
_LONGEST_DERIVATION = 20  # switches that are set by switches
_MOST_KEPT_TOKENS = 500_000
DEVICE_MARK = frozenset({"__device__"})
DEVICE_QUALIFIERS = DEVICE_MARK | {"__global__"}


def remembered(compute: Callable[["Project", str], Result]) -> Callable[["Project", str], Result]:
    """For what is asked of a path again and again."""
    return lambda project, path: project.remember((compute, path), lambda: compute(project, path))


def per_group(compute: Callable[["Project", list[str]], Result]) -> Callable[["Project", str], Result]:
    """For what holds for all the files that may be in one program with a path."""

    def of_path(project: "Project", path: str) -> Result:
        group = project.index.group(path)
        return project.remember((compute, id(group)), lambda: compute(project, group))

    return of_path


class Dialect(Enum):
    CUDA = "CUDA"
    HIP = "HIP"


class HardwareWidth(NamedTuple):
    """A choice of width in `path`, which shared code in `follower` takes up."""

    path: str
    choice: WidthChoice
    follower: str


@dataclass
class Project:
    tree: Tree
    tables: Tables
    assumptions: Assumptions
    index: Index
    is_mirrored: bool  # the output goes to another folder, where files beyond the root are not found
    build: Build
    reader: Reader
    with_rocm_arms: frozenset[str] = frozenset()  # the files whose ROCm arms stand, whatever the settings say
    # Translates texts, by their file names, as a tree of their own. For source that stands in a string.
    translate_files: Callable[[Settings, Mapping[str, str]], Any] | None = None
    shortfalls: list[tuple[str, str, Problem]] = field(default_factory=list)  # path and rule, for the file in hand
    _files: dict[str, LexedFile] = field(default_factory=dict)
    short_lived: list[object] = field(default_factory=list)  # what serves only the file in hand
    _token_count: int = 0  # of those files
    _arms: dict[str, Arms] = field(default_factory=dict)
    _memory: dict[Hashable, Any] = field(default_factory=dict)
    _file_assumptions: dict[str, Assumptions] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Outlines again the files whose arms turn on the tree's own switches, which only the index shows."""
        if self.with_rocm_arms:
            self._file_assumptions = {path: self._general_assumptions(path) for path in self.with_rocm_arms}
            self._outline_again(self._file_assumptions)
        for _ in range(_LONGEST_DERIVATION):
            tested = find_tested_macros(self.index, self.assumptions)
            found = {path: self._judged(path, definitions) for path, definitions in tested}
            changed = {path: given for path, given in found.items() if given != self.assumptions_for(path)}
            self._file_assumptions |= found
            if not changed:
                break
            self._arms = {path: arms for path, arms in self._arms.items() if path not in changed}
            self._outline_again(changed)
        self._arms.clear()

    def _outline_again(self, files: Mapping[str, Assumptions]) -> None:
        outlines = {path: new for path, new in self.reader.outlines(files).items() if isinstance(new, Outline)}
        self.index = Index({**self.index.outlines, **outlines}, self.index.found)

    def _general_assumptions(self, path: str) -> Assumptions:
        return replace(self.assumptions, ignores_rocm_arms=False) if path in self.with_rocm_arms else self.assumptions

    def _judged(self, path: str, tested: Definitions) -> Assumptions:
        """Remembered between runs by the macros and files that decide it, as it needs their tokens."""
        placed = [each for found in tested.values() for each in found]
        words = sorted({word for each in placed for word in each.item.body})
        key = digest(
            [self.reader.key(each, self.assumptions_for(each)) for each in (path, *(each.path for each in placed))],
            [self.index.precedes(each, path, self.index.outlines[path].tested[each.item.name]) for each in placed],
            [each.item.body for word in words for each in self.index.macros_seen_by(path, word)],
            placed,
        )
        return self.reader.memo.one(
            key, lambda: judge_macros(self.index, self._general_assumptions(path), path, tested, self._arms_of)
        )

    def _arms_of(self, path: str) -> Arms:
        if path not in self._arms:
            file = LexedFile(Source(self.tree.read(path)), self.assumptions_for(path))
            self._arms[path] = file.arms
            file.code.clear()
        return self._arms[path]

    def assumptions_for(self, path: str) -> Assumptions:
        return self._file_assumptions.get(path, self.assumptions)

    def read(self, path: str) -> LexedFile:
        """A file's tokens. Those that were read last are kept longest."""
        if (file := self._files.pop(path, None)) is None:
            file = LexedFile(Source(self.tree.read(path)), self.assumptions_for(path))
            self._token_count += file.token_count
        return self._files.setdefault(path, file)

    def forget(self, path: str) -> None:
        file = self._files.pop(path)
        self._token_count -= file.token_count
        file.release()

    def start_next_file(self) -> None:
        """Memory must follow the largest file, and not the tree. No token of an earlier file may be used after this."""
        self.shortfalls.clear()
        while self.short_lived:  # they refer to each other, and would keep their tokens until the collector came
            vars(self.short_lived.pop()).clear()
        while self._token_count > _MOST_KEPT_TOKENS:
            self.forget(next(iter(self._files)))

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if key not in self._memory:
            self._memory[key] = compute()
        result: Result = self._memory[key]
        return result

    @remembered
    def toolkit_headers(self, path: str) -> list[tuple[Placed[HeaderName], Row]]:
        """The CUDA toolkit's headers that `path` names outside the arms of one vendor."""
        found, headers = self.index.found[path], self.index.outlines[path].headers
        foreign = (h for h in headers if h.side in TRANSLATED_SIDES and found[h.offset].path is None)
        return [(header, row) for header in foreign if (row := self._header_row(header.item.name))]

    def reached_through_original(self, path: str, header: Placed[HeaderName]) -> str | None:
        """The header of the tree that an include names by a path which, from the output, leads back to the input."""
        written = posixpath.normpath(posixpath.join(posixpath.dirname(path), header.item.name))
        leaves = self.is_mirrored and written.startswith(("/", "../"))
        target = self.index.found[path][header.offset].path
        return target if target and leaves and (self.tree.root / written).exists() else None

    def _header_row(self, name: str) -> Row | None:
        """A portable source names a toolkit header by its stand-in."""
        if is_stand_in(stand_in := support_header_name(name) or ""):
            return self.stand_ins.get(stand_in)
        return self.tables.header(name)

    def standing_for(self, words: frozenset[str], in_blocks: bool = False) -> frozenset[str]:
        """The words, and the macros that give one. A qualifier in a macro with braces belongs to what those define."""

        def gives_one(macro: Macro) -> bool:
            return (in_blocks or "{" not in macro.body) and not words.isdisjoint(macro.body)

        return self.remember((words, in_blocks), lambda: words | self.index.macros_reaching(gives_one))

    def occurrences(self, paths: Iterable[str], *names: str) -> Iterator[tuple[LexedFile, Token]]:
        """Only the files that spell one of the names are read."""
        files = map(self.read, sorted(self.index.naming(paths, *names)))
        return ((file, token) for file in files for token in file.occurrences(names))

    def files_where(self, key: Hashable, holds: Callable[[Outline], object]) -> frozenset[str]:
        """Asked once of the tree, since asking it of each file's headers grows with the product of the two."""
        return self.remember(key, lambda: frozenset(path for path, each in self.index.outlines.items() if holds(each)))

    @property
    def ported_files(self) -> frozenset[str]:
        """Those that include a support header."""
        return self.files_where(
            "ported", lambda outline: any(support_header_name(h.item.name) for h in outline.headers)
        )

    @cached_property
    def library_files(self) -> frozenset[str]:
        """Those of the libraries of headers."""
        return frozenset(filter(self.tree.is_in_header_library, self.index.outlines))

    @remembered
    def libraries_beside(self, path: str) -> list[HeaderLibrary]:
        """The libraries of headers that are compiled with the file."""
        near = self.library_files & self.index.compiled_with(path) if self.library_files else ()
        return [each for each in self.tree.header_libraries if any(file.startswith(each.folders) for file in near)]

    @cached_property
    def block_macros(self) -> dict[str, int]:
        """Those that leave braces open, or close some, with how many."""
        index = self.index
        opened_by = brace_counter(lambda name: [each.item for each in index.macros.get(name, ()) if not each.is_dead])
        spelled = set[str]().union(*(outline.names for outline in index.outlines.values()))
        names = index.macros_reaching(lambda macro: macro.body.count("{") != macro.body.count("}"))
        names |= {name for name in spelled if "NAMESPACE" in name or "_NS" in name}
        return {name: count for name in names if (count := opened_by(name))}

    @cached_property
    def stand_ins(self) -> dict[str, Row]:
        return {stand_in_for(row.name): row for row in self.tables.headers.values() if row.hip}

    @per_group
    def libraries(self, group: list[str]) -> set[str]:
        """The toolkit's libraries whose headers the files read."""
        found = {row.library for member in group for _, row in self.toolkit_headers(member)}
        if found or any(map(self.is_device_source, group)):  # nvcc, and most headers, bring in the runtime
            found |= {self.tables.names[name].library for name in ("cudaMalloc", "warpSize", "__shfl_sync")}
        return found

    @remembered
    def is_reached_from_c(self, path: str) -> bool:
        return any(map(self.is_c_source, self.index.roots(path)))

    def is_header(self, path: str) -> bool:
        return language_suffix(path) in HEADER_SUFFIXES

    @remembered
    def may_reach_host_compiler(self, path: str) -> bool:
        """A plain header may also be installed, and read by a consumer's compiler."""
        readers = (each for each in (path, *self.index.roots(path)) if language_suffix(each) != ".cuh")
        return any(self.is_header(each) or not self.is_device_source(each) for each in readers)

    def is_c_source(self, path: str) -> bool:
        return language_suffix(path) == ".c" and not self.is_device_source(path)

    @remembered
    def is_device_source(self, path: str) -> bool:
        """Whether `path` starts a translation unit for the GPU compiler."""
        suffix = language_suffix(path)
        if suffix in (".cu", ".hip"):
            return True
        if not self.index.is_root(path):
            return False
        outlines = self.index.outlines
        if suffix in HEADER_SUFFIXES:
            return "__global__" in outlines[path].names or (suffix == ".cuh" and "__device__" in outlines[path].names)
        # Builds pass such a file to nvcc with `-x cu`.
        return any(outlines[each].needs_gpu_compiler for each in self.index.closure(path))

    @remembered
    def is_cuda(self, path: str) -> bool:
        """False for a file that is already HIP. One that does not show it is as its translation units are."""
        own = self._own_dialects[path]
        return own is Dialect.CUDA if own else not all(map(self._is_hip_unit, self.index.roots(path)))

    @remembered
    def _is_hip_unit(self, root: str) -> bool:
        dialects = set(map(self._own_dialects.get, self.index.closure(root))) - {None}
        return self._own_dialects[root] is Dialect.HIP or dialects == {Dialect.HIP}

    @remembered
    def hardware_width(self, root: str) -> HardwareWidth | None:
        """Why the translation unit of `root` keeps the hardware's warp size, if it does."""
        outlines, closure = self.index.outlines, self.index.closure(root)
        for path in closure:
            for choice in outlines[path].width_choices:
                users = (
                    [path] if choice.name is None else (p for p in closure if choice.name in outlines[p].shared_names)
                )
                for follower in users:
                    return HardwareWidth(path, choice, follower)
        return None

    @remembered
    def _has_kernels(self, root: str) -> bool:
        return any(self.index.outlines[path].depends_on_width for path in self.index.closure(root))

    def served_kernels(self, path: str) -> list[str]:
        """For host code, the translation units whose kernels it may launch."""
        return [] if any(map(self._has_kernels, self.index.roots(path))) else self._kernel_sources(path)

    @per_group
    def _kernel_sources(self, group: list[str]) -> list[str]:
        return [each for each in sorted(group) if self.is_device_source(each) and self._has_kernels(each)]

    @remembered
    def has_logical_warps(self, path: str) -> bool:
        """Host code has the width of the kernels around it, where they agree."""
        if not self.is_cuda(path) or any(map(self.hardware_width, self.index.roots(path))):
            return False
        kernels = self.served_kernels(path)
        return not kernels or not all(map(self.keeps_hardware_width, kernels))

    def keeps_hardware_width(self, root: str) -> bool:
        return not self.is_cuda(root) or bool(self.hardware_width(root))

    @cached_property
    def _own_dialects(self) -> dict[str, Dialect | None]:
        return {path: self._own_dialect(path) for path in self.index.outlines}

    def _own_dialect(self, path: str) -> Dialect | None:
        outline = self.index.outlines[path]
        if language_suffix(path) == ".hip":
            return Dialect.HIP
        # Thrust's headers have the same names on both sides, and warp2wave's own output keeps CUDA's meaning.
        if path in self.ported_files or any(row.hip != row.name for _, row in self.toolkit_headers(path)):
            return Dialect.CUDA
        includes_hip = any(
            h.side is Side.SHARED and h.is_certain and _HIP_HEADER.match(h.item.name) for h in outline.headers
        )
        declared = {each.item.name for each in outline.declarations} | {each.item.name for each in outline.macros}
        names = outline.shared_names - declared
        calls_hip = not names.isdisjoint(self.tables.hip_names)
        rows = [self.tables.names[name] for name in names if name in self.tables.names]
        calls_cuda = any(row.rule == "api-name" and row.hip in self.tables.hip_names for row in rows)
        if calls_cuda and not (includes_hip and calls_hip):
            return Dialect.CUDA
        if includes_hip:
            return Dialect.HIP
        if any(row.rule == WARP_RULE and row.name.endswith("_sync") for row in rows):
            return Dialect.CUDA
        # hipcc includes nothing by itself, so a .cu file is HIP only if some header of its translation unit is.
        is_hip = calls_hip and not declared & self.tables.hip_names and language_suffix(path) != ".cu"
        return Dialect.HIP if is_hip else None
