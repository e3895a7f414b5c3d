"""The words of a tree that mean something which a port cannot have, going by their spelling alone."""

import re
from collections.abc import Set
from fnmatch import fnmatchcase

from warp2wave.core.tables import Row, read_table
from warp2wave.meaning.tree.outline import TRANSLATED_SIDES
from warp2wave.meaning.tree.project import Project, remembered


def is_missing(row: Row) -> bool:
    """HIP declares some types and constants of what the target lacks, and those do no harm."""
    return row.hip is None or (bool(row.feature) and row.kind == "functions")


def declared_by(header: str) -> re.Pattern[str] | None:
    """The names of a header that ROCm lacks, if they are known."""
    patterns = read_table("libraries.toml")["declared"]
    return next((re.compile(names) for glob, names in patterns.items() if fnmatchcase(header, glob)), None)


@remembered
def missing_headers(project: Project, path: str) -> dict[int, re.Pattern[str]]:
    """By the offset of each one that the file includes, the names that it declares."""
    found, missing = project.index.found[path], {}
    for header in project.index.outlines[path].headers:
        if header.item.is_include and header.side in TRANSLATED_SIDES and found[header.offset].path is None:
            row = project.tables.header(header.item.name)
            if not (header.is_dead or (row and row.hip)) and (names := declared_by(header.item.name)):
                missing[header.offset] = names
    return missing


def find_gaps(project: Project, words: Set[str]) -> set[str]:
    """Those of the words. A library's member is spelled with the qualifier before it."""
    index, tables = project.index, project.tables
    rows = (tables.names[word] for word in words & tables.names.keys())
    gaps = {row.name for row in rows if is_missing(row) and not row.is_common_word}
    for pattern in {each for path in index.outlines for each in missing_headers(project, path).values()}:
        gaps.update(word for word in filter(pattern.fullmatch, words) if "::" not in word and word not in tables.names)
    spellings = {(name, name) for name in tables.members}.union(*(o.namespace_aliases for o in index.outlines.values()))
    for alias, namespace in spellings:
        members = (name for name, row in tables.members.get(namespace, {}).items() if row.hip is None)
        gaps |= words & {f"{alias}::{name}" for name in members}
    return gaps - index.macros.keys() - index.declarations.keys()


def may_have_gaps(project: Project) -> bool:
    """Much cheaper than finding them."""

    def compute() -> bool:
        tables, outlines = project.tables, project.index.outlines
        suspects = {name for name, row in tables.names.items() if is_missing(row)} | tables.missing_members
        return any(not o.names.isdisjoint(suspects) or missing_headers(project, p) for p, o in outlines.items())

    return project.remember(__name__, compute)
