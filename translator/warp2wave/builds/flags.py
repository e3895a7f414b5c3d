"""nvcc's flags and the toolkit's libraries, from `rules/flags.toml`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from warp2wave.core.tables import read_table

_JOINED = ("-D", "-U", "-I", "-L", "-l", "-O", "-t")  # the only ones whose value may follow with nothing between
# What nvcc passes on to the host's compiler, and clang reads too.
_HOST_FLAG = re.compile(
    r"-(?:W|f|m[a-z]|g\w|pthread$|pedantic|rdynamic$|static|pipe$|no-pie$|pie$|MQ|-offload-|-sysroot)"
)


class Flag(NamedTuple):
    spellings: tuple[str, ...]
    takes_value: bool
    hip: str = ""
    cases: Mapping[str, str] | None = None
    listed: bool = False
    dropped: str = ""
    warning: str = ""
    refused: str = ""
    role: str = ""


class FlagUse(NamedTuple):
    flag: Flag | None  # None for a word that nvcc does not know
    value: str
    first: int  # its words' places
    last: int


@cache
def all_flags() -> tuple[Flag, ...]:
    rows = read_table("flags.toml")["flags"].items()
    return tuple(Flag(tuple(key.removesuffix("=").split()), key.endswith("="), **row) for key, row in rows)


@cache
def _by_spelling() -> dict[str, Flag]:
    return {spelling: flag for flag in all_flags() for spelling in flag.spellings}


def flag_named(spelling: str) -> Flag:
    return _by_spelling()[spelling]


def read_flags(words: Sequence[str]) -> Iterator[FlagUse]:
    """The flags among the words of a command line. The host compiler's own are passed over."""
    at = 0
    while at < len(words):
        word, first = words[at], at
        name, equals, value = word.partition("=")
        flag = _by_spelling().get(name)
        at += 1
        if name == "-Werror" and not equals and (at == len(words) or words[at].startswith(("-", "$"))):
            continue  # the host compiler's, which takes no value
        if flag and flag.takes_value and not equals and at < len(words):
            value, at = words[at], at + 1
        elif not flag and word[:2] in _JOINED and (word[1] != "t" or word[2:].isdigit()):
            flag, value = _by_spelling()[word[:2]], word[2:]
        if flag or (re.match(r"--?[A-Za-z]", word) and not _HOST_FLAG.match(word)):
            yield FlagUse(flag, value, first, at - 1)


def libraries() -> Mapping[str, str]:
    table: Mapping[str, str] = read_table("flags.toml")["libraries"]
    return table


def rocm_library(name: str) -> str | None:
    """What to link in place of one of the toolkit's libraries. None for any other name."""
    return libraries().get(name.removesuffix("_static"))


def is_foreign_library(name: str) -> bool:
    pattern = read_table("flags.toml")["foreign"]["libraries"]
    return bool(re.fullmatch(pattern, name.removesuffix("_static"), re.IGNORECASE))
