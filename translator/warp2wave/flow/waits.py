"""Loops that spin until another thread changes something."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile

from warp2wave.flow.builtins import ATOMIC
from warp2wave.flow.events import Access, Call, Event, Loop, Operation, Tag, Trace
from warp2wave.flow.focus import Focus
from warp2wave.flow.screening import may_repeat
from warp2wave.flow.traces import Found, KernelRun, Traces
from warp2wave.flow.values import UNKNOWN, Spread, Value
from warp2wave.meaning.model import Model
from warp2wave.syntax.marks import POLL
from warp2wave.syntax.usage import ATOMIC_CLASSES

_LOCKING = re.compile(r"(?i)CAS|exch|test_and_set|try_acquire|or(?:$|_block|_system)|add|sub")
SEMAPHORES = ("counting_semaphore", "binary_semaphore")
ATOMIC_TYPES = (*ATOMIC_CLASSES, *SEMAPHORES)
_WRITES = frozenset({"store", "clear", "atomicExch", "atomicAdd", "atomicOr", "atomicMax", "fetch_add"})
_FENCES = frozenset({"__threadfence", "__threadfence_block", "__threadfence_system", "atomic_thread_fence"})
_SWAP = re.compile("CAS|compare_exchange")
_LOADS = re.compile(r"load|test|__ld(?:cg|cv)|__(?:hip_|nv_)?atomic_load(?:_n)?")
_ARITHMETIC = re.compile(r"(?i).*(?:add|sub|inc|dec|xor).*")


@dataclass(frozen=True)
class Wait:
    poll: Event  # what each turn reads
    address: Value
    test: Value  # what that is compared with
    is_taking: bool  # it changes what it reads, as a lock does
    is_released_inside: bool  # before the threads join for the next turn
    loop: Loop | None = None  # None if a library has it

    @property
    def sleeps(self) -> list[Event]:
        """The calls of `wait` on the same atomic between two polls."""
        calls = (each for each in (self.loop.inside if self.loop else ()) if isinstance(each, Call))
        return [call for call in calls if is_atomic_wait(call) and call.arguments[0].place == self.address.place]


def polling_focus(model: Model) -> Focus:
    """For a cheap walk, which finds the loops."""
    of_atomics = ("load", "test", *model.visible.atomics) if model.visible.mentions(*ATOMIC_TYPES) else ()
    of_semaphores = ("acquire", "try_acquire", "release") if model.visible.mentions(*SEMAPHORES) else ()
    words = frozenset({POLL, *of_atomics, *of_semaphores, *model.visible.volatile})
    return Focus(words, is_sliced=True, results=words)


def whole_focus(model: Model) -> Focus:
    """The write that ends a wait may be anywhere."""
    return Focus(polling_focus(model).words | _WRITES | _FENCES, watches_memory=True)


def search_waits(traces: Traces, find: Callable[[KernelRun], Iterable[Found]]) -> Iterator[tuple[KernelRun, Found]]:
    if not (traces.all_kernels or traces.defined_by_macros):
        return
    focus = polling_focus(traces.model)
    for kernel in filter(traces.model.includes_within, traces.all_kernels):
        if traces.model.visible.mentions(POLL):
            traces.model.give_up(
                kernel.name, "a part of this kernel is in another file", "it is not searched for locks"
            )
    has_library_waits = "load" in focus.words  # which need no loop
    kernels = traces.kernels(focus.words) if has_library_waits else traces.kernels(focus.words, may_repeat)
    for usual in traces.usual_runs(kernels, focus):
        has_swap = any(_SWAP.search(call.name) for call in usual.trace.of(Call))
        may_set_lock_bit = has_swap and usual.function in traces.model.near_reach.functions(_FENCES)
        if may_set_lock_bit or any(find_waits(usual.trace)) or traces.may_differ(usual):
            yield from traces.search([usual.function], whole_focus(traces.model), find)


def find_waits(trace: Trace) -> Iterator[Wait]:
    waits = list(_spins(trace))
    for call in trace.of(Call):
        if call.name == "acquire" and call.is_method and len(call.arguments) == 1:
            waits.append(Wait(call, call.arguments[0], UNKNOWN, True, False))
        elif is_atomic_wait(call) and not any(call in each.sleeps for each in waits):
            waits.append(Wait(call, call.arguments[0], call.arguments[1], False, False))
    for wait in waits:
        is_semaphore = isinstance(wait.poll, Call) and "acquire" in wait.poll.name
        is_link = is_semaphore and wait.address.spread is Spread.THREAD and is_signal(wait, trace)
        yield replace(wait, is_taking=False) if is_link else wait


def is_atomic_wait(event: Event) -> bool:
    """It shares its name with a barrier's."""
    is_named = isinstance(event, Call) and event.name == "wait" and event.is_method
    return is_named and isinstance(event, Call) and bool(event.arguments[1:]) and Tag.ATOMIC in event.arguments[0].tags


