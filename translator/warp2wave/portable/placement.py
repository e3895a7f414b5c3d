"""Which of the headers that a change needs a portable file must include itself."""

from dataclasses import replace

from warp2wave.core.outcomes import Change, NameMapping
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import PORTABLE, PRELUDE, TARGET, support_header_name, wraps_only_runtime
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix


def with_fewest_includes(project: Project, path: str, change: Change) -> Change:
    """Each include is a line of the diff, so a file leaves to the prelude what that can bring in."""
    include, mappings, also = change.include, list(change.mappings), list(change.also_includes)
    if include == TARGET:
        include = PORTABLE
    elif include and wraps_only_runtime(include) and _always_has_prelude(project, path):
        mappings.append(NameMapping(PRELUDE, include, f'#include "{include.partition("/")[2]}"'))
        include = None
    if change.mappings and not _is_mapped_at(project, path, change.at.start):
        also.append(PORTABLE)
    return replace(change, include=include, mappings=mappings, also_includes=also)


def _has_prelude(project: Project, root: str) -> bool:
    return project.is_device_source(root) and project.is_cuda(root) and language_suffix(root) not in HEADER_SUFFIXES


def _always_has_prelude(project: Project, path: str) -> bool:
    roots = project.index.roots(path)
    return project.remember((__name__, path), lambda: all(_has_prelude(project, root) for root in roots))


def _is_mapped_at(project: Project, path: str, offset: int) -> bool:
    """Whether every translation unit has read the mapping by then, in its prelude or with a toolkit header."""
    if _always_has_prelude(project, path):
        return True
    index = project.index

    def first_offset(root: str) -> float:
        """From which offset of `path` on."""
        here, places = index.position(root, path), [float("inf")]
        for each in index.closure(root):
            replaced = {
                header.offset for header, row in project.toolkit_headers(each) if row.hip not in (None, row.name)
            }
            for header in index.outlines[each].headers:
                is_ours = header.offset in replaced or support_header_name(header.item.name)
                if is_ours and header.item.is_include and header.is_certain:
                    place = (*index.position(root, each), header.offset)
                    if place < here:
                        places.append(0)
                    elif place[: len(here)] == here:
                        places.append(place[len(here)])
        return min(places)

    roots = [root for root in index.roots(path) if not _has_prelude(project, root)]
    return project.remember((__name__, "mapped", path), lambda: max(map(first_offset, roots))) <= offset
