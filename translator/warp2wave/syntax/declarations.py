"""Declarations and their scopes, from tree-sitter, which sees every `#if` arm and needs no headers."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from warp2wave.syntax.brackets import closing, enclosing, statement_start
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_TO_ASCII = bytes(code if 0 < code < 128 else ord(" ") for code in range(256))
_NOT_TYPES = frozenset(
    {"return", "case", "else", "do", "new", "delete", "throw", "sizeof", "goto", "extern", "static", "inline"}
    | {"typedef", "define", "undef", "ifdef", "ifndef", "if", "elif", "defined", "__device__", "__host__"}
)
_AFTER_DECLARATOR = frozenset("=;,()[{:}>") | {"__attribute__", "final", ""}
_DECLARATIONS = frozenset(
    {"declaration", "field_declaration", "function_definition", "type_definition", "for_range_loop"}
    | {"parameter_declaration", "optional_parameter_declaration"}
)
_CLASSES = frozenset({"struct_specifier", "class_specifier", "union_specifier"})
_NAMED = _CLASSES | {"enum_specifier", "enumerator", "alias_declaration", "namespace_definition"}
_BINDERS = frozenset(
    {"type_parameter_declaration", "optional_type_parameter_declaration", "lambda_capture_initializer"}
)
_UNNAMED_WRAPPERS = frozenset({"reference_declarator", "parenthesized_declarator", "structured_binding_declarator"})
_LOCAL_SCOPES = frozenset(
    {"compound_statement", "for_statement", "for_range_loop", "if_statement", "while_statement", "switch_statement"}
    | {"function_definition", "lambda_expression", "catch_clause"}
)


class Scope(Enum):
    GLOBAL = "global"
    NAMESPACE = "namespace"
    CLASS = "class"
    LOCAL = "local"
    MACRO_BODY = "macro body"  # wherever the macro is used


class Declaration(NamedTuple):
    name: str
    offset: int
    scope: Scope
    span: tuple[int, int]  # the text in which it is visible without qualification
    owner: str = ""  # the class or namespace


def find_declarations(file: LexedFile, names: Iterable[str]) -> list[Declaration]:
    """Where `file` declares any of `names`. It is parsed only if its tokens allow that it does."""
    candidates = list(filter(_may_be_declared, file.occurrences(names)))
    if not candidates:
        return []
    text = bytearray(re.sub(r"\r(?!\n)", "\n", file.source.code), "latin-1").translate(_TO_ASCII)
    holders = {file.function_at(token.start) for token in candidates}
    for function in file.blocks.functions:  # the others' bodies would be most of the parse
        start, end = function.body.end, function.last.start
        if function not in holders and file.arms.at(start) is file.arms.at(end):
            text[start:end] = b" " * (end - start)
    root = cuda_parser().parse(bytes(text)).root_node
    found = []
    for token in candidates:
        node = None if file.macro_of(token) else root.named_descendant_for_byte_range(token.start, token.end)
        declaration = _from_syntax(token, node) if node else None
        if declaration is None and token.previous.text in BUILTIN_TYPES:
            declaration = _from_tokens(token, file)
        if declaration:
            found.append(declaration)
    return found


@cache
def cuda_parser() -> "Parser":
    import tree_sitter
    import tree_sitter_cuda

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cuda.language()))


def _may_be_declared(token: Token) -> bool:
    before, after = token.previous, token.next
    if after.text not in _AFTER_DECLARATOR or (after.text == "(" and after.next.text in ("*", "&") and _ends(after)):
        return False
    if token.text.endswith("__") and after.text == "(" and closing(after).next.is_name:
        return False  # an attribute, between the type and the declarator
    if before.is_name:
        return before.text not in _NOT_TYPES and not (
            before.text == "const" and before.previous.text in ("(", ",", "<")
        )
    if before.text in ("[", ","):
        return enclosing(token).text != "(" or after.text == "="
    if before.text in ("{", "}"):
        return after.text != "("
    return before.text in ("*", "&", "&&", ">", ">>")


def _ends(opener: Token) -> bool:
    """Whether the brackets are those of `Type (*pointer)(...)`, where the name before them is no declarator."""
    return closing(opener).next.text in ("(", "[")


def _ancestors(node: "Node") -> "Iterator[Node]":
    while node.parent:
        node = node.parent
        yield node


def _declaring_node(name: "Node") -> "Node | None":
    node = name
    for parent in _ancestors(name):
        if parent.type in _NAMED and node == parent.child_by_field_name("name"):
            is_mention = parent.type.endswith("specifier") and not parent.child_by_field_name("body")
            return None if is_mention else parent
        if parent.type in _BINDERS and node == parent.named_children[0]:
            return parent
        if node not in parent.children_by_field_name("declarator") and parent.type not in _UNNAMED_WRAPPERS:
            return None
        if parent.type in _DECLARATIONS:
            return parent
        node = parent
    return None


def _from_syntax(token: Token, name: "Node") -> Declaration | None:
    declaring = _declaring_node(name)
    if declaring is None:
        return None

    def within(scope: Scope, node: "Node", owner: "Node | None" = None) -> Declaration:
        start = token.start if scope is Scope.LOCAL else node.start_byte
        owner_name = (owner.text or b"").decode().split("<")[0].split("::")[-1] if owner else ""
        return Declaration(token.text, token.start, scope, (start, node.end_byte), owner_name)

    if declaring.type == "for_range_loop":
        return within(Scope.LOCAL, declaring)
    is_parameter = False
    for outer in _ancestors(declaring):
        if outer.type in ("parameter_list", "template_parameter_list"):
            is_parameter = True
        elif is_parameter and outer.type in ("declaration", "field_declaration", "type_definition"):
            # `dim3 block(n * warpSize);` reads as a prototype too, and a real one has no use for a pointer so named.
            return None if token.previous.text in ("*", "&") else within(Scope.LOCAL, outer)
        elif outer.type in _LOCAL_SCOPES or (is_parameter and outer.type == "template_declaration"):
            is_misread_call = token.next.text == "(" and token.previous.text.isupper()
            return None if is_misread_call else within(Scope.LOCAL, outer)
        elif outer.type in _CLASSES or (outer.type == "enum_specifier" and _is_scoped(outer)):
            return within(Scope.CLASS, outer, outer.child_by_field_name("name"))
        elif outer.type == "namespace_definition" and outer.child_by_field_name("name"):
            return within(Scope.NAMESPACE, outer, outer.child_by_field_name("name"))
        elif outer.type == "ERROR":
            return None
        elif outer.type == "translation_unit":
            return within(Scope.GLOBAL, outer)
    return None


def _is_scoped(enumeration: "Node") -> bool:
    return any(child.type in ("class", "struct") for child in enumeration.children)


def _from_tokens(token: Token, file: LexedFile) -> Declaration:
    """The scope of a name that follows a built-in type, where tree-sitter has no answer."""
    bracket = enclosing(token)
    last = closing(bracket) if bracket else bracket
    if bracket.text == "(":  # a parameter, or the variable of a loop
        body = next((later for later in last.following() if later.text in ("{", ";")), last)
        last = closing(body) if body.text == "{" else body
    if not last:
        macro = file.macro_of(token)
        scope, end = (Scope.MACRO_BODY, macro.end) if macro else (Scope.GLOBAL, len(file.source.text))
        return Declaration(token.text, token.start, scope, (token.start, end))
    head = statement_start(bracket)
    if bracket.text == "{" and bracket.previous.text != ")" and not file.function_at(token.start):
        scope = Scope.NAMESPACE if head.text == "namespace" else Scope.CLASS
        return Declaration(token.text, token.start, scope, (bracket.start, last.end), bracket.previous.text)
    return Declaration(token.text, token.start, Scope.LOCAL, (token.start, last.end))
