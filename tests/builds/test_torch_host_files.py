"""Torch's own builders compile a host file that only hipcc can read, and sources that hipify gives one name."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from porting import run_json, write_tree

from warp2wave.harness.pytorch.install import find_torch

SCRIPT = """
    import os, setuptools, sys, torch
    from torch.utils import cpp_extension as builders
    from torch.utils.cpp_extension import BuildExtension, CUDAExtension, load_inline

    torch.version.hip = "6.4.0"
    builders.IS_HIP_EXTENSION, builders.ROCM_VERSION = True, (6, 4)
    builders.ROCM_HOME = builders.HIP_HOME = os.environ["ROCM_PATH"]
    builders._import_module_from_library = lambda *_: None
    flags = ["-DWORD=for_the_host", "-fopenmp", "-fno-tree-pre"]

    load_inline("inline", '''#include "needy.cpp"''', with_cuda=True, no_implicit_headers=True, extra_cflags=flags,
                extra_include_paths=[os.getcwd()], build_directory=os.path.abspath("inline"))
    assert "CXX" not in os.environ
    extension = CUDAExtension("built", ["needy.cpp", "op.cpp", "op_cuda.cu"], extra_compile_args={"cxx": flags})
    build = BuildExtension.with_options(use_ninja=False, no_python_abi_suffix=True)
    setuptools.setup(name="built", ext_modules=[extension], cmdclass={"build_ext": build})
    """
FILES = {
    "setup.py": SCRIPT,
    "inline/.keep": "",
    "needy.cpp": """
        #include <thrust/pair.h>
        #define QUOTED(word) #word
        #define SPELLED(word) QUOTED(word)
        const char* needy() { return thrust::make_pair(SPELLED(WORD) " by hipcc", 1).first; }
        """,
    "op.cpp": """
        #include <c10/cuda/CUDAMacros.h>
        #if defined(_OPENMP) && !defined(__clang__)
        const char* plain() { return "by the host's compiler"; }
        #endif
        """,
    "op_cuda.cu": 'const char* kernels() { return "beside the kernels"; }',
}


def test_check_compiles_such_a_file_as_the_build_does(rocm, tmp_path):
    script = "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('a', ['needy.cpp'])"
    source = write_tree(tmp_path, {"setup.py": script, "needy.cpp": FILES["needy.cpp"]})
    assert run_json("check", "--compile", source) == (0, [])


@pytest.mark.long
def test_host_files_build(port, rocm, tmp_path):
    out = port(FILES).out
    for name in ("c10_hip", "torch_hip"):
        (tmp_path / f"lib{name}.a").write_text("!<arch>\n")
    environment = {name: value for name, value in os.environ.items() if name not in ("CC", "CXX")} | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "ROCM_PATH": str(rocm.root),
        "CPATH": str(find_torch().rocm_headers(tmp_path)),
        "LIBRARY_PATH": str(tmp_path),
    }
    words = [sys.executable, "setup.py", "build_ext", "--inplace"]
    done = subprocess.run(words, cwd=out, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    assert b"for_the_host by hipcc" in (out / "inline/inline.so").read_bytes()
    library = (out / "built.so").read_bytes()
    for text in (b"for_the_host by hipcc", b"by the host's compiler", b"beside the kernels"):
        assert text in library
