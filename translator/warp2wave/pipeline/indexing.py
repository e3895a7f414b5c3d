"""Following a tree's includes until every file that they reach is outlined."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from warp2wave.builds.facts import BuildFacts
from warp2wave.builds.porting import is_build_file
from warp2wave.core.findings import Finding
from warp2wave.core.workers import Progress
from warp2wave.meaning.tree.index import Index
from warp2wave.meaning.tree.outline import Outline
from warp2wave.meaning.tree.outlining import Reader
from warp2wave.support.headers import support_header_name
from warp2wave.syntax.directives import HeaderName
from warp2wave.syntax.expansion import ExpansionLimitError, variants
from warp2wave.syntax.tokens import Run
from warp2wave.workspace.includes import Found, IncludeFinder
from warp2wave.workspace.tree import SUPPORT_FOLDER, has_source_suffix
from warp2wave.workspace.vendored import Vendored

_SYSTEM_HEADER = re.compile(
    r"\w+|(?:Python|[Ww]indows|assert|complex|errno|float|limits|math|memory|mpi|omp|signal|strings?|time)\.h|(?:GL|sys)/.+"
)


def index_tree(
    reader: Reader, build: BuildFacts, vendored: list[Vendored], progress: Progress
) -> tuple[Index, dict[str, Finding]]:
    """Outlines the sources, then whatever else they include, until nothing new turns up."""
    tree, finder = reader.tree, IncludeFinder(reader.tree, lambda path: build.of(path).include_dirs)
    replaced = tuple(library.folder for library in vendored if library.is_replaced)
    outlines: dict[str, Outline] = {}
    failures: dict[str, Finding] = {}
    found: dict[str, dict[int, Found]] = {}

    def find(path: str, header: HeaderName) -> Found:
        name = header.name
        if support_header_name(name) or not (header.is_include or has_source_suffix(name)):
            return Found()
        # A guess must not let `util/cuda_runtime.h` capture the toolkit's header.
        place = finder.find(path, name, header.quoted, may_guess=reader.tables.header(name) is None)
        if place == Found() and header.is_include and not reader.tables.header(name):
            place = find_in_any_case(path, header)
        is_toolkit = reader.tables.header(name) and (place.outside or str(place.path).startswith(replaced))
        return Found() if is_toolkit else place

    def find_in_any_case(path: str, header: HeaderName) -> Found:
        name, of_toolkit = header.name, toolkit_spelling(header.name)
        # A name in lower case is a system's, as `<png.h>` beside a project's `PNG.h`, unless it has quotes or a folder.
        is_projects = (header.quoted or "/" in name or not name.islower()) and not _SYSTEM_HEADER.fullmatch(name)
        place = finder.find_in_any_case(path, name, header.quoted, not of_toolkit) if is_projects else Found()
        return Found(spelling=of_toolkit) if place == Found() else place

    @cache
    def toolkit_spelling(name: str) -> str | None:
        listed = (known for known in reader.tables.headers if known.lower() == name.lower())
        return next(listed, name.lower() if reader.tables.header(name.lower()) else None)

    kept = tuple(library.folder for library in vendored)
    passed_over = (*kept, f"{SUPPORT_FOLDER}/hip/")  # written for torch's hipify, and leading only to our headers
    pending = [path for path in tree.sources if not support_header_name(path) and not path.startswith(passed_over)]
    pending = [path for path in pending if has_source_suffix(path) or not is_build_file(path)]
    while pending:
        for path, result in reader.outlines(dict.fromkeys(pending, reader.assumptions), progress).items():
            if isinstance(result, Finding):
                failures[path] = result
            else:
                outlines[path] = result
                found[path] = {h.offset: find(path, h.item) for h in result.headers}
        computed = list(_computed_headers(outlines, found))
        for path, header, text in computed:
            found[path][header.start] = replace(find(path, header), computed=text)
        changed = {*pending, *(path for path, _, _ in computed)}
        targets = {place.path for path in changed for place in found.get(path, {}).values() if place.path}
        pending = sorted(path for path in targets - outlines.keys() - failures.keys() if not path.startswith(kept))
    return Index(dict(sorted(outlines.items())), found), failures


def _computed_headers(
    outlines: dict[str, Outline], found: dict[str, dict[int, Found]]
) -> Iterator[tuple[str, HeaderName, str]]:
    """Those that are still to be found, and whose macros leave no doubt."""
    lines = [e for outline in outlines.values() for e in outline.computed_includes if e.offset not in found[e.path]]
    macros = defaultdict(list)
    for placed in (each for outline in outlines.values() for each in outline.macros if lines):
        if not placed.is_dead:
            macros[placed.item.name].append(placed.item)
    for line in lines:
        words, start, end = line.item
        # A macro whose whole body is the name is translated where it is defined.
        is_plain = len(words) == 1 and any(
            macro.body[:1] == ("<",) or '"' in macro.body[0] for macro in macros[words[0]] if macro.body
        )
        with suppress(ExpansionLimitError):
            expansions = variants(Run(list(words), [start] * len(words)), macros.__getitem__)
            text, *others = {"".join(piece.text for piece in each.result) for each in expansions}
            if not (is_plain or others) and re.fullmatch(r'<.+>|".+"', text):
                yield line.path, HeaderName(text[1:-1], text[0] == '"', start, end, True), text
