"""The page's diffs, held to the files on both sides."""

from pathlib import Path

from warp2wave.pipeline.translation import translate
from warp2wave.report.excerpts import excerpt
from warp2wave.report.overview import file_entries
from warp2wave.report.summary import Report
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tree import find_files

PROGRAMS = Path(__file__).parent.parent / "conformance"


def test_each_diff_turns_the_original_into_the_port():
    report = Report()
    report.add(translate(find_files([PROGRAMS], PROGRAMS, load_settings(PROGRAMS)), False))
    changed = [entry for entry in file_entries(report, report.findings) if entry.result.output]
    assert changed
    for entry in changed:
        before, rebuilt, copied = entry.location.read_text().expandtabs(4).splitlines(), [], 0
        for old, new, text in excerpt(entry):
            if old:
                assert before[old - 1] == text
                rebuilt += before[copied : old - 1]
                copied = old
            if new:
                rebuilt.append(text)
                assert len(rebuilt) == new
        assert rebuilt + before[copied:] == entry.result.output.decode().expandtabs(4).splitlines()
