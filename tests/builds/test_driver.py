"""What the stand-in for nvcc asks of clang, by clang's own account."""

import re
import shlex
import shutil
import subprocess
from typing import NamedTuple

import pytest

from warp2wave.builds.flags import all_flags

MAKEFILE = {"Makefile": "a:\n\tnvcc a.cu\n", "a.cu": ""}
NVCC = "warp2wave/toolkit/bin/nvcc"


class Passes(NamedTuple):
    host: list
    device: list
    warnings: str


@pytest.fixture
def folder(port):
    return port(MAKEFILE).out


@pytest.fixture
def passes(folder, attempt):
    """The arguments of clang's two passes over a.cu."""

    def run(flags):
        done = attempt(folder, f"{NVCC} {flags} -c a.cu -o a.o", HIPCC_COMPILE_FLAGS_APPEND="-###")
        assert done.returncode == 0, done.stderr
        commands = [shlex.split(line) for line in done.stderr.splitlines() if '"-cc1"' in line]
        host, device = sorted(commands, key=lambda words: "-fcuda-is-device" in words)
        return Passes(host, device, "".join(re.findall("nvcc warning.*", done.stderr)))

    return run


def level(words):
    return next((word for word in reversed(words) if re.fullmatch(r"-O\w", word)), "-O0")


def values(words, flag):
    return [words[at + 1] for at, word in enumerate(words) if word == flag]


@pytest.mark.parametrize(
    ("flags", "host", "device"),
    [
        ("", "-O0", "-O3"),
        ("-O0 -g", "-O0", "-O3"),
        ("-O2", "-O2", "-O3"),
        ("-O1 -Xcompiler -O3", "-O1", "-O3"),
        ("-Xcompiler -Os", "-Os", "-O3"),
        ("-G -O3", "-O3", "-O0"),
        ("-G -dopt on", "-O0", "-O3"),
    ],
)
def test_device_code_is_optimised_unless_debugged_and_host_code_when_asked(passes, flags, host, device):
    found = passes(flags)
    assert (level(found.host), level(found.device)) == (host, device)


@pytest.mark.parametrize(
    ("option", "effect"),
    [
        ("-ffinite-math-only", "-ffinite-math-only"),
        ("-ffast-math", "-ffast-math"),
        ("-fno-signed-zeros", "-fno-signed-zeros"),
        ("-freciprocal-math", "-freciprocal-math"),
        ("-fno-unroll-loops", "-fno-unroll-loops"),
        ("-fsanitize=undefined", "-fsanitize-recover"),
        ("-fopenmp", "-fopenmp"),
    ],
)
def test_host_options_stay_out_of_device_code(passes, option, effect):
    host, device, warnings = passes(f"-Xcompiler {option}")
    assert [any(word.startswith(effect) for word in words) for words in (host, device)] == [True, False]
    assert not warnings


@pytest.mark.parametrize(
    ("option", "effect"),
    [("-funsigned-char", "-fno-signed-char"), ("-fshort-enums", "-fshort-enums"), ("-DA=1", "A=1"), ("-I,inc", "inc")],
)
def test_host_options_that_shape_the_source_reach_both_sides(passes, option, effect):
    found = passes(f"-Xcompiler {option}")
    assert effect in found.host
    assert effect in found.device


def test_options_that_only_gxx_has_are_named_and_left_out(passes):
    found = passes(
        "-Xcompiler -ftree-loop-distribution,-fsingle-precision-constant,-fno-omit-frame-pointer,-flto,-static-libgcc"
    )
    assert re.findall(r"option (\S+),", found.warnings) == ["-ftree-loop-distribution", "-fsingle-precision-constant"]
    assert "-mframe-pointer=all" in found.host
    assert not [word for word in found.host if word.startswith("-flto")]


@pytest.mark.parametrize(
    ("flags", "macros"),
    [
        ("-DA,B=2", ["A", "B=2"]),
        ("--define-macro A, -D=B", ["A", "B"]),
        ("""'-DA="x, y",B'""", ['A="x, y"', "B"]),
        (r"'-DA=f(1\,2)'", ["A=f(1,2)"]),
        ("""-Xcompiler ',"-DA=1 2","-DB"' -Xcompiler '-DC -DD'""", ["A=1 2", "B", "C", "D"]),
        ("-DA=\\$HOME", ["A=$HOME"]),
        ("-D__CUDA_NO_HALF_OPERATORS__=1", ["__HIP_NO_HALF_OPERATORS__=1"]),
    ],
)
def test_lists_are_parted_as_nvcc_parts_them(passes, flags, macros):
    for words in passes(flags)[:2]:
        given = [value.replace("\\$", "$") for value in values(words, "-D")]
        assert [macro for macro in given if macro[0] != "_" or "HALF" in macro] == macros


