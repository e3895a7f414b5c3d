"""What becomes of Python that builds an extension."""

import ast
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
from porting import write_tree

from warp2wave.builds.python_syntax import PythonFile
from warp2wave.builds.torch_facts import extension_flags
from warp2wave.core.source import Source

IMPORTS = "import os, subprocess, torch\nfrom torch.utils.cpp_extension import CUDAExtension, load_inline\n"
KERNEL = "__global__ void k(int* p) { *p = __shfl_down_sync(~0u, *p, 1); }"
OPTIMISATION = ["-O3", "-Xarch_host", "-O0", "-Xarch_device", "-mllvm=-enable-constraint-elimination=false"]
OPTIMISATION += ["-Xarch_device", "-fno-vectorize"]
FAKE_TORCH = {
    "torch/__init__.py": """
        import os, sys
        from types import SimpleNamespace
        is_rocm = os.environ["BUILD"] == "rocm"
        version = SimpleNamespace(hip="6.4" if is_rocm else None, cuda=None if is_rocm else "13.0")
        cuda = SimpleNamespace(is_available=lambda: False, get_device_capability=lambda device=None: (9, 4))
        sys.modules["torch.cuda"] = cuda
        cuda.get_device_properties = lambda device: SimpleNamespace(major=9, minor=4, name=f"GPU {device}")
        """,
    "torch/utils/__init__.py": "",
    "torch/utils/cpp_extension.py": """
        from torch import is_rocm
        CUDA_HOME, ROCM_HOME = (None, "/rocm") if is_rocm else ("/cuda", None)
        COMMON_HIP_FLAGS = ["-DUSE_ROCM=1"]
        COMMON_NVCC_FLAGS = [f"-D__CUDA_NO_{x}__" for x in ("HALF_OPERATORS", "HALF2_OPERATORS", "HALF_CONVERSIONS")]
        class Extension(dict): sources = []
        def CUDAExtension(name, sources, **options): return Extension(options)
        def load(name, sources, extra_cflags=None, extra_cuda_cflags=None, extra_ldflags=None,
                 extra_include_paths=None): return locals()
        def load_inline(name, cpp_sources, cuda_sources=None, extra_cflags=None, extra_cuda_cflags=None,
                        extra_ldflags=None): return locals()
        """,
}


