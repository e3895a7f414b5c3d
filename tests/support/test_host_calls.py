"""The rows of rules/calls and their wrappers, checked against HIP's headers and against mocks of its libraries."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

pytestmark = pytest.mark.both_hips

ROOT = Path(__file__).parents[2]
FILES = Path(__file__).parent / "host_calls"
STRICT = ["-Wall", "-Wextra", "-Werror"]
C, CXX = ("gcc", "-std=c99", "-x", "c"), ("g++", "-std=c++11", "-x", "c++")
TARGET = "#pragma once\n#define W2W_WARP_SIZE 32\n#define W2W_COMPUTE_CAPABILITY 80\n#define W2W_CUDA_VERSION 12040\n"

ROWS = {
    name: row
    for path in sorted((ROOT / "rules/calls").glob("*.toml"))
    for kind, rows in tomllib.loads(path.read_text()).items()
    if kind in ("functions", "types", "constants", "macros")
    for name, row in rows.items()
}
HEADERS = sorted({row["include"] for row in ROWS.values() if "include" in row})
NEEDS_CXX = ("warp2wave/blas_lt.h", "warp2wave/fft_xt.h")  # as ROCm's own headers do


class Call(NamedTuple):
    expression: str
    expected: str
    needs_cxx: bool
    needs_hip_7: bool


CALLS = [
    Call(expression, expected.strip(), bool(language), bool(release))
    for release, language, expression, expected in re.findall(
        r"^(?!#)(hip7 )?(c\+\+ )?(.+) =>(.*)$", (FILES / "calls.txt").read_text(), re.MULTILINE
    )
]


def includes(headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def headers_for(compiler):
    return [header for header in HEADERS if compiler != C or header not in NEEDS_CXX]


def cuda_spellings():
    """Macros that stand in for the translator, so that the tests can be written with CUDA's names."""
    return "".join(f"#define {name} {row['hip']}\n" for name, row in ROWS.items() if "hip" in row)


def uses(names):
    """C++ that compiles only if each name is a macro or is declared."""
    tests = (f"#ifndef {name.split(':')[0]}\nnamespace used {{ using ::{name}; }}\n#endif\n" for name in sorted(names))
    return "".join(tests)


def program(compiler, expressions):
    """Evaluates each expression, and prints a line of what the mocks saw and of its value."""
    body = "".join(
        f'{{ VARIABLES long long value = (long long)({expression}); printf(value ? "%lld\\n" : "\\n", value); }}\n'
        for expression in expressions
    )
    head = includes(headers_for(compiler)) + cuda_spellings() + includes([FILES / "arguments.h"])
    return f"{head}int main(void) {{\n{body}}}\n"


def write(path, text):
    path.write_text(text)
    return path


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def tree(tmp_path_factory, support_folder):
    folder = tmp_path_factory.mktemp("host_calls")
    shutil.copytree(support_folder, folder / "warp2wave")
    write(folder / "warp2wave/target.h", TARGET)
    return folder


@pytest.fixture(scope="module")
def prototypes(tree, host_compiler):
    """The result and parameter types of each function of HIP and its libraries."""
    write(tree / "cstddef", "")  # all that hipFFT's extended header needs of C++
    source = write(tree / "prototypes.c", includes([*headers_for(C), "warp2wave/fft_xt.h"]))
    host_compiler(*C, f"-idirafter{tree}", "-fsyntax-only", "-aux-info", tree / "prototypes", source)
    found = re.findall(r"extern (.+?) ?(hip\w+) \((.*)\);", (tree / "prototypes").read_text())
    return {name: (result, [] if types == "void" else types.split(", ")) for result, name, types in found}


def recording_mock(name, result, types):
    parameters = ", ".join(f"Same<{type_}> a{index}" for index, type_ in enumerate(types))
    arguments = "".join(f", a{index}" for index in range(len(types)))
    label = name.replace("_v2", "")  # hipBLAS 2 reaches its current types through this suffix
    return f'extern "C" {result} {name}({parameters}) {{ record("{label}"{arguments}); return {{}}; }}\n'


@pytest.fixture(scope="module")
def run_on_mocks(tree, host_compiler, prototypes):
    """Links an object file with device.cpp, and with a recording mock of each function that is still missing."""
    device = tree / "device.o"
    host_compiler("g++", "-std=c++17", "-c", FILES / "device.cpp", "-o", device)
    answered = set(output_of("nm", "--defined-only", device).split())

    def run(caller):
        missing = set(output_of("nm", "--undefined-only", caller).split()) & prototypes.keys() - answered
        definitions = "".join(recording_mock(name, *prototypes[name]) for name in sorted(missing))
        source = write(
            tree / "mocks.cpp", includes([*headers_for(C), "warp2wave/fft_xt.h", FILES / "recorder.h"]) + definitions
        )
        host_compiler("g++", "-std=c++17", "-w", source, caller, device, "-o", tree / "program")
        return output_of(tree / "program")

    return run


