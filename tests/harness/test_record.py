"""`record`, with a stand-in for nvidia-smi and programs that need no GPU."""

import json
import shutil
from pathlib import Path

import pytest
from porting import run, write_tree

from warp2wave.harness.gpus import find_nvcc

SETTINGS = """
    [verify]
    build = "true"
    cases.one = { run = "cat a.cu; printf '\\\\377' > out.bin", files = [{ path = "out.bin", type = "uint8" }] }
    cases.two = { run = "echo two" }
"""
STORED = Path(__file__).parent / "format_1.recording.json"


@pytest.fixture
def h100(tmp_path):
    (tmp_path / "bin/nvidia-smi").write_text("#!/bin/sh\necho 'Stand-in GPU, 9.0'\n")


@pytest.fixture
def nvidia(h100, tmp_path):
    write_tree(tmp_path, {"bin/nvcc": "#!/bin/sh\necho 'Cuda compilation tools, release 12.4, V12.4.131'\n"})
    (tmp_path / "bin/nvcc").chmod(0o755)


@pytest.fixture
def recorded(project, nvidia):
    folder = project({"warp2wave.toml": SETTINGS, "a.cu": "// 1.0\n"})
    assert run("record", ".").exit_code == 0
    return folder / "warp2wave.recording.json"


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


def test_it_needs_a_gpu(project):
    project({"a.cu": ""})
    result = run("record", "a.cu")
    assert (result.exit_code, "needs an NVIDIA GPU" in result.stderr) == (2, True)


def test_a_recording_serves_verify_until_the_sources_change(recorded, project, verify):
    status, report = verify(".")
    assert (status, rules(report)) == (0, [])
    assert "warp2wave.recording.json (Stand-in GPU)" in report["cases"][0]["stages"]["compare"]["detail"]
    project({"a.cu": "// 2.0\n"})
    assert rules(verify(".", "--case", "one")[1]) == ["result-mismatch", "stale-recording"]


def test_format_1_opens(project, verify):
    project({"warp2wave.toml": SETTINGS, "a.cu": "// 1.0\n"})
    shutil.copy(STORED, "stored")
    status, report = verify(".", "--expect", "stored")
    assert (status, rules(report)) == (0, [])


def test_the_original_runs_live_where_nothing_is_stored(project, nvidia, verify):
    project({"warp2wave.toml": SETTINGS, "a.cu": "// 1.0\n"})
    status, report = verify(".")
    assert status == 0
    assert report["cases"][1]["stages"]["compare"]["detail"].endswith("against a live run (Stand-in GPU)")


def test_recording_one_case_keeps_the_others(recorded):
    before = recorded.read_text()
    assert run("record", ".", "--case", "two").exit_code == 0
    assert recorded.read_text() == before


def test_an_edited_recording_is_not_overwritten(recorded):
    edited = recorded.read_text().replace('"// 1.0"', '"// 1.5"')
    recorded.write_text(edited)
    assert (run("record", ".").exit_code, recorded.read_text()) == (2, edited)
    assert run("record", ".", "--force").exit_code == 0


def test_an_original_that_fails_its_own_check_is_not_recorded(project, nvidia):
    project({"warp2wave.toml": '[verify]\nrun = "echo wrong"\npass-pattern = "PASS"'})
    result = run("record", ".")
    assert (result.exit_code, "fails its own check: expected `PASS`, got `wrong`" in result.stdout) == (1, True)


def test_a_recording_of_another_command_is_named(recorded, project, verify, tmp_path):
    (tmp_path / "bin/nvidia-smi").write_text("#!/bin/sh\n")
    project({"warp2wave.toml": SETTINGS.replace("echo two", "echo  two")})
    status, report = verify(".", "--case", "two")
    assert (status, "holds `echo two`, and not `echo  two`" in report["cases"][0]["outcome"]) == (2, True)


def test_a_failing_original_is_not_recorded(project, nvidia):
    folder = project({"warp2wave.toml": '[verify]\nrun = "echo no device >&2; exit 1"'})
    result = run("record", ".")
    assert (result.exit_code, result.stdout) == (1, "default: the original ended with status 1: no device\n")
    assert not list(folder.glob("*.json"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "upgrade warp2wave"),
        ('"cuda_arch": 80', '"cuda_arch": 90', "was recorded for sm_90"),
        ('"stdout"', '"out"', "is not a whole recording"),
        ('"cases": {', '"cases": ', "is not a whole recording"),
    ],
)
def test_a_recording_that_does_not_fit(old, new, message, recorded, rocm):
    recorded.write_text(recorded.read_text().replace(old, new))
    result = run("verify", ".")
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.skipif(not find_nvcc(), reason="needs nvcc")
class TestWithNvcc:
    SOURCE = '__global__ void kernel() {}\nint main() { printf("%d\\n", __CUDA_ARCH_LIST__); }\n'

    def test_both_sides_take_the_recorded_architecture(self, project, h100, verify):
        project({"a.cu": "#include <cstdio>\n" + self.SOURCE})
        assert run("record", "a.cu", "--cuda-arch", "86").exit_code == 0
        assert json.loads(Path("a.recording.json").read_text())["cases"]["default"]["stdout"] == ["860", ""]
        assert verify("a.cu")[0] == 0

    def test_a_build_for_a_newer_architecture_is_refused(self, project, h100):
        settings = '[verify]\nbuild = "nvcc -gencode arch=compute_90,code=sm_90 -c a.cu"\nrun = "true"'
        project({"warp2wave.toml": settings, "a.cu": "__global__ void kernel() {}"})
        result = run("record", ".")
        assert (result.exit_code, "also makes code for sm_90" in result.stdout) == (1, True)
