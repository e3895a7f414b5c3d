"""Names in a syntax tree: those that a declarator declares, and those that code may change."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from warp2wave.syntax.bodies import descendants, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMES = ("identifier", "field_identifier", "type_identifier")
_BY_VALUE = ("push_back", "emplace_back", "resize", "reserve", "assign", "at", "insert", "append")


@dataclass
class Declarator:
    name: "Node | None" = None
    value: "Node | None" = None
    extents: "list[Node | None]" = field(default_factory=list)
    is_pointer: bool = False
    is_reference: bool = False


def read_declarator(node: "Node | None") -> Declarator:
    found = Declarator()
    while node and node.type not in _NAMES:
        found.value = found.value or node.child_by_field_name("value")
        found.is_pointer |= "pointer" in node.type
        found.is_reference |= "reference" in node.type
        if node.type == "array_declarator":
            found.extents.insert(0, node.child_by_field_name("size"))
        node = node.child_by_field_name("declarator") or next(reversed(node.named_children), None)
    found.name = node
    return found


def last_name(node: "Node") -> "tuple[str, Node | None]":
    """`f` and its template arguments, of `a::f<b>` or `a.f<b>`."""
    arguments = None
    while inner := node.child_by_field_name("name") or node.child_by_field_name("field"):
        arguments = node.child_by_field_name("arguments") or arguments
        node = inner
    if node.type in ("parenthesized_expression", "dependent_name") and node.named_children:
        return last_name(node.named_children[0])
    return text_of(node), arguments


def variable_of(target: "Node | None") -> str:
    """`a` for `a`, `(a)` and `a.x`, and nothing for what lies behind a pointer."""
    while target and (target.type == "parenthesized_expression" or is_member_access(target)):
        target = target.named_children[0]
    return text_of(target) if target and target.type == "identifier" else ""


def is_member_access(node: "Node") -> bool:
    return node.type == "field_expression" and text_of(node.child_by_field_name("operator")) == "."


def changes(code: "Node", takes_reference: Callable[[str], bool]) -> "Iterator[tuple[str, Node]]":
    """Each variable that may be changed, with the expression that does it."""
    for node in descendants(code):
        targets: list[Node | None] = []
        if node.type in ("assignment_expression", "update_expression"):
            targets = [node.child_by_field_name("left") or node.child_by_field_name("argument")]
        elif node.type == "call_expression" and (listed := node.child_by_field_name("arguments")):
            if any(map(variable_of, listed.named_children)) and takes_reference(last_name(node.children[0])[0]):
                targets = list(listed.named_children)
        elif node.type == "ERROR" or node.type == "gnu_asm_output_operand" or reads_stream(node):
            targets = list(descendants(node))
        yield from ((name, node) for name in map(variable_of, targets) if name)


def escapes(code: "Node", takes_reference: Callable[[str], bool]) -> Iterator[str]:
    """The variables that may change at any time."""
    for node in descendants(code):
        if node.type == "pointer_expression" and text_of(node.children[0]) == "&":
            yield variable_of(node.child_by_field_name("argument"))
        elif node.type == "init_declarator" and read_declarator(node).is_reference:
            yield variable_of(node.child_by_field_name("value"))
        elif node.type in ("lambda_expression", "goto_statement"):
            scope = code if node.type == "goto_statement" or "&" in text_of(node.children[0]) else node
            yield from (name for name, _ in changes(scope, takes_reference))


def lent(code: "Node") -> Iterator[str]:
    """The variables that are given to something whose parameters are out of view, as a library's option parser is."""
    text = text_of(code)
    lambdas = set(re.findall(r"(\w+) = \[[^\]]*\] \([^)]*&", text))
    yield from (name for listed in re.findall(r"\b(?:tie|ref) \(([^)]*)", text) for name in listed.split())
    for node in descendants(code):
        if node.type == "call_expression" and (listed := node.child_by_field_name("arguments")):
            name = last_name(node.children[0])[0]
            if name in lambdas or (node.children[0].type == "field_expression" and name not in _BY_VALUE):
                yield from map(variable_of, listed.named_children)
        elif node.type == "assignment_expression" and "?" in text_of(node.children[0]).partition("[")[0]:
            yield from map(variable_of, descendants(node.children[0]))


def reads_stream(node: "Node") -> bool:
    """`input >> a`, whose result is a statement or a test, unlike that of a shift."""
    if node.type != "binary_expression" or text_of(node.child_by_field_name("operator")) != ">>" or not node.parent:
        return False
    outer = node.parent.parent if node.parent.type == "parenthesized_expression" else node.parent
    return outer is not None and outer.type in ("expression_statement", "condition_clause", "unary_expression")
