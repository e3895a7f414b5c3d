"""hipRAND gives other numbers than cuRAND for the same seed.

The distributions are the same, so results agree statistically but not value for value. The Philox device generator
is a published algorithm, so it gets only a note. To reproduce a run exactly, generate the numbers on the host and
copy them over.
"""

import re
from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, note, warning
from warp2wave.engine.unit import Unit

_GENERATOR = re.compile(r"curandState\w*|curandCreateGenerator\w*")


def check(unit: Unit) -> Iterator[Problem]:
    seen = set()
    for use in unit.uses():
        name = use.row.name
        if not _GENERATOR.fullmatch(name) or (is_philox := "Philox" in name) in seen:
            continue
        seen.add(is_philox)
        if is_philox:
            message = "hipRAND's Philox is the same algorithm, but its floating-point values may round differently"
            yield note(use.token, message, "compare results with a tolerance")
        else:
            message = f"`{name}` gives another sequence for the same seed under hipRAND, so results differ in value"
            yield warning(use.token, message, "compare results statistically, or use the Philox device generator")
