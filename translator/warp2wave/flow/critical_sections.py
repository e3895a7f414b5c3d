"""What a thread does from taking a lock, a permit or its place in a line until it lets the next one go on."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise, takewhile

from warp2wave.flow.builtins import TILE_MASK
from warp2wave.flow.events import Call, Event, Loop, Operation, Tag, Trace
from warp2wave.flow.threads import groups, meet, members
from warp2wave.flow.values import WARP_SIZE, Spread, Value
from warp2wave.flow.waits import Wait, find_waits, is_atomic_wait, is_same_place, step_of, written_address

_OF_WARPS = re.compile(r"__(?!syncthreads)\w+|shfl\w*|ballot\w*|syncwarp|\w*WARP_\w+|Shuffle\w+|mma_sync")
_SWAP = re.compile(r"CAS|Exch|^exchange|test_and_set")
_MAY_RELEASE = re.compile(r"(?i).*(?:exch|CAS|store|clear|release).*")


class Taker(Enum):
    """Who runs alone in a turn."""

    THREAD = "thread"
    WARP = "warp"


@dataclass
class Section:
    waits: list[Wait]
    draws: list[Event] = field(default_factory=list)  # of a ticket, or tries of the lock before the loop
    releases: list[Event] = field(default_factory=list)
    starts: list[Event] = field(default_factory=list)  # releases in another arm, by threads that wait for nobody
    obstacle: Event | None = None  # a meeting or another wait, which comes before the last release
    is_open: bool = False  # whether its threads may still hold the lock at its end

    @property
    def is_lock(self) -> bool:
        return any(wait.is_taking for wait in self.waits)

    @property
    def events(self) -> list[Event]:
        """All that one turn must hold."""
        spinning = (event for wait in self.waits for event in (wait.loop, wait.poll) if event)
        return [*self.draws, *spinning, *self.releases, *self.starts]

    def is_contended(self, size: int) -> bool:
        """Whether a thread may wait for another in its group of that size."""
        if not self.is_lock:
            return any(each.bit_count() > 1 for each in groups(self.waits[0].poll.threads, size))
        wanted: dict[int, dict[int | None, set[int]]] = {}
        for wait in self.waits:
            for thread in members(wait.poll.threads if wait.is_taking else 0):
                wanted.setdefault(thread // size, {}).setdefault(_lane(wait.address, thread), set()).add(thread)
        return any(len(threads | group.get(None, set())) > 1 for group in wanted.values() for threads in group.values())

    @property
    def is_in_lane_order(self) -> bool:
        """Whether no thread waits for a later one of its wavefront, so that none need give up its turn."""
        if self.is_lock or self.draws:
            return True
        return not self.starts and all(self._waits_for_earlier(wait, self.releases[-1]) for wait in self.waits)

    @staticmethod
    def _waits_for_earlier(wait: Wait, release: Event) -> bool:
        threads, written = list(members(wait.poll.threads)), written_address(release)
        if wait.address.spread is Spread.BLOCK:  # a counter, which each steps to the number of the next
            tests = [_lane(wait.test, thread) for thread in threads]
            stored = release.arguments[1:2] if isinstance(release, Call) else []
            is_stepped = isinstance(release, Call) and step_of(release) > 0
            is_raised = any(all(_precedes(_lane(wait.test, t), _lane(value, t)) for t in threads) for value in stored)
            return (is_stepped or is_raised) and all(_precedes(*pair) for pair in pairwise(tests))
        if not written or written.stride != wait.address.stride or written.tags != wait.address.tags:
            return False
        writers = {_lane(written, thread): thread for thread in members(release.threads)}
        awaited = ((_lane(wait.address, thread), thread) for thread in threads)
        return None not in writers and all(at is not None and writers.get(at, -1) < thread for at, thread in awaited)


def is_of_warps(meeting_word: str) -> bool:
    """Whether each warp meets by itself there."""
    return bool(_OF_WARPS.fullmatch(meeting_word))


class Sections:
    """Those of one trace. No turn can hold a meeting with threads that are not in it, or a wait for them."""

    def __init__(self, trace: Trace, meeting_words: Set[str], taker: Taker) -> None:
        self._events = trace.events
        self._order = {event: at for at, event in enumerate(trace.events)}
        waits = sorted(find_waits(trace), key=lambda wait: self._order.get(wait.poll, -1))
        # A poll may end nested loops, of which the outermost comes first.
        by_poll = {wait.poll: wait for wait in reversed(waits) if wait.poll in self._order}
        self._waits = {poll: wait for poll, wait in reversed(by_poll.items()) if not wait.is_released_inside}
        meetings = [call for call in trace.of(Call) if call.name in meeting_words and not _is_of_atomic(call, trace)]
        self._meetings = {each for each in meetings if taker is Taker.THREAD or not _is_within_warp(each)}
        self._locked = {wait.address.place for wait in self._waits.values() if wait.is_taking}

    def __iter__(self) -> Iterator[Section]:
        seen = set[Event]()
        for poll, wait in self._waits.items():
            if poll not in seen and (section := self._section(wait)):
                seen.update(each.poll for each in section.waits)
                yield section

    def obstacles(self, section: Section) -> list[Event]:
        own = {wait.poll for wait in section.waits}
        return [event for event in self._events if event not in own and self._stops(event)]

    def other_role(self, section: Section, size: int) -> Event | None:
        """A use of the lock in another branch, which may be what its threads go round for, as a queue's readers do."""
        poll, place = section.waits[0].poll, section.waits[0].address.place
        loops = (loop for loop in self._events if isinstance(loop, Loop) and poll in loop.inside)
        for loop in loops:
            tests = (branch.condition.tags for branch, _ in loop.left_under)
            if any(Tag.LOADED in tags and poll not in tags for tags in tests):
                for other in (each.poll for each in self._waits.values() if each.address.place == place):
                    parting = loop.parting_from(other)
                    if parting and parting.condition.spread > Spread.WAVE and meet(poll.threads, other.threads, size):
                        return other
        return None

    def _section(self, wait: Wait) -> Section | None:
        if self._is_of_lock(wait):
            return self._lock(wait)
        tested = {tag for branch, _ in wait.poll.guards for tag in branch.condition.tags}
        earlier = takewhile(lambda event: not self._stops(event), reversed(self._events[: self._order[wait.poll]]))
        swaps = (each for each in earlier if isinstance(each, Call) and each in tested and _SWAP.search(each.name))
        swap = next(filter(written_address, swaps), None)
        return (swap and (self._claim(wait, swap) or self._queue(wait, swap))) or self._line(wait)

    def _claim(self, wait: Wait, swap: Call) -> Section | None:
        """The thread that finds a word unset does the work, and the others wait for it, as in `call_once`."""
        between = self._events[self._order[swap] : self._order[wait.poll]]
        tests = (each for each in between if isinstance(each, Operation) and swap in each.left.tags)
        symbol, compared = next(((each.symbol, each.right.constant) for each in tests), ("!=", 0))
        unset = swap.arguments[1].constant if "CAS" in swap.name else 0
        if symbol not in ("==", "!=") or unset is None or compared != unset:
            return None
        won = {(branch, symbol == "==") for branch, _ in wait.poll.guards if swap in branch.condition.tags}
        writes = [each for each in self._after(swap) if _writes(each, wait.address.place) and won & set(each.guards)]
        return Section([wait], [swap], starts=writes) if writes and won.isdisjoint(wait.poll.guards) else None

    def _queue(self, wait: Wait, swap: Call) -> Section | None:
        """Each thread swaps its own name for the last one's, and later lets the next go on, as in an MCS lock."""
        if "exch" not in swap.name.lower() or swap.arguments[1].spread < Spread.THREAD:
            return None
        section, tail = Section([wait], [swap]), swap.arguments[0].place
        for event in self._after(wait.poll):
            tested = (tag for branch, _ in event.guards for tag in branch.condition.tags if isinstance(tag, Call))
            if event in self._waits and any(each is not swap and _writes(each, tail) for each in tested):
                section.waits.append(self._waits[event])  # for the next thread to give its name
            elif self._stops(event):
                break
            elif _writes(event, wait.address.place) and _may_follow(event, wait):
                section.releases.append(event)
                return section
        return None

    def _is_of_lock(self, wait: Wait) -> bool:
        return wait.address.place in self._locked

    def _stops(self, event: Event) -> bool:
        return event in self._meetings or (event in self._waits and not self._is_of_lock(self._waits[event]))

    def _after(self, event: Event) -> list[Event]:
        return self._events[self._order[event] + 1 :]

    def _tries(self, wait: Wait) -> list[Event]:
        """The earlier calls with which a thread may already have won this lock, or another in its array."""
        tested = {tag for branch, _ in wait.poll.guards for tag in branch.condition.tags}
        tests = (each for each in (wait.loop.inside if wait.loop else ()) if isinstance(each, Operation))
        tested.update(tag for test in tests for tag in test.left.tags | test.right.tags)
        earlier = takewhile(lambda event: not self._stops(event), reversed(self._events[: self._order[wait.poll]]))
        calls = (each for each in earlier if isinstance(each, Call) and each not in self._waits)
        tries = (call for call in calls if call in tested or _form(call) == _form(wait.poll))
        return [call for call in tries if _writes(call, wait.address.place)]

    def _lock(self, first: Wait) -> Section:
        """With all the locks in the same array that are taken meanwhile, or that may be."""
        section, place, held = Section([first], self._tries(first)), first.address.place, int(first.is_taking)
        guards, rest, others = (first.loop or first.poll).guards, iter(self._after(first.poll)), list[Event]()
        for event in rest:
            wait = self._waits.get(event)
            if self._stops(event):
                section.obstacle = event
                break
            if wait and wait.address.place == place:
                if held <= 0 and section.releases:
                    return section
                section.waits.append(wait)
                held += wait.is_taking
            elif _writes(event, place) and any(_may_follow(event, each) for each in section.waits):
                section.releases.append(event)
                held -= isinstance(event, Call) and set(event.guards) <= set(guards) and not _is_in(event, section)
            elif not wait and isinstance(event, Call) and written_address(event) and _MAY_RELEASE.match(event.name):
                others.append(event)
        if not any(_writes(each, place) for each in self._events if each not in self._waits):
            section.releases = others  # it is let go under another name
        later = next((each for each in rest if _writes(each, place)), None)
        is_released_later = later and later not in self._waits and (isinstance(later, Call) or not section.releases)
        is_last = not section.releases or self._order[section.waits[-1].poll] > self._order[section.releases[-1]]
        section.is_open = is_last or (held > 0 and bool(is_released_later))
        return section

    def _line(self, wait: Wait) -> Section | None:
        """Threads that each wait for something of their own, and then let the next go on."""
        section, place, start = Section([wait]), wait.address.place, wait.loop or wait.poll
        for event in self._after(start if start in self._order else wait.poll):
            other = self._waits.get(event)
            is_in_loop = wait.loop is not None and event in wait.loop.inside
            if other and other.address.place == place and (is_in_loop or not section.releases):
                section.waits += [other] * (other is not wait)
            elif self._stops(event):
                break
            elif _writes(event, place) and event.threads & wait.poll.threads and _may_follow(event, wait):
                section.releases.append(event)
        written = [address.spread for address in filter(None, map(written_address, section.releases))]
        spread = max(wait.test.spread, min(wait.address.spread, max(written, default=Spread.BLOCK)))
        partings = {each: start.parting_from(each) for each in self._events if _writes(each, place)}
        section.starts = [each for each, parting in partings.items() if parting]
        has_roles = any(each.condition.spread < Spread.THREAD for each in partings.values() if each)
        is_set_elsewhere = has_roles or (section.starts and wait.address.spread < Spread.THREAD)
        if not written or is_set_elsewhere or spread < Spread.THREAD:
            return None
        sources = wait.test.tags | wait.address.tags
        for event in reversed(self._events[: self._order[wait.poll]]):
            if self._stops(event):
                break
            drawn = written_address(event) if event in sources and isinstance(event, Call) else None
            is_beside = drawn and drawn.lanes != wait.address.lanes and wait.address.spread is Spread.BLOCK
            if drawn and (drawn.place != place or is_beside):
                section.draws.insert(0, event)
        # A barrier that counts its threads looks alike, but only the last of them lets the rest go.
        if not any(set(each.guards) <= set(start.guards) for each in section.releases):
            section.draws = []
        return section if section.draws or section.is_contended(WARP_SIZE) else None


