"""The files of other translation units that a file's prototypes lead to."""

from collections import defaultdict
from collections.abc import Iterable, Set

from warp2wave.core.graphs import reachable
from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.tree.project import DEVICE_MARK, Project, per_group, remembered
from warp2wave.syntax.heads import Head, Role


def only_declared(project: Project, path: str, marks: Set[str] | None = None) -> set[str]:
    """The functions that its translation units do not define. Given `marks`, only those with such a specifier."""
    near = project.index.compiled_with(path)
    heads = [head for each in _naming(project, near, marks) for head in _heads(project, each)]
    marked = (head for head in heads if marks is None or not marks.isdisjoint(word for word, _ in head.specifiers))
    defined = {(head.scope, head.title, head.parameters) for head in heads if head.role is Role.DEFINITION}
    declared = (head for head in marked if head.role is Role.DECLARATION and not _says_inline(head))
    return {head.title for head in declared if (head.scope, head.title, head.parameters) not in defined}


def behind_prototypes(project: Project, paths: Iterable[str], marks: Set[str] | None = None) -> set[str]:
    """All that is compiled with the files, with what defines the functions that they only declare, and so on."""

    def next_of(path: str) -> list[str]:
        key = (behind_prototypes, project.index.compiled_with(path), marks and frozenset(marks))
        return project.remember(key, lambda: definers(project, path, only_declared(project, path, marks)))

    return {each for path in reachable(paths, next_of) for each in project.index.compiled_with(path)}


def definers(project: Project, path: str, names: Set[str]) -> list[str]:
    """Outside its translation units."""
    index, near = project.index, project.index.compiled_with(path)
    others = (each for each in (index.naming(index.outlines, *names) if names else ()) if each not in near)
    heads = ((each, head) for each in others for head in _heads(project, each) if head.title in names)
    return list(dict.fromkeys(each for each, head in heads if _is_exported(head, project.is_header(each))))


def foreign_launchers(project: Project, path: str) -> dict[str, list[str]]:
    """For each kernel that the file defines, the files of other translation units that name it by its prototype."""
    return project.remember(foreign_launchers, lambda: _foreign_launchers(project)).get(path, {})


def _foreign_launchers(project: Project) -> dict[str, dict[str, list[str]]]:
    index, makers = project.index, project.standing_for(KERNEL)
    declaring, defining = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for path in index.naming(index.outlines.keys() - project.library_files, *makers):
        for head in (head for head in _heads(project, path) if any(word in makers for word, _ in head.specifiers)):
            (defining if head.role is Role.DEFINITION else declaring)[head.title].add(path)
    found = defaultdict[str, dict[str, list[str]]](dict)
    for name, declarers in declaring.items():
        roots = {root for each in declarers for root in index.roots(each)}
        for root in sorted(root for root in roots if defining[name].isdisjoint(index.closure(root))):
            # A tree of many programs has namesakes, of which the near one is meant.
            near = [each for each in defining[name] if index.group(each) is index.group(root)]
            for definer in near or defining[name]:
                known = found[definer].setdefault(name, [])
                known += (each for each in index.naming(index.closure(root), name) if each not in known)
    return found


@remembered
def offered_by_prototypes(project: Project, path: str) -> frozenset[str]:
    """The file's functions that another file declares, so that unseen callers may give them any arguments."""
    if not project.is_device_source(path):
        return frozenset()
    declaring = _declaring(project, path)
    exported = (head.title for head in _heads(project, path) if _is_exported(head, project.is_header(path)))
    return frozenset(title for title in exported if declaring.get(title, set()) - {path})


@per_group
def _declaring(project: Project, group: list[str]) -> dict[str, set[str]]:
    found = defaultdict[str, set[str]](set)
    for path in set(group) - project.library_files:
        for head in (each for each in _heads(project, path) if each.role is Role.DECLARATION):
            found[head.title].add(path)
    return found


def _is_exported(head: Head, is_in_header: bool) -> bool:
    is_inline = head.is_template or head.is_in_class or _says_inline(head)
    return head.role is not Role.DECLARATION and not (is_in_header and is_inline)


def _says_inline(head: Head) -> bool:
    """Each translation unit that calls such a function defines it."""
    specifiers = " ".join(word for word, _ in head.specifiers).lower()
    return "inline" in specifiers.replace("noinline", "") or "constexpr" in specifiers


def device_linked(project: Project, path: str) -> frozenset[str]:
    """Those whose device functions its kernels may call. A prototype shows that as well as a build file does."""
    index = project.index
    found = behind_prototypes(project, [path], project.standing_for(DEVICE_MARK))
    if any(map(project.build.is_separable, index.roots(path))):
        found.update(index.group(path))
    return frozenset(found - index.compiled_with(path))


def _naming(project: Project, paths: Iterable[str], marks: Set[str] | None) -> Iterable[str]:
    return paths if marks is None else project.index.naming(paths, *marks)


def _heads(project: Project, path: str) -> list[Head]:
    return project.index.outlines[path].heads.value
