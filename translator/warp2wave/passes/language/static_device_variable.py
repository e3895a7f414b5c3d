"""With relocatable device code, the host uses a `static` device variable that a kernel has used before.

clang gives such a variable another symbol once it sees the host's use, and the kernel keeps the old one, so the link
fails. The port takes the variable's address for the host straight after its declaration.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import enclosing, last_before, statement_start
from warp2wave.syntax.tokens import Token

TRIGGERS = ("__device__", "__constant__", "__managed__")


def check(unit: Unit) -> Iterator[Change]:
    for qualifier in unit.tokens(*TRIGGERS) if unit.is_cuda else ():
        if qualifier.run is not unit.file.code or unit.file.function_at(qualifier.start):
            continue
        first = statement_start(qualifier)
        name, end = last_before(qualifier, frozenset("=;[({")), last_before(first, frozenset(";")).next
        name = next((each.previous for each in first.until(name.next) if each.text in "[("), name)
        words, scope = [each.text for each in first.run[first.index : name.index]], enclosing(first)
        is_internal = scope.previous.text == "namespace" or ("static" in words and _is_namespace(scope))
        if not is_internal or not end or name.next.text == "(" or "template" in words or "constexpr" in words:
            continue
        alias = f"w2w_{name.text}_on_host"
        if unit.has_separable_code and alias not in unit.file.names and _is_used_by_host(unit, name.text):
            text = f" [[maybe_unused]] static const volatile void* {alias} = &{name.text};"
            yield Change(name, [insert(end.end, text)])


def _is_namespace(brace: Token) -> bool:
    return not brace or statement_start(brace).text in ("namespace", "inline", "extern")


def _is_used_by_host(unit: Unit, name: str) -> bool:
    uses = unit.uses_in_view(name)
    return any(user.file.function_at(use.start) and user.in_device_code(use) is False for user, use in uses)