def _is_within_warp(meeting: Call) -> bool:
    return is_of_warps(meeting.name) or any(TILE_MASK in each.members for each in meeting.arguments[:1])


def _is_of_atomic(call: Call, trace: Trace) -> bool:
    """An atomic's `wait` shares its name with a barrier's."""
    place = call.arguments[0].place if call.name == "wait" and call.is_method else ""
    loads = (each for each in trace.of(Call) if each.name in ("load", "exchange", "test_and_set") and each.arguments)
    return is_atomic_wait(call) or (bool(place) and any(each.arguments[0].place == place for each in loads))


def _form(event: Event) -> list[object]:
    return [event.name, *(each.constant for each in event.arguments[1:])] if isinstance(event, Call) else []


def _is_in(event: Event, section: Section) -> bool:
    return any(wait.loop and event in wait.loop.inside for wait in section.waits)


def _may_follow(event: Event, wait: Wait) -> bool:
    """Whether a thread that waits can do this too. One that wins in one arm of the loop lets go in another."""
    return bool(event.threads & wait.poll.threads) and not (wait.loop or wait.poll).parting_from(event)


def _writes(event: Event, place: str) -> bool:
    address = written_address(event)
    return address is not None and is_same_place(address.place, place)


def _lane(value: Value, thread: int) -> int | None:
    return value.lanes[thread % len(value.lanes)]


def _precedes(first: int | None, second: int | None) -> bool:
    return first is not None and second is not None and first < second
