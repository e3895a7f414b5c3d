"""The traces of a file's host code, and of its kernels as they are launched."""

import re
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import NamedTuple, TypeVar

from warp2wave.core.graphs import reachable
from warp2wave.core.targets import Target, gpu_targets
from warp2wave.flow.builtins import Machine
from warp2wave.flow.events import Call, Callee, Gap, Launch, Mention, Tag, Trace
from warp2wave.flow.focus import Arguments, Focus
from warp2wave.flow.state import mentions_in
from warp2wave.flow.values import UNKNOWN, WARP_SIZE, Value, constant
from warp2wave.meaning.device_launches import device_launches
from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.reach import BY_NAME_ALONE
from warp2wave.meaning.tree.linking import foreign_launchers, offered_by_prototypes
from warp2wave.meaning.tree.project import DEVICE_QUALIFIERS
from warp2wave.meaning.views import defined_by_includer
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.functions import Function
from warp2wave.syntax.templates import is_address
from warp2wave.syntax.usage import SPECIFIER_MARK

Found = TypeVar("Found")
Screen = Callable[[Model, Function, frozenset[str]], bool]
_MOST_THREADS = 1024
_OF_THREADS = frozenset(
    {"threadIdx", "warpSize", "thread_rank", "__lane_id", BY_NAME_ALONE}
)  # what leads here is worth following
_CONFIGURES = re.compile("(?:cuda|hip|w2w)(?:Func|Occupancy)")
_LONGEST_GETTER = 60  # tokens
_MOST_INSTANCES = 12  # of one kernel


class KernelRun(NamedTuple):
    function: Function
    trace: Trace
    machine: Machine
    focus: Focus
    launch: Launch | None  # None where the block's shape is assumed

    @property
    def has_assumed_rows(self) -> bool:
        """Whether it is a guess which threads share a wavefront."""
        return self.launch is None and self.machine.block[1] > 1


def traces_of(model: Model) -> "Traces":
    target = gpu_targets()[model.project.tree.settings.arch]
    width = target["wavefront"] if model.is_written_for_hip else WARP_SIZE
    assumed = model.project.assumptions
    if assumed.reports_shared_limit and model.is_cuda:
        block, processor = constant(assumed.most_shared_bytes), constant(assumed.processor_shared_bytes)
    else:
        block = processor = constant(target["block_lds"], Tag.SHARED_LIMIT)
    limits = {"sharedMemPerBlockOptin": block, "sharedMemPerMultiprocessor": processor}
    return model.remember(Traces, lambda: Traces(model, target, Machine(warp_size=width, properties=limits)))


