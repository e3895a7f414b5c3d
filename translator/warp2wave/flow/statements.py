"""Walking statements: declarations, branches and loops. Each is walked once, for all threads together."""

import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from math import prod

from tree_sitter import Node

from warp2wave.flow.builtins import AXES, dimensions, is_group, is_share_of_block
from warp2wave.flow.declarators import Declarator, declared_names, last_name, read_declarator, variable_of
from warp2wave.flow.evaluation import ADDRESS, Evaluator
from warp2wave.flow.events import Access, Branch, Call, Decided, Guard, Loop, Tag
from warp2wave.flow.loop_steps import steps_to_end
from warp2wave.flow.state import Block, Carried, Exit, Variable, closures, merged
from warp2wave.flow.values import UNKNOWN, Spread, Value, constant, operate, unknown
from warp2wave.meaning.frames import frames_in
from warp2wave.syntax.bodies import LOOP_NODES, part, text_of
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.control import is_idle_loop
from warp2wave.syntax.functions import holding_class
from warp2wave.syntax.marks import POLL

_UNDECIDED = Value()
_KINDS = frozenset(Tag)
_VALUE_NAME = re.compile(r"(?<![.>] )\b[A-Za-z_]\w*|(?<= > )[A-Za-z_]\w*")
_SKIPS = re.compile(r"\b(?:continue|goto)\b")  # a part of a turn, for some threads
_KEYWORDS = {"true", "false", "sizeof", "const"}
_IN_MEMORY = frozenset({"__shared__", "__device__", "__managed__", "__constant__"})


