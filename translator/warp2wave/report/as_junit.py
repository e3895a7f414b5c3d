"""The verdicts of `verify` as JUnit XML."""

from collections.abc import Sequence
from xml.etree import ElementTree

from warp2wave.harness.verdicts import Status, Verdict
from warp2wave.report.printable import printable


def junit_report(subject: str, verdicts: Sequence[Verdict]) -> bytes:
    """A case that could not be verified is an error and not a skip, since dashboards show a skip as green."""
    statuses = [verdict.status for verdict in verdicts]
    totals = {
        "tests": str(len(verdicts)),
        "failures": str(statuses.count(Status.FAILED)),
        "errors": str(statuses.count(Status.SKIPPED)),
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", {"name": "warp2wave verify", **totals})
    for verdict in verdicts:
        names = {"classname": printable(subject), "name": printable(verdict.name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{verdict.seconds:.3f}")
        if verdict.status is not Status.PASSED:
            tag = "failure" if verdict.status is Status.FAILED else "error"
            lines = (f"{each.path}:{each.line}: {each.message}" for each in verdict.findings)
            ElementTree.SubElement(case, tag, message=printable(verdict.outcome)).text = "\n".join(
                map(printable, lines)
            )
        stages = (f"{name}: {stage.status}: {stage.detail}" for name, stage in verdict.stages.items())
        ElementTree.SubElement(case, "system-out").text = "\n".join(map(printable, stages))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"
