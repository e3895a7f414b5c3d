"""A namespace that a using-directive brings in has the name of a global one in ROCm's libraries.

rocPRIM and hipRAND declare `::detail`, and rocThrust `::internal`. After `using namespace app`, a plain `detail::` that
meant `app::detail` is ambiguous, so it is written in full. Where the name may mean anything else, it is left alone.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.core.tables import read_table
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import closing, enclosing_brace, last_before, statement_start
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import CLASS_KEYS, namespaces_at
from warp2wave.syntax.tokens import Token

TRIGGERS = ("detail", "internal")
SPARES_LIBRARIES = True


def check(unit: Unit) -> Iterator[Change]:
    declaring = read_table("device/dialect.toml")["hip_namespaces"]["libraries"]
    if not unit.is_cuda or unit.project.libraries(unit.path).isdisjoint(declaring):
        return
    outlines = unit.index.outlines
    opening = [
        path for path in unit.visible.searched if any(not alias for alias, _ in outlines[path].namespace_aliases)
    ]
    for name in TRIGGERS if opening else ():
        plain = (use for use in unit.tokens(name) if use.previous.text not in ("::", "namespace"))
        uses = [use for use in plain if use.next.text == "::" and use.run is unit.file.code]
        if not uses or not (owners := _owners(unit, name)):
            continue
        directives = [t for _, t in unit.project.occurrences(opening, "namespace") if t.previous.text == "using"]
        for use in uses:
            if not _sees_own(unit, use, owners) and (owner := _brought_in(unit, use, directives, owners)):
                yield Change(use, [insert(use.start, f"{owner}::")])


def _owners(unit: Unit, name: str) -> set[str]:
    """The namespaces in view that hold one of that name. None, if a type, an alias or a global has the name too."""
    owners = set[str]()
    for _, token in unit.project.occurrences(unit.visible.searched, name):
        first = statement_start(token).text
        if (
            token.previous.text in CLASS_KEYS
            or token.next.text == "="
            or (first == "typedef" and token.next.text == ";")
        ):
            return set()
        if first == "namespace" and "=" not in words(statement_start(token).until(token)):
            owners.add("::".join(namespaces_at(token)))
    return set() if "" in owners else owners


def _brought_in(unit: Unit, use: Token, directives: list[Token], owners: set[str]) -> str | None:
    """The one owner that the directives in force there name, if none names a library that may have the name too."""
    targets = set[str]()
    for directive in directives:
        brace, is_own = enclosing_brace(directive), directive.run is unit.file.code
        is_around = is_own and directive.start < use.start and (not brace or use.start < closing(brace).start)
        is_reopened = (
            bool(brace) and statement_start(brace).text == "namespace" and brace.previous.text in namespaces_at(use)
        )
        if is_around or is_reopened or not (is_own or brace):
            named = directive.next.through(last_before(directive, frozenset(";")))
            targets.add("".join(words(named)).removeprefix("::"))
    brought = owners & targets
    is_foreign = any(target.partition("::")[0] in unit.tables.members for target in targets - {"std"})
    is_relative = any(owner.endswith(f"::{target}") for owner in owners for target in targets)
    return brought.pop() if len(brought) == 1 and not is_foreign and not is_relative else None


def _sees_own(unit: Unit, use: Token, owners: set[str]) -> bool:
    """Whether the search for the name ends before it gets to the global namespace."""
    function = unit.file.function_of(use)
    qualifiers = [each.text for each in function.specifiers if each.next.text == "::"] if function else []
    around = {*namespaces_at(use), *qualifiers}
    return any(owner.rpartition("::")[2] in around for owner in owners)
