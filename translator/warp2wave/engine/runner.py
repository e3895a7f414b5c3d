"""Running every rule on one file."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.edits import Composite, Edit, apply_edits, collisions, copies_resolved
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.core.packed import Packed
from warp2wave.engine.library_findings import is_worth_telling
from warp2wave.engine.linked_headers import for_every_depth
from warp2wave.engine.preamble import preamble_edits
from warp2wave.engine.results import FileResult
from warp2wave.engine.rule import rules_for
from warp2wave.engine.suppressions import RULE, Suppressions, read_suppressions
from warp2wave.engine.unit import Unit
from warp2wave.engine.unused_code import UNUSED_RULE, excuse_unused
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.portable.placement import with_fewest_includes
from warp2wave.syntax.arms import Side
from warp2wave.syntax.tokens import comment_spans


def rewrite(unit: Unit) -> FileResult:
    changes, problems = _outcomes(unit)
    problems += _shortfalls(unit)
    suppressions = read_suppressions(unit.project.tree.shown(unit.path), unit.source, comment_spans(unit.source))
    if suppressions.regions:
        changes = _outside_regions(suppressions, changes, problems)
    changes = _without_collisions(_with_composites_resolved(unit, _with_copies_resolved(unit, changes)), problems)
    problems, stubs = excuse_unused(unit, problems, (edit for _, change in changes for edit in change.edits))
    changes += _outside_regions(suppressions, [(UNUSED_RULE, stub) for stub in stubs], problems)
    if unit.is_portable:
        changes = [(rule, with_fewest_includes(unit.project, unit.path, change)) for rule, change in changes]
    mappings = frozenset(each for _, change in changes for each in change.mappings)
    preamble = _preamble(unit, suppressions, [change for _, change in changes])
    edits = [*preamble, *(edit for _, change in changes for edit in change.edits)]
    text, lines = apply_edits(unit.source, for_every_depth(unit, edits))
    if unit.is_of_library:
        problems = [(rule, each) for rule, each in problems if is_worth_telling(unit, rule, each)]
    findings = suppressions.applied(_finding(unit, rule, problem) for rule, problem in problems)
    counts = Counter(rule for rule, change in changes if change.edits or change.aliases)
    output = unit.source.encode(text) if text != unit.source.text else None
    original = None if output is None else Packed(unit.source.encode(unit.source.text))
    return FileResult(output, findings, counts, lines, mappings, original=original, suppressions=suppressions)


def _outcomes(unit: Unit) -> tuple[list[tuple[str, Change]], list[tuple[str, Problem]]]:
    changes: list[tuple[str, Change]] = []
    problems: list[tuple[str, Problem]] = []
    for rule, view in rules_for(unit):
        try:
            for outcome in rule.check(view):
                if isinstance(outcome, Change):
                    if view is unit or (rule.name, outcome) not in changes:
                        changes.append((rule.name, outcome))
                elif view is unit or (outcome.rule or rule.name, outcome) not in problems:
                    problems.append((outcome.rule or rule.name, outcome))
        except TooLargeError as cause:
            unit.give_up(Edit(0, 0, ""), str(cause), f"this file is not checked for `{rule.name}`")
    return changes, problems


def _shortfalls(unit: Unit) -> Iterator[tuple[str, Problem]]:
    for path, rule, problem in unit.project.shortfalls:
        if path != unit.path:
            place = f"{unit.project.tree.shown(path)}:{unit.project.read(path).source.line_number(problem.at.start)}"
            problem = replace(problem, at=Edit(0, 0, ""), message=f"at {place}, {problem.message}")
        yield rule, problem


def _outside_regions(
    suppressions: Suppressions, changes: list[tuple[str, Change]], problems: list[tuple[str, Problem]]
) -> list[tuple[str, Change]]:
    kept = []
    for rule, change in changes if not suppressions.covers_all else ():
        spans: list[Edit | Composite] = [*change.edits, *filter(None, [change.composite])]
        inside = [bool(suppressions.region_at(each.start, each.end)) for each in spans]
        is_about_region = suppressions.region_at(change.at.start, change.at.start)
        # A change with no edit only asks for a header, often once for all of a file's uses.
        if not any(inside):
            kept.append((rule, change))
        elif not all(inside) or not is_about_region:
            message = f"the edit that {rule} needs here reaches into a `warp2wave: off` region, so it was not made"
            problems.append((RULE, error(change.at, message, "put the whole construct inside the region, or outside")))
    return kept


def _preamble(unit: Unit, suppressions: Suppressions, changes: list[Change]) -> list[Edit]:
    if suppressions.covers_all:
        return []
    file, edits = unit.file, preamble_edits(unit, changes)

    def placed(edit: Edit) -> Edit | None:
        def fits(offset: int) -> bool:
            is_reached = file.arms.at(offset).requirements <= file.arms.at(edit.start).requirements
            return is_reached and unit.is_at_file_scope(offset)

        return suppressions.placed_lines(unit.source, edit, fits=fits)

    return list(filter(None, map(placed, edits)))


def _with_copies_resolved(unit: Unit, changes: list[tuple[str, Change]]) -> list[tuple[str, Change]]:
    edits = [edit for _, change in changes for edit in change.edits]
    if not any(edit.copy for edit in edits):
        return changes
    resolved = copies_resolved(unit.source, edits)
    return [(rule, replace(each, edits=[resolved.get(edit, edit) for edit in each.edits])) for rule, each in changes]


def _with_composites_resolved(unit: Unit, changes: list[tuple[str, Change]]) -> list[tuple[str, Change]]:
    composites = sorted((change.composite for _, change in changes if change.composite), key=lambda each: each.start)
    if not composites:
        return changes
    inner: dict[Composite, list[Edit]] = {each: [] for each in composites}

    def stays_outside(edit: Edit) -> bool:
        holder = composites[bisect_left(composites, edit.start, key=lambda each: each.start) - 1]
        if is_inside := holder.start < edit.start and edit.end < holder.end:
            inner[holder].append(edit)
        return not is_inside

    kept = [(rule, replace(change, edits=list(filter(stays_outside, change.edits)))) for rule, change in changes]
    return [
        (rule, replace(change, edits=[own.resolved(unit.source, inner[own])]) if (own := change.composite) else change)
        for rule, change in kept
    ]


def _without_collisions(
    changes: list[tuple[str, Change]], problems: list[tuple[str, Problem]]
) -> list[tuple[str, Change]]:
    authors = {edit: rule for rule, change in changes for edit in change.edits}
    colliding = set()
    for first, second in collisions(authors):
        colliding |= {first, second}
        message = f"the rules {authors[first]} and {authors[second]} both edit this code, so neither edit was made"
        problems.append(("edit-conflict", error(second, message, "port this line by hand, and report the case")))
    return [(rule, change) for rule, change in changes if colliding.isdisjoint(change.edits)]


def _finding(unit: Unit, rule: str, problem: Problem) -> Finding:
    finding = about_file(unit.project.tree.shown(unit.path), rule, problem.message, problem.help, problem.severity)
    finding = replace(finding, is_fixed_by_port=problem.is_fixed_by_port).placed(
        unit.source, problem.at.start, problem.at.end
    )
    return _weighed(unit, problem, finding)


def _weighed(unit: Unit, problem: Problem, finding: Finding) -> Finding:
    """Code that the port does not build cannot stop it."""
    if problem.is_unused:
        message = f"{finding.message} (in code that nothing uses)"
        return replace(finding, severity=Severity.NOTE, ceiling=Severity.NOTE, message=message)
    arm = unit.file.arms.at(problem.at.start)
    if problem.at.start < arm.start and arm.parent:  # a condition is read even if it fails
        arm = arm.parent
    ceiling = Severity.NOTE if arm.is_dead else Severity.WARNING if arm.side is Side.CUDA_DEFAULT else Severity.ERROR
    if arm.is_dead and finding.severity is not Severity.NOTE:
        finding = replace(finding, severity=ceiling, message=f"{finding.message} (in an #if arm that is not built)")
    elif arm.side is Side.CUDA_DEFAULT and finding.severity is Severity.ERROR:
        message = f"{finding.message} (in an #if arm that the project's ROCm switch turns off)"
        finding = replace(finding, severity=ceiling, message=message)
    return replace(finding, ceiling=ceiling)
