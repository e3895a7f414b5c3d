"""A walk through a function: what each kind of call stands for."""

import re
import sys
from dataclasses import replace

from tree_sitter import Node

from warp2wave.flow.assembly import Assembly
from warp2wave.flow.builtins import Machine, dimensions
from warp2wave.flow.calls import CallFollower
from warp2wave.flow.declarators import is_member_access, last_name, name_node, variable_of
from warp2wave.flow.events import Call, Gap, Launch, Mention, Site, Trace
from warp2wave.flow.focus import Arguments, Focus
from warp2wave.flow.state import Address, Carried, Closure, Frame, Variable, callables, closures, mentions_in
from warp2wave.flow.summary import NEVER_RETURN, summary_of
from warp2wave.flow.values import UNKNOWN, Value, constant, unknown
from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.c_types import size_of

_DEEPEST_PYTHON = 12_000  # frames, of which an `else if` takes six and a term of a sum two
_MOST_TARGETS = 16  # of a launch through a pointer
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_OPAQUE = re.compile(r"^[^\[]*(?:(?:\.|->) \w+ [(<]|\* [)>])")
_LIMITS = re.compile(r"numeric_limits < (?:std :: )?(?!float|double|\w*half|\w*bf)([\w ]+) >")
_NAMES = ("identifier", "qualified_identifier", "template_function", "field_expression")
# The places of the kernel, the grid, the block and the shared bytes among a call's arguments.
_LAUNCHERS = {"hipLaunchKernelGGL": (0, 1, 2, 3)} | {
    f"{prefix}Launch{kind}Kernel": (0, 1, 2, 4) for prefix in ("cuda", "hip", "w2w") for kind in ("", "Cooperative")
}


def trace_function(
    model: Model, machine: Machine, focus: Focus, definition: Definition, given: Arguments | None
) -> Trace:
    path, function = definition
    given, threads = given or Arguments([], []), (1 << machine.thread_count) - 1
    frame = Frame(path, summary_of(model, path, function.first, function.last, focus.choice))
    walker = _Walker(model, machine, focus, model.near_reach.leading_to(focus.words), frame, threads)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_PYTHON))
    try:
        walker.enter(walker.new_frame(definition, given.call), given, [])
    except (RecursionError, TooLargeError) as error:
        reason = str(error) if isinstance(error, TooLargeError) else "its statements or expressions nest too deeply"
        walker.trace.events.append(Gap(reason, sites=(Site(path, function.name),), threads=threads, guards=()))
    finally:
        sys.setrecursionlimit(limit)
    return walker.trace


