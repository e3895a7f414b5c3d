"""A member template of a dependent class is named without the word `template`.

nvcc lets `Cast<T>::to<4>(x)`, `tile.get<2>(x)` and `typename A::rebind<int>` pass. clang reads the `<` as a comparison,
so they become `Cast<T>::template to<4>(x)` and the like. A `template` before a function that is none is taken out.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert, remove
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.marks import heads_titled
from warp2wave.syntax.brackets import after_template_arguments, closing
from warp2wave.syntax.templates import object_before, qualifiers_before
from warp2wave.syntax.tokens import Token

TRIGGERS = ("template",)
_SELECTORS = ("::", ".", "->")


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda:
        return
    for name in (angle.previous for angle in unit.file.spellings.get("<", ())):
        is_member = name.previous.text in _SELECTORS and name.is_name
        if is_member and _needs_keyword(unit, name) and unit.is_translated(name):
            yield Change(name, [insert(name.start, "template ")])
    for keyword in unit.tokens("template"):
        if keyword.previous.text in _SELECTORS and keyword.next.next.text == "(":
            members = heads_titled(unit, keyword.next.text)
            if members and not any(head.is_template for head in members):
                yield Change(keyword, [remove(unit.source, keyword, keyword)])


def _needs_keyword(unit: Unit, name: Token) -> bool:
    is_qualified = name.previous.text == "::"
    owner = qualifiers_before(name) if is_qualified else object_before(name.previous)
    if not owner or (is_qualified and owner[0].text == "std" and len(owner) == 2):
        return False
    if name.run is not unit.file.code:
        is_call = after_template_arguments(name).text == "(" and not is_qualified
        if not is_call or not any(head.is_template and head.is_in_class for head in heads_titled(unit, name.text)):
            return False
        return any(
            user.templates.depends([*owner, *use.until(closing(use.next))], use) for user, use in unit.sites(name)
        )
    if not (is_qualified and owner[0].previous.text == "typename"):
        function = unit.file.function_of(name)
        is_call = bool(function and function.body.start < name.start) and after_template_arguments(name).text == "("
        if not is_call or not any(head.is_template for head in heads_titled(unit, name.text)):
            return False
    if owner[0].text == "this":
        return bool(unit.dependent_bases(name))
    return unit.templates.depends(owner, name)
