"""Which threads are sure to agree on an expression's value. Unlike a hazard's walk, this is a proof.

A variable has one spread for its whole life, and whatever is not understood ends the proof.
"""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import gcd, prod
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.declarators import last_name, read_declarator
from warp2wave.flow.values import WARP_SIZE, WAVE_SIZE, Spread
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import Body, descendants, part, text_of
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.functions import Function
from warp2wave.syntax.operands import NAMED_CASTS
from warp2wave.syntax.tokens import Token, integer_value

Shapes = set[tuple[int, ...] | None]
_CONSTANTS = frozenset(
    {"number_literal", "char_literal", "string_literal", "concatenated_string", "true", "false", "null"}
    | {"sizeof_expression", "alignof_expression", "offsetof_expression"}
)
_OF_PARTS = frozenset(
    {"unary_expression", "conditional_expression", "comma_expression", "subscript_expression"}
    | {"subscript_argument_list", "argument_list", "initializer_list", "condition_clause"}
)
_OF_BLOCK = frozenset({"blockIdx", "blockDim", "gridDim", "warpSize"})


class UnprovedError(Exception):
    """Code that may do anything."""

    def __init__(self, path: str, token: Token) -> None:
        self.path, self.token = path, token


class Closure(NamedTuple):
    frame: "Frame"
    node: Node


class Fact(NamedTuple):
    spread: Spread = Spread.BLOCK
    is_thread_x: bool = False  # the value is just `threadIdx.x`
    closure: Closure | None = None


ANYTHING = Fact(Spread.THREAD)


@dataclass(eq=False)
class Cell:
    """A variable, in one chain of calls."""

    declarator: Token
    fact: Fact
    is_own: bool  # each thread has one, unlike a shared or static variable
    is_indirect: bool  # a pointer or a reference
    target: "Cell | None" = None  # the variable that it was seen to lead into

    @property
    def storage(self) -> "Cell":
        return self.target.storage if self.target else self


class Frame(NamedTuple):
    model: Model
    function: Function
    body: Body
    calls: tuple[Hashable, ...]
    scope: ChainMap[str, Cell]

    def inner(self) -> "Frame":
        return self._replace(scope=self.scope.new_child())

    def doubt(self, node: Node) -> UnprovedError:
        return UnprovedError(self.model.path, self.body.origin(node))


def row_multiple(shapes: Shapes) -> int:
    """The part of a wavefront that each block's width is a multiple of."""
    return gcd(WAVE_SIZE, *(shape[0] if shape else 1 for shape in shapes))


