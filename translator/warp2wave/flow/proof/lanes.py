"""What code would do if some variables were the same in all lanes, which shows how else it depends on the lane."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from tree_sitter import Node

from warp2wave.core.edits import Span
from warp2wave.flow.proof.calls import Calls
from warp2wave.flow.proof.facts import ANYTHING, Cell, Context, Fact, UnprovedError
from warp2wave.flow.proof.lockstep import Visit
from warp2wave.flow.values import Spread
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.tokens import NO_TOKEN, Token

_TESTS = ("<", "<=", ">", ">=", "==", "!=", "&&", "||", "!")  # no address comes of these


def recipe(visit: Visit, expression: Span) -> list[Token] | None:
    """The declarators whose initialisers, evaluated anew with another lane's `threadIdx`, give that lane's value."""
    node, cells = _node_of(visit, expression), dict[str, Cell]()
    if not node or text_of(part(node, "operator")) in _TESTS or not _gather(visit.context, node, NO_TOKEN, cells):
        return None
    ordered = sorted(cells.items(), key=lambda pair: pair[1].declarator.start)

    def evaluate(walk: Calls, context: Context) -> Spread:
        context.scope["threadIdx"] = Cell(NO_TOKEN, Fact())
        for name, cell in ordered:
            walk.has_load = False
            spread = walk.spread(context, cell.formula)
            context.scope[name] = replace(cell, fact=ANYTHING if walk.has_load else Fact(spread))  # it may have changed
        return walk.spread(context, node)

    return [cell.declarator for _, cell in ordered] if _is_pure_and_shared(visit, evaluate) else None


def treats_lanes_alike(visit: Visit, fragments: Iterable[str]) -> bool:
    """Whether all lanes run the loop, and it changes only the fragments, with nothing else that differs in a warp."""
    cells = {name: replace(visit.context.scope[name], fact=Fact(), depth=0) for name in fragments}

    def evaluate(walk: Calls, context: Context) -> Spread:
        context.scope.update(cells)
        walk.cells.update(cells.items())
        walk.statement(context, visit.node)
        return max(cell.fact.spread for cell in cells.values())

    return visit.control <= Spread.WARP and _is_pure_and_shared(visit, evaluate)


def _is_pure_and_shared(visit: Visit, evaluate: Callable[[Calls, Context], Spread]) -> bool:
    walk, spread = Calls(visit.context.model, visit.shapes, frozenset()), Spread.BLOCK
    walk.has_changed = True
    try:
        while walk.has_changed:
            walk.has_changed = False
            spread = evaluate(walk, visit.context.inner())
    except (UnprovedError, RecursionError, TooLargeError):
        return False
    return spread <= Spread.WARP and not walk.has_effect


def _node_of(visit: Visit, expression: Span) -> Node | None:
    """The one that is made of all that the span gave to the visited code."""

    def count(node: Node) -> tuple[int, int]:
        origins = visit.context.body.origins(node)
        return sum(expression.start <= token.start < expression.end for token in origins), len(origins)

    whole = count(visit.node)[0]
    return next(
        (node for node in descendants(part(visit.node, "arguments") or visit.node) if count(node) == (whole, whole)),
        None,
    )


def _may_change(context: Context, cell: Cell, user: Token) -> bool:
    """While the variable `user` is in scope."""
    end = context.model.variables.end_of_scope(user).start
    return any(not change or user.start < change.start < end for change in cell.changes) or bool(
        cell.target and not cell.is_pointer
    )


def _gather(context: Context, node: Node, user: Token, found: dict[str, Cell]) -> bool:
    """Adds the variables that differ between lanes. False if one has no formula, or is no longer what `user` read."""
    for name in (text_of(each) for each in descendants(node) if each.type == "identifier"):
        if not (cell := context.scope.get(name)):
            continue
        is_near = cell.declarator.text == name and context.function.first.start < cell.declarator.start
        if user and (
            (is_near and user.start <= cell.declarator.start < context.function.last.start)
            or _may_change(context, cell, user)
        ):
            return False
        if cell.fact.spread == Spread.THREAD and name not in found:
            is_own = is_near and context.model.file.function_of(cell.declarator) is context.function
            found[name] = cell
            if not (
                is_own and cell.formula and not cell.changes and _gather(context, cell.formula, cell.declarator, found)
            ):
                return False
    return True
