"""A variable is declared `register`.

C++17 removed the keyword. nvcc still ignores it, and clang rejects it, so it is taken out. C files keep it.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import last_before

TRIGGERS = ("register",)


def check(unit: Unit) -> Iterator[Change]:
    tokens = unit.tokens("register")
    is_only_c = all(map(unit.project.is_c_source, unit.index.roots(unit.path)))
    if not tokens or is_only_c or not unit.is_cuda or not unit.project.libraries(unit.path):
        return
    for token in tokens:
        last = last_before(token, frozenset(";,="))
        names_a_register = any(each.text in ("asm", "__asm__") for each in token.until(last))
        if token.previous.text not in ("define", "undef") and not token.is_tested_by_defined and not names_a_register:
            yield unit.rename_everywhere(token, "")
