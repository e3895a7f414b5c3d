"""Which kernels get the spread lane map, and what still waits in vain once that is settled."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import NamedTuple

from warp2wave.core.graphs import reachable
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.flow.barrier_objects import divided_waits
from warp2wave.flow.block_barriers import divided_block_barriers
from warp2wave.flow.conflicts import Conflict, Finder
from warp2wave.flow.flag_waits import blocked_flags
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import WARP_SIZE
from warp2wave.meaning.call_graph import call_graph_of
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.linking import only_declared
from warp2wave.meaning.tree.project import DEVICE_MARK, Project
from warp2wave.meaning.views import views_of
from warp2wave.meaning.visible import Definition
from warp2wave.passes.adapting import is_opened_with, marking, opened_with, spelled
from warp2wave.syntax.brackets import call_arguments, closing, enclosing
from warp2wave.syntax.functions import BOUND_ATTRIBUTES, Function

OPENER, SPREAD_BOUNDS = "W2W_SPREAD_WARPS", "W2W_SPREAD_BOUNDS"
HEADER = "warp2wave/spread.h"
MOST_THREADS = 512  # of CUDA's, in a block of 1,024 lanes
_CUB_BLOCK_CLASS = re.compile("Block(?:Reduce|Scan|Histogram|Exchange|Radix(?:Sort|Rank)|RunLengthDecode|Load|Store)")
_UNADAPTED = frozenset({"cudaGetFuncBySymbol", "cudaGetKernel", "cudaLaunchCooperativeKernelMultiDevice"})
_LOOKUPS = ("cuModuleGetFunction", "cuLibraryGetKernel", "cudaLibraryGetKernel")
_SYMBOL = re.compile(r'"\w+"')
_FINDERS = (divided_block_barriers, blocked_flags, divided_waits)


class Choice(NamedTuple):
    cause: Conflict  # one that the map would resolve
    obstacle: str  # why the kernel cannot have it, if it cannot


def context(project: Project, path: str) -> object:
    """How other translation units may launch the file's kernels."""
    own = project.index.outlines[path].names
    return _symbols(project), [(near, sorted(names & (own | _UNADAPTED))) for near, names in _unadapting(project, path)]


def choices(model: Model) -> dict[Function, Choice]:
    """For each kernel that has warps which wait for each other."""

    def choose() -> dict[Function, Choice]:
        causes = [(view, *each) for view in views_of(model) for each in _causes(view)]
        chosen = dict[Function, Choice]()
        for view, cause, is_likely in sorted(causes, key=lambda each: not each[2]):
            if cause.run.function not in chosen:
                chosen[cause.run.function] = Choice(cause, obstacle(view, cause.run, is_likely))
        return chosen

    may_wait = traces_of(model).target["wavefront"] > WARP_SIZE and not model.is_of_library
    return model.remember(__name__, choose) if may_wait else {}


def spread_kernels(model: Model) -> dict[Function, Conflict]:
    return {kernel: choice.cause for kernel, choice in choices(model).items() if not choice.obstacle}


def spread_out(unit: Unit, kernel: Function, is_lone: bool) -> Change:
    """A lone kernel has the interleaved map too."""
    change = opened_with(unit, kernel, OPENER, HEADER)
    mark = marking(unit, kernel, ("W2W_LONE" if is_lone else "W2W_SPREAD") + _bounds(unit, kernel))
    return replace(change, edits=[mark, *change.edits])


def _bounds(unit: Unit, kernel: Function) -> str:
    """The kernel's own are doubled where they are in plain view, and else lifted."""
    opener = next((token.next for token in kernel.specifiers if token.text in BOUND_ATTRIBUTES), None)
    if opener and not unit.file.arms.changes_between(kernel.first.start, kernel.body.start):
        return f" {SPREAD_BOUNDS}({spelled(opener.until(closing(opener)))})"
    specifiers = (word for head in unit.visible.heads() if head.title == kernel.title for word, _ in head.specifiers)
    is_bounded = not unit.project.standing_for(BOUND_ATTRIBUTES).isdisjoint(specifiers)
    return f" {SPREAD_BOUNDS}({MOST_THREADS})" * is_bounded


def unresolved(model: Model, find: Finder, regrouping: str) -> Iterator[tuple[Conflict, str, str]]:
    """Each with the word for the threads that run together, and a help that adds to `regrouping`."""
    size = traces_of(model).target["wavefront"]
    packed = _conflicts(model, find, size)
    spread = spread_kernels(model) if packed else {}
    within_warps = _conflicts(model, find, WARP_SIZE) if packed and not model.is_written_for_hip else []
    for each in within_warps:
        yield each, "warp", regrouping.format(WARP_SIZE)
    for each in packed:
        choice, help = choices(model).get(each.run.function), regrouping.format(size)
        if each.run.function not in spread and all(each.wait is not other.wait for other in within_warps):
            why = f"; its warps cannot have a wavefront each, as {choice.obstacle}" if choice and model.is_cuda else ""
            yield each, "wavefront", help + why


