"""Translating a tree: outline every file, then run the rules on each with the others in view."""

import posixpath
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from warp2wave.builds.facts import BuildFacts
from warp2wave.builds.porting import port_build_files
from warp2wave.builds.toolkit import toolkit_files
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.source import Source
from warp2wave.core.workers import Progress, collecting_by_hand, map_files, no_progress
from warp2wave.engine.grading import check_severities, graded
from warp2wave.engine.results import FileResult
from warp2wave.engine.runner import rewrite
from warp2wave.engine.unit import Unit
from warp2wave.meaning.torch import has_torch_code
from warp2wave.meaning.tree.outline import Outline
from warp2wave.meaning.tree.outlining import Reader
from warp2wave.meaning.tree.project import Project
from warp2wave.pipeline.dependence import result_keys
from warp2wave.pipeline.indexing import index_tree
from warp2wave.pipeline.leftovers import Leftovers
from warp2wave.portable.headers import portable_files
from warp2wave.support.headers import IGNORING, PORTABLE, TARGET, support_files, support_header_name
from warp2wave.support.torch_hipify import inline_headers, proof_against_hipify
from warp2wave.workspace.memo import Memo
from warp2wave.workspace.settings import Settings
from warp2wave.workspace.skipped_files import failure, header_library_notes, skipped_entries, vendored_note
from warp2wave.workspace.tables import load_tables
from warp2wave.workspace.tree import SUPPORT_FOLDER, EntryKind, Tree, find_files
from warp2wave.workspace.vendored import find_vendored

_FEWEST_FILES_TO_REMEMBER = 12
_QUOTED_INCLUDE = re.compile(r'(?:#[ \t]*(?:include|define[ \t]+\w+)|__has_include[ \t]*\()[ \t]*"([^"\r\n]+)"')


@dataclass
class Translation:
    project: Project
    results: dict[str, FileResult]  # for each source that the rules ran on
    reached: list[str]  # those sources, and every other file of the tree that they include
    tree_findings: list[Finding]
    build_files: dict[str, FileResult] = field(default_factory=dict)

    @property
    def all_results(self) -> dict[str, FileResult]:
        return self.results | self.build_files

    @property
    def findings(self) -> list[Finding]:
        own = (each for each in self._reported if not each.is_fixed_by_port)
        return sorted(graded([*self.tree_findings, *own], self.project.tree.settings))

    @property
    def findings_fixed_by_port(self) -> list[Finding]:
        """What is wrong with HIP code as it stands, and not with its translation."""
        return graded((each for each in self._reported if each.is_fixed_by_port), self.project.tree.settings)

    @property
    def _reported(self) -> list[Finding]:
        results, tree = self.all_results.items(), self.project.tree
        return [each for path, result in results for each in result.findings if not tree.is_ignored(path)]

    def judged(self, findings: Iterable[Finding]) -> list[Finding]:
        """Findings from a later step, as the sources' comments and the settings leave them."""
        tree = self.project.tree
        comments = {tree.shown(path): result.suppressions for path, result in self.results.items()}
        kept = (each for each in findings if each.path not in comments or not comments[each.path].hides(each))
        return graded(kept, tree.settings)

    @property
    def changes(self) -> Counter[str]:
        return sum((result.changes for result in self.all_results.values()), Counter())

    @cached_property
    def leftovers(self) -> Leftovers:
        return Leftovers(self.project.tree)

    @cached_property
    def support(self) -> dict[str, bytes]:
        """The support headers and build tools that the output needs, by their paths under the root."""
        needed = set()
        for path, result in self.results.items():
            if result.output is None:
                outline = self.project.index.outlines.get(path, Outline())
                includes = [header.item.name for header in outline.headers]
            else:
                includes = _QUOTED_INCLUDE.findall(Source(result.output).text)
            needed |= {posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in includes}
        tools = {name for result in self.build_files.values() for name in result.needs}
        probed = {pair for result in self.build_files.values() for pair in result.probed_names}
        inline = inline_headers(self.project.tree, {path: result.output for path, result in self.build_files.items()})
        files = self._support_files(needed | inline) | toolkit_files(tools, self.project, probed)
        return proof_against_hipify(files) if "w2w_torch.py" in tools or has_torch_code(self.project) else files

    def _support_files(self, included: set[str]) -> dict[str, bytes]:
        if not self.project.tree.settings.portable:
            is_recorded = self.project.assumptions.ignores_rocm_arms and any(map(support_header_name, included))
            return support_files(included | ({TARGET} if is_recorded else set()), self.project.assumptions)
        return portable_files(self.project, included, (each for r in self.all_results.values() for each in r.mappings))


