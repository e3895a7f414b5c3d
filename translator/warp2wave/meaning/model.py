"""The Model: what one file means, with the files around it in view.

Tokens list the uses, since libclang's silence proves nothing. What a use means is libclang's to say wherever the
spelling leaves a choice. Where it cannot, the answer is `Unknown`.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, Self

from warp2wave.core.edits import Span
from warp2wave.core.findings import rule_name
from warp2wave.core.graphs import reachable
from warp2wave.core.outcomes import warning
from warp2wave.core.tables import Row
from warp2wave.meaning.clang.places import Place
from warp2wave.meaning.clang.questions import Clang
from warp2wave.meaning.constants import value_of
from warp2wave.meaning.device_code import DeviceCode
from warp2wave.meaning.names.members import Member, find_members
from warp2wave.meaning.names.ownership import Owner, Resolver
from warp2wave.meaning.names.pasting import Pasting, study_pasting
from warp2wave.meaning.reach import Reach
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES
from warp2wave.meaning.tree.project import DEVICE_QUALIFIERS, HardwareWidth, Project, Result
from warp2wave.meaning.tree.unused import unused_in
from warp2wave.meaning.unknown import TooLargeError, Type, Unknown
from warp2wave.meaning.visible import Definition, Visible
from warp2wave.support.headers import PICK
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import closing, inside_of
from warp2wave.syntax.classes import DerivedType
from warp2wave.syntax.expansion import Expansion, ExpansionLimitError, Piece
from warp2wave.syntax.expressions import tokens_until
from warp2wave.syntax.functions import ACCESS, Function
from warp2wave.syntax.parts import VIRTUAL, FilePart
from warp2wave.syntax.templates import Templates
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import Variables, is_constant

ORIGINAL = "W2W_ORIGINAL"  # the macro around code that only NVIDIA's compiler reads
_SETTLED = (PICK, ORIGINAL, *(f"W2W_MISSING_{kind}" for kind in ("TYPE", "ENUM", "VALUE", "CALL")))
_BEFORE_BASE = ACCESS | {"virtual"}


class Use(NamedTuple):
    """A token that means a name of the CUDA toolkit."""

    token: Token
    row: Row
    is_doubtful: bool = False


class Model:
    def __init__(self, project: Project, path: str, includer: str | None = None) -> None:
        self.project, self.path = project, path
        self.includer = includer or project.index.roots(path)[0]  # whose declarations a header sees too
        self.file = project.read(path)
        self.source, self.tables, self.index = self.file.source, project.tables, project.index
        self.is_portable = project.tree.settings.portable
        self.is_of_library = path in project.library_files
        self.visible = Visible(project, path, self.includer, lambda: self.pasting.results)
        self.reach = Reach(project, path, self.visible)
        # Without the ways through a library of headers, which no walk can follow.
        self.near_reach = Reach(project, path, self.visible, is_near=True) if project.library_files else self.reach
        self.variables = Variables(self.file)
        self.templates = Templates(self.file)
        self.clang = Clang(project, path)
        self.resolver = Resolver(
            project, path, self.file, lambda token: self.clang.ask("is_projects", self.place(token))
        )
        self._memory: dict[Hashable, Any] = {}
        self._family: dict[str, Model] = {path: self}
        project.short_lived += [self, self.visible, self.reach, self.near_reach, self.variables, self.templates]

    def of_file(self, path: str) -> "Model":
        """All that are reached from one share them, so that a search which goes round files meets its own marks."""
        if path not in self._family:
            self._family[path] = Model(self.project, path)
            self._family[path]._family = self._family
        return self._family[path]

    def seen_from(self, includer: str) -> Self:
        view = type(self)(self.project, self.path, includer)
        view._family = self._family
        return view

    @property
    def is_other_view(self) -> bool:
        return self.includer != self.index.roots(self.path)[0]

    def place(self, token: Token, name: str | None = None) -> Place:
        """Of a token of this file, whatever instance of a template is meant."""
        return Place(self.path, token.start, name or token.text)

    def constant(self, expression: Sequence[Token]) -> int | Unknown:
        """The value of an integer expression of this file, with its macros as they are used there."""
        value = value_of(self.project, self.path, expression, self._named_constant)
        return Unknown() if value is None else value

    def expanded(self, tokens: Sequence[Token]) -> list[Piece]:
        """With the macros that are in no doubt."""
        try:
            return Expansion(tokens, self.visible.macro).result
        except ExpansionLimitError:
            raise TooLargeError("a macro's expansion is too large") from None

    def _named_constant(self, token: Token, name: str) -> int | Unknown:
        if name == "warpSize" and self.has_logical_warps and name not in self.index.declarations:
            return 32
        if token.previous.text in (".", "->") or name not in self.visible.compile_time_names:
            return Unknown()
        if token.text == name and self.variables.is_run_time(token):  # as most are, which spares libclang a parse
            return Unknown()
        value = self.constant_at(self.place(token, name)) if token.run is self.file.code else Unknown()
        return value if isinstance(value, int) else self._written_value(token, name)

    def _written_value(self, use: Token, name: str) -> int | Unknown:
        """For where libclang does not look: a macro's body, another arm, or a file that is too large."""
        declarator = (use.text == name and self.variables.declarator(use)) or self.visible.declarator(name)
        if declarator.next.text not in ("=", "{") or not is_constant(declarator):
            return Unknown()
        value = value_of(self.project, self.path, tokens_until(declarator.next.next, frozenset(";,")), lambda *_: None)
        return Unknown() if value is None else value

    def words_of(self, tokens: Iterable[Token]) -> set[str]:
        """Their texts, and those of each macro that they can lead to. A header may have been missed on the way."""
        texts = {token.text for token in tokens}

        def bodies(word: str) -> Iterator[str]:
            macros = self.index.macros.get(word, ()) if word in texts else self.index.macros_seen_by(self.path, word)
            return (each for macro in macros for each in macro.item.body)

        return reachable(texts, bodies)

    def may_hide_comma(self, tokens: Iterable[Token]) -> bool:
        return not {",", "__VA_ARGS__"}.isdisjoint(self.words_of(token for token in tokens if token.is_name))

    @cached_property
    def names_in_view(self) -> set[str]:
        """Those of all the files that are compiled with this one."""
        return set[str]().union(*(self.index.outlines[path].names for path in self.index.compiled_with(self.path)))

    def constant_at(self, place: Place) -> int | Unknown:
        """Of an enumerator, a constant variable, a call of a `constexpr` function or a `sizeof`."""
        may_be_constant = place.name == "sizeof" or place.name in self.visible.compile_time_names
        is_of_includer = place.name not in self.visible.own_compile_time_names and place.name != "sizeof"
        value = self._clang(is_of_includer).ask("constant", place) if may_be_constant else None
        return Unknown() if value is None else int(value)

    def type_at(self, place: Place) -> Type | Unknown:
        """Of a variable, or the type that a name stands for."""
        return self.clang.ask("type_of", place) or Unknown()

    def callees(self, place: Place, candidates: Sequence[Definition]) -> list[Definition] | Unknown:
        """Those of the project's functions that the call, the operator or the declaration at `place` runs."""
        heads = (
            each.function.first.run.texts[each.function.first.index : each.function.body.index] for each in candidates
        )
        is_virtual = not all(map(VIRTUAL.isdisjoint, heads))
        clang = self._clang(any(each.path not in self.index.closure(self.path) for each in candidates))
        targets = None if is_virtual else clang.ask("callees", place)
        if targets is None:
            return Unknown()
        return [each for each in candidates if (clang.name_of(each.path), each.function.name.start) in targets]

    def _clang(self, needs_includer: bool) -> Clang:
        """A header may lean on what is declared before it is included."""
        return self.of_file(self.includer).clang if needs_includer else self.clang

    def give_up(self, at: Span, reason: str, outcome: str = "this code is not fully checked") -> None:
        problem = warning(at, f"{reason}, so {outcome}", "build and run it with `warp2wave verify`")
        self.project.shortfalls.append((self.path, "analysis-limit", problem))

    @cached_property
    def is_cuda(self) -> bool:
        """False for a file that is already HIP."""
        return self.project.is_cuda(self.path)

    @cached_property
    def hardware_width(self) -> HardwareWidth | None:
        """The project's own choice of the hardware's warp size, if a translation unit with this file makes one."""
        return next(filter(None, map(self.project.hardware_width, self.index.roots(self.path))), None)

    @cached_property
    def has_logical_warps(self) -> bool:
        return self.project.has_logical_warps(self.path)

    @cached_property
    def is_in_port(self) -> bool:
        """Whether it is compiled with a file that warp2wave wrote."""
        return not self.project.ported_files.isdisjoint(self.index.compiled_with(self.path))

    @property
    def has_separable_code(self) -> bool:
        """Whether a translation unit with this file is built as relocatable device code."""
        return any(map(self.project.build.is_separable, self.index.roots(self.path)))

    @cached_property
    def includes_hip(self) -> bool:
        """Whether the file is meant for hipcc as it stands, and was not written by warp2wave."""
        if self.is_in_port:
            return False

        def includes(path: str) -> bool:
            headers = (each for each in self.index.outlines[path].headers if each.side is Side.SHARED)
            return any(each.is_certain and each.item.name.startswith("hip/") for each in headers)

        return not self.is_cuda or includes(self.path) or all(map(includes, self.index.roots(self.path)))

    @property
    def is_written_for_hip(self) -> bool:
        """Whether its warps have the hardware's width, as it stands."""
        return self.includes_hip or not self.has_logical_warps

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """For what several rules need of this file."""
        if key not in self._memory:
            self._memory[key] = compute()
        result: Result = self._memory[key]
        return result

    @cached_property
    def pasting(self) -> Pasting:
        return study_pasting(self.project, self.path, self.file)

    def is_at_file_scope(self, offset: int) -> bool:
        """Outside every class and namespace, also those that macros open."""
        macros = self.project.block_macros
        uses = (use for use in self.file.occurrences(macros.keys() & self.file.names.keys()) if use.start < offset)
        outer = (use for use in uses if use.run is self.file.code and self.file.is_at_file_scope(use.previous.end))
        return sum(macros[use.text] for use in outer) <= 0 and self.file.is_at_file_scope(offset)

    def includes_within(self, function: Function) -> bool:
        """Whether a part of its body is in another file."""
        inclusions = self.index.outlines[self.path].inclusions
        return any(function.body.start < start < function.last.start for start, _, _ in inclusions)

    def is_translated(self, token: Token) -> bool:
        """False in an arm that is written for one vendor."""
        arm = self.file.arms.at(token.start)
        opens_nvidia_arm = arm.side is Side.NVIDIA and not arm.is_ignored
        return self.file.side(token) in TRANSLATED_SIDES and not opens_nvidia_arm and token.start not in self._picked

    def is_left_out_of_library(self, at: Span) -> bool:
        """Most of a library of headers is in arms for other GPUs, which are not worth a costly rule's time."""
        return self.is_of_library and self.file.arms.at(at.start).is_dead

    @cached_property
    def _picked(self) -> set[int]:
        """Where the tokens start that an earlier translation has spelled for each vendor."""
        calls = (name for name in self.file.occurrences(_SETTLED) if name.next.text == "(")
        return {token.start for name in calls for token in inside_of(name.next)}

    def tokens(self, *names: str) -> list[Token]:
        """The translated tokens with one of these spellings."""
        return list(filter(self.is_translated, self.file.occurrences(names)))

    def uses(self, rule_module: str | None = None) -> list[Use]:
        """The uses of toolkit names; given a rule's `__name__`, those whose rows name that rule."""
        return [use for use in self._uses if rule_module is None or use.row.rule == rule_name(rule_module)]

    @cached_property
    def member_uses(self) -> list[Member]:
        """The uses of names in a library's namespace that have a row, each with the spelling that suits this file."""
        found = find_members(self.project, self.path, self.file, self.resolver)
        uses = (replace(use, row=self._suited(use.row)) for use in found if self.is_translated(use.token))
        # A file that is already HIP has its own `cub` and `cuda`.
        return [use for use in uses if self.is_cuda or "::" not in str(use.row.hip)]

    def _suited(self, row: Row) -> Row:
        if row.hardware_width is not None and not self.has_logical_warps:
            return row._replace(hip=row.hardware_width or None, include=None)
        if row.beside_thrust and "Thrust" in self.project.libraries(self.path):
            return row._replace(hip=row.beside_thrust, include="thrust/tuple.h")
        return row

    def classes(self, name: str) -> list[DerivedType]:
        """The aliases, and the classes with bases, that are in view under that name."""
        outlines = (self.index.outlines[path] for path in self.index.naming(self.visible.paths, name))
        return [each for outline in outlines for each in outline.derived_types if each.name == name]

    def with_bases(self, names: Iterable[str]) -> set[str]:
        """And all that they derive from, or stand for."""
        return reachable(names, lambda name: (base for each in self.classes(name) for base in each.bases))

    def dependent_bases(self, token: Token) -> frozenset[str]:
        """Of the class template whose member function holds the token."""
        function = self.file.function_of(token)
        owners = (
            self.remember((DerivedType, function.owner), lambda: self.classes(function.owner or "")) if function else ()
        )
        bases = (base for each in owners if each.is_template and each.span[1] for base in each.bases)
        return frozenset(bases) - _BEFORE_BASE

    def marks_device_code(self, specifiers: list[Token]) -> bool:
        return self._has_qualifier(specifiers, DEVICE_QUALIFIERS)

    def is_device_function(self, function: Function) -> bool:
        return self.remember((DEVICE_QUALIFIERS, function), lambda: self.marks_device_code(function.specifiers))

    def may_run_on_device(self, function: Function) -> bool:
        return self.remember(function, lambda: any(self.visible.may_mark_device(t.text) for t in function.specifiers))

    def is_host_function(self, function: Function) -> bool:
        return not self.is_device_function(function) or self._has_qualifier(function.specifiers, {"__host__"})

    def is_kernel(self, function: Function) -> bool:
        return self._has_qualifier(function.specifiers, {"__global__"})

    def in_device_code(self, token: Token) -> bool | None:
        """None in a macro's body, which can be used on either side."""
        if token.run is not self.file.code:
            return None
        function = self.file.function_at(token.start)
        if function is None:
            return False
        if self.is_device_function(function):
            return True
        markers = self._lambda_marks.get(function, ())
        return any(marker.start < token.start < self._lambda_end(marker) for marker in markers)

    @cached_property
    def _lambda_marks(self) -> dict[Function | None, list[Token]]:
        marks = (token for token in self.file.names.get("__device__", ()) if token.previous.text == "]")
        return {key: list(run) for key, run in groupby(marks, lambda token: self.file.function_at(token.start))}

    @cached_property
    def device_code(self) -> DeviceCode:
        return DeviceCode(self)

    def holder_of(self, token: Token) -> str | None:
        """The name of the macro or `constexpr` function that holds it."""
        if token.run is not self.file.code:
            return macro.name if (macro := self.file.macro_of(token)) else None
        function = self.file.function_at(token.start)
        is_helper = function and any("constexpr" in word.text.lower() for word in function.specifiers)
        return function.name.text if function and is_helper else None

    def uses_of_holder(self, token: Token) -> "Iterator[tuple[Model, Token]]":
        """The token, then each use of what holds it, and so on outwards."""
        seen, pending = set[str](), deque([(self, token)])
        yield self, token
        while pending:
            model, use = pending.popleft()
            if (name := model.holder_of(use)) and name not in seen:
                seen.add(name)
                is_macro = use.run is not model.file.code
                for user, use in self.uses_in_view(name, model.path):
                    if not (is_macro and user.precedes_macro(use)):
                        yield user, use
                        pending.append((user, use))

    def precedes_macro(self, word: Token) -> bool:
        """Whether it is code, and a macro of its name is defined only further down in the file."""
        macros = self.index.macros.get(word.text, ())
        is_earlier = all(each.path == self.path and each.offset > word.start for each in macros)
        return bool(macros) and is_earlier and word.run is self.file.code

    def sites(self, token: Token) -> "list[tuple[Model, Token]]":
        """Where in the code it takes effect: at itself, or wherever the macro that holds it is used."""
        if token.run is self.file.code:
            return [(self, token)]
        return [(user, use) for user, use in self.uses_of_holder(token) if use.run is user.file.code]

    def uses_in_view(self, name: str, path: str | None = None) -> "Iterator[tuple[Model, Token]]":
        """In all that is compiled with this file, or with `path`."""
        paths = sorted(self.index.naming(self.index.compiled_with(path or self.path), name))
        return ((user, use) for user in map(self.of_file, paths) for use in user.tokens(name))

    def part_at(self, at: Span) -> FilePart | None:
        """The innermost function, class, declaration or macro there."""
        parts = self.index.outlines[self.path].parts
        before = range(bisect_right(parts, at.start, key=attrgetter("start")) - 1, -1, -1)
        return next((parts[each] for each in before if at.start < parts[each].end), None)

    def unused_part(self, at: Span) -> FilePart | None:
        """The part there, if no kernel and no program reaches it."""
        part = self.part_at(at)
        return part if part and part.start in unused_in(self.project, self.path).parts else None

    def _lambda_end(self, marker: Token) -> int:
        body = next((token for token in marker.following() if token.text == "{"), marker)
        return closing(body).end

    def _has_qualifier(self, specifiers: list[Token], qualifiers: Set[str]) -> bool:
        """A macro that ends in `;` is a declaration of its own, which only stands before the function."""
        marks = self.project.standing_for(frozenset(qualifiers)).intersection(token.text for token in specifiers)
        bodies = ([each.item.body for each in self.index.macros.get(mark, ())] for mark in marks)
        return any(not found or any(";" not in body[-1:] for body in found) for found in bodies)

    @cached_property
    def _uses(self) -> list[Use]:
        uses = []
        moved = {token.start for use in self.member_uses if "::" in str(use.row.hip) for token in use.qualifiers}
        for token in self.tokens(*self.tables.names.keys() & self.file.names.keys()):
            row = self.tables.names[token.text]
            if token.start in moved:  # see library-member
                continue
            if "##" in (token.previous.text, token.next.text) or not self._is_plausible(token, row):
                continue
            owner = self.resolver.owner(token, row)
            if owner is not Owner.PROJECT and token.start not in self.pasting.frozen:
                uses.append(Use(token, row, owner is Owner.DOUBTFUL))
        return uses

    def _is_plausible(self, token: Token, row: Row) -> bool:
        """A short or everyday word is the toolkit's only where it is used as the toolkit's would be."""
        if row.kind == "namespaces":
            return token.next.text == "::" or token.previous.text == "namespace" or _is_aliased(token)
        if row.only_beside:
            return any(map(re.compile(row.only_beside).match, self.file.names))
        if not row.is_common_word:
            return True
        if row.kind == "functions":
            return token.next.text == "(" and bool(self.in_device_code(token))
        if token.text.startswith(("texture", "surface")) and not self.is_cuda:  # HIP has its own
            return False
        is_template = token.text in ("texture", "surface")
        return row.library in self.project.libraries(self.path) and (not is_template or token.next.text == "<")


def _is_aliased(token: Token) -> bool:
    """Whether the token is the right side of `namespace x = name;` or `using namespace ::name;`."""
    before = token.previous.previous if token.previous.text == "::" else token.previous
    return before.text == "namespace" or (before.text == "=" and before.previous.previous.text == "namespace")
