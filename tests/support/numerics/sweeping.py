"""Running the same cases with CUDA's own headers on the host, and as a port on the emulator and on the host."""

import importlib.metadata
import subprocess
import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from samples import SAMPLES, SLOT, TYPES, samples, values

HERE = Path(__file__).parent
HEADERS = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n"
SOURCES = 4  # a row has that many slots, and one for the result
PROGRAM = """
#include <cstdio>
#include <cstring>
#include <vector>
@HEADERS
#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

struct alignas(16) Row { unsigned char in[@SOURCES][@SLOT], out[@SLOT]; };
template <class T> BOTH T from(const void* bytes) { T x; __builtin_memcpy((void*)&x, bytes, sizeof x); return x; }
template <class T, class Given> BOTH void put(Row& row, const Given& x) {
    static_assert(std::is_same<T, Given>::value, "the result has another type");
    __builtin_memcpy(row.out, &x, sizeof x);
}
@CASES
#ifdef __CUDACC__
template <void (*run)(Row&)> __global__ void kernel(Row* rows) { run(rows[threadIdx.x]); }
#endif

int main(int, char** words) {
    void (*on_host[])(Row&) = {@ON_HOST};
    const size_t count = sizeof on_host / sizeof *on_host * @SAMPLES;
    std::vector<Row> rows(count);
    if (fread(rows.data(), sizeof(Row), count, fopen(words[1], "rb")) != count) return 1;
    FILE* results = fopen(words[2], "wb");
#ifdef __CUDACC__
    void (*kernels[])(Row*) = {@KERNELS};
    Row* copy;
    if (cudaMallocManaged(&copy, count * sizeof(Row))) return 1;
    memcpy(copy, rows.data(), count * sizeof(Row));
    for (size_t at = 0; at < count / @SAMPLES; ++at) kernels[at]<<<1, @SAMPLES>>>(copy + at * @SAMPLES);
    if (cudaDeviceSynchronize()) return 1;
    fwrite(copy, sizeof(Row), count, results);
#endif
    for (size_t at = 0; at < count; ++at) {
        if (on_host[at / @SAMPLES]) on_host[at / @SAMPLES](rows[at]);
    }
    fwrite(rows.data(), sizeof(Row), count, results);
    return fclose(results);
}
"""


@dataclass(frozen=True)
class Case:
    """`setup` and then `value` see the sources as `a`, `b`, `c` and `d`."""

    name: str
    result: str
    sources: tuple[str, ...]
    value: str
    setup: str = ""
    is_on_host: bool = True
    needs_hipcc: bool = False
    tolerance: float = 0  # relative, to the result or to `floor` if that is greater
    floor: float = 0
    ulps: int = 0
    misses: int = 0  # for a decision that hangs on an approximation
    reference: str = ""  # what the oracle computes in place of `setup` and `value`

    def function(self, number):
        sources = zip("abcd", self.sources, strict=False)
        reads = (
            f"auto {name} = from<{TYPES[kind].spelling}>(row.in[{at}]);" for at, (name, kind) in enumerate(sources)
        )
        body = f"{' '.join(reads)} {self.setup} put<{self.result}>(row, {self.value});"
        return f"{'BOTH' if self.is_on_host else '__device__'} void case{number}(Row& row) {{ {body} }}"


@cache
def cuda_include():
    """From NVIDIA's wheels, which are among the project's `dev` dependencies."""
    return Path(importlib.metadata.distribution("nvidia-cuda-runtime").locate_file("nvidia/cu13/include"))


