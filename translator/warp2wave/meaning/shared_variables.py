"""The `__shared__` variables in view: the names of the dynamic ones, and the sizes of the static ones."""

from collections.abc import Iterator
from functools import cached_property, partial
from math import prod
from typing import NamedTuple

from warp2wave.core.graphs import reachable
from warp2wave.meaning.frames import frames_in
from warp2wave.meaning.kernel_heads import kernels_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import (
    before_template_arguments,
    closing,
    depths,
    enclosing,
    enclosing_brace,
    inside_of,
    last_before,
    statement_start,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES, size_of
from warp2wave.syntax.expansion import ExpansionLimitError, Piece, variants
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.shared_declarations import STORAGE, SharedDeclarator, SharedStatement, bounds_of, read_statement
from warp2wave.syntax.tokens import Token, is_name
from warp2wave.syntax.variables import BEFORE_EXPRESSION, DECORATIONS, declared_type

SHARED = frozenset({"__shared__"})

_LOGIC = frozenset({"&&", "||", "?"})


class Size(NamedTuple):
    least: int = 0
    is_exact: bool = True


class Dynamic(NamedTuple):
    name: str
    path: str
    is_global: bool
    is_in_kernel: bool


def shared_variables(model: Model) -> "SharedVariables":
    return model.remember(SharedVariables, lambda: SharedVariables(model))


class SharedVariables:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._macros = sorted(model.project.standing_for(SHARED, in_blocks=True) & model.file.names.keys())

    @cached_property
    def marks(self) -> set[str]:
        """`__shared__`, and the macros that give it and no more than other words of storage."""
        given = {name: self._model.words_of(self._model.file.names[name][:1]) - {name} for name in self._macros}
        return {name for name in self._macros if STORAGE.issuperset(given[name])}

    @cached_property
    def statements(self) -> list[SharedStatement]:
        """The declarations that are written out in the code."""
        marks = (mark for mark in self._model.tokens(*self.marks) if mark.run is self._model.file.code)
        return list(filter(None, (read_statement(*each, self.marks) for each in filter(None, map(bounds_of, marks)))))

    def static_in(self, function: Function) -> list[SharedStatement]:
        inside = (each for each in self.statements if function.body.start < each.first.start < function.last.start)
        return [each for each in inside if "extern" not in self._model.words_of(each.first.through(each.end))]

    def size(self, statement: SharedStatement, declarator: SharedDeclarator) -> Size:
        """In the largest instance that is named."""
        frames, kind = frames_in(self._model), statement.type[-1]
        element = 8 if declarator.before else frames.size_of_type(kind[0].text)
        openers = (each for each in declarator.extents if each.text == "[" and enclosing(each).text != "[")
        extents = [frames.value(inside_of(each)) for each in openers]
        return Size((element or 1) * prod(each or 1 for each in extents), bool(element) and None not in extents)

    def static_size(self, kernel: Function) -> Size:
        """With that of every function which it may call."""
        model, leads = self._model, self._model.reach.leading_to(SHARED).names

        def callees(caller: Definition) -> Iterator[Definition]:
            names = model.words_of(caller.function.body.through(caller.function.last)) & leads
            found = (d for name in names if not model.visible.is_common(name) for d in model.visible.definitions(name))
            return (each for each in found if not model.is_kernel(each.function))

        sizes = list[Size]()
        for path, function in reachable([Definition(model.path, kernel)], callees):
            own = shared_variables(model.of_file(path))
            sizes += (own.size(each, variable) for each in own.static_in(function) for variable in each.declarators)
        return Size(sum(each.least for each in sizes), all(each.is_exact for each in sizes))

    @cached_property
    def dynamic(self) -> list[tuple[str, Token]]:
        """The name of each `extern` variable, with the token that declares it: itself, or the use of a macro.

        The name is empty where the declaration cannot be read.
        """
        model, found = self._model, list[tuple[str, Token]]()
        for mark in (each for each in self.built(*self._macros) if each.run is model.file.code):
            is_call = mark.text not in self.marks and mark.next.text == "("
            last = last_before(mark, frozenset(";")) if not is_call else closing(mark.next)
            for pieces in self.expansions(statement_start(mark).through(last or mark)):
                texts = [piece.text for piece in pieces]
                names = [(texts[at], pieces[at].place) for at in extern_names(texts)]
                found += names or [("", mark)] * (mark.text in self.marks and {"extern", *SHARED} <= set(texts))
        return list(dict.fromkeys(found))

    def expansions(self, tokens: list[Token]) -> list[list[Piece]]:
        """With each definition that a macro may have."""
        try:
            return [each.result for each in variants(tokens, partial(self._model.index.live_macros, self._model.path))]
        except ExpansionLimitError:
            raise TooLargeError("a macro's expansion is too large") from None

    @cached_property
    def is_fragment(self) -> bool:
        """Whether the file is included within a function, and so may use any of its variables."""
        model = self._model

        def find() -> set[str]:
            index, paths = model.index, model.index.compiled_with(model.path)
            nested = (
                (path, *each) for path in paths if index.outlines[path].nested_headers for each in index.includes(path)
            )
            inner = (target for path, at, target in nested if model.project.read(path).function_at(at))
            return {each for target in inner for each in index.closure(target)}

        return model.path in model.project.remember((__name__, *model.index.roots(model.path)), find)

    def built(self, *names: str) -> list[Token]:
        return [
            token for token in self._model.file.occurrences(names) if self._model.file.side(token) is not Side.NVIDIA
        ]

    def dynamic_in_view(self) -> list[Dynamic]:
        """Of all that is compiled with this file. Thousands of files may ask, so each is read once."""
        model, project = self._model, self._model.project

        def declared_in(path: str) -> list[Dynamic]:
            own = model.of_file(path)
            kernels = {kernel.function for kernel in kernels_in(own)}
            found = ((name, own.file.function_of(at)) for name, at in shared_variables(own).dynamic)
            is_fragment = shared_variables(own).is_fragment
            return [Dynamic(name, path, is_fragment or not held, held in kernels) for name, held in found]

        marks = project.standing_for(SHARED, in_blocks=True)
        paths = project.files_where(Dynamic, lambda outline: not marks.isdisjoint(outline.names | outline.other_names))
        near = sorted(paths & model.index.compiled_with(model.path))
        return [each for path in near for each in project.remember((Dynamic, path), partial(declared_in, path))]

    def means(self, use: Token, declarator: Token) -> bool:
        """Of a name in the declarator's scope, whether it is an operand that no later declaration hides."""
        nearest = self._model.variables.declarator(use) if use.previous.text != "::" else None
        is_hidden = nearest and nearest.start > declarator.start and self.is_declared(nearest)
        # An earlier translation's name for an object, whose uses have been wrapped.
        is_renamed = use.text == f"{use.previous.previous.text}_storage" and use.previous.text == "="
        return is_operand(use) and not self.is_declared(use) and not is_hidden and not is_renamed

    def uses_in_macros(self, name: str) -> Iterator[Token]:
        """Those that device code can expand, unless the macro has a parameter or another variable of that name."""
        model = self._model
        for use in self.built(name):
            macro = model.file.macro_of(use)
            if not macro or name in (macro.parameters or ()) or not is_operand(use) or self.is_declared(use):
                continue
            earlier = (each for each in use.preceding() if each.text == name and self.is_declared(each))
            is_own = any(self.marks.isdisjoint(words(statement_start(each).through(each))) for each in earlier)
            if not is_own and any(_may_be_on_device(*site) for site in model.sites(use)):
                yield use

    def is_declared(self, name: Token) -> bool:
        """For certain, which `a * name[i]` and `a>name[i]` are not."""
        model, before, macro = self._model, name.previous, self._model.file.macro_of(name)
        while before.text in DECORATIONS:
            if before.is_name:
                return True
            before = before.previous
        if before.text == ",":
            return name.next.text in "=;" and enclosing(name).text in ("{", "") and bool(declared_type(name))
        if before.text in (">", ">>"):
            template = before_template_arguments(before)
            is_variable = template.previous.text == "." or model.variables.is_run_time(template)
            return template is not before and not is_variable and _LOGIC.isdisjoint(words(template.through(before)))
        if not before.is_name or before.text in BEFORE_EXPRESSION or (macro and before.previous.text == "define"):
            return False
        if before is name.previous:
            return not (before.text in model.index.macros and name.next.text == "[" and name.next.next.text != "]")
        function = model.file.function_of(name)
        is_type = before.text in BUILTIN_TYPES or size_of(before.text) or model.visible.names_type(before.text)
        # A product is never assigned to.
        return bool(is_type or name.next.text == "=" or (function and enclosing(name) is function.parameters))


def _may_be_on_device(model: Model, site: Token) -> bool:
    function = model.file.function_of(site)
    if not function or function.name.text in model.index.macros:  # a macro gives its head
        return True
    return model.may_run_on_device(function) or bool(model.in_device_code(site))


def extern_names(texts: list[str]) -> Iterator[int]:
    """The places of the names that `extern __shared__` declarations among the words declare."""
    for mark in (at for at, word in enumerate(texts) if word == "__shared__"):
        start = max((at for at in range(mark) if texts[at] in (";", "{", "}")), default=-1) + 1
        statement = [*texts[start:], ";"]
        statement = statement[: statement.index(";") + 1]
        nesting = list(depths(statement, {"(": 1, "[": 1, "<": 1, ")": -1, "]": -1, ">": -1, ">>": -2}))
        for at, word in enumerate(statement[:-1] if "extern" in statement else ()):
            if is_name(word) and nesting[at] <= 0 and statement[at + 1] in ("[", ",", ";"):
                yield start + at


def is_operand(name: Token) -> bool:
    is_declaring = name.next.text == "[" and name.next.next.text == "]"
    is_declaring |= name.next.text in ("(", "::", "{")  # or a function's or a member's name
    return name.previous.text not in (".", "->", "#", "##", "define") and name.next.text != "##" and not is_declaring


def is_in_scope(declaration: Token, use: Token) -> bool:
    return use.start < closing(enclosing_brace(declaration)).start
