"""The report as one self-contained page. The summary is HTML, and a script draws the files from embedded data."""

import base64
import hashlib
import json
import zlib
from collections import Counter
from importlib.metadata import version
from itertools import takewhile
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from warp2wave.core.phrases import counted
from warp2wave.core.resources import TEMPLATES
from warp2wave.report.excerpts import excerpt
from warp2wave.report.explanations import rule_explanations
from warp2wave.report.libraries import Library, libraries_used
from warp2wave.report.overview import Cause, FileEntry, all_findings, file_entries, find_causes
from warp2wave.report.printable import printable
from warp2wave.report.summary import Report
from warp2wave.report.tuning import short_name

_FOLDER = TEMPLATES / "report"


def html_report(report: Report, template: str, **values: object) -> str:
    findings = all_findings(report)
    entries, causes, libraries = file_entries(report, findings), find_causes(findings), libraries_used(report)
    trees = [translation.project.tree for translation in report.translations]
    roots = sorted({tree.root.name or str(tree.root) for tree in trees})
    page = _environment().get_template(template)
    return page.render(
        report=report,
        subject=", ".join(roots) if len(roots) <= 3 else counted(len(roots), "project"),
        settings=[tree.settings for tree in trees],
        version=version("warp2wave"),
        states=Counter(str(entry.state) for entry in entries),
        hidden=len(findings) - len(set(report.findings)),
        causes=causes,
        libraries=libraries,
        explanations=rule_explanations(),
        data=_data(entries, causes, libraries),
        **values,
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "prose": _prose, "digest": _digest, "number": "{:,}".format}
    environment.filters["short_name"] = short_name
    environment.globals["asset"] = lambda name: Markup((_FOLDER / name).read_text("utf-8"))
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _prose(text: str) -> Markup:
    """Sets what is between backticks as code."""
    parts = printable(text.replace("\n", " ")).split("`")
    if len(parts) % 2 == 0:
        return escape("`".join(parts))
    return Markup().join(Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts))


def _digest(text: str) -> Markup:
    """By which the content security policy admits the page's own style and script, and no other."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'")


def _data(entries: list[FileEntry], causes: list[Cause], libraries: list[Library]) -> dict[str, Any]:
    cause_of = {finding: number for number, cause in enumerate(causes) for finding in cause.findings}
    prefix = _common_folder([entry.path for entry in entries])
    files = []
    for entry in entries:
        rows = excerpt(entry)
        findings = [
            (each.line, each.column, cause_of[each], *map(printable, (each.message, each.help)))
            for each in entry.findings
        ]
        files.append(
            {
                "path": printable(entry.path.removeprefix(prefix)),
                "state": entry.state,
                "added": sum(not old for old, _, _ in rows),
                "removed": sum(not new for _, new, _ in rows),
                "causes": [cause_of[each] for each in entry.findings],
                "libraries": [number for number, each in enumerate(libraries) if entry.path in each.paths],
                "body": _packed({"rows": rows, "findings": findings}) if rows or findings else "",
            }
        )
    return {
        "folder": printable(prefix),
        "causes": [{"rule": each.rule, "severity": each.severity, "mended": each.is_fixed_by_port} for each in causes],
        "files": files,
    }


def _common_folder(paths: list[str]) -> str:
    """Unlike `os.path.commonpath`, it takes relative and absolute paths together."""
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _packed(body: object) -> str:
    """The browser unpacks a file only when it is opened, which keeps a large page small and quick to load."""
    return base64.b64encode(zlib.compress(json.dumps(body, separators=(",", ":")).encode())).decode()
