"""An algorithm of Thrust is called without its header, which another of CUDA's happened to include.

rocThrust's headers include fewer of each other, so the file gets the algorithm's own.
"""

from collections.abc import Iterator
from functools import cache

from warp2wave.core.outcomes import Change
from warp2wave.core.tables import read_table
from warp2wave.engine.unit import Unit
from warp2wave.passes.inclusion import missing_include

TRIGGERS = ("thrust",)
SPARES_LIBRARIES = True


@cache
def _headers() -> dict[str, str]:
    algorithms = read_table("libraries.toml")["thrust-algorithms"]
    return {name: f"thrust/{header}.h" for header, names in algorithms.items() for name in names.split()}


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or "Thrust" not in unit.project.libraries(unit.path):
        return

    def included(root: str) -> set[str]:
        headers = (each for path in unit.index.closure(root) for each in unit.project.toolkit_headers(path))
        return {row.name for placed, row in headers if placed.is_certain}

    everywhere = set.intersection(*map(included, unit.index.roots(unit.path)))
    for token in unit.tokens("thrust"):
        header = _headers().get(token.next.next.text) if token.next.text == "::" else None
        if header and header not in everywhere and missing_include(unit, token, header):
            yield Change(token, include=header)
