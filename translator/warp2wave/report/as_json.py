"""The JSON report."""

from warp2wave.core.findings import Finding, Severity
from warp2wave.report.printable import printable_json
from warp2wave.report.summary import Report

FORMAT_VERSION = 1
_FIELDS = ("rule", "severity", "path", "line", "column", "message", "help")


def json_report(report: Report, **more: object) -> str:
    document = {
        "version": FORMAT_VERSION,
        "findings": [_finding(report, finding) for finding in report.findings],
        "summary": {
            "files": report.files,
            "changed_files": report.changed_files,
            "changes": dict(sorted(report.changes.items())),
            **{f"{severity}s": report.count(severity) for severity in Severity},
            "baselined": report.baselined,
        },
        **more,
    }
    if report.diff is not None:
        document["diff"] = report.diff
    return printable_json(document)


def _finding(report: Report, finding: Finding) -> dict[str, object]:
    own = {name: getattr(finding, name) for name in _FIELDS}
    return own | {"code": finding.snippet, "recheck": report.recheck(finding)}
