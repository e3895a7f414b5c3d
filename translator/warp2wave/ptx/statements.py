"""The C++ side of an asm statement: its template and its operands."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from warp2wave.core.edits import Copy, Part
from warp2wave.ptx.syntax import PtxError
from warp2wave.syntax.brackets import closing, group_length, split
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.expansion import Expansion, Piece
from warp2wave.syntax.expressions import CHANGING
from warp2wave.syntax.tokens import NO_TOKEN, Kind, Token

_QUALIFIERS = frozenset({"volatile", "__volatile__", "__volatile", "inline", "goto"})
_ESCAPES = {"n": "\n", "t": "\t", "r": "\n", "\n": "", "\r": ""}

MacroLookup = Callable[[str], Macro | None]


@dataclass(frozen=True)
class Argument:
    """A C++ expression that is an operand."""

    constraint: str
    pieces: Sequence[Piece]
    is_output: bool

    @property
    def words(self) -> list[str]:
        return [piece.text for piece in self.pieces]

    @property
    def code(self) -> list[Part]:
        first, last = self.pieces[0].origin, self.pieces[-1].origin
        if (
            first
            and last
            and all(piece.origin for piece in self.pieces)
            and last.index - first.index < len(self.pieces)
        ):
            return [Copy(first.start, last.end)]
        spaced = ((Copy(p.origin.start, p.origin.end) if p.origin else p.text, " ") for p in self.pieces)
        return [part for pair in spaced for part in pair][:-1]

    def is_pure(self, macro_parameters: Sequence[str]) -> bool:
        """Whether it may be evaluated any number of times."""
        calls = any(word == "(" and re.match(r"[\w>]", before) for before, word in pairwise(self.words))
        changes = not CHANGING.isdisjoint(self.words)
        return not calls and not changes and set(self.words).isdisjoint(macro_parameters)


@dataclass(frozen=True)
class Statement:
    template: Sequence[Token]
    arguments: Sequence[Argument]


def brackets(keyword: Token) -> tuple[Token, Token]:
    opener = keyword.next
    while opener.text in _QUALIFIERS:
        opener = opener.next
    return (opener, closing(opener)) if opener.text == "(" else (NO_TOKEN, NO_TOKEN)


def sections(tokens: Sequence[Token]) -> list[list[Token]]:
    """The template, the outputs, the inputs and the clobbers."""
    halves = (section for part in split(tokens, "::") for section in (*split(part, ":"), []))
    return [*halves, [], []]


def read_statement(tokens: Sequence[Token], definition: MacroLookup) -> Statement:
    template, outputs, inputs, *_ = sections(tokens)
    lists = ((outputs, True), (inputs, False))
    return Statement(template, [each for listed, kind in lists for each in _arguments(listed, kind, definition)])


def string_value(literal: str) -> str:
    prefix, _, rest = literal.partition('"')
    if prefix.endswith("R"):
        return rest[rest.index("(") + 1 : rest.rindex(")")]
    return re.sub(r"\\(\r\n|.)", lambda match: _ESCAPES.get(match[1][0], match[1]), rest[:-1], flags=re.DOTALL)


def _arguments(tokens: Sequence[Token], is_output: bool, definition: MacroLookup) -> list[Argument]:
    arguments = []
    for listed in filter(None, split(tokens)):
        is_macro = listed[0].kind is not Kind.STRING and definition(listed[0].text)
        pieces = Expansion(listed, definition).result if is_macro else [Piece(each.text, each) for each in listed]
        while pieces:
            words = [piece.text for piece in pieces]
            opener = words.index("(") if "(" in words else 0
            closer = opener + group_length(words[opener:]) - 1
            if not opener or closer <= opener + 1:
                raise PtxError(f"its operand `{words[0]}` cannot be read", "write the operands out in the statement")
            constraint = "".join(string_value(word) for word in words[:opener] if word.endswith('"'))
            arguments.append(Argument(constraint, pieces[opener + 1 : closer], is_output))
            pieces = pieces[closer + 1 + (words[closer + 1 : closer + 2] == [","]) :]  # nvcc needs no comma
    return arguments
