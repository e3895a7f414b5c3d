"""Which threads run each statement of a function."""

from collections.abc import Hashable
from dataclasses import dataclass

from tree_sitter import Node

from warp2wave.flow.declarators import read_declarator
from warp2wave.flow.proof.expressions import Expressions
from warp2wave.flow.proof.facts import ANYTHING, Cell, Code, Context, Fact, Shapes
from warp2wave.flow.proof.spelling import is_plain_class, returns_reference, root_of
from warp2wave.flow.values import Spread
from warp2wave.syntax.bodies import LOOP_NODES, descendants, parameters_in, part, text_of

_INERT = frozenset(
    {"static_assert_declaration", "alias_declaration", "type_definition", "using_declaration", "enum_specifier"}
    | {"namespace_alias_definition"}
)
_DEEPEST = 24  # calls


@dataclass(eq=False)
class JumpTarget:
    """A function's body, a loop or a `switch`: what a jump can leave."""

    code: Code
    depth: int  # of its own entry among the conditions
    spread: Spread = Spread.BLOCK  # of a function's result, or of when threads leave a loop


class Statements(Expressions):
    def __init__(self, shapes: Shapes) -> None:
        super().__init__(shapes)
        self.open: list[JumpTarget] = []
        self._loops: dict[Hashable, JumpTarget] = {}

    def visit(self, context: Context, node: Node) -> None:
        """Is told of each loop, call and `asm` statement."""

    def run(self, context: Context, function: Node, given: list[Code] | None) -> Spread:
        """The spread of its result. A kernel is given None, as its arguments are the same for all."""
        if len(context.calls) > _DEEPEST:
            raise context.doubt(function)
        region = JumpTarget(Code(context, function), len(self.conditions))
        self.open.append(region)
        try:
            with self.under(Spread.BLOCK):
                for place, parameter in enumerate(parameters_in(part(function, "declarator"))):
                    self._parameter(context, parameter, None if given is None else given[place:])
                self.statement(context, part(function, "body"))
        finally:
            del self.open[self.open.index(region) :]
        return region.spread

    def _parameter(self, context: Context, parameter: Node, given: list[Code] | None) -> None:
        value: Code | Fact = Fact() if given is None else ANYTHING
        if given and parameter.type == "variadic_parameter_declaration":
            for each in given:
                self.lend(each.context, [each.node])
        elif given:
            value = given[0]
        if declarator := part(parameter, "declarator"):
            self.declare(context, parameter, declarator, value)

    def statement(self, context: Context, node: Node | None) -> None:
        if node is None or node.type in _INERT or is_plain_class(node):
            return
        if node.type in ("compound_statement", "else_clause", "init_statement", "case_statement"):
            inner = context.inner() if node.type == "compound_statement" else context
            for each in node.named_children:
                self.statement(inner, each)
        elif node.type == "expression_statement":
            self.spread(context, *node.named_children)
        elif node.type == "declaration":
            self._declaration(context, node)
        elif node.type == "if_statement":
            inner, is_constant = context.inner(), node.children[1].type == "constexpr"
            with self.under(Spread.BLOCK if is_constant else self._condition(inner, part(node, "condition"))):
                self.statement(inner, part(node, "consequence"))
                self.statement(inner, part(node, "alternative"))
        elif node.type in (*LOOP_NODES, "switch_statement"):
            self._loop(context.inner(), node)
        elif node.type in ("break_statement", "continue_statement", "return_statement"):
            self._jump(context, node)
        else:
            self.spread(context, node)

    def _declaration(self, context: Context, node: Node) -> None:
        written, visible = part(node, "type"), context.model.visible
        name = text_of(written)
        is_call = name.isidentifier() and not visible.is_common(name) and visible.definitions(name)
        if (written and part(written, "body") and not is_plain_class(written)) or (
            is_call and not visible.names_type(name)
        ):
            raise context.doubt(node)
        for declarator in node.children_by_field_name("declarator"):
            value = read_declarator(declarator).value or part(node, "value")
            named = declarator.named_children[0] if declarator.type == "init_declarator" else declarator
            inside = [*descendants(named)]
            if any(each.type in ("structured_binding_declarator", "parameter_list") for each in inside):
                self._declare_blindly(context, inside, value)
            elif value and value.type == "initializer_list" and len(value.named_children) == 1:
                self.declare(context, node, declarator, Code(context, value.named_children[0]))
            else:
                self.declare(context, node, declarator, Code(context, value) if value else Fact())

    def _declare_blindly(self, context: Context, nodes: list[Node], value: Node | None) -> None:
        """A structured binding, or `int a(b)`, which reads as a prototype."""
        self.lend(context, [value] if value else [])
        for node in (each for each in nodes if each.type in ("identifier", "type_identifier")):
            if node.type == "identifier":
                context.scope[text_of(node)] = Cell(context.body.origin(node), ANYTHING)
            elif text_of(node) in context.scope:
                self.assign(context, node, Spread.THREAD)
            elif context.model.visible.definitions(text_of(node)):
                raise context.doubt(node)

    def _condition(self, context: Context, clause: Node | None) -> Spread:
        if not clause or clause.type != "condition_clause":
            return self.spread(context, clause)
        self.statement(context, part(clause, "initializer"))
        return self.spread(context, part(clause, "value"))

    def _loop(self, context: Context, node: Node) -> None:
        self.visit(context, node)
        fresh = JumpTarget(Code(context, node), len(self.conditions))
        loop = self._loops.setdefault((context.calls, context.body, node.start_byte), fresh)
        loop.code = fresh.code
        self.statement(context, part(node, "initializer"))
        self.open.append(loop)
        with self.under(loop.spread):
            if whole := part(node, "right"):
                is_array = whole.type == "identifier" and (cell := root_of(context, whole)) and cell.rank
                self.lend(context, [whole])
                self.declare(context, node, node.children_by_field_name("declarator")[0], ANYTHING)
                self._leave(loop, Spread.BLOCK if is_array else Spread.THREAD)
            self._leave(loop, self._condition(context, part(node, "condition")))
            self.spread(context, part(node, "update"))
            self.statement(context, part(node, "body"))
        self.open.pop()

    def _leave(self, loop: JumpTarget, spread: Spread) -> None:
        self.has_changed |= spread > loop.spread
        loop.spread = max(loop.spread, spread)

    def _jump(self, context: Context, node: Node) -> None:
        ends = {"break_statement": (*LOOP_NODES, "switch_statement"), "continue_statement": LOOP_NODES}.get(node.type)
        ends = ends or ("function_definition", "lambda_expression")
        places = [place for place, region in enumerate(self.open) if region.code.node.type in ends]
        if not places:
            raise context.doubt(node)
        target, *inner = self.open[places[-1] :]
        for loop in inner if node.type == "return_statement" else (target, *inner):
            self._leave(loop, self.control(loop.depth))
        if node.type == "return_statement":
            self.lend(context, node.named_children if returns_reference(target.code.node) else ())
            self.conditions[target.depth] = self.control(target.depth)
            target.spread = max(target.spread, self.control(target.depth), self.spread(context, *node.named_children))
