"""What warp2wave has to say about a place in the code."""

from dataclasses import dataclass, replace
from enum import StrEnum

from warp2wave.core.source import Source

_LONGEST_SNIPPET = 400


class Severity(StrEnum):
    ERROR = "error"  # will not build, or will be wrong
    WARNING = "warning"  # a person must look
    NOTE = "note"


@dataclass(frozen=True, order=True, kw_only=True)
class Finding:
    path: str
    line: int = 1
    column: int = 1
    rule: str
    severity: Severity
    message: str  # the fact and its consequence
    help: str  # the remedy
    snippet: str = ""  # the line, or its start
    width: int = 0  # how many characters are meant
    is_fixed_by_port: bool = False  # by translation, so only `check` reports it
    ceiling: Severity = Severity.ERROR  # the most that the settings can raise it to

    def placed(self, source: Source, start: int, end: int) -> "Finding":
        line_start, line_end = source.line_start(start), source.line_end(start)
        return replace(
            self,
            line=source.line_number(start),
            column=source.column(start),
            snippet=source.readable(line_start, min(line_end, line_start + _LONGEST_SNIPPET)),
            width=len(source.readable(start, min(end, line_end))),
        )


def about_file(path: str, rule: str, message: str, help: str, severity: Severity = Severity.ERROR) -> Finding:
    return Finding(path=path, rule=rule, severity=severity, message=message, help=help)


def rule_name(module: str) -> str:
    return module.rpartition(".")[2].replace("_", "-")
