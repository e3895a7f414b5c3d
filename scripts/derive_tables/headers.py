"""Building the header table."""

import re
from collections.abc import Sequence

from .exceptions import DerivationError, Exceptions, Row, matches
from .releases import first_releases
from .rocm import Rocm
from .toolkit import Toolkit


def derive_headers(exceptions: Exceptions, toolkits: Sequence[Toolkit], rocm: Rocm) -> dict[str, Row]:
    headers = {header for toolkit in toolkits for header in toolkit.headers()}
    return {
        header: _row(header, exceptions, rocm)
        for header in sorted(headers)
        if not matches(exceptions.skipped_headers, header)
    }


def date_headers(rows: dict[str, Row], exceptions: Exceptions, releases: Sequence[Rocm]) -> dict[str, list[str]]:
    """By release, the targets that an older one lacks."""
    groups: dict[str, list[str]] = {}
    for library in exceptions.libraries:
        targets = {row["hip"] for row in rows.values() if row["library"] == library.name and "hip" in row}
        present = {
            rocm.release: {target for target in targets if rocm.has([target])}
            for rocm in releases
            if rocm.has(library.hip)
        }
        for release, headers in first_releases(targets, present, exceptions.appeared).items():
            groups.setdefault(release, []).extend(headers)
    return groups


def _row(header: str, exceptions: Exceptions, rocm: Rocm) -> Row:
    """From the first pattern that matches the header and has a usable target, or wants none."""
    for pattern, settings in exceptions.headers.items():
        if not (match := re.fullmatch(pattern, header)):
            continue
        row = dict(settings)
        library = next(each for each in exceptions.libraries if each.key == row["library"])
        row["library"] = library.name
        must_compile_alone = row.pop("if_it_compiles_alone", False)
        if "hip" in row:
            row["hip"] = target = match.expand(row["hip"])
            if not (rocm.include / target).exists() or (must_compile_alone and not rocm.compiles_alone(target)):
                continue
            if library.defines:
                row["defines"] = library.defines
        return row
    raise DerivationError(f"no pattern under [headers] covers {header}")
