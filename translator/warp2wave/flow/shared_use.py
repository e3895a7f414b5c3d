"""What a statement leaves behind it: shared memory in use, or a barrier that has ended all use. Read from tokens."""

import re
from enum import Enum
from functools import cache

from warp2wave.flow.barrier_objects import OBJECT_WAITS
from warp2wave.flow.together import HEADS, Statement, head_of, statement_place, together_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.shared_variables import SHARED
from warp2wave.meaning.ways import near_ways_to
from warp2wave.syntax.brackets import (
    after_template_arguments,
    before_template_arguments,
    closing,
    enclosing,
    inside_of,
    last_before,
    statement_start,
)
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import PTX_ASYNC_COPY, PTX_BARRIER, PTX_NAMED_BARRIER
from warp2wave.syntax.tokens import Kind, Token
from warp2wave.syntax.variables import declared_after, declared_type

COPIES = frozenset({PTX_ASYNC_COPY, "__pipeline_memcpy_async", "memcpy_async"})
_SHARED_PTX = re.compile(r"(?:ld|st)matrix|\b(?:ld|st)\.[\w.]*shared")


class Effect(Enum):
    NONE = "neither"
    USES = "shared memory may be in use"
    ENDS_USE = "all threads have finished with it"


def shared_use_in(model: Model) -> "SharedUse":
    return model.remember(SharedUse, lambda: SharedUse(model))