def test_hipcc_is_not_told_that_it_is_nvcc(passes):
    for words in passes("-D__CUDACC__ -D __NVCC__=1,KEPT")[:2]:
        assert {"__CUDACC__", "__NVCC__=1", "KEPT"}.intersection(values(words, "-D")) == {"KEPT"}


def test_folders_keep_their_order(passes, folder):
    (folder / "more.txt").write_bytes(b'-I"d e"\r\n-If\r\n')
    host = passes("-I b,c -Xcompiler -Ia --options-file more.txt").host
    assert [name for name in values(host, "-I") if name[0] != "/"] == ["a", "b", "c", "d e", "f"]


FLUSHES, APPROXIMATES = "-fdenormal-fp-math-f32=preserve-sign,preserve-sign", "-fgpu-approx-transcendentals"
IMPRECISE = "-fno-hip-fp32-correctly-rounded-divide-sqrt"


@pytest.mark.parametrize(
    ("flags", "effects"),
    [
        ("", set()),
        ("-use_fast_math", {FLUSHES, APPROXIMATES, IMPRECISE}),
        ("--ftz=false --use_fast_math -prec-sqrt true", {APPROXIMATES}),
        ("-prec-div=false", set()),
        ("--fmad=false", {"-ffp-contract=off"}),
    ],
)
def test_arithmetic(passes, flags, effects):
    found = passes(flags)
    assert {FLUSHES, APPROXIMATES, IMPRECISE, "-ffp-contract=off", "-ffast-math"} & set(found.device) == effects
    assert not {FLUSHES, "-ffp-contract=off", "-ffast-math"} & set(found.host)


@pytest.mark.parametrize(
    ("flags", "standard"),
    [("", "gnu++17"), ("-std=c++11", "c++17"), ("--std c++20", "c++20"), ("-Xcompiler -std=gnu++14", "gnu++17")],
)
def test_standard(passes, flags, standard):
    assert [word for word in passes(flags).device if word.startswith("-std=")] == [f"-std={standard}"]


def test_flags_for_nvidias_tools_change_nothing(passes):
    flags = (
        "-gencode arch=compute_80,code=sm_80 -arch=native -ccbin g++ -Xptxas -v -maxrregcount 32 -t4 -ldir x -Ofc max"
    )
    lasting = [[word for word in passes(given).device if not re.search("/tmp|cuid", word)] for given in (flags, "")]
    assert lasting[0] == lasting[1]


def test_a_numbered_gcc_that_is_missing_gives_way(passes, folder, attempt):
    assert "g++ is used" in passes("-ccbin /usr/bin/gcc-3.4").warnings
    assert attempt(folder, f"{NVCC} -ccbin arm-none-g++-3 -c a.cu").returncode != 0


def test_targets(folder, attempt):
    printed = attempt(folder, f"{NVCC} --dryrun -c a.cu", HIP_ARCH="gfx90a,gfx1100").stderr
    assert re.findall(r"--offload-arch=(\w+)", printed) == ["gfx90a", "gfx1100"]
    assert not (folder / "a.o").exists()


def test_it_accepts_the_architectures_that_it_is_asked_for(folder, attempt):
    """CMake before 3.24 refuses to go on unless it reads them back."""
    flags = "--generate-code=arch=compute_70,code=[compute_70,sm_70] -gencode arch=compute_90a,code=sm_90a"
    printed = [attempt(folder, f"{NVCC} --dryrun {given} -c a.cu").stderr for given in (flags, "")]
    assert [re.findall(r"-arch compute_(\d+)", text) for text in printed] == [["70", "90"], ["80"]]


def test_it_reports_the_assumed_version(folder, shell):
    assert "release 12.4, V12.4" in shell(folder, f"{NVCC} --version")


def test_dependencies_have_nvccs_layout(port, shell):
    folder = port({**MAKEFILE, "a.cu": '#include "b.h"\n#include "c d.h"\n', "b.h": "", "c d.h": ""}).out
    assert shell(folder, f"{NVCC} -MM a.cu").splitlines()[:3] == ["a.o : a.cu \\", "    b.h \\", "    c\\ d.h"]
    assert shell(folder, f"{NVCC} -MM a.cu -odir obj").startswith("obj/a.o : a.cu")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_every_option_of_nvcc_has_a_row():
    text = subprocess.run(["nvcc", "--help"], capture_output=True, text=True, check=True).stdout
    rows = {spelling: flag.takes_value for flag in all_flags() for spelling in flag.spellings}
    options = re.findall(r"^(--[\w-]+) ?(\S*) *\((-[\w-]+)\)", text, re.MULTILINE)
    assert len(options) > 100
    shown_without_their_values = {"--dependency-output", "--qpp-config"}
    wanted = {
        name: bool(value) or long in shown_without_their_values
        for long, value, short in options
        for name in (long, short)
    }
    assert {name: rows.get(name) for name in wanted} == wanted
