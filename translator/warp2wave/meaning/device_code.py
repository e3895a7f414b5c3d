"""All the code that the GPU may run, for a rule that would rather edit too much than too little."""

from functools import cache, cached_property, partial
from itertools import takewhile
from typing import TYPE_CHECKING

from warp2wave.core.graphs import reachable
from warp2wave.meaning.tree.project import DEVICE_QUALIFIERS
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import SPECIFIER_MARK

if TYPE_CHECKING:
    from warp2wave.meaning.model import Model

_MOST_USES = 1000


class DeviceCode:
    def __init__(self, model: "Model") -> None:
        self._model, self._file = model, model.file
        self.runs, self._is_used = cache(self._runs), cache(self._find_use)
        self._holders: dict[str, Token] = {}
        model.project.short_lived.append(self)

    def may_hold(self, token: Token) -> bool:
        """A cheap test, which keeps host code from being evaluated."""
        return self._holds_directly(token) or self._model.holder_of(token) is not None

    def holds(self, token: Token) -> bool:
        if self._holds_directly(token):
            return True
        holder = self._model.holder_of(token)
        return holder is not None and self._is_used(self._holders.setdefault(holder, token))

    @property
    def has_marked_spans(self) -> bool:
        return bool(self._marked_spans)

    def _find_use(self, token: Token) -> bool:
        if not self._may_be_used(str(self._model.holder_of(token))):
            return False
        uses = enumerate(self._model.uses_of_holder(token))
        return any(count > _MOST_USES or user.device_code._holds_directly(use) for count, (user, use) in uses)

    def _may_be_used(self, holder: str) -> bool:
        """By the outlines alone, which spares the host's macros a reading of every file that uses them."""
        index, visible = self._model.index, self._model.visible
        paths = index.compiled_with(self._model.path)
        by_word = index.users_by_word(paths)

        def users(word: str) -> list[str]:
            return [user for path, names in by_word.get(word, ()) if path in paths for user in names]

        macros = reachable([holder], lambda name: filter(index.macros.__contains__, users(name)))
        functions = {user for name in macros for user in users(name)} - macros
        marked = {user for marker in self._markers for user in users(marker)}
        return (
            not (self._markers.isdisjoint(macros) and functions.isdisjoint(marked | self._declared_for_device))
            or any(visible.may_mark_device(word) for name in functions for word in set(users(SPECIFIER_MARK + name)))
            or any(not macros.isdisjoint(index.outlines[path].outer_names) for path in index.naming(paths, *macros))
        )

    def _holds_directly(self, token: Token) -> bool:
        if token.run is not self._file.code:
            macro = self._file.macro_of(token)
            return macro is not None and not self._markers.isdisjoint(macro.body)
        function = self._file.function_at(token.start)
        if function and self.runs(function):
            return token.index > closing(function.parameters).index
        return any(first < token.start < last for first, last in self._marked_spans.get(function, ()))

    def _runs(self, function: Function) -> bool:
        """A member or a prototype may have its qualifier only where it is declared."""
        model = self._model
        if any(each.text != "constexpr" and model.visible.may_mark_device(each.text) for each in function.specifiers):
            return True
        return function.name.text in self._declared_for_device

    @cached_property
    def _markers(self) -> frozenset[str]:
        return self._model.project.standing_for(DEVICE_QUALIFIERS, in_blocks=True)

    @cached_property
    def _declared_for_device(self) -> set[str]:
        project, names = self._model.project, set[str]()
        for path in self._model.index.naming(self._model.visible.searched, *project.standing_for(DEVICE_QUALIFIERS)):
            names |= project.remember((DeviceCode, path), partial(self._prototypes, path))
        return names

    def _prototypes(self, path: str) -> set[str]:
        project = self._model.project
        file = project.read(path)
        marks = file.occurrences(project.standing_for(DEVICE_QUALIFIERS) & file.names.keys())
        loose = (mark for mark in marks if mark.run is file.code and not file.function_at(mark.start))
        heads = (takewhile(lambda token: token.text not in ";{=", mark.following()) for mark in loose)
        return {token.text for head in heads for token in head if token.is_name and token.next.text == "("}

    @cached_property
    def _marked_spans(self) -> dict[Function | None, list[tuple[int, int]]]:
        """Device lambdas, and the arguments of macros that make device code."""
        spans: dict[Function | None, list[tuple[int, int]]] = {}
        qualifiers = self._model.project.standing_for(DEVICE_QUALIFIERS)
        for mark in self._file.occurrences(self._markers & self._file.names.keys()):
            function = self._file.function_of(mark)
            if mark.run is not self._file.code or (function and self.runs(function)):
                continue
            if mark.text not in qualifiers and mark.next.text == "(":
                last = closing(mark.next)
            elif mark.previous.text == "]" or (function and mark.index > function.body.index):
                last = closing(next((token for token in mark.following() if token.text in "{;"), mark))
            else:
                continue
            spans.setdefault(function, []).append((mark.start, last.end))
        return spans
