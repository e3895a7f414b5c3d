"""A thread that reads past an array's end keeps its work, in each way that a port is built."""

import re
from pathlib import Path

import pytest
from porting import run, write_tree

README = Path(__file__).parents[2] / "README.md"

# The last thread reads one past `keys`, into the dynamic shared memory, and ignores the value.
READS_PAST_THE_END = r"""
    #include <cstdio>
    __global__ void count(int length) {
        __shared__ int keys[32];
        int at = threadIdx.x;
        keys[at] = at / 2;
        __syncthreads();
        int next = keys[at + 1];
        __syncthreads();
        int ends = __syncthreads_count(at + 1 < length && next != keys[at]);
        if (at == 31) printf("%d\n", ends);
    }
    int main() { count<<<1, 32, 1024>>>(11); cudaDeviceSynchronize(); }
    """


@pytest.mark.parametrize("flags", ["", "-rdc=true"])
def test_a_thread_that_reads_past_an_array_keeps_its_work(port, shell, emulate, flags):
    result = port({"Makefile": f"all:\n\tnvcc {flags} a.cu\n", "a.cu": READS_PAST_THE_END})
    shell(result.out, "make")
    assert emulate(result.out / "a.out").stdout == "5\n"


def test_that_thread_keeps_its_work_where_verify_compiles(tmp_path, rocm):
    write_tree(tmp_path, {"a.cu": READS_PAST_THE_END, "a.expected": "5\n"})
    result = run("verify", tmp_path / "a.cu")
    assert result.exit_code == 0, result.stdout


def test_that_thread_keeps_its_work_with_the_readmes_hipcc_command(port, hipcc, emulate):
    flags = re.search(r"`hipcc (-[^`]*)`", README.read_text())[1].split()
    out = port({"a.cu": READS_PAST_THE_END}).out
    hipcc(*flags, out / "a.cu", "-o", out / "a.out")
    assert emulate(out / "a.out").stdout == "5\n"
