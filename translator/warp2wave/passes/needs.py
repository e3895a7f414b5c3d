"""What of the toolkit a file cannot be built without."""

from collections.abc import Iterator

from warp2wave.core.edits import Span
from warp2wave.core.tables import Row
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import case_label


def needed_rows(unit: Unit) -> Iterator[tuple[Span, Row]]:
    yield from ((header.item, row) for header, row in unit.project.toolkit_headers(unit.path))
    yield from ((use.token, use.row) for use in unit.member_uses)
    for use in unit.uses():
        is_dropped = use.row.kind == "statuses" and case_label(use.token)  # see impossible-status
        if not is_dropped and not (use.token.is_tested_by_defined and (use.row.kind == "macros" or use.row.hip)):
            yield use.token, use.row
