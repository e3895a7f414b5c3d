"""All that a file's translation can depend on, as one key, so that an unchanged file need not be translated again.

A rule may read the files of its own translation units and of those that launch its kernels, and look up macros and
declarations by the names that those spell. One that looks further says so with a `context` function.
"""

from collections.abc import Iterable, Mapping
from functools import cache

from warp2wave.engine.rule import all_rules
from warp2wave.meaning.torch import has_torch_code
from warp2wave.meaning.tree.linking import foreign_launchers, offered_by_prototypes
from warp2wave.meaning.tree.project import DEVICE_QUALIFIERS, Project
from warp2wave.meaning.tree.unused import unused_in
from warp2wave.syntax.expansion import reshapes_names
from warp2wave.workspace.memo import digest


def result_keys(project: Project, paths: Iterable[str], contents: Mapping[str, bytes]) -> dict[str, bytes]:
    index, tree = project.index, project.tree
    named = _named(project)
    contexts = [rule.context for rule in all_rules() if rule.has_context]

    @cache
    def of_file(path: str) -> bytes:
        outline = index.outlines[path]
        return digest(
            (path, contents[path], index.found[path], project.assumptions_for(path), tree.is_excluded(path)),
            path in project.library_files,
            (project.is_cuda(path), project.has_logical_warps(path), sorted(project.libraries(path))),
            (project.is_device_source(path), project.is_reached_from_c(path), index.is_root(path)),
            tree.linked_depths.get(path),
            [named[name] for name in sorted(outline.names & named.keys())],
        )

    @cache
    def of_unit(root: str) -> bytes:
        build = project.build
        return digest(
            b"".join(map(of_file, index.closure(root))).hex(), build.of(root).defines, build.is_separable(root)
        )

    @cache
    def of_units(*roots: str) -> bytes:
        return digest(*map(of_unit, roots))

    def of_readable(path: str) -> bytes:
        launchers = sorted({each for paths in foreign_launchers(project, path).values() for each in paths})
        units = (of_units(*index.roots(each)) for each in (path, *launchers))
        return digest(*units, [sorted(offered_by_prototypes(project, root)) for root in index.roots(path)])

    shared = digest(tree.settings, tree.shown(""), project.is_mirrored, has_torch_code(project), _macro_kinds(project))
    if tree.settings.portable:  # one header maps the names of the whole tree
        shared = digest(shared, sorted(contents.items()))
    return {
        path: digest(shared, path, of_readable(path), [of(project, path) for of in contexts], unused_in(project, path))
        for path in paths
    }


def _named(project: Project) -> dict[str, bytes]:
    """What any file says of each name, apart from where in the file."""
    index = project.index
    facts: dict[str, set[object]] = {}
    for table in (index.macros, index.nvidia_only_macros):
        for name, placed in table.items():
            facts.setdefault(name, set()).update(
                (e.item.parameters, e.item.body, e.side, e.is_dead, e.only_in) for e in placed
            )
    for name, declared in index.declarations.items():
        facts.setdefault(name, set()).update((e.item.scope, e.item.owner, e.side, e.is_dead) for e in declared)
    return {name: digest(name, sorted(map(repr, found))) for name, found in facts.items()}


def _macro_kinds(project: Project) -> list[list[str]]:
    """A macro can lead, through others, to one that no file in view names."""
    index = project.index
    qualifying = index.macros_reaching(lambda macro: not {*DEVICE_QUALIFIERS, "__host__"}.isdisjoint(macro.body))
    contested = project.tables.contested & (index.macros.keys() | index.declarations.keys())
    return [
        sorted(each) for each in (qualifying, index.macros_reaching(reshapes_names), contested, project.block_macros)
    ]
