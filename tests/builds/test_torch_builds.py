"""Extensions pass through torch's own hipify, and compile with its macros. tests/pytorch builds and runs them."""

import shutil
from pathlib import Path

import pytest
from porting import run_json, support_headers, write_tree

from warp2wave.harness.pytorch import compiling as torch_compiling
from warp2wave.harness.pytorch.install import find_torch
from warp2wave.support.headers import support_files
from warp2wave.support.torch_hipify import proof_against_hipify
from warp2wave.syntax.compilers import Assumptions

EXAMPLE = Path(__file__).parents[2] / "examples/torch_extension"
pytestmark = pytest.mark.xdist_group("torch")


@pytest.fixture(scope="module")
def torch():
    found = find_torch()
    assert found, "install the dev extra"
    return found


def test_every_support_header_survives_hipify_and_torchs_macros(torch, hipcc, tmp_path):
    headers = support_headers()
    first = ["warp2wave/prelude.h", "warp2wave/vector_types_with_halves.h"]
    source = "".join(f'#include "{header}"\n' for header in first + headers) + "w2w::cub::WarpReduce<float>* reduce;\n"
    support = proof_against_hipify(support_files(headers, Assumptions()))
    write_tree(tmp_path, {**support, "a.cu": source})
    assert not torch.hipify(tmp_path, [tmp_path / "a.cu"]).failures
    assert len(list((tmp_path / "warp2wave").rglob("*.h"))) == len(support), "hipify rewrote a header"
    macros = ["-D__HIP_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_CONVERSIONS__", "-DHIP_ENABLE_WARP_SYNC_BUILTINS"]
    hipcc("-fsyntax-only", "--cuda-device-only", *macros, tmp_path / "a.hip", std="c++20")


def test_check_places_an_error_on_the_original_line(torch, rocm, tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source", ignore=shutil.ignore_patterns("operators.cpp"))
    (source / "warp2wave.toml").write_text("portable = true")  # the example is built in the other style above
    kernels = source / "csrc/softmax.cu"
    lines = kernels.read_text().splitlines()
    kernels.write_text("\n".join([*lines, "int a = undeclared;\n"]))
    _, findings = run_json("check", "--compile", source)
    errors = [(each["rule"], each["path"], each["line"]) for each in findings if each["severity"] != "note"]
    assert errors == [("compile-error", str(kernels), len(lines) + 1)]


def test_check_says_when_there_is_no_torch(rocm, tmp_path, monkeypatch):
    monkeypatch.setattr(torch_compiling, "find_torch", lambda: None)
    _, findings = run_json("check", "--compile", write_tree(tmp_path, {"a.cpp": "#include <torch/library.h>\n"}))
    assert [(each["severity"], each["rule"]) for each in findings] == [("warning", "torch-missing")]
