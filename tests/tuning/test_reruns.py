"""A run finishes what an earlier one left, and trusts no measurement that is out of date."""

import json
import shutil
from itertools import count

import pytest
from porting import read_tree, run, write_tree

from warp2wave.workspace import writing

PROGRAM = """
    #include <hip/hip_runtime.h>
    #include "%s"
    __global__ void k(float* p) { __shared__ float s[SIZE]; s[threadIdx.x] = *p; __syncthreads(); *p = s[int(p[1])]; }
    int main() { k<<<1, 64>>>(nullptr); }
"""


@pytest.mark.parametrize(
    ("include", "settings"),
    [("../common/size.h", ""), ("size.h", 'include-dirs = ["common"]')],
    ids=["path", "setting"],
)
def test_a_header_outside_the_folder_changes(rocm, tmp_path, include, settings):
    files = {"src/a.hip": PROGRAM % include, "common/size.h": '#include "inner.h"\n', "warp2wave.toml": settings}
    write_tree(tmp_path, files)
    for size in (64, 96):
        write_tree(tmp_path, {"common/inner.h": f"#define SIZE {size}\n"})
        (kernel,) = json.loads(run("tune", tmp_path / "src", "--diff", "--format", "json").stdout)["kernels"]
        assert kernel["before"]["lds_bytes"] == 4 * size


class Killed(BaseException):
    pass


def killed_at(step, monkeypatch, *command):
    """Whether the command had that many files to write. After the kill, nothing more reaches the disk."""
    writes = count()

    def write_until_killed(write):
        def guarded(*arguments):
            if next(writes) >= step:
                raise Killed
            write(*arguments)

        return guarded

    with monkeypatch.context() as patch:
        for name in ("write_file", "write_manifest"):
            patch.setattr(writing, name, write_until_killed(getattr(writing, name)))
        try:
            run(*command)
        except Killed:
            return True
    return False


@pytest.mark.long
def test_a_kill_at_any_write(rocm, tmp_path, monkeypatch):
    program = "__global__ void add(int* p) { p[blockIdx.x * blockDim.x + threadIdx.x]++; }\n"
    program += "int main() { add<<<900, 96>>>(nullptr); }\n"
    source, out = write_tree(tmp_path / "source", {"a.cu": program}), tmp_path / "out"
    run("translate", source, "-o", out)
    untuned = shutil.copytree(out, tmp_path / "untuned")
    command = ("tune", out, "--in-place")
    run(*command)
    wanted = read_tree(out)
    for step in count():
        shutil.rmtree(out)
        shutil.copytree(untuned, out)
        if not killed_at(step, monkeypatch, *command):
            break
        assert run(*command).exit_code == 0
        assert read_tree(out) == wanted
    assert step > 5


def test_a_record_with_a_wrong_type(rocm, tmp_path):
    record = {"version": 1, "compute_units": {"gfx942": "many"}, "kernels": {}}
    write_tree(tmp_path, {"a.hip": "\n", "warp2wave/tuning.json": json.dumps(record)})
    done = run("tune", tmp_path, "--diff")
    assert (done.exit_code, "tuning.json is damaged" in done.stderr) == (2, True)
