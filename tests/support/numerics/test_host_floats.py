"""Half, bfloat16 and FP8 in host code, which hipcc or g++ compiles and g++ links."""

import math
import random
import re
import subprocess

import pytest
from exact import TYPES

pytestmark = pytest.mark.both_hips

CONVERTS = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cstdio>
#include <cstring>

#ifdef __CUDACC__
using Brain = __bf16;  // as HIP 7 converts a double
#else
using Brain = __nv_bfloat16;
#endif
template <class T> unsigned bits(T x) { unsigned word = 0; memcpy(&word, &x, sizeof x); return word; }
int main() {
    for (double wide; scanf("%la", &wide) == 1;) {
        const float narrow = wide;
        const __nv_bfloat16 brain = __float2bfloat16(narrow);
        printf("%u %u %u %u", bits(brain), bits(Brain(wide)), bits(__bfloat162float(brain)),
               bits(__nv_fp8_e4m3(brain)));
#ifdef __CUDACC__
        const __half half = __float2half(narrow);
        printf(" %u %u %u", bits(half), bits(__half(wide)), bits(__half2float(half)));
#endif
        puts("");
    }
}
"""


def hard_values():
    """Ties, and their neighbours in float and in double."""
    rng = random.Random(1)
    values = [0.0, math.inf, math.nan, 1e300, 1e-300, 65504.0, 65520.0, 2.0**-25, 2.0**-134, 2.0**128 - 2.0**119]
    for name, finite_codes in (("f16", 0x7BFF), ("bf16", 0x7F7F)):
        for code in (0, 1, 0x7F, 0x3FF, finite_codes - 1, *rng.sample(range(finite_codes), 100)):
            values += [TYPES[name].value(code), (TYPES[name].value(code) + TYPES[name].value(code + 1)) / 2]
    nudges = (1, 1 + 2.0**-23, 1 - 2.0**-23, 1 + 2.0**-50, 1 - 2.0**-50)
    return [sign * float(value) * nudge for value in values for nudge in nudges for sign in (1, -1)]


def conversions(wide):
    """As the program prints them: a type, and the code in it, or None for a NaN."""
    single = TYPES["f32"]

    def rounded(kind, value):
        return value if value != value else kind.value(kind.bits(value))

    narrow = rounded(single, wide)
    for name in ("bf16", "f16"):
        kind = TYPES[name]
        yield from ((kind, kind.bits(narrow)), (kind, kind.bits(wide)), (single, single.bits(rounded(kind, narrow))))
        if name == "bf16":
            yield TYPES["e4m3"], TYPES["e4m3"].bits(rounded(kind, narrow), "rn", True)


@pytest.mark.parametrize(("name", "level"), [("a.cu", "-O0"), ("a.cu", "-O2"), ("a.cpp", "-O2")])
def test_conversions_round_once_and_need_no_runtime_library(port, hipcc, host_compiler, tmp_path, name, level):
    result = port({name: CONVERTS})
    assert result.problems == []
    arguments = (level, "-c", result.path, "-o", tmp_path / "a.o")
    hipcc("--cuda-host-only", *arguments) if name == "a.cu" else host_compiler("g++", "-Wall", "-Werror", *arguments)
    assert not re.findall(
        r"__(?:trunc|extend|gnu_[fh]2)\w+", subprocess.check_output(["nm", "-u", tmp_path / "a.o"], text=True)
    )
    host_compiler("g++", tmp_path / "a.o", "-o", tmp_path / "a")
    values = hard_values()
    printed = subprocess.check_output([tmp_path / "a"], input="\n".join(map(float.hex, values)), text=True)
    for value, line in zip(values, printed.splitlines(), strict=True):
        for (kind, wanted), got in zip(conversions(value), map(int, line.split()), strict=False):
            assert math.isnan(kind.value(got)) if wanted is None else got == wanted, (value.hex(), line)


def test_objects_of_both_compilers_exchange_bfloat16(port, hipcc, host_compiler, tmp_path):
    shared = """
        #include <cuda_bf16.h>
        __nv_bfloat16 scaled(float factor, __nv_bfloat16 value);
        __nv_bfloat162 swapped(__nv_bfloat162 pair);
        """
    device = """
        #include "shared.h"
        __nv_bfloat16 scaled(float factor, __nv_bfloat16 value) { return factor * float(value); }
        __nv_bfloat162 swapped(__nv_bfloat162 pair) { return __halves2bfloat162(pair.y, pair.x); }
        """
    host = """
        #include "shared.h"
        #include <cstdio>
        int main() {
            __nv_bfloat16 sum = 1;
            sum += scaled(2, __float2bfloat16_rz(1.507f)) * CUDART_ONE_BF16;
            const float2 pair = __bfloat1622float2(swapped(__floats2bfloat162_rn(sum, -0.5f)));
            printf("%g %g %d %d", pair.x, pair.y, __bfloat162int_rz(__hmax(sum, -sum)), sum > __hdiv(sum, sum));
        }
        """
    out = port(
        {"shared.h": shared, "device.cu": device, "host.cpp": host, "plain.c": "#include <cuda_bf16.h>\nint x;"}
    ).out
    hipcc("--cuda-host-only", "-O0", "-c", out / "device.cu", "-o", tmp_path / "device.o")
    host_compiler("gcc", "-fsyntax-only", out / "plain.c")
    host_compiler("g++", "-std=c++11", out / "host.cpp", tmp_path / "device.o", "-o", tmp_path / "both")
    assert subprocess.check_output([tmp_path / "both"], text=True) == "-0.5 4 4 1"
