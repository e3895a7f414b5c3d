"""Which of a file's functions can reach a word, going by names alone. It spares most functions a walk."""

from collections import Counter
from functools import cached_property

from warp2wave.meaning.definitions import Program
from warp2wave.syntax.functions import Function
from warp2wave.syntax.usage import spelling


class Reach:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._users: dict[tuple[str, ...], set[str]] = {}

    def functions(self, words: tuple[str, ...], least: int = 1) -> list[Function]:
        """Those that spell the words at least that often, or use a macro or a function that spells one."""
        users = self.users(words)
        if not users:
            return []
        return [
            function
            for function, own in self.words.items()
            if sum(own[word] for word in words) >= least or not users.isdisjoint(own.keys() - {function.name.text})
        ]

    @cached_property
    def words(self) -> dict[Function, Counter[str]]:
        file = self._program.file(self._program.path)
        functions = (each for each in file.blocks.functions if not file.arm(each.name).is_dead)
        return {each: Counter(map(spelling, each.body.until(each.last))) for each in functions}

    def users(self, words: tuple[str, ...]) -> set[str]:
        """The names of the functions and macros, in any file in view, that lead to one of the words."""
        if words not in self._users:
            outlines = self._program.project.index.outlines
            tables = [outlines[path].users for path in self._program.paths]
            users, fresh = set[str](), set(words)
            while fresh:
                fresh = {user for table in tables for word in fresh & table.keys() for user in table[word]} - users
                users |= fresh
            self._users[words] = users
        return self._users[words]
