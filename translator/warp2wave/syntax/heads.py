"""The heads of functions, with or without bodies, in a form that can be compared across files."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

from warp2wave.syntax.arms import Arm
from warp2wave.syntax.brackets import (
    after_template_arguments,
    angle_depths,
    before_template_arguments,
    closing,
    enclosing,
    statement_start,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.functions import ACCESS, Function, class_name
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Kind, Token

_NO_PART_OF_TYPE = frozenset({"const", "volatile", "struct", "class", "enum", "typename", "__restrict__", "__restrict"})


class Role(Enum):
    DECLARATION = "declaration"
    DEFINITION = "definition"
    SPECIALISATION = "explicit specialisation or instantiation"
    DEFAULTED = "= default"


class Head(NamedTuple):
    scope: str  # the innermost class or namespace that it belongs to
    outer_scope: str  # the namespace around that, as far as the head shows
    title: str
    parameters: tuple[str, ...]  # their types, loosely
    role: Role
    specifiers: tuple[tuple[str, Pass | None], ...]  # the names before its own, each with the one pass that reads it
    is_in_class: bool
    is_template: bool
    has_default: bool
    is_alternative: bool  # whether another `#if` arm may stand in for it
    only_in: Pass | None
    offset: int  # of its name
    qualifiers_at: int  # where a qualifier can be put


def find_heads(file: LexedFile) -> Iterator[Head]:
    scopes_at = cache(_scopes_at)
    for function in (*file.blocks.functions, *file.blocks.prototypes):
        arm, specifiers = file.arm(function.name), function.specifiers
        if arm.is_dead:
            continue
        words = [token.text for token in specifiers]
        around, is_in_class = scopes_at(enclosing(function.first), "friend" in words)
        start, qualifiers = _qualified_name(function.name)
        scope, outer_scope, *_ = (*qualifiers, *around, "", "")
        is_uniform = not file.arms.changes_between(function.first.start, function.name.start)
        yield Head(
            scope,
            outer_scope,
            function.title,
            _parameter_types(function),
            _role(function, words),
            tuple((t.text, arm.only_in if is_uniform else file.arm(t).only_in) for t in specifiers if t.is_name),
            is_in_class,
            "template" in words,
            "=" in file.code.texts[function.parameters.index : closing(function.parameters).index],
            _is_alternative(arm),
            arm.only_in,
            function.name.start,
            _place_of_qualifiers(file, function, start).start,
        )


def _scopes_at(brace: Token, is_friend: bool) -> tuple[list[str], bool]:
    """Their names, innermost first, and whether that one is a class. A friend belongs to no class."""
    scopes: list[tuple[str, bool]] = []
    while brace:
        if (name := class_name(statement_start(brace))) is not None:
            scopes += [(name, True)] * (not is_friend)
        elif brace.previous.is_name and brace.previous.text != "namespace":
            scopes.append((brace.previous.text, False))
        brace = enclosing(brace)
    return [name for name, _ in scopes], bool(scopes) and scopes[0][1]


def _qualified_name(name: Token) -> tuple[Token, list[str]]:
    """Its first token, and its qualifiers from the last."""
    first, qualifiers = name.previous if name.previous.text == "~" else name, list[str]()
    while first.previous.text == "::":
        qualifier = before_template_arguments(first.previous.previous)
        if not qualifier.is_name or qualifier.text in BUILTIN_TYPES:
            return first.previous, qualifiers
        first, qualifiers = qualifier, [*qualifiers, qualifier.text]
    return first, qualifiers


def _role(function: Function, words: list[str]) -> Role:
    if "template" in words:
        after = function.specifiers[len(words) - words[::-1].index("template") - 1].next
        if after.text != "<" or after.next.text == ">":
            return Role.SPECIALISATION
    if function.body.text == "{":
        return Role.DEFINITION
    return Role.DEFAULTED if function.body.previous.text == "default" else Role.DECLARATION


def _parameter_types(function: Function) -> tuple[str, ...]:
    """Without names, defaults, namespaces and template arguments, all of which may differ between two heads."""
    parameters = {token.next.text for token in function.specifiers if token.text in ("typename", "class")}
    last, outer, token = closing(function.parameters), [], function.parameters.next
    while token and token is not last:
        outer.append(token)
        token = (closing(token) if token.text in "([{" else token).next
    types: list[list[str]] = [[]]
    is_default = is_const = False
    for token, depth in zip(outer, angle_depths(outer), strict=True):
        if depth > 0:
            continue
        if token.text == ",":
            types.append([])
        is_default = token.text == "=" or (is_default and token.text != ",")
        is_word = token.is_name and token.text not in _NO_PART_OF_TYPE and after_template_arguments(token).text != "::"
        is_const = token.text == "const" or (is_const and token.text != ",")
        if not is_default and token.text in ("*", "&", "&&", "["):
            types[-1].append("const" * is_const + token.text.replace("[", "*"))
            is_const = False
        elif not is_default and is_word and (not types[-1] or token.text in BUILTIN_TYPES):
            types[-1].append("T" if token.text in parameters else token.text)
    spelled = tuple(" ".join(each).replace("unsigned int", "unsigned") for each in types if each not in ([], ["void"]))
    return (*spelled, "const") if last.next.text == "const" else spelled


def _is_alternative(arm: Arm) -> bool:
    return any(len(each.chain) > 1 and each.is_active(Pass.DEVICE) is None for each in arm.lineage())


def _place_of_qualifiers(file: LexedFile, function: Function, declarator: Token) -> Token:
    """After labels, template heads, linkage and attributes, and after macros, which may stand for any of those."""
    token, arm = function.first, file.arm(declarator)
    while token and token.index < declarator.index:
        if token.text == "template":
            token = after_template_arguments(token)
        elif token.text in ACCESS or token.next.kind is Kind.STRING:
            token = token.next.next
        elif token.text == "[":
            token = closing(token).next
        elif file.arm(token) is not arm or (_is_macro_like(token) and token.next.text not in ("::", "<")):
            token = (closing(token.next) if token.next.text == "(" else token).next
        else:
            return token
    return declarator


def _is_macro_like(token: Token) -> bool:
    return token.text.isupper() and len(token.text) > 1
