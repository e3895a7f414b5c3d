"""A named barrier with a thread count, an `mbarrier` or a bulk copy is done in software.

AMD's GPUs have one barrier, for the whole block, and no copy engine in a compute unit. The other barriers are words in
shared memory that waiting threads poll. A kernel that may use named ones starts with `W2W_NAMED_BARRIERS`, which clears
their 128 bytes. A bulk copy is made by the thread that asks for it, before that thread goes on.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change, Problem, error, note
from warp2wave.engine.unit import Unit
from warp2wave.flow.barrier_objects import unanswered_arrivals
from warp2wave.flow.traces import traces_of
from warp2wave.meaning.call_graph import call_graph_of
from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.visible import Definition
from warp2wave.passes.adapting import opening
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_BULK_COPY, PTX_NAMED_BARRIER, PTX_OBJECT_WAIT
from warp2wave.syntax.tokens import Token

_OPENER = "W2W_NAMED_BARRIERS"
_NAMED = frozenset({PTX_NAMED_BARRIER, "__barrier_sync_count"})
_POLLED = (*_NAMED, PTX_OBJECT_WAIT, "__mbarrier_init", "mbarrier_init")
_COPIES = (PTX_BULK_COPY, "cp_async_bulk", "memcpy_async_tx", "cp_async_bulk_global_to_shared")
TRIGGERS_IN_VIEW = (*_POLLED, *_COPIES)


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda:
        return
    for kernel in _reaching(unit):
        if kernel.body.text != "{":
            message = (
                "this macro defines a function that uses named barriers, which only a kernel's first line can set up"
            )
            yield error(kernel.name, message, "write the kernel out, or make it a template")
        elif unit.is_translated(kernel.name):
            yield opening(unit, kernel, _OPENER, "warp2wave/named_barriers.h")
    for arrival in unanswered_arrivals(traces_of(unit)):
        message = "threads wait on this barrier with no count, at the hardware's, which does not see this arrival"
        yield error(arrival.token_in(unit.path), message, "wait with `bar.sync` and the same count of threads")
    if (use := _first(unit, *_NAMED)) and not _has_kernel(unit):
        message = "no kernel of this translation unit is seen to reach this named barrier, so none sets it up"
        yield error(use, message, "define the function in its kernel's file, or in a header that this includes")
    elif use := _first(unit, *_POLLED):
        message = (
            "this barrier becomes a word in shared memory that waiting threads poll, which is slower than hardware"
        )
        yield note(use, message, "where the whole block meets, use `__syncthreads()`")
    if use := _first(unit, *_COPIES):
        message = "a bulk copy is made by the one thread that asks for it, 16 bytes at a time, and overlaps nothing"
        yield note(use, message, "where speed matters, share the copy among the block's threads")


def _reaching(model: Model) -> list[Function]:
    """The kernels that may use a named barrier. One that calls a functor, a lambda or a pointer may."""
    if not model.visible.mentions(*_NAMED):
        return []
    traces, graph = traces_of(model), call_graph_of(model)
    in_macros = [each for each in traces.kernels(_NAMED) if each not in traces.all_kernels]
    by_name = model.reach.functions(_NAMED)
    return in_macros + [
        kernel
        for kernel in traces.all_kernels
        if kernel in by_name or any(map(graph.calls_indirectly, graph.reached(Definition(model.path, kernel))))
    ]


def _first(unit: Unit, *words: str) -> Token | None:
    marked = (token for word in words for token in unit.file.marks.get(word, ()))
    uses = filter(unit.is_translated, (*marked, *unit.file.occurrences(words)))
    return min(uses, key=lambda token: token.start, default=None)


def _has_kernel(unit: Unit) -> bool:
    files = unit.index.naming(unit.index.compiled_with(unit.path), *unit.project.standing_for(KERNEL))
    return any(_reaching(unit.of_file(path)) for path in files)
