"""What a release wrote opens whole, and its reports' fields and exit statuses are still given."""

import json
import re
from pathlib import Path

import pytest
from porting import run

from warp2wave.workspace.settings import load_settings


def read_json(file):
    return json.loads(Path(file).read_text())


def fields(value, place=""):
    """The place and the type of all that is not null. A list's elements share one place."""
    found = set() if value is None else {(place, "number" if type(value) in (int, float) else type(value).__name__)}
    if isinstance(value, dict):
        return found.union(*(fields(inner, f"{place}.{key}") for key, inner in value.items()))
    if isinstance(value, list):
        return found.union(*(fields(inner, f"{place}[]") for inner in value))
    return found


def assert_keeps_fields(report, name):
    released = read_json(f"reports/{name}.json")
    assert fields(released) - fields(report) == set()
    assert report["version"] == released["version"]


def report_of(command, status):
    result = run(*command.split())
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def assert_holds(value, stored):
    """It has all that was stored, and may have more."""
    if isinstance(stored, dict):
        for key, inner in stored.items():
            assert_holds(value[key] if isinstance(value, dict) else getattr(value, key), inner)
    elif isinstance(stored, list):
        for own, inner in zip(value, stored, strict=True):
            assert_holds(own, inner)
    elif isinstance(value, Path):
        assert value == Path(stored).resolve()
    else:
        assert (value.pattern if isinstance(value, re.Pattern) else value) == stored


@pytest.mark.parametrize(
    ("name", "command", "status"),
    [
        ("check", "check baselined --no-baseline --format json", 1),
        ("sarif", "check baselined --no-baseline --format sarif", 1),
        ("translate", "translate project --diff --format json", 0),
    ],
)
def test_reports(release, name, command, status):
    assert_keeps_fields(report_of(command, status), name)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("translate baselined -o out", 1),
        ("translate project -o out --check", 1),
        ("translate project -o out --fail-on-change", 1),
        ("translate project", 2),
        ("check project --baseline missing.json", 2),
        ("explain no-such-rule", 2),
    ],
)
def test_exit_statuses(release, command, status):
    assert run(*command.split()).exit_code == status


def test_settings(release, monkeypatch):
    monkeypatch.chdir("settings")
    assert_holds(load_settings(Path.cwd()), read_json("as_read.json"))


def test_a_baseline_accepts_its_findings_and_no_other(release):
    report = report_of("check baselined --format json", 0)
    accepted = read_json("baselined/warp2wave-baseline.json")["findings"]
    assert (report["findings"], report["summary"]["baselined"]) == ([], len(accepted))

    # Only the digests of the lines around them tell the accepted lines from this copy.
    source = Path("baselined/legacy.cu")
    source.write_text('__global__ void added() {\n    asm("wgmma.fence.sync.aligned;");\n}\n' + source.read_text())
    assert [finding["line"] for finding in report_of("check baselined --format json", 1)["findings"]] == [2]


def test_a_manifest_tells_the_ports_files_from_a_persons(release):
    written = read_json("port/warp2wave/manifest.json")["files"]
    Path("project/wrong.txt").unlink()
    Path("port/warp2wave/preferred.h").write_text("// edited\n")
    findings = report_of("translate project -o port --format json", 1)["findings"]
    assert [(finding["rule"], finding["path"]) for finding in findings] == [
        ("would-overwrite", "port/warp2wave/preferred.h")
    ]
    assert [name for name in written if not Path("port", name).exists()] == ["wrong.txt"]


def test_translating_again_keeps_the_tuning(release):
    tuning, source = read_json("port/warp2wave/tuning.json"), Path("port/app.cu").read_text()
    assert report_of("translate project -o port --format json", 0)["findings"] == []
    assert_holds(read_json("port/warp2wave/tuning.json"), tuning)
    marks = re.findall(r"W2W_\w+(?:\(.*?\))?", source)
    assert marks
    assert [mark for mark in marks if mark not in Path("port/app.cu").read_text()] == []


def test_tuning_again(release, rocm):
    tuning = read_json("port/warp2wave/tuning.json")
    assert_keeps_fields(report_of("tune port --in-place --format json", 0), "tune")
    for kernel in tuning["kernels"].values():
        for bound in kernel["bounds"].values():
            del bound["evidence"]  # it quotes the compiler
    assert_holds(read_json("port/warp2wave/tuning.json"), tuning)


def test_a_recording_and_the_reports_of_a_run(release, emulate):
    report = report_of("verify project --runner emulator --work-dir work --format json", 1)
    assert_keeps_fields(report, "verify")
    assert [finding["rule"] for finding in report["findings"]] == ["result-mismatch"]
    for case, released in zip(report["cases"], read_json("reports/verify.json")["cases"], strict=True):
        assert_holds(case, {key: released[key] for key in ("name", "verified", "outcome", "comparisons")})
        assert_holds(case["stages"], {name: {"status": stage["status"]} for name, stage in released["stages"].items()})

    assert emulate(next(release.glob("work/**/app")), flags=["--stats", "stats.json"]).returncode == 0
    assert_keeps_fields(read_json("stats.json"), "stats")
