"""A header's kernels run what its includer gives them, so each includer that may give them code is a view of it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar, cast

from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import DEVICE_MARK, Project, remembered
from warp2wave.syntax.heads import Role

View = TypeVar("View", bound=Model)


class _Offer(NamedTuple):
    """What a file defines that a kernel may run."""

    callables: frozenset[str]  # device functions and macros
    classes: frozenset[str]  # that have device methods


def views_of(model: View) -> list[View]:
    """All the views of its file, starting with the first includer's. They are of one class."""
    first = cast(View, model.of_file(model.path))
    return first.remember(views_of, lambda: [first, *map(first.seen_from, _other_includers(first))])


def defined_by_includer(view: Model) -> frozenset[str]:
    """The device functions and macros that the view has beyond the header and what that includes."""
    offers = (_offer(view.project, path) for path in _around(view, view.index.closure(view.includer)))
    return frozenset[str]().union(*(offer.callables for offer in offers))


def _around(header: Model, paths: Iterable[str]) -> set[str]:
    return set(paths) - header.index.closure(header.path).keys() - header.project.library_files


def _other_includers(header: Model) -> Iterator[str]:
    project, index = header.project, header.index
    roots, names = index.roots(header.path), index.outlines[header.path].names
    if not roots[1:] or header.is_of_library or names.isdisjoint(project.standing_for(KERNEL)):
        return
    own = index.closure(header.path).keys() - project.library_files
    around = _around(header, index.compiled_with(header.path))
    spelled = frozenset[str]().union(*(index.outlines[path].names for path in own))
    supplying = {path for path in around if not _offer(project, path).callables.isdisjoint(spelled)}
    handing, using = set[str](), set[str]()
    if "template" in names:  # whose argument may be a lambda or a class
        classes = (name for path in own for name in _offer(project, path).classes)
        handing.update(index.naming(around, *project.standing_for(DEVICE_MARK, in_blocks=True), *classes))
        using.update(index.naming(around, *_ways_in(header)))
    for root in roots[1:]:
        unit = index.closure(root).keys()
        if not unit.isdisjoint(supplying) or not (unit.isdisjoint(using) or unit.isdisjoint(handing)):
            yield root


def _ways_in(header: Model) -> Iterator[str]:
    """The names by which another file can get to its functions."""
    outline = header.index.outlines[header.path]
    yield from (each.item.name for each in outline.macros)
    for head in outline.heads.value:
        yield from (head.title, head.scope)


@remembered
def _offer(project: Project, path: str) -> _Offer:
    outline, marks = project.index.outlines[path], project.standing_for(DEVICE_MARK)
    heads = () if marks.isdisjoint(outline.names) else outline.heads.value
    marked = [
        head for head in heads if head.role is not Role.DECLARATION and not marks.isdisjoint(dict(head.specifiers))
    ]
    callables = frozenset((*(head.title for head in marked), *(each.item.name for each in outline.macros)))
    return _Offer(callables, frozenset(head.scope for head in marked if head.is_in_class))
