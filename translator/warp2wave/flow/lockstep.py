"""A proof that both warps of a wavefront come to each of a kernel's tensor-core products together."""

import re
from collections import ChainMap
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.agreement import ANYTHING, Cell, Closure, Expressions, Fact, Frame, Shapes, UnprovedError, root_of
from warp2wave.flow.declarators import last_name, read_declarator
from warp2wave.flow.events import Site
from warp2wave.flow.summary import summary_of
from warp2wave.flow.values import Spread
from warp2wave.meaning.call_graph import call_graph_of
from warp2wave.meaning.changes import takes_values
from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.c_types import INTEGER_FUNCTIONS, VECTOR
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_EXIT, PTX_PRODUCT, is_marked
from warp2wave.syntax.tokens import Token

PRODUCTS = frozenset({"mma_sync", PTX_PRODUCT})
_PURE = re.compile(rf"min|max|abs|__cvta_\w+|__(?:ldg|popc|clz|ffs|builtin_expect)|{'|'.join(INTEGER_FUNCTIONS)}")
_MOST_STATEMENTS = 20_000
_DEEPEST = 24  # calls
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_CALLEES = ("identifier", "qualified_identifier", "template_function", "field_expression", "primitive_type")
_INERT = frozenset(
    {"static_assert_declaration", "alias_declaration", "type_definition", "using_declaration", "enum_specifier"}
    | {"namespace_alias_definition"}
)


@dataclass
class Proof:
    doubt: Site | None = None  # a product to which the warps may come apart, or code that is not understood
    # These are empty if the proof had to stop.
    spreads: dict[Token, Spread] = field(default_factory=dict)  # of each variable, by its declarator
    sums: dict[Token, dict[Token, None]] = field(default_factory=dict)  # what each loop adds products to
    skipped: set[str] = field(default_factory=set)  # functions that do not bear on it, and are not understood


@dataclass(eq=False)
class _Region:
    """A loop or a `switch`, with how widely threads agree on when to leave it."""

    frame: Frame
    node: Node
    spread: Spread = Spread.BLOCK


class _Argument(NamedTuple):
    frame: Frame
    node: Node


def prove(model: Model, kernel: Function, shapes: Shapes) -> Proof:
    prover = _Prover(model, shapes)
    try:
        prover.has_changed = not prover.hides_products
        while prover.has_changed:
            prover.has_changed, prover.proof = False, Proof()
            prover.enter(Definition(model.path, kernel), (), None)
    except UnprovedError as error:
        return Proof(Site(error.path, error.token))
    except (RecursionError, TooLargeError):
        return Proof(Site(model.path, kernel.name))
    if prover.hides_products:
        return Proof(Site(model.path, kernel.name))
    spreads = prover.proof.spreads
    for cell in prover.cells.values():
        spreads[cell.declarator] = max(cell.fact.spread, spreads.get(cell.declarator, Spread.BLOCK))
    return prover.proof


