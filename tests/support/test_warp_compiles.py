"""Builds the warp and cooperative-groups headers with the real toolchain."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = Path(__file__).with_name("warp")
STRICT = ("-Wall", "-Wextra", "-Werror")


@pytest.fixture(autouse=True)
def compilers_find_the_headers(support_folder, monkeypatch):
    monkeypatch.setenv("CPATH", str(support_folder))


@pytest.fixture
def assembly(hipcc, tmp_path):
    """The gfx942 instructions of one kernel, given its body."""

    def compile_kernel(body):
        source = tmp_path / "kernel.hip"
        source.write_text(f'#include "warp.h"\n__global__ void kernel(int* data) {{ {body} }}\n')
        return hipcc("-O3", "--cuda-device-only", "-S", source, "-o", "-")

    return compile_kernel


@pytest.mark.parametrize(
    ("source", "arch", "std"),
    [
        ("warp_interface.hip", "gfx942", "c++11"),
        ("warp_interface.hip", "gfx1100", "c++20"),
        ("groups_interface.hip", "gfx942", "c++14"),
        ("groups_interface.hip", "gfx1100", "c++20"),
    ],
)
def test_interface_matches_cuda(hipcc, tmp_path, source, arch, std):
    hipcc(*STRICT, "-c", FILES / source, "-o", tmp_path / "out.o", arch=arch, std=std)


@pytest.mark.parametrize(("compiler", "language", "std"), [("gcc", "c", "c99"), ("g++", "c++", "c++11")])
def test_each_header_is_harmless_to_a_host_compiler(host_compiler, support_folder, tmp_path, compiler, language, std):
    headers = [
        path
        for name in ("warp", "cooperative_groups")
        for pattern in (".h", "/*.h")
        for path in support_folder.glob(name + pattern)
    ]
    sources = [tmp_path / f"{number}.src" for number in range(len(headers))]
    for source, header in zip(sources, headers, strict=True):
        source.write_text(f'#include "{header}"\n')
    host_compiler(compiler, *STRICT, f"-std={std}", "-fsyntax-only", f"-x{language}", *sources)


def test_host_compiler_gets_the_warp_size_and_parses_device_templates(host_compiler, tmp_path):
    source = tmp_path / "host.cpp"
    source.write_text(
        '#include <algorithm>\n#include "warp.h"\n'
        "template <typename Value> Value from_leader(Value value) { return w2w::shfl_sync(~0u, value, 0); }\n"
        "int main(int count, char**) { return std::min(count, w2w::warp_size); }\n"
    )
    host_compiler("g++", *STRICT, "-std=c++11", source, "-o", tmp_path / "host")


def test_every_row_names_something_that_exists(host_compiler, tmp_path):
    lines = []
    for table in ("device/warp.toml", "device/cooperative_groups.toml"):
        rules = tomllib.loads((ROOT / "rules" / table).read_text())
        for row in (rules["functions"] | rules.get("constants", {})).values():
            lines += [f'#include "{row["include"].removeprefix("warp2wave/")}"', f"using {row['hip']};"]
        headers = [row["hip"] for row in rules.get("headers", {}).values() if "hip" in row]
        lines += [f'#include "{header.removeprefix("warp2wave/")}"' for header in headers]
    source = tmp_path / "rows.cpp"
    source.write_text("\n".join(lines))
    host_compiler("g++", *STRICT, "-fsyntax-only", source)


def test_broadcast_of_a_value_that_only_the_leader_set_keeps_its_branch(assembly):
    """Were the other lanes' undefined value taken at its word, every lane would run the leader's atomic."""
    code = assembly(
        "int ticket; if (threadIdx.x == 0) ticket = atomicExch(data, 1);"
        "data[1 + threadIdx.x] = w2w::shfl_sync(~0u, ticket, 0);"
    )
    assert re.search(r"saveexec.*global_atomic_swap.*ds_swizzle", code, re.DOTALL)


def test_full_warp_reduction_takes_five_exchanges(assembly):
    code = assembly("data[threadIdx.x] = w2w::reduce_add_sync(~0u, data[threadIdx.x]);")
    # The permutes serve warps in which some lanes have exited: two in a loop of at most five rounds, and one after.
    assert (len(re.findall("ds_swizzle|_dpp", code)), code.count("ds_bpermute")) == (5, 3)


def test_a_butterfly_takes_half_the_instructions_of_hips(assembly):
    def count(shuffle):
        loop = f"float v = data[threadIdx.x]; for (int o = 16; o > 0; o /= 2) v += {shuffle}; data[threadIdx.x] = v;"
        return len(re.findall(r"^\s+(?:[sv]|ds|global)_\w+", assembly(loop), re.MULTILINE))

    assert 2 * count("w2w::shfl_xor_sync(~0u, v, o)") <= count("__shfl_xor(v, o, 32)")


def test_constant_offsets_need_no_permute(assembly):
    calls = (f"w2w::shfl{kind}_sync(~0u, data[threadIdx.x], 5)" for kind in ("", "_up", "_down", "_xor"))
    assert "ds_bpermute" not in assembly(f"data[threadIdx.x] = {' + '.join(calls)};")


@pytest.mark.parametrize(
    ("call", "moves"),
    [
        ("shfl_down_sync(~0u, v, 16)", ["ds_swizzle_b32"]),
        ("shfl_up_sync(~0u, v, 2, 4)", ["v_mov_b32_dpp"]),
        ("shfl_sync(~0u, v, 0, 4)", ["v_mov_b32_dpp"]),
        ("shfl_sync(~0u, v, 7, 8)", ["ds_swizzle_b32"]),
        ("shfl_up_sync(~0u, v, 1)", ["v_mov_b32_dpp", "v_cndmask"]),
    ],
)
def test_a_shuffle_takes_its_cheapest_move(assembly, call, moves):
    code = assembly(f"int v = data[threadIdx.x]; data[threadIdx.x] = w2w::{call};")
    assert re.findall(r"\bds_\w+|\w+_dpp|v_cndmask", code) == moves


EVERY_OFFSET = """
#include <cstdio>
#include "warp.h"
template <int Offset, int Width>
__device__ bool agrees(int opaque) {
    const int v = 7 * threadIdx.x + 1, n = Offset + opaque;
    const bool same = w2w::shfl(v, Offset, Width) == w2w::shfl(v, n, Width) &
        w2w::shfl_up(v, Offset, Width) == w2w::shfl_up(v, n, Width) &
        w2w::shfl_down(v, Offset, Width) == w2w::shfl_down(v, n, Width) &
        w2w::shfl_xor(v, Offset, Width) == w2w::shfl_xor(v, n, Width);
    if constexpr (Offset > -2) return same & agrees<Offset - 1, Width>(opaque);
    return same;
}
__global__ void kernel(int zero) {
    if (threadIdx.x % 5 == 3) return;
    printf("%d", agrees<33, 32>(zero) & agrees<33, 8>(zero) & agrees<5, 4>(zero) & agrees<3, 2>(zero));
}
int main() { kernel<<<1, 80>>>(0); return hipDeviceSynchronize(); }
"""


def test_every_constant_offset_gives_what_a_variable_one_does(hipcc, emulate, tmp_path):
    (tmp_path / "a.hip").write_text(EVERY_OFFSET)
    hipcc("-O3", "-w", tmp_path / "a.hip", "-o", tmp_path / "a")
    assert emulate(tmp_path / "a").stdout == "1" * 64


def test_an_operand_is_not_frozen(hipcc, tmp_path):
    """LLVM moves a freeze up through all that computes the value, and after a sorting network never finishes."""
    source = tmp_path / "kernel.hip"
    source.write_text(
        '#include "warp.h"\nstruct Cell { int value : 9; __device__ operator int() { return value; } };\n'
        "__global__ void kernel(volatile int* data, Cell cell, int n) { const int low = n << data[1]; "
        "*data = w2w::shfl_sync(~0u, low, n) + w2w::shfl_xor_sync(~0u, cell, 1) + w2w::shfl_up(data[2], 1) "
        "+ w2w::shfl_down(cell.value, 2); }\n"
    )
    text = hipcc("-O3", "--cuda-device-only", "-emit-llvm", "-S", source, "-o", "-")
    assert "ds.bpermute" in text
    assert "freeze" not in text
