"""Finding the tests of a project that has been built, and reading what ctest says of them."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from warp2wave.core.phrases import some_of
from warp2wave.harness.own_build import MAKEFILES, in_folder
from warp2wave.harness.processes import run_limited
from warp2wave.harness.scratch_copies import programs_with
from warp2wave.workspace.generated import CMAKE_CACHE

_TARGETS = ("test", "check")
_CTEST_FILE = "CTestTestfile.cmake"
_FRAMEWORKS = (b"InitGoogleTest", b"libgtest_main", b"5Catch7Session", b"7doctest7Context")
_QUIET_TEST = re.compile(r"(\d+): Test timeout computed.*")
_QUERY_LIMITS = 120, 256  # seconds and mebibytes


@dataclass(frozen=True)
class Outcome:
    name: str
    output: str
    failure: str | None  # in ctest's word
    is_skipped: bool
    place: tuple[str, int] = ("", 1)  # where it is defined
    lacks: str = ""  # what it was skipped for, where that is the emulator's lack
    has_launched: bool = True  # or may have


@dataclass(frozen=True)
class Suite:
    name: str  # the command, as a person would type it
    command: str  # from the top of the port
    folder: Path
    read_outcomes: Callable[[], list[Outcome]] | None = None  # where it reports on each test
    numbered: Sequence[str] = ()  # ctest's tests

    def activity(self, line: str) -> str:
        """What ctest prints last, while a quiet test runs, names it only by its number."""
        names = {str(number): name for number, name in enumerate(self.numbered, 1)}
        return _QUIET_TEST.sub(lambda match: f"test {names.get(match[1], match[1])}", line)


@dataclass(frozen=True)
class Finder:
    port: Path
    environment: Mapping[str, str]
    most_output: int  # bytes

    def suites(self, make_folder: Path | None) -> Iterator[Suite]:
        """Best first. A Makefile may only drive CMake, so both are asked."""
        for subfolder in ("", "test", "tests"):
            if make_folder and any((make_folder / subfolder / name).is_file() for name in MAKEFILES):
                yield from self._make_suites(make_folder / subfolder, f"make -C {subfolder}" if subfolder else "make")
        if caches := sorted(self.port.rglob(CMAKE_CACHE), key=lambda path: (len(path.parts), path)):
            yield from self._cmake_suites(caches[0].parent)
        yield from self._unlisted_suites()

    def _unlisted_suites(self) -> Iterator[Suite]:
        """A program of a test framework needs no arguments, and its status tells how its tests went."""
        if programs := programs_with(self.port, *_FRAMEWORKS):
            command = " && ".join(shlex.quote(f"./{path.relative_to(self.port)}") for path in programs)
            yield self._suite(some_of([path.name for path in programs], 3), command, self.port)

    def _make_suites(self, folder: Path, shown: str) -> Iterator[Suite]:
        # No rule makes `:`, so make prints all its rules and runs none.
        rules = self._query(folder, "make", "--print-data-base", "--question", "--no-builtin-rules", ":")
        for target in (target for target in _TARGETS if _has_rule(rules, target)):
            # A folder or a file of that name would pass for its result.
            forcing = f"--eval=.PHONY:{target} " * os.path.lexists(folder / target)
            yield self._suite(f"{shown} {target}", f"make {forcing}{target}", folder)

    def _cmake_suites(self, folder: Path) -> Iterator[Suite]:
        _gather_tests(folder)
        listing = {}
        with suppress(ValueError):
            listing = json.loads(self._query(folder, "ctest", "--show-only=json-v1"))
        tests = listing.get("tests", [])
        targets = [self._suite(f"make {name}", f"cmake --build . --target {name}", folder) for name in _targets(folder)]
        # A test with no command is one whose program only such a target builds.
        if tests and (not targets or all("command" in test for test in tests)):
            results = folder / "warp2wave-tests.xml"
            sizes = (f"--test-output-size-{kind} {self.most_output}" for kind in ("passed", "failed"))
            # Unless it is verbose, ctest gathers what a test prints, and no limit on output would hold.
            command = f"ctest --verbose --output-junit {results.name} {' '.join(sizes)}"
            suite, places = self._suite("ctest", command, folder), dict(_places(listing))
            yield replace(suite, read_outcomes=lambda: _outcomes(results, places), numbered=tuple(places))
        yield from targets

    def _suite(self, name: str, command: str, folder: Path) -> Suite:
        return Suite(name, in_folder(folder.relative_to(self.port), command), folder)

    def _query(self, folder: Path, *words: str) -> str:
        environment = {**self.environment, "LC_ALL": "C", "PWD": str(folder)}
        return run_limited(words, folder, environment, *_QUERY_LIMITS).stdout.decode(errors="surrogateescape")


def _has_rule(database: str, target: str) -> bool:
    """Make also lists a name that is only a prerequisite, or only declared phony."""
    entries = re.finditer(rf"^{target}::?(?P<prerequisites>(?: .*)?)\n(?P<notes>(?:#.*\n)*)", database, re.MULTILINE)
    return any(entry["prerequisites"].strip() or "recipe to execute" in entry["notes"] for entry in entries)


def _targets(folder: Path) -> list[str]:
    """CMake makes a folder for each target that the project defines."""
    listed = folder / "CMakeFiles/TargetDirectories.txt"
    names = {Path(os.fsdecode(line)).name for line in listed.read_bytes().splitlines()} if listed.exists() else set()
    is_ctests = (folder / _CTEST_FILE).exists()  # `test` then only calls ctest
    return [name for name in _TARGETS if f"{name}.dir" in names and not (name == "test" and is_ctests)]


def _gather_tests(folder: Path) -> None:
    """Where only subfolders enable testing, ctest finds nothing from the top."""
    files = set(folder.rglob(_CTEST_FILE))
    outermost = [file for file in files if files.isdisjoint(above / _CTEST_FILE for above in file.parent.parents)]
    if outermost and folder / _CTEST_FILE not in files:
        lines = (f"subdirs([==[{file.parent.relative_to(folder)}]==])\n" for file in sorted(outermost))
        (folder / _CTEST_FILE).write_bytes(os.fsencode("".join(lines)))


def _places(listing: dict[str, Any]) -> Iterator[tuple[str, tuple[str, int]]]:
    graph = listing["backtraceGraph"]
    for test in listing["tests"]:
        node = graph["nodes"][test["backtrace"]] if "backtrace" in test else {}
        yield test["name"], (graph["files"][node["file"]] if node else "", node.get("line", 1))


def latest_test(output: bytes) -> str | None:
    """The one that ctest or pytest started last."""
    names = re.findall(rb"^ +Start +\d+: (.+)|^(\S+\.py::\w+(?:::\w+)*(?:\[.*?\])?) ", output, re.MULTILINE)
    return os.fsdecode(b"".join(names[-1])) if names else None


def _outcomes(results: Path, places: Mapping[str, tuple[str, int]]) -> list[Outcome]:
    if not results.exists():
        return []
    outcomes = []
    for test in ElementTree.parse(results).iter("testcase"):
        status = test.get("status")
        reason = next((child.get("message") for child in test if child.tag in ("failure", "skipped")), None)
        is_skipped = status == "disabled" or (status == "notrun" and (reason or "").startswith("SKIP"))
        failure = None if status == "run" or is_skipped else reason or "Failed"
        name = test.get("name", "")
        outcomes.append(Outcome(name, test.findtext("system-out", ""), failure, is_skipped, places.get(name, ("", 1))))
    return outcomes
