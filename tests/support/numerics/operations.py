"""Running many small operations on the emulator, on seeded random and edge inputs."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from exact import TYPES, Float, Pair

SAMPLES = 192
PROGRAM = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cstdint>

template <class T> __device__ T from(uint64_t word) { T x; memcpy((void*)&x, &word, sizeof x); return x; }
template <class T> __device__ uint64_t bits(T x) { uint64_t word = 0; memcpy(&word, &x, sizeof x); return word; }
KERNELS
int main(int, char** paths) {
    void (*kernels[])(uint64_t*) = {NAMES};
    uint64_t* data;
    const size_t count = sizeof kernels / sizeof *kernels * SAMPLES * 4;
    cudaMallocManaged(&data, count * 8);
    fread(data, 8, count, fopen(paths[1], "rb"));
    for (size_t at = 0; at < count / SAMPLES / 4; ++at) kernels[at]<<<1, SAMPLES>>>(data + at * SAMPLES * 4);
    if (cudaDeviceSynchronize()) return 1;
    fwrite(data, 8, count, fopen(paths[1], "wb"));
}
"""


@dataclass(frozen=True)
class Operation:
    """`code` sets `result` from `in[0]` on. `reference` gives its value from the sources' values."""

    name: str
    code: str
    result: str
    sources: tuple[str, ...]
    reference: Callable
    mode: str = "rn"
    stays_finite: bool = False
    tolerance: float = 0

    def is_right(self, inputs, bits):
        kind = TYPES[self.result]
        values = [TYPES[name].value(each) for name, each in zip(self.sources, inputs, strict=False)]
        if not isinstance(kind, Pair):
            return self._matches(kind, self.reference(*values), bits % (1 << kind.width))
        is_lanewise = all(isinstance(each, tuple) for each in values)
        wanted = map(self.reference, *values) if is_lanewise else self.reference(*values)
        halves = reversed(divmod(bits % (1 << kind.width), 1 << kind.half.width))
        return all(self._matches(kind.half, *each) for each in zip(wanted, halves, strict=True))

    def _matches(self, kind, wanted, bits):
        if wanted is None:  # left open
            return True
        if not isinstance(kind, Float):
            return bits == kind.bits(wanted)
        got, code = kind.value(bits), kind.bits(wanted, self.mode, self.stays_finite)
        is_near = self.tolerance and code is not None and abs(got - wanted) <= self.tolerance * max(abs(wanted), 1e-3)
        return got != got if code is None else bits == code or is_near


def source_of(operations):
    kernels = (
        f"__global__ void k{at}(uint64_t* in) {{ in += 4 * threadIdx.x; uint64_t result; {each.code} *in = result; }}"
        for at, each in enumerate(operations)
    )
    names = ", ".join(f"k{at}" for at in range(len(operations)))
    parts = {"KERNELS": "\n".join(kernels), "NAMES": names, "SAMPLES": str(SAMPLES)}
    return re.sub("|".join(parts), lambda match: parts[match[0]], PROGRAM)


def wrong_results(operations, port, hipcc, emulate, folder):
    """The first wrong result of each operation that has one."""
    rng = random.Random(1)
    inputs = [
        [[TYPES[name].sample(rng) for name in (*each.sources, "b8", "b8", "b8", "b8")[:4]] for _ in range(SAMPLES)]
        for each in operations
    ]
    np.array(inputs, np.uint64).tofile(folder / "data")
    result = port(source_of(operations))
    assert result.problems == [], result.findings
    hipcc(result.path, "-o", folder / "program")
    done = emulate(folder / "program", folder / "data")
    assert done.returncode == 0, done.stderr
    outputs = np.fromfile(folder / "data", np.uint64)[::4].reshape(-1, SAMPLES).tolist()
    wrong = []
    for each, rows, results in zip(operations, inputs, outputs, strict=True):
        misses = ((row, bits) for row, bits in zip(rows, results, strict=True) if not each.is_right(row, bits))
        if miss := next(misses, None):
            wrong.append(f"{each.name}({', '.join(map(hex, miss[0][: len(each.sources)]))}) = {miss[1]:#x}")
    return wrong
