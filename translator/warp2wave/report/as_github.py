"""Annotations for GitHub Actions."""

from warp2wave.core.findings import Finding, Severity
from warp2wave.report.locations import repository_path
from warp2wave.report.printable import printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def annotation(finding: Finding) -> str:
    path = repository_path(finding.path).as_posix()
    properties = {
        "file": path,
        "line": finding.line,
        "endLine": finding.line,
        "col": finding.column,
        "endColumn": finding.column + max(1, finding.width) - 1,
        "title": f"warp2wave ({finding.rule})",
    }
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    # The log shows the message alone, so it repeats the place.
    message = _data(f"{path}:{finding.line}:{finding.column}: {finding.message}")
    return f"::{_COMMANDS[finding.severity]} {listed}::{message}%0Ahelp: {_data(finding.help)}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