def is_signal(wait: Wait, trace: Trace) -> bool:
    """Whether what a thread takes there is given by others, and never given back by itself as a lock is."""
    writes = [each for each in trace.events if each is not wait.poll and _writes_to(each, wait.address)]
    if wait.loop and isinstance(wait.poll, Call) and (step := step_of(wait.poll)):  # a failed try is undone
        undoing = {each for each in wait.loop.inside if isinstance(each, Call) and step_of(each) == -step}
        writes = [each for each in writes if each not in undoing]
    start = wait.loop or wait.poll
    own = (written_address(each) for each in writes if each.threads & start.threads and not start.parting_from(each))
    return bool(writes) and not any(each and each.lanes == wait.address.lanes for each in own)


def _spins(trace: Trace) -> Iterator[Wait]:
    for loop in trace.of(Loop):
        deciding = [each for each in loop.inside if (each in loop.exits or each in loop.gates) and _operands(each)]
        for poll in [each for each in deciding if not (isinstance(each, Access) and each.is_plain)] or deciding:
            operands = _operands(poll)
            is_gate = poll in loop.gates and (not isinstance(poll, Call) or _only_reads(poll))
            if not (is_gate or (poll in loop.exits and _is_stuck(trace, loop, poll))):
                continue
            address = operands[0]
            writes = [each for each in loop.inside if each is not poll and _writes_to(each, address)]
            is_in_turn = not all(map(loop.is_on_way_out, writes)) and _rejoins(loop)
            is_released = is_in_turn or (bool(writes) and _is_sweep(loop, poll, writes))
            is_taking = isinstance(poll, Call) and not _only_reads(poll)
            if isinstance(poll, Call) and is_taking and not _LOCKING.search(poll.name):
                continue
            yield Wait(poll, address, _compared_with(loop, poll), is_taking, is_released, loop)


def written_address(event: Event) -> Value | None:
    if isinstance(event, Access):
        return event.address if event.is_write else None
    if isinstance(event, Call) and event.arguments and not _only_reads(event):
        is_store = re.fullmatch(r"store|clear|release|__st\w\w|__\w*atomic_store\w*", event.name)
        return event.arguments[0] if is_store or ATOMIC.fullmatch(event.name) else None
    return None


def _writes_to(event: Event, address: Value) -> bool:
    written = written_address(event)
    return written is not None and is_same_place(written.place, address.place)


def is_same_place(one: str, other: str) -> bool:
    """A method names a member without its object."""
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")


def _is_sweep(loop: Loop, poll: Event, writes: list[Event]) -> bool:
    """Whether each turn runs an inner loop that both reads and writes, as a search for a fixed point does."""
    inner = (each for each in loop.inside if isinstance(each, Loop) and each is not loop and poll in each.inside)
    return any(set(writes) <= set(each.inside) for each in inner)


def _makes_progress(loop: Loop, poll: Event, operands: list[Value]) -> bool:
    """As a probe of a new slot, a counter and a retry with a new value do."""
    if loop in operands[0].tags or (loop in loop.exits and not _sets_only_flags(loop, poll)):
        return True
    if not isinstance(poll, Call):  # a write, and then a test of whether it won
        return any(_writes_to(each, operands[0]) for each in loop.inside if each.guards == loop.guards)
    if _takes_permit(loop, poll):
        return False
    if "compare_exchange" in poll.name:  # it updates the expected value itself, unless the loop sets that back
        is_set_back = len(operands) > 2 and (loop in operands[1].tags or operands[1].constant is not None)
        return not is_set_back or operands[2].constant is None
    is_retry = any(loop in each.tags or (_was_read(each) and "CAS" in poll.name) for each in operands[1:2])
    is_retry |= any(poll in value.tags for each in loop.inside for value in _operands(each)[1:])  # it is put back
    return is_retry or (bool(_ARITHMETIC.fullmatch(poll.name)) and not _only_reads(poll))


