"""Blaming only code that is used: what stands in the way of the rest is a note, and is kept from the compiler."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

from warp2wave.core.edits import Edit, Span, insert
from warp2wave.core.findings import Severity
from warp2wave.core.outcomes import Change, Problem
from warp2wave.core.tables import Row, describe_gap
from warp2wave.engine import stubs
from warp2wave.engine.rule import all_rules
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.doubtful_uses import Branch, DoubtfulUses
from warp2wave.meaning.tree.gaps import is_missing, may_have_gaps, missing_headers
from warp2wave.meaning.tree.spread import EVALUATED
from warp2wave.meaning.tree.unused import ONLY_IF_USED, Unused, unused_in
from warp2wave.ptx.statements import brackets
from warp2wave.support.headers import NOT_PORTED_HEADER
from warp2wave.syntax.directives import HeaderName
from warp2wave.syntax.functions import Function
from warp2wave.syntax.marks import ASM_KEYWORDS
from warp2wave.syntax.parts import FilePart, PartKind
from warp2wave.syntax.tokens import Token

UNUSED_RULE = "unused-code"
_PTX_RULE = "inline-ptx"
_NAME_RULES = frozenset({"no-counterpart", "newer-hip", "foreign-library"})
# Each of their findings is about its own place. Another rule may report a cause once, at the first of its uses.
_LOCAL_RULES = _NAME_RULES | {_PTX_RULE, "device-launch"}
# A foreign library is reported once, so that finding stands for its other uses too.
_DOUBTED_RULES = _LOCAL_RULES - {"foreign-library"}

Reported = tuple[str, Problem]


def excuse_unused(unit: Unit, problems: list[Reported], edits: Iterable[Edit]) -> tuple[list[Reported], list[Change]]:
    """The problems as they stand then, and the stubs. `edits` are those of the rules."""
    local = _LOCAL_RULES | {"api-name"} | {rule.name for rule in all_rules() if ".hazards." in rule.module}
    suspects = [each for each in problems if each[0] in local and each[1].severity is not Severity.NOTE]
    suspects = [each for each in suspects if not unit.file.arms.at(each[1].at.start).is_dead]
    if not unit.is_cuda or not (suspects or may_have_gaps(unit.project) or _may_emit_asm(unit)):
        return problems, []
    unused, stubber = unused_in(unit.project, unit.path), _Stubber(unit, edits)
    excused = {id(problem) for _, problem in suspects if problem.at.start in unused.headers}
    changes = [stubber.without_header(header) for header in unit.file.headers if header.start in unused.headers]
    changes += _pasted_from_missing_headers(unit)
    held = defaultdict[FilePart, list[Reported]](list)
    for rule, problem in suspects:
        if not isinstance(problem.at, HeaderName) and (part := unit.unused_part(problem.at)):
            held[part].append((rule, problem))
    if affected := {start for start, each in unused.parts.items() if each.cause or _emits_stub(unit, each)}:
        parts = unit.index.outlines[unit.path].parts
        held.update({part: [] for part in parts if part.start in affected and part not in held})
    for part in sorted(held, key=attrgetter("start")):
        if change := stubber.stubbed(part, unused.parts[part.start], held[part]):
            changes.append(change)
            excused.update(id(problem) for _, problem in held[part])
    errors = [each for each in suspects if each[0] in _DOUBTED_RULES and each[1].severity is Severity.ERROR]
    for change, found in _in_doubtful_code(unit, stubber, [each for each in errors if id(each[1]) not in excused]):
        made = {edit for each in changes for edit in each.edits}
        changes.append(replace(change, edits=[edit for edit in change.edits if edit not in made]))
        excused.update(id(problem) for _, problem in found)
    judged = [(rule, replace(each, is_unused=True) if id(each) in excused else each) for rule, each in problems]
    return judged, [change for change in changes if change and (change.edits or change.aliases)]


def _pasted_from_missing_headers(unit: Unit) -> Iterator[Change]:
    """A macro may form a type of a header that is left out, in a template that nothing calls."""
    left_out = unused_in(unit.project, unit.path).headers
    for offset, pattern in missing_headers(unit.project, unit.path).items():
        if offset in left_out and (names := sorted(filter(pattern.fullmatch, unit.pasting.results))):
            yield Change(
                Edit(offset, offset, ""), [], NOT_PORTED_HEADER, aliases=[(n, "W2W_MISSING_POINTER") for n in names]
            )


def _in_doubtful_code(
    unit: Unit, stubber: "_Stubber", errors: list[Reported]
) -> Iterator[tuple[Change, list[Reported]]]:
    """The stubs for errors in code that is used only going by its name, each with the errors that it settles."""
    held = defaultdict[tuple[FilePart, Branch | Span | None], list[Reported]](list)
    doubts, in_port = DoubtfulUses(unit), DoubtfulUses(unit, needs_proof=True)
    for rule, problem in errors:
        at = problem.at
        if isinstance(at, HeaderName) or not (part := unit.part_at(at)) or unit.unused_part(at):
            continue
        if _is_behind_stub(unit, at) and in_port.is_left_unbuilt(at):
            yield Change(Edit(at.start, at.start, ""), []), [(rule, problem)]
        elif unit.is_of_library or doubts.is_uncalled(part):  # only the compiler knows which instances are made
            held[part, None].append((rule, problem))
        elif branch := doubts.discarded_branch(part, at.start):
            held[part, branch].append((rule, problem))
        elif rule in _NAME_RULES and isinstance(at, Token) and doubts.is_unread_pointer(part, at):
            held[part, at].append((rule, problem))
    stubbed = set()
    for (part, piece), found in held.items():
        if isinstance(piece, Branch):
            change = stubber.without_branch(piece, found)
        else:
            change = stubber.without_pointees(part, doubts) if piece else stubber.without_callee(part, found)
        if change:
            stubbed.add(part)
            yield change, found
    functions = [part for part in stubbed if part.form is not PartKind.CLASS and not unit.is_of_library]
    for user in doubts.emitted_users(functions):
        yield Change(Edit(user.start, user.start, ""), [_only_if_used(user)], NOT_PORTED_HEADER), []


def _is_behind_stub(unit: Unit, at: Span) -> bool:
    """Whether an earlier translation has left it to nvcc alone."""
    arm, code = unit.file.arms.at(at.start), unit.file.code
    after = bisect_left(code, arm.end, key=attrgetter("start"))
    return arm.condition == ("!", "W2W_AMD") and code.texts[after : after + 1] == [stubs.NOT_PORTED]


def _only_if_used(part: FilePart) -> Edit:
    return insert(part.attribute_at, f"{ONLY_IF_USED} ")


def _may_emit_asm(unit: Unit) -> bool:
    return bool(unit.file.blocks.functions) and any(unit.index.naming(unit.index.closure(unit.path), *ASM_KEYWORDS))


def _emits_stub(unit: Unit, unused: Unused) -> bool:
    def has_stubbed_asm(path: str) -> bool:
        other = Unit(unit.project, path)
        outcomes = next(rule for rule in all_rules() if rule.name == _PTX_RULE).check(other)
        errors = (each for each in outcomes if isinstance(each, Problem) and each.severity is Severity.ERROR)
        return any(other.unused_part(each.at) and not other.file.arms.at(each.at.start).is_dead for each in errors)

    paths = unit.index.naming(unit.index.closure(unit.path), *ASM_KEYWORDS)
    return unused.emits_gap or (unused.emits_asm and unit.remember(_PTX_RULE, lambda: any(map(has_stubbed_asm, paths))))


class _Stubber:
    def __init__(self, unit: Unit, edits: Iterable[Edit]) -> None:
        self._unit, self._file = unit, unit.file
        self._replaced = sorted(edit for edit in edits if edit.start < edit.end)

    def without_header(self, header: HeaderName) -> Change:
        is_hidden = self._file.arms.at(header.start).condition == ("!", "W2W_AMD")
        edits = [] if is_hidden else stubs.without_include(self._unit, header.start)
        return Change(header, edits, NOT_PORTED_HEADER if self._unit.is_portable else None)

    def stubbed(self, part: FilePart, unused: Unused, problems: Sequence[Reported]) -> Change | None:
        """None if the part cannot be kept from the compiler."""
        errors = sorted((each for each in problems if each[1].severity is Severity.ERROR), key=lambda e: e[1].at.start)
        names = self._missing_names(part, unused, [each.at for rule, each in errors if rule in _NAME_RULES])
        others = [each for rule, each in errors if rule not in _NAME_RULES]
        message = self._message(unused, [each for _, each in errors])
        function = self._file.function_at(part.end - 1) if part.form is PartKind.FUNCTION else None
        edits: list[Edit] = []
        if _emits_stub(self._unit, unused) or (unused.is_emitted and errors):
            edits.append(_only_if_used(part))
        if unused.is_unavailable and part.attribute_at and not self._is_marked(part):
            edits.append(insert(part.attribute_at, f"{stubs.stop(stubs.UNAVAILABLE, message)} "))
        statements = [self._without_asm(each) for each in others]
        if function and self._must_lose_body(function, part, unused, names, statements):
            if self._file.arm(function.body) is not self._file.arm(function.last):
                return None
            if not self._has_lost_body(function):
                edits += stubs.without_body(self._unit, function.body, function.last, message)
            names = [(token, row) for token, row in names if token.start < function.body.start]
        elif None in statements:
            return None
        else:
            edits += (edit for statement in statements for edit in statement or ())
        edits += stubs.stand_ins(names)
        return self._change(part.start, edits)

    def without_callee(self, part: FilePart, problems: Sequence[Reported]) -> Change | None:
        """Its users by name are still compiled, so they must get no made-up value or type from it."""
        shows_body = part.form is PartKind.MACRO or not {"auto", *EVALUATED}.isdisjoint(part.specifiers)
        if shows_body and not self._unit.is_of_library and any(rule != _PTX_RULE for rule, _ in problems):
            return None
        return self.stubbed(part, Unused(), problems)

    def without_branch(self, branch: Branch, problems: Sequence[Reported]) -> Change | None:
        (first, last), message = branch, problems[0][1].message
        if self._file.arm(first) is not self._file.arm(last):
            return None
        if first.text == "{":
            return self._change(first.start, stubs.without_body(self._unit, first, last, message))
        if self._file.arms.changes_between(first.start, last.start):
            return None
        edits = stubs.without_statement(first, last.previous if last.text == ";" else last, message)
        return self._change(first.start, edits if last.text == ";" else [edits[0], insert(last.end, ");")])

    def without_pointees(self, part: FilePart, doubts: DoubtfulUses) -> Change | None:
        """A pointer to a stand-in has the size of any other."""
        names = self._missing_names(part, Unused(), [part])
        if not all(doubts.is_unread_pointer(part, token) for token, _ in names):
            return None
        return self._change(part.start, list(stubs.stand_ins(names)))

    def _change(self, start: int, edits: list[Edit]) -> Change | None:
        if any(self._is_replaced(edit.start) for edit in edits):
            return None
        return Change(Edit(start, start, ""), list(dict.fromkeys(edits)), NOT_PORTED_HEADER)

    def _must_lose_body(
        self,
        function: Function,
        part: FilePart,
        unused: Unused,
        names: list[tuple[Token, Row | None]],
        statements: list[list[Edit] | None],
    ) -> bool:
        if None in statements or self._has_lost_body(function):
            return True
        if not EVALUATED.isdisjoint(self._unit.words_of(function.specifiers)):
            return False
        # A register that one statement declares may be another's too.
        shares_registers = bool(statements) and ".reg" in self._unit.source.text[part.start : part.end]
        shares_registers &= (
            sum(len(self._file.between(each, function.body, function.last)) for each in ASM_KEYWORDS) > 1
        )
        return bool(unused.cause or names or shares_registers)

    def _has_lost_body(self, function: Function) -> bool:
        stops = self._file.between(stubs.NOT_PORTED, function.body, function.last)
        return bool(stops) and stops[-1].index == function.last.index - 5

    def _is_marked(self, part: FilePart) -> bool:
        marks = self._unit.remember((__name__, stubs.UNAVAILABLE), partial(self._file.occurrences, [stubs.UNAVAILABLE]))
        return any(self._unit.part_at(mark) == part for mark in part.holds_of(marks))

    def _missing_names(self, part: FilePart, unused: Unused, reported: list[Span]) -> list[tuple[Token, Row | None]]:
        """A rule reports one name for a line, or for a library."""
        unit = self._unit

        def rows() -> dict[Token, Row]:
            uses = [(use.token, use.row) for use in unit.uses()] + [(use.token, use.row) for use in unit.member_uses]
            return {token: row for token, row in uses if is_missing(row) or unit.tables.is_too_new(row)}

        known = unit.remember(__name__, rows)
        ordered = unit.remember((__name__, "ordered"), lambda: sorted(known, key=attrgetter("start")))
        tokens = set(part.holds_of(ordered)) if reported or unused.gaps else set()
        for gap in unused.gaps:
            if "::" not in gap and gap not in unit.tables.names:
                tokens.update(part.holds_of(unit.remember((__name__, gap, 0), partial(unit.tokens, gap))))
        own = (token for token in tokens if unit.part_at(token) == part and not self._file.arm(token).is_dead)
        return [(token, known.get(token)) for token in sorted(own, key=attrgetter("start"))]

    def _without_asm(self, problem: Problem) -> list[Edit] | None:
        """None for what is no `asm` statement that can be left out alone."""
        keyword = problem.at
        if not isinstance(keyword, Token) or keyword.text not in ASM_KEYWORDS:
            return None
        closer = brackets(keyword)[1]
        if self._is_replaced(keyword.start + 1):  # lowered for its other texts, and with a stop for this one
            return []
        has_directive = self._file.arms.changes_between(keyword.start, closer.start)
        return (
            None if has_directive else stubs.without_statement(keyword, closer, self._first_message(keyword, problem))
        )

    def _first_message(self, keyword: Token, problem: Problem) -> str:
        return self._unit.remember((__name__, keyword), lambda: problem.message)

    def _message(self, unused: Unused, errors: list[Problem]) -> str:
        if errors:
            return errors[0].message
        row = self._unit.tables.names.get(unused.cause or "")
        return describe_gap(row, self._unit.tables.arch)[0] if row else f"`{unused.cause}` is not ported to HIP"

    def _is_replaced(self, offset: int) -> bool:
        before = bisect_left(self._replaced, offset, key=attrgetter("start"))
        return bool(before) and offset < self._replaced[before - 1].end
