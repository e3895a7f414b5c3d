"""An extension's tests, and what pytest says of them."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from warp2wave.harness.own_tests import Outcome, Suite
from warp2wave.harness.pytorch.guest.absences import NOT_RUN
from warp2wave.harness.pytorch.guest.library import LAUNCHED

_NO_TESTS = 5  # pytest's exit status
_SCRIPTS = ("test.py", "tests.py", "test_*.py", "*_test.py")


def python_suites(port: Path) -> Iterator[Suite]:
    """Where pytest finds nothing that launches a kernel, the tests may be plain scripts."""
    results = port / "warp2wave-tests.xml"
    # The older family of report tells each test's file and line.
    command = f"python -m pytest --verbose --junitxml={results.name} -o junit_family=xunit1 || [ $? = {_NO_TESTS} ]"
    yield Suite("pytest", command, port, lambda: _outcomes(results))
    found = (
        path
        for folder in ("", "test", "tests")
        for pattern in _SCRIPTS
        for path in sorted((port / folder).glob(pattern))
    )
    scripts = [path.relative_to(port) for path in found if not path.name.startswith("test_") or not _outcomes(results)]
    if commands := [shlex.join(["python", f"./{path}"]) for path in dict.fromkeys(scripts)]:
        yield Suite(commands[0].replace("./", "", 1) + " and others" * bool(commands[1:]), " && ".join(commands), port)


def _outcomes(results: Path) -> list[Outcome]:
    return list(map(_outcome, ElementTree.parse(results).iter("testcase"))) if results.exists() else []


def _outcome(test: ElementTree.Element) -> Outcome:
    failure = next((child for child in test if child.tag in ("failure", "error")), None)
    skip = test.find("skipped")
    reason = "" if skip is None else f"{skip.get('message')} {skip.text}"
    return Outcome(
        test.get("name", ""),
        "" if failure is None else _cause(failure),
        None if failure is None else "Failed",
        is_skipped=skip is not None,
        place=(test.get("file", ""), int(test.get("line", 0)) + 1),
        has_launched=test.find(f"properties/property[@name='{LAUNCHED}'][@value='False']") is None,
        lacks=reason.partition(NOT_RUN)[2].partition(" /")[0].rstrip("') "),
    )


def _cause(failure: ElementTree.Element) -> str:
    """The start of the exception's own words, which pytest marks with an E."""
    marked = [line[1:].strip() for line in (failure.text or "").splitlines() if line.startswith("E  ")]
    return "\n".join([line for line in marked if line][:3]) or failure.get("message", "")