def _causes(model: Model) -> Iterator[tuple[Conflict, bool]]:
    """The conflicts that the map may resolve, each with whether it is likely to arise."""
    for find in _FINDERS:
        packed = _conflicts(model, find, traces_of(model).target["wavefront"])
        within_warps = {each.wait for each in _conflicts(model, find, WARP_SIZE)} if packed else ()
        for each in packed:
            # In doubt, a barrier more often divides only a wavefront, and a flag more often a warp too.
            if each.wait not in within_warps or not (find is blocked_flags or each.is_shown):
                yield each, each.is_shown or find is divided_waits


def _conflicts(model: Model, find: Finder, size: int) -> list[Conflict]:
    return model.remember((find, size), lambda: list(find(traces_of(model), size)))


def obstacle(model: Model, run: KernelRun, is_likely: bool) -> str:
    """Why the kernel cannot have the map, if it cannot. One that is likely to need it may have a block of any size."""
    kernel, shapes = run.function, traces_of(model).shapes(run)
    if is_opened_with(kernel, OPENER):
        return ""
    if model.is_written_for_hip or not model.is_translated(kernel.name):
        return "it is written for the hardware's width"
    if kernel.body.text != "{" or not model.is_kernel(kernel):
        return "a macro defines it"
    if not _is_bounded(model, kernel):
        if (threads := max(prod(shape or ()) for shape in shapes)) > MOST_THREADS:
            return f"its block has {threads:,} threads, and that map allows {MOST_THREADS}"
        if None in shapes and not is_likely:
            return f"its block may have more than {MOST_THREADS} threads"
    if is_looked_up(model, kernel) or (_has_c_linkage(kernel) and not traces_of(model).launchers(run)):
        return "it may be launched from a module, where nothing adapts its block"
    for is_near, names in _unadapting(model.project, model.path):
        if is_near or kernel.name.text in names:
            return f"`{min(names & _UNADAPTED)}` may launch it, and does not adapt its block"
    reached = names_reached(model, kernel)
    if primitive := min((name for name in reached if _is_cubs(model, name)), default=""):
        return f"hipCUB's `{primitive}` needs every lane"
    if elsewhere := defined_elsewhere(model, reached):
        return f"`{elsewhere}` is in another translation unit, and may need every lane"
    return ""


def defined_elsewhere(model: Model, names: set[str]) -> str:
    """One of the names, if it is that of a device function in another translation unit."""
    return min(names & only_declared(model.project, model.path, DEVICE_MARK), default="")


def _is_bounded(model: Model, kernel: Function) -> bool:
    """Whether CUDA itself refuses a block that is too large for the map."""
    bounds = (call_arguments(token) for token in kernel.specifiers if token.text in BOUND_ATTRIBUTES)
    threads = [model.constant(each[0]) for each in bounds if each]
    return bool(threads) and all(isinstance(each, int) and each <= MOST_THREADS for each in threads)


def is_looked_up(model: Model, kernel: Function) -> bool:
    """By its name, plain or mangled."""
    name, symbols = kernel.name.text, _symbols(model.project)
    return any(each == name or (each.startswith("_Z") and f"{len(name)}{name}" in each) for each in symbols)


def _symbols(project: Project) -> list[str]:
    """The strings by which the tree may look kernels up in modules."""

    def find() -> list[str]:
        files = map(project.read, project.index.naming(project.index.outlines, *_LOOKUPS))
        return sorted({text[1:-1] for file in files for text in file.spellings if _SYMBOL.fullmatch(text)})

    return project.remember(_symbols, find)


def _unadapting(project: Project, path: str) -> list[tuple[bool, frozenset[str]]]:
    """Each file with a launch that is not adapted: whether it may be in one program with this one, and its names."""
    index = project.index
    files = sorted(project.files_where(_unadapting, lambda outline: not outline.names.isdisjoint(_UNADAPTED)))
    return [(index.group(each) is index.group(path), index.outlines[each].names) for each in files]


def _has_c_linkage(kernel: Function) -> bool:
    return any(token.text == '"C"' for token in (*kernel.specifiers, enclosing(kernel.first).previous))


def names_reached(model: Model, kernel: Function) -> set[str]:
    """In it, in the device functions that it may call, and in the aliases that those spell."""
    functions = (each.function for each in call_graph_of(model).reached(Definition(model.path, kernel)))
    own = model.words_of(token for each in functions for token in each.parameters.until(each.last))

    def aliased(name: str) -> Iterator[str]:
        is_own = name.isidentifier() and not model.visible.is_common(name)
        return (word for words in (model.visible.aliased(name) if is_own else ()) for word in words)

    return reachable(own, aliased)


def _is_cubs(model: Model, name: str) -> bool:
    return bool(_CUB_BLOCK_CLASS.fullmatch(name)) and "CUB" in model.project.libraries(model.path)