class Expressions(ABC):
    def __init__(self, shapes: Shapes) -> None:
        self.cells: dict[Hashable, Cell] = {}
        self.control = Spread.BLOCK  # of the conditions under which the code runs
        self.has_changed = False
        self._is_flat = all(shape and prod(shape[1:]) == 1 for shape in shapes)
        self._row = WAVE_SIZE if self._is_flat else row_multiple(shapes)

    @abstractmethod
    def call(self, frame: Frame, node: Node) -> Fact: ...

    @abstractmethod
    def assembly(self, frame: Frame, node: Node) -> None: ...

    @abstractmethod
    def run_anywhere(self, closure: Closure) -> None:
        """A lambda gets away, so any threads may call it."""

    def spread(self, frame: Frame, *nodes: Node | None) -> Spread:
        facts = [self.fact(frame, node) for node in nodes if node]
        for closure in (each.closure for each in facts if each.closure):
            self.run_anywhere(closure)
        return max((each.spread for each in facts), default=Spread.BLOCK)

    def fact(self, frame: Frame, node: Node) -> Fact:
        kind, parts = node.type, node.named_children
        if kind in _CONSTANTS:
            return Fact()
        if kind in ("identifier", "qualified_identifier", "template_function"):
            return self._named(frame, node)
        if kind == "lambda_expression":
            return Fact(closure=Closure(frame, node))
        if kind == "parenthesized_expression" and len(parts) == 1:
            return self.fact(frame, parts[0])
        if converted := _converted(node):
            return self._conversion(frame, *converted)
        if kind == "call_expression":
            return self.call(frame, node)
        if kind == "field_expression":
            return self._field(frame, node)
        if kind in ("binary_expression", "conditional_expression"):
            return self._operation(frame, node)
        if kind in ("assignment_expression", "update_expression"):
            spread = self.spread(frame, *parts)
            self.change(frame, parts[0], spread)
            return Fact(spread)
        if kind == "pointer_expression":
            if node.children[0].type == "&":
                self.change(frame, parts[0], Spread.THREAD)
            return Fact(self.spread(frame, *parts))
        if kind == "gnu_asm_expression":
            self.assembly(frame, node)
        elif kind in _OF_PARTS:
            return Fact(self.spread(frame, *parts))
        elif kind in ("compound_literal_expression", "initializer_pair"):
            self.lend(frame, [value] if (value := part(node, "value")) else [])
        elif kind != "this":
            raise frame.doubt(node)
        return ANYTHING

    def change(self, frame: Frame, target: Node, spread: Spread) -> None:
        """Memory needs no record: all lanes that read one address at once get one value."""
        if target.type in ("parenthesized_expression", "conditional_expression", "comma_expression"):
            chosen = target.named_children[target.type == "conditional_expression" :]
            for each in chosen:
                self.change(frame, each, max(spread, self.spread(frame, target)))
        elif target.type in ("assignment_expression", "update_expression", "subscript_expression", "field_expression"):
            whole = target.named_children[0]
            is_behind_pointer = target.children[1].type == "->" or (
                target.type == "subscript_expression" and self._is_pointer(frame, whole)
            )
            if not is_behind_pointer:
                self.change(
                    frame,
                    whole,
                    max(
                        spread,
                        self.spread(frame, *target.named_children[1:2] * (target.type == "subscript_expression")),
                    ),
                )
        elif converted := _converted(target):
            if "&" in converted[0]:
                self.change(frame, converted[1], spread)
        elif (cell := frame.scope.get(text_of(target))) and cell.is_own:
            self._widen(cell, max(spread, self.control))

    def lend(self, frame: Frame, operands: Iterable[Node]) -> None:
        """To code that may keep a reference."""
        for operand in operands:
            self.spread(frame, operand)
            for each in operand.named_children if operand.type.endswith("_list") else [operand]:
                self.change(frame, each, Spread.THREAD)

    def declare(self, frame: Frame, declaration: Node, declarator: Node, given: tuple[Frame, Node] | Fact) -> None:
        """`given` is its value, or where that is written."""
        found = read_declarator(declarator)
        if not found.name:
            return
        before = {text_of(each) for each in declaration.children if each.end_byte <= declarator.start_byte}
        written, is_parameter = text_of(part(declaration, "type")), declaration.type.endswith("parameter_declaration")
        is_own = before.isdisjoint({"__shared__", "static", "extern", "constexpr"})
        fact, target = (given, None) if isinstance(given, Fact) else (self.fact(*given), root_of(*given))
        if not is_own:
            fact = Fact(closure=fact.closure)
        elif found.extents and not is_parameter:
            fact = ANYTHING
        elif not (found.is_pointer or is_parameter or _is_number(frame.model, written)):
            fact = ANYTHING  # a constructor may read the thread's number
        may_change = found.is_reference and ("const" not in before or found.is_pointer)
        if not isinstance(given, Fact) and (may_change or (fact is ANYTHING and not found.extents)):
            if is_parameter and (same := given[0].scope.get(text_of(given[1]))):
                frame.scope[text_of(found.name)] = same
                return
            self.lend(given[0], [given[1]])
        fact = fact._replace(is_thread_x=fact.is_thread_x and _is_integer(written))
        is_indirect = found.is_pointer or found.is_reference or (is_parameter and bool(found.extents))
        token = frame.body.origin(found.name)
        fresh = Cell(token, fact, is_own, is_indirect, target if is_indirect else None)
        cell = self.cells.setdefault((frame.calls, token, found.name.start_byte), fresh)
        if (fact.spread, fact.is_thread_x) != cell.fact[:2]:
            self._widen(cell, fact.spread)
        cell.fact = cell.fact._replace(closure=fact.closure)
        frame.scope[text_of(found.name)] = cell

    def _widen(self, cell: Cell, spread: Spread) -> None:
        wider = Fact(max(spread, cell.fact.spread), closure=cell.fact.closure)
        self.has_changed |= wider[:2] != cell.fact[:2]
        cell.fact = wider

    def _is_pointer(self, frame: Frame, node: Node) -> bool:
        cell = frame.scope.get(text_of(node))
        return cell is not None and "*" in (cell.declarator.previous.text, cell.declarator.previous.previous.text)

    def _named(self, frame: Frame, node: Node) -> Fact:
        if cell := frame.scope.get(text_of(node)):
            return cell.fact
        model, name = frame.model, last_name(node)[0]
        if name in _OF_BLOCK:
            return Fact()
        if model.visible.macros(name):  # its definition is in doubt
            if any(word.isidentifier() for each in model.visible.macros(name) for word in each.body):
                raise frame.doubt(node)
            return Fact()
        if not model.visible.is_common(name) and model.visible.definitions(name):
            raise frame.doubt(node)  # a function that gets away, or a call that reads as comparisons
        is_of_template = any(token.text == name for token in frame.function.specifiers)
        may_be_member = frame.function.owner is not None and not is_of_template
        is_builtin = name == "threadIdx" or name.startswith(("hipThreadIdx", "__"))
        return ANYTHING if is_builtin or (may_be_member and _integer(frame, node) is None) else Fact()

    def _field(self, frame: Frame, node: Node) -> Fact:
        whole = node.named_children[0]
        if text_of(whole) != "threadIdx" or "threadIdx" in frame.scope:
            return Fact(self.spread(frame, whole))
        if text_of(part(node, "field")) == "x":
            return Fact(Spread.THREAD, is_thread_x=True)
        return Fact() if self._is_flat else Fact(_spread_of_run(self._row))

    def _operation(self, frame: Frame, node: Node) -> Fact:
        first, *rest = node.named_children
        symbol = text_of(part(node, "operator")) or "?"
        if symbol in ("/", ">>") and (number := _integer(frame, rest[0])) and self.fact(frame, first).is_thread_x:
            return Fact(_spread_of_run(gcd(self._row, number if symbol == "/" else 1 << number % 32)))
        spread, outer = self.spread(frame, first), self.control
        self.control = max(outer, spread) if symbol in ("&&", "||", "?") else outer
        spread, self.control = max(spread, self.spread(frame, *rest)), outer
        return Fact(spread)

    def _conversion(self, frame: Frame, written: str, operand: Node) -> Fact:
        if "&" in written:
            self.lend(frame, [operand])
        fact = self.fact(frame, operand)
        if "*" not in written and not _is_number(frame.model, written):
            return ANYTHING._replace(closure=fact.closure)
        return fact._replace(is_thread_x=fact.is_thread_x and _is_integer(written))


