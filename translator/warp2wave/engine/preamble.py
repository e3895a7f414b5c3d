"""Placing the #include and #define lines that changes need."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.halves import library_may_read_halves
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES
from warp2wave.meaning.tree.project import Project, remembered
from warp2wave.support.headers import (
    BFLOAT16,
    HALF,
    PORTABLE,
    PRELUDE,
    VECTOR_TYPES,
    VECTOR_TYPES_WITH_HALVES,
    include_line,
    names_used_by,
    support_header_name,
    with_dependencies,
)
from warp2wave.syntax.arms import Arm
from warp2wave.syntax.directives import Directive
from warp2wave.syntax.tokens import end_of_trivia

_FIRST = (PRELUDE, VECTOR_TYPES_WITH_HALVES, VECTOR_TYPES)  # these set the scene for every other header
_ORDER = (*_FIRST, HALF, BFLOAT16)  # the last two must precede the libraries that read HIP's
_ON_AMD = "defined(__HIP_PLATFORM_AMD__) || defined(__HIPCC__)"
_NEEDS_NO_HIP = ("target.h", "preferred.h", "portable.h", "host_qualifiers.h", "not_ported.h")


@dataclass
class _Block:
    """The lines that go in at one place."""

    offset: int
    arm: Arm
    settings: list[str] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)
    aliases: dict[str, str] = field(default_factory=dict)


def preamble_edits(unit: Unit, changes: Sequence[Change]) -> list[Edit]:
    return _Planner(unit).plan(changes)


class _Planner:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._file = unit, unit.file
        self._blocks: dict[int, _Block] = {}
        self._is_device_source = unit.project.is_device_source(unit.path)
        self._toolkit_includes = [h.offset for h, row in unit.project.toolkit_headers(unit.path) if h.item.is_include]
        # Where each header is, or will be, included: the offset and the arm.
        self._present: dict[str, list[tuple[int, Arm]]] = {}
        for header in self._file.headers:
            name = support_header_name(header.name) or header.name
            arm = self._file.arms.at(header.start)
            if unit.is_portable and arm.parent and "".join(arm.condition) == _ON_AMD.replace(" ", ""):
                arm = arm.parent  # only AMD needs it
            if header.is_include:
                for each in with_dependencies([name]) or [name]:
                    self._present.setdefault(each, []).append((header.start, arm))
        spelled_out = {name: list(self._present.get(name, ())) for name in (HALF, BFLOAT16)}
        if unit.is_portable:
            self._note_stand_ins()
        elif not self._is_device_source:
            self._note_renamed_headers()
        # In a toolkit header's place, these may come after a library that has read HIP's.
        is_replaced = any(self._present.get(name, []) != places for name, places in spelled_out.items())
        if is_replaced and library_may_read_halves(unit.project, unit.index.closure(unit.path)):
            self._present |= spelled_out

    def _note_renamed_headers(self) -> None:
        for header, row in self._unit.project.toolkit_headers(self._unit.path):
            if header.item.is_include and row.hip and header.side in TRANSLATED_SIDES:
                self._present.setdefault(row.hip, []).append((header.offset, self._file.arms.at(header.offset)))

    def _note_stand_ins(self) -> None:
        """Every support header of a portable tree reads the mapping, and a stand-in reads ROCm's header too."""
        places = [place for name, each in self._present.items() if support_header_name(name) for place in each]
        for header, row in self._unit.project.toolkit_headers(self._unit.path):
            if header.item.is_include and row.hip not in (None, row.name):
                places.append((header.offset, self._file.arms.at(header.offset)))
                for name in with_dependencies([str(row.hip)]) or [str(row.hip)]:
                    self._present.setdefault(name, []).append(places[-1])
        self._present[PORTABLE] = places

    def plan(self, changes: Sequence[Change]) -> list[Edit]:
        arms = self._file.arms
        # Less deeply nested uses first, since what they bring in serves the others too.
        for change in sorted(changes, key=lambda each: (len(arms.at(each.at.start).requirements), each.at.start)):
            for header in filter(None, (change.include, *change.also_includes)):
                self._require(header, change.at.start)
            if change.settings:
                self._top().settings += [line for line in change.settings if line not in self._top().settings]
            if change.aliases:
                self._top().aliases.update(change.aliases)
        if self._is_device_source:
            for header in self._exposed_headers():
                self._require(header, 0)
        return [insert(block.offset, self._text(block)) for block in self._blocks.values()]

    def _require(self, header: str, offset: int) -> None:
        arm = self._file.arms.at(offset)
        first_use = max(offset, self._top_place[0])
        for at, holder in self._present.get(header, ()):
            if holder.requirements <= arm.requirements and (at <= first_use or self._is_in_first_includes(at)):
                return
        is_anywhere = self._is_device_source or header.endswith(_NEEDS_NO_HIP)
        block = self._top() if is_anywhere else self._block(*self._conditional_place(offset, arm))
        block.headers.add(header)
        if self._unit.is_portable and header != PORTABLE and support_header_name(header):
            block.headers.discard(PORTABLE)
            self._present[PORTABLE].append((block.offset, block.arm))
        self._present.setdefault(header, []).append((block.offset, block.arm))

    def _is_in_first_includes(self, offset: int) -> bool:
        return not self._file.code or offset < self._file.code[0].start

    def _conditional_place(self, offset: int, arm: Arm) -> tuple[int, Arm]:
        """Under the use's own conditions where it can be, since a build without the use may lack the header."""
        file = self._file
        places = []
        for at in self._toolkit_includes:
            holder = file.arms.at(at)
            if at <= offset and holder.requirements <= arm.requirements and self._unit.is_at_file_scope(at):
                places.append((file.source.line_start(file.directive_at(at).start), holder))
        places += (
            (self._after(outer.start), outer)
            for outer in arm.lineage()
            if outer.requirements
            and not outer.is_guard
            and outer.start <= offset
            and self._unit.is_at_file_scope(outer.start)
        )
        return max(places, key=lambda place: len(place[1].requirements), default=self._top_place)

    def _top(self) -> _Block:
        return self._block(*self._top_place)

    def _block(self, offset: int, arm: Arm) -> _Block:
        return self._blocks.setdefault(offset, _Block(offset, arm))

    @cached_property
    def _top_place(self) -> tuple[int, Arm]:
        """After the opening comments, `#pragma once`, an include guard and an earlier run's first lines."""
        file = self._file
        code_start = file.code[0].start if file.code else len(file.source.text)
        first = next((d.start for d in file.directives if not self._opens_file(d)), code_start)
        first = min(first, code_start)
        opening = [directive for directive in file.directives if directive.start < first]
        offset = self._before(first) if first < code_start or not opening else self._after(opening[-1].end)
        return offset, file.arms.at(opening[-1].end) if opening else file.arms.whole_file

    def _opens_file(self, directive: Directive) -> bool:
        if (directive.keyword, directive.subject.text) == ("pragma", "once"):
            return True
        if directive.keyword == "include" and support_header_name(directive.subject.text.strip('"')) in _FIRST:
            return True
        directives, arm = self._file.directives, self._file.arms.at(directive.start)
        guards_all = arm.is_guard and arm.end >= max(
            directives[-1].start, self._file.code[-1].start if self._file.code else 0
        )
        if not guards_all or arm.directive is None:
            return False
        return directive is arm.directive or directives[directives.index(directive) - 1] is arm.directive

    def _before(self, offset: int) -> int:
        """The start of the line at `offset`. A comment that documents a declaration stays with it."""
        source, is_code = self._file.source, bool(self._file.code) and offset == self._file.code[0].start
        start = source.line_start(offset)
        if source.text[start:offset].strip():  # the end of a comment shares the line
            return source.start
        while is_code and start > source.start:
            above = source.line_start(start - 1)
            line = source.text[above:start].strip()
            if not line:
                break
            if not line.startswith("//") or "*/" in line:
                return source.line_start(offset)
            start = above
        return source.line_start(offset) if start == source.start else start

    def _after(self, offset: int) -> int:
        """The start of the line after the directive that ends at `offset`, past any comment that trails it."""
        return self._file.source.next_line(end_of_trivia(self._file.source, offset))

    def _exposed_headers(self) -> set[str]:
        """Support headers that an included file would read inside a namespace, or under the project's macros."""
        project, index, path = self._unit.project, self._unit.index, self._unit.path
        closure = index.closure(path).keys() if self._unit.has_logical_warps else set()
        nesting = closure & project.files_where(_Planner, attrgetter("nested_headers"))
        nested = {target for p in nesting for at, target in index.includes(p) if at in index.outlines[p].nested_headers}
        nested = nested.union(*(_included_in_macro_block(project, each) for each in closure))

        def needed_by(paths: Set[str]) -> set[str]:
            own = _replaced_includes(project, path) if path in paths else set()
            return own.union(*(_needed_headers(project, each) for each in paths if each != path))

        clashing = {header for header in needed_by(closure) if not closure.isdisjoint(_clashing_files(project, header))}
        return needed_by(nested) | clashing

    def _text(self, block: _Block) -> str:
        source = self._file.source
        headers = sorted(block.headers, key=lambda name: (_ORDER.index(name) if name in _ORDER else len(_ORDER), name))
        lines = [*block.settings, *(include_line(header, self._unit.path) for header in headers)]
        if self._unit.is_portable:
            lines = _rocm_lines_guarded(lines)
        if block.aliases:
            lines.append("// Macros form these names by token pasting.")
            lines += (f"#define {name} {target}" for name, target in sorted(block.aliases.items()))
        following = source.text[block.offset : source.line_end(block.offset)].strip()
        if following and not following.startswith("#"):
            lines.append("")
        needs_line_end = block.offset > source.start and source.text[block.offset - 1] not in "\r\n"
        return source.newline * needs_line_end + "".join(line + source.newline for line in lines)


