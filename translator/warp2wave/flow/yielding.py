"""The waits at which a thread gives up its turn, to start the region anew in a later one."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.declarators import last_name, variable_of
from warp2wave.flow.events import Site
from warp2wave.flow.regions import Region, Regions, Stretch
from warp2wave.flow.repeatable import variables_set
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import CHANGE_NODES, LOOP_NODES, descendants, part, text_of
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.control import LOOP_KEYWORDS
from warp2wave.syntax.tokens import Token

_EFFECTS = ("assignment_expression", "update_expression", "call_expression", "gnu_asm_expression", *LOOP_NODES)


class YieldForm(IntEnum):
    LOOP = auto()  # the stretch is its test, which may be empty
    METHOD = auto()  # `wait` or `acquire`; the stretch is its object
    # A function that waits takes one more parameter, by which its loops know when to return early.
    CALL = auto()
    PARAMETERS = auto()
    CALLED_LOOP = auto()


class Yield(NamedTuple):
    form: YieldForm
    stretch: Stretch
    has_result: bool = False  # of the function that waits


class Retry(NamedTuple):
    yields: frozenset[Yield] = frozenset()
    undone: frozenset[str] = frozenset()  # the variables that get their first values back

    def joined(self, other: "Retry") -> "Retry":
        return Retry(self.yields | other.yields, self.undone | other.undone)


def plan_retry(model: Model, regions: Regions, region: Region, waits: list[tuple[Site, ...]]) -> Retry | None:
    """Each wait is a loop or a call of a library, after the call in the region that leads there, if any."""
    nodes, yields = set[Node](), set[Yield]()
    for sites in waits:
        node = _call(regions, sites[0].token) if sites[1:] else _waiting(regions, sites[0].token)
        if not node or sites[2:]:
            return None
        found = _through_call(model, regions, node, sites[1]) if sites[1:] else [_yield(regions, node)]
        if None in found:
            return None
        nodes.add(node)
        yields.update(filter(None, found))
    if len(nodes) == 1 and _resumes(region, *nodes) and not _body_answers_test(model, *nodes):
        return Retry(frozenset(yields))
    if (variables := variables_set(model, _repeated(region, nodes))) is None:
        return None
    outer = (each for each in variables if each.start_byte < region.statements[0].start_byte)
    return Retry(frozenset(yields), frozenset(map(text_of, outer)))


def _call(regions: Regions, start: Token) -> Node | None:
    node: Node | None = regions.node_at(Stretch(start.start, start.end))
    while node and node.type != "call_expression":
        node = node.parent
    return node


def _through_call(model: Model, regions: Regions, call: Node, loop: Site) -> list[Yield | None]:
    """The function must be this file's, and be named only in its definition and in calls."""
    function = model.file.function_of(loop.token) if loop.path == model.path else None
    if not function or function.title != last_name(call.children[0])[0] or not call.children[-1].named_children:
        return [None]
    inner, name = regions.of(function), function.name
    uses = model.file.names[name.text]
    is_only_called = all(use.next.text in ("(", "<") for use in uses) and model.visible.outside_bodies(name.text) == [
        name
    ]
    head = {token.text for token in (*function.first.until(name), *function.parameters.until(function.body))}
    result = {token.text for token in function.first.until(name)}
    is_plain = head.isdisjoint({"...", "auto", "virtual", "override", "extern", "constexpr"}) and "&" not in result
    node, copy = _waiting(inner, loop.token), regions.copy_of(call)
    test = _yield(inner, node) if node and node.type in LOOP_NODES else None
    takes_all = not function.takes(len(call.children[-1].named_children) + 1)
    if not (is_only_called and is_plain and takes_all and test and copy):
        return [None]
    has_result, closer = "void" not in result or "*" in result, closing(function.parameters)
    return [
        Yield(YieldForm.CALL, Stretch(copy.start, copy.end), has_result),
        Yield(YieldForm.PARAMETERS, Stretch(closer.start, closer.start)),
        Yield(YieldForm.CALLED_LOOP, test.stretch, has_result),
    ]


