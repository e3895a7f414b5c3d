"""A macro that steers a toolkit header, or tells that one was read, becomes HIP's.

`__CUDA_NO_HALF_OPERATORS__` becomes `__HIP_NO_HALF_OPERATORS__`. Unlike other names, these stay the toolkit's when the
project defines them, since that is what they are for.
"""

from collections.abc import Iterator

from warp2wave.core.findings import rule_name
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.engine.unit import Unit


def check(unit: Unit) -> Iterator[Change | Problem]:
    rows = (unit.tables.names[name] for name in unit.tables.names.keys() & unit.file.names.keys())
    for row in (row for row in rows if row.rule == rule_name(__name__) and unit.is_cuda):
        for token in unit.tokens(row.name):
            if row.hip and row.hip != row.name:
                yield unit.rename(token, row.hip)
            elif row.warning and token.previous.text == "define":
                yield warning(token, f"`{row.name}` has no effect: {row.warning}", "keep those for NVIDIA alone")
