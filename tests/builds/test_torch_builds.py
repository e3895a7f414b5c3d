"""Extensions are built for gfx942 by torch's own code, which is told that it is the ROCm build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from porting import run_json, support_headers, write_tree

from warp2wave.harness import torch_compiling
from warp2wave.harness.torch_install import find_torch
from warp2wave.support.headers import support_files
from warp2wave.support.torch_hipify import proof_against_hipify
from warp2wave.syntax.compilers import Assumptions

EXAMPLE = Path(__file__).parents[2] / "examples/torch_extension"
AS_ROCM = """
import os, runpy, sys, torch
from torch.utils import cpp_extension
torch.version.hip = "6.4.0"
cpp_extension.IS_HIP_EXTENSION, cpp_extension.ROCM_VERSION = True, (6, 4)
cpp_extension.ROCM_HOME, cpp_extension.HIP_HOME = os.environ["ROCM_PATH"], os.environ["ROCM_PATH"] + "/hip"
cpp_extension._import_module_from_library = lambda *_: None  # it would need ROCm's build of torch's libraries
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""

pytestmark = pytest.mark.xdist_group("torch")


@pytest.fixture(scope="module")
def torch():
    found = find_torch()
    assert found, "install the dev extra"
    return found


@pytest.fixture(scope="module")
def rocm_python(torch, rocm, tmp_path_factory):
    """Runs a script. Empty libraries stand for the two that only ROCm's torch has."""
    folder = tmp_path_factory.mktemp("rocm-torch")
    for name in ("c10_hip", "torch_hip"):
        subprocess.run(["gcc", "-shared", "-x", "c", os.devnull, "-o", folder / f"lib{name}.so"], check=True)
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "ROCM_PATH": str(rocm.root),
        "CPATH": str(torch.rocm_headers(folder)),
        "LIBRARY_PATH": str(folder),
        "TORCH_EXTENSIONS_DIR": str(folder / "cache"),
    }

    def run(script, *arguments):
        words = [sys.executable, "-c", AS_ROCM, script, *arguments]
        done = subprocess.run(words, cwd=script.parent, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
        return folder / "cache"

    return run


def test_the_example_builds(rocm_python, tmp_path):
    status, findings = run_json("translate", EXAMPLE, "-o", tmp_path)
    assert (status, {finding["severity"] for finding in findings}) == (0, {"note"})
    rocm_python(tmp_path / "setup.py", "build_ext", "--inplace")
    assert (tmp_path / "csrc/softmax.hip").is_file(), "torch's hipify did not run"
    library = (tmp_path / "row_softmax/_kernels.so").read_bytes()
    assert b"amdhsa--gfx942" in library
    assert b"softmax(Tensor rows) -> Tensor" in library


def test_inline_source_builds(rocm_python, port):
    script = '''
        from torch.utils.cpp_extension import load_inline
        code = """
        __global__ void k(int* p) { *p = __shfl_down_sync(0xffffffff, *p, warpSize / 2); }
        void launch(int* p) { k<<<1, 32>>>(p); }
        """
        load_inline("inline", "#include <cuda_runtime.h>", code, no_implicit_headers=True,
                    extra_cuda_cflags=["-arch=sm_80", "--use_fast_math", "-DWITH_CUDA"], extra_ldflags=["-lcudart"])
        '''
    assert b"amdhsa--gfx942" in (rocm_python(port({"jit.py": script}).path) / "inline/inline.so").read_bytes()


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
