"""Code that counts as used by its name, though no call leads there: a namesake, a specialisation, an operator, or a
branch that `if constexpr` always discards.

libclang follows the calls. Wherever it cannot tell what a name means, that name counts for all that bear it. An answer
depends only on the file's own translation units, and costs a parse of each, so ask only where an error is at stake.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import islice, takewhile
from operator import attrgetter
from typing import NamedTuple

from warp2wave.core.edits import Span
from warp2wave.core.graphs import reachable
from warp2wave.meaning.clang.places import Place, Walked
from warp2wave.meaning.clang.questions import Clang
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.tree.unused import Usage
from warp2wave.syntax.brackets import closing, enclosing, statement_start
from warp2wave.syntax.control import statement_end
from warp2wave.syntax.functions import Function, name_before
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.parts import ALL_MEMBERS, ALWAYS, VIRTUAL, FilePart, PartKind
from warp2wave.syntax.tokens import NO_TOKEN, Token

_UNRESOLVED = "any "  # and a name: a word that uses every function of that name
_ESCAPED = "untyped "  # and a class's name: code that libclang cannot type has such an object, and may call operators

_NEVER = "no word"
_POINTER_WORDS = frozenset({"*", "const", "volatile", "__restrict__", "__restrict"})


class Branch(NamedTuple):
    first: Token
    last: Token


class DoubtfulUses:
    def __init__(self, model: Model, needs_proof: bool = False) -> None:
        """With `needs_proof`, a use of which libclang cannot tell is taken for none."""
        self._needs_proof = needs_proof
        self._model, self._project, self._path = model, model.project, model.path
        self._roots = model.index.roots(model.path)
        self._calls = cache(lambda root: _Calls(self._project, root, self._path, needs_proof))

    def is_uncalled(self, part: FilePart) -> bool:
        """For a function or a macro. If none of the file's units even names it, its user is out of view."""
        roots = self._naming(part)
        if part.form not in (PartKind.FUNCTION, PartKind.MACRO) or not roots or self._is_sure(part, roots):
            return False
        return not any(self._calls(root).uses(self._path, part) for root in roots)

    def is_left_unbuilt(self, at: Span) -> bool:
        """For a stub that an earlier translation made."""
        part = self._model.part_at(at)
        if part and part.form is PartKind.CLASS and isinstance(at, Token):
            return self.is_unread_pointer(part, closing(at.next))
        return bool(part and (self.is_uncalled(part) or self.discarded_branch(part, at.start)))

    def discarded_branch(self, part: FilePart, offset: int) -> Branch | None:
        """The outermost one there that no instance of the function builds."""
        keywords = part.holds_of(self._keywords) if part.form is PartKind.FUNCTION else []
        for keyword in keywords:
            for condition in (False, True):
                branch = _discarded(keyword, condition)
                if branch and branch.first.start <= offset < branch.last.end and (roots := self._naming(part)):
                    instances = (each for root in roots for each in self._calls(root).instances(part))
                    if self._needs_proof:
                        instances = (each for each in instances if keyword.start in each.conditions)
                    if all(_discards(self._model.file, each, branch.first) for each in instances):
                        return branch
        return None

    def emitted_users(self, parts: Iterable[FilePart]) -> Iterator[FilePart]:
        """The file's functions that nothing calls, and that would take one of these along if they were emitted."""
        found = {user for part in parts for root in self._naming(part) for user in self._emitted_users(root, part)}
        return (each for each in found if not self._naming(each) or self.is_uncalled(each))

    def _emitted_users(self, root: str, part: FilePart) -> Iterator[FilePart]:
        usage = _by_name(self._project, root)
        return (each for path, each in usage.emitted_users(self._path, part) if path == self._path)

    def is_unread_pointer(self, owner: FilePart, pointee: Token) -> bool:
        """Whether the token is the type of a class's data member that is a pointer, and that no code in use names."""
        declarator = list(takewhile(lambda each: each.text in _POINTER_WORDS, pointee.following()))
        name = declarator[-1].next if any(each.text == "*" for each in declarator) else NO_TOKEN
        is_member = owner.form is PartKind.CLASS and name.is_name and name.next.text in (";", "=", "{", "[")
        is_member = is_member and enclosing(name).text == "{" and statement_start(pointee).text != "typedef"
        return is_member and not self._is_read(name, owner)

    def _is_read(self, name: Token, owner: FilePart) -> bool:
        def may_read(model: Model, use: Token) -> bool:
            part = model.part_at(use)
            if part is None or use is name:
                return False
            is_member = use.previous.text in (".", "->", "::") or part.form is PartKind.MACRO or part == owner
            is_member = is_member or not heirs.isdisjoint(part.needs)
            roots = (root for root in self._roots if model.path in model.index.closure(root))
            return is_member and any(_by_name(self._project, root).uses(model.path, part) for root in roots)

        outlines = (self._model.index.outlines[path] for path in self._model.index.compiled_with(self._path))
        classes = [part for outline in outlines for part in outline.parts if part.form is PartKind.CLASS]
        heirs = reachable(owner.names, lambda base: (each.names[0] for each in classes if base in each.specifiers))
        return any(may_read(model, use) for model, use in self._model.uses_in_view(name.text))

    @cached_property
    def _keywords(self) -> list[Token]:
        found = self._model.file.occurrences(["constexpr"])
        return [each.previous for each in found if each.previous.text == "if" and each.run is self._model.file.code]

    def _naming(self, part: FilePart) -> list[str]:
        return [root for root in self._roots if _by_name(self._project, root).uses(self._path, part)]

    def _is_sure(self, part: FilePart, roots: list[str]) -> bool:
        project = self._project
        walks = (project.remember((_Sure, root), partial(_Sure, project, root)) for root in roots)
        return any(each.uses(self._path, part) for each in walks)


