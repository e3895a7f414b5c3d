"""`emulate --torch` runs the tests in inside/, once for each torch: ours, and those of W2W_TEST_PYTHONS."""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from porting import run, write_tree

INSIDE = Path(__file__).with_name("inside")
PYTHONS = [sys.executable, *filter(None, os.environ.get("W2W_TEST_PYTHONS", "").split(os.pathsep))]
READ_LINE = next(at for at, line in enumerate((INSIDE / "kernels.cu").read_text().splitlines(), 1) if "<- the" in line)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(each, id=f"python{at}", marks=pytest.mark.xdist_group(each)) for at, each in enumerate(PYTHONS)
    ],
)
def ran(request, emulate, tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    assert run("translate", INSIDE, "-o", folder / "port").exit_code == 0
    done = emulate(
        *(request.param, "-m", "pytest", folder / "port", f"--junitxml={folder}/tests.xml"),
        flags=("--torch", "--sanitize", "--stats", folder / "stats.json"),
        env={"TORCH_EXTENSIONS_DIR": str(folder / "built")},
    )
    assert (folder / "tests.xml").exists(), done.stdout + done.stderr
    tests = {}
    for test in ElementTree.parse(folder / "tests.xml").iter("testcase"):
        endings = (child for child in test if child.tag != "properties")
        verdict = next(((child.tag, f"{child.get('message')}\n{child.text}") for child in endings), ("passed", ""))
        tests.setdefault(test.get("classname"), {})[test.get("name")] = verdict
    kernels = json.loads((folder / "stats.json").read_text())["kernels"]
    return SimpleNamespace(done=done, tests=tests, mistakes=tests.get("check_mistakes"), kernels=kernels)


@pytest.mark.long
@pytest.mark.parametrize("file", ["check_device", "check_extension"])
def test_correct_tests_pass(ran, file):
    others = [f"{name}: {words}" for name, (tag, words) in ran.tests[file].items() if tag != "passed"]
    assert [each for each in others if not each.startswith("test_torchscript: this torch has no")] == []
    assert len(ran.tests[file]) >= (INSIDE / f"{file}.py").read_text().count("\ndef test_")


@pytest.mark.long
@pytest.mark.parametrize("test", ["test_overrun", "test_overrun_that_nothing_waits_for"])
def test_a_fault_fails_its_test_with_the_kernel_and_the_cuda_line(ran, test):
    tag, words = ran.mistakes[test]
    assert tag == "failure"
    assert "kernel sum_rows(" in words
    assert "0 bytes past the end of a 256-byte device allocation" in words
    assert f"is at {INSIDE / 'kernels.cu'}:{READ_LINE} (in the port" in words
    assert "set W2W_EMULATOR_PAD_TENSORS=1" in words
    assert (ran.mistakes["test_afterwards"][0], ran.done.returncode) == ("passed", 1)


def test_a_launch_that_fails_unchecked_fails_its_test(ran):
    tag, words = ran.mistakes["test_unchecked_launch"]
    assert (tag, "kernel count_last(" in words, "did not ask for its error" in words) == ("failure", True, True)


def test_a_kernel_on_the_wrong_stream_races_with_torch(ran):
    tag, words = ran.mistakes["test_wrong_stream"]
    assert tag == "failure"
    assert f"kernels.cu:{READ_LINE}" in words
    assert "written by aten::fill_" in words


@pytest.mark.parametrize(
    ("test", "lack"),
    [("test_triton", "Triton"), ("test_inductor", "Triton"), ("test_an_operator_of_the_gpus_alone", "aten::_thnn")],
)
def test_an_absent_backend_is_not_run(ran, test, lack):
    tag, words = ran.mistakes[test]
    assert (tag, f"not run: the emulator lacks {lack}" in words) == ("skipped", True), words


def test_a_fallback_for_an_absent_backend_can_fail(ran):
    assert ran.mistakes["test_a_fallback_that_fails"][0] == "failure"


def test_only_the_extensions_kernels_are_counted(ran):
    assert sorted(kernel["name"].partition("(")[0] for kernel in ran.kernels) == [
        "count_last",
        "draw",
        "lanes",
        "sum_rows",
    ]


def test_the_build_shows_progress(ran):
    assert "warp2wave: [1/1] compiling " in ran.done.stderr


def test_tensors_can_be_padded(emulate):
    asking = "import torch; x = torch.empty(1, device='cuda'); free, all = torch.cuda.mem_get_info(); print(all - free)"
    done = emulate(sys.executable, "-c", asking, flags=["--torch"], env={"W2W_EMULATOR_PAD_TENSORS": "1"})
    assert done.stdout == "516\n", done.stderr


def importing_from(folder):
    return {"PYTHONPATH": os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))}


@pytest.mark.parametrize(
    ("about", "words"),
    [("__version__ = '2.9.1'\nhip = None", "is 2.9.1"), ("__version__ = '2.13.0'\nhip = '7.2'", "is ROCm's own build")],
)
def test_other_torches_are_refused(about, words, emulate, tmp_path):
    write_tree(tmp_path, {"torch/__init__.py": "import torch._C", "torch/_C.py": "", "torch/version.py": about})
    hiding = "try: import torch\nexcept BaseException: pass"
    done = emulate(sys.executable, "-c", hiding, flags=["--torch"], env=importing_from(tmp_path))
    assert done.returncode == 2
    assert (
        f"the emulator takes torch 2.11 to 2.16, built for the CPU or for CUDA, and {tmp_path}/torch {words}"
        in done.stderr
    )


def test_the_users_own_start_up_still_runs(emulate, tmp_path):
    write_tree(tmp_path, {"sitecustomize.py": "word = 'mine'"})
    asking = "import sitecustomize; print(sitecustomize.word)"
    done = emulate(sys.executable, "-c", asking, flags=["--torch"], env=importing_from(tmp_path))
    assert (done.returncode, done.stdout) == (0, "mine\n")
    assert "no Python imported torch with the emulated GPU" in done.stderr
