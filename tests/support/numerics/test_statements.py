import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("ptx_statements.cu")


@pytest.mark.parametrize("level", ["-O3", "-O0"])
def test_statements_give_their_closed_forms(level, port, hipcc, emulate, tmp_path):
    result = port(SOURCE.read_bytes())
    assert result.problems == []
    hipcc(result.path, level, "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert (done.stdout, done.stderr) == ("done\n", "")


def test_they_build_for_32_lanes(port, builds):
    builds(port(SOURCE.read_bytes()), arch="gfx1100")


def load(name):
    return f'asm volatile("{name}.u32 %0, [%1];" : "=r"(value) : "l"(address));'


def store(name):
    return f'asm volatile("{name}.u32 [%1], %0;" :: "r"(value), "l"(address));'


# What must be in the code, in order. sc1 alone is the device's scope, and both bits are the system's.
COHERENCE = {
    load("ld.global.ca"): r"global_load_dword [^\n]*\]\n",
    load("ld.global.cg"): r"global_load_dword [^\n]*\] sc1\n",
    load("ld.global.cv"): r"global_load_dword [^\n]* sc0 sc1\n",
    load("ld.volatile.global"): r"global_load_dword [^\n]* sc0 sc1\n",
    load("ld.relaxed.cta.global"): r"global_load_dword [^\n]* sc0\n",
    load("ld.global.acquire.gpu"): r"global_load_dword [^\n]*\] sc1\n.*buffer_inv sc1\n",
    load("ld.acquire.sys"): r"global_load_dword [^\n]* sc0 sc1\n.*buffer_inv sc0 sc1\n",
    store("st.global.cg"): r"global_store_dword [^\n]*\] sc1\n",
    store("st.global.wt"): r"global_store_dword [^\n]* sc0 sc1\n",
    store("st.release.gpu.global"): r"buffer_wbl2 sc1\n.*global_store_dword [^\n]*\] sc1\n",
    store("red.release.sys.global.add"): r"buffer_wbl2 sc0 sc1\n.*global_atomic_add [^\n]* sc1\n",
    'asm volatile("fence.acq_rel.gpu;");': r"buffer_wbl2 sc1\n.*buffer_inv sc1\n",
    "value = __ldcg(address);": r"global_load_dword [^\n]*\] sc1\n",
    "value = __ldcv(address);": r"global_load_dword [^\n]* sc0 sc1\n",
    "__stcg(address, value);": r"global_store_dword [^\n]*\] sc1\n",
    "__stwt(address, value);": r"global_store_dword [^\n]* sc0 sc1\n",
}


def test_accesses_have_the_cache_bits_of_their_scope(port, hipcc):
    kernels = (
        f"__global__ void k{at}(unsigned* address, unsigned value, unsigned* out) {{\n"
        f"address += threadIdx.x; {code} out[threadIdx.x] = value; }}\n"
        for at, code in enumerate(COHERENCE)
    )
    listing = hipcc("--cuda-device-only", "-S", port("".join(kernels)).path, "-o", "-")
    bodies = re.findall(r"^_Z\d+k\d+\w+:.*?s_endpgm", listing.replace(", off", "]"), re.MULTILINE | re.DOTALL)
    pairs = zip(COHERENCE.items(), bodies, strict=True)
    assert [code for (code, pattern), body in pairs if not re.search(pattern, body, re.DOTALL)] == []


def test_a_carry_between_statements_stays_in_a_register(port, hipcc):
    result = port("""
        __device__ int more(int a) { asm volatile("addc.u32 %0, %0, 0;" : "+r"(a)); return a; }
        __global__ void k(int* p) { asm volatile("add.cc.u32 %0, %0, 9;" : "+r"(p[0])); p[1] = more(p[1]); }
    """)
    assert ".amdhsa_group_segment_fixed_size 0" in hipcc("--cuda-device-only", "-S", result.path, "-o", "-")
