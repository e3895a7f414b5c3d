"""Where the copies that a thread has in flight are best stored: after one stretch of work, and before the next barrier.

Any place is right, as a wait stores whatever it must. These decide how much of the latency is hidden. They also end a
pipeline whose last copies nothing waits for: on NVIDIA those have arrived before their slots get another use.
"""

from enum import Enum

from warp2wave.flow.shared_use import Effect, shared_use_in
from warp2wave.flow.together import Statement, together_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.ways import ways_to
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.control import LOOP_KEYWORDS, lambda_body
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_ASYNC_COPY, PTX_COPY_COMMIT, PTX_COPY_WAIT
from warp2wave.syntax.tokens import Token

STARTS = frozenset({PTX_ASYNC_COPY, "__pipeline_memcpy_async"})
COMMITS = frozenset({PTX_COPY_COMMIT, "__pipeline_commit"})
WAITS = frozenset({PTX_COPY_WAIT, "__pipeline_wait_prior"})


class Flight(Enum):
    NONE = "nothing is in flight"
    BEGUN = "it is not yet committed"
    FRESH = "it is committed"
    AGED = "shared memory has been used since"


_IDLE = frozenset({Flight.NONE})


def landings(model: Model, function: Function) -> dict[Token, bool]:
    """The statements before which copies land, each with whether a new group may already be begun there."""
    walk = _Walk(model)
    lambdas = map(lambda_body, model.file.between("[", function.body, function.last))
    for body in (function.body, *filter(None, lambdas)):
        walk.after(body.through(closing(body)), _IDLE)
    return walk.found | dict.fromkeys(walk.after_pipelines, False)


class _Walk:
    def __init__(self, model: Model) -> None:
        self._model, self._together = model, together_in(model)
        self._seen: dict[Token, frozenset[Flight]] = {}
        self.found: dict[Token, bool] = {}
        self.after_pipelines: list[Token] = []

    def after(self, statement: Statement, groups: frozenset[Flight], is_in_block: bool = False) -> frozenset[Flight]:
        first, parts = statement[0], self._together.parts(statement)
        groups = self._seen[first] = groups | self._seen.get(first, groups)
        if first.text == "switch" or not parts or not self._leads_to(COMMITS | WAITS, statement):
            return self._after_whole(statement, groups, is_in_block)
        if first.text == "{":
            for part in parts:
                groups = self.after(part, groups, is_in_block=True)
                if groups != _IDLE and self._is_pipeline(part):
                    self.after_pipelines.append(part[-1].next)
                    groups = _IDLE
            return groups
        if not any(part[-1].text == "}" for part in parts):
            return self._after_whole(statement, groups, is_in_block) | groups
        if first.text in LOOP_KEYWORDS and self._leads_to(COMMITS, statement):
            groups = _aged(groups)  # its first turn is treated as later ones are
        ends = frozenset[Flight]().union(*(self.after(part, groups) for part in parts))
        if first.text not in LOOP_KEYWORDS:
            return ends if len(parts) > 1 else ends | groups
        while not ends <= self._seen[parts[0][0]]:
            ends |= self.after(parts[0], ends)
        return ends

    def _after_whole(self, statement: Statement, groups: frozenset[Flight], is_in_block: bool) -> frozenset[Flight]:
        if any(token.previous.text == "=" and lambda_body(token) for token in statement):
            return groups
        starts, commits, waits = (self._leads_to(words, statement) for words in (STARTS, COMMITS, WAITS))
        if starts:
            lands = not groups.isdisjoint({Flight.FRESH, Flight.AGED})
        else:
            is_due = Flight.AGED in groups and Flight.FRESH not in groups
            lands = is_due and (waits or self._together.may_hold_barrier(statement))
        self.found.pop(statement[0], None)
        if lands and is_in_block:
            self.found[statement[0]] = Flight.BEGUN in groups
            groups = frozenset(each if each is Flight.BEGUN else Flight.NONE for each in groups)
        if starts or commits:
            return frozenset({Flight.FRESH if commits else Flight.BEGUN})
        if Flight.FRESH in groups and shared_use_in(self._model).effect(statement) is Effect.USES:
            return _aged(groups)
        return groups

    def _is_pipeline(self, statement: Statement) -> bool:
        return statement[0].text in LOOP_KEYWORDS and all(self._leads_to(each, statement) for each in (STARTS, WAITS))

    def _leads_to(self, words: frozenset[str], statement: Statement) -> bool:
        return bool(ways_to(self._model, words).among(statement))


def _aged(groups: frozenset[Flight]) -> frozenset[Flight]:
    return frozenset(Flight.AGED if each is Flight.FRESH else each for each in groups)