def run_with_cuda(source, folder, *arguments):
    """Builds and runs a host program with CUDA's headers, and returns what it prints."""
    (folder / "oracle.cpp").write_text(source)
    flags = ["-std=c++17", "-w", "-ffp-contract=off", f"-I{cuda_include()}", f"-I{HERE}"]
    done = subprocess.run(
        ["g++", *flags, folder / "oracle.cpp", "-o", folder / "oracle"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[:6000]
    return subprocess.run(
        [folder / "oracle", *arguments], capture_output=True, text=True, check=True, timeout=120
    ).stdout


def program(cases, headers, has_host_form):
    def guarded(at, case):
        return case.function(at) if has_host_form(case) else f"#ifdef __CUDACC__\n{case.function(at)}\n#endif"

    parts = {
        "HEADERS": headers,
        "CASES": "\n".join(guarded(at, case) for at, case in enumerate(cases)),
        "ON_HOST": ", ".join(f"case{at}" if has_host_form(case) else "nullptr" for at, case in enumerate(cases)),
        "KERNELS": ", ".join(f"kernel<case{at}>" for at in range(len(cases))),
        "SOURCES": SOURCES,
        "SAMPLES": SAMPLES,
        "SLOT": SLOT,
    }
    text = PROGRAM
    for name, part in parts.items():
        text = text.replace(f"@{name}", str(part))
    return text


def write_inputs(cases, path):
    rows = np.zeros((len(cases), SAMPLES, SOURCES + 1, SLOT), np.uint8)
    for at, case in enumerate(cases):
        drawn = samples(case.sources, np.random.default_rng(zlib.crc32(case.name.encode())))
        for slot, each in enumerate(drawn):
            rows[at, :, slot, : each.shape[1]] = each
    rows.tofile(path)
    return rows


def read_results(cases, path):
    """For each place where the program ran, each case and each sample."""
    return np.fromfile(path, np.uint8).reshape(-1, len(cases), SAMPLES, SOURCES + 1, SLOT)[..., SOURCES, :]


class Sweep:
    """Cases, and what CUDA's headers give for them."""

    def __init__(self, cases, headers, folder):
        self.cases, self.headers, self._inputs_path = list(cases), headers, folder / "inputs"
        self._inputs = write_inputs(self.cases, self._inputs_path)
        exact = [replace(each, setup="", value=each.reference) if each.reference else each for each in self.cases]
        source = program(exact, '#include "oracle.h"', lambda _: True)
        run_with_cuda(source, folder, self._inputs_path, folder / "wanted")
        self._wanted = read_results(self.cases, folder / "wanted")[0]

    def wrong_under_hipcc(self, port, hipcc, emulate, *flags):
        result = port(program(self.cases, self.headers, lambda case: case.is_on_host))
        assert result.problems == [], result.findings
        hipcc(result.path, "-o", result.out / "program", "-w", "-fno-caret-diagnostics", *flags)
        done = emulate(result.out / "program", self._inputs_path, result.out / "results")
        assert done.returncode == 0, done.stderr
        device, host = read_results(self.cases, result.out / "results")
        return [*self._wrong("device", device, lambda _: True), *self._wrong("host", host, lambda c: c.is_on_host)]

    def wrong_under_gcc(self, port, host_compiler):
        def is_built(case):
            return case.is_on_host and not case.needs_hipcc

        result = port({"a.cpp": program(self.cases, self.headers, is_built)})
        host_compiler("g++", "-std=c++17", "-w", "-ffp-contract=off", result.path, "-o", result.out / "program")
        subprocess.run([result.out / "program", self._inputs_path, result.out / "results"], check=True)
        return list(self._wrong("g++", read_results(self.cases, result.out / "results")[0], is_built))

    def _wrong(self, place, results, is_run):
        for case, inputs, wanted, got in zip(self.cases, self._inputs, self._wanted, results, strict=True):
            misses = np.flatnonzero(~_agree(case, wanted, got)) if is_run(case) else []
            if len(misses) > case.misses:
                at = misses[0]
                shown = [values(kind, inputs[:, slot])[at].tolist() for slot, kind in enumerate(case.sources)]
                have, want = (values(case.result, each)[at].tolist() for each in (got, wanted))
                yield f"{place}: {case.name} of {shown} is {have}, not {want} ({len(misses)} wrong)"


def _agree(case, wanted, got):
    """Zeros must have the same sign. Any NaN equals any other."""
    want, have = values(case.result, wanted), values(case.result, got)
    if want.dtype.kind != "f":
        return (want == have).all(axis=1)
    with np.errstate(invalid="ignore", over="ignore"):
        is_same = ((want == have) & (np.signbit(want) == np.signbit(have))) | (np.isnan(want) & np.isnan(have))
        is_near = np.isfinite(want) & (abs(want - have) < case.tolerance * np.maximum(abs(want), case.floor))
        if case.ulps:
            step = np.spacing(abs(want).astype(TYPES[case.result].element)).astype(float)
            is_near |= (want != have) & (abs(want - have) <= case.ulps * step)
    return (is_same | is_near).all(axis=1)
