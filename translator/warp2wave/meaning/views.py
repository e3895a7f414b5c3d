"""A header's kernels run what its includer gives them, so each includer that gives something else is a view of it."""

from collections.abc import Iterator
from typing import TypeVar, cast

from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.heads import Role

View = TypeVar("View", bound=Model)
_DEVICE = frozenset({"__device__"})


def views_of(model: View) -> list[View]:
    """All the views of its file, starting with the first includer's."""
    first = cast(View, model.of_file(model.path))
    return first.remember(views_of, lambda: [first, *map(first.seen_from, _other_includers(first))])


def supplied_names(model: Model) -> frozenset[str]:
    """The functions and macros that the header uses, and leaves to this view's includer to define."""
    around = model.index.closure(model.includer).keys() - model.index.closure(model.path).keys()
    return frozenset().union(*(_defined_in(model.project, path) for path in around)) & _open_names(model)


def _other_includers(model: Model) -> Iterator[str]:
    project, index = model.project, model.index
    roots, names = index.roots(model.path), index.outlines[model.path].names
    if not roots[1:] or model.is_of_library or names.isdisjoint(project.standing_for(KERNEL)):
        return
    around = index.compiled_with(model.path) - index.closure(model.path).keys() - project.library_files
    givers = {path for path in around if not _defined_in(project, path).isdisjoint(_open_names(model))}
    if "template" in names:  # whose argument may be a lambda or a class
        givers.update(index.naming(around, *project.standing_for(_DEVICE)))
    seen = {frozenset[str](), frozenset(givers.intersection(index.closure(roots[0])))}
    for root in roots[1:] if givers else ():
        if (given := frozenset(givers.intersection(index.closure(root)))) not in seen:
            seen.add(given)
            yield root


def _open_names(model: Model) -> frozenset[str]:
    def find() -> frozenset[str]:
        own = model.index.closure(model.path).keys() - model.project.library_files
        spelled = frozenset[str]().union(*(model.index.outlines[path].names for path in own))
        return spelled.difference(*(_defined_in(model.project, path) for path in own))

    return model.remember(_open_names, find)


def _defined_in(project: Project, path: str) -> frozenset[str]:
    """Its macros, and its device functions outside classes."""

    def find() -> frozenset[str]:
        outline, marks = project.index.outlines[path], project.standing_for(_DEVICE)
        heads = () if marks.isdisjoint(outline.names) else outline.heads.value
        free = (head for head in heads if head.role is Role.DEFINITION and not head.is_in_class)
        functions = (head.title for head in free if any(word in marks for word, _ in head.specifiers))
        return frozenset((*functions, *(each.item.name for each in outline.macros)))

    return project.remember((_defined_in, path), find)
