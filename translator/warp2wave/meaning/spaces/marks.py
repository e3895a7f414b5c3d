"""The qualifiers that words give, and the heads that carry them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project, per_group
from warp2wave.syntax.heads import Head

HOST, DEVICE, GLOBAL = "__host__", "__device__", "__global__"
BOTH = frozenset({HOST, DEVICE})
# What a port writes where nvcc, or a host compiler, must see nothing.
FOR_HIPCC = {HOST: "W2W_HOST", DEVICE: "W2W_DEVICE"}
Spaces = frozenset[str]


class PlacedHead(NamedTuple):
    path: str
    head: Head


def spaces_of(project: Project, words: Iterable[str]) -> Spaces:
    """Those that any definition of the words' macros can give."""
    given = project.remember(__name__, lambda: _spaces_by_word(project))
    return frozenset(space for word in words for space in given.get(word, ()))


def _spaces_by_word(project: Project) -> dict[str, list[str]]:
    given = defaultdict(list)
    for space in (HOST, DEVICE, GLOBAL):
        for word in project.standing_for(frozenset({space, FOR_HIPCC.get(space, space)})):
            given[word].append(space)
    return dict(given)


def possible_spaces(project: Project, head: Head) -> Spaces:
    """Those that it has in either pass."""
    return spaces_of(project, (word for word, _ in head.specifiers))


@per_group
def heads_by_name(project: Project, group: list[str]) -> dict[tuple[str, str], list[PlacedHead]]:
    """By scope and title."""
    found = defaultdict(list)
    for path in group:
        for head in project.index.outlines[path].heads.value:
            found[head.scope, head.title].append(PlacedHead(path, head))
    return dict(found)


def heads_titled(model: Model, title: str) -> list[Head]:
    """In all that is compiled with the file."""
    in_view = model.index.compiled_with(model.path)
    return [head for path, head in _heads_by_title(model.project, model.path).get(title, ()) if path in in_view]


@per_group
def _heads_by_title(project: Project, group: list[str]) -> dict[str, list[PlacedHead]]:
    found = defaultdict[str, list[PlacedHead]](list)
    for (_, title), heads in heads_by_name(project, group[0]).items():
        found[title] += heads
    return dict(found)


def gpu_roots(project: Project, path: str) -> list[str]:
    """The translation units through which hipcc may compile the file. A header that none includes may be anyone's."""
    return [root for root in project.index.roots(path) if project.is_device_source(root) or project.is_header(root)]
