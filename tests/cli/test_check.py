"""`check`, `explain` and `doctor`."""

import json

import pytest
from porting import read_tree, run, run_json, write_tree

from warp2wave.report.explanations import rule_explanations

PTX = '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }\n'


def test_json_and_exit_status(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {"sub/a.cu": f"int x;\n{PTX}", "b.cu": "curandStateMtgp32 s;\n"}))
    before = read_tree(tmp_path)
    result = run("check", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["version"], read_tree(tmp_path)) == (1, 1, before)
    finding = report["findings"][1]
    assert finding.keys() == {"rule", "severity", "path", "line", "column", "message", "help", "code", "recheck"}
    assert (finding["path"], finding["line"], finding["column"]) == ("sub/a.cu", 2, 23)
    assert run("check", "b.cu").exit_code == 0
    assert run("check", "b.cu", "--fail-on", "warning").exit_code == 1
    assert run("check", "nowhere.cu").exit_code == 2


def test_text_shows_the_line_and_stays_text(tmp_path):
    write_tree(tmp_path, {"[red]\x1b.cu": f"/* \x1b[2J [bold] */ {PTX}"})
    lines = run("check", tmp_path).stdout.splitlines()
    assert "[red]\\x1b.cu:1:41: error: inline PTX" in lines[0]
    assert "\\x1b[2J [bold]" in lines[1]
    assert lines[2].index("^^^") == lines[1].index("asm")
    assert "Left to do by hand: 1 error, 0 warnings." in lines


def test_a_checked_file_sees_the_rest_of_its_repository(tmp_path):
    write_tree(
        tmp_path, {".git/HEAD": "", "src/a.cu": '#include "../include/h.cuh"\n', "include/h.cuh": PTX, "b.cu": PTX}
    )
    _, (finding,) = run_json("check", tmp_path / "src/a.cu")
    assert finding["path"] == str(tmp_path / "include/h.cuh")


def test_compile_errors_point_at_the_original(tmp_path, rocm):
    files = {
        "src/a b;$(touch hit).cu": (
            "#include <cuda.h>\n#include <cuda_runtime.h>\n#include <h.cuh>\nint y = missing_too;\n"
        ),
        "include/h.cuh": "__device__ int f() { return warpSize + SIZE; }\n\n  int x = missing;\n",
        "src/host.c": "#include <cuda_runtime.h>\nint class(void) { return cudaDeviceSynchronize(); }\n",
        "warp2wave.toml": 'defines = ["SIZE=(1 + 2)"]\n',
    }
    status, findings = run_json("check", write_tree(tmp_path, files), "--compile")
    assert status == 1
    assert [(f["rule"], f["path"].rpartition(".")[2], f["line"]) for f in findings] == [
        ("compile-error", "cuh", 3),
        ("compile-error", "cu", 4),
    ]
    assert read_tree(tmp_path).keys() == files.keys()


def test_compile_without_hipcc(tmp_path, monkeypatch):
    monkeypatch.setattr("warp2wave.toolchain.finding._rocm_path", lambda *_: "")
    result = run("check", tmp_path, "--compile")
    assert result.exit_code == 2
    assert "ROCM_PATH" in result.stderr
    assert "absent  hipcc" in run("doctor").stdout


def test_doctor(rocm):
    result = run("doctor")
    assert result.exit_code == 0
    assert "builds a translated kernel for gfx942" in result.stdout


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("cudaMalloc", "becomes hipMalloc"),
        ("__shfl_sync", "w2w::shfl_sync"),
        ("<cublas_v2.h>", "hipblas/hipblas.h"),
        ("cub::WarpReduce", "w2w::cub::WarpReduce"),
        ("__syncthreads", "same name"),
        ("__global__", "same meaning"),
        ("cg::reduce", "w2w::cooperative_groups"),
        ("cudnn.h", "MIOpen"),
        ("__launch_bounds__", "wavefronts on a SIMD"),
        ("stale-output", "--check"),
    ],
)
def test_explain(subject, words):
    assert words in run("explain", subject).stdout


def test_explain_suggests():
    result = run("explain", "cudaMaloc")
    assert result.exit_code == 2
    assert "did you mean `cudaMalloc`?" in result.stderr


def test_every_rule_explains_itself():
    for name, text in rule_explanations().items():
        summary, blank, *reasons = text.splitlines()
        assert (summary[-1], blank) == (".", ""), name
        assert reasons, name


def test_each_path_follows_its_own_settings(tmp_path):
    write_tree(tmp_path, {"a/warp2wave.toml": 'exclude = ["bad.cu"]', "a/bad.cu": PTX, "b/bad.cu": PTX})
    _, findings = run_json("check", tmp_path / "a", tmp_path / "b")
    assert [finding["path"] for finding in findings] == [str(tmp_path / "b/bad.cu")]


def test_compiling_a_port_inside_a_repository(tmp_path, rocm):
    write_tree(tmp_path, {".git/HEAD": "", "src/a.cu": "__global__ void k(int* p) { *p = warpSize; }\n"})
    run("translate", tmp_path / "src", "-o", tmp_path / "port")
    assert run_json("check", tmp_path / "port", "--compile") == (0, [])
