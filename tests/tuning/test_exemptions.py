"""A few instances that a bound makes worse do not cost the others theirs."""

import json
import re
from dataclasses import replace

from porting import run, write_tree

from warp2wave.tuning.measuring import Measurer

PROGRAM = """#include <cuda_runtime.h>
enum class Mode { plain, wide };
template <class T, class U> struct Pair {};
template <class T, Mode How, int Threads, bool Flag> __global__ void k(int* p) { p[threadIdx.x] = Flag; }
template <Mode How, int Threads> void go() { k<Pair<int, char>, How, Threads, true><<<400, Threads>>>(nullptr); }
int main() { go<Mode::plain, 64>(); go<Mode::wide, 128>(); }
"""


def test_an_instance_that_would_lose_waves_keeps_no_bound(rocm, hipcc, tmp_path, monkeypatch):
    """Registers differ between compilers, so only the bounds are the compiler's own."""
    measure = Measurer.measure

    def with_registers(name, used):
        is_bounded = used.most_threads < 1024
        if "Mode)1" in name:
            return replace(used, vgprs=136 if is_bounded else 128)
        return replace(used, vgprs=128, spilled_bytes=0 if is_bounded else 40)

    def measured(*arguments):
        found = measure(*arguments).items()
        return {unit: {name: with_registers(name, used) for name, used in each.items()} for unit, each in found}

    monkeypatch.setattr(Measurer, "measure", measured)
    source, port = write_tree(tmp_path / "source", {"a.cu": PROGRAM}), tmp_path / "port"
    run("translate", source, "-o", port)
    kernels = json.loads(run("tune", port, "--in-place", "--format", "json").stdout)["kernels"]
    assert {"Mode)1" in each["name"]: each["after"]["most_threads"] for each in kernels} == {False: 64, True: 1024}

    run("translate", source, "-o", port)
    hipcc("--cuda-device-only", "-S", port / "a.cu", "-o", tmp_path / "a.s")
    assert sorted(re.findall(r"max_flat_workgroup_size: (\d+)", (tmp_path / "a.s").read_text())) == ["1024", "64"]
