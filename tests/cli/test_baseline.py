import json
import shutil
from pathlib import Path

import pytest
from porting import run, run_json

PTX = 'asm("wgmma.fence.sync.aligned;");'


def function(name):
    return f"__device__ void {name}() {{\n  {PTX}\n}}\n"


def places(*arguments):
    return [(Path(each["path"]).name, each["line"]) for each in run_json("check", *arguments)[1]]


@pytest.fixture
def accepted(project):
    root = project({"src/a.cu": function("f"), "lib/b.cu": function("g")})
    result = run("check", "--write-baseline", "base.json")
    assert (result.exit_code, "Wrote 2 findings" in result.stdout) == (0, True)
    return root


def test_moved_and_reformatted_lines_stay_accepted(accepted, project):
    project({"src/a.cu": "int x;\r\n\r\n" + function("h").replace("  asm(", "\tasm (").replace(");", ");  // why")})
    result = run("check", "--baseline", "base.json")
    assert result.exit_code == 0
    assert "hides 2 findings" in result.stdout
    assert "Nothing is left" not in result.stdout


def test_a_message_may_name_a_line(project):
    kernel = """#include <hip/hip_runtime.h>
__global__ void k(float* out) {
  int lane = threadIdx.x % 32;
  int warp = threadIdx.x / warpSize;
  out[warp * 100 + lane] = 1;
}
"""
    project({"a.hip": kernel})
    assert any("line 3" in each["message"] for each in run_json("check")[1])
    run("check", "--write-baseline", "base.json")
    project({"a.hip": f"int x;\n{kernel}"})
    assert places("--baseline", "base.json") == []


def test_the_copy_is_new_and_not_the_original(accepted, project):
    project({"src/a.cu": function("f") + "\n" * 4})
    project({"src/a.cu": function("copy") + "\n" * 4 + function("f")})
    assert places("--baseline", "base.json") == [("a.cu", 2)]
    project({"src/a.cu": function("f"), "src/c.cu": function("f")})
    assert places("--baseline", "base.json") == [("c.cu", 2)]


def test_a_note_that_comes_to_life_is_new(project):
    project({"a.cu": f"#if 0\n{function('f')}#endif\n"})
    run("check", "--write-baseline", "base.json")
    assert places("--baseline", "base.json") == []
    project({"a.cu": function("f")})
    assert places("--baseline", "base.json") == [("a.cu", 2)]


def test_a_fault_that_becomes_a_note_is_still_accepted(project):
    project({"a.cu": function("f")})
    run("check", "--write-baseline", "base.json")
    project({"a.cu": f"#if 0\n{function('f')}#endif\n"})
    assert places("--baseline", "base.json") == []
    project({"a.cu": f"#if 0\n{function('f')}{function('g')}#endif\n"})
    assert len(places("--baseline", "base.json")) == 1


def test_another_folder_and_another_checkout(accepted, monkeypatch):
    moved = Path(shutil.copytree(accepted, accepted.parent / "elsewhere"))
    monkeypatch.chdir(moved / "src")
    for path in (".", "a.cu", "..", moved):
        assert places(path, "--baseline", "../base.json") == []


def test_a_baseline_kept_outside_the_repository(project, tmp_path):
    root = project({".git/HEAD": "", "a.cu": function("f")})
    (tmp_path / "kept").mkdir()
    run("check", "--write-baseline", tmp_path / "kept/base.json")
    assert places(shutil.copytree(root, tmp_path / "clone"), "--baseline", tmp_path / "kept/base.json") == []


def test_the_setting_is_for_check_alone(accepted, project, monkeypatch):
    project({"warp2wave.toml": 'baseline = "base.json"'})
    monkeypatch.chdir("src")
    assert places() == []
    assert places("--no-baseline") == [("a.cu", 2)]
    assert run("translate", ".", "--diff").exit_code == 1


def test_rewriting_drops_only_what_the_run_covers(accepted, project):
    Path("src/a.cu").unlink()
    assert "1 now gone" in run("check", "--baseline", "base.json").stdout
    assert "gone" not in run("check", "lib", "--baseline", "base.json").stdout
    run("check", "src", "--write-baseline", "base.json")
    assert [row["path"] for row in json.loads(Path("base.json").read_text())["findings"]] == ["lib/b.cu"]


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (None, "does not exist"),
        ("", "damaged"),
        (b"\xff\xff", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1, "findings": [{"path": 3}]}', "damaged"),
        ('{"version": 2}', "upgrade"),
    ],
)
def test_a_bad_baseline(project, contents, words):
    project({} if contents is None else {"base.json": contents})
    result = run("check", "--baseline", "base.json")
    assert (result.exit_code, words in result.stderr, "base.json" in result.stderr) == (2, True, True)


def test_a_slip_does_not_overwrite_a_source(accepted):
    assert run("check", "--write-baseline", "src/a.cu").exit_code == 2
    assert Path("src/a.cu").read_text() == function("f")
