"""Whether a use needs an include of its own."""

from warp2wave.engine.unit import Unit
from warp2wave.support.headers import with_dependencies
from warp2wave.syntax.tokens import Token


def missing_include(unit: Unit, use: Token, header: str | None) -> str | None:
    """The header, unless one of the file's toolkit headers becomes it in time."""
    arms = unit.file.arms
    is_included = header and any(
        placed.item.is_include
        and placed.offset < use.start
        and arms.at(placed.offset).requirements <= arms.at(use.start).requirements
        and header in {row.hip, *with_dependencies([str(row.hip)])}
        for placed, row in unit.project.toolkit_headers(unit.path)
    )
    return None if is_included else header
