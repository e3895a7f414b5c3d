"""The project overloads a shuffle in a namespace, or after a template that calls it.

The translated call `w2w::shfl_sync(...)` would see neither. An overload in a namespace loses its underscores as the
helper does, and `warp2wave/warp/late_overloads.h` repeats the call so that argument-dependent lookup finds it. That
cannot work for a class that converts to a number, which the helper would shuffle instead: this is an error.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.outline import Placed
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.declarations import Declaration, Scope
from warp2wave.syntax.functions import holding_class
from warp2wave.syntax.tokens import Token

TRIGGERS = [f"__shfl{kind}{suffix}" for kind in ("", "_up", "_down", "_xor") for suffix in ("", "_sync")]
_LATE_OVERLOADS = "warp2wave/warp/late_overloads.h"


def check(unit: Unit) -> Iterator[Change | Problem]:
    names = [name for name in TRIGGERS if name in unit.file.names and name in unit.index.declarations]
    if not names or not unit.has_logical_warps:
        return
    paths = unit.index.compiled_with(unit.path)
    toolkit_uses = {use.token for use in unit.uses()}
    for name in names:
        overloads = [each for each in unit.index.declarations[name] if each.path in paths]
        scopes = {each.item.scope for each in overloads}
        for token in unit.tokens(name):
            if token not in toolkit_uses:
                if Scope.NAMESPACE in scopes and scopes <= {Scope.NAMESPACE, Scope.GLOBAL}:
                    yield from _follow_helper(unit, token)
            elif not unit.resolver.is_declarator(token) and any(_is_unseen(unit, each, token) for each in overloads):
                yield Change(token, include=_LATE_OVERLOADS)
                yield from _check_conversions(unit, token, paths)


def _is_unseen(unit: Unit, overload: Placed[Declaration], call: Token) -> bool:
    if overload.item.scope is Scope.GLOBAL:
        return not unit.index.precedes(overload, unit.path, call.start)
    return overload.item.scope is Scope.NAMESPACE


def _follow_helper(unit: Unit, token: Token) -> Iterator[Change | Problem]:
    """`using ::__shfl_sync` brings in the helper under its own name, so the overloads beside it must have that name."""
    bare = token.text.removeprefix("__")
    if token.previous.text in (".", "->") or token.text in unit.index.macros:
        return
    if bare not in unit.names_in_view:
        yield unit.rename(token, bare)
    elif unit.resolver.is_declarator(token):
        message = f"this overload of `{token.text}` must be named `{bare}`, which the project uses already"
        yield error(token, message, f"give the project's `{bare}` another name")


def _check_conversions(unit: Unit, call: Token, paths: frozenset[str]) -> Iterator[Problem]:
    files = [unit.project.read(path) for path in unit.index.naming(paths, call.text, "operator")]
    overloads = (each for file in files for each in file.blocks.functions if each.name.text == call.text)
    operands = {token.text for overload in overloads for token in overload.name.until(closing(overload.parameters))}
    converting = (word for file in files for word in file.names.get("operator", ()) if word.next.is_name)
    classes = sorted(
        operands.intersection(holding_class(word) for word in converting if word.previous.text != "explicit")
    )
    function = unit.file.function_at(call.start)
    words = {token.text for token in (function.first, *function.first.until(function.last))} if function else set()
    may_take_class = function is None or not function.is_global or not {"template", *classes}.isdisjoint(words)
    if classes and may_take_class and call.next.text == "(" and not (function and function.name.text == call.text):
        message = f"a `{classes[0]}` would be converted and shuffled as a number here, and not by its own overload"
        yield error(call, message, f"declare the overload of `{call.text}` before this call, outside any namespace")
