"""A kernel asks for more shared memory than a block can have.

NVIDIA's GPUs grant up to 227 KiB to a kernel that opts in. An MI300X has 64 KiB. The launch fails, and since few
programs check a launch, its results are silently missing.
"""

import re
from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Call, Launch, Tag
from warp2wave.flow.focus import Focus
from warp2wave.flow.traces import Traces, traces_of
from warp2wave.flow.values import UNKNOWN, Value

_OPT_INS = (
    "cudaFuncAttributeMaxDynamicSharedMemorySize",
    "hipFuncAttributeMaxDynamicSharedMemorySize",
    "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
)


_STATIC = Focus(frozenset({"__shared__"}), is_sliced=True)


def check(unit: Unit) -> Iterator[Problem]:
    """A macro or a template that picks among kernels repeats one request many times, and it is reported once."""
    first: dict[object, Problem] = {}
    for problem in _problems(unit):
        word = unit.source.text[problem.at.start : problem.at.end]
        first.setdefault(
            (problem.message, word)
            if word in unit.index.macros
            else (re.sub(r"[\d,]+ bytes", "", problem.message), problem.at.start),
            problem,
        )
    yield from first.values()


def _problems(unit: Unit) -> Iterator[Problem]:
    traces = traces_of(unit)
    limit = traces.target["block_lds"]
    room = f"a block on {unit.project.tree.settings.arch} has {limit // 1024} KiB"
    help = "use smaller tiles or fewer stages on AMD"
    # CUDA itself grants no more than fits without an opt-in.
    may_pass = unit.is_written_for_hip or unit.visible.mentions(*_OPT_INS)
    launching = ("<<<", "hipLaunchKernelGGL") if may_pass and _passes_shared_bytes(unit) else ()
    for trace in traces.hosts(*_OPT_INS, *launching):
        for launch in trace.of(Launch):
            if (size := _total(traces, launch)) > limit:
                message = f"`{launch.kernel}` is launched with {size:,} bytes of shared memory, and {room}"
                yield error(launch.token_in(unit.path), message, help)
        for call in trace.of(Call):
            if (asked := _opt_in(call)) and Tag.SHARED_LIMIT in asked.tags:
                asked = UNKNOWN  # the kernel may still count on NVIDIA's
            if asked is None or (asked.high is not None and asked.high <= limit):
                continue
            if asked.constant:
                message = f"this asks for {asked.constant:,} bytes of shared memory, and {room}"
                yield error(call.token_in(unit.path), message, help)
            elif (asked.low or 0) > limit:
                message = f"this asks for at least {asked.low:,} bytes of shared memory, and {room}"
                yield error(call.token_in(unit.path), message, help)
            elif call.sites[-1].path == unit.path:
                message = f"this opts in to a computed amount of shared memory, and {room}"
                yield warning(call.token_in(unit.path), message, "check that the size never passes that")


def _passes_shared_bytes(unit: Unit) -> bool:
    """Whether a launch of this file has a third argument other than 0."""
    thirds = (token.text != "0" for launch in unit.file.launches for part in launch.parts[2:3] for token in part)
    return "hipLaunchKernelGGL" in unit.file.names or any(thirds)


def _opt_in(call: Call) -> Value | None:
    is_opt_in = call.name.endswith(("SetAttribute", "set_attribute")) and len(call.arguments) > 2
    return call.arguments[2] if is_opt_in and call.arguments[1].place in _OPT_INS else None


def _total(traces: Traces, launch: Launch) -> int:
    dynamic = 0 if Tag.SHARED_LIMIT in launch.shared_bytes.tags else launch.shared_bytes.constant or 0
    return dynamic and dynamic + sum(run.trace.shared_bytes for run in traces.launched(launch, _STATIC))
