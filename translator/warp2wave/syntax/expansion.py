"""Macro expansion, to learn which names `##` forms and which tokens they are made of."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple

from warp2wave.syntax.brackets import group_length, split
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.tokens import Token

MAX_STEPS = 200_000
_MAX_DEPTH = 100
_PARENTHESES = {"(": 1, ")": -1}  # the preprocessor knows no other brackets


class ExpansionLimitError(Exception):
    """One use of a macro takes more than MAX_STEPS tokens to expand."""


class Piece(NamedTuple):
    text: str
    place: Token  # the token that it is, or the use of the macro that it came from
    is_written: bool = True  # whether it is still an unchanged token of the expanded text
    parts: "tuple[Piece, ...]" = ()  # what `##` made it of
    hidden: frozenset[str] = frozenset()  # the macros that it came out of, and cannot call again

    @property
    def origin(self) -> Token | None:
        return self.place if self.is_written else None


class Expansion:
    """Expands one use of a macro. `stringified` lists the tokens that `#` turned into text on the way."""

    def __init__(self, tokens: Iterable[Token], definition: Callable[[str], Macro | None]) -> None:
        self._definition = definition
        self._steps = 0
        self.stringified: list[Token] = []
        self.pasted: list[Piece] = []
        self.result = self._expand([Piece(token.text, token) for token in tokens], 0)

    def _expand(self, pieces: list[Piece], depth: int) -> list[Piece]:
        pending, output = pieces[::-1], []
        while pending:
            self._steps += 1
            if self._steps + len(pending) > MAX_STEPS or depth > _MAX_DEPTH:
                raise ExpansionLimitError
            piece = pending.pop()
            macro = self._definition(piece.text)
            arguments = _take_arguments(pending, macro) if macro and piece.text not in piece.hidden else None
            if macro is None or arguments is None:
                output.append(piece)
                continue
            hidden = piece.hidden | {macro.name}
            body = self._substitute(macro, piece.place, arguments, depth)
            pending += (
                Piece(*new[:4], new.hidden | hidden if new.hidden else hidden) for new in reversed(body) if new.text
            )
        return output

    def _substitute(self, macro: Macro, use: Token, arguments: dict[str, list[Piece]], depth: int) -> list[Piece]:
        output: list[Piece] = []
        expanded: dict[str, list[Piece]] = {}
        for before, word, after in zip(("", *macro.body), macro.body, (*macro.body[1:], ""), strict=False):
            if word == "##" or (word == "#" and after in arguments):
                continue
            if word not in arguments:
                pieces = [Piece(word, use, False)]
            elif before == "#":
                self.stringified += (piece.origin for piece in arguments[word] if piece.origin)
                pieces = [Piece(_quoted(arguments[word]), use, False)]
            elif "##" in (before, after):
                pieces = arguments[word] or [Piece("", use, False)]
            else:
                pieces = expanded[word] = expanded.get(word) or self._expand(arguments[word], depth + 1)
            if before == "##" and output and output[-1].text != ",":
                pieces = [self._paste(output.pop(), pieces[0]), *pieces[1:]]
            output += pieces
        return output

    def _paste(self, left: Piece, right: Piece) -> Piece:
        if not left.text or not right.text:
            return left if left.text else right
        piece = Piece(left.text + right.text, left.place, False, (*(left.parts or (left,)), *(right.parts or (right,))))
        self.pasted.append(piece)
        return piece


def variants(tokens: Sequence[Token], definitions: Callable[[str], list[Macro]]) -> Iterator[Expansion]:
    """A macro can have a definition in each of several arms. Takes the first of each, then the second, and so on."""
    variant, most = 0, 1

    def definition(name: str) -> Macro | None:
        nonlocal most
        found = definitions(name)
        most = max(most, len(found))
        return found[min(variant, len(found) - 1)] if found else None

    while variant < most:
        yield Expansion(tokens, definition)
        variant += 1


def _quoted(pieces: list[Piece]) -> str:
    """Only the spaces that keep words apart are kept."""
    text = re.sub(r"(?<!\w) | (?!\w)", "", " ".join(piece.text for piece in pieces))
    return '"{}"'.format(re.sub(r'(["\\])', r"\\\1", text))


def _take_arguments(pending: list[Piece], macro: Macro) -> dict[str, list[Piece]] | None:
    """Pops a call's arguments from the reversed list `pending`. None if the macro needs some and is not called."""
    if macro.parameters is None:
        return {}
    length = group_length((piece.text for piece in reversed(pending)), _PARENTHESES)
    if length < 2:
        return None
    listed = pending[-2:-length:-1]
    del pending[-length:]
    values = split(listed, ",", _PARENTHESES)
    if macro.variadic:
        named = values[: len(macro.parameters) - 1]
        values = [*named, listed[sum(map(len, named)) + len(named) :]]
    return dict(zip(macro.parameters, chain(values, repeat([])), strict=False))


def reshapes_names(macro: Macro) -> bool:
    """Whether the macro pastes names together, or uses an argument only as text."""
    body = macro.body
    pastes = any(word == "##" and re.match(r"\w", before) for before, word in pairwise(body))
    uses = [(word, before == "#") for before, word in zip(("", *body), body, strict=False)]
    return pastes or any((name, True) in uses and (name, False) not in uses for name in macro.parameters or ())
