"""A name or header has a counterpart only in a later HIP than the `hip-version` setting.

It is translated, and the port will not build on the older release. The finding names the first release that has it.
Raise `hip-version`, do without the name, or put it under a test of `HIP_VERSION`. Where a small exact fallback exists,
that is used and there is no finding.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Span
from warp2wave.core.outcomes import Problem, error, note
from warp2wave.core.tables import Row
from warp2wave.core.targets import HIP_VERSIONS
from warp2wave.engine.unit import Unit
from warp2wave.meaning.version_tests import tests_version
from warp2wave.passes.needs import needed_rows


def check(unit: Unit) -> Iterator[Problem]:
    oldest, reported = unit.tables.hip_version, set()
    for at, row in _places(unit) if oldest != HIP_VERSIONS[-1] else ():
        subject = (unit.source.line_number(at.start), row.name)
        if not unit.tables.is_too_new(row) or row.feature or subject in reported:
            continue
        reported.add(subject)
        message = f"{row.shown} needs HIP {row.since} or later, and `hip-version` is {oldest}"
        help = f'set `hip-version = "{row.since}"`, or rewrite the code without it'
        prefixes = ("HIP_VERSION", "NCCL_") if row.library == "NCCL" else ("HIP_VERSION",)
        if any(tests_version(unit, unit.file.arms.at(at.start), prefix) for prefix in prefixes):
            yield note(at, f"{message} (in an #if arm that depends on the version)", help)
        else:
            yield error(at, message, help)


def _places(unit: Unit) -> Iterator[tuple[Span, Row]]:
    yield from needed_rows(unit)
    formed = unit.pasting.formed.items()
    yield from ((use, unit.tables.names[name]) for name, (use, _) in formed if unit.is_translated(use))
