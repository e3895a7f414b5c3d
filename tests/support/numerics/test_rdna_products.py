"""Products on RDNA's WMMA. The emulator runs only gfx942, so there a model stands for each builtin."""

import re
from pathlib import Path

import pytest
import test_tensor_cores as cores
from porting import translate_tree

pytestmark = pytest.mark.xdist_group("rdna-products")
MODEL = Path(__file__).with_name("wmma_model.h")
SPARSE = ("sparse", "m16n8k32.s32.s8.s8.s32")
# With each, how many WMMAs and moves between lanes it takes: on gfx11, and on gfx12.
FLOATS = {
    "m16n8k16.f32.f16.f16.f32": ((1, 20), (1, 12)),
    "m16n8k8.f16.f16.f16.f16": ((1, 12), (1, 8)),
    "m16n8k16.f32.bf16.bf16.f32": ((1, 20), (1, 12)),
    **{f"m16n8k32.f32.{a}.{b}.f32": ((2, 20), (2, 12)) for a in ("e4m3", "e5m2") for b in ("e4m3", "e5m2")},
    (16, 16, 16, "f16", "f32", "row"): ((1, 24), (1, 16)),
    (32, 8, 16, "bf16", "f32", "col"): ((2, 32), (2, 20)),
}
INTEGERS = {
    "m8n8k16.s32.u8.s8.s32": ((1, 10), (1, 6)),
    "m16n8k32.s32.s8.u8.s32": ((2, 20), (2, 12)),
    "m8n8k32.s32.s4.u4.s32": ((2, 10), (1, 6)),
    "m16n8k64.s32.u4.s4.s32": ((4, 20), (2, 12)),
    (16, 16, 16, "u8", "s32", "col"): ((1, 16), (1, 12)),
    (8, 32, 16, "s8", "s32", "row"): ((2, 20), (2, 14)),
}
COSTS = FLOATS | INTEGERS
KERNELS = {key: cores.mma_kernel(key) if isinstance(key, str) else cores.wmma_kernel(*key) for key in COSTS}
KERNELS |= {SPARSE: cores.sparse_kernel(SPARSE[1]), "tf32": cores.mma_kernel("m16n8k4.f32.tf32.tf32.f32")}


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    kernels = "\n".join(
        f'extern "C" __global__ void k{at}(char* data) {{ const int thread = threadIdx.x; {body} }}'
        for at, body in enumerate(KERNELS.values())
    ).replace("APART", "true")
    launches = "\n".join(f"if (chosen == {at}) k{at}<<<1, {32 * cores.WARPS}>>>(data);" for at in range(len(KERNELS)))
    program = cores.PROGRAM.replace("KERNELS", kernels).replace("LAUNCHES", launches)
    result = translate_tree(tmp_path_factory.mktemp("rdna"), program, "--arch", "gfx1201")
    assert result.problems == []
    return result.path


@pytest.fixture(scope="module", params=[11, 12], ids=["gfx11", "gfx12"])
def run_on_model(request, ported, tmp_path_factory, hipcc, emulate):
    folder = tmp_path_factory.mktemp("model")
    flags = (f"-DW2W_WMMA_GFX={request.param}", "-DW2W_INEXACT_WMMA", "-DW2W_NO_MFMA", "-include", MODEL)
    hipcc(*flags, ported, "-o", folder / "program")
    assert b"5model7product" in (folder / "program").read_bytes()

    def run(key, data):
        (folder / "data").write_bytes(data)
        done = emulate(folder / "program", list(KERNELS).index(key), folder / "data", 0)
        assert done.returncode == 0, done.stderr
        return (folder / "data").read_bytes()

    return run