def _is_stuck(trace: Trace, loop: Loop, poll: Event) -> bool:
    return not _makes_progress(loop, poll, _operands(poll)) or _sets_lock_bit(trace, loop, poll)


def _sets_lock_bit(trace: Trace, loop: Loop, poll: Event) -> bool:
    """It looks like any retry of a swap, until the thread publishes its work and writes the word again."""
    if not (isinstance(poll, Call) and _SWAP.search(poll.name)) or loop in poll.arguments[0].tags:
        return False
    later = dropwhile(lambda event: event is not poll, trace.events)
    fenced = dropwhile(lambda event: not (isinstance(event, Call) and event.name in _FENCES), later)
    write = next((each for each in fenced if _writes_to(each, poll.arguments[0])), None)
    is_another_swap = isinstance(write, Call) and _SWAP.search(write.name)
    return write is not None and not is_another_swap and not poll.parting_from(write)


def _takes_permit(loop: Loop, poll: Call) -> bool:
    """Whether a thread goes round again while it finds no permit left, as at a counting semaphore."""
    place = poll.arguments[0].place

    def reads_it(tags: Iterable[object]) -> bool:
        reads = (tag for tag in tags if isinstance(tag, Event) and tag is not poll)
        return any(address.place == place for read in reads for address in _operands(read)[:1])

    if _ARITHMETIC.fullmatch(poll.name):  # it gives back what it could not have
        undoing = (each for each in loop.inside if isinstance(each, Call) and _writes_to(each, poll.arguments[0]))
        return bool(step_of(poll)) and any(step_of(each) == -step_of(poll) for each in undoing)
    skips = (
        (branch, not taken) for branch, taken in poll.guards[len(loop.guards) :] if reads_it(branch.condition.tags)
    )
    waits = (
        each for each in loop.inside if isinstance(each, Loop) and poll not in each.inside and reads_it(each.exits)
    )
    return bool(_SWAP.search(poll.name)) and (any(skip not in loop.left_under for skip in skips) or any(waits))


def step_of(call: Call) -> int:
    """What an atomic function adds, if that is a constant."""
    sign = 1 if "add" in call.name.lower() else -1 if "sub" in call.name.lower() else 0
    return sign * (call.arguments[1].constant or 0) if call.arguments[1:] else 0


def _was_read(value: Value) -> bool:
    return Tag.LOADED in value.tags or any(isinstance(each, Call) and _operands(each) for each in value.tags)


def _rejoins(loop: Loop) -> bool:
    """Without a call that all threads make in each turn, the compiler moves the winner's branch out of the loop."""
    calls = (each for each in loop.inside if isinstance(each, Call) and each.guards == loop.guards)
    return any(re.search(r"sync|ballot|^_*(?:any|all)$|wave_barrier", each.name) for each in calls)


def _operands(event: Event) -> list[Value]:
    if isinstance(event, Call):
        is_read = ATOMIC.fullmatch(event.name) or _LOADS.fullmatch(event.name) or event.name == "try_acquire"
        return event.arguments if is_read else []
    return [event.address] if isinstance(event, Access) and not event.is_write else []


def _only_reads(call: Call) -> bool:
    constants = [each.constant for each in call.arguments[1:]]
    if "CAS" in call.name:
        return len(constants) == 2 and constants[0] is not None and constants[0] == constants[1]
    return bool(_LOADS.fullmatch(call.name)) or (constants[:1] == [0] and not re.search("(?i)exch|store", call.name))


def _sets_only_flags(loop: Loop, poll: Event) -> bool:
    """Whether the loop's own changes, where they decide its end, are not those of a counter."""
    tests = (each for each in loop.inside if isinstance(each, Operation) and each.symbol in ("<", "<=", ">", ">="))
    return not any(
        loop in (tags := each.left.tags | each.right.tags) and tags <= loop.exits and poll not in tags for each in tests
    )


def _compared_with(loop: Loop, poll: Event) -> Value:
    for each in loop.inside:
        if isinstance(each, Operation) and (poll in each.left.tags) != (poll in each.right.tags):
            return each.right if poll in each.left.tags else each.left
    return UNKNOWN
