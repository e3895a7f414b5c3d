"""What a file's macros do to toolkit names: form them with `##`, take them apart, or turn them into text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import closing, enclosing
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.expansion import Expansion, ExpansionLimitError, Piece, reshapes_names, variants
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


@dataclass
class Pasting:
    frozen: set[int] = field(default_factory=set)  # offsets of tokens that must keep their spelling
    formed: dict[str, tuple[Token, Piece]] = field(default_factory=dict)  # names to define, with a use that needs each
    results: dict[str, list[str]] = field(default_factory=dict)  # all that `##` forms, with the macros used
    too_large: list[Token] = field(default_factory=list)


def study_pasting(project: Project, path: str, file: LexedFile) -> Pasting:
    pasting = Pasting()
    reshaping = project.remember(__name__, lambda: project.index.macros_reaching(reshapes_names))
    if reshaping.isdisjoint(file.names):
        return pasting
    definitions = partial(project.index.live_macros, path)
    for use, tokens in _uses(file, reshaping.intersection(file.names), definitions):
        try:
            for expansion in variants(tokens, definitions):
                _record(expansion, use, pasting, project)
        except ExpansionLimitError:
            pasting.too_large.append(use)
    return pasting


def _uses(
    file: LexedFile, names: Iterable[str], definitions: Callable[[str], list[Macro]]
) -> Iterator[tuple[Token, list[Token]]]:
    """Each use of one of the macros with the tokens that it can consume. A use inside another is part of that one."""
    end = 0
    for token in file.occurrences(names):
        if token.start < end or token.run is not file.code or file.side(token) is Side.NVIDIA:
            continue
        if definitions(token.text):
            first = last = token
            if token.previous.text in ("(", ","):  # the macro may be the argument of another, which calls it
                first = _outer_macro(token, definitions) or token
                last = first
            while last.next.text == "(" and (bracket := closing(last.next)):
                last = bracket
            end = last.end
            yield token, token.run[first.index : last.index + 1]


def _outer_macro(token: Token, definitions: Callable[[str], list[Macro]]) -> Token | None:
    name = enclosing(token).previous
    return name if token.next.text != "(" and definitions(name.text) else None


def _record(expansion: Expansion, use: Token, pasting: Pasting, project: Project) -> None:
    names = project.tables.names
    surviving = {piece.origin.start for piece in expansion.result if piece.origin}
    frozen = {part.origin.start for piece in expansion.pasted for part in piece.parts if part.origin}
    frozen |= {token.start for token in expansion.stringified} - surviving
    pasting.frozen |= frozen
    for text in {piece.text for piece in expansion.pasted}:
        pasting.results.setdefault(text, []).append(use.text)
    before = ""
    for piece in expansion.result:
        is_unrenamed = piece.parts or (piece.origin and piece.origin.start in frozen)
        if is_unrenamed and piece.text in names and before not in (".", "->"):
            pasting.formed.setdefault(piece.text, (use, piece))
        before = piece.text
