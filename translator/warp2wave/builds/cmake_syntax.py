"""A CMake file's commands, with the places of their words."""

from functools import lru_cache
from typing import NamedTuple

from warp2wave.builds.words import Word
from warp2wave.core.source import Source


class CMakeSyntaxError(ValueError):
    pass


class Command(NamedTuple):
    name: Word
    arguments: list[Word]  # without their quotes
    end: int

    @property
    def identifier(self) -> str:
        return self.name.text.lower()

    @property
    def words(self) -> list[str]:
        return [each.text for each in self.arguments]


def read_commands(source: Source) -> list[Command]:
    return _commands(" " * source.start + source.text[source.start :])


@lru_cache(1024)  # a file is read for its facts, and again to be ported
def _commands(text: str) -> list[Command]:
    from cmake_parser import CMakeParseError, ast, parse_raw

    try:
        nodes = [node for node in parse_raw(text) if isinstance(node, ast.Command)]
    except CMakeParseError as error:
        raise CMakeSyntaxError(str(error)) from error
    commands = []
    for node in nodes:
        spans = ((token.span, token.kind == "QUOTED") for token in node.args if token.kind != "COMMENT")
        arguments = [Word(text[at.start + quoted : at.stop - quoted], at.start + quoted) for at, quoted in spans]
        commands.append(Command(Word(node.identifier, node.span.start), arguments, node.span.stop))
    return commands
