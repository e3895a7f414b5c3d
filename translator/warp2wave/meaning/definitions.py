"""The functions, macros and constants that one file can see."""

from dataclasses import dataclass
from functools import cached_property

from warp2wave.meaning.clang.questions import ask_libclang
from warp2wave.meaning.clang.semantics import Meaning
from warp2wave.meaning.outer_names import OuterNames
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.bodies import Body
from warp2wave.syntax.brackets import closing, last_before, statement_start
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


@dataclass(frozen=True)
class Definition:
    path: str
    function: Function


class Program:
    def __init__(self, project: Project, path: str, file: LexedFile) -> None:
        self.project, self.path = project, path
        self._files = {path: file}
        self._bodies: dict[Token, Body] = {}
        self._definitions: dict[str, list[Definition]] = {}
        self._taking_references: dict[str, bool] = {}
        self._macros: dict[str, Macro | None] = {}
        self._meanings: dict[str, dict[int, Meaning]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """A header also sees what its first includer does."""
        index = self.project.index
        return list({**index.closure(self.path), **index.closure(index.roots(self.path)[0])})

    @cached_property
    def outer(self) -> OuterNames:
        return OuterNames(self)

    def file(self, path: str) -> LexedFile:
        return self._files.get(path) or self.project.read(path)

    def mentions(self, *names: str) -> bool:
        return any(not self.project.index.outlines[path].names.isdisjoint(names) for path in self.paths)

    def occurrences(self, name: str) -> list[tuple[str, Token]]:
        """In the code of those files that spell it outside the bodies of functions, and so may declare it."""
        paths = (path for path in self.paths if name in self.project.index.outlines[path].outer_names)
        files = ((path, self.file(path)) for path in paths)
        return [(path, each) for path, file in files for each in file.names.get(name, ()) if each.run is file.code]

    def definitions(self, name: str) -> list[Definition]:
        if name not in self._definitions:
            found = ((path, token, self.file(path).function_at(token.start)) for path, token in self.occurrences(name))
            self._definitions[name] = [
                Definition(path, function)
                for path, token, function in found
                if function and function.name is token and not self.file(path).arm(token).is_dead
            ]
        return self._definitions[name]

    def takes_reference(self, name: str) -> bool:
        """Whether a function of that name may change a variable that it is given."""
        if name not in self._taking_references:
            self._taking_references[name] = self._declares_reference(name)
        return self._taking_references[name]

    def _declares_reference(self, name: str) -> bool:
        for path, token in self.occurrences(name):
            function = self.file(path).function_at(token.start)
            if token.next.text == "(" and (not function or function.name is token):
                references = (each for each in token.next.until(closing(token.next)) if each.text == "&")
                if any("const" not in _parameter_of(each) for each in references):
                    return True
        return name in ("swap", "tie", "from_chars", "exchange")

    def body(self, path: str, first: Token, last: Token) -> Body:
        if first not in self._bodies:
            self._bodies[first] = Body(self.file(path), first.run[first.index : last.index + 1], self.macro)
        return self._bodies[first]

    def declaration(self, name: str) -> tuple[str, Body] | None:
        """Of a variable outside all functions, if only one has the name."""
        found = [
            (path, token)
            for path, token in self.occurrences(name)
            if token.next.text in ("=", "[", ";", "{", "(", ",")
            and (token.previous.is_name or token.previous.text in ("*", ",", ">"))
            and not self.file(path).function_at(token.start)
            and not self.file(path).arm(token).is_dead
            and last_before(statement_start(token), frozenset(";")).index >= token.index
            and not _is_in_brackets(token)
        ]
        if len(found) != 1:
            return None
        path, first = found[0][0], statement_start(found[0][1])
        last = last_before(first, frozenset(";"))
        return path, self.body(path, first, last.next or last)

    def macro(self, name: str) -> Macro | None:
        """The definition in force, if there is no doubt of it."""
        index = self.project.index
        if name in index.macros and name not in self._macros:
            live = [each.item for each in index.macros[name] if each.path in self.paths and not each.is_dead]
            is_settled = len({each.body for each in live}) == 1 or all(each.parameters is not None for each in live)
            self._macros[name] = live[0] if live and is_settled and name not in self._given_macros else None
        return self._macros.get(name)

    def meaning(self, path: str, token: Token) -> Meaning | None:
        """From libclang, which is asked about all of a file's constants and types at once."""
        if not self._may_be_constant(token):
            return None
        if path not in self._meanings:
            file = self.file(path)
            questions = (each for each in file.code if each.is_name and self._may_be_constant(each))
            self._meanings[path] = ask_libclang(self.project, path, file, questions)
        return self._meanings[path].get(token.start)

    def _may_be_constant(self, token: Token) -> bool:
        return token.previous.previous.text == "sizeof" or token.text in self._constant_names

    @cached_property
    def _given_macros(self) -> set[str]:
        """Those that the build defines, which wins over a default in the source."""
        builds = (self.project.build.of(root).defines for root in self.project.index.roots(self.path))
        return {each.partition("=")[0] for given in (self.project.tree.settings.defines, *builds) for each in given}

    @cached_property
    def _constant_names(self) -> set[str]:
        return {name for path in self.paths for name in self.project.index.outlines[path].compile_time_names}


def _parameter_of(token: Token) -> list[str]:
    words = []
    while (token := token.previous) and token.text not in (",", "("):
        words.append(token.text)
    return words


def _is_in_brackets(token: Token) -> bool:
    """As a parameter of a function or a template is."""
    before = [each.text for each in token.run[statement_start(token).index : token.index]]
    return before.count("(") > before.count(")") or before.count("<") > before.count(">") + 2 * before.count(">>")
