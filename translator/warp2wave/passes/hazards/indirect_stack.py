"""A kernel that calls through a pointer or a virtual function reserves the stack that those functions need.

nvcc sizes the stack for every function that such a call may reach. clang counts none of them, and the thread gets 1 KiB
in all. So the kernel starts with `w2w::reserve_stack`, which adds to what the compiler counts and does nothing else.
"""

from collections.abc import Iterator
from functools import cache

from warp2wave.core.edits import replace
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.core.targets import gpu_targets
from warp2wave.engine.unit import Unit
from warp2wave.meaning.call_graph import call_graph_of
from warp2wave.meaning.frames import Storage, frames_in
from warp2wave.meaning.visible import Definition

TRIGGERS = ("__global__",)
_DEFAULT = 1024  # ROCm's, which stays on top for saved registers and small variables
_HARMLESS = 256
_UNKNOWN = 4096  # allowed for an array whose size is not known


def check(unit: Unit) -> Iterator[Change | Problem]:
    stack, graph = _Stack(unit), call_graph_of(unit)
    kernels = [each for each in unit.file.blocks.functions if unit.is_kernel(each) and unit.is_translated(each.name)]
    for kernel in kernels if unit.is_cuda and graph.targets else ():
        own = Definition(unit.path, kernel)
        reached = graph.reached(own)
        if "reserve_stack" in kernel.body.run.texts[kernel.body.index : kernel.last.index]:
            continue
        if not any(map(graph.calls_indirectly, reached)) or (total := stack.depth(own)) <= _HARMLESS:
            continue
        room = gpu_targets()[unit.tables.arch]["stack"] - stack.size(own) - _DEFAULT
        call = f"w2w::reserve_stack<{min(total - stack.size(own) + _DEFAULT, room) // 16 * 16 + 16}>();"
        edit = replace(kernel.body, f"{{ {unit.on_amd(call)}")
        yield Change(kernel.body, [edit], "warp2wave/stack.h", also_includes=unit.on_amd_headers)
        if vague := next((v.name.text for f in reached - {own} for v in stack.variables(f) if not v.is_known), None):
            message = f"`{vague}` may lie behind an indirect call, and its size is taken to be {_UNKNOWN:,} bytes"
            yield warning(kernel.name, message, "if it is larger, raise `cudaLimitStackSize`")


class _Stack:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._depths = unit, dict[Definition, int]()
        self.variables = cache(self._find_variables)

    def _find_variables(self, definition: Definition) -> list[Storage]:
        frames = frames_in(self._unit.of_file(definition.path))
        found = frames.variables(definition.function)
        return [each._replace(size=max(each.size, frames.by_arguments(each.name))) for each in found]

    def size(self, definition: Definition) -> int:
        """Scalars stay in registers."""
        return sum(each.size * (each.size > 16) if each.is_known else _UNKNOWN for each in self.variables(definition))

    def depth(self, definition: Definition) -> int:
        """Calls that are inlined may lie side by side, so all are added. Recursion is the program's to allow for."""
        if definition not in self._depths:
            self._depths[definition] = 0
            below = sum(max(map(self.depth, group)) for group in call_graph_of(self._unit).callees(definition))
            self._depths[definition] = self.size(definition) + below
        return self._depths[definition]
