"""The traces of a file's host code, and of its kernels as they are launched."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from math import prod
from typing import Any

from warp2wave.core.targets import gpu_targets
from warp2wave.flow.builtins import Machine
from warp2wave.flow.events import Launch, Trace
from warp2wave.flow.state import Arguments, Depth
from warp2wave.flow.values import UNKNOWN, WARP_SIZE, Value, constant
from warp2wave.meaning.definitions import Definition, Program
from warp2wave.meaning.model import Model
from warp2wave.meaning.reach import Reach
from warp2wave.syntax.functions import Function

_MOST_THREADS = 1024
# The words that make a function worth following, besides those that a rule asks for.
_OF_THREADS = ("threadIdx", "warpSize", "thread_rank", "__lane_id", "atomicExch", "volatile")
_MOST_SHAPES = 3  # of one kernel


@dataclass(frozen=True)
class KernelRun:
    function: Function
    trace: Trace
    machine: Machine
    depth: Depth
    launch: Launch | None  # None where the block's shape is assumed


def traces_of(model: Model) -> "Traces":
    def first() -> Traces:
        target = gpu_targets()[model.project.tree.settings.arch]
        machine = Machine(warp_size=target["wavefront"] if model.is_written_for_hip else WARP_SIZE)
        program = Program(model.project, model.path, model.file)
        return Traces(model, program, Reach(program), machine)

    return model.remember(Traces, first)


@dataclass
class Traces:
    model: Model
    program: Program
    reach: Reach
    machine: Machine
    host_arguments: Arguments | None = None
    _hosts: dict[tuple[Function, frozenset[str]], Trace] = field(default_factory=dict)
    _runs: dict[tuple[Function, Launch | None, Depth], KernelRun] = field(default_factory=dict)

    @property
    def target(self) -> dict[str, Any]:
        return gpu_targets()[self.model.project.tree.settings.arch]

    def with_processors(self, count: int) -> "Traces":
        """On a GPU with that many. Each function's own parameters are 1, so that its sizes can be worked out."""
        properties = {"multiProcessorCount": count, "maxThreadsPerMultiProcessor": 2048}
        machine = replace(self.machine, properties=properties)
        return Traces(self.model, self.program, self.reach, machine, Arguments([constant(1)] * 64, []))

    def kernels(self, names: tuple[str, ...], also: tuple[str, ...] = (), least: int = 1) -> Iterator[KernelRun]:
        """Of those that can reach the names in `least` places, and one of `also`, each in a block of a usual shape."""
        return (self.usual_run(each, names) for each in self.reaching_kernels(names, also, least))

    def reaching_kernels(self, names: tuple[str, ...], also: tuple[str, ...], least: int) -> Iterator[Function]:
        has_kernels = not self.model.index.outlines[self.model.path].names.isdisjoint(self._kernel_marks())
        for function in filter(self.model.is_kernel, self.reach.functions(names, least) if has_kernels else ()):
            if not also or function in self.reach.functions(also):
                yield function

    def usual_run(self, kernel: Function, names: tuple[str, ...]) -> KernelRun:
        followed = frozenset(self.reach.users(names) | self.reach.users(_OF_THREADS))
        return self._run(kernel, None, Depth(followed, asks_libclang=False))

    def launches(self, kernel: Function) -> list[Launch]:
        name = kernel.name.text
        return [each for trace in self.hosts(name) for each in trace.of(Launch) if each.kernel == name]

    def _launches_anywhere(self, kernel: Function) -> list[Launch]:
        """A header's kernel is often launched by the file that includes it."""
        project, index = self.model.project, self.model.index
        roots = (each for each in index.roots(self.model.path) if kernel.name.text in index.outlines[each].names)
        others = (traces_of(Model(project, each, project.read(each))) for each in roots if each != self.model.path)
        return next(filter(None, (each.launches(kernel) for each in chain([self], others))), [])

    def as_launched(self, run: KernelRun) -> list[KernelRun]:
        """The same kernel with each shape that the file gives it, and with libclang's help. That costs far more."""
        by_shape = {_shape(each): each for each in reversed(self._launches_anywhere(run.function))}
        launches: list[Launch | None] = [*islice(by_shape.values(), _MOST_SHAPES)]
        return [self._run(run.function, each, replace(run.depth, asks_libclang=True)) for each in launches or [None]]

    def launched(self, launch: Launch) -> list[KernelRun]:
        """The run of its kernel, if this file defines it."""
        found = [each for each in self.program.definitions(launch.kernel) if each.path == self.model.path]
        return [self._run(each.function, launch, Depth(frozenset(), asks_libclang=True)) for each in found[:1]]

    def hosts(self, *names: str) -> Iterator[Trace]:
        """Of the host functions that can reach one of the names, from their outermost callers where those get there."""
        model, followed = self.model, frozenset(self.reach.users(names))
        functions = [each for each in self.reach.functions(names) if not model.is_device_function(each)]
        if self.host_arguments:
            functions = [each for each in functions if not self.reach.words[each].keys().isdisjoint(names)]
        called = {name for each in functions for name in self.reach.words[each].keys() - {each.name.text}}
        entered = set[Function | None]()
        for function in sorted(functions, key=lambda each: each.name.text in called):
            if function not in entered or self.host_arguments:
                if (function, followed) not in self._hosts:
                    depth = Depth(followed, asks_libclang=True)
                    self._hosts[function, followed] = self._trace(function, self.machine, depth, self.host_arguments)
                trace = self._hosts[function, followed]
                sites = {site for event in trace.events for site in event.sites}
                entered |= {model.file.function_at(site.token.start) for site in sites if site.path == model.path}
                yield trace

    def _kernel_marks(self) -> set[str]:
        return {"__global__", *self.reach.users(("__global__",))}

    def _trace(self, function: Function, machine: Machine, depth: Depth, given: Arguments | None) -> Trace:
        from warp2wave.flow.calls import trace_function  # most files need no walk

        return trace_function(self.program, machine, depth, Definition(self.model.path, function), given)

    def _run(self, function: Function, launch: Launch | None, depth: Depth) -> KernelRun:
        if (key := (function, launch, depth)) not in self._runs:
            shape = _shape(launch) if launch else None
            machine = replace(self.machine, block=shape or self._usual_block(function))
            given = None
            if launch:
                machine = replace(machine, grid=launch.grid)
                given = Arguments([_for_kernel(each) for each in launch.arguments], launch.template_arguments)
            trace = self._trace(function, machine, depth, given)
            self._runs[key] = KernelRun(function, trace, machine, depth, launch if shape else None)
        return self._runs[key]

    def _usual_block(self, function: Function) -> tuple[int, ...]:
        uses = self.model.file.names.get("threadIdx", ())
        axes = {each.next.next.text for each in uses if function.body.start < each.start < function.last.start}
        return (32, 8, 1) if "y" in axes else (256, 1, 1)


def _shape(launch: Launch) -> tuple[int, ...] | None:
    shape = tuple(each.constant or 0 for each in launch.block)
    return shape if min(shape) > 0 and prod(shape) <= _MOST_THREADS else None


def _for_kernel(argument: Value) -> Value:
    """Only the constants mean anything there."""
    return argument if argument.constant is not None else UNKNOWN
