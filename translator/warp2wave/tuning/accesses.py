"""Whether each turn of a loop keeps to memory of its own."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.declarators import Declarator, is_member_access, last_name, read_declarator
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import CHANGE_NODES, descendants, parameters_in, part, text_of
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.tokens import integer_value
from warp2wave.syntax.variables import declared_after


@dataclass(frozen=True)
class Arrays:
    """The parameters that lead to memory, by their places. The turns are independent if the arrays do not overlap."""

    written: tuple[int, ...] = ()
    others: tuple[int, ...] = ()
    is_in_step: bool = True  # all are used at one index, so an array may be given twice


class _Index(NamedTuple):
    """`factor * counter + shift + offset`, where only `offset` is a known number."""

    factor: str
    shift: tuple[str, ...]
    offset: int


class _Use(NamedTuple):
    array: str  # with its casts and members
    at: Node | None  # None where the pointer goes somewhere that is not followed
    may_write: bool


def find_arrays(model: Model, function: Node, loop: Node, counter: str) -> Arrays | None:
    """None unless every array that is written is used only at an index that no other turn has."""
    parameters = {text_of(read_declarator(part(each, "declarator")).name): each for each in parameters_in(function)}
    code = [*descendants(part(function, "body") or loop)]
    own = {text_of(each.name): each for each in _declared(code)}
    variables = _device_variables(model)
    hiding = model.reach.leading_to(frozenset(variables)).names
    uses = defaultdict[str, list[_Use]](list)
    for node in code:
        name = text_of(node)
        if node.type in CHANGE_NODES and not _has_plain_target(node, own, {*parameters, *variables}):
            return None
        if node.type == "call_expression" and last_name(node.children[0])[0] in hiding:
            return None
        if node.type == "identifier" and name not in own and (name in variables or _is_memory(parameters.get(name))):
            uses[name].append(_use(model, node, parameters.get(name)))
    indices = _Indices(loop, counter)
    written = {name for name, found in uses.items() if any(use.may_write for use in found)}
    if not all(indices.are_apart(uses[name]) for name in written):
        return None
    places = {name: at for at, name in enumerate(parameters) if name in uses}
    return Arrays(
        tuple(at for name, at in places.items() if name in written),
        tuple(at for name, at in places.items() if name not in written),
        indices.are_apart([use._replace(array="") for name in places for use in uses[name]]),
    )


def _declared(code: list[Node]) -> Iterator[Declarator]:
    declarations = (node for node in code if node.type == "declaration")
    return (read_declarator(each) for node in declarations for each in node.children_by_field_name("declarator"))


def _device_variables(model: Model) -> set[str]:
    qualifiers = (token for word in ("__device__", "__managed__") for token in model.visible.outside_bodies(word))
    return {name for token in qualifiers for name in declared_after(token)}


def _is_memory(parameter: Node | None) -> bool:
    """An object may hold a pointer."""
    return parameter is not None and (_is_pointer(parameter) or not size_of(text_of(part(parameter, "type"))))


def _is_pointer(parameter: Node) -> bool:
    declarator = read_declarator(part(parameter, "declarator"))
    return declarator.is_pointer or bool(declarator.extents)


def _has_plain_target(change: Node, own: dict[str, Declarator], arrays: set[str]) -> bool:
    """Whether it sets a local, or an element of an array with no second pointer on the way."""
    target, subscripts = part(change, "left") or part(change, "argument"), 0
    while target and target.type != "identifier":
        subscripts += target.type == "subscript_expression"
        target = _operand(target, is_target=True)
    if local := own.get(text_of(target)):
        return subscripts <= len(local.extents) and not local.is_reference
    return text_of(target) in arrays and subscripts == 1


def _operand(node: Node, is_target: bool = False) -> Node | None:
    """What a cast, a bracket or a member's name is applied to."""
    if node.type in ("parenthesized_expression", "cast_expression"):
        return node.named_children[-1]
    if node.type == "call_expression" and "_cast" in text_of(node.children[0]):
        return node.children[1].named_children[0]
    is_element = is_target and node.type == "subscript_expression"
    return node.named_children[0] if is_element or is_member_access(node) else None


def _outermost(node: Node) -> Node:
    """With the casts, brackets and members' names that are applied to it."""
    while node.parent:
        outer = node.parent.parent if node.parent.type == "argument_list" else node.parent
        if not outer or _operand(outer) != node:
            break
        node = outer
    return node


