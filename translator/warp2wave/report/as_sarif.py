"""The report in SARIF 2.1.0, which code scanning services read."""

import hashlib
import os
import re
from collections import Counter
from importlib.metadata import version
from urllib.parse import quote

from warp2wave.core.findings import Finding
from warp2wave.report.baseline import code_of, essence
from warp2wave.report.explanations import rule_explanations
from warp2wave.report.locations import repository_path
from warp2wave.report.printable import printable, printable_json
from warp2wave.report.summary import Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif_report(report: Report) -> str:
    rules, explanations = sorted({finding.rule for finding in report.findings}), rule_explanations()
    seen: Counter[str] = Counter()
    results = []
    for finding in report.findings:
        artifact = _artifact(finding.path)
        identity = ascii((artifact["uri"], finding.rule, essence(code_of(finding))))
        seen[identity] += 1
        fingerprint = f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}:{seen[identity]}"
        results.append(
            {
                "ruleId": finding.rule,
                "ruleIndex": rules.index(finding.rule),
                "level": finding.severity,
                "message": _message(f"{printable(finding.message)}\nhelp: {printable(finding.help)}"),
                "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": _region(finding)}}],
                "partialFingerprints": {"warp2wave/v1": fingerprint},
            }
        )
    driver = {
        "name": "warp2wave",
        "version": version("warp2wave"),
        "rules": [_rule(name, explanations.get(name, name)) for name in rules],
    }
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return printable_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(name: str, explanation: str) -> dict[str, object]:
    return {
        "id": name,
        "shortDescription": _message(explanation.partition("\n")[0]),
        "fullDescription": _message(" ".join(explanation.split())),
        "help": _message(explanation),
    }


def _message(text: str) -> dict[str, str]:
    """Even in plain text, braces mark arguments and `[a](b)` is a link."""
    if "](" in text:
        text = re.sub(r"[][\\]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _artifact(shown: str) -> dict[str, str]:
    path = repository_path(shown)
    if path.is_absolute():
        return {"uri": path.as_uri()}
    return {"uri": quote(os.fsencode(path.as_posix())), "uriBaseId": "%SRCROOT%"}


def _region(finding: Finding) -> dict[str, int]:
    start = {"startLine": finding.line, "startColumn": finding.column}
    return start | {"endColumn": finding.column + finding.width} if finding.width else start
