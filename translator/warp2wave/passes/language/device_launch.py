"""Device code launches a kernel, or calls the runtime.

HIP has no dynamic parallelism. In the port a grid records its launches, and the host waits for it and then makes them,
so the children are done before anything later in the parent's stream. Streams, events, copies, allocation and the last
error work on the device too. A parent that waits for its children cannot be ported: move what follows the wait to a
kernel of its own, and launch that in `cudaStreamTailLaunch`.
"""

from collections.abc import Iterator
from itertools import filterfalse

from warp2wave.core.edits import Edit, replace
from warp2wave.core.outcomes import Change, Problem, error, note, warning
from warp2wave.core.tables import describe_feature
from warp2wave.engine.unit import Unit
from warp2wave.flow.events import Tag
from warp2wave.flow.traces import traces_of
from warp2wave.flow.waits import Wait, find_waits, search_waits
from warp2wave.meaning.device_launches import QUEUED_CALLS, device_launches, kernel_named, linked_launchers
from warp2wave.meaning.tree.project import Project
from warp2wave.passes.adapting import is_opened_with, opened_with
from warp2wave.syntax.brackets import before_template_arguments, enclosing, inside_of
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.launches import Chevrons
from warp2wave.syntax.tokens import Token

_HEADER, _OPENER = "warp2wave/device_launch.h", "W2W_LAUNCHES_KERNELS"
_ON_DEVICE = QUEUED_CALLS | {
    *("cudaStreamCreateWithFlags", "cudaStreamDestroy", "cudaStreamWaitEvent"),
    *("cudaEventCreateWithFlags", "cudaEventRecord", "cudaEventDestroy"),
    *("cudaMalloc", "cudaFree", "cudaGetErrorName", "cudaGetErrorString"),
}
_AFTERWARDS = "move the rest to another kernel, and launch that in `cudaStreamTailLaunch`"
_COST = "this launch is queued: the host waits for the parent, and then runs its children one after another"
_FASTER = "launch one grid from the host for each level of the work, or call the child as a `__device__` function"


def context(project: Project, path: str) -> list[str]:
    return sorted(linked_launchers(project, path))


def check(unit: Unit) -> Iterator[Change | Problem]:
    found = device_launches(unit)
    for launch in found.launches:
        yield from _queued(unit, launch)
    for use in unit.uses():
        is_call = use.row.kind == "functions" and use.row.name.startswith("cuda")
        if is_call and use.row.hip and "::" not in use.row.hip and (sites := found.sites_on_device(use.token)):
            if unit.is_cuda and use.row.name in _ON_DEVICE:
                yield Change(use.token, include=_HEADER)
                continue
            callers = (f for user, at in sites if (f := user.file.function_of(at)) and not user.is_host_function(f))
            if caller := next(callers, None):
                yield _missing_call(use.token, caller.name.text)
    for kernel in found.parents if unit.is_cuda else ():
        if unit.is_translated(kernel.name) and not is_opened_with(kernel, _OPENER):
            yield opened_with(unit, kernel, _OPENER, _HEADER)
    yield from _polls(unit, found.parents) if found.parents else ()


def _polls(unit: Unit, parents: list[Function]) -> Iterator[Problem]:
    """A lock, or a flag in shared memory, is for the parent's own threads."""
    waits = search_waits(traces_of(unit), lambda run: find_waits(run.trace))
    polls = (wait.poll for run, wait in waits if run.function in parents and _may_await_child(wait))
    for token in dict.fromkeys(poll.token_in(unit.path) for poll in polls):
        message = "this kernel's children start only once it has ended, so it hangs if this loop waits for one"
        yield warning(token, message, _AFTERWARDS)


def _may_await_child(wait: Wait) -> bool:
    return not wait.is_taking and Tag.SHARED not in wait.address.tags


def _missing_call(call: Token, caller: str) -> Problem:
    if call.text == "cudaDeviceSynchronize":
        message = f"`{caller}` waits for its children, and the port's runtime starts them only once it has ended"
        return error(call, message, _AFTERWARDS)
    message = f"`{caller}` calls `{call.text}`, which the port's runtime lacks on the device"
    return error(call, message, "call it on the host, and pass the result to the kernel")


def _queued(unit: Unit, launch: Chevrons) -> Iterator[Change | Problem]:
    at, kernel = launch.opener[0], kernel_named(launch)
    if obstacle := _obstacle(unit, at, kernel):
        yield error(at, *obstacle)
        return
    # A template that closes just before the chevrons keeps its own brackets.
    closer = [offset for token in launch.closer for offset in range(token.start, token.end)][-3:]
    edits = [Edit(kernel[0].start, kernel[0].start, "W2W_DEVICE_LAUNCH(", -1)]
    edits += (replace(token, "" if token is not at else ")(") for token in launch.opener)
    edits += (Edit(offset, offset + 1, ")" * (offset == closer[0])) for offset in closer)
    yield Change(kernel[0], edits, _HEADER, also_includes=unit.on_amd_headers)
    yield note(at, _COST, _FASTER)


def _obstacle(unit: Unit, at: Token, kernel: list[Token]) -> tuple[str, str] | None:
    sites = device_launches(unit).sites_on_device(at)
    if not unit.is_cuda:
        return describe_feature("dynamic-parallelism", unit.tables.arch)
    if any(user.file.arm(use).only_in is Pass.DEVICE for user, use in (*sites, (unit, at))):
        return "the host must make this launch, and its pass does not read this arm", "take the launch out of the `#if`"
    if any((holder := user.file.function_of(use)) and not user.is_device_function(holder) for user, use in sites):
        return "the kernel that runs this lambda is not known to launch others", "launch from a kernel of your own"
    if _is_pointer(unit, kernel):
        return "the host must make this launch, and cannot read the device's pointer", "launch each kernel by its name"
    if _is_given_lambda(unit, at):
        return "a lambda that device code makes has no name by which the host can launch its kernel", "pass a functor"
    return None


def _is_given_lambda(unit: Unit, at: Token) -> bool:
    launch = next(each for each in unit.file.launches if each.opener[0] is at)
    opener = launch.closer[-1].next
    given = inside_of(opener) if opener.text == "(" else []
    values = (unit.variables.declarator(token).next.next if token.is_name else token for token in given)
    return any(value.text == "[" and lambda_body(value) for value in values)


def _is_pointer(unit: Unit, kernel: list[Token]) -> bool:
    name, function = before_template_arguments(kernel[-1]), unit.file.function_of(kernel[0])
    if not name.is_name or name.previous.text in (".", "->"):
        return not {"*", "[", ".", "->", "?"}.isdisjoint(words(kernel))
    own = unit.file.between(name.text, function.parameters, name) if function else []
    declared = (*own, *filterfalse(_is_parameter, unit.visible.outside_bodies(name.text)))
    is_variable = (function and unit.variables.is_run_time(name)) or any(each.next.text == "=" for each in declared)
    return bool(is_variable) or any((each.previous.text, each.next.text) == ("*", ")") for each in declared)


def _is_parameter(name: Token) -> bool:
    is_bracketed = (name.previous.text, name.next.text) == ("*", ")")
    return enclosing(enclosing(name) if is_bracketed else name).text == "("
