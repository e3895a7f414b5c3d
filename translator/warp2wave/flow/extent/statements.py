"""Following a kernel's statements and calls. A loop is unrolled while it is sure to go on, and else widened."""

import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import prod

from tree_sitter import Node

from warp2wave.flow.declarators import last_name, read_declarator
from warp2wave.flow.extent.bounds import Pointer, Range, UnboundedError, exactly, operate
from warp2wave.flow.extent.expressions import CASTS, Expressions, cast_parts, integer_type, plain
from warp2wave.flow.extent.variables import (
    Closure,
    Element,
    Frame,
    Place,
    Shared,
    Temporary,
    Value,
    Values,
    Variable,
    either,
    is_followed,
    joined,
)
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import LOOPS_WITH_TEST, Body, descendants, part, text_of
from warp2wave.syntax.brackets import inside_of
from warp2wave.syntax.c_types import FLOATING_FUNCTION, size_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.templates import parameters_of, split_parameters

_MOST_TURNS, _MOST_STEPS, _DEEPEST = 32, 100_000, 12
_WIDEST_ACCESS = 16  # bytes that one thread's copy or instruction moves
_BY_VALUE = re.compile(rf"__\w+|atomic\w+|make_\w+\d|printf|assert|abs|{FLOATING_FUNCTION.pattern}")
_ACCESSES = re.compile(r"\b(?:cp\.async\.c[ag]|(?:ld|st)matrix|(?:ld|st|atom|red)\.[\w.]*shared)\b")
_CONSTANT = frozenset({"const", "constexpr"})


def readable_body(model: Model, function: Function) -> Body:
    tokens = function.parameters.through(function.last)
    body = model.remember(
        (readable_body, function), lambda: Body(model.file, [function.name, *tokens], model.visible.macro)
    )
    if (
        model.includes_within(function)
        or body.undecided
        or not body.is_expanded
        or not body.function
        or body.function.has_error
    ):
        raise UnboundedError
    return body


