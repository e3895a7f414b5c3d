"""The hazards within `asm` statements, and those that depend on their results."""

import pytest

SPREAD = "// note warp-roles"


def kernel(body, before=""):
    return f"""{before}
__global__ void k(int* flag, int n) {{
    const int tid = threadIdx.x;
    {body}
}}
void run(int* flag, int n) {{ k<<<1, 128>>>(flag, n); }}
"""


def assembly(code, output=""):
    return f'asm volatile("{code}" : {output} : "l"(flag) : "memory");'


@pytest.mark.parametrize(
    "load", ["ld.relaxed.gpu.b32", "ld.global.cg.b32", "ld.global.acquire.gpu.b32", "ld.volatile.global.b32"]
)
def test_each_fresh_load_polls(judge, load):
    read = assembly(rf"\n\t{load} %0, [%1];", '"=r"(seen)')
    judge(kernel(f"int seen; if (tid < 32) do {{ {read} }} while (!seen); {SPREAD}\nelse atomicExch(flag, 1);"))


@pytest.mark.parametrize(
    "loop",
    [
        "W: ld.acquire.gpu.b32 v, [%0]; setp.eq.s32 p, v, 0; @p bra W;",
        r"W%=:\n atom.add.s32 v, [%0+4], 0; setp.ne.s32 p, v, 0; @p bra.uni D%=; bra W%=; D%=:",
    ],
)
def test_a_spin_within_one_statement(judge, loop):
    spin = assembly(f"{{ .reg .pred p; .reg .b32 v; {loop} }}")
    judge(kernel(f"if (tid < 32) {spin} {SPREAD}\nelse {assembly('red.release.gpu.add.s32 [%0], 1;')}"))


def test_a_chain_cannot_yield_within_one_statement(judge):
    spin = assembly("{ .reg .pred p; .reg .b32 v; W: ld.acquire.gpu.b32 v, [%0]; setp.eq.s32 p, v, 0; @p bra W; }")
    spin = spin.replace("(flag)", "(flag + tid + 1)")
    judge(kernel(f"{spin} // warning wait-in-wavefront\natomicExch(flag + tid, 1);"))


def test_a_retry_with_what_was_read_is_no_lock(judge):
    retry = "L: add.s32 w, v, v; atom.cas.b32 t, [%0], v, w; setp.ne.s32 p, t, v; mov.b32 v, t; @p bra L;"
    judge(kernel(assembly(f"{{ .reg .pred p; .reg .b32 t, v, w; ld.b32 v, [%0]; {retry} }}")))


def test_a_lock_within_one_statement(port, hipcc, emulate):
    take = assembly(r"{ .reg .pred p; .reg .b32 t;\nL:\natom.cas.b32 t, [%0], 0, 1; setp.ne.u32 p, t, 0; @p bra L; }")
    result = port(f"""
        __device__ void lock(int* flag) {{ {take} }}
        __global__ void k(int* flag) {{
            lock(flag);
            __threadfence();
            ++flag[1];
            {assembly("st.release.gpu.b32 [%0], 0;")}
        }}
        int main() {{
            int* flag;
            cudaMallocManaged(&flag, 8);
            flag[0] = flag[1] = 0;
            k<<<2, 64>>>(flag);
            cudaDeviceSynchronize();
            printf("%d\\n", flag[1]);
        }}
        """)
    assert not result.problems
    hipcc(result.path, "-o", result.out / "a")
    assert emulate(result.out / "a").stdout == "128\n"


@pytest.mark.parametrize(
    ("code", "test", "mark"),
    [
        ("mov.u32 %0, %%tid.x;", "id < 32", SPREAD),
        ("mov.u32 %0, %%tid.x;", "id < 64", ""),
        ("{ .reg .u32 t; mov.u32 t, %warpid; mov.u32 %0, t; }", "id < 2", ""),
        ("mov.u32 %0, %%ctaid.x;", "id < 32", ""),
        ("mov.u32 %0, %%laneid;", "id < 16", "// error barrier-in-branches"),
    ],
)
def test_special_registers_keep_their_values(judge, code, test, mark):
    read = f'unsigned id; asm("{code}" : "=r"(id));'
    judge(kernel(f"{read}\nif ({test}) __syncthreads(); else __syncthreads(); {mark}"))
