"""A namespace that a using-directive brings in has the name of a global one in ROCm's libraries.

rocPRIM and hipRAND declare `::detail`, and rocThrust `::internal`. After `using namespace app`, a plain `detail::` that
meant `app::detail` is ambiguous, so it is written in full.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import enclosing_brace, statement_start
from warp2wave.syntax.tokens import Token

TRIGGERS = ("detail", "internal")
SPARES_LIBRARIES = True
_DECLARING = frozenset({"Thrust", "CUB", "cuRAND", "CUDA narrow floats"})


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or _DECLARING.isdisjoint(unit.project.libraries(unit.path)):
        return
    outlines = (unit.index.outlines[path] for path in unit.visible.paths)
    used = {target for outline in outlines for alias, target in outline.namespace_aliases if not alias}
    for name in TRIGGERS if used - {"std"} else ():
        uses = [
            use for use in unit.tokens(name) if use.next.text == "::" and use.previous.text not in ("::", "namespace")
        ]
        owners = _owners(unit, name) if uses else set()
        brought = [owner for owner in owners if any(f"::{owner}".endswith(f"::{target}") for target in used)]
        if len(brought) == 1 and "" not in owners:
            outside = (use for use in uses if use.run is unit.file.code and not _sees_own(unit, use, owners))
            yield from (Change(use, [insert(use.start, f"{brought[0]}::")]) for use in outside)


def _owners(unit: Unit, name: str) -> set[str]:
    """The namespaces in view that hold one of that name."""
    found = (
        token for _, token in unit.project.occurrences(unit.visible.searched, name) if token.next.text in ("{", "::")
    )
    heads = (token for token in found if "namespace" in (statement_start(token).text, token.previous.text))
    return {"::".join(_namespaces_at(token)) for token in heads if statement_start(token).text != "using"}


def _namespaces_at(token: Token) -> list[str]:
    """Those that are open there, outermost first."""
    first = statement_start(token)
    own = [each.text for each in first.until(token) if each.is_name] if first.text == "namespace" else []
    brace = enclosing_brace(token)
    return [*_namespaces_at(brace), *own] if brace else own


def _sees_own(unit: Unit, use: Token, owners: set[str]) -> bool:
    """Whether the search for the name ends before it gets to the global namespace."""
    function = unit.file.function_of(use)
    qualifiers = [each.text for each in function.specifiers if each.next.text == "::"] if function else []
    around = {*_namespaces_at(use), *qualifiers}
    return any(owner.rpartition("::")[2] in around for owner in owners)