class Walker(Expressions):
    def __init__(self, frame: Frame, limit: int) -> None:
        super().__init__(frame, limit)
        self.entered: dict[Function, Model] = {}
        self._builtins, self._steps, self._depth = frame.names.maps[-1], 0, 0
        self._jumps: dict[str, Values | None] = {}  # by `break`, `continue` and `return`
        self._results: list[Value] = []

    def declare(self, name: str, variable: Variable, value: Value) -> None:
        self.frame.names[name] = Element(variable)
        self.write(Element(variable), value)

    def declare_integer_parameters(self, kernel: Node) -> None:
        """Their values are not known, but a test or `min` can narrow them."""
        head = part(kernel, "declarator")
        listed = part(head, "parameters") if head else None
        for parameter in listed.named_children if listed else ():
            name = part(parameter, "declarator")
            if name and name.type == "identifier" and integer_type(text_of(part(parameter, "type"))):
                self._define(parameter, name, [None])

    def walk(self, node: Node | None) -> bool:
        """Whether its end is reached."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise UnboundedError
        kind, children = (node.type, node.named_children) if node else ("", [])
        if node and kind in ("compound_statement", "else_clause"):
            with self._scope():
                return all(map(self.walk, children))
        if node and kind in ("if_statement", *LOOPS_WITH_TEST):
            with self._scope():
                return self._if(node) if kind == "if_statement" else self._loop(node)
        if kind in ("break_statement", "continue_statement", "return_statement"):
            self._results += map(self.value, children)
            self._jumps[kind] = joined(self._jumps.get(kind), dict(self.values))
            return False
        if node and kind == "declaration":
            self._declaration(node)
        elif node and kind in ("alias_declaration", "type_definition"):
            name, kind = children[:: 1 if kind == "alias_declaration" else -1][0], text_of(part(node, "type"))
            is_simple = name.type == "type_identifier"
            self.frame.sizes[text_of(read_declarator(name).name)] = self.size(kind) if is_simple else None
        elif kind == "expression_statement":
            for child in children:
                self._assembly(child) if child.type == "gnu_asm_expression" else self.value(child)
        elif node and kind != "static_assert_declaration":
            self.value(node)
        return True

    @contextmanager
    def _scope(self) -> Iterator[None]:
        outer = self.frame
        self.frame = outer._replace(names=outer.names.new_child(), sizes=dict(outer.sizes))
        yield
        own = [place.variable for place in self.frame.names.maps[0].values() if isinstance(place, Element)]
        for variable in (each for each in own if each.scope is self.frame.names.maps[0]):
            for values in (self.values, *filter(None, self._jumps.values())):
                values.pop(variable, None)
        self.frame = outer

    def _go_on(self, values: Values | None) -> bool:
        self.values = values if values is not None else {}
        return values is not None

    def _if(self, node: Node) -> bool:
        after = None
        for values, arm in zip(self.test(part(node, "condition") or node), ("consequence", "alternative"), strict=True):
            if self._go_on(values) and self.walk(part(node, arm)):
                after = joined(after, self.values)
        return self._go_on(after)

    def _loop(self, node: Node) -> bool:
        outer = {kind: self._jumps.pop(kind, None) for kind in ("break_statement", "continue_statement")}
        self.walk(part(node, "initializer"))
        condition, after, turns, unrolls = part(node, "condition"), None, 0, True
        head = self._turn(node) if node.type == "do_statement" else self.values
        while head is not None:
            self.values, turns = dict(head), turns + 1
            inside, leaving = self.test(condition) if condition else (self.values, None)
            after, unrolls = joined(after, leaving), unrolls and leaving is None and turns <= _MOST_TURNS
            end = self._turn(node) if self._go_on(inside) else None
            following = end if unrolls or end is None else joined(head, end, widens=True)
            head = None if following == head else following
        after = joined(after, self._jumps.get("break_statement"))
        self._jumps |= outer
        return self._go_on(after)

    def _turn(self, loop: Node) -> Values | None:
        end = self.values if self.walk(part(loop, "body")) else None
        is_reached = self._go_on(joined(end, self._jumps.pop("continue_statement", None)))
        return self.values if is_reached and self.walk(part(loop, "update")) else None

    def _declaration(self, node: Node) -> None:
        for each in node.children_by_field_name("declarator"):
            declarator, head = read_declarator(each), text_of(node).partition("=")[0].split()
            if any(inner.type in ("function_declarator", "structured_binding_declarator") for inner in _spine(each)):
                raise UnboundedError
            if "extern" in head and "__shared__" in head:
                self.frame.names[text_of(declarator.name)] = self._dynamic(node, each)
            elif "__shared__" in head or ("static" in head and _CONSTANT.isdisjoint(head)):
                self.frame.names[text_of(declarator.name)] = None
            else:
                self._define(node, each, self._initial(node, declarator.value))

    def _dynamic(self, node: Node, each: Node) -> Place:
        declarator, element = read_declarator(each), self.size(text_of(part(node, "type")))
        rows = [self.value(extent) if extent else None for extent in declarator.extents[1:]]
        counts = [row.constant if isinstance(row, Range) else None for row in rows]
        if not element or not declarator.extents or declarator.is_pointer or None in counts:
            raise UnboundedError
        steps = (element * prod(filter(None, counts[level:])) for level in range(len(counts) + 1))
        return Temporary(Pointer(exactly(0), tuple(steps)))

    def _initial(self, node: Node, value: Node | None) -> list[Place]:
        if value is None or value.type not in ("initializer_list", "argument_list"):
            return [self.place(value)] if value else []
        if self._is_scalar(text_of(part(node, "type"))):
            return [*map(self.place, value.named_children), *[Temporary(exactly(0))] * (len(value.named_children) != 1)]
        self.hand_over(*map(self.place, value.named_children))
        return [None]

    def _is_scalar(self, kind: str) -> bool:
        return bool(size_of(plain(kind))) or plain(kind) == "auto"

    def _define(self, node: Node, each: Node | None, given: list[Place]) -> None:
        """A variable or a parameter."""
        declarator, kind = read_declarator(each), plain(text_of(part(node, "type")))
        is_constant = not declarator.is_pointer and not _CONSTANT.isdisjoint(text_of(node).partition("=")[0].split())
        name, is_local = text_of(declarator.name), node.type == "declaration"
        if declarator.is_reference:
            self.frame.names[name] = self._bound(given, may_be_copy=is_constant and kind != "auto")
            return
        values = [self.read(place) for place in given]
        is_pointer = declarator.is_pointer or (bool(declarator.extents) and not is_local)
        if not is_pointer:
            self._give_as(kind, given)
        integer = None if is_pointer else integer_type(kind)
        # What `auto` stands for is not known, so only a constant keeps its number.
        is_deduced = kind == "auto" and (is_constant or any(map(is_followed, values)))
        rank, is_known = len(declarator.extents) * is_local, bool(is_pointer or integer or is_deduced)
        variable = Variable(integer, is_known, is_constant, rank, kind == "bool", self.frame.names.maps[0])
        self.frame.names[name] = Element(variable)
        for value in [*values, *[exactly(0)] * bool(rank and values and integer)]:
            self.write(Element(variable), None if is_pointer and isinstance(value, Range) else value)

    def _give_as(self, kind: str, given: list[Place]) -> None:
        """A type that is not known may be a reference, or a class whose constructor takes one."""
        if kind == "auto" or self.size(kind):
            return
        aliased = self.frame.model.visible.aliased(kind) if kind.isidentifier() else ()
        is_reference = kind.startswith("decltype") or any("&" in target for target in aliased)
        self.hand_over(*(place for place in given if is_reference or isinstance(place, Element)))

    def _bound(self, given: list[Place], may_be_copy: bool) -> Place:
        """What a reference stands for. A constant one may be bound to a copy of another type."""
        if len(given) != 1 or (isinstance(given[0], Temporary) and given[0].may_be_place):
            raise UnboundedError
        if isinstance(given[0], Shared) and may_be_copy:
            self.read(given[0])
        if isinstance(given[0], Shared) or not (may_be_copy or isinstance(given[0], Temporary)):
            return given[0]
        self._lost(given[0])
        return None

    def _lost(self, place: Place) -> None:
        if is_followed(self.read(place)):
            raise UnboundedError

    def call(self, node: Node) -> Value:
        callee, listed = node.children[0], part(node, "arguments")
        operands, name = listed.named_children if listed else [], last_name(callee)[0]
        if name in CASTS:
            kind, operand = cast_parts(node)
            return self.cast(self.value(operand), kind)
        if size_of(name) and len(operands) == 1:
            return self.cast(self.value(operands[0]), name)
        is_plain = callee.type in ("identifier", "qualified_identifier", "template_function")
        if not is_plain or name in self.frame.names:
            target = self.place(callee.named_children[0] if callee.type == "field_expression" else callee)
            if isinstance(target, Element) and isinstance(closure := self.values.get(target.variable), Closure):
                return self._call_closure(closure, operands)
            self.hand_over(target, *map(self.place, operands))
            return None
        if name in self.frame.model.index.macros:
            raise UnboundedError
        visible, given = self.frame.model.visible, [self.place(each) for each in operands]
        if not visible.is_common(name) and not visible.outer_uses(name):
            return self._call_toolkit(name, given)
        found = [] if visible.is_common(name) else visible.definitions(name)
        found = [each for each in found if each.function.takes(len(given))]
        is_handed = any(isinstance(place, Shared) or is_followed(self._peek(place)) for place in given)
        if len(found) == 1 and (is_handed or found[0].function.body.next.text == "return"):
            return self._call_function(self.frame.model.of_file(found[0].path), found[0].function, given)
        if is_handed or visible.takes_reference(name) or not found:
            self.hand_over(*given)
        for function in (each.function for each in found):
            parameters = split_parameters(inside_of(function.parameters))
            for parameter, place in zip(map(words, parameters), given, strict=False):
                self._give_as("auto" if {"*", "["} & {*parameter} else plain(" ".join(parameter[:-1])), [place])
        for place in given:
            self._lost(place)
        return None

    def _peek(self, place: Place) -> Value:
        if isinstance(place, Element):
            return self.values.get(place.variable)
        return place.value if isinstance(place, Temporary) else None

    def _call_toolkit(self, name: str, given: list[Place]) -> Value:
        if name not in ("min", "max") and not _BY_VALUE.fullmatch(name):
            self.hand_over(*given)
            return None
        first, *rest = [*map(self.read, given), None]
        if any(map(is_followed, rest)):
            raise UnboundedError
        if name in ("min", "max") and isinstance(first, Range) and isinstance(rest[0], Range) and len(rest) == 2:
            return operate(name, first, rest[0])
        if isinstance(first, Pointer) and name in ("__cvta_generic_to_shared", "__cvta_shared_to_generic"):
            return Pointer(first.offset, (1,))
        if isinstance(first, Pointer) and name.startswith(("atomic", "__pipeline_memcpy_async")):
            self.touch(first, first.steps[-1] if name.startswith("atomic") else _WIDEST_ACCESS)
        elif is_followed(first):
            raise UnboundedError
        return None

    def _call_function(self, model: Model, function: Function, given: list[Place]) -> Value:
        body, own = readable_body(model, function), list(parameters_of(function.first))
        self.entered[function] = model
        names = ChainMap[str, Place](dict.fromkeys(own), self._builtins)
        result = self._run(Frame(model, body, names, dict.fromkeys(own), False), body.function or body.root, given)
        kind = " ".join(token.text for token in function.specifiers[-2:])
        kind = kind if integer_type(kind) else kind.rpartition(" ")[2]
        if kind.endswith(("&", "auto", ")")):
            raise UnboundedError
        return result if kind == "*" else self.cast(result, kind)

    def _call_closure(self, closure: Closure, operands: list[Node]) -> Value:
        given, names = [self.place(each) for each in operands], closure.frame.names.new_child()
        if "->" in text_of(part(closure.node, "declarator")):
            raise UnboundedError
        copies = [replace(variable) for variable, _ in closure.copies.values()]
        for copy, (name, (_, value)) in zip(copies, closure.copies.items(), strict=True):
            names[name], self.values[copy] = Element(copy), value
        result = self._run(closure.frame._replace(names=names), closure.node, given)
        for copy in copies:
            self.values.pop(copy, None)
        return result

    def _run(self, frame: Frame, node: Node, given: list[Place]) -> Value:
        outer = self.frame, self._jumps, self._results, self._depth
        self.frame, self._jumps, self._results, self._depth = frame, {}, [], self._depth + 1
        head = part(node, "declarator")
        listed = part(head, "parameters") if head else None
        parameters = [each for each in (listed.named_children if listed else ()) if text_of(each) != "void"]
        if self._depth > _DEEPEST or len(given) > len(parameters) or any("..." in text_of(p) for p in parameters):
            raise UnboundedError
        with self._scope():
            for at, parameter in enumerate(parameters):
                place = given[at] if at < len(given) else self.place(part(parameter, "default_value") or parameter)
                self._define(parameter, part(parameter, "declarator"), [place])
            is_reached = self.walk(part(node, "body"))
            self._go_on(joined(self.values if is_reached else None, self._jumps.pop("return_statement", None)))
        result = self._results[0] if self._results else None
        for other in self._results[1:]:
            result = either(result, other)
        self.frame, self._jumps, self._results, self._depth = outer
        return result

    def _assembly(self, node: Node) -> None:
        """An address may only be the whole operand of an instruction that moves a few bytes."""
        code = text_of(part(node, "assembly_code"))
        operands = [each for each in descendants(node) if each.type.endswith("put_operand")]
        for at, operand in enumerate(operands):
            place = self.place(part(operand, "value") or operand)
            is_output = operand.type == "gnu_asm_output_operand"
            if isinstance(value := self.read(place), Pointer | Closure):
                statements = [each for each in code.split(";") if re.search(rf"%{at}\b", each)]
                is_plain = all(
                    _ACCESSES.search(each) and not re.search(rf"(?<!\[)%{at}\b|%{at}\b(?!\])", each)
                    for each in statements
                )
                if is_output or not is_plain or not statements or isinstance(value, Closure):
                    raise UnboundedError
                self.touch(value, _WIDEST_ACCESS)
            elif is_output:
                self.write(place, None)


def _spine(declarator: Node | None) -> Iterator[Node]:
    while declarator:
        yield declarator
        is_wrapper = declarator.type in ("reference_declarator", "parenthesized_declarator")
        declarator = declarator.named_children[-1] if is_wrapper else part(declarator, "declarator")
