"""The declarations that one file can see, by name. They come from tokens, which reach every arm and never fail."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from warp2wave.meaning.tree.outline import Outline
from warp2wave.meaning.tree.project import DEVICE_MARK, DEVICE_QUALIFIERS, Project
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.brackets import angle_depths, arguments, enclosing, last_before, statement_start, top_level
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.heads import Head
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.usage import ATOMIC_CLASSES, CLASS_MARK

_MOST_DECLARING_FILES = 10
_MOST_TOKENS = 1_000_000  # of the headers that are read for one file, as each takes 200 bytes


class Definition(NamedTuple):
    path: str
    function: Function


class Visible:
    def __init__(self, project: Project, path: str, includer: str, pasted: Callable[[], dict[str, list[str]]]) -> None:
        self._includer, self._pasted = includer, pasted
        self._project, self._path, self._index = project, path, project.index
        self.outer_uses, self.definitions = cache(self._find_outer_uses), cache(self._find_definitions)
        self._read = set[str]()
        self.aliased, self._declaring = cache(self._find_aliased), cache(self._find_declaring)
        self.takes_reference, self._settled_macro = cache(self._takes_reference), cache(self._find_macro)

    @cached_property
    def paths(self) -> dict[str, object]:
        """A header also sees what its includer does."""
        return {**self._index.closure(self._path), **self._index.closure(self._includer)}

    def mentions(self, *names: str) -> bool:
        def spells(outline: Outline) -> bool:
            return not (outline.names.isdisjoint(names) and outline.other_names.isdisjoint(names))

        is_spelled = not self.paths.keys().isdisjoint(self._project.files_where((Visible, frozenset(names)), spells))
        return is_spelled or not self._pasted().keys().isdisjoint(names)

    def heads(self) -> list[Head]:
        return [head for path in self.paths for head in self._index.outlines[path].heads.value]

    def outside_bodies(self, name: str) -> list[Token]:
        """Where code that is built spells the name outside the body of a function, and so may declare it."""
        return [token for _, token in self.outer_uses(name)]

    def _find_outer_uses(self, name: str) -> list[tuple[str, Token]]:
        found, paths = [], self._declaring(name)
        if (
            sum(self._index.outlines[path].token_count for path in self._read.union(paths) - {self._path})
            > _MOST_TOKENS
        ):
            raise TooLargeError(f"too many of its headers may declare `{name}`")
        self._read.update(paths)
        for path in paths:
            file = self._project.read(path)
            for token in file.names.get(name, ()):
                function = file.function_at(token.start)
                is_inside = token.run is not file.code or (function and function.body.start < token.start)
                if not is_inside and not file.arm(token).is_dead:
                    found.append((path, token))
        return found

    def is_common(self, name: str) -> bool:
        """Whether so many files may declare it that reading them all would settle nothing."""
        return len(self._declaring(name)) > _MOST_DECLARING_FILES

    def _find_declaring(self, name: str) -> list[str]:
        return [path for path, names in self._outer_names if name in names]

    @cached_property
    def _outer_names(self) -> list[tuple[str, frozenset[str]]]:
        return [(path, self._index.outlines[path].outer_names) for path in self.searched]

    @cached_property
    def searched(self) -> list[str]:
        """The paths whose declarations are in view."""
        return [path for path in self.paths if path not in self._unread]

    @cached_property
    def _unread(self) -> frozenset[str]:
        """In a library of templates nearly every name leads to every other, so it is as far out of view as the toolkit.

        Its kernels and the plain functions that number threads are not, and each of its files sees what it includes.
        """
        near = [self._path, *(path for _, path in self._index.includes(self._path))] * (
            self._path in self._of_libraries
        )
        with_kernels = self._index.naming(self._of_libraries, *self._project.standing_for(frozenset({"__global__"})))
        numbering = self._project.files_where(_numbers_threads, _numbers_threads) if self._of_libraries else ()
        return self._of_libraries.difference(near, with_kernels, numbering)

    @cached_property
    def _of_libraries(self) -> frozenset[str]:
        return self._project.library_files.intersection(self.paths)

    def is_of_library(self, name: str) -> bool:
        """Whether one may declare it, beside the declarations that are in view."""
        return any(name in self._index.outlines[path].outer_names for path in self._unread)

    def _find_definitions(self, title: str) -> list[Definition]:
        name = title.removeprefix("~")
        uses = self.outer_uses(name)
        if name.startswith("operator") and name != "operator":
            uses = uses + self.outer_uses("operator")
        found = ((path, token, self._project.read(path).function_at(token.start)) for path, token in uses)
        return [Definition(path, f) for path, token, f in found if f and f.name is token and f.title == title]

    def _takes_reference(self, name: str) -> bool:
        """Whether a function of that name may change a variable that it is given."""
        if self.is_common(name):
            return True
        lists = (arguments(token.next) or () for token in self.outside_bodies(name) if token.next.text == "(")
        parameters = ([token.text for token in parameter] for listed in lists for parameter in listed)
        is_changing = any(
            ("&" in words and "const" not in words[: words.index("&")]) or "&&" in words for words in parameters
        )
        return is_changing or name in ("swap", "tie", "from_chars", "exchange")

    def variable(self, name: str) -> tuple[str, Token, Token] | None:
        """The declaration of one outside all functions, if only one has the name."""
        uses = [] if self.is_common(name) else self.outer_uses(name)
        found = [(path, token) for path, token in uses if self._declares_variable(path, token)]
        if len(found) != 1:
            return None
        first = statement_start(found[0][1])
        last = last_before(first, frozenset(";"))
        return found[0][0], first, last.next or last

    def declarator(self, name: str) -> Token:
        """The name in that declaration, or NO_TOKEN."""
        found = self.variable(name)
        return next(token for token in found[1].through(found[2]) if token.text == name) if found else NO_TOKEN

    def fields(self, name: str) -> tuple[str, list[str]] | None:
        """The file of the one struct with that name, and its data members in order, if it is plain enough to tell."""
        uses = [] if self.is_common(name) else self.outer_uses(name)
        found = [(path, token) for path, token in uses if (token.previous.text, token.next.text) == ("struct", "{")]
        if len(found) != 1 or self.definitions(name):
            return None
        members = list(takewhile(lambda token: token.text != "}", top_level(found[0][1].next.next)))
        members = [token for token, depth in zip(members, angle_depths(members), strict=True) if not depth]
        is_plain = {"static", "using", "typedef", "union", "enum", "struct", "[", "template"}.isdisjoint(words(members))
        names = [token.text for token in members if token.is_name and token.next.text in (";", ",", "=")]
        return (found[0][0], [name for name in names if name not in ("const", "operator")]) if is_plain else None

    def _declares_variable(self, path: str, name: Token) -> bool:
        first = statement_start(name)
        return (
            name.next.text in ("=", "[", ";", "{", "(", ",")
            and (name.previous.is_name or name.previous.text in ("*", ",", ">"))
            and not self._project.read(path).function_at(name.start)
            and last_before(first, frozenset(";")).index >= name.index
            and enclosing(name).text != "("
            and list(angle_depths(first.through(name)))[-1] <= 0
        )

    def _find_aliased(self, name: str) -> list[list[str]]:
        """What each `typedef` or `using` of that name stands for."""
        targets = []
        for token in () if self.is_common(name) else self.outside_bodies(name):
            first = statement_start(token)
            if token.previous.text == "using" and token.next.text == "=":
                targets.append(token.next.until(last_before(token, frozenset(";")).next))
            elif (first.text, token.next.text) == ("typedef", ";"):
                targets.append(first.until(token))
        return [[token.text for token in target] for target in targets]

    def declared_with(self, name: str) -> set[str]:
        """The aliases, derived classes, variables and members that are declared with the type."""
        return {user.removesuffix(CLASS_MARK) for user in self.users_of(name + CLASS_MARK)}

    @cached_property
    def lambda_holders(self) -> frozenset[str]:
        """The functions and macros with a lambda for the device, which a macro may mark."""
        marks = self._project.standing_for(DEVICE_MARK, in_blocks=True)
        return frozenset(user for mark in marks for user in self.users_of(mark, is_near=True))

    @cached_property
    def volatile(self) -> set[str]:
        return self.declared_with("volatile")

    @cached_property
    def atomics(self) -> dict[str, str]:
        """libcu++'s classes of atomics and what is declared with them, each with its class."""
        used = filter(self.mentions, ATOMIC_CLASSES) if self.mentions(*ATOMIC_CLASSES) else ()
        return {name: kind for kind in used for name in (kind, *self.declared_with(kind))}

    def users_of(self, word: str, is_near: bool = False) -> list[str]:
        """The functions and macros that spell it."""
        paths, left_out = self.paths, self._unread if is_near else ()
        found = [
            u for path, users in self._users.get(word, ()) if path in paths and path not in left_out for u in users
        ]
        return found + self._pasted().get(word, [])

    @cached_property
    def _users(self) -> Mapping[str, list[tuple[str, list[str]]]]:
        return self._index.users_by_word(self.paths)

    def may_mark_device(self, specifier: str) -> bool:
        """A macro that is out of view may hold the qualifier, and nvcc can be told to allow `constexpr`."""
        if specifier == "constexpr" or specifier in self._project.standing_for(DEVICE_QUALIFIERS):
            return True
        return specifier.isupper() and "_" in specifier and not self.macros(specifier)

    def names_type(self, name: str) -> bool:
        is_class = any(token.previous.text in ("struct", "class", "union") for token in self.outside_bodies(name))
        return is_class or bool(self.aliased(name))

    def macro(self, name: str) -> Macro | None:
        """The definition in force, if there is no doubt of it."""
        return self._settled_macro(name) if name in self._index.macros else None

    def macros(self, name: str) -> list[Macro]:
        """All that can be in force."""
        return [each.item for each in self._index.macros.get(name, ()) if each.path in self.paths and not each.is_dead]

    def _find_macro(self, name: str) -> Macro | None:
        live = self.macros(name)
        is_settled = len({macro.body for macro in live}) == 1 or all(macro.parameters is not None for macro in live)
        return live[0] if live and is_settled and name not in self.given_macros else None

    @cached_property
    def given_macros(self) -> set[str]:
        """Those that the build defines, which wins over a default in the source."""
        builds = (self._project.build.of(root).defines for root in self._index.roots(self._path))
        return {flag.partition("=")[0] for given in (self._project.tree.settings.defines, *builds) for flag in given}

    @cached_property
    def compile_time_names(self) -> set[str]:
        return set[str]().union(*(self._index.outlines[path].compile_time_names for path in self.paths))

    @cached_property
    def own_compile_time_names(self) -> set[str]:
        """Without those that only a header's includer has."""
        outlines = self._index.outlines
        return set[str]().union(*(outlines[path].compile_time_names for path in self._index.closure(self._path)))


def _numbers_threads(outline: Outline) -> bool:
    users = outline.users.get("threadIdx", ())
    return bool(users) and any(h.title in users and not (h.is_in_class or h.is_template) for h in outline.heads.value)
