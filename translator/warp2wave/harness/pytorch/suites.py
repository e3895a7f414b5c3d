"""An extension's tests, and what pytest says of them."""

import re
import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from warp2wave.harness.own_build import contents
from warp2wave.harness.own_tests import Outcome, Suite
from warp2wave.harness.pytorch.guest.absences import NOT_RUN
from warp2wave.harness.pytorch.guest.library import LAUNCHED

_NO_TESTS = 5  # pytest's exit status
_SCRIPTS = ("test.py", "tests.py", "test_*.py", "*_test.py")
_LONGEST_LINE = 190


def python_suites(port: Path, packages: Sequence[Path]) -> Iterator[Suite]:
    """Where pytest finds nothing that launches a kernel, the tests may have other names, or be plain scripts."""
    results = port / "warp2wave-tests.xml"
    yield _pytest([], results)
    scripts = scripts_in(port, packages)
    with_tests = [path for path in scripts if re.search(rb"(?m)^\s*def test", contents(path))]
    if unseen := [str(path.relative_to(port)) for path in with_tests if path.stem in ("test", "tests")]:
        yield _pytest(unseen, results)
    plain = (path for path in scripts if path not in with_tests)
    if commands := [shlex.join(["python", str(path.relative_to(port))]) for path in plain]:
        yield Suite(commands[0] + " and others" * bool(commands[1:]), " && ".join(commands), port)


def scripts_in(port: Path, packages: Sequence[Path]) -> list[Path]:
    """At the top and in what pip installs, in their folders of tests, and in the modules' own folders."""
    tops = [port, *(port / package for package in packages)]
    folders = [top / name for top in tops for name in ("", "test", "tests")]
    folders += (file.parent for top in tops for file in top.glob("*/__init__.py"))
    return sorted({path for folder in folders for name in _SCRIPTS for path in folder.glob(name)})


def _pytest(files: list[str], results: Path) -> Suite:
    # The older family of report tells each test's file and line.
    words = ["python", "-m", "pytest", "--verbose", f"--junitxml={results.name}", "-o", "junit_family=xunit1", *files]
    command = f"rm -f {results.name}; {shlex.join(words)}; status=$?; [ $status = {_NO_TESTS} ] || exit $status"
    return Suite(shlex.join(["pytest", *files]), command, results.parent, lambda: _outcomes(results))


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
    lines = [line for line in marked or failure.get("message", "").splitlines() if line and "the fault in " not in line]
    return "\n".join(textwrap.shorten(line, _LONGEST_LINE, placeholder="...") for line in lines[:3])
