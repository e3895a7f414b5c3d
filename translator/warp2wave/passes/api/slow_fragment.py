"""A `wmma` product is computed with shuffles, and not with matrix instructions.

Its results are right. All fragments but those of single bits use MFMA on gfx942 and gfx950, when both warps of a
wavefront take part. Other targets always take the slow form.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, note
from warp2wave.core.targets import has_feature
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import last_before

TRIGGERS = ("fragment",)


def check(unit: Unit) -> Iterator[Problem]:
    has_mfma = has_feature(unit.tables.arch, "mfma")
    for use in unit.tokens("matrix_a") if unit.is_cuda else ():
        words = {token.text for token in use.until(last_before(use, frozenset({">", ">>", ";"})))}
        if not has_mfma or "b1" in words:
            message = "products of this fragment are computed with shuffles and not with matrix instructions"
            yield note(use, message, "where speed matters, port it to rocWMMA or to the MFMA builtins")
