"""A template names a type of a dependent class without `typename`, or a function of a dependent base without `this->`.

nvcc allows both in device code, which g++ never reads. clang looks such a name up before it knows the class, so
`Traits<T>::Value(3)` becomes `typename Traits<T>::Value(3)`, and `scale(x)` becomes `this->scale(x)`. That gets a
warning if a header outside the tree may declare a `scale` too.
"""

from collections.abc import Iterable, Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.core.tables import STANDARD_NAMESPACE
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Model
from warp2wave.meaning.spaces.marks import heads_titled
from warp2wave.passes.files.missing_header import is_unaccounted_for
from warp2wave.syntax.functions import Function, holding_class
from warp2wave.syntax.templates import qualifiers_before
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import type_before

TRIGGERS_IN_VIEW = ("template",)


def check(unit: Unit) -> Iterator[Change | Problem]:
    for function in unit.file.blocks.functions if unit.is_cuda else ():
        is_candidate = unit.is_device_function(function) and unit.is_translated(function.name)
        if is_candidate and ("template" in _words(function) or unit.templates.dependent_names(function.first)):
            yield from _types(unit, function)
            openers = (
                unit.file.between("(", function.body, function.last) if unit.dependent_bases(function.body) else ()
            )
            for name in _bare_calls(openers):
                if qualifier := _qualifier(unit, function, name):
                    yield from _qualified(unit, name, qualifier)
    in_macros = (each for directive in unit.file.macros for each in directive.operands if each.text == "(")
    for name in _bare_calls(in_macros) if unit.is_cuda else ():
        if any(head.is_in_class for head in heads_titled(unit, name.text)) and unit.is_translated(name):
            needed = {_qualifier(user, user.file.function_of(use), name) for user, use in unit.sites(name)}
            if len(needed) == 1 and (qualifier := needed.pop()):
                yield from _qualified(unit, name, qualifier)


def _qualified(unit: Unit, name: Token, qualifier: str) -> Iterator[Change | Problem]:
    yield Change(name, [insert(name.start, qualifier)])
    if header := unit.remember(__name__, lambda: _unseen_header(unit)):
        message = (
            f"`{name.text}` is taken to be the base's, but nvcc would prefer a function of that name in `{header}`"
        )
        yield warning(name, message, f"write `{qualifier}{name.text}` or `::{name.text}`")


def _unseen_header(unit: Unit) -> str | None:
    index = unit.index
    includes = (each for path in unit.visible.paths for each in index.outlines[path].headers if not each.is_dead)
    names = (each.item.name for each in includes if not index.found[each.path][each.offset].path)
    return next((name for name in names if is_unaccounted_for(unit.project, name)), None)


def _words(function: Function) -> list[str]:
    return function.first.run.texts[function.first.index : function.name.index]


def _types(unit: Unit, function: Function) -> Iterator[Change]:
    for name in (colons.next for colons in unit.file.between("::", function.body, function.last)):
        if name.next.text not in ("(", "{", ")") or not (owner := qualifiers_before(name)):
            continue
        is_measured = owner[0].previous.previous.text in ("sizeof", "alignof")
        is_bare = owner[0].previous.text not in ("typename", ".", "->", "::", "struct", "new")
        is_expression = is_bare and (is_measured or name.next.text != ")")
        if is_expression and unit.templates.depends(owner, name) and _is_only_type(unit, name, owner):
            yield Change(name, [insert(owner[0].start, "typename ")])


def _is_only_type(unit: Unit, name: Token, owner: list[Token]) -> bool:
    is_constructor = any(token.text == name.text for token in owner)
    if is_constructor or any(head.scope != name.text for head in heads_titled(unit, name.text)):
        return False
    if unit.visible.is_common(name.text):
        return name.text.endswith(("type", "_t"))
    variable = unit.visible.variable(name.text)
    return unit.visible.names_type(name.text) and (not variable or bool(unit.visible.aliased(name.text)))


def _bare_calls(openers: Iterable[Token]) -> Iterator[Token]:
    names = (opener.previous for opener in openers if opener.previous.is_name)
    return (name for name in names if name.previous.text not in (".", "->", "::", "template", "new", "define", "##"))


def _qualifier(unit: Model, function: Function | None, name: Token) -> str:
    """What a call in that function needs before it, if it means a function of a dependent base."""
    if not function or not (bases := unit.dependent_bases(function.body)) or _is_in_scope(unit, function, name):
        return ""
    heads = [head for head in heads_titled(unit, name.text) if head.scope != name.text]
    classes = {head.scope for head in heads if head.is_in_class}
    if not classes or function.owner in classes or not all(head.scope in classes for head in heads):
        return ""
    may_be_any = not bases.isdisjoint(unit.templates.dependent_names(function.body.next))
    if not may_be_any and classes.isdisjoint(unit.with_bases(bases)):
        return ""
    is_virtual = any(word == "virtual" for head in heads for word, _ in head.specifiers)
    has_object = function.name.previous.text != "::" and "static" not in _words(function)
    return "this->" if has_object or is_virtual else f"{function.owner}::"


def _is_in_scope(unit: Model, function: Function, name: Token) -> bool:
    """Whether lookup finds something else, which nvcc then takes too."""
    tables, text = unit.tables, name.text
    is_known = text in tables.unchanged or text in tables.names or text in tables.members[STANDARD_NAMESPACE]
    if is_known or text in unit.index.macros or type_before(name):
        return True
    if name.run is unit.file.code and unit.variables.declarator(name):
        return True
    usings = (use for use in unit.file.names.get(text, ()) if use.previous.text == "::" and use.next.text == ";")
    return any(holding_class(use) in (None, function.owner) for use in usings)
