"""The NVIDIA libraries that a tree uses, and what takes their place on ROCm."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from warp2wave.core.tables import ForeignLibrary, Row, foreign_libraries, read_table
from warp2wave.meaning.tree.project import Project
from warp2wave.report.summary import Report

_GAP = "no-counterpart"


@dataclass
class Library:
    name: str
    counterpart: str
    is_foreign: bool = False  # its counterpart has another interface
    paths: set[str] = field(default_factory=set)
    gaps: set[str] = field(default_factory=set)  # the names and headers in use that are not translated


def libraries_used(report: Report) -> list[Library]:
    """Those that need work by hand come first."""
    table = read_table("libraries.toml")
    counterparts = {name: row["name"] for name, row in table["linked"].items() if "name" in row} | table["counterparts"]
    known = {name: Library(name, counterpart) for name, counterpart in counterparts.items()}
    foreign = {each.help: _foreign(each) for each in foreign_libraries()}
    for translation in report.translations:
        for path, result in translation.all_results.items():
            if translation.project.tree.is_ignored(path):
                continue
            shown = translation.project.tree.shown(path)
            gaps = {each.message.partition(" ")[0].strip("`<>") for each in result.findings if each.rule == _GAP}
            for row in _rows(translation.project, path):
                if library := known.get(row.library):
                    library.paths.add(shown)
                    library.gaps |= gaps & {row.name}
            for finding in result.findings:
                if finding.rule == "foreign-library" and finding.help in foreign:
                    foreign[finding.help].paths.add(shown)
    used = (each for each in (*known.values(), *foreign.values()) if each.paths)
    return sorted(used, key=lambda each: (not each.is_foreign, not each.gaps, -len(each.paths), each.name))


def _foreign(library: ForeignLibrary) -> Library:
    if library.is_source:
        return Library(library.name, "its own port, once a copy lies in the tree")
    return Library(library.name, library.help.removeprefix("port it to "), True)


def _rows(project: Project, path: str) -> Iterator[Row]:
    """A file can call a library that only another file includes."""
    if outline := project.index.outlines.get(path):
        yield from (row for _, row in project.toolkit_headers(path))
        rows = (project.tables.names[name] for name in outline.names if name in project.tables.names)
        yield from (row for row in rows if not row.is_common_word and row.name not in project.index.declarations)
