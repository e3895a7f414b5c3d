"""Each place where a file may use dynamic shared memory. One that cannot be wrapped is listed too."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from warp2wave.meaning.model import Model
from warp2wave.meaning.shared_variables import extern_names, is_in_scope, is_operand, shared_variables
from warp2wave.syntax.brackets import closing, enclosing, inside_of, statement_start
from warp2wave.syntax.expansion import Piece
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import class_name
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import BEFORE_EXPRESSION

_WRAPPERS = ("W2W_SHARED", "shared")
_UNEVALUATED = frozenset({"sizeof", "alignof", "decltype", "typeof", "__typeof__"})
_BEFORE_DECLARATOR = ("*", "&", "&&", ">", ">>", "...")


class DynamicUse(NamedTuple):
    first: Token
    last: Token
    obstacle: str = ""  # why no call can stand around it

    @property
    def is_wrapped(self) -> bool:
        return self.first.previous.text == "(" and self.first.previous.previous.text in _WRAPPERS


def dynamic_uses(model: Model) -> list[DynamicUse]:
    """It lists too much, never too little: a name in doubt counts."""
    return list(dict.fromkeys(_finder(model).all()))


def _finder(model: Model) -> "_Finder":
    return model.remember(_Finder, lambda: _Finder(model))


class _Finder:
    def __init__(self, model: Model) -> None:
        self._model, self._variables = model, shared_variables(model)
        in_view = self._variables.dynamic_in_view()
        self._names = {each.name for each in in_view}
        self._outer = {each.name for each in in_view if each.is_global}
        self._declaring = {token for _, token in self._variables.dynamic}

    def all(self) -> Iterator[DynamicUse]:
        model, variables = self._model, self._variables
        for name in variables.built(*self._names):
            if name not in self._declaring and name.run is model.file.code:
                yield from self._written(name)
        yield from (DynamicUse(use, use) for name in sorted(self._names) for use in variables.uses_in_macros(name))
        yield from self._made_up
        yield from self._pasted()
        yield from (
            DynamicUse(each, each, "its name cannot be read here") for name, each in variables.dynamic if not name
        )

    def _written(self, name: Token) -> Iterator[DynamicUse]:
        variables, function, first = self._variables, self._model.file.function_of(name), _with_qualifiers(name)
        if first.previous.text == "using":
            return
        own = [at for text, at in variables.dynamic if text == name.text and at.start < name.start]
        if variables.is_fragment:
            yield from [DynamicUse(first, name)] * variables.means(name, (own or [name.run[0]])[-1])
        elif function and name.start > closing(function.parameters).start:
            visible = [at for at in own if self._model.file.function_of(at) is function and is_in_scope(at, name)]
            if (visible or name.text in self._outer) and variables.means(name, (visible or [function.first])[-1]):
                yield DynamicUse(first, name)
        elif is_operand(name) and not variables.is_declared(name) and self._is_visible(name):
            yield from _outside_functions(first, name)

    def _is_visible(self, name: Token) -> bool:
        """Outside every function, where a class or a namespace may have its own variable of that name."""
        earlier = (each for each in self._variables.built(name.text) if each.start < name.start)
        near = (each for each in earlier if enclosing(each).text == "{" and is_in_scope(each, name))
        declared = [each for each in near if each in self._declaring or self._variables.is_declared(each)]
        return declared[-1] in self._declaring if declared and name.previous.text != "::" else name.text in self._outer

    @cached_property
    def _made_up(self) -> list[DynamicUse]:
        """In the bodies of macros: a name that the macro declares from its arguments, or pastes."""
        model, found = self._model, list[DynamicUse]()
        for mark in (each for each in model.tokens(*self._variables.marks) if each.run is not model.file.code):
            macro, statement = model.file.macro_of(mark), statement_start(mark).through(mark.run[-1])
            for last in (statement[at] for at in extern_names(words(statement))):
                name = words(_with_pastes(last).through(last))
                if len(name) > 1 or last.text in ((macro and macro.parameters) or ()):
                    later = (each for each in last.following() if each.text == last.text and each.next.text != "##")
                    uses = (
                        DynamicUse(_with_pastes(each), each)
                        for each in later
                        if each.previous.text not in (".", "->", "#")
                    )
                    found += (use for use in uses if words(use.first.through(use.last)) == name)
        runs = (line.subject.run for line in model.file.directives if line.keyword == "define" and self._names)
        ends = (each for run in runs for each in run if each.previous.text == "##" and each.next.text != "##")
        return found + list(filter(self._is_pasted_use, (DynamicUse(_with_pastes(each), each) for each in ends)))

    def _is_pasted_use(self, use: DynamicUse) -> bool:
        """A macro that gives no more than a name may serve a declaration too, so its calls are wrapped instead."""
        model, macro, parts = self._model, self._model.file.macro_of(use.first), words(use.first.through(use.last))
        if not macro or len(parts) == len(macro.body) or set(parts) <= {"##", *(macro.parameters or ())}:
            return False
        formed = self._formed_by(use)
        is_value = use.last.next.text not in ("(", "::", "{") and not use.last.next.is_name
        is_value &= use.first.previous.text not in (".", "->", "::") and use.last.next.next.text != "]"
        if not formed or not is_value or self._variables.is_declared(use.first):
            return False
        return any(not formed.isdisjoint(user.pasting.results) for user, _ in model.sites(use.first))

    def _formed_by(self, use: DynamicUse) -> set[str]:
        macro = self._model.file.macro_of(use.first)
        given = {"##": ""} | dict.fromkeys((macro and macro.parameters) or (), r"\w*")
        pattern = "".join(given.get(word, re.escape(word)) for word in words(use.first.through(use.last)))
        return {name for name in self._names if re.fullmatch(pattern, name)}

    def _pasted(self) -> Iterator[DynamicUse]:
        """The calls of macros that paste a name and leave it unwrapped."""
        model, variables = self._model, self._variables
        if self._names.isdisjoint(model.pasting.results):
            return
        whole, loose = list[DynamicUse](), dict[Token, Token]()
        for call in variables.built(*model.index.macros.keys() & model.file.names.keys()):
            if call.run is not model.file.code or any(call.start <= each.last.start for each in whole[-1:]):
                continue
            last = (call.next.text == "(" and closing(call.next)) or call
            expansions = variables.expansions(call.through(last))
            places = [piece.place for pieces in expansions for piece in self._loose(pieces)]
            if places and all(len(each) == 1 for each in expansions):
                whole.append(DynamicUse(_with_qualifiers(call), last))
            else:
                loose |= dict.fromkeys(places, call)
        for use in whole:
            is_declaration = not self._declaring.isdisjoint(use.first.through(use.last))
            if not is_declaration and use.first.previous.text not in (".", "->"):
                is_inside = variables.is_fragment or model.file.function_at(use.first.start)
                yield from [use] if is_inside else _outside_functions(use.first, use.last)
        for place, call in loose.items():
            if not any(each.first.start <= place.start <= each.last.start for each in whole):
                yield DynamicUse(call, call, "this macro pastes its name")

    def _loose(self, pieces: list[Piece]) -> Iterator[Piece]:
        texts = ["", "", *(piece.text for piece in pieces)]
        declared = set(extern_names(texts))
        for at, piece in enumerate(pieces, 2):
            is_settled = at in declared or texts[at - 1] in (".", "->") or texts[at - 2] in _WRAPPERS
            if piece.parts and piece.text in self._names and not is_settled and not self._is_wrapped_within(piece):
                yield piece

    def _is_wrapped_within(self, piece: Piece) -> bool:
        """By one of the macros that it came out of."""
        paths = {each.path for name in piece.hidden for each in self._model.index.macros.get(name, ())}
        finders = (_finder(self._model.of_file(path)) for path in paths)
        return any(
            (macro := each._model.file.macro_of(use.first))
            and macro.name in piece.hidden
            and piece.text in each._formed_by(use)
            for each in finders
            for use in each._made_up
        )


def _outside_functions(first: Token, name: Token) -> Iterator[DynamicUse]:
    """A default argument, a member's initialiser and a lambda run in a kernel. A global's initialiser does not."""
    at, is_value = first, False
    while True:
        bracket, start = enclosing(at), statement_start(at)
        if not _UNEVALUATED.isdisjoint((at.previous.text, bracket.previous.text)):
            return
        since = max(start, bracket.next, key=lambda token: token.start) if bracket else start
        before = [each.text for each in since.through(at)[:-1] if enclosing(each) is bracket]
        if bracket.text == "(" and "," in before:
            before = before[len(before) - before[::-1].index(",") :]
        head = statement_start(bracket)
        is_class = bracket.text == "{" and class_name(head) is not None and bracket.previous.text != ")"
        is_namespace = bracket.text == "{" and not {"namespace", "extern"}.isdisjoint(words(head.through(bracket)))
        if bracket.text == "{" and "enum" in words(head.through(bracket)):
            return
        is_value |= "=" in before or (bracket.text == "{" and not is_class and not is_namespace)
        is_body = bracket.text == "{" and ";" in words(inside_of(bracket))
        is_body &= not is_class and not is_namespace
        is_member = is_class and "static" not in before
        if (bracket.text == "(" and "=" in before) or (is_value and is_member) or is_body:
            yield DynamicUse(first, name)
            return
        if not bracket or is_class or is_namespace:
            break
        at = bracket
    if is_value or not (first.previous.is_name or first.previous.text in _BEFORE_DECLARATOR):
        yield DynamicUse(first, name, "this takes its address before any kernel runs")


def _with_qualifiers(name: Token) -> Token:
    while name.previous.text == "::":
        scope = name.previous.previous
        name = scope if scope.is_name and scope.text not in (*BEFORE_EXPRESSION, "using") else name.previous
    return name


def _with_pastes(last: Token) -> Token:
    while last.previous.text == "##":
        last = last.previous.previous
    return last
