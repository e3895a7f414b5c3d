"""`mma.sync` and `wmma` against NumPy, with fragments laid out by the PTX ISA's formulas. The inputs are small
integers, so every order of summing gives the same bits."""

import re

import numpy as np
import pytest
from exact import TYPES
from porting import translate_tree

pytestmark = pytest.mark.xdist_group("tensor-cores")
WARPS = 6
# How the kernels run: what opens them, the warps of each launch, and whether warps 2 and 3 take different branches.
# Where a launch has five warps, a wavefront is half empty, and the sixth warp is another launch.
MODES = {
    "packed": (None, "k<<<1, 160>>>(data, 0); k<<<1, 32>>>(data, 160); if (!data) k<<<1, 992>>>(data, 0)", True),
    "lone": ("W2W_LONE_WARPS", "k<<<1, 160>>>(data, 0); k<<<1, 32>>>(data, 160)", True),
    "guarded": ("W2W_INTERLEAVED_WARPS", "k<<<1, first>>>(data, 0); k<<<1, 192 - first>>>(data, first)", True),
    "in step": ("W2W_WARPS_IN_STEP", "k<<<1, 192>>>(data, 0)", False),
}
WIDTHS = {"f16": 16, "bf16": 16, "tf32": 32, "f64": 64, "f32": 32, "s32": 32, "b1": 1, "s4": 4, "u4": 4}
FORMS = [
    *("m16n8k16.f32.f16.f16.f32", "m16n8k16.f16.f16.f16.f16", "m16n8k8.f32.f16.f16.f32", "m16n8k16.f32.bf16.bf16.f32"),
    *("m16n8k8.f32.bf16.bf16.f32", "m16n8k4.f32.tf32.tf32.f32", "m16n8k8.f32.tf32.tf32.f32", "m8n8k4.f64.f64.f64.f64"),
    *("m16n8k8.f64.f64.f64.f64", "m8n8k16.s32.u8.s8.s32", "m16n8k16.s32.s8.s8.s32", "m16n8k32.s32.s8.s8.s32"),
    *("m16n8k32.s32.s8.u8.s32", "m16n8k32.f32.e4m3.e5m2.f32", "m8n8k32.s32.s4.u4.s32", "m16n8k64.s32.s4.s4.s32"),
    "m16n8k128.s32.b1.b1.s32.and.popc",
]
# With each, how many lanes of four hold the metadata.
SPARSE_FORMS = {"m16n8k16.f16.f16.f16.f16": 1, "m16n8k32.f32.f16.f16.f32": 2, "m16n8k32.f32.bf16.bf16.f32": 2}
SPARSE_FORMS |= {"m16n8k8.f32.tf32.tf32.f32": 1, "m16n8k16.f32.tf32.tf32.f32": 2, "m16n8k64.f32.e4m3.e5m2.f32": 4}
SPARSE_FORMS |= {"m16n8k32.s32.s8.s8.s32": 2, "m16n8k64.s32.s8.s8.s32": 4, "m16n8k64.s32.u8.s8.s32": 4}
SPARSE_FORMS |= {"m16n8k64.s32.s4.u4.s32": 2, "m16n8k128.s32.s4.s4.s32": 4}
PROGRAM = """
#include <cuda_bf16.h>
#include <mma.h>
#include <cstdint>
using namespace nvcuda;
KERNELS
int main(int, char** arguments) {
    const int chosen = atoi(arguments[1]), first = atoi(arguments[3]);
    char* data;
    cudaMallocManaged(&data, 1 << 20);
    const size_t size = fread(data, 1, 1 << 20, fopen(arguments[2], "rb"));
    LAUNCHES
    if (cudaDeviceSynchronize()) return 1;
    fwrite(data, 1, size, fopen(arguments[2], "wb"));
}
"""
DIVERGING = "if (APART) { BODY; __builtin_amdgcn_s_sleep(1); } else { __builtin_amdgcn_s_sleep(2); BODY; }"
FRAGMENTS = [
    *(
        (m, n, 16, a, c)
        for m, n in ((16, 16), (32, 8), (8, 32))
        for a, c in (("f16", "f32"), ("bf16", "f32"), ("s8", "s32"))
    ),
    *((16, 16, 16, "f16", "f16"), (16, 16, 16, "u8", "s32"), (16, 16, 8, "tf32", "f32"), (8, 8, 4, "f64", "f64")),
]
C_TYPES = {"f16": "half", "bf16": "__nv_bfloat16", "s8": "signed char", "u8": "unsigned char", "f32": "float"}
C_TYPES |= {"s32": "int", "f64": "double", "tf32": "float"}


