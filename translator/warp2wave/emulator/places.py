"""From addresses in a program or a code object to lines of source."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.emulator.tools import Tools

_MOST_PLACES = 6
# An instruction that the compiler merged from two lines has neither, so one of these before it lends its own.
_NEIGHBOURS = range(0, 68, 4)
_SYMBOLIZER = ("llvm-symbolizer", "--no-debuginfod", "--output-style=JSON", "--functions=short")
_BATCH = 10_000  # addresses on one command line

Address = tuple[str, int]  # a file, and an address as it has them
_SYSTEM_LIBRARY = re.compile(r"/(?:lib(?:c|m|stdc\+\+|c10\w*|torch\w*|python[\d.]+)\.so|python)[.\d]*$|/lib-dynload/")
_TORCH_HEADER = re.compile(r"/(?:torch/include|warp2wave/torch/\w+)/")


@dataclass(frozen=True)
class SourcePlace:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, order=True)
class SourceLine:
    """As it is shown to the user."""

    path: str
    line: int
    text: str | None = field(compare=False)  # None if the file cannot be read


class Places:
    """The lines of instructions in kernels and of the host's calls, all looked up at once."""

    def __init__(self, instructions: Iterable[Address], callers: Iterable[Address], tools: Tools) -> None:
        wanted = [near for instruction in instructions for near in _around(instruction)]
        wanted += [(file, address) for file, address in callers if not _SYSTEM_LIBRARY.search(file)]
        self._found = _symbolize(wanted, tools)
        folders = tools.rocm / "include", tools.llvm.resolve().parent / "lib", Path("/usr/include")
        self._foreign_folders = tuple(folder.resolve() for folder in folders)

    def inlined(self, instruction: Address | None) -> list[SourcePlace]:
        """Its line and those of the calls that it was inlined from, ROCm's headers too."""
        known = [self._found[near] for near in _around(instruction) if self._found[near]] if instruction else []
        return next(filter(self._own, known), known[0] if known else [])

    def shown(self, instruction: Address | None, callers: Sequence[Address]) -> tuple[SourcePlace, ...]:
        """Those in the program's own code. A library's kernel, such as Thrust's, is placed where the host calls it."""
        inside = self.inlined(instruction)
        outside = [place for file, address in callers for place in self._found[file, address]]
        return tuple(self._own(inside) or self._own(outside) or inside[:1])[:_MOST_PLACES]

    def behind(self, way: Iterable[Address]) -> tuple[tuple[SourcePlace, ...], bool]:
        """For an instruction and its calls: the program's own lines, and whether they lead into a support header."""
        places = [place for address in way for place in self.inlined(address)]
        inner = takewhile(lambda place: _is_foreign(place.path, self._foreign_folders), places)
        return tuple(self._own(places)), any(_is_support(place.path) for place in inner)

    def _own(self, places: list[SourcePlace]) -> list[SourcePlace]:
        return [place for place in places if not _is_foreign(place.path, self._foreign_folders)]


@cache
def _is_foreign(source: str, folders: tuple[Path, ...]) -> bool:
    path = Path(source).resolve()
    return _is_support(source) or bool(_TORCH_HEADER.search(source)) or any(map(path.is_relative_to, folders))


@cache
def _is_support(source: str) -> bool:
    return any(each.name == "warp2wave" and (each / "prelude.h").exists() for each in Path(source).resolve().parents)


def _around(instruction: Address) -> list[Address]:
    file, address = instruction
    return [(file, address - distance) for distance in _NEIGHBOURS]


def _symbolize(addresses: Iterable[Address], tools: Tools) -> defaultdict[Address, list[SourcePlace]]:
    """For each, its line and then those of the calls that were inlined. There are none without line tables."""
    by_file: dict[str, list[int]] = defaultdict(list)
    for file, address in set(addresses):
        by_file[file].append(address)
    places: defaultdict[Address, list[SourcePlace]] = defaultdict(list)
    batches = ((file, each[at : at + _BATCH]) for file, each in by_file.items() for at in range(0, len(each), _BATCH))
    for file, wanted in batches:
        try:
            printed = tools.run(*_SYMBOLIZER, f"--obj={file}", *map(hex, wanted))
        except UsageError:
            continue  # what happened there is still worth reporting
        for address, answer in zip(wanted, json.loads(printed.decode(errors="replace")), strict=True):
            # The device library's functions have no lines, so neither have those that a port puts in their place.
            frames = (each for each in answer.get("Symbol", ()) if not each["FunctionName"].startswith("__ockl_"))
            places[file, address] = [SourcePlace(each["FileName"], each["Line"]) for each in frames if each["Line"]]
    return places