@dataclass
class Traces:
    model: Model
    target: Target
    machine: Machine
    host_arguments: Arguments | None = None
    _hosts: dict[tuple[Function, Focus], Trace] = field(default_factory=dict)
    _runs: dict[tuple[Function, Launch | None, Focus], KernelRun] = field(default_factory=dict)

    def with_processors(self, count: int) -> "Traces":
        """On a GPU with that many. Each function's own parameters are 1, so that its sizes can be worked out."""
        properties = {
            **self.machine.properties,
            "multiProcessorCount": constant(count, Tag.PROCESSOR_COUNT),
            "maxThreadsPerMultiProcessor": constant(2048),
        }
        return Traces(
            self.model, self.target, replace(self.machine, properties=properties), Arguments([constant(1)] * 64, [])
        )

    def search(
        self, kernels: Iterable[Function], focus: Focus, find: Callable[[KernelRun], Iterable[Found]]
    ) -> Iterator[tuple[KernelRun, Found]]:
        """What `find` finds in the kernels as they are launched. A cheap walk first tells whether there can be any."""
        for usual in self.usual_runs(kernels, focus):
            if self.may_differ(usual) or any(True for _ in find(usual)):
                yield from ((run, found) for run in self.as_launched(usual) for found in find(run))

    def kernels(self, words: frozenset[str], screen: Screen = lambda *_: True) -> list[Function]:
        """Those that can reach the words, or that the host hands something which can."""
        makers = self.model.project.standing_for(KERNEL)
        headed = [each for each in self.model.file.blocks.functions if each.name.text in makers]
        if not (self.all_kernels or self.defined_by_macros or headed):
            return []
        reaching, handed = set(self.model.near_reach.functions(words)), self._handed(words)
        if self.model.is_other_view:  # the first has seen the rest
            given = defined_by_includer(self.model) & self.model.near_reach.leading_to(words).names
            reaching &= set(self.model.near_reach.functions(given) if given else ())
        found = [k for k in self.all_kernels if k in handed or (k in reaching and screen(self.model, k, words))]
        found += (each for each in headed if each in reaching)
        return found + [
            each for each in self.defined_by_macros if each.title in self.model.near_reach.leading_to(words).names
        ]

    @cached_property
    def defined_by_macros(self) -> list[Function]:
        """Each use of a macro that defines a kernel or a device function. No call leads there."""
        file, found = self.model.file, []
        for use in file.occurrences(
            self.model.index.macros.keys() & self.model.index.outlines[self.model.path].outer_names
        ):
            is_outside = use.run is file.code and not file.function_at(use.start) and not file.arm(use).is_dead
            if is_outside and use.next.text == "(" and (last := closing(use.next)):
                words = self.model.words_of([use])
                if "{" in words and not words.isdisjoint(DEVICE_QUALIFIERS):
                    found.append(Function(use, use, use.next, use.next, last, True))
        return found

    @cached_property
    def all_kernels(self) -> list[Function]:
        functions = self.model.file.blocks.functions
        return [each for each in functions if self.model.is_kernel(each) and not self.model.file.arm(each.name).is_dead]

    def may_differ(self, usual: KernelRun) -> bool:
        """Whether a launch may lead to code that the usual run did not get to."""
        has_other_shape = usual.trace.depends_on_shape and self.shapes(usual) - {None, usual.machine.block}
        return bool(has_other_shape) or self._is_handed(usual)

    def _is_handed(self, run: KernelRun) -> bool:
        return run.function in self._handed(run.focus.words)

    def _handed(self, words: frozenset[str]) -> set[Function]:
        """The templates whose launchers spell a lambda or a class that may lead to the words."""

        def find() -> set[Function]:
            model = self.model
            templates = [each for each in self.all_kernels if any(t.text == "template" for t in each.specifiers)]
            names, classes = model.near_reach.leading_to(words) if templates else ((), ())

            def users(word: str) -> list[str]:
                return model.visible.users_of(word, is_near=True)

            def launchers(name: str) -> list[str]:
                """A launcher that is a template or a macro hands on what it is given."""
                return users(name) if name in model.index.macros or "template" in users(SPECIFIER_MARK + name) else []

            givers = {user for word in classes for user in users(word)}
            givers |= model.visible.lambda_holders.intersection(names) if names else set()
            return {each for each in templates if givers and givers & reachable([each.name.text], launchers)}

        return self.model.remember((__name__, words), find)

    def usual_runs(self, kernels: Iterable[Function], focus: Focus) -> Iterator[KernelRun]:
        """In a block of a usual shape and without libclang, once for each choice of `#if` arms that matters."""
        for kernel in kernels:
            helpers = self.model.near_reach.leading_to(_OF_THREADS).names
            cheap = focus._replace(helpers=helpers, asks_libclang=False)
            choices = self._run(kernel, None, cheap).trace.choices
            for run in (self._run(kernel, None, cheap._replace(choice=choice)) for choice in sorted({0, *choices})):
                if any(run.trace.of(Gap)):
                    self.as_launched(run)
                yield run

    def launches(self, kernel: Function) -> list[Launch]:
        name = kernel.name.text
        return [launch for trace in self.hosts(name) for launch in trace.of(Launch) if launch.kernel == name]

    def as_launched(self, run: KernelRun) -> list[KernelRun]:
        """The same kernel in each instance and shape that its launches give, with libclang's help."""
        instances = {_instance(launch): (host, launch) for host, launch in reversed(self.launchers(run))}
        distinct: list[tuple[Traces, Launch | None]] = [*instances.values()]
        # A walk with no constants holds for all the rest, and for the launches from the device.
        is_child = run.function.name.text in device_launches(self.model).children
        if not 0 < len(distinct) <= _MOST_INSTANCES or is_child or self._is_tabled(run.function):
            distinct = [*distinct[:_MOST_INSTANCES], (self, None)]
        focus = run.focus._replace(asks_libclang=True)
        runs = [host._run(run.function, launch, focus, self.model.path) for host, launch in distinct]
        for each in runs:
            self._report_gaps(each.trace)
        return runs

    def shapes(self, run: KernelRun) -> set[tuple[int, ...] | None]:
        """Of the blocks that the kernel is launched with. None stands for any."""
        shapes = {_shape(launch) for _, launch in self.launchers(run)}
        return shapes if shapes and not self._is_tabled(run.function) else {*shapes, None}

    def _is_tabled(self, kernel: Function) -> bool:
        """Whether its address is taken where a walk may lose it: outside any function, or in another unit."""
        name = kernel.name.text
        foreign = (use for each in self._foreign_launchers(kernel) for use in each.file.occurrences([name]))
        return any(map(is_address, (*self.model.visible.outside_bodies(name), *foreign)))

    def _foreign_launchers(self, kernel: Function) -> Iterator[Model]:
        model = self.model
        return map(model.of_file, foreign_launchers(model.project, model.path).get(kernel.name.text, ()))

    def launchers(self, run: KernelRun) -> "list[tuple[Traces, Launch]]":
        """A header's kernel is often launched by the files that include it, whose instances libclang then knows."""
        model, words = self.model, run.focus.words if self._is_handed(run) else ()
        includers = [model.includer] if model.is_other_view else model.index.roots(model.path)
        roots = dict.fromkeys(model.index.naming(includers, run.function.name.text))
        if words:  # it may be handed on through launchers in headers
            roots[model.includer] = None
        hosts = [self, *(traces_of(model.of_file(path)) for path in roots if path != model.path)]
        found = [(host, each) for host in hosts for each in host._launches_and_mentions(run.function, *words)]
        # Another translation unit gives a shape and arguments, but cannot see what the kernel calls.
        for other in self._foreign_launchers(run.function):
            found += ((self, each) for each in traces_of(other)._launches_and_mentions(run.function))
        return found

    def _launches_and_mentions(self, kernel: Function, *words: str) -> list[Launch]:
        """An address that gets away may be launched with any shape."""
        traces, name = list(self.hosts(kernel.name.text, *words, objects=bool(words))), kernel.name.text
        launches = [each for trace in traces for each in trace.of(Launch) if each.kernel == name]
        instances = set(map(_template_arguments, launches))
        lost = (each.launch for trace in traces for each in _lost(trace, instances))
        return launches + [each for each in lost if each.kernel == name]

    def launched(self, launch: Launch, focus: Focus) -> list[KernelRun]:
        """The run of its kernel, if that is in view."""
        found = self.model.visible.definitions(launch.kernel)
        return [self._run(function, launch, focus, path) for path, function in found[:1]]

    def hosts(self, *names: str, among: Container[Function] | None = None, objects: bool = False) -> Iterator[Trace]:
        """Of the host functions that can reach one of the names, from their outermost callers where those get there."""
        model, words = self.model, frozenset(names) | ({BY_NAME_ALONE} if not objects else set())
        focus = Focus(words, is_sliced=True, results=words if self.host_arguments else frozenset())
        has_hosts = not all(map(model.is_device_function, model.file.blocks.functions)) and model.visible.mentions(
            *names
        )
        functions = [
            each
            for each in (model.near_reach.functions(words) if has_hosts else ())
            if not model.is_device_function(each)
        ]
        functions = functions if among is None else [each for each in functions if each in among]
        if self.host_arguments:
            getters = (each.title for each in functions if each.last.index - each.body.index < _LONGEST_GETTER)
            near = {*names, *getters}
            functions = [f for f in functions if any(model.file.between(name, f.body, f.last) for name in near)]
        users, titles = model.index.outlines[model.path].users, {each.title for each in functions}
        offered = offered_by_prototypes(model.project, model.path) if functions[1:] else frozenset()
        entered = set[Function | None]()
        for function in sorted(
            functions,
            key=lambda each: any(user != each.title and user in titles for user in users.get(each.name.text, ())),
        ):
            if function not in entered or self.host_arguments or function.title in offered:
                if (function, focus) not in self._hosts:
                    self._hosts[function, focus] = self._trace(
                        Definition(model.path, function), self.machine, focus, self.host_arguments
                    )
                trace = self._hosts[function, focus]
                self._report_gaps(trace)
                sites = {site for event in trace.events for site in event.sites}
                entered |= {model.file.function_at(site.token.start) for site in sites if site.path == model.path}
                yield trace

    def _report_gaps(self, trace: Trace) -> None:
        for gap in trace.of(Gap):
            if gap.sites[-1].path in self.model.project.library_files:  # its own note says that it is not searched
                continue
            if any(site.path == self.model.path for site in gap.sites):
                self.model.give_up(gap.token_in(self.model.path), gap.reason)
                break

    def _trace(self, definition: Definition, machine: Machine, focus: Focus, given: Arguments | None) -> Trace:
        from warp2wave.flow.walk import trace_function  # most files need no walk

        return trace_function(self.model, machine, focus, definition, given)

    def _run(self, function: Function, launch: Launch | None, focus: Focus, path: str | None = None) -> KernelRun:
        if (key := (function, launch, focus)) not in self._runs:
            shape, given = _shape(launch) if launch else None, None
            machine = replace(self.machine, block=shape or _usual_block(function))
            if launch:
                machine = replace(machine, grid=launch.grid)
                given = Arguments(
                    list(map(_for_kernel, launch.arguments)), launch.template_arguments, None, launch.call
                )
            trace = self._trace(Definition(path or self.model.path, function), machine, focus, given)
            self._runs[key] = KernelRun(function, trace, machine, focus, launch if shape else None)
        return self._runs[key]


