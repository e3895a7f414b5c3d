"""Findings and the summary for a person at a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from warp2wave.core.findings import Finding, Severity
from warp2wave.core.phrases import counted, some_of
from warp2wave.report.grouping import Group, Shortlist, shortlist
from warp2wave.report.lines import Line, line, print_lines, styled, width
from warp2wave.report.printable import printable, starts_command
from warp2wave.report.summary import Report

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold cyan"}
_MOST_FILES = _MOST_LINES = 8
_MOST_NAMES = 12


def print_report(report: Report, is_translation: bool, shows_all: bool, to_stderr: bool = False) -> None:
    findings = findings_lines(report.findings) if shows_all else shortened_lines(report.findings)
    print_lines([*findings, *summary_lines(report, is_translation)], to_stderr)


def findings_lines(findings: Iterable[Finding]) -> Iterator[Line]:
    for finding in findings:
        yield from _finding_lines(finding)
        yield line()


def shortened_lines(findings: Sequence[Finding]) -> Iterator[Line]:
    """Each cause once, and no note that asks for nothing."""
    short = shortlist(findings)
    for group in short.groups:
        yield from _finding_lines(group.findings[0])
        if len(group.findings) > 1:
            yield from _place_lines(group)
        yield line()
    if omitted := _omissions(short):
        yield styled(f"Left out: {omitted}. `--all-findings` shows everything.", "dim")
        yield line()


def _omissions(short: Shortlist) -> str:
    idle = f"{counted(short.idle_notes, 'note')} that {'asks' if short.idle_notes == 1 else 'ask'} for nothing"
    repeats = f"{counted(short.repeats, 'repeat')} of a cause above"
    return ", and ".join([idle] * bool(short.idle_notes) + [repeats] * bool(short.repeats))


def _place_lines(group: Group) -> Iterator[Line]:
    files = group.lines_by_file
    yield styled(f"  {counted(len(group.findings), 'place')} in {counted(len(files), 'file')} have this cause:", "bold")
    for path, numbers in list(files.items())[:_MOST_FILES]:
        yield line(f"    {_shown(path)}:{some_of(list(map(str, numbers)), _MOST_LINES)}")
    if len(files) > _MOST_FILES:
        yield line(f"    and {counted(len(files) - _MOST_FILES, 'more file')}")
    if names := group.names:
        yield line(("  they concern: ", "bold"), printable(some_of(names, _MOST_NAMES)))


def _shown(path: str) -> str:
    # With the colon that follows it, a path of one colon would do.
    return printable("./" * starts_command(f"{path}:") + path)


def _finding_lines(finding: Finding) -> Iterator[Line]:
    style = _STYLES[finding.severity]
    yield line(
        (f"{_shown(finding.path)}:{finding.line}:{finding.column}: ", "bold"),
        (f"{finding.severity}: ", style),
        printable(finding.message),
        (f" [{finding.rule}]", "dim"),
    )
    if finding.snippet.strip() and finding.column <= len(finding.snippet):
        number = f"{finding.line:>5}"
        indent = width(printable(finding.snippet[: finding.column - 1]))
        yield line((f"{number} | ", "dim"), printable(finding.snippet))
        yield line((f"{'':{len(number)}} | ", "dim"), " " * indent, ("^" * max(1, finding.width), style))
    yield line(("  help: ", "bold"), printable(finding.help))


def summary_lines(report: Report, is_translation: bool) -> Iterator[Line]:
    files = f"{report.changed_files:,} of {counted(report.files, 'source file')}"
    yield styled(f"The port changes {files}." if is_translation else f"Checked; a port would change {files}.", "bold")
    if is_translation:
        yield from (line(f"{number:>7,}  {rule}") for rule, number in report.changes.most_common())
    if report.outcome:
        yield line(printable(report.outcome))
    yield from _totals_lines(report)
    if report.next_command:
        yield line()
        yield styled("Nothing was compiled or run, so the port is untested. Next, with hipcc installed:", "bold")
        yield line(f"  {printable(report.next_command)}")
    elif not is_translation:
        yield line("Nothing was run: `warp2wave verify` builds a port and tests it.")


def _totals_lines(report: Report) -> Iterator[Line]:
    left = [finding for finding in report.findings if finding.severity is not Severity.NOTE]
    if not left:
        yield styled("Nothing is new." if report.baselined else "No error or warning was found.", "bold")
        return
    totals = ", ".join(counted(report.count(severity), severity) for severity in (Severity.ERROR, Severity.WARNING))
    worst = Severity.ERROR if report.count(Severity.ERROR) else Severity.WARNING
    yield styled(f"Left to do by hand: {totals}.", _STYLES[worst])
    yield from (line(f"{number:>7,}  {rule}") for rule, number in Counter(each.rule for each in left).most_common())
    yield styled("`warp2wave explain RULE` tells more.", "dim")
