"""Names in a syntax tree: those that a declarator declares, and those that an expression stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from warp2wave.syntax.bodies import descendants, part, text_of

_NAMES = ("identifier", "field_identifier", "type_identifier")
_BY_VALUE = ("push_back", "emplace_back", "resize", "reserve", "assign", "at", "insert", "append")


@dataclass
class Declarator:
    name: Node | None = None
    value: Node | None = None
    extents: list[Node | None] = field(default_factory=list)
    is_pointer: bool = False
    is_reference: bool = False


def read_declarator(node: Node | None) -> Declarator:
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


def declared_names(declarator: Node) -> list[str]:
    """A structured binding has several."""
    text = text_of(declarator)
    return (
        text.partition("]")[0].split()
        if text.lstrip("& ").startswith("[")
        else [text_of(read_declarator(declarator).name)]
    )


def name_node(node: Node) -> Node:
    """`f`, of `a::f<b>` or `a.f<b>`."""
    while inner := part(node, "name") or part(node, "field"):
        node = inner
    is_wrapped = node.type in ("parenthesized_expression", "dependent_name") and node.named_children
    return name_node(node.named_children[0]) if is_wrapped else node


def last_name(node: Node) -> tuple[str, Node | None]:
    """That name, and its template arguments."""
    name = name_node(node)
    has_arguments = name != node and name.end_byte < node.end_byte and name.parent
    return text_of(name), part(name.parent, "arguments") if has_arguments and name.parent else None


def variable_of(target: Node | None) -> str:
    """`a` for `a`, `(a)` and `a.x`, and nothing for what lies behind a pointer."""
    while target and (target.type == "parenthesized_expression" or is_member_access(target)):
        target = target.named_children[0]
    return text_of(target) if target and target.type == "identifier" else ""


def is_member_access(node: Node) -> bool:
    return node.type == "field_expression" and text_of(node.child_by_field_name("operator")) == "."


def lent(code: Node) -> Iterator[str]:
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
