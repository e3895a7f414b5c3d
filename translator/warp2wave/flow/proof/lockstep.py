"""A proof that both warps of a wavefront come to each of a kernel's tensor-core products together."""

from collections import ChainMap
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.declarators import last_name
from warp2wave.flow.events import Site
from warp2wave.flow.proof.calls import Calls, operands_of
from warp2wave.flow.proof.facts import Cell, Context, Shapes, UnprovedError
from warp2wave.flow.proof.spelling import root_of
from warp2wave.flow.proof.statements import JumpTarget
from warp2wave.flow.values import Spread
from warp2wave.meaning.call_graph import call_graph_of
from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.bodies import LOOP_NODES, part, text_of
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_EXIT, PTX_MATRIX_LOAD, PTX_PRODUCT, is_marked
from warp2wave.syntax.tokens import Token

PRODUCTS = frozenset({"mma_sync", PTX_PRODUCT})


class Visit(NamedTuple):
    """To a load of matrices, or to a loop over the elements of a fragment."""

    context: Context
    node: Node
    control: Spread
    shapes: Shapes


@dataclass
class Proof:
    doubt: Site | None = None  # a product to which the warps may come apart, or code that is not understood
    is_complete: bool = False  # whether it got to the kernel's end. Otherwise the rest is empty.
    sums: dict[Token, dict[Token, None]] = field(default_factory=dict)  # what each loop adds products to
    visits: list[Visit] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)  # functions that hold no product, and are not understood


def prove(model: Model, kernel: Function, shapes: Shapes) -> Proof:
    prover = _Prover(model, shapes)
    try:
        if _has_unspelled_calls(model):
            return Proof(Site(model.path, kernel.name))
        prover.has_changed = True
        while prover.has_changed:
            prover.has_changed, prover.proof = False, Proof(is_complete=True, skipped=prover.skipped)
            prover.enter(Definition(model.path, kernel), (), None)
    except UnprovedError as error:
        return Proof(Site(error.path, error.token))
    except (RecursionError, TooLargeError):
        return Proof(Site(model.path, kernel.name))
    return prover.proof


def _has_unspelled_calls(model: Model) -> bool:
    """Of a functor, operator or pointer that leads to a product, or of a free operator that tells threads apart."""
    leads, of_threads = (model.reach.leading_to(words) for words in (PRODUCTS | {PTX_EXIT}, frozenset({"threadIdx"})))
    operators = (name for name in of_threads.names if name.startswith("operator"))
    return (
        bool(leads.classes or leads.names & call_graph_of(model).targets)
        or any(name.startswith(("operator", "~")) for name in leads.names)
        or any(each.function.owner is None for name in operators for each in model.visible.definitions(name))
    )


class _Prover(Calls):
    def __init__(self, model: Model, shapes: Shapes) -> None:
        super().__init__(model, shapes, model.reach.leading_to(PRODUCTS | {PTX_EXIT}).names - PRODUCTS)
        self.proof, self._loads = Proof(), model.reach.leading_to(frozenset({PTX_MATRIX_LOAD})).names

    def visit(self, context: Context, node: Node) -> None:
        name = last_name(node.children[0])[0] if node.type == "call_expression" else ""
        code, listed = text_of(part(node, "assembly_code")), part(node, "arguments")
        if name in PRODUCTS and listed:
            self._product(context, node, listed.named_children[:1], is_predicated=False)
        elif is_marked(code, PTX_PRODUCT):
            self._product(context, node, operands_of(node, "output"), is_predicated="@" in code)
        is_load = name in self._loads or is_marked(code, PTX_MATRIX_LOAD)
        if is_load or (node.type in LOOP_NODES and ". x [" in text_of(node)):
            as_it_is = context._replace(scope=ChainMap(dict(context.scope)))
            self.proof.visits.append(Visit(as_it_is, node, self.control(), self.shapes))

    def _product(self, context: Context, node: Node, sums: list[Node], is_predicated: bool) -> None:
        if self.control() > Spread.WAVE or is_predicated:
            self.proof.doubt = self.proof.doubt or Site(context.model.path, context.body.origin(node))
        cells = [cell.storage for each in sums if (cell := root_of(context, each))]
        for loop in (region for region in self.open if region.code.node.type in LOOP_NODES):
            keyword = loop.code.context.body.origin(loop.code.node)
            kept = (cell.declarator for cell in cells if _outlives(cell, loop))
            self.proof.sums.setdefault(keyword, {}).update(dict.fromkeys(kept))


def _outlives(cell: Cell, loop: JumpTarget) -> bool:
    return cell.is_own and not cell.is_pointer and loop.code.context.scope.parents.get(cell.declarator.text) is cell
