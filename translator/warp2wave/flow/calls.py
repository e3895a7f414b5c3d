"""Following calls into the project's own functions, and recording all others."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

from warp2wave.flow.builtins import Machine, dimensions
from warp2wave.flow.declarators import escapes, is_member_access, last_name, lent, read_declarator, variable_of
from warp2wave.flow.evaluation import part
from warp2wave.flow.events import Call, Launch, Tag, Trace
from warp2wave.flow.state import Arguments, Depth, Frame, Variable
from warp2wave.flow.statements import StatementWalker
from warp2wave.flow.values import UNKNOWN, Value, constant, either, unknown
from warp2wave.meaning.definitions import Definition, Program
from warp2wave.syntax.bodies import descendants, text_of
from warp2wave.syntax.c_types import is_floating, size_of
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import integer_value

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST_CALL = 6
_MOST_CALLS = 400  # that one walk follows
_SHORT_BODY = 80  # tokens
_SETS = re.compile(r"[-+*/%&|^]?=|<<=|>>=|\+\+|--|[.({]")
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_NEVER_RETURN = ("exit", "abort", "__trap", "__builtin_trap", "__builtin_unreachable")
# The places of the kernel, the grid, the block and the shared bytes among a call's arguments.
_LAUNCHERS = {"hipLaunchKernelGGL": (0, 1, 2, 3)} | {
    f"{prefix}Launch{kind}Kernel": (0, 1, 2, 4) for prefix in ("cuda", "hip") for kind in ("", "Cooperative")
}


def trace_function(
    program: Program, machine: Machine, depth: Depth, definition: Definition, given: Arguments | None
) -> Trace:
    function = definition.function
    frame = Frame(definition.path, program.body(definition.path, function.first, function.last))
    walker = _Walker(program, machine, depth, frame, (1 << machine.thread_count) - 1)
    try:
        walker.enter(frame, given or Arguments([], []))
    except RecursionError:
        return Trace()
    return walker.trace


@dataclass
class _Walker(StatementWalker):
    calls_left: int = _MOST_CALLS

    def global_variable(self, name: str) -> Variable | None:
        if name not in self.globals:
            self.globals[name] = None
            if found := self.program.declaration(name.rpartition("::")[2]) if "<" not in name else None:
                outer, self.frame = self.frame, Frame(*found)
                for node in found[1].root.named_children[:1]:
                    self.walk_declaration(node, is_global=True)
                self.globals[name], self.frame = self.frame.variables.get(name.rpartition("::")[2]), outer
        variable = self.globals[name]
        return replace(variable, value=self.in_owner(variable.value)) if variable and variable.is_member else variable

    def construct(self, declaration: "Node", declarator: "Node") -> None:
        """A guard takes its lock in its constructor."""
        name = last_name(part(declaration, "type") or declaration)[0]
        listed = part(declarator, "value") or part(declarator, "parameters")
        if self.machine.thread_count > 1 and name in self.depth.followed and listed and "list" in listed.type:
            named = ((each, self.variable(text_of(each))) for each in listed.named_children)
            values = [variable.value if variable else self.value(each) for each, variable in named]
            self._follow(declaration, name, Arguments(values, [], owner=values[0] if values else None))

    def _owner(self, callee: "Node") -> Value | None:
        if callee.type != "field_expression":
            return self.frame.owner
        whole = callee.named_children[0]
        if text_of(whole) == "this" or "(" in text_of(whole):
            return self.frame.owner
        variable = self.frame.variables.get(text_of(whole))
        return variable.value if variable else self.address(whole) if is_member_access(callee) else self.value(whole)

    def call(self, node: "Node") -> Value:
        callee, listed = node.children[0], part(node, "arguments")
        name, template = last_name(callee)
        operands = listed.named_children if listed else []
        values = [self.value(each) for each in operands]
        if len(values) == 1 and (name in _CASTS or size_of(name)):
            return self.converted(node, values[0], text_of(template).strip("<> ") or name)
        of_template = [self.value(each) for each in template.named_children] if template else []
        if chevrons := next((each for each in node.children if each.type == "kernel_call_syntax"), None):
            parts = chevrons.named_children
            shape = [*map(self.shape, parts[:2]), *map(self.value, parts[2:]), constant(0), constant(0)]
            return self._launch(node, callee, shape, values)
        if name in _LAUNCHERS and len(values) > _LAUNCHERS[name][-1]:
            rest = values[5:] if name == "hipLaunchKernelGGL" else []
            return self._launch(node, operands[0], [values[at] for at in _LAUNCHERS[name][1:]], rest)
        result = self._follow(node, name, Arguments(values, of_template, list(operands), self._owner(callee)))
        if result and self.depth.is_strict and callee.type == "field_expression":
            result = unknown(*values)  # the method of that name may be another class's
        result = result or self._record_call(node, name, values, of_template)
        if any(map(variable_of, operands)) and self.program.takes_reference(name):
            for variable in filter(None, map(variable_of, operands)):
                self.change(variable, unknown(*values))
        return result

    def _record_call(self, node: "Node", name: str, values: list[Value], of_template: list[Value]) -> Value:
        callee = node.children[0]
        if is_method := callee.type == "field_expression":
            owner = callee.named_children[0]
            variable = self.frame.variables.get(text_of(owner))
            values = [self.address(owner) if is_member_access(callee) and not variable else self.value(owner), *values]
        call = self.record(Call, node, name=name, arguments=values, is_method=is_method)
        if name in _NEVER_RETURN:
            self.threads = 0
        if "DeviceGetAttribute" in name and len(values) > 1 and values[1].constant is not None:
            target = next(each for each in descendants(node.children[-1]) if each.type == "identifier")
            self.change(text_of(target), values[1])
        return self.machine.result(call, of_template)

    def _launch(self, node: "Node", kernel: "Node", shape: list[Value], arguments: list[Value]) -> Value:
        while kernel.type in ("cast_expression", "pointer_expression") or text_of(kernel).startswith("HIP_KERNEL_NAME"):
            kernel = kernel.named_children[-1]
            kernel = kernel.named_children[0] if kernel.type == "argument_list" and kernel.named_children else kernel
        name, template = last_name(kernel)
        self.record(
            Launch,
            node,
            kernel=name,
            template_arguments=[self.value(each) for each in template.named_children] if template else [],
            grid=dimensions(shape[0]),
            block=dimensions(shape[1]),
            shared_bytes=shape[2],
            arguments=arguments,
        )
        return UNKNOWN

    def _follow(self, node: "Node", name: str, given: Arguments) -> Value | None:
        """None unless the project defines the function."""
        candidates = self.program.definitions(name) if name.isidentifier() and "std ::" not in text_of(node)[:8] else []
        if candidates and name not in self.depth.followed and not self._is_cheap(node, candidates[0].function):
            return unknown(*given.values)
        frames = [Frame(e.path, self.program.body(e.path, e.function.first, e.function.last)) for e in candidates[:8]]
        frames = [each for each in frames if _takes(each, len(given.values))]
        sites = self.sites(node)
        if not frames or name.startswith(("__shfl", "__syncwarp", "__ballot")):
            return None
        if len(sites) > _DEEPEST_CALL or not self.calls_left or sites[-1] in sites[:-1]:
            return unknown(*given.values)
        self.calls_left -= 1
        result = self.enter(replace(frames[0], callers=sites), given)
        # Of several overloads the first stands for what they do, but not for what they give.
        return result if len(frames) == 1 else unknown(result, *given.values)

    def _is_cheap(self, call: "Node", function: Function) -> bool:
        """A short function may work out a size on the host, or set a flag on the device."""
        is_unused = call.parent is not None and call.parent.type == "expression_statement"
        is_on_host = self.machine.thread_count == 1
        return function.last.index - function.body.index < _SHORT_BODY and not (is_on_host and is_unused)

    def enter(self, frame: Frame, given: Arguments) -> Value:
        definition = frame.body.function
        if definition is None:
            return unknown(*given.values)
        code = part(definition, "body") or definition
        frame.escaped = frozenset(escapes(code, self.program.takes_reference))
        if self.depth.is_strict:
            frame.doubtful = frozenset(each.text for each in frame.body.undecided if _SETS.fullmatch(each.next.text))
            frame.escaped |= frame.doubtful | set(lent(code))
        if given.owner and given.owner.place and given.owner.stride:
            frame.owner = replace(given.owner, members={})
        is_pointer = read_declarator(part(definition, "declarator")).is_pointer
        frame.result_size = (
            None
            if is_pointer or "bool" in text_of(part(definition, "type"))
            else size_of(text_of(part(definition, "type")))
        )
        self._bind(frame, definition, given)
        outer, threads, guards = self.frame, self.threads, self.guards
        self.frame = frame
        self.walk(code)
        self.frame, self.threads, self.guards = outer, threads, guards
        if self.depth.is_strict and (frame.body.undecided or "virtual" in text_of(definition).partition("(")[0]):
            return unknown(*given.values)
        if len(frame.results) > 1:  # which one is returned depends on the arguments
            choice = unknown(*given.values)
            return reduce(lambda one, other: either(one, other, replace(choice, tags=frozenset())), frame.results)
        return frame.results[0] if frame.results else UNKNOWN

    def _bind(self, frame: Frame, definition: "Node", given: Arguments) -> None:
        template = part(definition.parent, "parameters") if definition.parent else None
        for at, parameter in enumerate(template.named_children if template else ()):
            declarator = read_declarator(part(parameter, "declarator") or part(parameter, "name") or parameter)
            is_deduced = text_of(declarator.name) in text_of(part(definition, "declarator")).split()
            default = UNKNOWN if is_deduced else _default(frame, parameter)
            value = given.of_template[at] if at < len(given.of_template) else default
            frame.variables[text_of(declarator.name)] = Variable(value, is_constant=True)
        for at, parameter in enumerate(_parameters(definition)):
            declarator, spelling = read_declarator(part(parameter, "declarator")), text_of(part(parameter, "type"))
            name, size = text_of(declarator.name), size_of(spelling)
            value = given.values[at] if at < len(given.values) else _default(frame, parameter)
            tags = [Tag.VOLATILE] * ("volatile" in text_of(parameter).split())
            if declarator.is_reference and given.addresses and at < len(given.addresses) and value.place:
                variable = Variable(self.address(given.addresses[at]).tagged(*tags), True, size=size)
            elif declarator.is_pointer or declarator.extents:
                variable = Variable(replace(value.tagged(*tags), place=value.place or name), size=size)
            else:
                is_lost = name in frame.escaped or is_floating(spelling)
                if given.addresses and at < len(given.addresses):
                    value = self.converted(given.addresses[at], value, spelling)
                variable = Variable(unknown(value) if is_lost else value, size=size, is_floating=is_floating(spelling))
            frame.variables[name] = variable


def _default(frame: Frame, parameter: "Node") -> Value:
    """Of a parameter that a call leaves out, if it is a literal."""
    text = text_of(part(parameter, "default_value"))
    number = integer_value(text) if frame.callers and text[:1].isdigit() else None
    return UNKNOWN if number is None else constant(number)


def _parameters(definition: "Node") -> "list[Node]":
    declarator = part(definition, "declarator") or definition
    listed = next((each for each in descendants(declarator) if each.type == "parameter_list"), None)
    return [each for each in (listed.named_children if listed else ()) if text_of(each) != "void"]


def _takes(frame: Frame, count: int) -> bool:
    parameters = _parameters(frame.body.function) if frame.body.function else []
    return sum(each.type == "parameter_declaration" for each in parameters) <= count <= len(parameters)