def _by_name(project: Project, root: str) -> "_InUnit":
    return project.remember((_InUnit, root), lambda: _InUnit(project, root))


def _discarded(keyword: Token, condition: bool) -> Branch | None:
    first = closing(keyword.next.next).next
    last = statement_end(first)
    if condition:
        first = last.next.next
        last = statement_end(first) if last.next.text == "else" else NO_TOKEN
    return Branch(first, last) if first and last else None


def _branches(file: LexedFile, walked: Walked) -> list[Branch]:
    keywords = (file.code[bisect_left(file.code, at, key=attrgetter("start"))] for at in walked.conditions)
    return list(filter(None, map(_discarded, keywords, walked.conditions.values())))


def _discards(file: LexedFile, walked: Walked, token: Token) -> bool:
    return any(first.start <= token.start < last.end for first, last in _branches(file, walked))


class _InUnit(Usage):
    """Use by name, within one translation unit."""

    def __init__(self, project: Project, root: str) -> None:
        super().__init__(project, project.index.closure(root))
        self._numbers = {(self._paths[number], part.start): number for number, part in enumerate(self._parts)}

    def uses(self, path: str, part: FilePart) -> bool:
        return not self._has_starts or self._numbers[path, part.start] in self._used

    @cached_property
    def _has_starts(self) -> bool:
        return self._walk()

    def _leaves_choice(self, part: FilePart) -> bool:
        """Whether it is a function that a use of its name may not mean."""
        if part.form is not PartKind.FUNCTION:
            return False
        namesakes = (each for each in self._named[part.names[0]] if each in self._functions)
        return ALWAYS in part.names or len(list(islice(namesakes, 2))) > 1

    def emitted_users(self, path: str, part: FilePart) -> Iterator[tuple[str, FilePart]]:
        def users(number: int) -> Iterator[int]:
            used = self._parts[number]
            return (user for word in (used.needs if ALWAYS in used.names else used.names) for user in spelling[word])

        spelling = defaultdict[str, list[int]](list)
        for number, each in enumerate(self._parts):
            for word in each.words:
                spelling[word].append(number)
        found = filter(self._is_emitted, reachable([self._numbers[path, part.start]], users))
        return ((self._paths[number], self._parts[number]) for number in found)


class _Sure(_InUnit):
    """What is used through names that leave no choice. It spares libclang the plain cases."""

    def _words_of(self, number: int) -> Iterable[str]:
        words = self._parts[number].words
        return () if "if" in words and "constexpr" in words else words

    def _unmet(self, part: FilePart) -> list[str]:
        return [_NEVER] if self._leaves_choice(part) else super()._unmet(part)


