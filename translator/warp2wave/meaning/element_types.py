"""Whether a library's algorithm may be given floats. libclang drops such calls, so this goes by the declarations."""

from warp2wave.meaning.intervals import UNKNOWN, Number, Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.syntax.brackets import after_template_arguments, before_template_arguments, inside_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.templates import split_parameters
from warp2wave.syntax.tokens import Kind, Token
from warp2wave.syntax.variables import declared_type

_FUNCTORS = frozenset({"plus", "multiplies", "maximum", "minimum"})


def may_work_on_floats(model: Model, token: Token) -> bool:
    """By a class's first argument, by the functor of a call, and else by what its operands hold."""
    is_call = token.text.islower() and token.next.text == "("
    if not (is_call or token.next.text == "<" or (token.text.startswith("Device") and token.next.text == "::")):
        return False  # a variable, or an alias, which is judged where it is declared
    types, operands = ranges(model).types, inside_of(token.next) if token.next.text == "(" else []
    functors = (each for each in operands if each.text in _FUNCTORS and each.next.text == "<")
    if typed := token if token.next.text == "<" else next(functors, None):
        written = next(split_parameters(typed.next.until(after_template_arguments(typed).previous)), [])
        return types.spelled(words(written)).sort is not Sort.INTEGER
    function = model.file.function_of(token)
    has_fraction = any(each.kind is Kind.NUMBER and "." in each.text for each in operands)
    if has_fraction or not function or model.templates.parameters_around(function.body):
        return True
    call = token.next.next.next if token.next.text == "::" else token.next
    given = (each for each in inside_of(call) if each.is_name and each.previous.text not in (".", "->", "::"))
    elements = (
        [_element(model, each) for each in given if each.next.text not in ("::", "(")] if call.text == "(" else []
    )
    is_integer = [each.sort is Sort.INTEGER for each in elements if each is not None]
    return not is_integer or not all(is_integer)


def _element(model: Model, name: Token) -> Number | None:
    """What a pointer or a container holds. None for a number, and for untyped storage."""
    declarator = model.variables.declarator(name) or model.visible.declarator(name.text)
    if not declarator or not (written := declared_type(declarator)):
        return UNKNOWN
    types = ranges(model).types
    if written.name == ">":
        listed = before_template_arguments(declarator.previous).next.until(declarator.previous)
        return types.spelled(words(next(split_parameters(listed), [])))
    kind = types.spelled([written.name])
    is_idle = written.name in ("void", "cudaStream_t") or (not written.indirections and kind.sort is Sort.INTEGER)
    return None if is_idle else kind