class _Prover(Expressions):
    def __init__(self, model: Model, shapes: Shapes) -> None:
        super().__init__(shapes)
        self.proof, self._model, leads = Proof(), model, model.reach.leading_to(PRODUCTS | {PTX_EXIT})
        self._bearing = leads.names
        # No call need be spelled for these to run.
        self.hides_products = bool(leads.classes or leads.names & call_graph_of(model).targets) or any(
            name.startswith(("operator", "~")) for name in leads.names
        )
        self._regions: dict[Hashable, _Region] = {}
        self._open: list[_Region] = []
        self._result = self._returned = Spread.BLOCK  # of the running function's value, and of who has left it
        self._steps = 0

    def enter(self, definition: Definition, calls: tuple[Hashable, ...], given: list[_Argument] | None) -> Spread:
        """A kernel is given nothing, as its arguments are the same for all."""
        model, function = self._model.of_file(definition.path), definition.function
        first = summary_of(model, model.path, function.first, function.last).body
        is_ported = model.path in model.project.ported_files  # and so a helper may end a thread
        if is_ported or not first.all_choices or model.includes_within(function):
            raise UnprovedError(model.path, function.name)
        spreads = []
        for choice in first.all_choices:
            body = summary_of(model, model.path, function.first, function.last, choice).body
            frame = Frame(model, function, body, calls, ChainMap())
            if body.root.has_error or not (body.is_expanded and body.function):
                raise frame.doubt(_first_error(body.root))
            spreads.append(self._run(frame, body.function, given))
        return max(spreads)

    def _run(self, frame: Frame, function: Node, given: list[_Argument] | None) -> Spread:
        if len(frame.calls) > _DEEPEST:
            raise frame.doubt(function)
        head = part(function, "declarator")
        listed = next((each for each in descendants(head) if each.type == "parameter_list"), None) if head else None
        for at, parameter in enumerate(listed.named_children if listed else ()):
            if parameter.type == "variadic_parameter_declaration":
                for each in (given or [])[at:]:
                    self.lend(each.frame, [each.node])
            if declarator := part(parameter, "declarator"):
                is_given = given and at < len(given) and parameter.type != "variadic_parameter_declaration"
                self.declare(
                    frame,
                    parameter,
                    declarator,
                    given[at] if given and is_given else Fact() if given is None else ANYTHING,
                )
        outer = self.control, self._result, self._returned
        self.control, self._result, self._returned = max(self.control, self._returned), Spread.BLOCK, Spread.BLOCK
        self._statement(frame, part(function, "body"))
        result = self._result
        self.control, self._result, self._returned = outer
        return result

    def _run_lambda(self, closure: Closure, calls: tuple[Hashable, ...], given: list[_Argument]) -> Spread:
        captures = closure.node.named_children[0]
        if any(each.type == "lambda_capture_initializer" for each in captures.named_children):
            raise closure.frame.doubt(captures)
        return self._run(closure.frame.inner()._replace(calls=calls), closure.node, given)

    def run_anywhere(self, closure: Closure) -> None:
        with self._under(Spread.THREAD):
            self._run_lambda(closure, (*closure.frame.calls, closure.node.start_byte), [])

    @contextmanager
    def _under(self, spread: Spread) -> Iterator[None]:
        outer, self.control = self.control, max(self.control, spread)
        yield
        self.control = max(outer, self._returned)

    def _statement(self, frame: Frame, node: Node | None) -> None:
        self._steps += 1
        if node is None or node.type in _INERT or _is_plain_class(node):
            return
        if self._steps > _MOST_STATEMENTS:
            raise TooLargeError
        if node.type in ("compound_statement", "else_clause", "init_statement", "case_statement"):
            inner = frame.inner() if node.type == "compound_statement" else frame
            for each in node.named_children:
                self._statement(inner, each)
        elif node.type == "expression_statement":
            self.spread(frame, *node.named_children)
        elif node.type == "declaration":
            self._declaration(frame, node)
        elif node.type == "if_statement":
            inner = frame.inner()
            is_constant = node.children[1].type == "constexpr"
            with self._under(Spread.BLOCK if is_constant else self._condition(inner, part(node, "condition"))):
                self._statement(inner, part(node, "consequence"))
                self._statement(inner, part(node, "alternative"))
        elif node.type in (*_LOOPS, "switch_statement"):
            self._region(frame.inner(), node)
        elif node.type in ("break_statement", "continue_statement", "return_statement"):
            self._jump(frame, node)
        else:
            self.spread(frame, node)

    def _declaration(self, frame: Frame, node: Node) -> None:
        written = part(node, "type")
        has_methods = written and part(written, "body") and not _is_plain_class(written)
        if has_methods or text_of(written) in self._bearing:  # the second is a call, to the compiler
            raise frame.doubt(node)
        for declarator in node.children_by_field_name("declarator"):
            value = read_declarator(declarator).value or part(node, "value")
            inside = [each.type for each in descendants(part(declarator, "declarator") or declarator)]
            if "structured_binding_declarator" in inside or "parameter_list" in inside:
                raise frame.doubt(declarator)
            self.declare(frame, node, declarator, (frame, value) if value else Fact())

    def _condition(self, frame: Frame, clause: Node | None) -> Spread:
        if not clause or clause.type != "condition_clause":
            return self.spread(frame, clause)
        self._statement(frame, part(clause, "initializer"))
        return self.spread(frame, part(clause, "value"))

    def _region(self, frame: Frame, node: Node) -> None:
        region = self._regions.setdefault((frame.calls, frame.body, node.start_byte), _Region(frame, node))
        region.frame = frame
        self._statement(frame, part(node, "initializer"))
        self._open.append(region)
        with self._under(region.spread):
            if node.type == "for_range_loop":
                self.lend(frame, node.children_by_field_name("right"))
                self.declare(frame, node, node.children_by_field_name("declarator")[0], ANYTHING)
                self._leave(region, Spread.THREAD)
            self._leave(region, self._condition(frame, part(node, "condition")))
            self.spread(frame, part(node, "update"))
            self._statement(frame, part(node, "body"))
        self._open.pop()

    def _leave(self, region: _Region, spread: Spread) -> None:
        self.has_changed |= spread > region.spread
        region.spread = max(region.spread, spread)

    def _jump(self, frame: Frame, node: Node) -> None:
        own = [each for each in self._open if each.frame.calls == frame.calls]
        if node.type == "return_statement":
            if text_of(part(frame.body.function or node, "declarator")).startswith("&"):
                self.lend(frame, node.named_children)
            self._result = max(self._result, self.control, self.spread(frame, *node.named_children))
            self._returned = max(self._returned, self.control)
        elif node.type == "continue_statement":
            own = own[max(at for at, each in enumerate(own) if each.node.type in _LOOPS) :] if own else []
        else:
            own = own[-1:]
        for region in own:
            self._leave(region, self.control)

    def call(self, frame: Frame, node: Node) -> Fact:
        callee, listed = node.children[0], part(node, "arguments")
        name, operands = last_name(callee)[0], listed.named_children if listed else []
        calls, given = (*frame.calls, (frame.body, node.byte_range)), [_Argument(frame, each) for each in operands]
        if text_of(callee) in frame.scope or callee.type in ("lambda_expression", "parenthesized_expression"):
            if closure := self.fact(frame, callee).closure:
                return Fact(self._run_lambda(closure, calls, given))
            raise frame.doubt(node)
        visible, is_method = frame.model.visible, callee.type == "field_expression"
        if callee.type not in _CALLEES or visible.macros(name):
            raise frame.doubt(node)
        self.lend(frame, callee.named_children[:is_method])
        found = (
            [] if visible.is_common(name) else [d for d in visible.definitions(name) if d.function.takes(len(given))]
        )
        if name in PRODUCTS and not found:
            self._product(frame, node, operands[:1])
        elif found and (spread := self._follow(found, calls, given)) is not None:
            if name in PRODUCTS:  # the library's function may be meant too
                self._product(frame, node, [])
            # A library may have another function of the name, and a constructor's value is not what it returns.
            spread = max(spread, self.spread(frame, *(each for each in operands if not _has_lambda(frame, each))))
            return ANYTHING if is_method or visible.names_type(name) else Fact(spread)
        elif name in self._bearing:
            raise frame.doubt(node)
        if not found and (_PURE.fullmatch(name) or VECTOR.fullmatch(name.removeprefix("make_"))):
            return Fact(self.spread(frame, *operands))
        is_of_wmma = name.endswith(("_matrix_sync", "mma_sync", "fill_fragment"))
        self.spread(frame, *operands)
        self.lend(frame, () if not found and (is_of_wmma or takes_values(name)) else operands)
        return ANYTHING

    def _follow(self, found: list[Definition], calls: tuple[Hashable, ...], given: list[_Argument]) -> Spread | None:
        """None for code that is not understood, and that can neither hold a product nor end the thread."""
        outer = self.control, self._result, self._returned, self._open[:]
        try:
            return max([self.enter(each, (*calls, each), given) for each in found])
        except UnprovedError:
            if found[0].function.title in self._bearing or any(_has_lambda(*each) for each in given):
                raise
        self.control, self._result, self._returned, self._open = outer
        self.proof.skipped.add(found[0].function.title)
        return None

    def assembly(self, frame: Frame, node: Node) -> None:
        code = text_of(part(node, "assembly_code"))
        if is_marked(code, PTX_EXIT) or re.search(r"\b(?:bra|ret|call)\b", code):
            raise frame.doubt(node)
        operands = [each for each in descendants(node) if each.type.endswith("put_operand")]
        written = [each.named_children[-1] for each in operands if "output" in each.type]
        self.spread(frame, *(each.named_children[-1] for each in operands))
        self.lend(frame, written)
        if is_marked(code, PTX_PRODUCT):
            self._product(frame, node, written, is_predicated="@" in code)

    def _product(self, frame: Frame, node: Node, sums: list[Node], is_predicated: bool = False) -> None:
        if self.control > Spread.WAVE or is_predicated:
            self.proof.doubt = self.proof.doubt or Site(frame.model.path, frame.body.origin(node))
        cells = [cell.storage for each in sums if (cell := root_of(frame, each))]
        for region in (each for each in self._open if each.node.type in _LOOPS):
            keyword = region.frame.body.origin(region.node)
            kept = (cell.declarator for cell in cells if _outlives(cell, region))
            self.proof.sums.setdefault(keyword, {}).update(dict.fromkeys(kept))


def _outlives(cell: Cell, loop: _Region) -> bool:
    return cell.is_own and not cell.is_indirect and loop.frame.scope.parents.get(cell.declarator.text) is cell


def _has_lambda(frame: Frame, operand: Node) -> bool:
    cell = frame.scope.get(text_of(operand))
    return operand.type == "lambda_expression" or bool(cell and cell.fact.closure)


def _is_plain_class(node: Node) -> bool:
    is_class = node.type in ("struct_specifier", "union_specifier", "class_specifier")
    return is_class and all(each.type != "function_definition" for each in descendants(node))


def _first_error(root: Node) -> Node:
    return next((each for each in descendants(root) if each.is_error or each.is_missing), root)
