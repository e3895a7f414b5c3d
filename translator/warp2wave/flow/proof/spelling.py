"""What a proof reads from a syntax tree and from the declarations in view."""

from tree_sitter import Node

from warp2wave.flow.declarators import last_name
from warp2wave.flow.proof.facts import Cell, Context
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.brackets import last_before, statement_start
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.operands import NAMED_CASTS
from warp2wave.syntax.tokens import integer_value


def cast_in(node: Node) -> tuple[str, Node] | None:
    """Its type and its operand, if it is one."""
    if node.type == "cast_expression":
        return text_of(node.named_children[0]), node.named_children[-1]
    listed = part(node, "arguments") if node.type == "call_expression" else None
    if not listed or len(listed.named_children) != 1:
        return None
    name, template = last_name(node.children[0])
    is_cast = name in NAMED_CASTS or size_of(name)
    return (text_of(template).strip("<> ") or name, listed.named_children[0]) if is_cast else None


def root_of(context: Context, node: Node) -> Cell | None:
    """The variable that an expression is a part of, or points into."""
    while node.type != "identifier" and node.named_children:
        node = cast[1] if (cast := cast_in(node)) else node.named_children[0]
    return context.scope.get(text_of(node))


def may_load(context: Context, node: Node) -> bool:
    """Whether it may read memory itself, and not only work out an address."""
    is_followed = node.type in ("pointer_expression", "field_expression") and text_of(part(node, "operator")) in (
        "*",
        "->",
    )
    if not is_followed and node.type != "subscript_expression":
        return False
    whole, count = node, 0
    while whole.type == "subscript_expression":
        whole, count = whole.named_children[0], count + 1
    cell, outer = context.scope.get(text_of(whole)), node.parent
    while outer and outer.type == "parenthesized_expression":
        outer = outer.parent
    is_taken = outer is not None and text_of(outer).startswith("&") and outer.type == "pointer_expression"
    return not is_taken and not (cell and count and count < cell.rank)


def meanings(model: Model, written: str) -> list[str]:
    """What an alias may stand for, or else the type itself."""
    aliased = model.visible.aliased(written) if written.isidentifier() and not size_of(written) else []
    return [" ".join(words) for words in aliased] or [written]


def is_number(model: Model, written: str) -> bool:
    """Or a pointer, or what its initialiser is."""
    return written == "auto" or all("&" not in each and size_of(each) for each in meanings(model, written))


def is_integer(written: str) -> bool:
    return written == "auto" or (size_of(written) in (4, 8) and not is_floating(written) and "*" not in written)


def integer_in(context: Context, node: Node) -> int | None:
    """The value of a literal or of a named constant."""
    while node.type == "parenthesized_expression":
        node = node.named_children[0]
    model, name, token = context.model, text_of(node), context.body.origin(node)
    if node.type != "identifier" or token.text != name:
        return integer_value(name) if node.type == "number_literal" else None
    local = model.variables.declarator(token)
    declared = [local] if local else model.visible.outside_bodies(name)
    spelled = [
        word.text for each in declared for word in statement_start(each).through(last_before(each, frozenset(";{")))
    ]
    value = model.constant([token])
    is_whole = not any(is_floating(word) or (word[0].isdigit() and integer_value(word) is None) for word in spelled)
    return value if isinstance(value, int) and is_whole else None


def returns_reference(function: Node) -> bool:
    head = part(function, "declarator")
    trailing = (each for each in descendants(head) if each.type == "trailing_return_type") if head else ()
    written = " ".join([text_of(part(function, "type")), *map(text_of, trailing)])
    return text_of(head).startswith("&") or "&" in written or "decltype" in written


def is_plain_class(node: Node) -> bool:
    """Whether it defines a named class that has only data."""
    is_class = node.type in ("struct_specifier", "union_specifier", "class_specifier") and part(node, "name")
    return bool(is_class) and all(each.type != "function_definition" for each in descendants(node))
