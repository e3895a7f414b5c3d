"""What holds for a piece of code in every walk, worked out once: what it changes, and what feeds what."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.declarators import declared_names, last_name, read_declarator, variable_of
from warp2wave.flow.focus import DIVIDING, Focus
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import LOOP_NODES, Body, descendants, part, text_of
from warp2wave.syntax.control import LONGEST_IDLE_LOOP, is_idle_loop
from warp2wave.syntax.marks import POLL, marks_in
from warp2wave.syntax.tokens import Token

NEVER_RETURN = frozenset({"exit", "abort", "__trap", "__builtin_trap", "__builtin_unreachable"})
_HOLDERS = frozenset(
    {*LOOP_NODES, "compound_statement", "if_statement", "else_clause", "switch_statement", "case_statement"}
    | {"labeled_statement", "try_statement", "catch_clause"}
)
_HEADER_PARTS = ("condition", "initializer", "update", "declarator", "right", "value")
# Every node that changes a variable has one of these among its own tokens.
_MAY_CHANGE = re.compile(r'(?<= )(?:(?:[-+*/%&|^]|<<|>>)?=|>>|\+\+|--|&|goto|(?<=[\w>"] )\(|(?<![\w\]] )\[)(?= )')
_NAME = re.compile(r"[A-Za-z_]\w*")
_LAMBDA = re.compile(r"[=(,] \[")
_INSTANCE = re.compile(r" .* >+ [;,)}:]")
_DIVIDES = re.compile(r"(?<=[\w)\]] )(?:[/%&]|>>|<<)=? (?!\d*\.)")


class Write(NamedTuple):
    name: str
    node: Node
    is_escape: bool = False  # from here on it may change at any time


@dataclass(eq=False)
class _Statement:
    node: Node
    parent: "_Statement | None"
    text: str  # without the statements that it holds
    words: set[str]
    sets: set[str]


def summary_of(model: Model, path: str, first: Token, last: Token, choice: int = 0) -> "Summary":
    def make() -> Summary:
        return Summary(model, Body(model.project.read(path), first.through(last), model.visible.macro, choice))

    return model.remember((first, choice), make)


class Summary:
    def __init__(self, model: Model, body: Body) -> None:
        self._model, self.body = model, body
        self.skipped, self._statements = cache(self._skipped), cache(self._find_statements)
        model.project.short_lived.append(self)
        self.words_in = cache(lambda node: _words(text_of(node)))

    def changes_in(self, code: Node) -> list[Write]:
        return [change for change in self._within(code) if change.name and not change.is_escape]

    def escapes_in(self, code: Node) -> Iterator[str]:
        """The variables that may change at any time."""
        for name, node, _ in (change for change in self._within(code) if change.is_escape):
            is_wide = node.type == "goto_statement" or (
                node.type == "lambda_expression" and "&" in text_of(node.children[0])
            )
            yield from (name,) if name else (change.name for change in self.changes_in(code if is_wide else node))

    @cached_property
    def escaped(self) -> frozenset[str]:
        return frozenset(self.escapes_in(self.body.root))

    @cached_property
    def gotos(self) -> list[Node]:
        return [change.node for change in self._changes if change.node.type == "goto_statement"]

    def unread(self, is_sought: Callable[[str], bool]) -> Node | None:
        """A place where the parser has lost the connection of something that is sought."""
        root = self.body.root
        if self.body.function is None or not self.body.is_expanded:
            return root
        return next(
            (
                word
                for error in _errors(root)
                for word in error.children
                if word.type == "identifier" and is_sought(text_of(word))
            ),
            None,
        )

    def _within(self, code: Node) -> list[Write]:
        first, last = (bisect_left(self._starts, offset) for offset in code.byte_range)
        return [change for change in self._changes[first:last] if change.node.end_byte <= code.end_byte]

    @cached_property
    def _starts(self) -> list[int]:
        return [change.node.start_byte for change in self._changes]

    @cached_property
    def _changes(self) -> list[Write]:
        root = self.body.root
        signs = (root.named_descendant_for_byte_range(*found.span()) for found in _MAY_CHANGE.finditer(self.body.text))
        nodes = {*_errors(root), *filter(None, signs)}
        return sorted((c for node in nodes for c in self._made_by(node)), key=lambda change: change.node.start_byte)

    def _made_by(self, node: Node) -> Iterator[Write]:
        match node.type:
            case "assignment_expression" | "update_expression":
                yield Write(variable_of(part(node, "left") or part(node, "argument")), node)
            case "argument_list" if (names := set(map(variable_of, node.named_children)) - {""}) and (
                call := node.parent
            ):
                if call.type == "call_expression" and self._model.visible.takes_reference(
                    last_name(call.children[0])[0]
                ):
                    yield from (Write(name, call) for name in sorted(names))
            case "ERROR" | "gnu_asm_output_operand" | "binary_expression" if _sets_all(node):
                yield from (Write(name, node) for name in sorted(set(map(variable_of, descendants(node)))))
            case "pointer_expression" if name := variable_of(part(node, "argument")):
                yield Write(name, node, True)
            case "init_declarator" if read_declarator(node).is_reference and (name := variable_of(part(node, "value"))):
                yield Write(name, node, True)
            case "lambda_capture_specifier" | "goto_statement":
                yield Write("", node if node.type == "goto_statement" else node.parent or node, True)

    def _skipped(self, function: Node, focus: Focus, held: frozenset[str], has_result: bool) -> frozenset[int]:
        """The statements that neither spell what is sought, nor decide whether or with what one that does is run.

        `held` are the variables that start out with something sought.
        """
        setters, users = defaultdict(list), defaultdict(list)
        for statement in self._statements(function):
            for name in statement.sets:
                setters[name].append(statement)
            for name in statement.words:
                users[name].append(statement)
        leads, giving = map(self._model.reach.leading_to, (focus.words, focus.results))
        carried = {
            word
            for word in users
            if word in held or word in focus.results or word in giving.names or word in leads.classes
        }
        pending = [word for word in users if word in focus.words or word in leads.names or word in carried]
        also = (
            "goto",
            *["return"] * has_result,
            *focus.also,
            *(focus.helpers.intersection(users) if focus.also else ()),
        )
        seeds = {statement for word in also for statement in users.get(word, ())}
        while pending:
            for statement in users.pop(word := pending.pop(), ()):
                seeds.add(statement)
                if word in carried or _is_kept_in(statement.text, word):
                    pending += statement.sets - carried
                    carried |= statement.sets
        bare = [
            each for each in self._statements(function) if each.node.type == "return_statement" and each not in seeds
        ]
        needed, waiting = set(bare), [*seeds, *(each.parent for each in bare if each.parent)]
        while waiting:
            if (statement := waiting.pop()) not in needed:
                needed.add(statement)
                waiting += filter(None, [statement.parent])
                waiting += (setter for word in setters.keys() & statement.words for setter in setters.pop(word))
        unused = (value for statement in bare for value in statement.node.named_children)
        return frozenset(
            node.id for node in (*unused, *(s.node for s in self._statements(function) if s not in needed))
        )

    def _find_statements(self, function: Node) -> list[_Statement]:
        found: list[_Statement] = []
        code = part(function, "body")
        pending: list[tuple[Node, _Statement | None, str]] = [(code, None, "")] if code else []
        while pending:
            node, parent, leaving = pending.pop()
            own, inner = _parts(node)
            text = " ".join(self.body.text[piece.start_byte : piece.end_byte] for piece in own) + " "
            statement = _Statement(node, parent, text, _words(text), set(self._set_by(own)))
            if node.type in LOOP_NODES and is_idle_loop(text_of(node).split(maxsplit=LONGEST_IDLE_LOOP)):
                statement.words.add(POLL)
            if node.type in ("break_statement", "continue_statement", "case_statement"):
                statement.sets.update(leaving.split())
            elif node.type in (*LOOP_NODES, "switch_statement"):  # it needs the jumps that it holds
                leaving = f"{node.id} {leaving * (node.type == 'switch_statement')}"
                statement.words.add(str(node.id))
            elif node.type == "throw_statement" or not NEVER_RETURN.isdisjoint(statement.words):
                statement.sets.update(_tested_by(parent))
            found.append(statement)
            pending += ((child, statement, leaving) for child in inner)
        return found

    def _set_by(self, pieces: list[Node]) -> Iterator[str]:
        for piece in pieces:
            for name, node, is_escape in self._within(piece):  # with the array of an element
                yield from [name] if name or is_escape else _NAME.findall(text_of(node).partition("[")[0])[:1]
            if piece.type == "declaration":
                yield from (
                    name for each in piece.children_by_field_name("declarator") for name in declared_names(each)
                )
            elif piece.type != "expression_statement":  # a header may declare
                yield from re.findall(r"(\w+) (?:[={:]|$)", text_of(piece) + " ")


def _words(text: str) -> set[str]:
    return {*text.split(), *marks_in(text), *[DIVIDING] * bool(_DIVIDES.search(text))}


def _is_kept_in(statement: str, word: str) -> bool:
    """Whether it stores the word's value, or a lambda that holds the word, and does not just call it."""
    is_called = f"{word} (" in statement or f"{word} <" in statement
    return not is_called or bool(_LAMBDA.search(statement) or _INSTANCE.match(statement.partition(f" {word} <")[2]))


def _parts(node: Node) -> tuple[list[Node], list[Node]]:
    """What a statement does itself, and the statements that it holds."""
    if node.type not in _HOLDERS:
        return [node], []
    own = [piece for name in _HEADER_PARTS for piece in node.children_by_field_name(name)]
    return own, [child for child in node.named_children if child not in own]


def _tested_by(statement: _Statement | None) -> Set[str]:
    """Leaving the program narrows the variables that the nearest test reads."""
    while statement and not statement.text.strip():
        statement = statement.parent
    return set(_NAME.findall(statement.text)) if statement else set()


def _errors(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        if (node := pending.pop()).is_error:
            yield node
        pending += (child for child in node.children if child.has_error)


def _sets_all(node: Node) -> bool:
    """Of the operators, only `input >> a` does, whose result is a statement or a test, unlike that of a shift."""
    if node.type != "binary_expression":
        return True
    outer = node.parent if text_of(part(node, "operator")) == ">>" else None
    outer = outer.parent if outer and outer.type == "parenthesized_expression" else outer
    return outer is not None and outer.type in ("expression_statement", "condition_clause", "unary_expression")
