"""Where the threads of a file's kernels must take turns, and where they must and cannot."""

from dataclasses import dataclass, field
from typing import NamedTuple

from warp2wave.flow.critical_sections import Section, Sections, Taker, is_of_warps
from warp2wave.flow.events import Call, Event, Site
from warp2wave.flow.regions import Region, Regions, Stretch
from warp2wave.flow.screening import may_repeat
from warp2wave.flow.traces import KernelRun, Traces, traces_of
from warp2wave.flow.values import WARP_SIZE
from warp2wave.flow.waits import polling_focus, search_waits
from warp2wave.flow.yielding import Retry, plan_retry
from warp2wave.meaning.meetings import meeting_words
from warp2wave.meaning.model import Model
from warp2wave.meaning.views import views_of
from warp2wave.meaning.ways import ways_to
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_COLLECTIVE, PTX_EXIT, PTX_NAMED_BARRIER, PTX_OBJECT_WAIT
from warp2wave.syntax.tokens import Token

BEGIN, END = "W2W_TURNS_BEGIN", "W2W_TURNS_END"
_MORE_RELEASES = frozenset({"atomicAnd", "atomicSub", "atomicInc", "fetch_and", "fetch_sub"})


class Turn(NamedTuple):
    site: Site  # of the wait, or of the call that leads there
    taker: Taker
    regions: Regions
    region: Region
    retry: Retry = Retry()
    is_together: bool = False  # whether all may run at once, as none of them spins for long


class Refusal(NamedTuple):
    run: KernelRun
    section: Section
    obstacle: Site | None


@dataclass
class Plan:
    turns: list[Turn] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)  # of locks only
    doubts: list[tuple[Event, Event]] = field(default_factory=list)  # a lock's use that may wait for another one
    served: set[tuple[Token, ...]] = field(default_factory=set)

    def serves(self, waiting: Event) -> bool:
        """Whether no thread spins there beside the one that it waits for."""
        return _key(waiting) in self.served

    def covers(self, waiting: Event) -> bool:
        """Whether it is served, or takes a lock that is refused."""
        refused = (wait.poll for each in self.refusals for wait in each.section.waits if wait.is_taking)
        return self.serves(waiting) or _key(waiting) in map(_key, refused)


def plan_turns(model: Model) -> Plan:
    return model.remember(Plan, lambda: _plan(traces_of(model)))


def _plan(traces: Traces) -> Plan:
    model, plan, size = traces.model, Plan(), traces.target["wavefront"]

    sections = search_waits(traces, lambda run: Sections(run.trace, frozenset(), Taker.THREAD))
    for found in {(run.function, run.focus): run for run, each in sections if each.is_contended(size)}.values():
        focus = found.focus._replace(words=found.focus.words | meeting_words(model) | _MORE_RELEASES)
        for run in traces.as_launched(found._replace(focus=focus)):
            _Planner(model, run, plan).add_all(size)
    return plan


def _key(event: Event) -> tuple[Token, ...]:
    return tuple(site.token for site in event.sites)


