"""Putting a question to libclang, which runs in a process of its own and parses a file when first asked about it."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import warning
from warp2wave.meaning.clang.places import Casts, Instance, Place, Walked
from warp2wave.meaning.tree.project import DEVICE_QUALIFIERS, Project
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

if TYPE_CHECKING:
    from warp2wave.meaning.clang.isolation import Isolated

# With all that it includes. Each header of a large library would parse most of the others again.
_MOST_TOKENS, _MOST_TOKENS_OF_HEADER = 1_500_000, 100_000
_process: "Isolated | None" = None


class Clang:
    """For the translation unit that starts at `path`."""

    def __init__(self, project: Project, path: str) -> None:
        self._project, self._path = project, path
        self._key, self._has_failed = os.urandom(8).hex(), False
        self._answers: dict[tuple[str, Place], Any] = {}

    def name_of(self, path: str) -> str | None:
        """libclang's name for a file. It must fit in the place of any `#include`."""
        return self._names.get(path)

    def ask(self, question: str, place: Place) -> Any:
        """`question` is a method of `answers.Parsed`."""
        if (question, place) not in self._answers and place.file in self._names and not self._has_failed:
            self._answers[question, place] = self._ask(question, self._renamed(place))
        return self._answers.get((question, place))

    def walk(self, place: Place) -> list[Walked]:
        """From the function that is defined there. What an earlier walk gave may be left out."""
        found = self.ask("walk", place) or ()
        return [each._replace(file=self._paths[each.file]) for each in found if each.file in self._paths]

    def casts(self) -> Casts:
        """Files with no device code, and no launch, are read only for the templates that others use."""
        project, paths = self._project, self._paths
        marks = project.standing_for(DEVICE_QUALIFIERS, in_blocks=True) | {"constexpr"}
        outlines = {name: project.index.outlines[path] for name, path in paths.items()}
        read = (n for n, each in outlines.items() if each.needs_gpu_compiler or not marks.isdisjoint(each.names))
        found = self._ask("casts", frozenset({"0", *read})) if paths and not self._has_failed else None
        if found is None:
            return Casts(set(), set(), set())

        def renamed(places: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
            return [(paths[name], offset) for name, offset in places if name in paths]

        sites = ((renamed(site[:2]), site) for site in found.from_floats)
        from_floats = {site._replace(spelled=places[0], placed=places[-1]) for places, site in sites if places}
        return Casts(from_floats, set(renamed(found.operands)), set(renamed(found.instantiated)))

    @cached_property
    def _names(self) -> dict[str, str]:
        index = self._project.index
        most = _MOST_TOKENS_OF_HEADER if language_suffix(self._path) in HEADER_SUFFIXES else _MOST_TOKENS
        is_too_large = sum(index.outlines[path].token_count for path in index.closure(self._path)) > most
        return {} if is_too_large else {path: str(number) for number, path in enumerate(index.closure(self._path))}

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {name: path for path, name in self._names.items()}

    def _renamed(self, place: Place | None) -> Place | None:
        if place is None or place.file not in self._names:
            return None
        within = place.within and Instance(*map(self._renamed, place.within))
        return Place(self._names[place.file], place.offset, place.name, within)

    def _ask(self, *asked: object) -> Any:
        from warp2wave.meaning.clang import isolation, sources  # most files raise no question

        global _process
        if not (_process and _process.is_usable):
            _process = isolation.Isolated(answer)
        try:
            found = _process(self._key, None, *asked)
            return (
                _process(self._key, sources.sources(self._project, self._names), *asked) if found is KeyError else found
            )
        except isolation.IsolatedError as error:
            self._has_failed = True
            message = f"libclang {error} on this file, so its names and constants were judged from syntax alone"
            problem = warning(Edit(0, 0, ""), message, "look over the port of this file, and run `check --compile`")
            self._project.shortfalls.append((self._path, "libclang-failure", problem))
            return None


def answer(*arguments: Any) -> Any:
    from warp2wave.meaning.clang import answers  # only the child loads libclang

    return answers.answer(*arguments)
