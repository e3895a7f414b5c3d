"""Statements that all threads of a block run together, so that a barrier may stand before them. Read from tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from warp2wave.meaning.meetings import BLOCK_BARRIERS
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.ways import near_ways_to
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing, last_before, statement_start
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.control import LOOP_KEYWORDS, body_of, lambda_body, statement_end, statements_in
from warp2wave.syntax.expressions import tokens_until, words
from warp2wave.syntax.marks import PTX_BARRIER, PTX_NAMED_BARRIER, is_marked
from warp2wave.syntax.tokens import NO_TOKEN, Token

Statement = list[Token]
HEADS = LOOP_KEYWORDS | {"if", "switch"}
_OF_GROUPS = frozenset({"sync", "synchronize", "wait", "wait_prior"})
_BLOCK_GROUP = frozenset({"this_thread_block", "thread_block"})
_OF_THREADS = re.compile(r"(?i)threadIdx|thread_rank|meta_group_rank|lane_?id|warp_?id\w*")
_SAME_FOR_ALL = BUILTIN_TYPES | {"blockIdx", "blockDim", "gridDim", "warpSize", "min", "max", "true", "false", "const"}
_UNSURE = "?"


def together_in(model: Model) -> "Together":
    return model.remember(Together, lambda: Together(model))


def parts_of(statement: Statement) -> Iterator[Statement]:
    """The statements that it holds itself: those of a block, the arms of an `if`, or the body of a loop."""
    first = statement[0]
    if first.text == "{":
        yield from statements_in(first)
    elif first.text in HEADS and (last := statement_end(body := body_of(first))):
        yield body.through(last)
        if first.text == "if" and last.next.text == "else":
            yield last.next.next.through(statement[-1])


def head_of(statement: Statement) -> list[Token]:
    """What decides whether, or how often, its parts run."""
    if statement[0].text == "do":
        return enclosing(statement[-2]).through(statement[-2])
    return statement[0].until(body_of(statement[0])) if statement[0].text in HEADS else []


def statement_place(statements: list[Statement], token: Token) -> int:
    """Of the last that starts no later than the token, or -1."""
    return bisect_right(statements, token.index, key=lambda each: each[0].index) - 1


def outermost_loop(nest: list[Statement]) -> Statement | None:
    return next((each for each in nest if each[0].text in LOOP_KEYWORDS), None)


class Together:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._parts = cache(lambda first, last: [*parts_of(first.through(last))])
        self._whole, self._may_hold_barrier = cache(Token.through), cache(self._find_any_barrier)
        self._beside_barriers, self._parting = cache(self._find_beside_barriers), cache(self._find_parting)
        self._barriers: dict[Token, bool] = {}
        self._whole_bodies: dict[Token, bool] = {}
        self._splits: dict[Token, bool] = {}

    def parts(self, statement: Statement) -> list[Statement]:
        return self._parts(statement[0], statement[-1])

    def nest(self, token: Token) -> list[Statement]:
        """The statements that hold the token, from the body of its function or lambda inwards."""
        function = self.model.file.function_of(token)
        if not function or token.start < function.body.start:
            return []
        nest = [self._whole(function.body, function.last)]
        while True:
            parts = self.parts(nest[-1])
            if (at := statement_place(parts, token)) >= 0 and token.index <= parts[at][-1].index:
                nest.append(parts[at])
                continue
            bodies = (lambda_body(each) for each in nest[-1][: token.index - nest[-1][0].index] if each.text == "[")
            body = next((each for each in bodies if each and each.start < token.start < closing(each).start), None)
            if not body:
                return nest
            nest = [self._whole(body, closing(body))]

    def bodies(self, callee: Token) -> list[tuple[Model, Token]]:
        """The opening braces of the lambda, or of the project's functions, that a call may run."""
        model = self.model
        if not callee.is_name or after_template_arguments(callee).text != "(":
            return []
        if declarator := model.variables.declarator(callee):
            return [(model, body)] if declarator is not callee and (body := lambda_body(declarator.next.next)) else []
        found = [] if model.visible.is_common(callee.text) else model.visible.definitions(callee.text)
        return [(model.of_file(path), function.body) for path, function in found]

    def is_barrier(self, statement: Statement) -> bool:
        """Whether whoever runs it waits for the whole block."""
        first = statement[0]
        if first not in self._barriers:
            self._barriers[first] = False  # for a function that calls itself
            self._barriers[first] = self._is_barrier(statement)
        return self._barriers[first]

    def _is_barrier(self, statement: Statement) -> bool:
        if statement[0].text == "{":
            return any(map(self.is_barrier, takewhile(lambda each: "return" not in words(each), self.parts(statement))))
        if self.is_plain_barrier(statement):
            return True
        called = (self.bodies(token) for token in statement) if _is_plain(words(statement)) else ()
        return any(
            bodies and all(together_in(model).is_barrier(body.through(closing(body))) for model, body in bodies)
            for bodies in called
        )

    def is_plain_barrier(self, statement: Statement) -> bool:
        """Whether it is the barrier itself, and no call of the project's."""
        spelled = set() if self.model.file.arm(statement[0]).is_dead else self.model.words_of(statement)
        may_be_macro = statement[0].text.isupper() or statement[0].text in BLOCK_BARRIERS
        if not _is_plain(list(spelled - {"do", "while", "{"} if may_be_macro else spelled)):
            return False
        in_ptx = any(re.search(r"^[^@]*\bbar(?:rier)?(?:\.cta)?\.(?:sync|red)", word) for word in spelled)
        in_ptx &= not any(is_marked(word, PTX_NAMED_BARRIER) for word in spelled)
        return in_ptx or not BLOCK_BARRIERS.isdisjoint(spelled) or self.is_of_block(statement, _OF_GROUPS)

    def is_of_block(self, statement: Statement, calls: frozenset[str]) -> bool:
        """Whether it makes one of those calls on the group of all threads in the block."""
        for call in (token for token in statement if token.text in calls) if _is_plain(words(statement)) else ():
            argument = last_before(after_template_arguments(call).next, frozenset(","))
            group = call.previous.previous if call.previous.text == "." else argument
            group = enclosing(group).previous if group.text == ")" else group
            declarator = self.model.variables.declarator(group)
            value = last_before(declarator.next.next, frozenset(";,")) if declarator.next.text == "=" else NO_TOKEN
            kind = declarator.previous.previous if declarator.previous.text == "&" else declarator.previous
            if not _BLOCK_GROUP.isdisjoint({group.text, kind.text, value and enclosing(value).previous.text}):
                return True
        return False

    def has_barrier_beside(self, nest: list[Statement]) -> bool:
        """Whether the last statement's threads are just those of a barrier in the same block."""
        if any(each[0].text == "switch" for each in nest[-3:-1]):
            return False
        outer = nest[-2]
        if outer[0].text != "{":
            return not self._may_skip(nest[-1], "continue") and self.is_barrier(nest[-1])
        return nest[-1][0] in self._beside_barriers(outer[0], outer[-1])

    def _find_beside_barriers(self, first: Token, last: Token) -> set[Token]:
        """The starts of a block's statements. Threads that break out of a loop with a barrier must all do so."""
        found, stretch, has_barrier = set[Token](), list[Token](), False
        for each in self._parts(first, last):
            if self._may_skip(each, "continue"):
                found.update([*stretch, each[0]] * has_barrier)
                stretch, has_barrier = [], False
            else:
                stretch.append(each[0])
                has_barrier = has_barrier or self.is_barrier(each)
        return found.union(stretch * has_barrier)

    def _find_parting(self, first: Token, last: Token) -> Token:
        """The start of a block's first statement after which only some threads may go on, or else its end."""
        return next((each[0] for each in self._parts(first, last) if self._may_skip(each, "break", "continue")), last)

    def is_whole(self, nest: list[Statement]) -> bool:
        """Whether all threads run the last statement, in a kernel that has barriers."""
        function = self.model.file.function_of(nest[0][0])
        if len(nest) == 1 and function and function.body is nest[0][0] and self.model.is_kernel(function):
            return self.may_hold_barrier(nest[0])
        if len(nest) == 1:
            return self._is_called_by_all(nest[0][0])
        if self.has_barrier_beside(nest):
            return True
        outer, jumps = nest[-2], ("break", "continue")
        if outer[0].text == "{":
            may_part = self._parting(outer[0], outer[-1]).index < nest[-1][0].index
        else:
            may_leave = outer[0].text != "if" and self._may_skip(nest[-1], *jumps)
            may_part = may_leave or outer[0].text == "switch" or not self.is_uniform(head_of(outer))
        return not may_part and self.is_whole(nest[:-1])

    def _is_called_by_all(self, body: Token) -> bool:
        if body not in self._whole_bodies:
            self._whole_bodies[body] = False
            nests = [(together, together.nest(use)) for together, use in self._callers(body)]
            self._whole_bodies[body] = bool(nests) and all(
                nest[1:] and _is_plain(words(nest[-1])) and together.is_whole(nest) for together, nest in nests
            )
        return self._whole_bodies[body]

    def _callers(self, body: Token) -> "Iterator[tuple[Together, Token]]":
        model, function = self.model, self.model.file.function_of(body)
        if function and function.body is not body:
            name = last_before(statement_start(body), frozenset("="))
            yield from ((self, use) for use in model.file.between(name.text, closing(body), function.last))
        elif function and not model.is_kernel(function):
            for user, use in model.uses_in_view(function.name.text):
                holder = user.file.function_of(use)
                if use.run is not user.file.code or (holder and holder.body.start < use.start):
                    yield together_in(user), use

    def _may_skip(self, statement: Statement, *jumps: str) -> bool:
        """Whether only some threads may go on after it. Those that return from a kernel no longer count."""
        first, function = statement[0], self.model.file.function_of(statement[0])
        if first.text in HEADS or first.text == "{":
            jumps = jumps if first.text in ("if", "{") else ("continue",) if first.text == "switch" else ()
            if first.text != "{" and not self.is_uniform(head_of(statement)):
                is_of_kernel = function and self.model.is_kernel(function) and self.nest(first)[0][0] is function.body
                return not {"goto", *jumps, *["return"] * (not is_of_kernel)}.isdisjoint(words(statement))
        return any(self._may_skip(each, *jumps) for each in self.parts(statement))

    def has_roles(self, token: Token) -> bool:
        """Whether its function or a caller gives threads different barriers, whose counts must then stay equal."""
        model, function = self.model, self.model.file.function_of(token)
        if function and function.body not in self._splits:
            self._splits[function.body] = False
            tests = model.file.between("if", function.body, function.last)
            branches = (each.through(statement_end(each)) for each in [*tests, *self._switches(function.body)])
            self._splits[function.body] = any(
                branch and self.is_by_thread(head_of(branch)) and self.may_hold_barrier(branch) for branch in branches
            ) or any(together.has_roles(use) for together, use in self._callers(function.body))
        return bool(function and self._splits[function.body])

    def _switches(self, body: Token) -> list[Token]:
        return self.model.file.between("switch", body, closing(body))

    def is_among_barriers(self, nest: list[Statement]) -> bool:
        """Whether a loop around the last statement may hold one, or else its function or a caller."""
        if loop := outermost_loop(nest):
            return self.may_hold_barrier(loop)
        callers = ((together, together.nest(use)) for together, use in self._callers(nest[0][0]))
        return self.may_hold_barrier(nest[0]) or any(t.may_hold_barrier(each[0]) for t, each in callers if each)

    def may_hold_barrier(self, statement: Statement) -> bool:
        return self._may_hold_barrier(statement[0], statement[-1])

    def _find_any_barrier(self, first: Token, last: Token) -> bool:
        leads = near_ways_to(self.model, BLOCK_BARRIERS | {PTX_BARRIER, "sync"}).among(first.through(last))
        return any(token.text != "sync" or self.is_plain_barrier(self.nest(token)[-1]) for token in leads)

    def is_uniform(self, tokens: list[Token]) -> bool:
        return words(tokens[:1]) == ["constexpr"] or not self._sources(tokens, set())

    def is_by_thread(self, tokens: list[Token]) -> bool:
        sources = self._sources(tokens, set())
        reading = self.model.near_reach.leading_to(frozenset({"threadIdx", "thread_rank"})).names
        return any(map(_OF_THREADS.fullmatch, sources)) or not reading.isdisjoint(sources)

    def _sources(self, tokens: list[Token], seen: set[Token]) -> set[str]:
        """The names that its value comes from, but for those that all threads of a block are sure to agree on."""
        model, found = self.model, set[str]()
        for token in (each for each in tokens if each.is_name and each.text not in _SAME_FOR_ALL):
            declarator, function = model.variables.declarator(token), model.file.function_of(token)
            if not (declarator and function):
                names = {word for word in model.words_of([token]) if word.isidentifier()} - model.index.macros.keys()
                is_field = token.previous.text == "." and token.next.text != "("
                found |= set() if is_field else names - _SAME_FOR_ALL - model.visible.compile_time_names
            elif declarator not in seen and declarator.start > function.parameters.start:
                seen.add(declarator)
                is_counter = enclosing(declarator).previous.text == "for"
                header = enclosing(declarator).until(closing(enclosing(declarator))) if is_counter else []
                is_given = declarator.start < function.body.start and model.is_kernel(function)
                is_set = declarator.next.text == "=" and declarator.start > function.body.start
                is_changed = any(each.name not in header for each in ranges(model).changes.of(declarator))
                found |= self._sources(header or tokens_until(declarator.next.next, frozenset(";,")) * is_set, seen)
                found |= {_UNSURE, token.text} if is_changed or not (is_given or is_set) else set()
        return found


def _is_plain(spelled: list[str]) -> bool:
    """Whether every call in it is made."""
    return HEADS.isdisjoint(spelled) and {"?", "&&", "||", "{"}.isdisjoint(spelled)
