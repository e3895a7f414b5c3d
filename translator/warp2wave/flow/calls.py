"""Following calls into the project's own functions, with the arguments of each."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import reduce

from tree_sitter import Node

from warp2wave.flow.builtins import is_group
from warp2wave.flow.declarators import lent, read_declarator
from warp2wave.flow.events import Decided, Event, Loop, Tag
from warp2wave.flow.focus import Arguments
from warp2wave.flow.state import Block, Closure, Frame, Variable, callables, closures
from warp2wave.flow.statements import StatementWalker
from warp2wave.flow.summary import summary_of
from warp2wave.flow.values import UNKNOWN, Value, either, unknown
from warp2wave.meaning.clang.places import Instance, Place
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.bodies import parameters_in, part, text_of
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.functions import Function

_DEEPEST_HELPER = 6  # of the functions that are followed only for their values
_SHORT_BODY = 80  # tokens
_MOST_CANDIDATES, _MOST_CANDIDATES_ON_HOST = 32, 4  # the host's functions are each walked by themselves too
_EXACT_VISITS = 8  # of one call in the source. Later ones share a summary, which holds for any constants.
_MOST_REVISITS = 2000
_MOST_GUESSES = 200
_NO_INTEGERS = frozenset({"void", "float", "double", "half", "__half", "half2", "float2", "float4"})
_RESULT_TAGS = frozenset({Tag.PROCESSOR_COUNT, Tag.BALLOT, Tag.WARP_SIZE, Tag.VOLATILE, Tag.ATOMIC})
_SETS = re.compile(r"[-+*/%&|^]?=|<<=|>>=|\+\+|--|[.({]")


@dataclass
class CallFollower(StatementWalker):
    visits: Counter[Hashable] = field(default_factory=Counter)
    guesses: int = 0
    holding: dict[Closure, bool] = field(default_factory=dict)
    summaries: dict[Hashable, tuple[Value, frozenset[Hashable]]] = field(default_factory=dict)  # with what it was given
    revisits: Counter[bool] = field(default_factory=Counter)  # of the calls that are needed, and of the others

    def follow(self, node: Node, candidates: list[Definition], given: Arguments, operands: list[Node]) -> Value:
        """Into those that the call at `node` may reach. `operands` serve the parameters that are references."""
        is_handed = self.runs_sought(*given.values, *given.of_template) or self.holds_lambda(given.owner or UNKNOWN)
        is_handed |= "load" in self.focus.words and any(Tag.ATOMIC in each.tags and each.place for each in given.values)
        sought = [each for each in candidates if is_handed or self.leads_there(each)]
        if not sought and not self._is_helper(node, candidates[0].function, given):
            return unknown(*given.values)
        is_guess = len(candidates) > 1
        if is_guess and sought and self.focus.asks_libclang and given.call:
            reached = self.model.callees(given.call, candidates)
            if isinstance(reached, list):
                candidates, sought, is_guess = reached, reached, len(reached) > 1
        if len(sought) > (_MOST_CANDIDATES if self.machine.thread_count > 1 else _MOST_CANDIDATES_ON_HOST):
            self.give_up(node, f"this call may reach any of {len(sought)} functions")
            return unknown(*given.values)
        self.guesses += len(sought) * is_guess
        if is_guess and sought and self.guesses > _MOST_GUESSES:
            self.give_up(node, f"more than {_MOST_GUESSES} of the calls on the way have no one function to reach")
            return unknown(*given.values)
        results = [self._visit(node, each, given, operands, is_guess) for each in sought or candidates[:1]]
        return unknown(*results, *given.values) if is_guess or not results else results[0]

    def leads_there(self, definition: Definition) -> bool:
        return self.model.near_reach.leads_there(definition, self.focus.words)

    def holds_lambda(self, *values: Value) -> bool:
        return any(map(self._holds_sought, closures(*values)))

    def runs_sought(self, *values: Value) -> bool:
        return any(not isinstance(tag, Closure) or self._holds_sought(tag) for tag in callables(*values))

    def _holds_sought(self, closure: Closure) -> bool:
        if closure not in self.holding:
            words = closure.frame.code.words_in(closure.node)
            captured = (variable.value for name, variable in closure.frame.variables.items() if name in words)
            self.holding[closure] = any(map(self.is_sought, words)) or any(map(self._is_carrier, captured))
        return self.holding[closure]

    def _is_helper(self, call: Node, function: Function, given: Arguments) -> bool:
        """A short function may work out a size or an index from what is known, or set a flag."""
        if len(self.frame.callers) >= _DEEPEST_HELPER or function.title in self.focus.helpers:
            return len(self.frame.callers) < _DEEPEST_HELPER
        if function.last.index - function.body.index >= _SHORT_BODY:
            return False
        if self.focus.watches_memory and any(value.place for value in (*given.values, given.owner or UNKNOWN)):
            return True
        gives_integer = function.name.previous.text not in _NO_INTEGERS
        is_informed = not given.values or any(
            value.low is not None or value.high is not None or value.lanes[1:] or value.tags - {Tag.LOADED}
            for value in given.values
        )
        return (gives_integer and is_informed and _is_used(call)) or (self.focus.watches_memory and not given.values)

    def _visit(
        self, node: Node, definition: Definition, given: Arguments, operands: list[Node], is_guess: bool
    ) -> Value:
        if self._is_recursive(node, definition.function):
            return unknown(*given.values)
        visits, is_needed = self._visits(node, definition), self.leads_there(definition) or self.focus.is_strict
        is_hot = visits > _EXACT_VISITS and not self.focus.is_strict
        if is_hot:
            given = given._replace(values=list(map(_any_constant, given.values)), call=None)
        is_used = _is_used(node)
        key = self._context(definition, given, is_needed), is_used
        # What a header's function does is reported at each call, and the order of writes matters to a wait.
        is_repeatable = not (
            self.focus.watches_memory or self.focus.is_strict or (is_needed and definition.path != self.model.path)
        )
        if key in self.summaries and (is_hot or is_repeatable):
            result, earlier = self.summaries[key]
            return result.without(earlier).tagged(*_event_tags(given)) if earlier & result.tags else result
        if self._is_spent(node, visits, is_needed):
            return unknown(*given.values)
        frame = self.new_frame(definition, given.call)
        frame.caller, frame.callers, frame.is_result_used = self.frame, self.sites(node, is_guess), is_used
        result = self.enter(frame, given, operands)
        self.summaries[key] = result, _event_tags(given)
        return result

    def _context(self, definition: Definition, given: Arguments, is_needed: bool) -> Hashable:
        """Two calls with the same one do the same."""
        values = (*given.values, *given.of_template, given.owner or UNKNOWN)
        shapes = [_shape(value) for whole in values for value in (whole, *whole.members.values())]
        parted = (
            [guard for guard in self.guards if guard[0].condition.spread] if is_needed and not self.focus.also else []
        )
        loop = self.loop if is_needed and self.focus.traces_values and not self.focus.also else None
        is_typed = (
            self.focus.asks_libclang and is_needed and any(t.text == "template" for t in definition.function.specifiers)
        )
        return definition, self.threads, loop, is_typed and given.call, *shapes, *parted

    def _visits(self, node: Node, callee: Hashable) -> int:
        self.visits[site := (self.frame.code, node.id, callee)] += 1
        return self.visits[site]

    def _is_spent(self, node: Node, visits: int, is_needed: bool) -> bool:
        """Each call in the source is followed once, whatever the rest cost."""
        self.revisits[is_needed] += visits > 1
        is_spent = visits > 1 and self.revisits[is_needed] > _MOST_REVISITS
        if is_spent and is_needed:
            self.give_up(node, f"there are more than {_MOST_REVISITS:,} ways through these calls")
        return is_spent

    def _is_recursive(self, call: Node, function: Function) -> bool:
        """A function that calls itself is a loop, which ends where that call is not made."""
        frames: list[Frame] = [self.frame]
        while frames[-1].caller:
            frames.append(frames[-1].caller)
        is_template = bool(call.children) and "<" in text_of(call.children[0])  # it gets one more instance
        frame = next(iter([each for each in frames if each.function is function][is_template:]), None)
        if frame and self.threads:
            events, depth = frame.entry
            loop = Loop(
                inside=self.trace.events[events:],
                sites=self.sites(call),
                threads=self.threads,
                guards=self.guards[:depth],
            )
            for branch, taken in self.guards[depth:]:
                loop.left_under.add((branch, not taken))
                loop.leave(branch.condition, not taken)
            is_same_call = all(
                text_of(each).isidentifier() for each in (part(call, "arguments") or call).named_children
            )
            self.trace.events += [loop] * is_same_call
        return frame is not None

    def new_frame(self, definition: Definition, call: Place | None) -> Frame:
        path, function = definition
        code = summary_of(self.model, path, function.first, function.last, self.focus.choice)
        return Frame(path, code, function, Instance(call, Place(path, function.name.start, None)))

    def enter(self, frame: Frame, given: Arguments, operands: list[Node]) -> Value:
        body, definition = frame.code.body, frame.code.body.function
        sought = self.focus.words | self.leads.names if body.undecided else frozenset()
        self.trace.choices |= body.choices_with(sought)
        frame.escaped, frame.owner = frame.code.escaped, given.owner
        if frame.function and frame.function.owner is not None and given.owner:
            frame.variables |= {name: Variable(value) for name, value in given.owner.members.items()}
            called = re.findall(r"(?<![.>:] )\b(\w+) \(", body.text) if self.holds_lambda(given.owner) else ()
            for name in filter(self.model.visible.variable, called):  # a member that may be that lambda
                frame.variables.setdefault(name, Variable(UNKNOWN.tagged(*closures(given.owner))))
        if definition is not None:
            self._prepare(frame, definition)
            self._bind(frame, definition, given, operands)
        result = self._run(frame, definition)
        if definition is None or (
            self.focus.is_strict and (body.undecided or "virtual" in body.text.partition("(")[0])
        ):
            return unknown(*given.values)
        return result or self._result(frame, given)

    def _prepare(self, frame: Frame, definition: Node) -> None:
        is_host = self.machine.thread_count == 1
        if is_host and frame.function and self.model.of_file(frame.path).includes_within(frame.function):
            frame.escaped |= frame.code.words_in(definition)  # the other file may set any of them
        if self.focus.is_strict:
            undecided = frame.code.body.undecided
            frame.doubtful = frozenset(token.text for token in undecided if _SETS.fullmatch(token.next.text))
            frame.escaped |= frame.doubtful | set(lent(definition))
        result = text_of(part(definition, "type"))
        declarator = read_declarator(part(definition, "declarator"))
        frame.gives_reference = text_of(part(definition, "declarator")).startswith("&")
        if "bool" not in result and not declarator.is_pointer:
            frame.result_size = size_of(result)

    def call_closure(self, node: Node, closure: Closure, given: Arguments, operands: list[Node]) -> Value:
        is_recursive = self.frame.callers.count(self.sites(node)[-1]) > _DEEPEST_HELPER
        if is_recursive or self._is_spent(node, self._visits(node, closure.node.id), self._holds_sought(closure)):
            return unknown(*given.values)
        home = closure.frame
        frame = Frame(
            home.path, home.code, None, home.instance, self.frame, self.sites(node), variables=dict(home.variables)
        )
        frame.is_result_used = _is_used(node)
        frame.escaped, frame.doubtful, frame.owner = home.escaped, home.doubtful, home.owner
        if given.call and "auto" in text_of(part(closure.node, "declarator")).split():
            frame.instance = Instance(given.call, None)
        self._bind(frame, closure.node, given, operands)
        return self._run(frame, closure.node) or self._result(frame, given)

    def _run(self, frame: Frame, definition: Node | None) -> Value | None:
        """Gives the object, for a constructor that has member initialisers."""
        outer, threads, guards, body = self.frame, self.threads, self.guards, frame.code.body
        self.frame, frame.entry, frame.scopes = frame, (len(self.trace.events), len(guards)), [Block()]
        if (
            frame.function
            and self.leads_there(Definition(frame.path, frame.function))
            and (unread := frame.code.unread(self.is_sought))
        ):
            self.give_up(
                unread, "its syntax is not understood" if body.is_expanded else "a macro's expansion is too large"
            )
        if definition and self.focus.is_sliced:
            held = frozenset(name for name, variable in frame.variables.items() if self._is_carrier(variable.value))
            frame.skipped = frame.code.skipped(definition, self.focus, held, frame.is_result_used)
        members = self._initialise_members(definition) if definition else {}
        self.walk(definition and part(definition, "body"))
        self.frame, self.threads, self.guards = outer, threads, guards
        return Value(members=members) if members else None

    def _is_carrier(self, value: Value) -> bool:
        """Whether a variable with this value holds something that is sought, or the result of such a thing."""
        is_result = self.focus.results and value.tags & _RESULT_TAGS
        return bool(is_result or (self.focus.watches_memory and Tag.VOLATILE in value.tags)) or self.runs_sought(value)

    def _initialise_members(self, definition: Node) -> dict[str, Value]:
        members = {}
        listed = (child for child in definition.named_children if child.type == "field_initializer_list")
        for initialiser in (child for each in listed for child in each.named_children):
            target, operands = initialiser.children[0], initialiser.children[-1].named_children
            if (classes := self.of_type(target)).tags:
                members[text_of(target)] = self.construct(target, classes, operands)
            else:
                values = list(map(self.value, operands))
                members[text_of(target)] = values[0] if len(values) == 1 else unknown(*values)
        members = self.lasting(members, self.frame.path)
        self.frame.variables = {name: Variable(value) for name, value in members.items()} | self.frame.variables
        return members

    @staticmethod
    def _result(frame: Frame, given: Arguments) -> Value:
        choice = unknown(spread=unknown(*given.values).spread)  # which one is returned depends on the arguments
        return reduce(lambda one, other: either(one, other, choice), frame.results) if frame.results else UNKNOWN

    def _bind(self, frame: Frame, definition: Node, given: Arguments, operands: list[Node]) -> None:
        holder = definition.parent if frame.function else part(definition, "template_parameters")
        template = part(holder, "parameters") if holder and frame.function else holder
        for at, parameter in enumerate(template.named_children if template else ()):
            name = text_of(read_declarator(part(parameter, "declarator") or part(parameter, "name") or parameter).name)
            is_deduced = name in text_of(part(definition, "declarator")).split()
            default = UNKNOWN if is_deduced else self._default(frame, parameter)
            frame.variables[name or str(at)] = Variable(
                given.of_template[at] if at < len(given.of_template) else default, is_constant=True
            )
        for at, parameter in enumerate(_parameters(definition)):
            declarator, spelling = read_declarator(part(parameter, "declarator")), text_of(part(parameter, "type"))
            name, size = text_of(declarator.name), size_of(spelling)
            if not name:
                continue
            value = given.values[at] if at < len(given.values) else self._default(frame, parameter)
            value = value.tagged(
                *(tag for word in spelling.split() if word in self.leads.classes for tag in self.object_tags(word))
            )
            tags = [Tag.VOLATILE] * ("volatile" in text_of(parameter).split())
            tags += [Tag.ATOMIC] * bool(atomic := self.atomic_class(spelling))
            if atomic and not (declarator.is_pointer or declarator.extents):
                address = self.address(operands[at]) if at < len(operands) else Value(place=name)
                variable = Variable(address.tagged(*tags), True)
            elif (
                declarator.is_reference
                and at < len(operands)
                and value.place
                and not (callables(value) or value.members)
            ):
                variable = Variable(self.address(operands[at]).tagged(*tags), True, size=size)
            elif declarator.is_pointer or declarator.extents:
                variable = Variable(replace(value.tagged(*tags), place=value.place or name), size=size)
            else:
                is_lost = name in frame.escaped or is_floating(spelling)
                value = self.converted(operands[at], value, spelling) if at < len(operands) else value
                variable = Variable(unknown(value) if is_lost else value, size=size, is_floating=is_floating(spelling))
            frame.variables[name] = Variable(value, is_constant=True) if is_group(value) else variable

    def _default(self, frame: Frame, parameter: Node) -> Value:
        """Of a parameter that a call leaves out."""
        if not frame.callers or not (default := part(parameter, "default_value")):
            return UNKNOWN
        outer, self.frame = self.frame, frame
        value, self.frame = self.value(default), outer
        return value


def _is_used(call: Node) -> bool:
    return call.parent is None or call.parent.type != "expression_statement"


def _shape(value: Value) -> Hashable:
    kinds = frozenset(tag for tag in value.tags if not isinstance(tag, (Event, Decided)))
    return (
        value.lanes,
        value.stride,
        value.unknown_spread,
        value.low,
        value.high,
        value.place,
        kinds,
        bool(value.tags - kinds),
    )


def _event_tags(given: Arguments) -> frozenset[Hashable]:
    return frozenset(tag for value in given.values for tag in value.tags if isinstance(tag, (Event, Decided)))


def _any_constant(value: Value) -> Value:
    return value if value.constant is None else unknown(value)


def _parameters(definition: Node) -> list[Node]:
    return [node for node in parameters_in(part(definition, "declarator")) if text_of(node) != "void"]
