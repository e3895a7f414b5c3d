"""Programs that check the libraries against closed forms, run on the emulator."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.long
@pytest.mark.parametrize("name", ["cub.cu", "random.cu", "sorts.cu", "standard.cu", "synchronization.cu", "thrust.cu"])
def test_program(name, port, hipcc, emulate, tmp_path):
    result = port({each: (PROGRAMS / each).read_bytes() for each in (name, "expect.h")})
    assert result.problems == []
    hipcc(result.path, "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert (done.stdout, done.returncode) == ("ok\n", 0), done.stderr


def test_scopes_and_orders_set_the_cache_bits(port, hipcc):
    """The emulator has no caches, so the instructions are the witness."""
    bits = {"block": "sc0", "device": "sc1", "system": "sc0 sc1"}
    kernels = (
        f'extern "C" __global__ void {scope}_scope(int* p) {{\n'
        f"  cuda::atomic_ref<int, cuda::thread_scope_{scope}> from(p[threadIdx.x]), to(p[threadIdx.x + 64]);\n"
        "  to.store(from.load(cuda::memory_order_acquire), cuda::memory_order_release);\n}\n"
        for scope in bits
    )
    result = port("#include <cuda/atomic>\n" + "".join(kernels))
    assembly = hipcc("--cuda-device-only", "-S", result.path, "-o", "-")
    for scope, expected in bits.items():
        code = re.search(rf"(?s)\n{scope}_scope:.*?s_endpgm", assembly)[0]
        found = re.findall(r"(global_load|global_store|buffer_inv|buffer_wbl2).*? (sc\d(?: sc\d)?)", code)
        caches = () if scope == "block" else ("buffer_inv", "buffer_wbl2")
        assert found == [(instruction, expected) for instruction in ("global_load", *caches, "global_store")]


def test_host_compilers_read_libcudacxx(port, host_compiler):
    headers = "atomic barrier cmath functional std/array std/limits std/optional std/span"
    code = "".join(f"#include <cuda/{header}>\n" for header in headers.split()) + (
        "int f(cuda::atomic<float>& a, cuda::std::array<int, 2> b) {\n"
        "  return a.fetch_add(1) + a.fetch_max(2) + cuda::std::span(b).size() + cuda::ceil_div(b[0], 2);\n}\n"
    )
    host_compiler("g++", "-std=c++17", "-Wall", "-Werror", "-fsyntax-only", port({"a.cpp": code}).path)
