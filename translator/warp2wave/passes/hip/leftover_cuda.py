"""A file that is HIP still uses CUDA's names or headers, so hipcc will not build it.

`translate` finishes such a file, so only `check` reports this.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.ptx.recognition import is_ptx
from warp2wave.ptx.statements import brackets
from warp2wave.syntax.arms import Side
from warp2wave.syntax.marks import ASM_KEYWORDS

_HELP = "run `warp2wave translate --in-place` on the file"


def check(unit: Unit) -> Iterator[Problem]:
    if not unit.includes_hip:
        return
    for header, row in unit.project.toolkit_headers(unit.path):
        if header.side is Side.SHARED and header.item.is_include and row.hip not in (None, row.name):
            yield error(header.item, f"this HIP file includes CUDA's `{row.name}`", _HELP).fixed_by_port()
    for use in unit.uses("api_name"):
        name, is_shared = use.token.text, unit.file.side(use.token) is Side.SHARED
        is_own = name in unit.index.macros or name in unit.index.declarations
        if is_shared and use.row.hip in unit.tables.hip_names and not is_own:
            yield error(
                use.token, f"this HIP file uses CUDA's `{name}`, which is `{use.row.hip}`", _HELP
            ).fixed_by_port()
    for keyword in unit.tokens(*ASM_KEYWORDS):
        opener, closer = brackets(keyword)
        if closer and unit.file.side(keyword) is Side.SHARED and is_ptx(unit, keyword, opener.until(closer), []):
            yield error(keyword, "this HIP file holds inline PTX", _HELP).fixed_by_port()
