"""Giving a free device function a last parameter with a default, and its calls the argument."""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert, replace
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Model
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import (
    after_template_arguments,
    arguments,
    closing,
    enclosing,
    inside_of,
    statement_start,
)
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, holding_class
from warp2wave.syntax.templates import split_parameters
from warp2wave.syntax.tokens import Token

_BEFORE_CALL = ("else", "return", "do")


def can_gain_parameter(model: Model, function: Function) -> bool:
    is_free = holding_class(function.first) is None and function.name.previous.text != "::"
    is_uniform = not model.file.arms.changes_between(function.name.start, function.body.start)
    is_fixed = is_uniform and function.body.text == "{" and "..." not in model.words_of(inside_of(function.parameters))
    return is_free and is_fixed and model.is_device_function(function) and not model.is_kernel(function)


def is_plain_call(name: Token, found: list[Definition]) -> bool:
    """Of one of these functions, and not of a member, or of a library's function with the same name."""
    before, qualifier = name.previous, name.previous.previous
    if not found or after_template_arguments(name).text != "(":
        return False
    if before.text == "::" and qualifier.is_name and qualifier.text not in _BEFORE_CALL:
        return any(qualifier.text in _namespaces(each.function) for each in found)
    is_declared = before.is_name and before.text not in _BEFORE_CALL and name.run[0].text != "#"
    return before.text not in (".", "->", "template") and not is_declared


def parameter_added(unit: Unit, function: Function, declaration: str) -> Edit:
    is_specialisation = words(function.specifiers[:3]) == ["template", "<", ">"]
    code = declaration + " = {}" * (not is_specialisation)
    if words(inside_of(function.parameters)) == ["void"]:
        return replace(function.parameters.next, unit.on_amd(code))
    return appended(unit, function.parameters, code)


def appended(unit: Unit, opener: Token, code: str) -> Edit:
    last = closing(opener).previous
    return insert(last.end, unit.on_amd(code) if last is opener else " " * unit.is_portable + unit.on_amd(f", {code}"))


def omitted_defaults(model: Model, opener: Token, found: list[Definition]) -> list[str] | None:
    """What a call must spell before it can give a further argument. None if that is not plain."""
    lists, given = [_parameters(each.function) for each in found], inside_of(opener)
    if all(part[-1].next.text != "=" for parts in lists for part in parts):
        return []
    count = len(arguments(opener) or ())
    values = [part[-1].next.next for parts in lists for part in parts[count:]]
    is_counted = count == len(list(split_parameters(given))) and not model.may_hide_comma(given)
    is_plain = is_counted and all(map(_is_literal, values)) and not (values and len(found) > 1)
    return words(values) if is_plain else None


def _is_literal(value: Token) -> bool:
    is_whole = value.previous.text == "=" and value.next.text in (",", ")")
    return is_whole and (value.text in ("true", "false", "nullptr") or value.text[0].isdigit())


def _parameters(function: Function) -> list[list[Token]]:
    """Without one that an earlier translation has added."""
    parts = split_parameters(inside_of(function.parameters))
    return [part for part in parts if not part[-1].text.startswith("w2w_")]


def _namespaces(function: Function) -> Iterator[str]:
    brace = function.first
    while brace := enclosing(brace):
        yield from words(statement_start(brace).through(brace))
