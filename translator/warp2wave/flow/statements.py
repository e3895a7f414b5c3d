"""Walking statements: declarations, branches and loops. Each is walked once, for all threads together."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

from warp2wave.flow.builtins import AXES, dimensions
from warp2wave.flow.declarators import Declarator, changes, read_declarator, reads_stream, variable_of
from warp2wave.flow.evaluation import Evaluator, part
from warp2wave.flow.events import Branch, Loop, Tag
from warp2wave.flow.state import Exit, Variable, merged
from warp2wave.flow.values import UNKNOWN, Spread, Value, constant, operate, unknown
from warp2wave.meaning.outer_names import holding_class
from warp2wave.syntax.bodies import descendants, text_of
from warp2wave.syntax.c_types import is_floating, size_of

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOPS = ("while_statement", "do_statement", "for_statement", "for_range_loop")
_IN_MEMORY = frozenset({"__shared__", "__device__", "__managed__", "__constant__"})


class StatementWalker(Evaluator):
    def walk(self, node: "Node | None") -> None:
        if node is None or not (self.threads or node.type in ("labeled_statement", "compound_statement")):
            return
        if node.type in ("declaration", "field_declaration"):
            self.walk_declaration(node)
        elif node.type in ("if_statement", "switch_statement", *_LOOPS):
            with self._scope():
                {"if_statement": self._if, "switch_statement": self._switch}.get(node.type, self._loop)(node)
        elif node.type in ("return_statement", "break_statement", "continue_statement", "throw_statement"):
            self._jump(node)
        elif node.type == "ERROR":
            self.forget(node)
        elif node.type.endswith(("_statement", "_clause")):
            with self._scope():
                for child in node.named_children:
                    self.walk(child)
            if node.type == "try_statement":
                self.forget(node)
        else:
            self.value(node)
            self._forget_input(node)

    def _forget_input(self, node: "Node") -> None:
        if " >> " in text_of(node):
            for reading in filter(reads_stream, descendants(node)):
                self.forget(reading)

    @abstractmethod
    def construct(self, declaration: "Node", declarator: "Node") -> None: ...

    def walk_declaration(self, node: "Node", is_global: bool = False) -> None:
        for each in node.children_by_field_name("declarator"):
            declarator = read_declarator(each)
            if text_of(each).lstrip("& ").startswith("["):  # a structured binding
                value = unknown(self.value(declarator.value))
                for name in text_of(each).partition("]")[0].split():
                    self.declare(name, Variable(value))
            elif declarator.name:
                self.declare(text_of(declarator.name), self._new_variable(node, declarator, is_global))
                if not (is_global or declarator.is_pointer or declarator.is_reference):
                    self.construct(node, each)

    def _new_variable(self, node: "Node", declarator: Declarator, is_global: bool) -> Variable:
        name, type_node = text_of(declarator.name), part(node, "type") or node
        words = set(text_of(node).partition("=")[0].split())
        if text_of(type_node) in self.program.outer.volatile:
            words.add("volatile")
        # A constructor may give a constant member another value.
        is_member = is_global and "static" not in words and holding_class(self.frame.body.origin(node)) is not None
        is_constant = not words.isdisjoint({"const", "constexpr"}) and not declarator.is_pointer and not is_member
        extents = tuple(self.value(each).constant if each else None for each in declarator.extents)
        size = self.size(type_node).constant if extents else size_of(self.program.outer.aliased(text_of(type_node)))
        tags = {tag for tag, word in ((Tag.SHARED, "__shared__"), (Tag.VOLATILE, "volatile")) if word in words}
        if (words & _IN_MEMORY or is_global or "static" in words) and not (is_constant and not extents):
            if "__shared__" in words and size and None not in extents:
                self.trace.shared_bytes += size * prod(each or 0 for each in extents)
            return Variable(Value(place=name, tags=frozenset(tags)), True, extents, size, is_member=is_member)
        if declarator.is_reference and declarator.value and not variable_of(declarator.value):
            return Variable(self.address(declarator.value).tagged(*tags), True, size=size)
        value = self._initial(declarator, text_of(type_node))
        if declarator.is_pointer:
            return Variable(replace(value.tagged(*tags), place=value.place or name), size=size)
        if extents:
            return Variable(unknown(value), extents=extents, size=size)
        if "constexpr" in words and value.constant is None and declarator.name:
            value = self.clang_constant(declarator.name) or value
        floats = is_floating(text_of(type_node))
        if floats or name in self.frame.doubtful or (name in self.frame.escaped and not is_constant):
            value = unknown(value)
        value = self.converted(declarator.value or node, value, text_of(type_node))
        return Variable(value, size=size, is_constant=is_constant, is_floating=floats)

    def _initial(self, declarator: Declarator, type_name: str) -> Value:
        node = declarator.value
        is_list = node is not None and node.type in ("initializer_list", "argument_list")
        values = [self.value(each) for each in (node.named_children if node and is_list else filter(None, [node]))]
        if type_name == "dim3" and not declarator.is_pointer:
            return Value(members=dict(zip(AXES, dimensions(*values), strict=True)))
        if len(values) == 1 and not (is_list and "<" in type_name):
            return values[0]
        # An atomic_ref stands for the address of what it is made from.
        return self.address(node.named_children[0]) if node and "atomic_ref" in type_name else unknown(*values)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        frame = self.frame
        frame.hidden.append({})
        yield
        for name, outer in frame.hidden.pop().items():
            frame.variables.pop(name, None)
            if outer:
                frame.variables[name] = outer

    def _test(self, clause: "Node | None") -> Value:
        if clause is None or clause.type != "condition_clause":
            return self.value(clause) if clause else constant(1)
        self.walk(part(clause, "initializer"))
        test = part(clause, "value")
        if test and test.type == "declaration":
            self.walk(test)
            return unknown(self.value(part(test, "value")))
        value = self.value(test)
        self._forget_input(clause)
        return value

    def _if(self, node: "Node") -> None:
        test = part(node, "condition")
        condition = self._test(test)
        if node.children[1].type == "constexpr" and condition.constant is None:
            condition = UNKNOWN
        self.branch(
            condition,
            self.arm(test, True, lambda: self.walk(part(node, "consequence"))),
            self.arm(test, False, lambda: self.walk(part(node, "alternative"))),
        )

    def branch(self, condition: Value, taken: Callable[[], object], other: Callable[[], object]) -> None:
        frame, branch, guards = self.frame, Branch(condition, self.threads), self.guards
        before, ends = frame.variables, []
        for truth, arm in ((True, taken), (False, other)):
            self.threads, self.guards = branch.threads & condition.may_be(truth), (*guards, (branch, truth))
            frame.variables = dict(before)
            if self.threads:
                arm()
            if self.threads:
                ends.append((self.threads, frame.variables, self.guards))
        if len(ends) == 2:
            self.threads, self.guards = ends[0][0] | ends[1][0], guards
            frame.variables = merged(ends[0][1], ends[1][1], replace(condition, tags=condition.tags - set(Tag)))
        else:  # after an arm that leaves, the rest is in the other arm
            self.threads, frame.variables, self.guards = ends[0] if ends else (0, before, guards)

    def _switch(self, node: "Node") -> None:
        subject, body = self._test(part(node, "condition")), part(node, "body") or node
        cases = [each for each in body.named_children if each.type == "case_statement"]
        labels = [part(each, "value") for each in cases]
        with self._leaving(None):
            self.forget(body, subject)
            before, branches, guards = self.frame.variables, list[Branch](), self.guards
            remaining, falling = self.threads, 0
            for case, label in zip(cases, labels, strict=True):
                matches = operate("==", subject, self.value(label)) if label else unknown(subject)
                branch = Branch(matches, remaining)
                self.threads, self.frame.variables = falling | (remaining & matches.may_be(True)), dict(before)
                self.guards = (*guards, *((each, False) for each in branches if not falling), (branch, True))
                for child in case.named_children[bool(label) :]:
                    self.walk(child)
                branches.append(branch)
                remaining, falling = remaining & matches.may_be(False), self.threads
            self.frame.variables, self.threads = before, remaining | falling

    @contextmanager
    def _leaving(self, loop: Loop | None) -> Iterator[None]:
        guards, leaving = self.guards, Exit(loop, len(self.guards))
        self.frame.exits.append(leaving)
        yield
        self.frame.exits.pop()
        self.threads, self.guards = self.threads | leaving.threads, guards

    def _loop(self, node: "Node") -> None:
        self.walk(part(node, "initializer"))
        if ranged := read_declarator(part(node, "declarator")).name:
            self.declare(text_of(ranged), Variable(unknown(self.value(part(node, "right")))))
        loop, first, entering = self.record(Loop, node), len(self.trace.events), self.threads
        test = part(node, "condition")
        self._loosen(node, loop)
        before = dict(self.frame.variables)
        with self._leaving(loop):
            if node.type != "do_statement":
                self.threads &= (UNKNOWN if ranged else self._test(test)).may_be(True)
            self.walk(part(node, "body"))
            self.threads = entering
            self.value(part(node, "update"))
            last = len(self.trace.events)
            loop.exits.update(self._test(test).tags)
            if node.type != "do_statement":
                self._keep_first_of_each(first, last, loop)
        loop.inside.extend(self.trace.events[first:])
        # A counter's bounds hold only inside.
        for name, variable in self.frame.variables.items():
            if name in before and (loop in before[name].value.tags or before[name] is not variable):
                self.change(name, _after_loop(before[name].value, variable.value, loop))

    def _keep_first_of_each(self, first: int, last: int, loop: Loop) -> None:
        """The test was read twice, to see what the body feeds into it. Its events count once, as the first's."""
        events = self.trace.events
        again = {each.sites for each in events[last:] if each in loop.exits}
        loop.exits.update(each for each in events[first:last] if each.sites in again)
        del events[last:]

    def _loosen(self, node: "Node", loop: Loop) -> None:
        """Gives each variable that the loop changes a value that holds for every turn."""
        found: dict[str, list[Node]] = {}
        for code in (each for each in node.named_children if each != part(node, "initializer")):
            for name, change in changes(code, self.program.takes_reference):
                found.setdefault(name, []).append(change)
        for name in found.keys() & self.frame.variables.keys():
            start = self.frame.variables[name].value
            spread = max(self._spread_of(change, node) for change in found[name])
            is_step = all(text_of(part(each, "operator")) in ("++", "--", "+=", "-=") for each in found[name])
            value = operate("+", start, UNKNOWN) if is_step and not spread else unknown(start, unknown(spread=spread))
            if len(found[name]) == 1:
                value = self._bounded(value, start, found[name][0], part(node, "condition"))
            self.change(name, replace(value.tagged(loop), place=start.place))

    def _spread_of(self, change: "Node", loop: "Node") -> Spread:
        """From the names that feed it. One that the loop itself computes may depend on any name in the loop."""

        def of(code: "Node") -> Iterator[Spread | None]:
            for each in descendants(code):
                if each.type == "identifier":
                    name, variable = text_of(each), self.frame.variables.get(text_of(each))
                    if name == "threadIdx" or "tomic" in name:
                        yield Spread.THREAD
                    elif variable or name not in self.machine.variables:
                        yield variable.value.spread if variable else None

        own = list(of(part(change, "right") or change)) if change.type != "update_expression" else []
        return max(filter(None, own if None not in own else of(loop)), default=Spread.BLOCK)

    def _bounded(self, value: Value, start: Value, change: "Node", test: "Node | None") -> Value:
        symbol, name = text_of(part(change, "operator")), variable_of(change.named_children[0])
        if symbol in ("--", "-=", "/=", ">>="):
            return replace(value, high=start.high)
        test = part(test, "value") if test and test.type == "condition_clause" else test
        if symbol in ("++", "+=", "*=", "<<=") and test and text_of(part(test, "left")) == name:
            comparison, limit = text_of(part(test, "operator")), self.value(part(test, "right"))
            if comparison in ("<", "<=") and limit.high is not None and change.parent == test.parent:
                high = limit.high - (comparison == "<")
                return replace(value, low=start.low, high=high, tags=value.tags | limit.tags)
        return value

    def _jump(self, node: "Node") -> None:
        exits = self.frame.exits
        if node.type == "return_statement":
            value = self.value(node.named_children[0] if node.named_children else None)
            self.frame.results.append(self.stored(node, value, self.frame.result_size))
        elif exits and node.type != "throw_statement":
            exits[-1].threads |= self.threads
            exits = exits[-1:] if node.type == "break_statement" else []
        for leaving in exits:
            if leaving.loop:
                leaving.loop.exits.update(
                    tag for each, _ in self.guards[leaving.depth :] for tag in each.condition.tags
                )
        self.threads = 0

    def walk_lambda(self, node: "Node") -> None:
        """Where it is written, as if it were called there."""
        outer, threads, guards = self.frame, self.threads, self.guards
        self.frame = replace(
            outer, variables=dict(outer.variables), results=[], exits=[], hidden=[{}], result_size=None
        )
        for parameter in descendants(part(node, "declarator") or node.children[0]):
            if parameter.type == "parameter_declaration":
                self.declare(text_of(read_declarator(part(parameter, "declarator")).name), Variable(UNKNOWN))
        self.walk(part(node, "body"))
        self.frame, self.threads, self.guards = outer, threads, guards


def _after_loop(during: Value, end: Value, loop: Loop) -> Value:
    value = unknown(during, end)
    return replace(value, tags=value.tags - {loop}, place=end.place)