@pytest.mark.long
@pytest.mark.parametrize("compiler", [C, CXX], ids=["c", "c++"])
def test_calls_reach_hip_as_listed(tree, rocm, host_compiler, run_on_mocks, compiler):
    calls = [call for call in CALLS if compiler == CXX or not call.needs_cxx]
    calls = [call for call in calls if rocm.version() >= (7, 1) or not call.needs_hip_7]
    source = write(tree / "calls", program(compiler, [call.expression for call in calls]))
    made_up_pointers = ["-Wno-stringop-overread", "-Wno-stringop-overflow"]
    host_compiler(*compiler, "-Werror", *made_up_pointers, "-c", source, "-o", tree / "calls.o")
    seen = run_on_mocks(tree / "calls.o").splitlines()
    wrong = [(call, line) for call, line in zip(calls, seen, strict=True) if line.strip() != call.expected]
    assert wrong == []


def test_every_wrapper_is_called():
    """A wrapper counts as called under any of its CUDA names. Those of textures need memory, so programs call them."""
    texts = [call.expression for call in CALLS] + [path.read_text() for path in (FILES.parent / "textures").iterdir()]
    spelled = {name for text in texts for name in re.findall(r"(\w+)\(", text)}
    called = {ROWS[name]["hip"] for name in spelled & ROWS.keys()}
    tables = [tomllib.loads(path.read_text()) for path in (ROOT / "rules/calls").glob("*.toml")]
    wrappers = {row["hip"] for table in tables for row in table["functions"].values() if "include" in row}
    assert wrappers - called == set()


def argument_count(text):
    """How many arguments the call has whose opening parenthesis came just before `text`."""
    depth, count = 0, 1
    for character in text:
        depth += (character in "({") - (character in ")}")
        if depth < 0:
            break
        count += depth == 0 and character == ","
    return count


def test_plain_names_take_the_same_arguments(tree, host_compiler):
    def by_arity(match):
        plain_names = ROWS.get(match[1], {}).get("by_arity", {})
        return plain_names.get(str(argument_count(match.string[match.end() :])), match[1]) + "("

    rewritten = {re.sub(r"(\w+)\(", by_arity, call.expression) for call in CALLS}
    source = write(tree / "plain", program(CXX, rewritten - {call.expression for call in CALLS}))
    host_compiler(*CXX, "-fsyntax-only", source)


def test_plain_names_exist(tree, host_compiler):
    names = {row["hip"] for row in ROWS.values() if "hip" in row and "include" not in row}
    names |= {name for row in ROWS.values() for name in row.get("by_arity", {}).values()}
    libraries = "#define HIPBLAS_V2\n#include <hip/hiprtc.h>\n#include <hipblas/hipblas.h>\n"
    host_compiler(*CXX, "-fsyntax-only", "-w", write(tree / "names", libraries + uses(names)))


@pytest.mark.parametrize("header", HEADERS)
def test_header_stands_alone(tree, rocm, host_compiler, header):
    release = "{}.{}".format(*rocm.version())
    rows = [row for row in ROWS.values() if row.get("include") == header and row.get("since", release) <= release]
    names = {row[key] for row in rows for key in ("hip", "hardware_width") if key in row}
    source = write(tree / "alone", f'extern "C" {{\n{includes([header])}}}\n{uses(names)}')
    host_compiler(*CXX, *STRICT, "-fsyntax-only", source)
    if header not in NEEDS_CXX:
        host_compiler(*C, *STRICT, "-fsyntax-only", write(tree / "alone", includes([header])))


def test_hipcc_takes_real_kernels_and_the_programs_macros(tree, hipcc):
    # HIP's own headers come first: they, unlike the wrappers, do use such short names.
    libraries = re.findall(r"#include <hip.*>\n", "".join((tree / header).read_text() for header in HEADERS))
    macros = "".join(f"#define {name} 1\n" for name in ("N", "M", "K", "T", "n", "m", "k", "count", "width", "min"))
    source = "#define HIPBLAS_V2 1\n#define HIPBLAS_USE_HIP_HALF 1\n#include <hip/hip_runtime.h>\n" + "".join(libraries)
    source += macros + includes(HEADERS) + cuda_spellings() + includes([FILES / "kernels.hip"])
    hipcc(*STRICT, "-c", write(tree / "kernels.hip", source), "-o", tree / "kernels.o")


def test_nvtx_needs_no_library(tree, host_compiler):
    main = 'int main(void) { w2wtxMarkA("a"); w2wtxRangeEnd(w2wtxRangeStartA("b")); return w2wtxRangePop() != -2; }'
    host_compiler(*C, write(tree / "marks", includes(["warp2wave/nvtx.h"]) + main), "-o", tree / "marks.out")
    output_of(tree / "marks.out")


def test_a_port_meets_cudas_runtime_on_rocms(port, hipcc, emulate, tmp_path):
    hipcc(port({"as_cuda.cu": (FILES / "as_cuda.cu").read_bytes()}).path, "-o", tmp_path / "program")
    done = emulate(tmp_path / "program")
    assert (done.stdout, done.returncode) == ("done\n", 0), done.stderr