class SharedUse:
    def __init__(self, model: Model) -> None:
        self._model, self._together, self._copies = model, together_in(model), near_ways_to(model, COPIES)
        self._addresses = cache(self._find_addresses)
        self._effects: dict[Token, Effect] = {}
        self._effects_before: dict[Token, Effect] = {}
        self._after_barrier = set[Token]()

    def add_barrier(self, statement: Statement) -> bool:
        """Notes that the port has one before it. False if it had already."""
        is_new = statement[0] not in self._after_barrier
        self._after_barrier.add(statement[0])
        self._effects.clear()
        self._effects_before.clear()
        return is_new

    def starts_copy(self, token: Token) -> bool:
        """Whether a token that leads to a copy may start it before any barrier."""
        if not token.is_name or token.text in self._model.index.macros:
            return True
        if after_template_arguments(token).text != "(" or self._model.variables.declarator(token) is token:
            return False
        bodies = self._together.bodies(token)
        return not bodies or any(shared_use_in(model)._copies_first(body) for model, body in bodies)

    def _copies_first(self, body: Token) -> bool:
        for statement in self._together.parts(body.through(closing(body))):
            if self._copies.among(statement) or self._together.is_barrier(statement):
                return bool(self._copies.among(statement))
        return False

    def may_wait(self, call: Token) -> bool:
        bodies = (body.through(closing(body)) for _, body in self._together.bodies(call))
        spelled = self._model.words_of([call, *(token for body in bodies for token in body)])
        return ("(" in spelled and not any("commit" in word for word in spelled)) or any("wait" in w for w in spelled)

    def is_in_copy(self, token: Token) -> bool:
        while (token := enclosing(token)).text in ("(", "["):
            if self._copies.among([before_template_arguments(token.previous)]):
                return True
        return False

    def last_effect(self, statements: list[Statement]) -> Effect:
        for statement in filter(None, reversed(statements)):
            if (effect := self.effect(statement)) is not Effect.NONE:
                return effect
            if statement[0] in self._after_barrier:
                return Effect.ENDS_USE
        return Effect.NONE

    def effect_before(self, block: Statement, statement: Statement) -> Effect:
        """The last effect of those before it in its block."""
        parts, effect = self._together.parts(block), Effect.NONE
        for at in reversed(range(statement_place(parts, statement[0]))):
            effect = self.last_effect([parts[at]])
            if effect is not Effect.NONE or parts[at][0] in self._effects_before:
                effect = self._effects_before[parts[at][0]] if effect is Effect.NONE else effect
                break
        self._effects_before[statement[0]] = effect
        return effect

    def effect(self, statement: Statement) -> Effect:
        first = statement[0]
        if first not in self._effects:
            self._effects[first] = Effect.NONE  # for a function that calls itself
            self._effects[first] = self._find_effect(statement)
        return self._effects[first]

    def _find_effect(self, statement: Statement) -> Effect:
        parts = self._together.parts(statement)
        if statement[0].text == "{":
            return self.last_effect(parts)
        if statement[0].text != "for" and self._waits_for_slot(statement):
            return Effect.ENDS_USE
        if statement[0].text in HEADS:
            effects = {self.last_effect([each]) for each in (head_of(statement), *parts)}
            return Effect.USES if Effect.USES in effects else Effect.NONE
        # A pipeline that threads share hands over its stages itself.
        is_acquired = "producer_acquire" in words(statement) and self._model.visible.mentions("pipeline_shared_state")
        if is_acquired or "arrive_and_wait" in words(statement) or self._together.is_plain_barrier(statement):
            return Effect.ENDS_USE
        if any(token.text == "[" and token.previous.text == "=" and lambda_body(token) for token in statement):
            return Effect.NONE
        effect = self._of_calls(statement)
        return Effect.USES if effect is Effect.NONE and self._spells_use(statement) else effect

    def _waits_for_slot(self, statement: Statement) -> bool:
        """As a producer does, with no other work, and often under a test that skips the first turns."""
        counted = {PTX_BARRIER} if self._model.visible.mentions(PTX_NAMED_BARRIER) else set()
        words = frozenset(filter(self._model.visible.mentions, OBJECT_WAITS | counted))
        if not words or not near_ways_to(self._model, words).among(statement):
            return False
        parts = self._together.parts(statement)
        return Effect.USES not in (map(self.effect, parts) if parts else [self._of_calls(statement)])

    def _of_calls(self, statement: Statement) -> Effect:
        model, function = self._model, self._model.file.function_of(statement[0])
        is_handed = not (function and model.is_kernel(function)) or any(map(self.is_shared, statement))
        declaring, effects = model.near_reach.leading_to(SHARED | self._outer_arrays()).names, set()
        for call in (token for token in statement if token.next.text in "(<" and not self.is_in_copy(token)):
            for owner, body in self._together.bodies(call):
                effect = shared_use_in(owner).effect(body.through(closing(body)))
                if effect is not Effect.USES or is_handed or call.text in declaring or model.variables.declarator(call):
                    effects.add(effect)
        if Effect.USES in effects:
            return Effect.USES
        return Effect.ENDS_USE if self._together.is_barrier(statement) else Effect.NONE

    def _spells_use(self, statement: Statement) -> bool:
        spelled = self._model.words_of(statement)
        if any(map(_SHARED_PTX.search, spelled)):
            return True
        is_copy = any("cp.async" in word for word in spelled) or {"ptx", "cp_async"} <= spelled  # as it is lowered
        if "__shared__" in spelled or self._sets_address(statement) or is_copy or _only_converts(statement, spelled):
            return False
        hidden = spelled.difference(words(statement))  # by macros
        function = self._model.file.function_of(statement[0])
        if function and not self._addresses(function).isdisjoint(hidden) and not self._copies.among(statement):
            return True
        return any(self.is_shared(token) and not self.is_in_copy(token) for token in statement)

    def is_shared(self, token: Token) -> bool:
        """Whether it may name shared memory, or an address in it."""
        model, function = self._model, self._model.file.function_of(token)
        if not function or not token.is_name:
            return False
        before = token.previous.previous if token.previous.text == "(" else token.previous
        is_followed = token.next.text == "[" or (before.text == "*" and _starts_operand(before))
        is_member = is_followed and not model.is_kernel(function) and not model.variables.declarator(token)
        return is_member or token.text in self._addresses(function)

    def _outer_arrays(self) -> frozenset[str]:
        declared = self._model.visible.outside_bodies("__shared__")
        return frozenset(name for token in declared for name in declared_after(token))

    def _find_addresses(self, function: Function) -> set[str]:
        model, names = self._model, set(self._outer_arrays())
        if not model.is_kernel(function):
            parameters = inside_of(function.parameters)
            own = (token for token in parameters if not token.text.startswith("w2w_"))
            kinds = ((token.text, declared_type(token)) for token in own if token.next.text in ",)[=")
            names |= {name for name, kind in kinds if kind and (kind.indirections or not size_of(kind.name))}
        giving = model.project.standing_for(SHARED) | model.near_reach.leading_to(SHARED).names
        for token in function.body.until(function.last):
            if token.text in model.project.standing_for(SHARED):
                names.update(declared_after(token))
            elif token.text in names or token.text in giving:
                first = self._together.nest(token)[-1][0]
                first = first.next.next if first.text == "for" else first
                if name := self._sets_address(first.through(last_before(first, frozenset(";")))):
                    names.add(name)
        return names

    def _is_shared_variable(self, token: Token) -> bool:
        declarator = self._model.variables.declarator(token)
        return bool(declarator) and "__shared__" in words(statement_start(declarator).through(declarator))

    def _sets_address(self, statement: Statement) -> str | None:
        """The variable that it sets, if that is to an address and not to what lies there."""
        name = last_before(statement[0], frozenset({"=", "+=", "-=", "(", "{", ";"})) if statement else None
        if not name or name.next.text == ";" or not (declarator := self._model.variables.declarator(name)):
            return None
        kind, value = declared_type(declarator), name.next.until(statement[-1].next)
        is_lent = declarator.previous.text == "&" or any("cvta" in word or "smem_ptr" in word for word in words(value))
        is_read = any(each.text in ("[", "->") or (each.text == "*" and _starts_operand(each)) for each in value)
        is_read |= bool(kind and size_of(kind.name)) and any(map(self._is_shared_variable, value))
        is_read &= "&" not in words(value[:1])
        is_number = bool(kind and size_of(kind.name) and "(" in words(value))
        return name.text if is_lent or (kind and kind.indirections) or not (is_read or is_number) else None


def _only_converts(statement: Statement, spelled: set[str]) -> bool:
    """Whether it turns an address into a number, and reads nothing there."""
    is_read = any(
        "[" in each.text or each.text == "->" or (each.text == "*" and _starts_operand(each)) for each in statement
    )
    is_result = statement[0].text == "return" or "asm" in statement[0].text
    return is_result and not is_read and any("cvta" in word for word in spelled)


def _starts_operand(token: Token) -> bool:
    before = token.previous
    return before.text == "return" or (before.kind is Kind.SYMBOL and before.text not in (")", "]", ">"))