class _Walker(CallFollower):
    def global_variable(self, name: str) -> Variable | None:
        if name not in self.globals:
            self.globals[name], bare = None, name.rpartition("::")[2]
            if found := self.model.visible.variable(bare) if "<" not in name else None:
                outer, self.frame = self.frame, Frame(found[0], summary_of(self.model, *found))
                for node in self.frame.code.body.root.named_children[:1]:
                    self.walk_declaration(node, is_global=True)
                self.globals[name], self.frame = self.frame.variables.get(bare), outer
        variable = self.globals[name]
        return variable._replace(value=self.in_owner(variable.value)) if variable and variable.is_member else variable

    def call(self, node: Node) -> Value:
        callee, listed = node.children[0], part(node, "arguments")
        name, template = last_name(callee)
        operands = listed.named_children if listed else []
        if name in self.leads.classes and self.model.visible.names_type(name):
            return self.construct(name_node(callee), self.of_type(callee), operands)
        if listed and len(operands) == 1 and self.atomic_class(name) == "atomic_ref":
            return self.referred(listed)
        if node.child_count > 2 and (chevrons := node.children[1]).type == "kernel_call_syntax":
            # A table of launches has thousands of arguments such as `x.data_ptr()`, and none says anything.
            values = [UNKNOWN if _OPAQUE.search(text_of(operand)) else self.value(operand) for operand in operands]
            parts = chevrons.named_children
            shape = [*map(self.shape, parts[:2]), *map(self.value, parts[2:]), constant(0), constant(0)]
            is_named = callee.type != "field_expression" and self.definitions(name) and name not in self.frame.variables
            return self._launch(node, callee, UNKNOWN if is_named else self.value(callee), shape, values)
        values = [self.value(operand) for operand in operands]
        if name == "max" and (limits := _LIMITS.search(text_of(callee))) and (size := size_of(limits[1])):
            return constant(2 ** (8 * size - (not limits[1].startswith(("u", "size")))) - 1)
        if len(values) == 1 and (name in _CASTS or size_of(name)):
            return self.converted(node, values[0], text_of(template).strip("<> ") or name)
        if name in _LAUNCHERS and len(values) > _LAUNCHERS[name][-1]:
            rest = values[5:] if name == "hipLaunchKernelGGL" else []
            return self._launch(node, operands[0], values[0], [values[at] for at in _LAUNCHERS[name][1:]], rest)
        of_template = [self.value(argument) for argument in template.named_children] if template else []
        given = Arguments(values, of_template, self._owner(callee), self.place(name_node(callee), name))
        result = self._call_value(node, name, given, operands) or self._call_named(node, name, given, operands)
        self._lend(name, operands, values)
        return result

    def assembly(self, node: Node) -> Value:
        Assembly(self, node).walk()
        return UNKNOWN

    def _lend(self, callee: str, operands: list[Node], values: list[Value]) -> None:
        """What a function is given by reference or by address may come back with anything that it reads."""
        names = [*filter(None, map(variable_of, operands))]
        names = names if names and self.model.visible.takes_reference(callee) else []
        if reads_thread := callee in self.focus.helpers and self.machine.thread_count > 1:
            names += (
                variable_of(each.children[1]) for each in operands if each.children and each.children[0].type == "&"
            )
        for name in names:
            is_integer = (variable := self.frame.variables.get(name)) and variable.size and not variable.value.place
            self.change(name, unknown(*values, *[self.machine.rank] if reads_thread and is_integer else ()))

    def _owner(self, callee: Node) -> Value | None:
        whole = callee.named_children[0] if callee.type == "field_expression" else None
        if whole is None or text_of(whole) in ("this", "( * this )"):
            return self.frame.owner
        variable = self.frame.variables.get(text_of(whole))
        return variable.value if variable else self.address(whole) if is_member_access(callee) else self.value(whole)

    def _call_named(self, node: Node, name: str, given: Arguments, operands: list[Node]) -> Value:
        callee = node.children[0]
        is_method = callee.type == "field_expression"
        is_toolkits = name.startswith(("__shfl", "__syncwarp", "__ballot")) or text_of(callee).startswith("std ::")
        count = None if any(operand.type == "parameter_pack_expansion" for operand in operands) else len(operands)
        found = [] if is_toolkits else self.definitions(name)
        if is_method and name in self.focus.words:  # a method that wraps a library's of the same name
            found = [each for each in found if each.function is not self.frame.function]
        found = [each for each in found if not is_method or self._may_be_method(each)]
        if found := [each for each in found if each.function.takes(count)]:
            result = self.follow(node, found, given, operands)
            if result.constant is None and given.call and all(value.constant is not None for value in given.values):
                known = self.clang_constant(callee, name)
                result = result if known is UNKNOWN else known
            return unknown(*given.values) if self.focus.is_strict and is_method else result  # it may be another class's
        if self.machine.thread_count == 1 and name in self.leads.names and self.model.visible.is_common(name):
            self.give_up(node, f"too many headers may define `{name}`")
        values = given.values
        if is_method:
            owner = callee.named_children[0]
            is_in_memory = is_member_access(callee) and text_of(owner) not in self.frame.variables
            is_evaluated = "(" in text_of(owner) and given.owner
            values = [is_evaluated or (self.address(owner) if is_in_memory else self.value(owner)), *values]
        for closure in closures(*given.values):  # a library will call it
            self.call_closure(node, closure, Arguments([], []), [])
        call = self.record(Call, node, name=name, arguments=values, is_method=is_method)
        if name in NEVER_RETURN:
            self.threads = 0
        if "DeviceGetAttribute" in name and len(values) > 1 and values[1].constant is not None:
            target = next(each for each in descendants(node.children[-1]) if each.type == "identifier")
            self.change(text_of(target), values[1])
        result = self.machine.result(call, given.of_template)
        return result.without({tag for tag in result.tags if isinstance(tag, (Closure, Address))})

    def _may_be_method(self, definition: Definition) -> bool:
        return bool(definition.function.owner) or definition.path in self.model.index.included_in_braces

    def _call_value(self, node: Node, name: str, given: Arguments, operands: list[Node]) -> Value | None:
        """Of a lambda, a function's address or an object. None if it is not known to be one."""
        callee, bracket = node.children[0], node.children[-1]
        if callee.type == "field_expression" and given.owner and not self.definitions(name):
            held = given.owner.members.get(name) or UNKNOWN.tagged(*self.object_tags(name))
        elif callee.type not in _NAMES or name in self.frame.variables or name in self.leads.classes:
            held = self.value(callee)
        else:
            return None
        given, results = given._replace(call=self.place(bracket, "operator()")), []
        for closure in sorted(closures(held), key=lambda each: each.node.start_byte):
            results.append(self.call_closure(node, closure, given, operands))

        def call_any(names: list[str]) -> None:
            """Threads that hold different addresses part ways."""
            if names[1:] and held.spread:
                self.branch(unknown(spread=held.spread), lambda: call_any(names[:1]), lambda: call_any(names[1:]))
                return
            for found in filter(None, map(self.definitions, names)):
                results.append(self.follow(node, found, given._replace(call=None), operands))

        call_any(sorted({tag.name for tag in held.tags if isinstance(tag, Carried) and not tag.is_class}))
        results += filter(None, [self.overloaded(bracket, "operator()", [held, *given.values])])
        return unknown(*results) if results[1:] else next(iter(results), None)

    def overloaded(self, operator: Node, title: str, operands: list[Value]) -> Value | None:
        """None unless an operand has such an operator that leads to what is sought, or is a lambda that does."""
        classes = self._classes(*operands) if title in self.leads.names else set()
        is_handed = title != "operator()" and self.holds_lambda(*operands[1:])
        if not (classes or is_handed):
            return None
        found, call = self.definitions(title), self.place(operator, title)
        own = (each for each in found if each.function.owner in classes or (is_handed and each.function.owner))
        if members := [each for each in own if each.function.takes(len(operands) - 1)]:
            return self.follow(operator, members, Arguments(operands[1:], [], operands[0], call), [])
        free = [each for each in found if each.function.owner is None and each.function.takes(len(operands))]
        return self.follow(operator, free, Arguments(operands, [], None, call), []) if free else None

    def construct(self, node: Node, classes: Value, arguments: list[Node]) -> Value:
        """An object stands where its first argument points, as a guard does at its lock."""
        values = [self.value(argument) for argument in arguments]
        made = values[0] if values and values[0].place else unknown(*values)
        own = [tag.name for tag in callables(classes) if isinstance(tag, Carried)]
        for names in (own, sorted(self._classes(classes))):
            constructors = (each for name in names for each in self.definitions(name))
            if found := [each for each in constructors if each.function.takes(len(values))]:
                result = self.follow(node, found, Arguments(values, [], made, self.place(node, None)), arguments)
                return replace(made.tagged(*classes.tags), low=None, high=None, members=result.members)
        members = self.aggregate(own[0], values) if own else {}
        return replace(made.tagged(*classes.tags), members=members or made.members)

    def destroy_later(self, node: Node, value: Value) -> None:
        """With the threads that made it, each of which leaves the scope by some way."""
        threads, guards = self.threads, self.guards

        def destroy() -> None:
            after = self.threads, self.guards
            self.threads, self.guards = threads, guards
            for name in sorted(self._classes(value)):
                for found in filter(None, [self.definitions(f"~{name}")]):
                    self.follow(node, found, Arguments([], [], value), [])
            self.threads, self.guards = after

        self.frame.scopes[-1].destructors.append(destroy)

    def _classes(self, *values: Value) -> set[str]:
        return self.leads.made_of(tag.name for tag in callables(*values) if isinstance(tag, Carried) and tag.is_class)

    def _launch(self, node: Node, kernel: Node, held: Value, shape: list[Value], arguments: list[Value]) -> Value:
        while kernel.type in ("cast_expression", "pointer_expression") or text_of(kernel).startswith("HIP_KERNEL_NAME"):
            kernel = kernel.named_children[-1]
            kernel = kernel.named_children[0] if kernel.type == "argument_list" and kernel.named_children else kernel
        spelled = self._launch_of(node, kernel, shape, arguments)
        if spelled.kernel in self.frame.variables:  # it may hide a kernel of the same name
            spelled.kernel = f"*{spelled.kernel}"
        mentions = sorted(mentions_in(held), key=lambda each: each.order)
        reached = [_through(mention, spelled) for mention in mentions] if len(mentions) <= _MOST_TARGETS else []
        self.trace.events += (reached or [spelled]) if self.threads else ()
        return UNKNOWN

    def mention(self, kernel: Node) -> Value:
        launch = self._launch_of(kernel, kernel, [UNKNOWN] * 3, [])
        mention = self.record(Mention, kernel, launch=launch, order=len(self.trace.events))
        return Value(place=launch.kernel).tagged(Address(launch.kernel, False, mention))

    def _launch_of(self, node: Node, kernel: Node, shape: list[Value], arguments: list[Value]) -> Launch:
        name, template = last_name(kernel)
        return Launch(
            sites=self.sites(node),
            threads=self.threads,
            guards=self.guards,
            kernel=name,
            template_arguments=[self.value(argument) for argument in template.named_children] if template else [],
            grid=dimensions(shape[0]),
            block=dimensions(shape[1]),
            shared_bytes=shape[2],
            arguments=arguments,
            call=self.place(name_node(kernel), name),
        )


def _through(mention: Mention, launch: Launch) -> Launch:
    named = mention.launch
    return replace(
        launch, kernel=named.kernel, template_arguments=named.template_arguments, call=named.call, through=mention
    )
