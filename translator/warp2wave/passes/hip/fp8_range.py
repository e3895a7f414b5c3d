"""HIP code scales or clamps FP8 with the largest value of the other format.

gfx942's own E4M3 is FNUZ, which ends at 240. NVIDIA's, and HIP's types without `_fnuz`, end at 448. Scaling FNUZ to 448
saturates the largest values, or turns them into NaN.
"""

import re
from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.syntax.tokens import Kind

_E4M3 = re.compile(r"(?:__hip_fp8(?:x\d)?_e4m3|__HIP_E4M3|HIP_R_8F_E4M3|k?Float8_e4m3(?:fn)?)(?P<fnuz>_fnuz|_FNUZ|uz)?")
_LIMIT = re.compile(r"(448|240)(?:\.0*[fF]?)?")
_NAMES_LIMIT = re.compile(r"(?i)max|fp8|e4m3|clamp|scale|limit")


def check(unit: Unit) -> Iterator[Problem]:
    if not unit.includes_hip:
        return
    formats = {bool(match["fnuz"]) for name in unit.names_in_view if "4" in name and (match := _E4M3.fullmatch(name))}
    if len(formats) != 1:
        return
    is_fnuz = formats.pop()
    for token in unit.file.tokens:
        match = _LIMIT.fullmatch(token.text) if token.kind is Kind.NUMBER else None
        if not match or (match[1] == "448") != is_fnuz or unit.file.arm(token).is_dead:
            continue
        if _NAMES_LIMIT.search(unit.source.text, unit.source.line_start(token.start), token.start) or "." in token.text:
            if is_fnuz:
                yield error(token, "448 is the limit of NVIDIA's E4M3, and this code's FNUZ ends at 240", "use 240")
            else:
                yield warning(token, "240 is the limit of FNUZ, and this code's E4M3 reaches 448", "use 448")
