"""What must hold for any input, tried on seeded mutations of the conformance programs and the examples."""

import difflib
import random
import re
from pathlib import Path

import pytest
from porting import read_tree, run_json, write_tree

ROOT = Path(__file__).parents[2]
PROGRAMS = {path.name: path.read_bytes() for path in sorted((ROOT / "tests/conformance").glob("*.cu"))}
BUILD_FILES = [
    path for path in sorted((ROOT / "examples").rglob("*")) if re.search(r"Makefile|\.mk|CMakeL|setup", path.name)
]
SCRAPS = [
    *b"(){}[]<>\"'\\#%$;,\n\0\xff",
    b"/*",
    b"#if A\n",
    b"\n#else\n",
    b"\n#endif\n",
    b"<<<",
    b">>>",
    b"##",
    b"asm(",
    b"$(",
]


def mutated(draw, data, near=None):
    data = bytearray(data)
    places = [match.start() for match in re.finditer(near, data)] if near else []
    for _ in range(draw.randint(1, 6)):
        at = min(len(data), draw.choice(places) + draw.randrange(120)) if places else draw.randrange(len(data) + 1)
        other, scrap = draw.randrange(len(data) + 1), draw.choice(SCRAPS)
        scrap = bytes([scrap]) if isinstance(scrap, int) else scrap
        data[at : at + draw.choice([0, 1, 3, 40])] = draw.choice([b"", scrap, data[other : other + 30]])
    return bytes(data)


def translated(source, out, *flags):
    findings = run_json("translate", source, "-o", out, *flags)[1]
    assert [each for each in findings if each["rule"] == "internal-error"] == []
    return findings


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("near", [None, rb"asm", rb"__global__|<<<|while"], ids=["anywhere", "ptx", "kernels"])
def test_mutated_sources_give_no_failure(tmp_path, near, seed):
    draw = random.Random(seed)
    programs = [data for data in PROGRAMS.values() if not near or re.search(near, data)]
    files = {f"{number}/a.cu": mutated(draw, draw.choice(programs), near) for number in range(40)}
    translated(write_tree(tmp_path / "in", files), tmp_path / "out", *["--portable"] * (seed == 0))
    assert files.keys() <= read_tree(tmp_path / "out").keys()


def test_mutated_build_files_give_no_failure(tmp_path):
    draw = random.Random(1)
    chosen = [draw.choice(BUILD_FILES) for _ in range(400)]
    files = {f"{number}/{path.name}": mutated(draw, path.read_bytes()) for number, path in enumerate(chosen)}
    sources = {f"{number}/a.cu": b'#include "a.h"\n' for number in range(400)}
    translated(write_tree(tmp_path / "in", files | sources), tmp_path / "out")
    assert files.keys() <= read_tree(tmp_path / "out").keys()


def sample(seed, count=14):
    return {f"{name}/a.cu": PROGRAMS[name] for name in random.Random(seed).sample(sorted(PROGRAMS), count)}


@pytest.mark.parametrize("seed", range(2))
def test_scattered_comments_are_kept_and_a_second_translation_changes_nothing(port, seed):
    draw = random.Random(seed)

    def commented(match):
        return match[0] + b" /* cudaMalloc \xe9 %d */" % draw.randrange(10**6) * (draw.random() < 0.3)

    files = {name: re.sub(rb"[;{](?=\n)", commented, data) for name, data in sample(seed).items()}
    result = port(files)
    for name, data in files.items():
        ported = (result.out / name).read_bytes()
        assert set(re.findall(rb"cudaMalloc \xe9 \d+", data)) == set(re.findall(rb"cudaMalloc \xe9 \d+", ported))
        # By default a common line between two changed ones is taken for changed too.
        steps = difflib.SequenceMatcher(None, data.splitlines(), ported.splitlines(), autojunk=False).get_opcodes()
        lost = [line for tag, start, end, *_ in steps if tag != "equal" for line in data.splitlines()[start:end]]
        assert not [line for line in lost if re.fullmatch(rb"[\s{};]*", line)], "a line with nothing to port changed"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("shift_jis", "\r")]
)
def test_line_ends_and_encodings_do_not_change_the_result(tmp_path, encoding, newline):
    texts = {name: "// 変換表\n" + data.decode() for name, data in sample(encoding).items()}
    forms = {"plain": ("utf-8", "\n"), "other": (encoding, newline)}
    results = []
    for form, (codec, end) in forms.items():
        source = write_tree(tmp_path / form, {n: t.replace("\n", end).encode(codec) for n, t in texts.items()})
        findings = [f for f in translated(source, tmp_path / f"{form}-out") if f["rule"] != "source-encoding"]
        ported = [(tmp_path / f"{form}-out" / name).read_bytes().decode(codec).replace(end, "\n") for name in texts]
        results.append((ported, [(each["rule"], each["line"], each["column"]) for each in findings]))
    assert results[0] == results[1]


SHARED = {
    "common/util.h": b"#pragma once\n#define TILE 32\n__device__ inline int lane() { return threadIdx.x % TILE; }\n",
    **{
        f"p{n}/a.cu": b'#include "../common/util.h"\n__global__ void k(float2* p) { p->x = __ballot(lane()); }\n'
        for n in range(7)
    },
    **{
        f"p{n}/host.cpp": b"#include <cuda_runtime.h>\nvoid f(cudaDeviceProp p) { cudaGetDeviceProperties(&p, 0); }\n"
        for n in range(7)
    },
    "p0/Makefile": b"a:\n\tnvcc a.cu\n",
}
# Each bears on other files than its own.
EDITS = [
    b"__device__ float2 operator*(float2 a, float2 b);",
    b"#ifdef __HIPCC__\n#define TILE 64\n#define WARP_SIZE 64\n#endif\nint size = WARP_SIZE;",
    b"int hipGetDeviceProperties;",
    b"#define cudaGetDeviceProperties mine",
    b"#include <torch/extension.h>",
    b"#include <hip/hip_runtime.h>",
    b"#include <cublas_v2.h>",
    b"struct S { int warpSize; };",
    b"// nothing",
]


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_a_run_after_an_edit_gives_what_a_cold_run_does(tmp_path, monkeypatch, seed):
    draw, source = random.Random(seed), write_tree(tmp_path / "in", SHARED)
    for step, edit in enumerate([b"", *draw.sample(EDITS, len(EDITS))]):
        name = draw.choice([each for each in SHARED if "Makefile" not in each][:9])
        write_tree(source, SHARED | {name: SHARED[name] + edit + b"\n"})
        runs = []
        for cache in ("kept", f"cold{step}"):
            monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
            runs.append((translated(source, out := tmp_path / f"{cache}-out"), read_tree(out)))
        assert runs[0] == runs[1], (name, edit)


def test_a_rule_that_reads_its_whole_program_says_so():
    readers = [
        path
        for path in (ROOT / "translator/warp2wave/passes").rglob("*.py")
        if re.search(r"index\.group\(|served_kernels", path.read_text())
    ]
    assert readers
    assert [path.name for path in readers if "def context(" not in path.read_text()] == []
