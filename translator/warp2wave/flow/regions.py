"""The shortest run of whole statements that holds some code, and can be made a scope of its own."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.core.edits import Copy
from warp2wave.flow.declarators import declared_names, last_name, read_declarator
from warp2wave.flow.summary import summary_of
from warp2wave.meaning.model import Model
from warp2wave.syntax.bodies import LOOP_NODES, descendants, part, text_of
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

_CALLABLES = ("function_definition", "lambda_expression")
_BLOCKS = ("compound_statement", "case_statement")
_NOT_COPIED = frozenset({"static", "extern", "constexpr", "__shared__"})


class Stretch(NamedTuple):
    start: int
    end: int

    def holds(self, token: Token) -> bool:
        return self.start <= token.start < self.end

    def joined(self, *others: "Stretch | Token") -> "Stretch":
        return Stretch(min(each.start for each in (self, *others)), max(each.end for each in (self, *others)))


class Spelling(NamedTuple):
    """Of a type. Its middle is copied from the source, where other rules may rename it."""

    before: str
    copy: Copy | None = None
    after: str = ""


@dataclass
class Region:
    stretch: Stretch
    statements: list[Node]
    kept: dict[str, Spelling] = field(default_factory=dict)  # what it declares, and later code uses
    jumps: set[str] = field(default_factory=set)  # the keywords that may leave it
    result: Spelling = field(default_factory=lambda: Spelling("void"))

    @property
    def needs_braces(self) -> bool:
        holder = self.statements[0].parent
        return holder is None or holder.type not in _BLOCKS

    @property
    def ends_function(self) -> bool:
        holder = self.statements[-1].parent
        is_outermost = holder is not None and holder.parent is not None and holder.parent.type in _CALLABLES
        return is_outermost and self.statements[-1].next_named_sibling is None


class Regions:
    """Those of one function. They are found in its expanded text, so that macros hide no jump or declaration."""

    def __init__(self, model: Model, path: str, function: Function, choice: int) -> None:
        self._model, self._file, self._function = model, model.project.read(path), function
        self._body, self._choice = summary_of(model, path, function.first, function.last, choice).body, choice
        self._path = path

    def of(self, function: Function) -> "Regions":
        """Those of another function in the file."""
        return Regions(self._model, self._path, function, self._choice)

    def around(self, stretch: Stretch, anchor: Token, copies_objects: bool) -> Region | None:
        """It is in the function or lambda that `anchor` is in. A declaration that cannot be copied out lengthens it."""
        if not self._body.is_expanded:
            return None
        owner = _callable_of(self.node_at(self._whole_macros(Stretch(anchor.start, anchor.end), only_own=True)))
        while (statements := self._statements(stretch)) and _callable_of(statements[0]) == owner and owner:
            region = Region(stretch, statements)
            needed = [*statements, *self._linked_by_goto(statements, owner), *self._users(region, copies_objects)]
            wider = self._whole_arms(self._whole_macros(stretch.joined(*map(self.extent_of, needed))))
            if wider == stretch:
                is_understood = not any(each.has_error for each in statements) and self._find_jumps(region, owner)
                return region if is_understood else None
            stretch = wider
        return None

    def scope_of(self, name: Token) -> Stretch:
        """Of the variable that is declared there, or of a temporary object."""
        statements = self._statements(Stretch(name.start, name.end))
        own = statements + _following(statements[-1]) * (statements[-1].type == "declaration") if statements else []
        return Stretch(name.start, name.end).joined(*map(self.extent_of, own))

    def node_at(self, stretch: Stretch) -> Node:
        return self._body.root.descendant_for_byte_range(*self._body.bytes_from(*stretch)) or self._body.root

    def extent_of(self, node: Node) -> Stretch:
        first, *rest = self._body.origins(node)
        return Stretch(first.start, first.end).joined(*rest)

    def _statements(self, stretch: Stretch) -> list[Node]:
        low, high = self._body.bytes_from(*stretch)
        node: Node | None = self.node_at(stretch)
        while node and node.parent and node.type not in _CALLABLES:
            listed = [each for each in node.named_children if each != part(node, "value")] * (node.type in _BLOCKS)
            own = [each for each in listed if each.end_byte > low and each.start_byte < high]
            is_inside = own and own[0].start_byte <= low and high <= own[-1].end_byte
            if is_inside and not any(map(_has_outer_case, own)):
                return own
            if _stands_alone(node) and not _has_outer_case(node):
                return [node]
            node = node.parent
        return []

    @cached_property
    def _macro_uses(self) -> list[Stretch]:
        names = (t for t in self._function.body.through(self._function.last) if self._model.visible.macro(t.text))
        return [Stretch(t.start, closing(t.next).end if self._takes_arguments(t) else t.end) for t in names]

    def _takes_arguments(self, name: Token) -> bool:
        macro = self._model.visible.macro(name.text)
        return name.next.text == "(" and macro is not None and (macro.parameters is not None or len(macro.body) == 1)

    def _whole_macros(self, stretch: Stretch, only_own: bool = False) -> Stretch:
        cut = (use for use in self._macro_uses if use.start < stretch.end and stretch.start < use.end)
        return stretch.joined(*(use for use in cut if not only_own or use.start == stretch.start))

    def _whole_arms(self, stretch: Stretch) -> Stretch:
        """Both ends must be read by every build that reads one."""
        ends = [list(self._file.arms.at(offset).lineage()) for offset in (stretch.start, stretch.end - 1)]
        for arm in set(ends[0]) ^ set(ends[1]):
            first = self._file.directive_at(arm.chain[0].start - 2)
            last = self._file.directive_at(arm.chain[-1].end)
            stretch = stretch.joined(Stretch(first.start, last.tokens[-1].end))
        return stretch

    def _linked_by_goto(self, statements: list[Node], owner: Node) -> list[Node]:
        ends = [node for node in _own_nodes([owner]) if node.type in ("goto_statement", "labeled_statement")]
        low, high = statements[0].start_byte, statements[-1].end_byte
        inside = {text_of(part(node, "label")) for node in ends if low <= node.start_byte < high}
        return [node for node in ends if text_of(part(node, "label")) in inside]

    def _users(self, region: Region, copies_objects: bool) -> Iterator[Node]:
        """The later statements that must be in the region too. Notes the variables that can be copied out instead."""
        later = [(each, self._words(each)) for each in _following(region.statements[-1])] * (not region.needs_braces)
        declared = [each for statement in region.statements for each in _declared(statement)]
        names = {name for name, _, _ in declared}
        text = " ".join(map(text_of, region.statements))
        for name, statement, declarator in declared:
            users = [each for each, words in later if name in words or not name]
            if declarator and self._has_destructor(statement, declarator):
                yield from (each for each, _ in later)
            elif users and declarator and f"& {name} " not in text:
                spelling = self._kept_type(statement, declarator, names, copies_objects)
                region.kept |= {name: spelling} if spelling else {}
            yield from users * (name not in region.kept)

    def _words(self, statement: Node) -> set[str]:
        """With those in the other arms of an `#if` before its end."""
        between = Stretch(self.extent_of(statement.prev_sibling or statement).end, self.extent_of(statement).end)
        hidden = filter(between.holds, self._body.undecided)
        return {*text_of(statement).split(), *self._model.words_of(hidden)}

    def _has_destructor(self, declaration: Node, declarator: Node) -> bool:
        read = read_declarator(declarator)
        kind = last_name(part(declaration, "type") or declaration)[0]
        kinds = self._model.with_bases([kind]) if not (read.is_pointer or read.is_reference) else ()
        return any(self._model.visible.definitions(f"~{each}") for each in kinds)

    def _kept_type(self, declaration: Node, declarator: Node, local: set[str], copies_objects: bool) -> Spelling | None:
        read, kind = read_declarator(declarator), part(declaration, "type")
        words = set(text_of(declaration).partition("=")[0].split())
        is_plain = not (read.extents or read.is_reference or {"(", "["} & set(text_of(declarator).partition("=")[0]))
        if not kind or not is_plain or words & _NOT_COPIED:
            return None
        if text_of(kind) == "auto":
            is_outer = read.value and local.isdisjoint(text_of(read.value).split()) and "{" not in text_of(read.value)
            copy = self.copy_of(read.value) if read.value and is_outer else None
            return Spelling("decltype(", copy, ")") if copy else None
        may_be_constant = "const" in words and not read.is_pointer and not set("*[(.>") & set(text_of(read.value))
        is_scalar = read.is_pointer or (size_of(text_of(kind)) and not may_be_constant)
        is_outer = local.isdisjoint(text_of(kind).split())
        return self._spelling(declaration, declarator) if is_outer and (is_scalar or copies_objects) else None

    def _spelling(self, declaration: Node, declarator: Node | None) -> Spelling | None:
        """Of a type whose objects can be made with no arguments, and assigned."""
        kind, marks = part(declaration, "type"), ""
        while declarator and (inner := part(declarator, "declarator")) and declarator.type != "function_declarator":
            marks, declarator = marks + "*" * (declarator.type == "pointer_declarator"), inner
        if not kind or not (copy := self.copy_of(kind)) or "auto" in text_of(kind).split():
            return None
        constructors = self._model.visible.definitions(last_name(kind)[0]) if not marks else []
        if text_of(declarator).startswith("&") or (constructors and not any(c.function.takes(0) for c in constructors)):
            return None
        qualifiers = (text_of(each) for each in declaration.children if text_of(each) in ("const", "volatile"))
        return Spelling("".join(f"{each} " for each in qualifiers if marks), copy, marks)

    def copy_of(self, node: Node) -> Copy | None:
        """None unless the source has a span for just this."""
        stretch = self.extent_of(node)
        stretch = stretch.joined(*(use for use in self._macro_uses if stretch.start <= use.start < stretch.end))
        return Copy(*stretch) if self._body.bytes_from(*stretch) == (node.start_byte, node.end_byte) else None

    def _find_jumps(self, region: Region, owner: Node) -> bool:
        """Whether all can be made again after the region."""
        hidden = self._model.words_of(filter(region.stretch.holds, self._body.undecided))
        for keyword, holders in (
            ("break", (*LOOP_NODES, "switch_statement")),
            ("continue", LOOP_NODES),
            ("return", ()),
        ):
            jumps = (node for node in _own_nodes(region.statements) if node.type == f"{keyword}_statement")
            target = _holder(region.statements[0], (*holders, *_CALLABLES))
            is_possible = keyword == "return" or target != owner
            if is_possible and (keyword in hidden or any(_holder(n, (*holders, *_CALLABLES)) == target for n in jumps)):
                region.jumps.add(keyword)
        gives_value = any(node.type == "return_statement" and node.named_children for node in _own_nodes([owner]))
        if "return" in region.jumps and gives_value:
            head = part(owner, "declarator")
            trailing = next((n for n in descendants(head) if n.type == "trailing_return_type"), None) if head else None
            described = trailing.named_children[0] if trailing else owner
            if not (result := self._spelling(described, part(described, "declarator"))):
                return False
            is_indirect = trailing is not None and part(described, "declarator") is not None
            copy = self.copy_of(described) if is_indirect and "&" not in text_of(described) else None
            if is_indirect and not copy:
                return False
            region.result = Spelling("", copy) if copy else result
        return "goto" not in hidden


def _holder(node: Node, kinds: tuple[str, ...]) -> Node | None:
    holder = node.parent
    while holder and holder.type not in kinds:
        holder = holder.parent
    return holder


def _callable_of(node: Node) -> Node | None:
    return _holder(node, _CALLABLES)


def _own_nodes(code: list[Node]) -> Iterator[Node]:
    """Without those in the lambdas and the methods that it defines."""
    pending = list(code)
    while pending:
        yield (node := pending.pop())
        pending += (each for each in node.named_children if each.type not in _CALLABLES)


def _stands_alone(node: Node) -> bool:
    """Whether it is the whole body of a branch, a loop or a label."""
    holder = node.parent
    if not holder or holder.type in (*_BLOCKS, *_CALLABLES, "labeled_statement"):
        return False
    return node in (part(holder, "body"), part(holder, "consequence")) or (
        holder.type == "else_clause" and node.is_named
    )


def _has_outer_case(statement: Node) -> bool:
    cases = (node for node in _own_nodes([statement]) if node.type == "case_statement")
    switches = (_holder(case, ("switch_statement",)) for case in cases)
    return any(switch is None or switch.start_byte < statement.start_byte for switch in switches)


def _following(statement: Node) -> list[Node]:
    """The rest of its scope, which goes on in a switch's later cases."""
    holder = statement.parent
    later = [each for each in holder.named_children if each.start_byte >= statement.end_byte] if holder else []
    return later + (_following(holder) if holder and holder.type == "case_statement" else [])


def _declared(statement: Node) -> Iterator[tuple[str, Node, Node | None]]:
    """Each name with its statement, and its declarator if it is a variable's. An empty name stands for any."""
    while statement.type == "labeled_statement":
        statement = statement.named_children[-1]
    if statement.type == "declaration":
        for declarator in statement.children_by_field_name("declarator"):
            yield from ((name, statement, declarator) for name in declared_names(declarator) if name.isidentifier())
        statement = part(statement, "type") or statement
        if not part(statement, "body"):
            return
    if not statement.type.endswith(("_statement", "_loop")):  # a type, an alias or a using-directive
        yield "", statement, None