@remembered
def _included_in_macro_block(project: Project, path: str) -> set[str]:
    """With all that those include in turn."""
    index = project.index
    if index.outlines[path].outer_names.isdisjoint(project.block_macros):
        return set()
    model = Model(project, path)
    return {
        each for at, target in index.includes(path) if not model.is_at_file_scope(at) for each in index.closure(target)
    }


def _of_support(headers: Iterable[str | None]) -> set[str]:
    return {name for name in headers if name and support_header_name(name) and not name.endswith(_NEEDS_NO_HIP)}


def _replaced_includes(project: Project, path: str) -> set[str]:
    return _of_support(row.hip for _, row in project.toolkit_headers(path))


@remembered
def _needed_headers(project: Project, path: str) -> set[str]:
    rows = (project.tables.names[name] for name in project.index.outlines[path].names if name in project.tables.names)
    return _replaced_includes(project, path) | _of_support(
        r.include for r in rows if not (r.by_arity or r.is_common_word)
    )


@remembered
def _clashing_files(project: Project, header: str) -> frozenset[str]:
    """Those that define a macro which would change the support header."""
    names = names_used_by(header) - project.tables.names.keys()
    return project.files_where((__name__, header), lambda outline: any(m.item.name in names for m in outline.macros))


def _rocm_lines_guarded(lines: list[str]) -> list[str]:
    """A setting, and a header that is not ours or the standard library's, are for AMD alone."""
    guarded: list[str] = []
    for is_rocms, group in groupby(lines, lambda line: not re.fullmatch(r'#include (?:".+"|<[^/]+>)', line)):
        run = list(group)
        guarded += [f"#if {_ON_AMD}", *run, "#endif"] if is_rocms else run
    return guarded