def width(kind):
    return WIDTHS.get(kind, 8)


def packed(values, kind):
    """As bytes, the first value in the lowest bits."""
    encoding = TYPES.get("f32" if kind == "tf32" else kind)
    codes = (encoding.bits(int(each)) if encoding else int(each) % (1 << width(kind)) for each in np.ravel(values))
    return sum(code << at * width(kind) for at, code in enumerate(codes)).to_bytes(
        np.size(values) * width(kind) // 8, "little"
    )


def random_matrices(rng, kind, *shape):
    return rng.integers(0 if kind[0] == "u" or kind == "b1" else -3, 2 if kind == "b1" else 4, (WARPS, *shape))


def parts(form):
    shape, d, a, b, c, *_ = form.split(".")
    return *map(int, re.findall(r"\d+", shape)), d, a, b, c


def mma_kernel(form):
    m, n, k, d, a, b, _ = parts(form)
    word, size = ("double", 64) if d == "f64" else ("uint32_t", 32)
    counts = [rows * columns * width(kind) // 32 // size for rows, columns, kind in ((m, n, d), (m, k, a), (k, n, b))]
    numbers = iter(range(sum(counts)))
    sums, left, right = ("{" + ",".join(f"%{next(numbers)}" for _ in range(count)) + "}" for count in counts)
    letter, sum_type = {"f64": ("d", "double"), "f32": ("f", "float")}.get(d, ("r", "uint32_t"))
    outputs = ", ".join(f'"+{letter}"((({sum_type}*)own)[{at}])' for at in range(counts[0]))
    inputs = ", ".join(f'"{"d" if d == "f64" else "r"}"(own[{at}])' for at in range(counts[0], sum(counts)))
    name = form.replace(".", ".row.col.", 1)
    body = f'asm volatile("mma.sync.aligned.{name} {sums}, {left}, {right}, {sums};" : {outputs} : {inputs})'
    return f"{word}* own = ({word}*)data + thread * {sum(counts)}; {DIVERGING.replace('BODY', body)}"


def sparse_kernel(form):
    """It takes the metadata from the last lanes that may hold it."""
    _, _, k, d, a, _, _ = parts(form)
    counts = [width(d) // 8, k * width(a) // 128, k * width(a) // 128, 1]
    numbers = iter(range(sum(counts)))
    sums, left, right, places = (",".join(f"%{next(numbers)}" for _ in range(count)) for count in counts)
    letter, sum_type = ("f", "float") if d == "f32" else ("r", "uint32_t")
    outputs = ", ".join(f'"+{letter}"((({sum_type}*)own)[{at}])' for at in range(counts[0]))
    inputs = ", ".join(f'"r"(own[{at}])' for at in range(counts[0], sum(counts)))
    name = f"mma.sp{'::ordered_metadata' * (k == 32)}.sync.aligned.{form.replace('.', '.row.col.', 1)}"
    operands = f"{{{sums}}}, {{{left}}}, {{{right}}}, {{{sums}}}, {places}, {4 // SPARSE_FORMS[form] - 1:#x}"
    body = f'asm volatile("{name} {operands};" : {outputs} : {inputs})'
    return f"uint32_t* own = (uint32_t*)data + thread * {sum(counts)}; {DIVERGING.replace('BODY', body)}"


def wmma_kernel(m, n, k, a, c, layout):
    kind = "wmma::precision::tf32" if a == "tf32" else C_TYPES[a]
    other = {"row": "col", "col": "row"}[layout]
    strides = {"row": (k, k, n), "col": (m, n, m)}[layout]
    return f"""
        struct Own {{ {C_TYPES[c]} c[{m * n}]; {C_TYPES[a]} a[{m * k}], b[{k * n}]; }};
        Own& own = ((Own*)data)[thread / 32];
        wmma::fragment<wmma::matrix_a, {m}, {n}, {k}, {kind}, wmma::{layout}_major> a;
        wmma::fragment<wmma::matrix_b, {m}, {n}, {k}, {kind}, wmma::{other}_major> b;
        wmma::fragment<wmma::accumulator, {m}, {n}, {k}, {C_TYPES[c]}> c;
        wmma::load_matrix_sync(a, own.a, {strides[0]});
        wmma::load_matrix_sync(b, own.b, {strides[1]});
        wmma::load_matrix_sync(c, own.c, {strides[2]}, wmma::mem_{layout}_major);
        {DIVERGING.replace("BODY", "wmma::mma_sync(c, a, b, c)")}
        wmma::store_matrix_sync(own.c, c, {strides[2]}, wmma::mem_{layout}_major);
    """


def quad_kernel(layouts, kind):
    letter, word, count = ("f", "float", 8) if kind == "f32" else ("r", "uint32_t", 4)
    sums = "{" + ",".join(f"%{at}" for at in range(count)) + "}"
    outputs = ", ".join(f'"+{letter}"((({word}*)own)[{at}])' for at in range(count))
    inputs = ", ".join(f'"r"(own[{count + at}])' for at in range(4))
    operands = f"{sums}, {{%{count},%{count + 1}}}, {{%{count + 2},%{count + 3}}}, {sums}"
    statement = f'asm("mma.sync.aligned.m8n8k4.{layouts}.{kind}.f16.f16.{kind} {operands};" : {outputs} : {inputs});'
    return f"uint32_t* own = (uint32_t*)data + thread * {count + 4}; {statement}"


QUADS = [("row.col", "f32"), ("col.row", "f32"), ("row.row", "f16")]
KERNELS = {form: mma_kernel(form) for form in FORMS} | {each: quad_kernel(*each) for each in QUADS}
KERNELS |= {("sparse", form): sparse_kernel(form) for form in SPARSE_FORMS}
KERNELS |= {(*each, layout): wmma_kernel(*each, layout) for each in FRAGMENTS for layout in ("row", "col")}


# The modes share the code for each type, so only these run in all.
IN_EVERY_MODE = [FORMS[0], "m8n8k4.f64.f64.f64.f64", "m16n8k32.s32.s8.u8.s32", ("sparse", "m16n8k32.f32.f16.f16.f32")]
IN_EVERY_MODE += [(16, 16, 16, "f16", "f32", "row"), (32, 8, 16, "f16", "f32", "col")]


@pytest.fixture(scope="module")
def run_kernel(tmp_path_factory, hipcc, emulate):
    folder = tmp_path_factory.mktemp("tensor-cores")
    keys = {mode: list(KERNELS) if mode == "guarded" else IN_EVERY_MODE for mode in MODES}
    for mode, (opener, launch, are_apart) in MODES.items():
        kernels = "\n".join(
            f"__global__ void k{at}(char* data, int start) {{ const int thread = start + threadIdx.x; {KERNELS[key]} }}"
            for at, key in enumerate(keys[mode])
        ).replace("APART", "thread / 32 == 2" if are_apart else "start")
        launches = (f"if (chosen == {at}) {{ {launch.replace('k<', f'k{at}<')}; }}" for at in range(len(keys[mode])))
        program = PROGRAM.replace("KERNELS", kernels).replace("LAUNCHES", "\n".join(launches))
        result = translate_tree(folder / mode, program)
        assert result.problems == []
        assert set(re.findall(r"W2W_(?:INTERLEAVED_|LONE_)?WARPS\w*", result.text)) == {opener} - {None}
        hipcc(result.path, "-o", folder / mode / "program")

    def run(key, data):
        """The result, which is the same in each mode. With 96, a guarded kernel's blocks are not whole wavefronts."""
        results, others = set(), [("guarded", 96), ("packed", 0), ("lone", 0), ("in step", 0)]
        for mode, first in [("guarded", 128), *(others if key in IN_EVERY_MODE else ())]:
            (folder / "data").write_bytes(data)
            done = emulate(folder / mode / "program", keys[mode].index(key), folder / "data", first)
            assert done.returncode == 0, done.stderr
            results.add((folder / "data").read_bytes())
        (only,) = results
        return only

    return run


@pytest.mark.long
@pytest.mark.parametrize("form", FORMS)
def test_mma(form, run_kernel):
    m, n, k, _, a_kind, b_kind, c_kind = parts(form)
    rng = np.random.default_rng(1)
    a, b = random_matrices(rng, a_kind, m, k), random_matrices(rng, b_kind, k, n)
    c, run = random_matrices(rng, c_kind, m, n) * 4 + 1, max(32 // width(a_kind), 1)

    def fragments(sums):
        for warp, group, thread in np.ndindex(WARPS, 8, 4):
            rows, starts = range(group, m, 8), range(thread * run, k, 4 * run)
            yield packed([sums[warp, row, 2 * thread : 2 * thread + 2] for row in rows], c_kind)
            yield packed([a[warp, row, start : start + run] for start in starts for row in rows], a_kind)
            yield packed([b[warp, start : start + run, group] for start in starts], b_kind)

    assert run_kernel(form, b"".join(fragments(c))) == b"".join(fragments(a @ b + c))


@pytest.mark.long
@pytest.mark.parametrize(
    ("form", "skips_infinity"), [*((form, False) for form in SPARSE_FORMS), ("m16n8k32.f32.f16.f16.f32", True)]
)
def test_sparse_mma(form, skips_infinity, run_kernel):
    m, n, k, _, a_kind, b_kind, c_kind = parts(form)
    rng, run = np.random.default_rng(1), 32 // width(a_kind)
    stored, b = random_matrices(rng, a_kind, m, k // 2), random_matrices(rng, b_kind, k, n)
    c = random_matrices(rng, c_kind, m, n) * 4 + 1
    # Of a chunk of A's row: the columns that each four bits of metadata keep.
    kept = {low | high << 2: [low, high] for high in range(4 - skips_infinity) for low in range(high)}
    if a_kind == "tf32":
        kept = {0b0100: [0], 0b1110: [1]}
    elif width(a_kind) == 4:
        kept = {code: [2 * pair + each for pair in pairs for each in (0, 1)] for code, pairs in kept.items()}
    chunk = 2 * len(kept[0b0100])
    codes, a = rng.choice(list(kept), (WARPS, m, k // chunk)), np.zeros((WARPS, m, k), int)
    for (warp, row, at), code in np.ndenumerate(codes):
        a[warp, row, at * chunk + np.array(kept[code])] = stored[warp, row].reshape(-1, chunk // 2)[at]

    def metadata(warp, group, thread):
        holder = thread - (4 - SPARSE_FORMS[form])
        if holder < 0:
            return bytes([0x44] * 4)
        if width(a_kind) >= 16:  # half a register for each row
            return packed(codes[warp, [group, group + 8], 4 * holder : 4 * holder + 4], "u4")
        return packed(codes[warp, group + holder % 2 * 8].reshape(-1, 8)[holder // 2], "u4")

    def fragments(sums):
        for warp, group, thread in np.ndindex(WARPS, 8, 4):
            rows, starts = (group, group + 8), range(thread * run, k, 4 * run)
            yield packed([sums[warp, row, 2 * thread : 2 * thread + 2] for row in rows], c_kind)
            yield packed([stored[warp, row, at : at + run] for at in starts if at < k // 2 for row in rows], a_kind)
            for at in starts:
                word = packed(b[warp, at : at + run, group], b_kind)
                yield word[:2] + b"\x00\x7c" if skips_infinity and at % 4 == 2 else word
            yield metadata(warp, group, thread)

    assert run_kernel(("sparse", form), b"".join(fragments(c))) == b"".join(fragments(a @ b + c))


@pytest.mark.long
@pytest.mark.parametrize(("layouts", "kind"), QUADS)
def test_voltas_four_products(layouts, kind, run_kernel):
    rng = np.random.default_rng(1)
    a, b, c = (random_matrices(rng, "f16", 4, *shape) for shape in ((8, 4), (4, 8), (8, 8)))

    def fragments(sums):
        for warp, lane in np.ndindex(WARPS, 32):
            which, low, start = (warp, lane // 4 % 4), lane % 4, lane // 16 * 4
            places = [
                ((lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1)) if kind == "f32" else (low, i) for i in range(8)
            ]
            yield packed([sums[which][start + row, column] for row, column in places], kind)
            yield packed(a[which][start + low] if layouts[0] == "r" else a[which][start : start + 4, low], "f16")
            yield packed(b[which][low, start : start + 4] if layouts[4] == "r" else b[which][:, start + low], "f16")

    assert run_kernel((layouts, kind), b"".join(fragments(c))) == b"".join(fragments(a @ b + c))


@pytest.mark.long
@pytest.mark.parametrize("layout", ["row", "col"])
@pytest.mark.parametrize(("m", "n", "k", "a_kind", "c_kind"), FRAGMENTS)
def test_wmma(m, n, k, a_kind, c_kind, layout, run_kernel):
    rng = np.random.default_rng(1)
    a, b, c = random_matrices(rng, a_kind, m, k), random_matrices(rng, a_kind, k, n), random_matrices(rng, c_kind, m, n)

    def stored(sums):
        for warp in range(WARPS):
            for matrix, kind in ((sums[warp], c_kind), (a[warp], a_kind), (b[warp].T, a_kind)):
                yield packed(matrix if layout == "row" else matrix.T, kind)

    assert run_kernel((m, n, k, a_kind, c_kind, layout), b"".join(stored(c))) == b"".join(stored(a @ b + c))
