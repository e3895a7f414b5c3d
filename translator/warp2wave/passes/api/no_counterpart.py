"""A name or header of the CUDA toolkit has no translation.

HIP lacks it, the target lacks the hardware, or warp2wave does not translate it. The code would not build, or would
compute something else. The finding names an alternative. If you have a replacement, give it under `[names]` or
`[headers]` in the settings.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Span
from warp2wave.core.outcomes import Problem, error, note
from warp2wave.core.tables import describe_gap
from warp2wave.engine.unit import Unit
from warp2wave.meaning.version_tests import tests_version
from warp2wave.passes.needs import needed_rows
from warp2wave.syntax.tokens import Token


def check(unit: Unit) -> Iterator[Problem]:
    reported = set()
    for at, row in needed_rows(unit):
        subject = (unit.source.line_number(at.start), row.feature or row.name)
        if (row.hip is None or row.feature) and subject not in reported and not _declares_itself(at):
            reported.add(subject)
            message, help = describe_gap(row, unit.tables.arch)
            # RCCL has NCCL's names and version numbers.
            if row.library == "NCCL" and tests_version(unit, unit.file.arms.at(at.start), "NCCL_"):
                yield note(at, f"{message} (in an #if arm that depends on RCCL's version)", help)
            else:
                yield error(at, message, help)


def _declares_itself(at: Span) -> bool:
    """`struct Name*` needs no header."""
    return isinstance(at, Token) and at.previous.text == "struct" and at.next.text in ("*", ";", "const")
