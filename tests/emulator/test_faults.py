"""The emulator can fail: what hardware might let pass stops the program, with the kernel's name and line."""

from pathlib import Path

import pytest
from porting import run

pytestmark = pytest.mark.xdist_group("faults")
SOURCE = Path(__file__).parent / "programs/faults.hip"
FAULTS = {
    "overrun": ("store", "0 bytes past the end of a 400-byte device allocation (block 0,0,0, thread 100,0,0)"),
    "underrun": ("store", "8 bytes before the start of a 400-byte device allocation"),
    "freed": ("store", "in a 400-byte device allocation that was freed"),
    "host": ("store", "outside every allocation"),
    "null": ("store", "through a null pointer"),
    "shared": ("overrunShared", "write at offset 192 of 192 bytes of shared memory (block 0,0,0, thread 48,0,0)"),
    "stack": ("overrunStack", "write at offset 360 of a thread's"),
    "misaligned": ("misaligned", "misaligned 4-byte atomic update"),
    "assert": ("asserting", "Device-side assertion `threadIdx.x < limit' failed"),
    "lock": ("spinLock", "deadlock"),
    "pair": ("spinLock", "deadlock"),
    "residency": ("waitForLastBlock", "deadlock"),
    "portable": ("waitForHost", "waits on pinned memory that is not coherent"),
    "tries": ("countTries", "deadlock"),
    "rounds": ("countRounds", "deadlock"),
    "retry": ("retry", "livelock"),
    "ages": ("probeFullTable", "livelock"),
    "oversized": ("store", "98304"),
    "modifier": ("undefinedModifier", "gfx942 does not define this cbsz, abid or blgp"),
    "unknown": ("unknown", "the emulator lacks the instruction `s_sethalt 1`"),
}


@pytest.fixture(scope="module")
def program(hipcc, tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "program"
    hipcc(SOURCE, "-gline-tables-only", "-o", path)
    return path


@pytest.mark.sampled
@pytest.mark.parametrize("name", FAULTS)
def test_is_reported(name, program, emulate):
    kernel, message = FAULTS[name]
    done = emulate(program, name)
    assert done.returncode != 0
    assert done.stdout == "before\n"
    assert f"error: kernel {kernel}(" in done.stderr
    assert message in done.stderr
    for number, line in enumerate(SOURCE.read_text().splitlines()[1:], 2):
        if name in line.partition(";  // ")[2].split():
            assert f"faults.hip:{number}" in done.stderr


@pytest.mark.long
@pytest.mark.parametrize("name", ["patient", "converging", "told", "ranking"])
def test_a_long_loop_that_ends_is_no_fault(name, program, emulate):
    done = emulate(program, name)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_fault_fails_a_command_that_hides_it(program, emulate):
    done = emulate("sh", "-c", '"$0" overrun 2>/dev/null; exit 0', program)
    assert done.returncode == 1
    assert "past the end" in done.stderr


def test_a_program_for_another_gpu_is_refused(hipcc, emulate, tmp_path):
    hipcc(SOURCE, "-o", tmp_path / "program", arch="gfx90a")
    done = emulate(tmp_path / "program", "overrun")
    assert done.returncode != 0
    assert "has code for gfx90a: build it with --offload-arch=gfx942" in done.stderr


def test_a_machine_with_no_toolchain_is_told_what_to_get(monkeypatch, tmp_path):
    monkeypatch.setattr("warp2wave.toolchain.finding.find_toolchain", lambda: None)
    result = run("emulate", "--", "true")
    assert (result.exit_code, "install ROCm" in result.stderr) == (2, True)


def test_padding_lets_only_a_short_overrun_pass(hipcc, emulate, tmp_path):
    (tmp_path / "a.hip").write_text("""
        #include <hip/hip_runtime.h>
        __global__ void peek(volatile int* data, int at) { *data = data[at]; }
        int main(int, char** given) {
            int* data;
            if (hipMalloc(&data, 16)) return 2;
            peek<<<1, 1>>>(data, atoi(given[1]));
            return hipDeviceSynchronize();
        }
    """)
    hipcc(tmp_path / "a.hip", "-o", tmp_path / "a")
    padded = {"W2W_EMULATOR_PAD_MEMORY": "1"}
    runs = [emulate(tmp_path / "a", at, env=env) for at, env in ((4, None), (4, padded), (1100, padded))]
    assert [done.returncode == 0 for done in runs] == [False, True, False]