@pytest.fixture
def printed(tmp_path):
    """What a ported script prints, with a torch that returns the arguments that it is given."""
    fake = write_tree(tmp_path / "fake", FAKE_TORCH)

    def run(result, build="rocm"):
        environment = {**os.environ, "PYTHONPATH": str(fake), "BUILD": build}
        done = subprocess.run([sys.executable, "-B", result.path], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return ast.literal_eval(done.stdout)

    return run


@pytest.mark.parametrize(
    ("imports", "name"),
    [
        ("from torch.utils.cpp_extension import CUDAExtension", "CUDAExtension"),
        ("from torch.utils.cpp_extension import (ROCM_HOME,\n CUDAExtension as E)", "E"),
        ("from torch.utils.cpp_extension import *", "CUDAExtension"),
        ("from torch.utils import cpp_extension", "cpp_extension.CUDAExtension"),
        ("import torch.utils.cpp_extension as ext", "ext.CUDAExtension"),
        ("import torch.utils.cpp_extension", "torch.utils.cpp_extension.CUDAExtension"),
        (
            '"""Über."""\nfrom __future__ import annotations\r\n"é"; from torch.utils import cpp_extension as e',
            "e.CUDAExtension",
        ),
    ],
)
def test_every_way_to_import_reaches_the_stand_in(port, printed, imports, name):
    result = port({"sub/setup.py": f"{imports}\nprint({name}('a', [], libraries=['cublas', 'culibos', 'm']))\n"})
    assert printed(result)["libraries"] == ["hipblas", "m"]


def test_a_portable_script_is_unchanged_in_effect_under_cuda(port, printed):
    options = {"extra_compile_args": {"nvcc": ["-arch=sm_80"]}, "libraries": ["cublas"]}
    script = f"{IMPORTS}print((CUDAExtension('a', [], **{options}), torch.version.cuda))"
    assert printed(port({"setup.py": script}, "--portable"), "cuda") == (options, "13.0")


def test_flags(port):
    result = port({"setup.py": f"{IMPORTS}CUDAExtension"})
    spec = importlib.util.spec_from_file_location("stand_in", result.out / "warp2wave/toolkit/w2w_torch.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    expected = {
        ("-gencode", "arch=compute_80,code=sm_80", "-arch sm_80", "-t4", "-Xptxas", "-v", "--extended-lambda"): [],
        ("--fmad=false", "-std=c++17"): ["-std=c++17", "-Xarch_device", "-ffp-contract=off"],
        ("-Xcompiler", "-Wall,-ffast-math", "-O2"): ["-Wall", "-Xarch_host", "-ffast-math", "-Xarch_host", "-O2"],
        ("-U__CUDA_NO_HALF_OPERATORS__", "-DWITH_CUDA=1"): ["-U__HIP_NO_HALF_OPERATORS__", "-D", "WITH_CUDA=1"],
        ("-DTEXT=a b", "-I/a b", "-Werror", "-mllvm", "-t"): ["-DTEXT=a b", "-I/a b", "-Werror", "-mllvm", "-t"],
        ("-DA,B=2", "-isystem=/CUDA/a", "-isystem /CUDA/b"): [
            "-DA",
            "-DB=2",
            "-isystem",
            "/CUDA/a",
            "-isystem",
            "/CUDA/b",
        ],
        ("-Xcompiler=-isystem/CUDA/a",): ["-isystem", "/CUDA/a"],
    }
    assert {given: module.hip_flags(given) for given in expected} == {
        given: OPTIMISATION + flags for given, flags in expected.items()
    }


def test_one_list_serves_both_compilers(port, printed):
    result = port({"setup.py": f"{IMPORTS}print(CUDAExtension('a', [], extra_compile_args=['-g']))"})
    assert printed(result)["extra_compile_args"] == {"cxx": ["-g"], "nvcc": [*OPTIMISATION, "-Xarch_host", "-g"]}


def test_load(port, printed):
    script = """
        import os
        from torch.utils.cpp_extension import load
        print(load("a", os.path.dirname(__file__) + "/a.cu", None, ["-arch sm_80 -G"], extra_ldflags=["-lcufft"]))
        """
    result = port({"jit.py": script, "a.h": "#include <c10/cuda/CUDAStream.h>"})
    options = printed(result)
    assert (options["extra_cuda_cflags"], options["extra_ldflags"]) == (
        ["-O0", "-Xarch_device", "-g", "-D", "__CUDACC_DEBUG__"],
        ["-lhipfft"],
    )
    assert (options["extra_cflags"], options["extra_include_paths"]) == (["-DUSE_ROCM=1"], [str(result.out)])


@pytest.mark.parametrize(("flags", "errors"), [('["-O3"]', 0), ('{"cxx": [], "nvcc_dlink": ["-dlink"]}', 1)])
def test_only_their_own_key_gives_flags_for_linking_device_code(port, flags, errors):
    script = (
        f'from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension("a", [], extra_compile_args={flags})\n'
    )
    assert port({"setup.py": script}).problems == [("error", "torch-build", 2)] * errors


def test_findings_follow_computed_lists(port):
    script = """
        from torch.utils.cpp_extension import CUDAExtension
        def more(): return ["--no-such-flag"]
        flags = {"cxx": ["--for-gcc"], "nvcc": ["-maxrregcount=64"]}
        flags["nvcc"] += more()
        flags["cxx"].append("--for-gcc-too")
        CUDAExtension("a", [], extra_compile_args=flags, libraries=["cudnn"],
                      dlink=True)
        """
    result = port({"setup.py": script})
    assert result.notes == [("build-flag", 3)]
    assert result.problems == [
        ("warning", "build-flag", 2),
        ("warning", "build-library", 6),
        ("error", "torch-build", 7),
    ]


def test_probes_that_are_mended(port, printed):
    script = f"{IMPORTS}from torch.utils.cpp_extension import CUDA_HOME\n"
    script += "print((CUDA_HOME, torch.version.cuda, torch.cuda.get_device_capability()))"
    result = port({"setup.py": script})
    assert printed(result) == (str(result.out / "warp2wave/toolkit"), "12.4", (8, 0))
    assert not result.problems


@pytest.mark.parametrize(
    ("probe", "answer"),
    [
        ("subprocess.check_output(['nvcc', '-V'], text=True)", "release 12.4"),
        ("os.popen('/usr/local/cuda/bin/nvcc --version').read()", "release 12.4"),
        ("shutil.which(tool) + shutil.which(tool)", "toolkit/bin/nvidia-smi"),
        ("subprocess.check_output(['which', 'nvcc'])", "toolkit/bin/nvcc"),
        ("os.popen('command -v nvcc').read()", "toolkit/bin/nvcc"),
        ("os.environ['CUDA_HOME']", "warp2wave/toolkit"),
        ("'CUDA_PATH' in os.environ", "True"),
        ("os.getenv('CUDA_PATH', default='/usr')", "warp2wave/toolkit"),
    ],
)
def test_a_build_finds_the_stand_ins_for_the_toolkit(port, printed, probe, answer):
    script = f"{IMPORTS}import os, shutil, subprocess\ntool = 'nvidia-smi'\nCUDAExtension\nprint(repr(str({probe})))"
    result = port({"setup.py": script})
    assert (answer in printed(result), result.problems) == (True, [])


def test_a_script_with_a_rocm_branch_keeps_its_probes(port, printed):
    script = "from torch.utils.cpp_extension import CUDA_HOME, ROCM_HOME, load\nprint((CUDA_HOME, load and ROCM_HOME))"
    assert printed(port({"setup.py": script})) == (None, "/rocm")


def test_a_build_reads_the_assumed_capability_in_the_properties(port, printed):
    script = f"{IMPORTS}from torch.cuda import get_device_properties as ask\nCUDAExtension\n"
    script += "gpu = ask(1)\nprint((torch.cuda.get_device_properties(0).major, gpu.minor, gpu.name))"
    result = port({"setup.py": script}, "--portable")
    assert (printed(result), printed(result, "cuda"), result.problems) == ((8, 0, "GPU 1"), (9, 4, "GPU 1"), [])


def test_capability_tests_at_run_time(port):
    ask = "torch.cuda.get_device_properties"
    probes = [
        "fast = torch.cuda.get_device_capability() >= (9, 0)",
        "ask = torch.cuda.get_device_capability\nask()",
        f"{ask}(0).major",
        f"gpu = {ask}(0)\nsame = gpu\nsame.minor",
        "from torch.cuda import get_device_properties as ask\nask('cuda').major",
        "from torch import cuda\nif (gpu := cuda.get_device_properties(0)):\n  getattr(gpu, 'major', 0)",
        f"class A:\n  def __init__(self): self.gpu = {ask}(0)\n  def f(self): return self.gpu.major",
        f"def gpu(): return {ask}(0) if torch.cuda.is_available() else None\ngpu().major",
        f"gpus = [{ask}(n) for n in (0, 1)]\nfor n, gpu in enumerate(gpus):\n  gpu.major",
        f"def main(): is_new(1, {ask}(0))\ndef is_new(n, gpu):\n  return gpu.major",
    ]
    others = [
        f"gpu = {ask}(0)\ngpu.name, sys.version_info.major",
        f"version = parse({ask}(0).name)\nversion.major",
        f"torch.version.hip or {ask}(0).major",
    ]
    files = {f"p{number:02}.py": f"import sys, torch\n{code}" for number, code in enumerate(probes + others)}
    result = port(files | {"a.cu": KERNEL})
    assert all((result.out / name).read_text() == text for name, text in files.items())
    found = {Path(each["path"]).name: (each["rule"], each["severity"], each["line"]) for each in result.findings}
    assert found == {f"p{n:02}.py": ("torch-probe", "warning", 2 + code.count("\n")) for n, code in enumerate(probes)}
    assert len({each["message"] for each in result.findings}) == 1


def test_other_python_is_left_alone(port):
    files = {
        "setup.py": "from torch.utils.cpp_extension import CppExtension\nfrom json import load",
        "old.py": "print 1",
    }
    files["p/report.py"] = "from torch.utils.cpp_extension import CUDA_HOME\nprint(CUDA_HOME)"
    result = port(files)
    assert result.is_unchanged()
    assert not result.findings
    assert not (result.out / "warp2wave/toolkit").exists()


def test_a_script_that_is_not_python(port):
    assert port({"setup.py": f"{IMPORTS}print 1"}).problems == [("error", "torch-build", 3)]


def test_a_package_that_builds_on_import(port):
    result = port({"p/__init__.py": f"{IMPORTS}load_inline('a', '')", "pyproject.toml": ""})
    assert result.problems == [("warning", "torch-build", 3)]


@pytest.mark.parametrize(
    "quoted", ['r"""\n{}\nauto s = "é\\n";\n"""', "'{} auto s = \"é\\\\n\";'", "'''\\\n{}\nauto s = \"é\\\\n\";'''"]
)
def test_inline_source_is_translated(port, printed, quoted):
    result = port({"sub/jit.py": f"{IMPORTS}code = {quoted.format(KERNEL)}\nprint(load_inline('a', '', [code]))"})
    [code] = printed(result)["cuda_sources"]
    assert "w2w::shfl_down_sync(" in code
    assert 'auto s = "é\\n";' in code
    assert f'#include "{result.out}/warp2wave/warp.h"' in code
    assert (result.out / "warp2wave/warp/shuffle.h").is_file()


def test_a_finding_in_inline_source_is_on_its_line(port):
    script = f'{IMPORTS}load_inline("a", "", """\n#include <stdio.h>\n#include <cudnn.h>\n""")'
    assert port({"jit.py": script}).problems == [("error", "foreign-library", 5)]


@pytest.mark.parametrize(
    ("source", "problems"),
    [
        ("f'int n = {n} * warpSize;'", [("error", "torch-inline", 3)]),
        ("make_source()", [("warning", "torch-inline", 3)]),
        ("open('a.cu').read()", []),
    ],
)
def test_computed_inline_source(port, source, problems):
    assert port({"jit.py": f"{IMPORTS}load_inline('a', '', cuda_sources={source})"}).problems == problems


def test_include_paths_and_macros_are_read():

    script = f"""{IMPORTS}
here = os.path.dirname(os.path.abspath(__file__))
flags = ["-DALWAYS"]
if os.name:
    flags += ["-DSOMETIMES"]
CUDAExtension("a", [], include_dirs=[Path(here) / "x", f"{{here}}/y"], define_macros=[("N", 2)],
              extra_compile_args={{"nvcc": flags}})
"""
    expected = ["-I./x", "-I./y", "-DUSE_ROCM=1", "-DN=2", "-DALWAYS"]
    assert extension_flags(PythonFile(Source(script.encode()))) == expected
