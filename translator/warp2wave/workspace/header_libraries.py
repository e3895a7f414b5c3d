"""Copies of large libraries of headers. They come with their own tests and tools, which a project does not build."""

from collections.abc import Collection
from typing import NamedTuple

from warp2wave.core.tables import read_table


class HeaderLibrary(NamedTuple):
    name: str
    marker: str
    folders: tuple[str, ...]  # each ends in a slash
    products: str  # a pattern for the names by which a project asks it for tensor cores
    multiplying: str  # for those through which a kernel then gets to them
    features: dict[str, str]  # for those that need each feature of `features.toml`
    capabilities: dict[str, str]  # and for those that need each compute capability


def find_header_libraries(sources: Collection[str]) -> list[HeaderLibrary]:
    """Those beside which there are other sources. A copy on its own is what the user wants ported."""
    found = []
    for name, row in read_table("libraries.toml")["included"].items():
        for marker in (path for path in sources if f"/{path}".endswith(f"/{row['marker']}")):
            include = marker.removesuffix(row["marker"])
            checkout = include.removesuffix("include/")
            is_checkout = bool(checkout) and any(path.startswith(checkout + row["checkout"]) for path in sources)
            folders = (checkout,) if is_checkout else tuple(f"{include}{folder}/" for folder in row["folders"])
            if not all(path.startswith(folders) for path in sources):
                found.append(
                    HeaderLibrary(
                        name, marker, folders, row["products"], row["multiplying"], row["features"], row["capabilities"]
                    )
                )
    return found