@dataclass
class _Planner:
    model: Model
    run: KernelRun
    plan: Plan
    obstacle: Site | None = None

    def add_all(self, size: int) -> None:
        """Whole warps take turns only where single threads cannot."""
        by_thread, by_warp = (Sections(self.run.trace, meeting_words(self.model), taker) for taker in Taker)
        served = set[Event]()
        for section in by_thread:
            if section.is_contended(size) and self._add(by_thread, section, Taker.THREAD):
                served.update(wait.poll for wait in section.waits)
                if section.is_lock and (other := by_thread.other_role(section, size)):
                    self.plan.doubts.append((section.waits[0].poll, other))
            elif section.is_lock and section.is_contended(WARP_SIZE):
                served.update(wait.poll for wait in section.waits)
                self.plan.refusals.append(Refusal(self.run, section, self.obstacle))
        for section in by_warp:
            if not section.is_contended(size) or served.issuperset(wait.poll for wait in section.waits):
                continue
            is_added = not section.is_contended(WARP_SIZE) and self._add(by_warp, section, Taker.WARP)
            if section.is_lock and not is_added:
                self.plan.refusals.append(Refusal(self.run, section, self.obstacle))

    def _add(self, sections: Sections, section: Section, taker: Taker) -> bool:
        self.obstacle = section.obstacle.sites[-1] if section.obstacle and section.is_open else None
        if not all(any(map(self._is_in_turn, wait.poll.sites)) for wait in section.waits):
            depths = self._depths(section.events) if self.model.is_cuda and not section.is_open else ()
            tries = (self._turn(sections, section, taker, at, copies) for at in depths for copies in (False, True))
            if not (turn := next(filter(None, tries), None)):
                return False
            self.plan.turns.append(turn)
        for wait in section.waits:
            self.plan.served.update(map(_key, wait.loop.inside if wait.loop else [wait.poll]))
        return True

    def _is_in_turn(self, site: Site) -> bool:
        file = self.model.project.read(site.path)
        function = file.function_of(site.token)
        begun, ended = (file.between(name, function.body, site.token) if function else [] for name in (BEGIN, END))
        return len(begun) > len(ended)

    def _depths(self, events: list[Event]) -> list[int]:
        """Of the calls that hold all the events: the innermost first, but those in the file's own headers last."""
        depths = list[int]()
        for depth, sites in enumerate(zip(*(event.sites for event in events), strict=False)):
            file = self.model.project.read(sites[0].path)
            if len({(site.path, file.function_of(site.token)) for site in sites}) > 1:
                break
            depths.insert(0, depth)
            if len({site.token for site in sites}) > 1 or self.model.visible.macro(sites[0].token.text):
                break
        included = self.model.index.closure(self.model.path).keys() - {self.model.path}
        return sorted(depths, key=lambda depth: events[0].sites[depth].path in included)

    def _turn(self, sections: Sections, section: Section, taker: Taker, depth: int, copies: bool) -> Turn | None:
        site = section.waits[0].poll.sites[depth]
        holder = self.model.of_file(site.path)
        if not (function := holder.file.function_of(site.token)) or not holder.is_translated(site.token):
            return None
        if site.path != self.model.path and not may_hold_turns(holder, self.model.path):
            return None
        regions = Regions(self.model, site.path, function, self.run.focus.choice)
        stretch = Stretch(site.token.start, site.token.end)
        for event in section.events:
            token = event.sites[depth].token
            stretch = stretch.joined(regions.scope_of(token) if self._is_in_destructor(event, depth) else token)
        if not (region := regions.around(stretch, site.token, copies)):
            return None
        callers = [each.token for each in section.waits[0].poll.sites[:depth]]
        for event in sections.obstacles(section):
            is_in_call = [each.token for each in event.sites[:depth]] == callers and event.sites[depth:]
            if is_in_call and event.sites[depth].path == site.path and region.stretch.holds(event.sites[depth].token):
                self.obstacle = event.sites[-1]
                return None
        tokens = [token for token in function.body.through(function.last) if region.stretch.holds(token)]
        if unseen := [
            each for view in views_of(holder) for each in ways_to(view, self._forbidden(taker)).among(tokens)
        ]:
            self.obstacle = Site(site.path, unseen[0])
            return None
        if section.is_in_lane_order:
            return Turn(site, taker, regions, region)
        spins = [each.sites[depth:] for wait in section.waits for each in (wait.loop or wait.poll, *wait.sleeps)]
        retry = plan_retry(holder, regions, region, spins) if taker is Taker.THREAD and all(spins) else None
        return Turn(site, taker, regions, region, retry, True) if retry else None

    def _is_in_destructor(self, event: Event, depth: int) -> bool:
        callees = (self.model.project.read(site.path).function_of(site.token) for site in event.sites[depth + 1 :])
        return (callee := next(callees, None)) is not None and callee.title.startswith("~")

    def _forbidden(self, taker: Taker) -> frozenset[str]:
        """The words of the meetings that this walk may have missed, as those in other instances or arms."""
        words = meeting_words(self.model) | {PTX_EXIT, PTX_NAMED_BARRIER, PTX_OBJECT_WAIT}
        seen = {call.name for call in self.run.trace.of(Call) if not call.name.startswith("__")}
        allowed = {PTX_COLLECTIVE, *filter(is_of_warps, words)} if taker is Taker.WARP else set()
        return words - seen - allowed


def may_hold_turns(holder: Model, caller: str) -> bool:
    """Whether the kernels of `caller` may need turns in another file.

    They wrap a call into a header of theirs, unless that holds a meeting too. An includer's code holds its own.
    """
    if not holder.is_cuda or holder.path not in holder.index.closure(caller):
        return holder.is_cuda and bool(_polling_helpers(holder))
    meeting = holder.remember((__name__, "meeting"), lambda: holder.reach.functions(meeting_words(holder)))
    return bool(meeting) and not _polling_helpers(holder).isdisjoint(meeting)


def _polling_helpers(model: Model) -> set[Function]:
    def find() -> set[Function]:
        words = polling_focus(model).words
        return {f for f in model.reach.functions(words) if not model.is_kernel(f) and may_repeat(model, f, words)}

    return model.remember(_polling_helpers, find)
