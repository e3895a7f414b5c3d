"""The macros that tuning writes into sources. They can be taken out again, so each run starts from the same text."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping

from warp2wave.core.edits import Edit, apply_edits, insert, remove
from warp2wave.core.source import Source
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.brackets import call_arguments, closing
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.functions import BOUND_ATTRIBUTES
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token, end_of_trivia
from warp2wave.tuning.choices import Choice
from warp2wave.tuning.kernels import Kernel
from warp2wave.tuning.launches import LaunchSite
from warp2wave.tuning.shapes import limit_factors, reshaped_sites
from warp2wave.workspace.tree import SUPPORT_FOLDER

HEADER = f"{SUPPORT_FOLDER}/tuning.h"
BOUNDS, BLOCK, SHAPE = "W2W_BOUNDS_", "W2W_BLOCK_", "W2W_SHAPE_"


def unmarked(data: bytes) -> bytes:
    """The #include stays, so that lines keep their numbers."""
    source = Source(data)
    if HEADER not in source.text:
        return data
    file = LexedFile(source, Assumptions())
    names = [name for name in file.names if name.startswith((BOUNDS, BLOCK, SHAPE))]
    edits = [edit for token in file.occurrences(names) for edit in _unmarking(source, token)]
    return source.encode(apply_edits(source, edits)[0])


def _unmarking(source: Source, mark: Token) -> Iterator[Edit]:
    parts, end = call_arguments(mark), closing(mark.next)
    if not parts:
        yield remove(source, mark, mark)
    elif mark.text.startswith(BOUNDS):
        yield Edit(mark.start, parts[1][0].start, source.text[parts[0][0].start : parts[0][-1].end] + "(")
    else:
        yield Edit(mark.start, mark.next.end, "")
        yield Edit(parts[1][-1].end if mark.text.startswith(SHAPE) else end.start, end.end, "")


def marked(
    project: Project, chosen: Mapping[Kernel, Choice], names: Mapping[Kernel, str], wave: int
) -> dict[str, bytes]:
    """Each source that has marks, or an #include for them."""
    edits = defaultdict(list)
    for kernel, choice in chosen.items():
        for path, edit in _marking(project, kernel, choice, names[kernel], wave):
            edits[path].append(edit)
    outlines = project.index.outlines
    including = {path for path in outlines if any(each.item.name.endswith(HEADER) for each in outlines[path].headers)}
    return {path: _edited(project.read(path), path, edits[path]) for path in sorted(edits.keys() | including)}


def _marking(project: Project, kernel: Kernel, choice: Choice, name: str, wave: int) -> Iterator[tuple[str, Edit]]:
    for each in kernel.definitions if choice.bounds else ():
        own = next((token for token in each.function.specifiers if token.text in BOUND_ATTRIBUTES), None)
        if own:
            yield each.path, Edit(own.start, own.next.next.start, f"{BOUNDS}{name}({own.text}, ")
        else:
            yield each.path, insert(_qualified(each.function.name).start, f"{BOUNDS}{name} ")
    reshaped = reshaped_sites(project, kernel, choice.shape, wave)
    is_bounded = any(bound.threads for bound in choice.bounds.values())
    for site in kernel.launches:
        if site.shape and not project.tree.is_excluded(site.path) and (is_bounded or site in reshaped):
            yield from (
                (site.path, edit) for edit in _launch_edits(project, kernel, site, name, is_bounded, site in reshaped)
            )


def _launch_edits(
    project: Project, kernel: Kernel, site: LaunchSite, name: str, is_bounded: bool, is_reshaped: bool
) -> Iterator[Edit]:
    grid, block = site.shape[:2]
    closer = ")" * is_bounded
    if is_bounded:
        yield insert(block[0].start, f"{BLOCK}{name}(")
    if is_reshaped:
        text = project.read(site.path).source.text
        factors = [text[each[0].start : each[-1].end] for each in limit_factors(kernel, site)]
        limit = " * ".join(f"double({each})" for each in factors) if factors[1:] else "".join(factors)
        closer += f", {limit})" if limit else ")"
        yield insert(grid[0].start, f"{SHAPE}{name}(")
    yield insert(block[-1].end, closer)


def _qualified(name: Token) -> Token:
    while name.previous.text == "::" and name.previous.previous.text != "void":
        name = name.previous.previous
    return name


def _edited(file: LexedFile, path: str, edits: list[Edit]) -> bytes:
    source = file.source
    own = [each for each in file.headers if each.name.endswith(HEADER)]
    if not edits:
        edits = [Edit(source.line_start(each.start), source.next_line(each.end), "") for each in own]
    elif not own:
        line = f'#include "{posixpath.relpath(HEADER, posixpath.dirname(path) or ".")}"{source.newline}'
        edits = [insert(_include_place(file, min(edit.start for edit in edits)), line), *edits]
    return source.encode(apply_edits(source, edits)[0])


def _include_place(file: LexedFile, first_use: int) -> int:
    """After the last unconditional #include before the first mark, or else before all code."""
    for header in reversed(file.headers):
        is_plain = header.is_include and file.arms.at(header.start).is_certain and file.is_at_file_scope(header.start)
        if is_plain and header.end < first_use and not file.arms.at(header.start).requirements:
            return file.source.next_line(end_of_trivia(file.source, header.end))
    first = min([each.start for each in file.code[:1]] + [each.start for each in file.directives[:1]])
    is_alone = not file.source.text[file.source.line_start(first) : first].strip()
    return file.source.line_start(first) if is_alone else file.source.start
