"""The cause of a failed build, in the words of the tool that failed, and at the line of the original."""

import re
from collections.abc import Iterator
from pathlib import Path

from warp2wave.core.findings import Finding, about_file
from warp2wave.harness.diagnostics import Place, PortFolder, plain_lines
from warp2wave.harness.processes import Finished

_RULE = "build-failure"
_MOST_ERRORS = 10
_LONGEST_MESSAGE, _LONGEST_LINE = 700, 200
_LAST_LINES = 3

_CMAKE_ERROR = re.compile(
    r"^CMake Error(?: at (?P<path>.+?):(?P<line>\d+)(?: \(\w+\))?| in (?P<file>.+?))?:(?P<text>.*(?:\n+ .*)*)"
    r"(?P<stack>\n+Call Stack.*(?:\n .*)*)?",
    re.MULTILINE,
)
_CMAKE_FRAME = re.compile(r"^ +(.+?):(\d+) \(", re.MULTILINE)
_MAKEFILE_ERROR = re.compile(r"(?P<path>.+?):(?P<line>\d+): \*\*\* (?P<text>.*?)(?:  Stop\.)?$")
_FAILED_RECIPE = re.compile(r"\S*make(?:\[\d+\])?: \*\*\* \[(?:(?P<path>.+?):(?P<line>\d+): )?(?P<target>.*)\] ")
_BUILD_TOOLS_LINE = re.compile(r"\S*make(?:\[\d+\])?: (?:\*\*\* (?:\[|Waiting|Deleting)|Entering|Leaving)|ninja: build")
_TOOLS_ERROR = re.compile(r": (?:fatal )?error: |ld: cannot find")
# lld gives the place on the next line, and GNU's ld on the same one.
_LINK_ERRORS = (
    re.compile(r"error: (?P<text>(?:undefined|duplicate) .*symbol: .*)\n>>> \w+ \w+ (?:.*\()?(?P<place>[^\n()]*)"),
    re.compile(r"^(?:\S*ld: )?(?P<place>[^\n(]*)(?:\(.*?\))?: (?P<text>(?:undefined reference|multiple def).*)", re.M),
)

_Error = tuple[Place | None, str]


def build_errors(port: PortFolder, done: Finished, start: Path | None, build_file: str, help: str) -> list[Finding]:
    """`start` is where the build began, and `build_file` takes what has no place of its own."""
    if compile_errors := port.compile_errors(done.output, start):
        return compile_errors
    text = "\n".join(plain_lines(done.output))
    errors = [*_cmake_errors(port, text, start), *_link_errors(port, text, start)] or [_other_error(port, done, start)]
    findings = []
    for place, words in list(dict.fromkeys(errors))[:_MOST_ERRORS]:
        message = port.shortened(" ".join(words.split()))[:_LONGEST_MESSAGE]
        findings.append(
            port.finding(place, _RULE, message, help) if place else about_file(build_file, _RULE, message, help)
        )
    return findings


def _cmake_errors(port: PortFolder, text: str, start: Path | None) -> Iterator[_Error]:
    """One inside a module is placed at the project's call."""
    for error in _CMAKE_ERROR.finditer(text):
        frames = [(error["path"] or error["file"], error["line"]), *_CMAKE_FRAME.findall(error["stack"] or "")]
        places = (_place(port, path, line, start) for path, line in frames)
        yield next(filter(None, places), None), f"CMake rejects the port: {error['text']}"


def _link_errors(port: PortFolder, text: str, start: Path | None) -> Iterator[_Error]:
    for error in (error for pattern in _LINK_ERRORS for error in pattern.finditer(text)):
        path, _, line = error["place"].partition(":")
        yield _place(port, path, line.partition(":")[0], start), f"the port does not link: {error['text']}"


def _other_error(port: PortFolder, done: Finished, start: Path | None) -> _Error:
    """Placed at the first recipe that failed."""
    if not done.excess:
        for line, folder in port.lines_in_folders(done.output, start):
            if error := _MAKEFILE_ERROR.match(line):
                return _place(port, error["path"], error["line"], folder), f"make rejects the port: {error['text']}"
    place, _ = failed_recipe(port, done.output, start)
    first_error = next(filter(_TOOLS_ERROR.search, plain_lines(done.output)), None)
    return place, f"the port's build {done.ending}: {first_error or last_words(done.output)}"


def failed_recipe(port: PortFolder, output: bytes, start: Path | None) -> tuple[Place | None, str | None]:
    """The place and the target of the first recipe at which make stopped."""
    for line, folder in port.lines_in_folders(output, start):
        if recipe := _FAILED_RECIPE.match(line):
            return _place(port, recipe["path"], recipe["line"], folder), recipe["target"]
    return None, None


def last_words(output: bytes) -> str:
    """What the command that failed said last, and not make's report of it."""
    lines = [line.strip() for line in plain_lines(output) if line.strip() and not _BUILD_TOOLS_LINE.match(line)]
    return " | ".join(line[-_LONGEST_LINE:] for line in lines[-_LAST_LINES:]) or "it printed nothing"


def _place(port: PortFolder, printed: str | None, line: str | None, folder: Path | None) -> Place | None:
    path = port.source_of(printed, folder) if printed else None
    return (path, int(line) if line and line.isdecimal() else 1) if path else None
