"""Finding what a case's results should be, and holding them against it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.harness.compare_text import compare_lines, kept_lines
from warp2wave.harness.differences import Comparison, wholly_different
from warp2wave.harness.plan import Plan
from warp2wave.harness.recording import RecordedCase, Recording, Results, is_recording, read_recording
from warp2wave.harness.self_checks import own_check
from warp2wave.workspace.cases import TEXT, Case, OutputFile

STDOUT = "standard output"


@dataclass(frozen=True)
class Reference:
    results: Results = field(default_factory=Results)
    origins: tuple[str, ...] = ()
    sources: str | None = None  # the digest of what was recorded

    def lacking(self, case: Case) -> list[str]:
        """Standard output may go unchecked only if something else is checked, as it often holds just timings."""
        files = [file.path for file in case.files if file.path not in self.results.files]
        is_checked = case.files or case.pass_pattern or case.run is None  # the project's own tests check themselves
        return files or ([STDOUT] if self.results.stdout is None and not is_checked else [])

    def completed(self, case: Case, recorded: RecordedCase, origin: str) -> "Reference":
        """With whatever the settings did not give."""
        stdout = recorded.results.stdout if self.results.stdout is None and not case.pass_pattern else None
        files = {file.path: data for file in case.files if (data := recorded.results.files.get(file.path)) is not None}
        if stdout is None and files.keys() <= self.results.files.keys():
            return self
        results = Results(self.results.stdout if stdout is None else stdout, files | self.results.files)
        return Reference(results, (*self.origins, f"{origin} ({recorded.gpu})"), recorded.sources)


@dataclass(frozen=True)
class Stored:
    """The references that are on disk."""

    plan: Plan
    recording: Recording | None
    path: Path | None  # of the recording, or of the text that `--expect` named
    text: bytes | None = None  # kept, since a pipe can be read only once

    def reference(self, case: Case) -> Reference:
        text = self._text_file(case)
        files = {file.path: file.expect for file in case.files if file.expect}
        stdout = _read(text) if text and self.text is None else self.text
        results = Results(stdout, {path: _read(file) for path, file in files.items()})
        reference = Reference(results, tuple(os.path.relpath(each) for each in (text, *files.values()) if each))
        if results.stdout is not None and is_recording(results.stdout):
            raise UsageError(f"{text} is a recording, and `expect` takes text; give it to --expect")
        recorded = self.recording.cases.get(case.name) if self.recording else None
        if recorded and recorded.run == case.run:
            reference = reference.completed(case, recorded, str(self.path))
        for file in case.files:
            if file.type != TEXT and file.path in reference.results.files:
                from warp2wave.harness.compare_arrays import read_array  # numpy is optional

                try:
                    read_array(reference.results.files[file.path], file.type)
                except ValueError as error:
                    raise UsageError(f"the reference for {file.path} is not {file.type}: {error}") from error
        return reference

    def why_unrecorded(self, case: Case) -> str | None:
        recorded = self.recording.cases.get(case.name) if self.recording else None
        if recorded and recorded.run != case.run:
            return f"{self.path} holds `{recorded.run}`, and not `{case.run}`"
        return None

    def _text_file(self, case: Case) -> Path | None:
        if self.path:
            return case.expect if self.recording else self.path
        beside = self.plan.path.with_suffix(".expected") if self.plan.is_single_file else None
        return case.expect or (beside if beside and beside.is_file() else None)


def find_stored(plan: Plan, expect: Path | None) -> Stored:
    data = _read(expect) if expect else None
    if expect and not is_recording(data or b"") and not expect.name.endswith(".recording.json"):
        if len(plan.cases) > 1:
            raise UsageError(f"{expect} is text, which serves one case: choose it with --case")
        return Stored(plan, None, expect, data)
    path = expect or plan.recording_path
    if not expect and not path.exists():
        return Stored(plan, None, None)
    recording = read_recording(path, data)
    if expect:  # it wins over the files that the settings name
        cases = (replace(c, expect=None, files=tuple(replace(f, expect=None) for f in c.files)) for c in plan.cases)
        plan = replace(plan, cases=tuple(cases))
    return Stored(plan, recording, path)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read the expected output {path}: {error.strerror}") from error


def compare(case: Case, expected: Results, actual: Results) -> Iterator[Comparison]:
    if check := own_check(case, actual):
        yield check
    if expected.stdout is not None:
        yield _compare_text(STDOUT, case, None, expected.stdout, actual.stdout or b"")
    for file in case.files:
        if file.path not in actual.files:
            yield wholly_different(file.path, "its start", "a file", "none")
        elif file.path in expected.files:
            yield _compare_file(case, file, expected.files[file.path], actual.files[file.path])


def _compare_text(subject: str, case: Case, file: OutputFile | None, expected: bytes, actual: bytes) -> Comparison:
    wanted, got = (kept_lines(each, case.ignore, case.unordered) for each in (expected, actual))
    return compare_lines(subject, wanted, got, case.tolerance(file))


def _compare_file(case: Case, file: OutputFile, expected: bytes, actual: bytes) -> Comparison:
    if file.type == TEXT:
        return _compare_text(file.path, case, file, expected, actual)
    from warp2wave.harness.compare_arrays import compare_arrays, read_array

    try:
        wanted, got = read_array(expected, file.type), read_array(actual, file.type)
    except ValueError as error:
        return wholly_different(file.path, "its start", f"an array of {file.type}", f"something else ({error})")
    return compare_arrays(file.path, wanted, got, case.tolerance(file))