def _use(model: Model, name: Node, parameter: Node | None) -> _Use:
    array = _outermost(name)
    is_constant = parameter is not None and _is_pointer(parameter) and "const" in text_of(parameter).split("*")[0]
    if array.parent and array.parent.type == "subscript_expression":
        index = array.parent.named_children[-1].named_children
        may_write, may_stray = _fate(model, _outermost(array.parent))
        return _Use(text_of(array), None if may_stray or not index else index[0], may_write and not is_constant)
    is_value = parameter is not None and not _is_pointer(parameter)
    is_test = array.parent is not None and array.parent.type in ("condition_clause", "unary_expression")
    return _Use(text_of(array), None, not (is_constant or is_test) and (not is_value or _fate(model, array, True)[0]))


def _fate(model: Model, element: Node, is_object: bool = False) -> tuple[bool, bool]:
    """Whether it may be changed, and whether its neighbours may be reached through it."""
    holder = element.parent
    is_address = holder is not None and holder.type == "pointer_expression"
    holder = holder.parent if holder and is_address else holder
    if holder is None:
        return True, True
    if holder.type == "argument_list" and holder.parent:
        callee = last_name(holder.parent.children[0])[0]
        is_projects = bool(model.visible.definitions(callee))
        may_stray = is_projects and (is_address or is_object)
        return is_address or may_stray or model.visible.takes_reference(callee), may_stray or "mem" in callee
    if holder.type == "init_declarator":
        declarator = read_declarator(holder)
        is_lent = is_address or declarator.is_pointer or declarator.is_reference
        return is_lent, is_lent
    is_target = holder.type in CHANGE_NODES and holder.named_children[0] == element
    is_called = holder.type == "call_expression"
    return is_address or is_target or is_called, is_address


class _Indices:
    def __init__(self, loop: Node, counter: str) -> None:
        code = [*descendants(part(loop, "body") or loop)]
        changed = {text_of(node.named_children[0]) for node in code if node.type in CHANGE_NODES}
        declared = [(text_of(each.name), each.value) for each in _declared(code)]
        names = [name for name, _ in declared]
        self._counter, self._varying = counter, {counter, *names}
        self._values = {n: value for n, value in declared if value and n not in changed and names.count(n) == 1}
        self._inner = [node for node in code if node.type == "for_statement"]

    def are_apart(self, uses: list[_Use]) -> bool:
        """Whether no two turns can meet at one element."""
        indices = [self._read(use.at) if use.at else None for use in uses]
        known = [each for each in indices if each]
        if len(known) < len(uses) or len({(use.array, *each[:2]) for use, each in zip(uses, known, strict=True)}) > 1:
            return False
        offsets = [each.offset for each in known]
        return not known or max(offsets) - min(offsets) < (integer_value(known[0].factor) or 1)

    def _read(self, index: Node) -> _Index | None:
        factors, shift, offset, columns = [], [], 0, []
        for term in self._parts(index, "+"):
            words, factor = self._words(term), [text_of(each) for each in self._parts(term, "*")]
            if factor.count(self._counter) == 1 and len(factor) <= 2 and words & self._varying == {self._counter}:
                factors.append(next((each for each in factor if each != self._counter), "1"))
            elif (number := integer_value(text_of(term))) is not None:
                offset += number
            elif words.isdisjoint(self._varying) and "[" not in words:
                shift.append(text_of(term))
            else:
                columns.append(term)
        if len(factors) != 1 or len(columns) > 1 or (columns and offset):
            return None
        # A factor that is not known may be 0, unless it bounds the loop over a row.
        is_apart = self._is_below(columns[0], factors[0]) if columns else integer_value(factors[0])
        return _Index(factors[0], tuple(sorted(shift)), offset) if is_apart else None

    def _is_below(self, column: Node, bound: str) -> bool:
        name = text_of(column)
        return any(
            text_of(part(loop, "condition")) == f"{name} < {bound}"
            and text_of(part(loop, "initializer")).endswith(f"{name} = 0 ;")
            and loop.start_byte < column.start_byte < loop.end_byte
            for loop in self._inner
        )

    def _parts(self, node: Node, symbol: str) -> Iterator[Node]:
        """The terms or factors, with the values of locals put in."""
        is_wide = (size_of(text_of(part(node, "type"))) or 0) >= 4
        if node.type == "parenthesized_expression" or (node.type == "cast_expression" and is_wide):
            yield from self._parts(node.named_children[-1], symbol)
        elif (value := self._values.get(text_of(node))) and value.end_byte < node.start_byte:
            yield from self._parts(value, symbol)
        elif node.type == "binary_expression" and text_of(part(node, "operator")) == symbol:
            yield from (each for side in node.named_children for each in self._parts(side, symbol))
        else:
            yield node

    def _words(self, term: Node) -> set[str]:
        return {word for factor in self._parts(term, "*") for word in text_of(factor).split()}