@pytest.mark.long
@pytest.mark.parametrize("key", [*COSTS, SPARSE], ids=str)
def test_values_on_a_model(key, run_on_model, monkeypatch):
    small = cores.random_matrices

    def matrices(rng, kind, *shape):
        """Integers fill their range, or a wrong sign would not show."""
        if kind not in ("s8", "u8", "s4", "u4"):
            return small(rng, kind, *shape)
        count = 1 << cores.width(kind)
        return rng.integers(count, size=(cores.WARPS, *shape)) - count // 2 * (kind[0] == "s")

    monkeypatch.setattr(cores, "random_matrices", matrices)
    if key == SPARSE:
        cores.test_sparse_mma(key[1], False, run_on_model)
    elif isinstance(key, str):
        cores.test_mma(key, run_on_model)
    else:
        cores.test_wmma(*key, run_on_model)


def assembly(hipcc, path, arch, *flags):
    text = hipcc("--cuda-device-only", "-S", path, *flags, "-o", "-", arch=arch)
    return dict(zip(KERNELS, re.findall(r"^k\d+:(.*?)^\.Lfunc_end", text, re.MULTILINE | re.DOTALL), strict=True))


@pytest.mark.parametrize(("arch", "flags"), [("gfx1100", ["-DW2W_INEXACT_WMMA"]), ("gfx1201", [])])
def test_a_product_is_wmma_and_a_few_moves(arch, flags, ported, hipcc):
    code = assembly(hipcc, ported, arch, *flags)
    found = {key: (code[key].count("v_wmma"), code[key].count("ds_bpermute")) for key in COSTS}
    assert found == {key: costs[arch == "gfx1201"] for key, costs in COSTS.items()}
    assert not [key for key in COSTS if re.search("s_swappc|scratch_|s_cbranch", code[key])]
    assert ("v_wmma" in code[SPARSE], "v_wmma" in code["tf32"]) == (True, False)


def test_gfx11_keeps_floats_off_its_inexact_adder(ported, hipcc):
    code = assembly(hipcc, ported, "gfx1100")
    assert {key for key in KERNELS if "v_wmma" in code[key]} == {*INTEGERS, SPARSE}
    assert not [key for key in FLOATS if "dot2" in code[key]]


@pytest.mark.both_hips
@pytest.mark.parametrize("flag", ["-mwavefrontsize64", "-DW2W_NO_MFMA"])
@pytest.mark.parametrize("arch", ["gfx1100", "gfx1201"])
def test_what_turns_wmma_off(arch, flag, ported, hipcc):
    header = ported.parent / "warp2wave/mma/rdna_wmma.h"
    macros = [hipcc("--cuda-device-only", "-E", "-dM", "-xhip", header, *flags, arch=arch) for flags in ([], [flag])]
    assert ["W2W_WMMA_GFX" in each for each in macros] == [True, False]


@pytest.mark.parametrize(
    ("arch", "slow", "with_flag"),
    [("gfx942", [], []), ("gfx90a", [0, 1, 2], []), ("gfx1100", [1, 2], [1]), ("gfx1201", [2], [])],
)
def test_notes_mark_the_products_on_shuffles(arch, slow, with_flag, port):
    forms = ("m8n8k16.s32.u8.s8.s32", "m16n8k16.f32.f16.f16.f32", "m8n8k4.f64.f64.f64.f64")
    lines = [cores.mma_kernel(form) for form in forms]
    lines += [
        f"wmma::fragment<wmma::matrix_a, {shape}, wmma::row_major> a;"
        for shape in ("16, 16, 16, signed char", "16, 16, 16, half", "8, 8, 4, double")
    ]
    kernels = (f"__global__ void k{at}(char* data, int thread) {{ {line} }}\n" for at, line in enumerate(lines))
    result = port("#include <mma.h>\n" + "".join(kernels).replace("APART", "true"), "--arch", arch)
    notes = [each for each in result.findings if "with shuffles" in each["message"]]
    assert sorted({each["line"] - 2 for each in notes}) == [*slow, *(at + 3 for at in slow)]
    flagged = {each["line"] - 2 for each in notes if "W2W_INEXACT_WMMA" in each["help"]}
    assert sorted(flagged) == [*with_flag, *(at + 3 for at in with_flag)]
