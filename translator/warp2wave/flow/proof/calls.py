"""Following calls into lambdas and the project's functions, and what is known of the rest."""

import re
from collections import ChainMap
from collections.abc import Hashable

from tree_sitter import Node

from warp2wave.flow.declarators import last_name
from warp2wave.flow.proof.facts import ANYTHING, Code, Context, Fact, Shapes, UnprovedError
from warp2wave.flow.proof.spelling import is_number
from warp2wave.flow.proof.statements import Statements
from warp2wave.flow.summary import summary_of
from warp2wave.flow.values import Spread
from warp2wave.meaning.changes import takes_values
from warp2wave.meaning.model import Model
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.c_types import FLOATING_FUNCTION, INTEGER_FUNCTIONS, VECTOR
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_EXIT, is_marked

_PURE = re.compile(
    r"min|max|abs|__cvta_\w+|__(?:ldg|float_to_tf32|popc|clz|ffs|builtin_expect|h(?:add|sub|mul|div|fma|max|min|neg|abs)\w*)"
    rf"|__\w+2(?:half|bfloat16)\w*|{'|'.join(INTEGER_FUNCTIONS)}|make_{VECTOR.pattern}|{VECTOR.pattern}"
)
_CALLEES = ("identifier", "qualified_identifier", "template_function", "field_expression", "primitive_type")


class Calls(Statements):
    """It must understand the functions in `needed`. Of others that it does not, it assumes the worst."""

    def __init__(self, model: Model, shapes: Shapes, needed: frozenset[str]) -> None:
        super().__init__(shapes)
        self.model, self.needed = model, needed
        self.skipped = set[str]()
        # Their operators and constructors tell threads apart, and run where no call is spelled.
        self._classes = model.reach.leading_to(frozenset({"threadIdx", "thread_rank"})).classes.keys()

    def enter(self, definition: Definition, calls: tuple[Hashable, ...], given: list[Code] | None) -> Spread:
        model, function = self.model.of_file(definition.path), definition.function
        choices = summary_of(model, model.path, function.first, function.last).body.all_choices
        is_ported = model.path in model.project.ported_files  # and so a helper may end a thread
        if is_ported or not choices or model.includes_within(function) or self._may_hide_calls(model, function):
            raise UnprovedError(model.path, function.name)
        spreads = []
        for choice in choices:
            body = summary_of(model, model.path, function.first, function.last, choice).body
            context = Context(model, function, body, calls, ChainMap())
            if body.root.has_error or not (body.is_expanded and body.function):
                raise context.doubt(next((n for n in descendants(body.root) if n.is_error or n.is_missing), body.root))
            spread = self.run(context, body.function, given)
            is_pointer = text_of(part(body.function, "declarator")).startswith("*")
            is_plain = is_pointer or _is_plain_result(model, function, text_of(part(body.function, "type")))
            spreads.append(spread if is_plain else Spread.THREAD)
        return max(spreads)

    def _may_hide_calls(self, model: Model, function: Function) -> bool:
        spelled = model.words_of(function.first.through(function.last)) if self._classes else set()
        return not (spelled.isdisjoint(self._classes) and spelled.isdisjoint(("typename", "class")))

    def run_anywhere(self, closure: Code) -> None:
        with self.under(Spread.THREAD):
            self._run_lambda(closure, (*closure.context.calls, closure.node.start_byte), [])

    def _run_lambda(self, closure: Code, calls: tuple[Hashable, ...], given: list[Code]) -> Spread:
        captures = closure.node.named_children[0]
        if any(each.type == "lambda_capture_initializer" for each in captures.named_children):
            raise closure.context.doubt(captures)
        return self.run(closure.context.inner()._replace(calls=calls), closure.node, given)

    def call(self, context: Context, node: Node) -> Fact:
        self.visit(context, node)
        callee, listed = node.children[0], part(node, "arguments")
        name, operands = last_name(callee)[0], listed.named_children if listed else []
        calls, given = (*context.calls, (context.body, node.byte_range)), [Code(context, each) for each in operands]
        if text_of(callee) in context.scope or callee.type in ("lambda_expression", "parenthesized_expression"):
            if closure := self.fact(context, callee).closure:
                return Fact(self._run_lambda(closure, calls, given))
            raise context.doubt(node)
        visible, is_method = context.model.visible, callee.type == "field_expression"
        if callee.type not in _CALLEES or visible.macros(name):
            raise context.doubt(node)
        if is_method:
            self.lend(context, callee.named_children[:1])
        found = self._candidates(context, name, len(given))
        if found and (spread := self._follow(found, calls, given)) is not None:
            # A library may have another function of the name.
            spread = max(spread, self.spread(context, *(each.node for each in given if not _is_lambda(each))))
            return ANYTHING if is_method else Fact(spread)
        if name in self.needed:
            raise context.doubt(node)
        return self._unseen_call(context, "" if found or is_method else name, operands)

    def _candidates(self, context: Context, name: str, count: int) -> list[Definition]:
        visible = context.model.visible
        found = (
            each
            for each in (() if visible.is_common(name) else visible.definitions(name))
            if each.function.takes(count)
        )
        return [each for each in found if self.model.of_file(each.path).may_run_on_device(each.function)]

    def _follow(self, found: list[Definition], calls: tuple[Hashable, ...], given: list[Code]) -> Spread | None:
        try:
            return max([self.enter(each, (*calls, each), given) for each in found])
        except UnprovedError:
            if found[0].function.title in self.needed or any(map(_is_lambda, given)):
                raise
        self.skipped.add(found[0].function.title)
        return None

    def _unseen_call(self, context: Context, name: str, operands: list[Node]) -> Fact:
        spread = self.spread(context, *operands)
        if _PURE.fullmatch(name) or ("rand" not in name and FLOATING_FUNCTION.fullmatch(name.removeprefix("__"))):
            return Fact(spread)
        self.has_effect = True
        if name == "__shfl_sync" and len(operands) == 3 and self.spread(context, operands[2]) <= Spread.WARP:
            return Fact(Spread.WARP)
        if not (takes_values(name) or name.endswith(("_matrix_sync", "mma_sync", "fill_fragment"))):
            self.lend(context, operands)
        return ANYTHING

    def assembly(self, context: Context, node: Node) -> None:
        self.visit(context, node)
        code = text_of(part(node, "assembly_code"))
        if is_marked(code, PTX_EXIT) or re.search(r"\b(?:bra|ret|call)\b", code):
            raise context.doubt(node)
        spread = self.spread(context, *operands_of(node, "put"))
        only_converts = "cvta" in code and not re.search(r"\[|%[%a-z]", code)
        self.has_effect |= not only_converts
        for result in operands_of(node, "output"):
            self.assign(context, result, spread if only_converts else Spread.THREAD)


def operands_of(assembly: Node, kind: str) -> list[Node]:
    """The values of its outputs, or with "put" of all its operands."""
    return [each.named_children[-1] for each in descendants(assembly) if each.type.endswith(f"{kind}_operand")]


def _is_plain_result(model: Model, function: Function, written: str) -> bool:
    """A template's own type is taken to be that of an argument."""
    return is_number(model, written) or any(
        t.text == written and t.previous.text in ("typename", "class") for t in function.specifiers
    )


def _is_lambda(argument: Code) -> bool:
    cell = argument.context.scope.get(text_of(argument.node))
    return argument.node.type == "lambda_expression" or bool(cell and cell.fact.closure)