def _waiting(regions: Regions, start: Token) -> Node | None:
    node: Node | None = regions.node_at(Stretch(start.start, start.end))
    if start.text in LOOP_KEYWORDS:
        return node and node.parent
    while node and not node.type.endswith("_statement"):
        node = node.parent
    return node.named_children[0] if node and node.type == "expression_statement" else None


def _yield(regions: Regions, node: Node) -> Yield | None:
    if node.type == "call_expression":
        method = node.children[0]
        is_wait = method.type == "field_expression" and last_name(method)[0] in ("wait", "acquire")
        copy = regions.copy_of(method.children[0]) if is_wait and regions.copy_of(method.children[-1]) else None
        return Yield(YieldForm.METHOD, Stretch(copy.start, copy.end)) if copy else None
    if node.type not in LOOP_NODES or node.type == "for_range_loop":
        return None
    if not (test := part(node, "condition")):
        copy = regions.copy_of([each for each in node.children if each.type == ";"][-1])
        return Yield(YieldForm.LOOP, Stretch(copy.start, copy.start)) if copy else None
    test = test if node.type == "for_statement" else test.named_children[0]
    copy = regions.copy_of(test) if test.type not in ("declaration", "init_statement") else None
    return Yield(YieldForm.LOOP, Stretch(copy.start, copy.end)) if copy else None


def _resumes(region: Region, loop: Node) -> bool:
    """Whether starting anew is just going on with the loop, whatever that has done so far."""
    earlier = (node for each in region.statements for node in descendants(each) if node.start_byte < loop.start_byte)
    is_bare = loop.type in LOOP_NODES and not part(loop, "initializer")
    changes = (node for node in descendants(loop) if node.type in CHANGE_NODES)
    changed = {variable_of(node.named_children[0]) for node in changes}
    return is_bare and not any(node.type in _EFFECTS or text_of(node) in changed for node in earlier)


def _body_answers_test(model: Model, loop: Node) -> bool:
    """A yield comes between the two, so the body could not give back what the test took."""
    pieces = (part(loop, "condition"), part(loop, "body"))
    have_effects = (piece and variables_set(model, descendants(piece)) is None for piece in pieces)
    return loop.type != "do_statement" and all(have_effects)


def _repeated(region: Region, waits: set[Node]) -> Iterator[Node]:
    """All that may run before a thread gives up its turn."""
    last = max(waits, key=lambda each: each.end_byte)
    loops = (node for each in region.statements for node in descendants(each) if node.type in LOOP_NODES)
    outermost = next((loop for loop in loops if _holds(loop, last)), last)
    pending = list(region.statements)
    while pending:
        node = pending.pop()
        is_after = node.start_byte >= outermost.end_byte or _is_past_waits(node, outermost, waits)
        # What takes the last wait's result runs once. That wait may take a permit, as it gives up only with none.
        is_once = last == outermost and _holds(node, last) and (node != last or text_of(last).endswith("acquire ( )"))
        if node.type == "goto_statement" or not (is_after or (is_once and node.type != "declaration")):
            yield node
        if not is_after or "goto" in text_of(node).split():
            pending += node.named_children


def _is_past_waits(node: Node, outermost: Node, waits: set[Node]) -> bool:
    """Whether it is an arm after which no wait is reached."""
    holder = node.parent
    if not holder or any(_holds(node, wait) for wait in waits):
        return False
    loop: Node | None = holder
    while loop and loop.type not in (*LOOP_NODES, "switch_statement"):
        loop = loop.parent
    is_arm = holder.type == "if_statement" and node != part(holder, "condition")
    if is_arm and all(_holds(holder, wait) for wait in waits) and not _holds(outermost, holder):
        return not any(_holds(part(holder, "condition") or holder, wait) for wait in waits)
    words = text_of(node).split()
    if node.type != "compound_statement" or not node.named_children or "continue" in words:
        return False
    ending = node.named_children[-1].type
    leaves = ending == "return_statement" and "break" not in words
    return leaves or (ending in ("break_statement", "return_statement") and loop == outermost)


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