def translate(tree: Tree, is_mirrored: bool, progress: Progress = no_progress) -> Translation:
    has_many_files = len(tree.sources) >= _FEWEST_FILES_TO_REMEMBER or bool(tree.header_libraries)
    is_large = tree.is_whole and has_many_files and not tree.focus
    with collecting_by_hand():
        reader = _reader(tree, Memo(tree.root, is_mirrored) if is_large else Memo())
        standing = _indexed(reader, is_mirrored, progress)
        project, paths = standing.project, list(standing.results)
        project.translate_files = _translate_files
        keys = result_keys(project, paths, reader.contents) if is_large else dict.fromkeys(paths, b"")
        work = partial(map_files, _translate_file, project, stage="Translating", progress=progress)
        results = reader.memo.each(keys, work, _is_lasting)
        build_files = port_build_files(project.tree, reader.tables, reader.memo, _translate_sources)
        reader.memo.save()
    if tree.settings.ignore_rocm_arms and not project.assumptions.ignores_rocm_arms:
        message = "this tree was ported with its ROCm arms, so it keeps them in spite of `ignore-rocm-arms`"
        finding = about_file(
            tree.shown(SUPPORT_FOLDER), "rocm-arm", message, "translate the original", Severity.WARNING
        )
        standing.tree_findings.append(finding)
    return replace(standing, results=results, build_files=build_files)


def _is_lasting(result: FileResult) -> bool:
    """libclang may have run out of time on a busy machine."""
    return all(finding.rule != "libclang-failure" for finding in result.findings)


def _translate_sources(tree: Tree) -> dict[str, FileResult]:
    return translate(tree, False).results


def _translate_files(settings: Settings, texts: Mapping[str, str]) -> dict[str, FileResult]:
    with tempfile.TemporaryDirectory(prefix="warp2wave-") as scratch:
        root = Path(scratch).resolve()
        for name, text in texts.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode("latin-1"))
        settings = replace(settings, exclude=(), include_dirs=(root,), portable=False)
        return _translate_sources(find_files([root], root, settings))


def as_it_stands(tree: Tree, progress: Progress = no_progress) -> Translation:
    """The tree with its index, and with no rule run on it."""
    with collecting_by_hand():
        return _indexed(_reader(tree, Memo()), False, progress)


def _reader(tree: Tree, memo: Memo) -> Reader:
    check_severities(tree.settings)
    if (tree.root / PORTABLE).is_file():  # a tree that is portable stays so
        tree = replace(tree, settings=replace(tree.settings, portable=True))
    if any(support_header_name(each.as_posix()) for each in (tree.root / SUPPORT_FOLDER).glob("*.h")):
        # A port keeps to the arms that it was made from, as its own tests of hipcc's macros look like the project's.
        ignores = (target := tree.root / TARGET).is_file() and IGNORING.encode() in target.read_bytes()
        tree = replace(tree, settings=replace(tree.settings, ignore_rocm_arms=ignores))
    return Reader(tree, load_tables(tree.settings), memo)


def _indexed(reader: Reader, is_mirrored: bool, progress: Progress) -> Translation:
    tree = reader.tree
    build = BuildFacts(tree, reader.memo)
    index, failures = index_tree(reader, build, find_vendored(tree, tree.entries), progress)
    # Where single files were named, their includes show only now which links and libraries are there.
    for path in index.outlines.keys() - tree.entries.keys():
        if (tree.root / path).is_symlink() and tree.real_path(path) in index.outlines:
            tree.entries[path] = EntryKind.LINK
    vendored = find_vendored(tree, {*tree.entries, *index.outlines})
    project = Project(tree, reader.tables, reader.assumptions, index, is_mirrored, build, reader)
    kept = tuple(library.folder for library in vendored)
    if tree.settings.ignore_rocm_arms:
        # In a port, a test of hipcc's macros is the translation of a test of nvcc's.
        ported = project.ported_files
        standing = (p for p in index.outlines if p in ported or p.startswith(kept) or not project.is_cuda(p))
        if with_rocm_arms := frozenset(chain(standing, filter(tree.is_excluded, index.outlines))):
            project = Project(
                tree, reader.tables, reader.assumptions, index, is_mirrored, build, reader, with_rocm_arms
            )
    paths = [path for path in index.outlines if not path.startswith(kept) and not tree.is_excluded(path)]
    paths = [path for path in paths if not tree.is_generated(path)]
    paths = [path for path in paths if path in tree.focus or not tree.focus]
    reached = {*index.outlines, *failures, *(path for path in tree.sources if path.startswith(kept))}
    findings = [*failures.values(), *build.findings, *skipped_entries(tree, reached, is_mirrored)]
    findings += header_library_notes(tree, index.outlines)
    findings += (vendored_note(tree, library) for library in vendored)
    return Translation(project, {path: FileResult() for path in paths}, sorted(reached), findings)


def _translate_file(project: Project, path: str) -> FileResult:
    project.start_next_file()
    try:
        result = rewrite(Unit(project, path))
    except Exception as error:
        return FileResult(findings=[failure(project.tree, path, error)])
    if project.index.is_root(path):  # no other file will ask for it
        project.forget(path)
    return result