def root_of(frame: Frame, node: Node) -> Cell | None:
    """The variable that an expression is a part of, or points into."""
    while node.type != "identifier" and node.named_children:
        node = converted[1] if (converted := _converted(node)) else node.named_children[0]
    return frame.scope.get(text_of(node))


def _converted(node: Node) -> tuple[str, Node] | None:
    """The type and the operand of a cast."""
    if node.type == "cast_expression":
        return text_of(node.named_children[0]), node.named_children[-1]
    listed = part(node, "arguments") if node.type == "call_expression" else None
    if not listed or len(listed.named_children) != 1:
        return None
    name, template = last_name(node.children[0])
    is_cast = name in NAMED_CASTS or size_of(name)
    return (text_of(template).strip("<> ") or name, listed.named_children[0]) if is_cast else None


def _is_number(model: Model, written: str) -> bool:
    aliased = model.visible.aliased(written) if written.isidentifier() and not size_of(written) else []
    return written == "auto" or all(size_of(each) for each in [" ".join(words) for words in aliased] or [written])


def _is_integer(written: str) -> bool:
    return written == "auto" or (size_of(written) in (4, 8) and not is_floating(written) and "*" not in written)


def _integer(frame: Frame, node: Node) -> int | None:
    """The value of a literal or of a named constant."""
    while node.type == "parenthesized_expression":
        node = node.named_children[0]
    text, token = text_of(node), frame.body.origin(node)
    if node.type != "identifier":
        return integer_value(text) if len([*descendants(node)]) == 1 else None
    value = frame.model.constant([token]) if token.text == text else None
    return value if isinstance(value, int) else None


def _spread_of_run(threads: int) -> Spread:
    return {WAVE_SIZE: Spread.WAVE, WARP_SIZE: Spread.WARP}.get(threads, Spread.THREAD)
