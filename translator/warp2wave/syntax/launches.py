"""Kernel launches, listed from tokens: libclang drops those that it cannot type, and tree-sitter skips macros."""

from typing import NamedTuple

from warp2wave.syntax.brackets import closing, split
from warp2wave.syntax.tokens import Token


class Chevrons(NamedTuple):
    """The tokens that make up `<<<` and `>>>`. nvcc allows spaces within them."""

    opener: list[Token]
    closer: list[Token]

    @property
    def dimensions(self) -> list[list[Token]]:
        """The expressions for the grid and the block."""
        return [part for part in self.parts[:2] if part]

    @property
    def parts(self) -> list[list[Token]]:
        """A comma between template arguments cuts one short."""
        return split(self.opener[-1].until(self.closer[0]))


def find_launches(tokens: list[Token]) -> list[Chevrons]:
    """`tokens` are the file's `<` and `<<`."""
    launches = []
    for token in tokens:
        if token.next.text in ("<<", "<") and token.previous.text not in ("<<", "<", "operator"):
            opener = _run_of("<", token)
            if _length(opener) == 3 and (closer := _closer(opener[-1].next)):
                launches.append(Chevrons(opener, closer))
    return launches


def _run_of(character: str, token: Token) -> list[Token]:
    run = []
    while token.text in (character, character * 2):
        run.append(token)
        token = token.next
    return run


def _length(run: list[Token]) -> int:
    return sum(len(token.text) for token in run)


def _closer(token: Token) -> list[Token] | None:
    """The first run of three or more `>` that arguments could follow. Any before the last three close templates."""
    while token and token.text not in (";", ")", "}"):
        run = _run_of(">", token)
        if _length(run) >= 3 and run[-1].next.text not in ("::", ",", "{"):
            return run
        token = (run[-1] if run else closing(token) if token.text in ("(", "[", "{") else token).next
    return None