def _lost(trace: Trace, launched: Container[Hashable]) -> Iterator[Mention]:
    """Those that are not seen to be only launched, or only configured for an instance that is launched."""
    configured, given_away = set[Mention](), set[Mention]()
    for call in trace.of(Call):
        (configured if _CONFIGURES.match(call.name) else given_away).update(mentions_in(*call.arguments))
    followed = {each.through for each in trace.of(Launch)}
    has_blind_launch = any(each.kernel.startswith("*") for each in trace.of(Launch))
    for each in trace.of(Mention):
        is_seen = each in followed or (each in configured and _template_arguments(each.launch) in launched)
        if has_blind_launch or each in given_away or not is_seen:
            yield each


def _usual_block(kernel: Function) -> tuple[int, ...]:
    has_rows = "threadIdx . y" in " ".join(kernel.body.run.texts[kernel.body.index : kernel.last.index])
    return (32, 8, 1) if has_rows else (256, 1, 1)


def _shape(launch: Launch) -> tuple[int, ...] | None:
    shape = tuple(axis.constant or 0 for axis in launch.block)
    return shape if min(shape) > 0 and prod(shape) <= _MOST_THREADS else None


def _instance(launch: Launch) -> Hashable:
    """What makes one launch's run differ from another's."""
    given = (*launch.template_arguments, *map(_for_kernel, launch.arguments))
    is_unsure = any(value.constant is None and not value.members for value in launch.template_arguments)
    return _shape(launch), is_unsure and launch.call, *((value.constant, value.tags) for value in given)


def _template_arguments(launch: Launch) -> Hashable:
    return tuple((value.constant, value.tags) for value in launch.template_arguments)


def _for_kernel(argument: Value) -> Value:
    """Only constants, and what can be called, mean anything there."""
    if argument.constant is not None:
        return argument
    return UNKNOWN.tagged(*(tag for tag in argument.tags if isinstance(tag, Callee)))
