"""The macros that tuning writes into sources. They can be taken out again, so each run starts from the same text."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping

from warp2wave.core.edits import Edit, apply_edits, insert, remove
from warp2wave.core.source import Source
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.passes.adapting import address_of
from warp2wave.syntax.brackets import after_template_arguments, call_arguments, closing
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.functions import BOUND_ATTRIBUTES, Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token, end_of_trivia
from warp2wave.tuning.choices import Choice
from warp2wave.tuning.formulas import argument_words, template_arguments
from warp2wave.tuning.kernels import Kernel
from warp2wave.tuning.launches import LaunchSite
from warp2wave.tuning.shapes import limit_factors, reshaped_sites
from warp2wave.workspace.tree import SUPPORT_FOLDER

HEADER = f"{SUPPORT_FOLDER}/tuning.h"
MARKS = BOUNDS, BLOCK, SHAPE, GUARD, BACKED = "W2W_BOUNDS_", "W2W_BLOCK_", "W2W_SHAPE_", "W2W_GUARD_", "W2W_BACKED_"
PROBE = "unsized_"


def unmarked(data: bytes) -> bytes:
    """The #include stays, so that lines keep their numbers."""
    source = Source(data)
    if HEADER not in source.text:
        return data
    file = LexedFile(source, Assumptions())
    names = [name for name in file.names if name.startswith(MARKS)]
    edits = [edit for token in file.occurrences(names) for edit in _unmarking(source, token)]
    return source.encode(apply_edits(source, edits)[0])


def _unmarking(source: Source, mark: Token) -> Iterator[Edit]:
    parts, end = call_arguments(mark), closing(mark.next)
    if not parts:
        yield remove(source, mark, mark)
    elif mark.text.startswith(GUARD):
        yield Edit(mark.start, end.end + (source.text[end.end : end.end + 1] == " "), "")
    elif mark.text.startswith(BOUNDS):
        yield Edit(mark.start, parts[1][0].start, source.text[parts[0][0].start : parts[0][-1].end] + "(")
    else:
        yield Edit(mark.start, mark.next.end, "")
        yield Edit(parts[1][-1].end if mark.text.startswith(SHAPE) else end.start, end.end, "")


def marked(
    project: Project, chosen: Mapping[Kernel, Choice], names: Mapping[Kernel, str], wave: int, is_probing: bool
) -> dict[str, bytes]:
    """Each source that has marks, or an #include for them."""
    edits = defaultdict(list)
    for kernel, choice in chosen.items():
        for path, edit in _marking(project, kernel, choice, names[kernel], wave):
            edits[path].append(edit)
        for site in kernel.unsized if is_probing and choice.has_formula else ():
            edits[site.path] += _probing(kernel, site, names[kernel])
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
        if choice.is_bounded:
            yield from (
                (each.path, edit)
                for edit in _body_edits(Model(project, each.path), each.function, name, is_guarded(kernel, choice))
            )
    reshaped = reshaped_sites(project, kernel, choice.shape, wave)
    is_bounded = choice.is_bounded and not choice.has_formula
    for site in kernel.launches:
        if site.shape and not project.tree.is_excluded(site.path) and (is_bounded or site in reshaped):
            yield from (
                (site.path, edit) for edit in _launch_edits(project, kernel, site, name, is_bounded, site in reshaped)
            )


def is_guarded(kernel: Kernel, choice: Choice) -> bool:
    return choice.has_formula or (choice.is_bounded and kernel.needs_guard)


def _body_edits(model: Model, function: Function, name: str, has_guard: bool) -> Iterator[Edit]:
    """The guard comes last, since other statements must come first. A backed form takes the bound too."""
    address, naming = address_of(model, function) if has_guard else ("", [])
    if address and not naming:
        yield insert(function.last.start, f"{GUARD}{name}({address}) ")
    for word in (each for each in model.file.names if each.endswith("blocks_of")):
        for each in model.file.between(word, function.body, function.last):
            if each.previous.previous.text == "w2w" and (end := after_template_arguments(each).previous):
                yield insert(each.next.next.start, f"{BACKED}{name}(")
                yield insert(end.start, ")")


def _probing(kernel: Kernel, site: LaunchSite, name: str) -> list[Edit]:
    """Each instance of the launch makes an instance of an empty kernel, which is named for the formula's value."""
    given = {
        each.name: " ".join(argument_words(tokens))
        for each, tokens in template_arguments(site.name, kernel.parameters).items()
    }
    probe = f"::w2w::tuning::{PROBE}{name}<({kernel.formula and kernel.formula.code(given)})>"
    return [insert(site.block[0].start, f"((void)&{probe}, dim3("), insert(site.block[-1].end, "))")]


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
