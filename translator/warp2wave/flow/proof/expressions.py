"""Which threads agree on an expression, and what it changes. All lanes that read one address at once get one value."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from warp2wave.flow.declarators import is_member_access, last_name, read_declarator
from warp2wave.flow.proof.facts import ANYTHING, Cell, Code, Context, Fact, Shapes, spread_of_index
from warp2wave.flow.proof.spelling import cast_in, integer_in, is_integer, is_number, may_load, meanings, root_of
from warp2wave.flow.values import Spread
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.bodies import CHANGE_NODES, part, text_of
from warp2wave.syntax.tokens import NO_TOKEN

_CONSTANTS = frozenset(
    {"number_literal", "char_literal", "string_literal", "concatenated_string", "true", "false", "null"}
    | {"sizeof_expression", "alignof_expression", "offsetof_expression"}
)
_OF_PARTS = frozenset({"unary_expression", "comma_expression", "subscript_argument_list"})
_BUILT_OF_PARTS = frozenset({"argument_list", "initializer_list", "compound_literal_expression", "initializer_pair"})
_OF_BLOCK = frozenset({"blockIdx", "blockDim", "gridDim", "warpSize"})
_NOT_OWN = frozenset({"__shared__", "static", "extern", "constexpr"})
_MOST_STEPS = 200_000


class Expressions(ABC):
    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self.cells: dict[Hashable, Cell] = {}
        self.conditions: list[Spread] = []  # under which the code runs, from the outermost
        self.has_changed = False  # whether another pass is needed
        self.has_effect = False  # whether anything but `cells` was written
        self.has_load = False  # whether memory may have been read
        self._steps = 0

    @abstractmethod
    def call(self, context: Context, node: Node) -> Fact: ...

    @abstractmethod
    def assembly(self, context: Context, node: Node) -> None: ...

    @abstractmethod
    def run_anywhere(self, closure: Code) -> None:
        """A lambda gets away, so any threads may call it."""

    def control(self, depth: int = 0) -> Spread:
        """How far the threads that passed the first conditions agree on the rest."""
        return max(self.conditions[depth:], default=Spread.BLOCK)

    @contextmanager
    def under(self, condition: Spread) -> Iterator[None]:
        self.conditions.append(condition)
        try:
            yield
        finally:
            self.conditions.pop()

    def spread(self, context: Context, *nodes: Node | None) -> Spread:
        facts = [self.fact(context, node) for node in nodes if node]
        for closure in (each.closure for each in facts if each.closure):
            self.run_anywhere(closure)
        return max((each.spread for each in facts), default=Spread.BLOCK)

    def fact(self, context: Context, node: Node) -> Fact:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooLargeError
        kind, parts = node.type, node.named_children
        if kind in _CONSTANTS:
            return Fact()
        if kind in ("identifier", "qualified_identifier", "template_function"):
            return self._named(context, node)
        if kind == "lambda_expression":
            return Fact(closure=Code(context, node))
        if kind == "parenthesized_expression" and len(parts) == 1:
            return self.fact(context, parts[0])
        self.has_load |= may_load(context, node)
        if cast := cast_in(node):
            return self._conversion(context, *cast)
        if kind == "call_expression":
            return self.call(context, node)
        if kind == "field_expression":
            return self._field(context, node)
        if kind in ("binary_expression", "conditional_expression"):
            return self._operation(context, node)
        if kind in CHANGE_NODES:
            spread = self.spread(context, *parts)
            self.assign(context, parts[0], spread)
            return Fact(spread)
        if kind == "pointer_expression" and node.children[0].type == "&":
            self._change(context, parts[0], Spread.THREAD)
        if kind in (*_OF_PARTS, "pointer_expression", "subscript_expression"):
            return Fact(self.spread(context, *parts))
        if kind == "gnu_asm_expression":
            self.assembly(context, node)
        elif kind in _BUILT_OF_PARTS:  # by a constructor, perhaps
            self.lend(context, node.children_by_field_name("value") or parts)
        elif kind != "this":
            raise context.doubt(node)
        return ANYTHING

    def assign(self, context: Context, target: Node, spread: Spread) -> None:
        changed = self._change(context, target, spread, is_now=True)
        self.has_effect |= not changed or any(cell not in self.cells.values() for cell in changed)

    def lend(self, context: Context, operands: Iterable[Node]) -> None:
        """To code that may keep a reference."""
        for operand in operands:
            self.spread(context, operand)
            self._change(context, operand, Spread.THREAD)

    def _change(self, context: Context, target: Node, spread: Spread, is_now: bool = False) -> list[Cell]:
        """The variables that the target may be, or be a part of. One that is lent may change later."""
        kind, parts = target.type, target.named_children
        if cast := cast_in(target):
            return self._change(context, cast[1], spread, is_now) if "&" in cast[0] else []
        if kind in ("parenthesized_expression", "conditional_expression", "comma_expression"):
            spread = max(spread, self.spread(context, parts[0])) if kind == "conditional_expression" else spread
            return [cell for each in parts[-2:] for cell in self._change(context, each, spread, is_now)]
        if kind == "subscript_expression":
            is_in_memory = (whole := context.scope.get(text_of(parts[0]))) and whole.is_pointer
            return [] if is_in_memory else self._change(context, parts[0], max(spread, self.spread(context, parts[1])))
        if kind in CHANGE_NODES or is_member_access(target):
            return self._change(context, parts[0], spread, is_now)
        if not (cell := context.scope.get(text_of(target))) or not cell.is_own:
            return []
        cell.changes.add(context.body.origin(target) if is_now and context.calls == cell.calls else NO_TOKEN)
        self._widen(cell, max(spread, self.control(cell.depth)))
        return [cell]

    def _widen(self, cell: Cell, spread: Spread) -> None:
        wider = Fact(max(spread, cell.fact.spread), closure=cell.fact.closure)
        self.has_changed |= wider[:2] != cell.fact[:2]
        cell.fact = wider

    def declare(self, context: Context, declaration: Node, declarator: Node, given: Code | Fact) -> None:
        found = read_declarator(declarator)
        if not found.name:
            return
        before = {text_of(each) for each in declaration.children if each.end_byte <= declarator.start_byte}
        written, is_parameter = text_of(part(declaration, "type")), declaration.type.endswith("parameter_declaration")
        is_reference = found.is_reference or any("&" in each for each in meanings(context.model, written))
        is_array, is_pointer = bool(found.extents) and not is_parameter, found.is_pointer or bool(found.extents)
        is_plain = not is_array and (is_pointer or is_number(context.model, written))
        cell = Cell(context.body.origin(found.name), ANYTHING, len(self.conditions), _NOT_OWN.isdisjoint(before))
        cell.rank, cell.is_pointer = len(found.extents), is_pointer and not (is_array or is_reference)
        cell.calls = context.calls
        fact = given if isinstance(given, Fact) else self.fact(*given)
        if isinstance(given, Code):
            may_change = is_reference and ("const" not in before or found.is_pointer)
            if may_change and is_parameter and (same := given.context.scope.get(text_of(given.node))):
                context.scope[text_of(found.name)] = same
                return
            if may_change or not (is_plain or is_parameter):  # a constructor may keep a reference too
                self.lend(given.context, [given.node])
            cell.target = root_of(*given) if is_reference or cell.is_pointer else None
            cell.formula = given.node if is_plain and not (is_reference or is_parameter) else None
        if not cell.is_own:
            cell.fact = Fact(closure=fact.closure)
        elif is_plain or is_parameter:
            cell.fact = fact._replace(is_thread_x=fact.is_thread_x and is_integer(written))
        context.scope[text_of(found.name)] = self._remembered(
            (context.calls, context.body, found.name.start_byte), cell
        )

    def _remembered(self, key: Hashable, fresh: Cell) -> Cell:
        """The cell from an earlier pass, which knows the changes that come later in the text."""
        cell = self.cells.setdefault(key, fresh)
        if fresh.fact[:2] != cell.fact[:2]:
            self._widen(cell, fresh.fact.spread)
        cell.fact = cell.fact._replace(closure=fresh.fact.closure)
        return cell

    def _named(self, context: Context, node: Node) -> Fact:
        """A name that is declared elsewhere is a constant, or a variable in memory."""
        model, name = context.model, last_name(node)[0]
        if name == "threadIdx":
            return ANYTHING
        if cell := context.scope.get(text_of(node)):
            return cell.fact
        if name in _OF_BLOCK:
            return Fact()
        if macros := model.visible.macros(name):  # its definition is in doubt
            if any(word.isidentifier() for each in macros for word in each.body):
                raise context.doubt(node)
            return Fact()
        if not model.visible.is_common(name) and model.visible.definitions(name):
            raise context.doubt(node)  # a function that gets away, or a call that reads as comparisons
        is_of_template = any(token.text == name for token in context.function.specifiers)
        may_be_member = context.function.owner is not None and not is_of_template and integer_in(context, node) is None
        return ANYTHING if may_be_member or name.startswith(("hipThreadIdx", "__")) else Fact()

    def _field(self, context: Context, node: Node) -> Fact:
        whole, name = node.named_children[0], text_of(part(node, "field"))
        if text_of(whole) == "threadIdx":
            given = context.scope.get("threadIdx")
            return given.fact if given else Fact(spread_of_index(self.shapes, name), is_thread_x=name == "x")
        is_indexed = node.parent and node.parent.type == "subscript_expression"
        visible = context.model.visible
        members = [] if is_indexed or visible.is_common(name) else visible.outside_bodies(name)
        if is_member_access(node) and any(each.next.text == "[" for each in members):  # it decays to a pointer
            self._change(context, whole, Spread.THREAD)
        return Fact(self.spread(context, whole))

    def _operation(self, context: Context, node: Node) -> Fact:
        first, *rest = node.named_children
        symbol, left = text_of(part(node, "operator")) or "?", self.fact(context, first)
        if left.is_thread_x and symbol in ("/", ">>") and (number := integer_in(context, rest[0])):
            return Fact(spread_of_index(self.shapes, "x", number if symbol == "/" else 1 << number % 32))
        with self.under(left.spread if symbol in ("&&", "||", "?") else Spread.BLOCK):
            return Fact(max(left.spread, self.spread(context, *rest)))

    def _conversion(self, context: Context, written: str, operand: Node) -> Fact:
        if "&" in written:
            self.lend(context, [operand])
        fact = self.fact(context, operand)
        if "*" not in written and not is_number(context.model, written):
            return ANYTHING._replace(closure=fact.closure)
        return fact._replace(is_thread_x=fact.is_thread_x and is_integer(written))
