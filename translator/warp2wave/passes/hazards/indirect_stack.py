"""A kernel that calls through a pointer or a virtual function reserves the stack that those functions need.

nvcc sizes the stack for every function that such a call may reach. clang counts none of them, and the thread gets 1 KiB
in all. So the kernel starts with `w2w::reserve_stack`, which adds to what the compiler counts and does nothing else.
"""

from collections.abc import Iterator
from functools import cache

from warp2wave.core.edits import replace
from warp2wave.core.graphs import reachable
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.core.targets import gpu_targets
from warp2wave.engine.unit import Unit
from warp2wave.meaning.frames import Storage, frames_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import DEVICE_QUALIFIERS
from warp2wave.meaning.visible import Definition
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import after_template_arguments, enclosing, last_before, statement_start
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.marks import FUNCTION_POINTER
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import SPECIFIER_MARK
from warp2wave.syntax.variables import declared_type

TRIGGERS = ("__global__",)
_DEFAULT = 1024  # ROCm's, which stays on top for saved registers and small variables
_HARMLESS = 256
_UNKNOWN = 4096  # allowed for an array whose size is not known
_BEFORE_VALUE, _AFTER_VALUE = frozenset({*"=,{()&?:", "return"}), frozenset(";,}):")
_VIRTUAL = ("virtual", "override")


def check(unit: Unit) -> Iterator[Change | Problem]:
    stack = _Stack(unit)
    kernels = [each for each in unit.file.blocks.functions if unit.is_kernel(each) and unit.is_translated(each.name)]
    for kernel in kernels if unit.is_cuda and stack.targets else ():
        own = Definition(unit.path, kernel)
        reached = stack.reached(own)
        if "reserve_stack" in unit.words_of(kernel.body.run[kernel.body.index : kernel.body.index + 7]):
            continue
        if not any(map(stack.calls_indirectly, reached)) or (total := stack.depth(own)) <= _HARMLESS:
            continue
        room = gpu_targets()[unit.tables.arch]["stack"] - stack.size(own) - _DEFAULT
        call = f"w2w::reserve_stack<{min(total - stack.size(own) + _DEFAULT, room) // 16 * 16 + 16}>();"
        edit = replace(kernel.body, f"{{ {unit.on_amd(call)}")
        yield Change(kernel.body, [edit], "warp2wave/stack.h", also_includes=[PORTABLE] * unit.is_portable)
        if vague := next((v.name.text for f in reached - {own} for v in stack.variables(f) if not v.is_known), None):
            message = f"`{vague}` may lie behind an indirect call, and its size is taken to be {_UNKNOWN:,} bytes"
            yield warning(kernel.name, message, "if it is larger, raise `cudaLimitStackSize`")


class _Stack:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._depths = unit, dict[Definition, int]()
        self._qualifiers = unit.project.standing_for(DEVICE_QUALIFIERS)
        self._virtual, self._pointed = set[str](), set(self._addressed(unit))
        for path in unit.visible.paths:
            outline = unit.index.outlines[path]
            is_indirect = FUNCTION_POINTER in outline.other_names or not outline.names.isdisjoint(_VIRTUAL)
            if is_indirect and not self._qualifiers.isdisjoint(outline.names):
                model = unit.of_file(path)
                self._virtual.update(_virtual_names(model))
                self._pointed.update(self._addressed(model))
        self.targets = self._virtual | self._pointed
        self.variables, self._callees = cache(self._find_variables), cache(self._find_callees)

    def _is_device_name(self, name: str) -> bool:
        specifiers = self._unit.visible.users_of(SPECIFIER_MARK + name)
        return not self._qualifiers.isdisjoint(specifiers)

    def _addressed(self, model: Model) -> Iterator[str]:
        """The device functions that are named and not called."""
        for name, uses in model.file.names.items():
            if any(map(_is_value, uses)) and self._is_device_name(name) and not any(map(_is_variable, uses)):
                is_kernel = "__global__" in self._unit.visible.users_of(SPECIFIER_MARK + name)
                yield from [name] * (not is_kernel and not self._unit.visible.names_type(name))

    def _definitions(self, name: str) -> list[Definition]:
        is_followed = self._is_device_name(name) and not self._unit.visible.is_common(name)
        found = self._unit.visible.definitions(name) if is_followed else []
        return [each for each in found if not self._unit.is_kernel(each.function)]

    def _find_variables(self, definition: Definition) -> list[Storage]:
        frames = frames_in(self._unit.of_file(definition.path))
        found = frames.variables(definition.function)
        return [each._replace(size=max(each.size, frames.by_arguments(each.name))) for each in found]

    def size(self, definition: Definition) -> int:
        """Scalars stay in registers."""
        return sum(each.size * (each.size > 16) if each.is_known else _UNKNOWN for each in self.variables(definition))

    def _find_callees(self, definition: Definition) -> list[list[Definition]]:
        """The candidates of each call."""
        function = definition.function
        names = self._unit.words_of(function.parameters.until(function.last))
        pointed = [each for name in sorted({*self.targets, "operator()"}) for each in self._definitions(name)]
        named = [self._definitions(name) for name in sorted(names)]
        return [each for each in (*named, pointed * self._calls_pointer(definition)) if each]

    def reached(self, start: Definition) -> set[Definition]:
        return reachable([start], lambda each: (callee for group in self._callees(each) for callee in group))

    def depth(self, definition: Definition) -> int:
        """Calls that are inlined may lie side by side, so all are added. Recursion is the program's to allow for."""
        if definition not in self._depths:
            self._depths[definition] = 0
            below = sum(max(map(self.depth, group)) for group in self._callees(definition))
            self._depths[definition] = self.size(definition) + below
        return self._depths[definition]

    def calls_indirectly(self, definition: Definition) -> bool:
        function = definition.function
        names = self._unit.words_of(function.body.until(function.last))
        return not self._virtual.isdisjoint(names) or self._calls_pointer(definition)

    def _calls_pointer(self, definition: Definition) -> bool:
        """Or a functor, which may do the same."""
        model, function = self._unit.of_file(definition.path), definition.function
        openers = model.file.between("(", function.body, function.last)
        return any(_may_be_pointer(model, opener.previous) for opener in openers)


def _may_be_pointer(model: Model, callee: Token) -> bool:
    if callee.text == "]":
        return not lambda_body(enclosing(callee))
    if callee.text == ")":  # and not a cast
        return callee.previous.text != "*" and not size_of(callee.previous.text)
    if declarator := model.variables.declarator(callee):
        return declarator is not callee and not lambda_body(declarator.next.next)
    is_followed = callee.is_name and not model.visible.is_common(callee.text)
    uses = model.visible.outside_bodies(callee.text) if is_followed else []
    function = model.file.function_of(callee)
    uses = uses + (model.file.between(callee.text, function.parameters, callee) if function and is_followed else [])
    return any(_is_variable(each) or (each.previous.previous.text, each.previous.text) == ("(", "*") for each in uses)


def _is_value(name: Token) -> bool:
    before = name.previous.previous.previous if name.previous.text == "::" else name.previous
    return before.text in _BEFORE_VALUE and after_template_arguments(name).text in _AFTER_VALUE


def _is_variable(name: Token) -> bool:
    return name.next.text in ";,)=[" and declared_type(name) is not None


def _virtual_names(model: Model) -> Iterator[str]:
    for word in model.tokens(*_VIRTUAL):
        first = statement_start(word)
        name = last_before(first, frozenset("("))
        if model.marks_device_code(first.through(name)):
            yield name.text
