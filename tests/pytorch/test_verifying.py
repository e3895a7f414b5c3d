"""`verify` on a PyTorch extension with no settings."""

import json
import shutil
import sysconfig
from pathlib import Path

import pytest
from porting import read_tree, run, write_tree

from warp2wave.harness.pytorch.projects import verified_by_pytest
from warp2wave.harness.pytorch.suites import python_suites

EXAMPLE = Path(__file__).parents[2] / "examples/torch_extension"
SETUP = "from torch.utils.cpp_extension import CUDAExtension"
LOADING = "from torch.utils.cpp_extension import load"
UNFINISHED = """
    import pytest, torch
    from row_softmax import softmax
    def test_kernel(): softmax(torch.ones(1, 1).cuda()); pytest.skip()
    def test_nothing(): assert softmax
    """


def verify(folder):
    result = run("verify", "--format", "json", "--runner", "emulator", folder)
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    return result.exit_code, report["cases"][0], report["findings"], result.stderr


@pytest.mark.long
def test_the_example_and_then_a_fault_in_it(rocm, tmp_path, monkeypatch):
    source = shutil.copytree(EXAMPLE, tmp_path / "example")
    before = read_tree(source), sorted(Path(sysconfig.get_path("purelib")).iterdir())
    status, case, _, _ = verify(source)
    assert (status, case["stages"]["compare"]["detail"]) == (0, "7 of 7 tests passed"), case
    assert {line["path"] for line in case["kernels"][0]["lines"]} == {str(source / "csrc/softmax.cu")}
    assert (read_tree(source), sorted(Path(sysconfig.get_path("purelib")).iterdir())) == before

    write_tree(source, {"tests/test_unfinished.py": UNFINISHED})
    with monkeypatch.context() as patch:
        patch.setenv("PYTEST_ADDOPTS", "-k unfinished")
        assert verify(source)[1]["outcome"] == "compiled, not run: no test that passed launched a kernel"
    (source / "tests/test_unfinished.py").unlink()

    kernels = source / "csrc/softmax.cu"
    lines = kernels.read_text().replace("row >= rows", "row > rows").splitlines()
    kernels.write_text("\n".join(lines))
    status, case, findings, progress = verify(source)
    fault = next(each for each in findings if each["rule"] == "device-fault")
    assert (status, fault["path"], "float(in[i]));" in lines[fault["line"] - 1]) == (1, str(kernels), True)
    assert fault["message"].startswith("kernel void softmax<float>(")
    assert case["outcome"].startswith("4 of 7 tests failed: test_it_agrees_with_torch[shape0-dtype0]")
    assert "reusing csrc/operators_hip.cpp" in progress
    assert "compiling csrc/softmax.hip" in progress


@pytest.mark.parametrize(
    ("test", "outcome"),
    [
        ("assert torch.ones(2, device='cuda').sum() == 2", "built, but `pytest` launched no kernel"),
        ("import triton", "compiled, not run: `pytest` needs Triton to test a kernel"),
        ("import no_such_package", "compiled, not run: the tests import no_such_package"),
    ],
)
def test_torchs_own_operators_verify_nothing(test, outcome, rocm, tmp_path):
    files = {"jit.py": LOADING, "k.cu": "__global__ void k() {}", "test_a.py": f"import torch\ndef test(): {test}"}
    status, case, _, _ = verify(write_tree(tmp_path, files))
    assert (status, case["outcome"]) == (2, outcome)


INLINE = '''
    import torch
    from torch.utils.cpp_extension import load_inline
    SOURCE = """
    __global__ void k(int* p) {
        if (p) p[1 << 20] = 1;
    }
    extern "C" void launch(int* p) {k<<<1, 1>>>(p);}
    """
    import ctypes
    path = load_inline("k", "", SOURCE, no_implicit_headers=True, is_python_module=False)
    ctypes.CDLL(path).launch(ctypes.c_void_p(0))
    '''


@pytest.mark.long
@pytest.mark.parametrize(
    ("old", "new", "outcome", "places"),
    [
        ("", "", "ran, not compared: `python test.py` asserts nothing", []),
        ("(0)", "(8)", "failed to run", [("device-fault", 5)]),
    ],
)
def test_a_plain_script(old, new, outcome, places, rocm, tmp_path):
    _, case, findings, _ = verify(write_tree(tmp_path, {"test.py": INLINE.replace(old, new)}))
    errors = [(each["rule"], each["line"]) for each in findings if each["severity"] == "error"]
    assert (case["outcome"], errors) == (outcome, places)


def test_a_build_backend_that_is_not_installed_is_named(rocm, tmp_path):
    backend = '[build-system]\nrequires = ["absent"]\nbuild-backend = "absent.build"'
    _, case, findings, _ = verify(write_tree(tmp_path, {"test.py": INLINE, "pyproject.toml": backend}))
    assert case["stages"]["build"]["detail"] == "the build imports absent, which is not installed"
    assert [each["help"].split()[0] for each in findings if each["rule"] == "build-failure"] == ["install"]


def test_nothing_is_built_behind_a_link_out_of_the_project(rocm, tmp_path):
    write_tree(tmp_path, {"project/setup.py": SETUP, "elsewhere/k.cu": ""})
    (tmp_path / "project/csrc").symlink_to(tmp_path / "elsewhere")
    result = run("verify", tmp_path / "project")
    assert (result.exit_code, "csrc leads out of the project" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("files", "packages"),
    [
        ({"setup.py": SETUP, "examples/a/setup.py": SETUP, "Makefile": "test:\n\tCUDA_HOME=x pytest"}, ["."]),
        ({"setup.py": SETUP, "CMakeLists.txt": "project(a CUDA)"}, ["."]),
        ({"setup.py": "", "csrc/a/setup.py": SETUP, "third_party/b/setup.py": SETUP}, [".", "csrc/a"]),
        ({"pyproject.toml": "[project]", "src/a/ops.py": LOADING}, ["."]),
        ({"pyproject.toml": "[tool.ruff]", "test_a.py": LOADING}, []),
        ({"setup.py": SETUP, "CMakeLists.txt": "project(a CUDA)\nenable_testing()"}, None),
        ({"python/setup.py": SETUP, "CMakeLists.txt": "project(a CUDA)"}, None),
        ({"torch/setup.py": SETUP, "tensorflow/CMakeLists.txt": "project(a CUDA)"}, ["torch"]),
        ({"setup.py": "import setuptools"}, None),
    ],
)
def test_what_pip_installs(files, packages, tmp_path):
    project = verified_by_pytest(write_tree(tmp_path, files))
    assert (project and list(map(str, project.packages))) == packages


def test_tests_inside_an_installed_package_are_found(tmp_path):
    module = {"__init__.py": "", "test.py": "def test_a(): pass"}
    write_tree(tmp_path, {f"{top}/ops/{name}": text for top in ("torch", "other") for name, text in module.items()})
    assert [suite.name for suite in python_suites(tmp_path, [Path("torch")])] == ["pytest", "pytest torch/ops/test.py"]
