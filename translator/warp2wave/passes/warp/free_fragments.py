"""A file never asks which lane holds which element of a `wmma` fragment, so its fragments get a layout that suits MFMA.

`free_fragment` is loaded and stored 16 bytes at a time. A file keeps NVIDIA's layout if it takes a fragment's address,
hands one to code that is out of view, or uses `x` for more than treating every element alike.
"""

from collections.abc import Iterator
from functools import partial

from warp2wave.core.outcomes import Change
from warp2wave.engine.suppressions import is_switched_off
from warp2wave.engine.unit import Unit
from warp2wave.flow.proof.lanes import treats_lanes_alike
from warp2wave.meaning.fragments import fragment_types, ignores_layout
from warp2wave.passes.interleaving import choices, visits_to
from warp2wave.passes.interleaving import context as context
from warp2wave.syntax.tokens import Token

_HEADER, _NAME = "warp2wave/mma/free_fragment.h", "free_fragment"
TRIGGERS = ("fragment", _NAME)


def check(unit: Unit) -> Iterator[Change]:
    yield from (Change(use, include=_HEADER) for use in unit.file.occurrences([_NAME]))
    types = fragment_types(unit)
    if not types or not choices(unit) or any(each.obstacle for each in choices(unit).values()):
        return
    is_all_ours = all(map(unit.is_translated, types)) and not is_switched_off(unit, types[0], types[-1])
    if is_all_ours and _NAME not in unit.file.names and ignores_layout(unit, partial(_is_alike, unit)):
        yield from (unit.rename(each, _NAME, _HEADER) for each in types)


def _is_alike(unit: Unit, keyword: Token, fragments: set[str]) -> bool:
    visits = [each for each in visits_to(unit, keyword) if each.context.body.origin(each.node) is keyword]
    return bool(visits) and all(
        fragments <= each.context.scope.keys() and treats_lanes_alike(each, fragments) for each in visits
    )