class _Calls(_InUnit):
    """Use by libclang's calls, as far as it can type them. It judges the parts of one file."""

    def __init__(self, project: Project, root: str, path: str, needs_proof: bool) -> None:
        super().__init__(project, root)
        self._needs_proof = needs_proof
        self._path, self._clang = path, Clang(project, root)
        self._instances = defaultdict[int, list[Walked]](list)
        self._starts = sorted(self._numbers)
        self._number_of = {id(part): number for number, part in enumerate(self._parts)}
        self._made_of = cache(self._parts_of_type)
        self._unseen = dict[FilePart, str]()  # the members that a library may call, each with its own name
        for number in self._functions:
            if name := self._name_if_called_unseen(number):
                self._unseen[self._parts[number]] = name
                for word in (_UNRESOLVED + name, *(ALL_MEMBERS + each for each in self._parts[number].needs)):
                    self._named[word].append(number)

    def uses(self, path: str, part: FilePart) -> bool:
        return super().uses(path, part) or self._numbers[path, part.start] in self._instances

    def instances(self, part: FilePart) -> list[Walked]:
        """Where libclang is of no help, there is one of which nothing is known."""
        if not self._has_starts:
            return [_unknown(self._path, part.start)]
        return self._instances.get(self._numbers[self._path, part.start], [])

    def _function(self, number: int) -> Function | None:
        return self._project.read(self._paths[number]).function_at(self._parts[number].end - 1)

    def _name_if_called_unseen(self, number: int) -> str | None:
        """None too for what the language calls where libclang shows no call."""
        part = self._parts[number]
        if ALWAYS not in part.names or self._classes.isdisjoint(part.needs) or not VIRTUAL.isdisjoint(part.head):
            return None
        function = self._function(number)
        name = name_before(function.parameters) if function else NO_TOKEN
        is_special = name.text in part.needs or (name.text == "operator" and name.next.text in ("=", "new", "delete"))
        return None if is_special else name.text

    def _follow(self, words: list[str], parts: list[int]) -> None:
        # Only this file's functions can be kept from being emitted.
        emitted = (each for each in self._functions if self._paths[each] != self._path and self._is_emitted(each))
        super()._follow(list(self._untyped(words)), [*parts, *emitted])

    def _unmet(self, part: FilePart) -> list[str]:
        unmet = super()._unmet(part)
        if unmet or part.form is not PartKind.FUNCTION or (ALWAYS in part.names and part not in self._unseen):
            return unmet
        if self._needs_proof and self._leaves_choice(part):
            return [_NEVER]
        ways = [_ESCAPED + each for each in part.needs[::-1] if each in self._classes] if part in self._unseen else []
        ways += [_UNRESOLVED + self._unseen.get(part, part.names[0]), *(ALL_MEMBERS + each for each in part.needs)]
        return ways if self._spelled.isdisjoint(ways) and self._is_known(part) else []

    def _is_known(self, part: FilePart) -> bool:
        """libclang sends a call to a namesake of a function that it has rejected, or whose `#if` arm it has skipped."""
        return bool((place := self._place(self._number_of[id(part)])) and self._clang.ask("is_function", place))

    def _place(self, number: int) -> Place | None:
        function = self._function(number)
        return Place(self._paths[number], name_before(function.parameters).start, None) if function else None

    def _words_of(self, number: int) -> Iterator[str]:
        part, path = self._parts[number], self._paths[number]
        if part.form is PartKind.FUNCTION:
            place = self._place(number)
            for each in self._clang.walk(place) if place else ():
                yield from self._words_of_instance(each)
            if not self._instances[number]:
                yield from self._words_of_instance(_unknown(path, part.start))
            return
        yield from part.words
        if part.form in (PartKind.VARIABLE, PartKind.OTHER):
            yield from self._untyped(part.words)
        elif part.form is not PartKind.MACRO:
            yield from (_UNRESOLVED + each for word in {*part.words} - {*part.names} for each in self._expanded(word))

    def _words_of_instance(self, walked: Walked) -> Iterator[str]:
        number = self._numbers[self._starts[bisect_right(self._starts, (walked.file, walked.offset)) - 1]]
        part, file = self._parts[number], self._project.read(walked.file)
        if self._paths[number] != walked.file or walked.offset >= part.end or number not in self._functions:
            yield from self._untyped(() if walked.is_clear else walked.types)
            return
        function = self._function(number)
        if function is None:
            self._instances[number].append(_unknown(walked.file, part.start))
            yield from self._untyped((*part.words, *part.needs, *walked.types))
            return
        spelled = set(part.needs)
        if walked.offset < function.body.start:  # or it is a lambda, whose names count with the function around it
            self._instances[number].append(walked)
            low = bisect_left(file.code, part.start, key=attrgetter("start"))
            discarded = {at for first, last in _branches(file, walked) for at in range(first.index, last.index + 1)}
            for token in map(file.code.__getitem__, {*range(low, function.last.index)} - discarded):
                if token.is_name and token.text in part.words:
                    spelled |= (words := self._expanded(token.text))
                    if token is not function.name:
                        yield from (_UNRESOLVED + each for each in words if (token.start, each) not in walked.resolved)
        yield from spelled
        if not walked.is_clear or file.arms.changes_between(part.start, part.end):
            yield from (_ESCAPED + each for word in spelled | walked.types for each in self._made_of(word))

    def _untyped(self, words: Iterable[str]) -> Iterator[str]:
        for word in words:
            yield from (mark + each for each in self._expanded(word) for mark in ("", _UNRESOLVED))
            yield from (_ESCAPED + each for each in self._made_of(word))

    def _parts_of_type(self, word: str) -> set[str]:
        def held(name: str) -> Iterator[str]:
            numbers = (each for each in self._named.get(name, ()) if each not in self._functions)
            return (each for number in numbers for each in self._parts[number].words)

        return reachable([word], held) & self._classes


def _unknown(path: str, offset: int) -> Walked:
    return Walked(path, offset, set(), {}, False, set())
