"""Whether control can run off the end of a statement."""

from collections.abc import Callable

from tree_sitter import Node

from warp2wave.syntax.bodies import LOOP_NODES, LOOPS_WITH_TEST, part, text_of

_JUMPS = ("return_statement", "co_return_statement", "throw_statement", "goto_statement", "continue_statement")
_DEEPEST = 200


class Endings:
    def __init__(self, never_returns: Callable[[str], bool]) -> None:
        self._never_returns = never_returns

    def can_end(self, node: Node | None, depth: int = 0) -> bool:
        """False where that cannot be read."""
        if node is None or depth > _DEEPEST or node.type in (*_JUMPS, "break_statement", "ERROR"):
            return False
        inner = [child for child in node.named_children if child.type != "comment"]
        match node.type:
            case "compound_statement" | "case_statement":
                return self._runs_through(inner, depth)
            case "labeled_statement" | "attributed_statement" | "else_clause":
                return self.can_end(inner[-1], depth + 1)
            case "if_statement":
                other = part(node, "alternative")
                # The types that a template is given are taken to be among those that it tests for.
                is_open = other is None and not any(child.type == "constexpr" for child in node.children)
                if other is None and not is_open and (node.parent is None or node.parent.type != "else_clause"):
                    return True
                return is_open or any(self.can_end(arm, depth + 1) for arm in (part(node, "consequence"), other))
            case "try_statement":
                bodies = (part(each, "body") for each in (node, *inner[1:]))
                return any(self.can_end(body, depth + 1) for body in bodies)
            case "switch_statement":
                cases = (part(node, "body") or node).named_children
                has_default = any(each.type == "case_statement" and not part(each, "value") for each in cases)
                return not has_default or _breaks(node) or self.can_end(cases[-1], depth + 1)
            case "expression_statement" if inner and inner[0].type == "call_expression":
                return not self._never_returns(text_of(part(inner[0], "function")).rpartition(" ")[2])
        if node.type not in LOOPS_WITH_TEST or _breaks(node):
            return True
        if node.type == "do_statement" and not self.can_end(part(node, "body"), depth + 1):
            return False
        return text_of(part(node, "condition")).strip("( )") not in ("", "1", "true")

    def _runs_through(self, statements: list[Node], depth: int) -> bool:
        is_reached = True
        for statement in statements:
            is_reached = (is_reached or statement.type == "labeled_statement") and self.can_end(statement, depth + 1)
        return is_reached


def _breaks(statement: Node) -> bool:
    pending = list(statement.named_children)
    while pending:
        node = pending.pop()
        if node.type == "break_statement":
            return True
        if node.type not in (*LOOP_NODES, "switch_statement"):
            pending += node.named_children
    return False
