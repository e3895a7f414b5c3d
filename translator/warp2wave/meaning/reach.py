"""What can lead to a word, going by names alone. It lists too much, never too little, and spares most code a walk."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from warp2wave.core.graphs import reachable
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.visible import Definition, Visible
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import CLASS_MARK, SPECIFIER_MARK

BY_NAME_ALONE = "by name"  # among the words, it takes in host functions, and leaves out calls that spell no name


class Leads(NamedTuple):
    names: frozenset[str]  # of functions and macros, and all in `classes`
    # Each type and object whose operators, constructors or destructors may lead there, with the types it is made of.
    classes: Mapping[str, set[str]]

    def made_of(self, names: Iterable[str]) -> set[str]:
        return reachable(names, lambda name: self.classes.get(name, ()))


class Reach:
    def __init__(self, project: Project, path: str, visible: Visible, is_near: bool = False) -> None:
        self._project, self._path, self._visible, self._is_near = project, path, visible, is_near
        self.leads_there = cache(self._leads_there)
        self._is_on_device = cache(self._may_be_on_device)
        self.leading_to = cache(self._find_leads)

    def functions(self, words: frozenset[str]) -> list[Function]:
        """Those of the file that spell one of the words, or name something that leads to one."""
        file = self._project.read(self._path)
        names = self.leading_to(words).names if file.blocks.functions else frozenset()
        marked = [token for word in words & file.marks.keys() for token in file.marks[word]]
        found = filter(
            None, {_holder(file, use) for use in file.occurrences(words | file.names.keys() & names) + marked}
        )
        return sorted((each for each in found if not file.arm(each.name).is_dead), key=lambda each: each.name.start)

    def _leads_there(self, definition: Definition, words: frozenset[str]) -> bool:
        """Whether this one does, of the functions that share its name."""
        path, function = definition
        if function.title not in (names := self.leading_to(words).names):
            return False
        file = self._project.read(path)
        spelled = file.code.texts[function.parameters.index : function.last.index]
        is_marked = any(file.between(mark, function.first, function.last) for mark in words.intersection(file.marks))
        return is_marked or not (words.isdisjoint(spelled) and names.isdisjoint(spelled))

    def _may_be_on_device(self, user: str) -> bool:
        specifiers = set(self._visible.users_of(SPECIFIER_MARK + user))
        is_marked = user in self._project.index.macros or any(map(self._visible.may_mark_device, specifiers))
        return is_marked or user in self._visible.lambda_holders

    def _find_leads(self, words: frozenset[str]) -> Leads:
        names, classes, fresh = set[str](), dict[str, set[str]](), set(words)
        while fresh:
            found = set()
            for word in fresh:
                users = set(self._visible.users_of(word, self._is_near))
                is_class = word.endswith(CLASS_MARK) or word.startswith("~")
                is_open = BY_NAME_ALONE in words or is_class
                for user in users if is_open else filter(self._is_on_device, users):
                    if not user.endswith(CLASS_MARK):
                        found.add(user)
                    elif BY_NAME_ALONE not in words and (kind := user.removesuffix(CLASS_MARK)):
                        parts = classes.setdefault(kind, set())
                        if is_class:
                            parts.add(word.strip(f"~{CLASS_MARK}"))
                        found |= {user, kind}
            fresh = found - names
            names |= fresh
        return Leads(frozenset(names), classes)


def _holder(file: LexedFile, token: Token) -> Function | None:
    function = file.function_of(token)
    return function if function and token.start > function.parameters.start else None
