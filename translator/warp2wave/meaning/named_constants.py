"""The named constants that a size is made of. They are found by name, which holds for every instance of a template."""

from collections.abc import Sequence
from typing import NamedTuple

from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import after_template_arguments, arguments, closing, enclosing, statement_start
from warp2wave.syntax.expressions import initialiser, unbracketed
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import declared_type, is_constant

_DEEPEST = 8


class Defined(NamedTuple):
    model: Model
    name: Token
    value: list[Token]  # empty if it is given none where it is declared
    is_constant: bool


def constant_behind(model: Model, size: Sequence[Token], site: Token, depth: int = 0) -> Defined | None:
    """Follows the size for as long as it is made of just one. `site` is where a macro that holds the size is used."""
    found = [definitions(model, token, site) for token in size if token.is_name and token.previous.text != "."]
    inner = {each[0].name: each[0] for each in found if len(each) == 1 and each[0].value}
    behind = list[Defined]()
    for each in inner.values() if depth < _DEEPEST else ():
        deeper = constant_behind(each.model, each.value, site, depth + 1)
        behind += filter(None, [deeper or (each if each.is_constant else None)])
    return behind[0] if len({each.name for each in behind}) == 1 else None


def ceiling(model: Model, size: Sequence[Token], site: Token, depth: int = 0) -> int | None:
    """A number that the size never passes, where `min` caps it."""
    size = unbracketed(list(size))
    if not size or depth > _DEEPEST:
        return None
    if not any(token.is_name for token in size):
        return value if isinstance(value := model.constant(size), int) else None
    name = size[0]
    while (colons := after_template_arguments(name)).text == "::" and colons.index < size[-1].index:
        name = colons.next
    if name.text == "min" and closing(opener := after_template_arguments(name)) is size[-1]:
        caps = (ceiling(model, each, site, depth + 1) for each in arguments(opener) or ())
        return min((each for each in caps if each is not None), default=None)
    found = definitions(model, name, site) if name is size[-1] and name.is_name else []
    caps = (ceiling(each.model, each.value, site, depth + 1) if each.is_constant else None for each in found)
    return None if None in (known := list(caps)) else max(filter(None, known), default=None)


def definitions(model: Model, use: Token, site: Token) -> list[Defined]:
    """All that the name may mean."""
    if use.text in model.index.macros:
        macros = ((each, at) for each, at in model.uses_in_view(use.text) if at.previous.text == "define")
        live = ((each, at) for each, at in macros if not each.file.arm(at).is_dead)
        return [Defined(each, at, list(at.following()) * (at.next.start > at.end), True) for each, at in live]
    if local := _local(model, use, site):
        return [_defined(model, local)]
    outer = [] if model.visible.is_common(use.text) else model.visible.outer_uses(use.text)
    declared = (
        (path, at) for path, at in outer if at.next.text == "=" or (declared_type(at) and at.next.text in ";,>")
    )
    return [_defined(model.of_file(path), at) for path, at in declared]


def _local(model: Model, use: Token, site: Token) -> Token | None:
    if use.previous.text == "::":
        return None
    if use.run is model.file.code:
        function = model.file.function_of(use)
        earlier = model.file.between(use.text, function.body, use) if function else []
        return model.variables.declarator(use) or next(filter(_is_enumerator, earlier), None)
    own = (each for each in use.preceding() if each.text == use.text and each.next.text == "=")
    function = model.file.function_of(site) if site.run is model.file.code else None
    around = reversed(model.variables.declarators(use.text, function)) if function else ()
    in_scope = (each for each in around if each.start < site.start < model.variables.end_of_scope(each).start)
    return next(own, None) or next(in_scope, None)


def _is_enumerator(name: Token) -> bool:
    brace = enclosing(name)
    return brace.text == "{" and statement_start(brace).text == "enum" and name.previous.text in ("{", ",")


def _defined(model: Model, name: Token) -> Defined:
    first = statement_start(name)
    is_parameter = enclosing(name).text == "(" or (first.text == "template" and not is_constant(name))
    value = [] if is_parameter else initialiser(name)
    return Defined(model, name, value, is_constant(name) or _is_enumerator(name))