class StatementWalker(Evaluator):
    def walk(self, node: Node | None) -> None:
        if node is None or node.id in self.frame.skipped:
            return
        kind = node.type
        if kind == "labeled_statement":
            self._arrive(text_of(node.children[0]))
            self.walk(node.children[-1])
        elif not self.threads and kind != "compound_statement":
            return
        elif kind in ("declaration", "field_declaration"):
            self.walk_declaration(node)
        elif kind in ("if_statement", "switch_statement", *LOOP_NODES):
            with self.scope():
                {"if_statement": self._if, "switch_statement": self._switch}.get(kind, self._loop)(node)
        elif kind.removesuffix("_statement") in ("return", "break", "continue", "throw", "goto"):
            self._jump(node)
        elif kind == "expression_statement":
            self.value(node)
            self._forget_input(node)
        elif kind.endswith(("_statement", "_clause")) or kind == "ERROR":
            with self.scope() if kind != "init_statement" else nullcontext():
                self._walk_in_order(node.named_children)
            if kind in ("try_statement", "ERROR"):
                self.forget(node)
        else:
            self.value(node)

    def _walk_in_order(self, statements: list[Node]) -> None:
        at = 0
        while at < len(statements):
            first, at = statements[at], at + 1
            label = text_of(first.children[0]) if first.type == "labeled_statement" else None
            jumps = (
                [goto.end_byte for goto in self.frame.code.gotos if text_of(goto.children[1]) == label] if label else []
            )
            if max(jumps, default=0) <= first.start_byte:
                self.walk(first)
                continue
            repeated = [first, *(later for later in statements[at:] if later.start_byte < max(jumps))]
            at += len(repeated) - 1
            self._goto_loop(str(label), repeated)

    def _goto_loop(self, label: str, statements: list[Node]) -> None:
        """From a label to the last jump back to it. It ends where none of those jumps is taken."""
        self._arrive(label)
        with self._looping(statements[0], statements, label):
            self.walk(statements[0])
            self._walk_in_order(statements[1:])

    def _arrive(self, label: str) -> None:
        """The threads that jump here join the rest, under the guards that they all share."""
        for threads, guards in self.frame.jumping.pop(label, ()):
            self.guards = tuple(each for each in guards if each in self.guards or not self.threads)
            self.threads |= threads

    def _forget_input(self, node: Node) -> None:
        for change in self.frame.code.changes_in(node):
            if change.node.type == "binary_expression":
                self.forget(change.node)

    def walk_declaration(self, node: Node, is_global: bool = False) -> None:
        type_node = part(node, "type") or node
        classes = self.of_type(type_node) if self.leads.classes else UNKNOWN
        for each in node.children_by_field_name("declarator"):
            declarator, names = read_declarator(each), declared_names(each)
            if len(names) > 1:
                value = unknown(self.value(declarator.value))
                for name in names:
                    self.declare(name, Variable(value))
                continue
            listed = declarator.value or part(each, "parameters")  # `Guard guard(lock);` reads as a prototype
            is_new = not (is_global or declarator.is_pointer or declarator.is_reference or declarator.extents)
            kind = last_name(type_node)[0] if is_new else "auto"
            if kind != "auto" and (kind in self.focus.helpers or (listed and self._spells_lambda(listed))):
                classes = classes.tagged(Carried(kind, True))
            if classes.tags and is_new and declarator.name and (not listed or "list" in listed.type):
                variable = Variable(self.construct(declarator.name, classes, listed.named_children if listed else []))
            elif is_new and listed and "list" in listed.type and self.atomic_class(text_of(type_node)) == "atomic_ref":
                variable = Variable(self.referred(listed), True)
            else:
                variable = self._new_variable(node, declarator, is_global)
            self.declare(
                names[0], variable._replace(value=variable.value.tagged(*classes.tags)) if classes.tags else variable
            )
            if is_new and declarator.name and (classes.tags or self.leads.classes):
                self.destroy_later(declarator.name, self.frame.variables[names[0]].value)

    def _spells_lambda(self, arguments: Node) -> bool:
        variables = (self.frame.variables.get(text_of(each)) for each in arguments.named_children)
        is_named = any(closures(each.value) for each in variables if each)
        return is_named or any(each.type == "lambda_expression" for each in arguments.named_children)

    @abstractmethod
    def destroy_later(self, node: Node, value: Value) -> None: ...

    def _new_variable(self, node: Node, declarator: Declarator, is_global: bool) -> Variable:
        name, type_node = text_of(declarator.name), part(node, "type") or node
        words = set(text_of(node).partition("=")[0].split())
        if text_of(type_node) in self.model.visible.volatile:
            words.add("volatile")
        # A constructor may give a constant member another value.
        is_member = is_global and "static" not in words and holding_class(self.frame.code.body.origin(node)) is not None
        is_constant = not words.isdisjoint({"const", "constexpr"}) and not declarator.is_pointer and not is_member
        extents = tuple(self.value(each).constant if each else None for each in declarator.extents)
        size = size_of(self.aliased(text_of(type_node)))
        if extents:
            size = known.constant if (known := self.size(type_node)) else None
        tags = {tag for tag, word in ((Tag.SHARED, "__shared__"), (Tag.VOLATILE, "volatile")) if word in words}
        if self.atomic_class(text_of(type_node)):
            tags.add(Tag.ATOMIC)
        if (words & _IN_MEMORY or is_global or "static" in words) and not (is_constant and not extents):
            if "__shared__" in words and None not in extents:
                element = size or (0 if declarator.is_pointer else self._least_size(type_node))
                self.trace.shared_bytes += element * prod(each or 0 for each in extents)
            return Variable(Value(place=name, tags=frozenset(tags)), True, extents, size, is_member=is_member)
        if (
            declarator.is_reference
            and declarator.value
            and (Tag.ATOMIC in tags or self._is_in_memory(declarator.value))
        ):
            return Variable(self.address(declarator.value).tagged(*tags), True, size=size)
        value = self._initial(declarator, text_of(type_node))
        if declarator.is_pointer:
            return Variable(replace(value.tagged(*tags), place=value.place or name), size=size)
        if Tag.ATOMIC in value.tags and self.atomic_class(text_of(declarator.value)) == "atomic_ref":
            return Variable(value, True)
        if extents:
            return Variable(unknown(value), extents=extents, size=size)
        if "constexpr" in words and value.constant is None and declarator.name:
            known = self.clang_constant(declarator.name, name)
            value = value if known is UNKNOWN else known
        floats = is_floating(text_of(type_node))
        if floats or name in self.frame.doubtful or (name in self.frame.escaped and not is_constant):
            value = unknown(value)
        value = self.converted(declarator.value or node, value, text_of(type_node))
        return Variable(value, size=size, is_constant=is_constant or is_group(value), is_floating=floats)

    def _is_in_memory(self, target: Node) -> bool:
        """Other than a whole array, whose value is its address."""
        name = variable_of(target)
        variable = self.variable(name) if name else None
        return not name or bool(variable and variable.is_in_memory and not variable.extents)

    def _least_size(self, type_node: Node) -> int:
        """Of a class, which a template may be given."""
        bound = self.frame.variables.get(text_of(type_node))
        spelling = (bound.value.place or "") if bound else text_of(type_node)
        name = self.aliased(spelling.removeprefix("struct ").rpartition("::")[2].strip())
        return frames_in(self.model).least_size(name) if name.isidentifier() else 0

    def _initial(self, declarator: Declarator, type_name: str) -> Value:
        node = declarator.value
        is_list = node is not None and node.type in ("initializer_list", "argument_list")
        values = [self.value(each) for each in (node.named_children if node and is_list else filter(None, [node]))]
        if type_name == "dim3" and not declarator.is_pointer:
            return Value(members=dict(zip(AXES, dimensions(*values), strict=True)))
        if node and node.type == "initializer_list" and (members := self.aggregate(type_name.split()[-1], values)):
            return replace(unknown(*values), members=members)
        return values[0] if len(values) == 1 and not (is_list and "<" in type_name) else unknown(*values)

    @contextmanager
    def scope(self) -> Iterator[None]:
        frame = self.frame
        frame.scopes.append(Block())
        yield
        for destructor in reversed(frame.scopes[-1].destructors):
            destructor()
        for name, outer in frame.scopes.pop().hidden.items():
            frame.variables.pop(name, None)
            if outer:
                frame.variables[name] = outer

    def _test(self, clause: Node | None) -> Value:
        if clause is None or clause.type != "condition_clause":
            return self.value(clause) if clause else constant(1)
        self.walk(part(clause, "initializer"))
        test = part(clause, "value")
        if test and test.type == "declaration":
            self.walk(test)
            return unknown(self.value(part(test, "value")))
        value = self.truth(test or clause, self.value(test))
        self._forget_input(clause)
        return value

    def _if(self, node: Node) -> None:
        test = part(node, "condition")
        condition = self._test(test)
        if node.children[1].type == "constexpr" and condition.constant is None:
            condition = _UNDECIDED
        self.branch(
            condition,
            self.arm(test, True, lambda: self.walk(part(node, "consequence"))),
            self.arm(test, False, lambda: self.walk(part(node, "alternative"))),
        )

    def branch(self, condition: Value, taken: Callable[[], object], other: Callable[[], object]) -> None:
        frame, branch, guards = self.frame, Branch(condition, self.threads, condition is _UNDECIDED), self.guards
        before, ends = frame.variables, []
        if Tag.THREAD_INDEX in condition.tags:
            self.trace.depends_on_shape |= condition.constant is not None or is_share_of_block(condition)
        for truth, arm in ((True, taken), (False, other)):
            self.threads, self.guards = branch.threads & condition.may_be(truth), (*guards, (branch, truth))
            frame.variables = dict(before)
            if self.threads:
                arm()
            if self.threads:
                ends.append((self.threads, frame.variables, self.guards))
        if len(ends) == 2:
            self.threads, self.guards = ends[0][0] | ends[1][0], guards
            frame.variables = merged(ends[0][1], ends[1][1], condition.without(_KINDS))
        else:  # after an arm that leaves, the rest is in the other arm
            self.threads, frame.variables, self.guards = ends[0] if ends else (0, before, guards)

    def _switch(self, node: Node) -> None:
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
    def _leaving(self, loop: Loop | None, label: str = "") -> Iterator[None]:
        guards, leaving = self.guards, Exit(loop, len(self.guards), label)
        self.frame.exits.append(leaving)
        yield
        self.frame.exits.pop()
        self.threads, self.guards = self.threads | leaving.threads, guards

    @contextmanager
    def _looping(self, node: Node, code: list[Node], label: str = "") -> Iterator[Loop]:
        is_idle = POLL in self.focus.words and node.type in LOOP_NODES and is_idle_loop(text_of(node).split())
        loop, first, outer = self.record(Loop, node, is_idle=is_idle), len(self.trace.events), self.loop
        before, self.loop = self._loosen(code, part(node, "condition"), loop), loop
        with self._leaving(loop, label):
            yield loop
        self.loop = outer
        loop.inside.extend(self.trace.events[first:])
        if loop in loop.exits and any(isinstance(each, (Access, Call)) for each in loop.inside):
            loop.gates = self._gates(loop, steps_to_end(code, part(node, "condition")))
        for name, during in before.items():  # a counter's bounds hold only inside
            self.change(name, _after_loop(during, self.frame.variables[name].value, loop))

    def _gates(self, loop: Loop, steps: list[Node]) -> set[Hashable]:
        under = [self.frame.assigned_under[each] for each in steps if each in self.frame.assigned_under]
        going_on = ((branch, not taken) for branch, taken in loop.left_under)  # the other arm does not go round
        common = set.intersection(*under).difference(loop.guards, going_on) if under else set()
        inner = (each.exits for each in common if isinstance(each, Loop) and each in loop.inside)
        tests = (each[0].condition.tags for each in common if isinstance(each, tuple))
        return common.union(*inner, *tests)

    def _loop(self, node: Node) -> None:
        start, test = part(node, "initializer"), part(node, "condition")
        self.walk(start)
        if ranged := read_declarator(part(node, "declarator")).name:
            self.declare(text_of(ranged), Variable(unknown(self.value(part(node, "right")))))
        with self._looping(node, [child for child in node.named_children if child != start]) as loop:
            first, entering = len(self.trace.events), self.threads
            if node.type != "do_statement":
                condition = UNKNOWN if ranged else self._test(test)
                loop.left_under.update(
                    tag.guard for tag in condition.tags if isinstance(tag, Decided) and not tag.result
                )
                self.threads &= condition.may_be(True)
            self.walk(part(node, "body"))
            self.threads, guards, self.guards = entering, self.guards, loop.guards
            self.value(part(node, "update"))
            self.guards = guards
            last = len(self.trace.events)
            if not self.focus.traces_values and node.type != "do_statement":
                return
            loop.leave(self._test(test), False)
            if node.type != "do_statement":
                self._keep_first_of_each(first, last, loop)

    def _keep_first_of_each(self, first: int, last: int, loop: Loop) -> None:
        """The test was read twice, to see what the body feeds into it. Its events count once, as the first's."""
        events = self.trace.events
        again = {each.sites for each in events[last:] if each in loop.exits}
        loop.exits.update(each for each in events[first:last] if each.sites in again)
        del events[last:]

    def _loosen(self, code: list[Node], test: Node | None, loop: Loop) -> dict[str, Value]:
        """Gives each variable that the loop changes a value that holds for every turn."""
        found: dict[str, list[Node]] = {}
        for name, change, _ in (change for piece in code for change in self.frame.code.changes_in(piece)):
            if name in self.frame.variables:
                found.setdefault(name, []).append(change)
        of_loop = cache(lambda: max(filter(None, self._spreads(_names(*code))), default=Spread.BLOCK))

        def spread_of(change: Node) -> Spread:
            """From the names that feed it. One that the loop itself computes may depend on any name in the loop."""
            right = part(change, "right") or change
            own = [] if change.type == "update_expression" else self._spreads(_names(right))
            block = change.parent and change.parent.parent
            if None in own and change.parent and block in code and not _SKIPS.search(text_of(block)):
                names = _through_constants(_names(right), change.parent)
                changing = (self.frame.variables[name] for name in names & found.keys())
                own = self._spreads(names) if all(each.is_in_memory for each in changing) else own
            return of_loop() if None in own else max(filter(None, own), default=Spread.BLOCK)

        for name, changes in found.items():
            start, spread = self.frame.variables[name].value, max(map(spread_of, changes))
            is_step = all(text_of(part(change, "operator")) in ("++", "--", "+=", "-=") for change in changes)
            value = operate("+", start, UNKNOWN) if is_step and not spread else unknown(start, unknown(spread=spread))
            if len(changes) == 1:
                value = self._bounded(value, start, changes[0], test)
            self.change(
                name, replace(value.tagged(loop, *[Tag.LOOP_SPREAD] if value.spread else ()), place=start.place)
            )
        return {name: self.frame.variables[name].value for name in found}

    def _spreads(self, names: set[str]) -> list[Spread | None]:
        """None stands for one that is no variable yet."""
        variables = self.frame.variables
        return [
            Spread.THREAD
            if name == "threadIdx" or "tomic" in name
            else variables[name].value.spread
            if name in variables
            else None
            for name in names
            if name == "threadIdx" or name in variables or not (name in self.machine.variables or size_of(name))
        ]

    def _bounded(self, value: Value, start: Value, change: Node, test: Node | None) -> Value:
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

    def _jump(self, node: Node) -> None:
        exits, kind = self.frame.exits, node.type.removesuffix("_statement")
        if kind == "return":
            result = next((each for each in node.named_children if each.id not in self.frame.skipped), None)
            if result and result.type == "subscript_expression" and self.frame.gives_reference:
                value = replace(self.load(result, address := self.address(result)), members={ADDRESS: address})
            else:
                value = self.value(result)
            self.frame.results.append(self.decided(self.stored(node, value, self.frame.result_size)))
        elif kind == "goto" and (again := [each for each in exits if each.label == text_of(node.children[1])]):
            for branch, taken in self.guards[again[0].depth :]:
                self._leave(again[0], (branch, not taken))
            exits, again[0].threads = exits[exits.index(again[0]) + 1 :], again[0].threads | self.threads
        elif kind == "goto":
            self.frame.jumping.setdefault(text_of(node.children[1]), []).append((self.threads, self.guards))
        elif kind == "throw":
            self.record(Call, node, name="throw", arguments=[])
        elif own := [each for each in exits if not each.label and (each.loop or kind == "break")]:
            own[-1].threads |= self.threads
            exits = own[-1:] * (kind == "break")
        for leaving in exits:
            if leaving.loop:
                leaving.loop.ways_out.append(set(self.guards))
            for guard in self.guards[leaving.depth :]:
                self._leave(leaving, guard)
        self.threads = 0

    @staticmethod
    def _leave(leaving: Exit, guard: Guard) -> None:
        if leaving.loop:
            leaving.loop.left_under.add(guard)
            leaving.loop.leave(guard[0].condition, guard[1])


def _after_loop(during: Value, end: Value, loop: Loop) -> Value:
    value = unknown(during, end)
    return replace(value, tags=value.tags - {loop}, place=end.place)


def _names(*code: Node) -> set[str]:
    return {name for piece in code for name in _VALUE_NAME.findall(text_of(piece))} - _KEYWORDS


def _through_constants(names: set[str], statement: Node) -> set[str]:
    """Each constant of the statement's block gives way to the names that it is computed from."""
    earlier = statement.prev_named_sibling
    while earlier:
        if earlier.type == "declaration" and text_of(earlier).startswith("const "):
            for declarator in map(read_declarator, reversed(earlier.children_by_field_name("declarator"))):
                name = text_of(declarator.name)
                if name in names and declarator.value and not (declarator.is_pointer or declarator.is_reference):
                    names = names - {name} | _names(declarator.value)
        earlier = earlier.prev_named_sibling
    return names
