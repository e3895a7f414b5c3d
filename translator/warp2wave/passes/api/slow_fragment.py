"""A `wmma` product is computed with shuffles, and not with matrix instructions.

Its results are right. All fragments but those of single bits use MFMA on gfx942 and gfx950, when both warps of a
wavefront take part. gfx1201 has WMMA for halves, bfloat16s and integers, and gfx1100 for integers alone, unless
the port is built with `-DW2W_INEXACT_WMMA`. gfx90a always takes the slow form.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.passes.products import help_if_slow
from warp2wave.syntax.brackets import last_before

TRIGGERS = ("fragment",)


def check(unit: Unit) -> Iterator[Problem]:
    for use in unit.tokens("matrix_a") if unit.is_cuda else ():
        words = {token.text for token in use.until(last_before(use, frozenset({">", ">>", ";"})))}
        if advice := help_if_slow(unit.tables.arch, words):
            message = "products of this fragment are computed with shuffles and not with matrix instructions"
            yield note(use, message, advice)
