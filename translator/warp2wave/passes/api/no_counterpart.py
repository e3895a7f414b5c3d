"""A name or header of the CUDA toolkit has no translation.

HIP lacks it, the target lacks the hardware, or warp2wave does not translate it. The code would not build, or would
compute something else. The finding names an alternative. If you have a replacement, give it under `[names]` or
`[headers]` in the settings.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Span
from warp2wave.core.outcomes import Problem, error, note
from warp2wave.core.tables import Row, describe_gap
from warp2wave.engine.unit import Unit
from warp2wave.meaning.version_tests import tests_version
from warp2wave.syntax.brackets import case_label


def check(unit: Unit) -> Iterator[Problem]:
    places: list[tuple[Span, Row]] = [(header.item, row) for header, row in unit.project.toolkit_headers(unit.path)]
    places += ((use.token, use.row) for use in unit.member_uses)
    for use in unit.uses():
        is_dropped = use.row.kind == "statuses" and case_label(use.token)  # see impossible-status
        is_only_tested = use.row.kind == "macros" and use.token.is_tested_by_defined
        if not is_dropped and not is_only_tested:
            places.append((use.token, use.row))
    reported = set()
    for at, row in places:
        subject = (unit.source.line_number(at.start), row.feature or row.name)
        if (row.hip is None or row.feature) and subject not in reported:
            reported.add(subject)
            message, help = describe_gap(row, unit.tables.arch)
            # RCCL has NCCL's names and version numbers.
            if row.library == "NCCL" and tests_version(unit, unit.file.arms.at(at.start), "NCCL_"):
                yield note(at, f"{message} (in an #if arm that depends on RCCL's version)", help)
            else:
                yield error(at, message, help)
