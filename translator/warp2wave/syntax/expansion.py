"""Macro expansion, to learn which names `##` forms and which tokens they are made of."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from warp2wave.syntax.directives import Macro
from warp2wave.syntax.tokens import Token

MAX_STEPS = 200_000
_MAX_DEPTH = 100


class ExpansionLimitError(Exception):
    """One use of a macro takes more than MAX_STEPS tokens to expand."""


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    origin: Token | None = None  # set while it is still an unchanged token of the expanded text
    parts: "tuple[Piece, ...]" = ()  # what `##` made it of
    hidden: frozenset[str] = frozenset()  # the macros that it came out of, and cannot call again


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
            macro = None if piece.text in piece.hidden else self._definition(piece.text)
            arguments = _take_arguments(pending, macro) if macro else None
            if macro is None or arguments is None:
                output.append(piece)
                continue
            hidden = piece.hidden | {macro.name}
            body = self._substitute(macro, arguments, depth)
            pending += (replace(each, hidden=each.hidden | hidden) for each in reversed(body) if each.text)
        return output

    def _substitute(self, macro: Macro, arguments: dict[str, list[Piece]], depth: int) -> list[Piece]:
        output: list[Piece] = []
        for before, word, after in zip(("", *macro.body), macro.body, (*macro.body[1:], ""), strict=False):
            if word == "##" or (word == "#" and after in arguments):
                continue
            if word not in arguments:
                pieces = [Piece(word)]
            elif before == "#":
                self.stringified += (piece.origin for piece in arguments[word] if piece.origin)
                pieces = [Piece(_quoted(arguments[word]))]
            elif "##" in (before, after):
                pieces = arguments[word] or [Piece("")]
            else:
                pieces = self._expand(arguments[word], depth + 1)
            if before == "##" and output and output[-1].text != ",":
                pieces = [self._paste(output.pop(), pieces[0]), *pieces[1:]]
            output += pieces
        return output

    def _paste(self, left: Piece, right: Piece) -> Piece:
        if not left.text or not right.text:
            return left if left.text else right
        piece = Piece(left.text + right.text, parts=(*(left.parts or (left,)), *(right.parts or (right,))))
        self.pasted.append(piece)
        return piece


def _quoted(pieces: list[Piece]) -> str:
    """Only the spaces that keep words apart are kept."""
    text = re.sub(r"(?<!\w) | (?!\w)", "", " ".join(piece.text for piece in pieces))
    return '"{}"'.format(re.sub(r'(["\\])', r"\\\1", text))


def _take_arguments(pending: list[Piece], macro: Macro) -> dict[str, list[Piece]] | None:
    """Pops a call's arguments from the reversed list `pending`. None if the macro needs some and is not called."""
    if macro.parameters is None:
        return {}
    if not pending or pending[-1].text != "(":
        return None
    values: list[list[Piece]] = [[]]
    depth = 1
    for index in range(len(pending) - 2, -1, -1):
        piece = pending[index]
        depth += (piece.text == "(") - (piece.text == ")")
        if depth == 0:
            del pending[index:]
            values += [[] for _ in macro.parameters]
            return dict(zip(macro.parameters, values, strict=False))
        if depth == 1 and piece.text == "," and not (macro.variadic and len(values) == len(macro.parameters)):
            values.append([])
        else:
            values[-1].append(piece)
    return None


def reshapes_names(macro: Macro) -> bool:
    """Whether the macro pastes names together, or uses an argument only as text."""
    body = macro.body
    pastes = any(word == "##" and re.match(r"\w", before) for before, word in pairwise(body))
    uses = [(word, before == "#") for before, word in zip(("", *body), body, strict=False)]
    return pastes or any((name, True) in uses and (name, False) not in uses for name in macro.parameters or ())
