"""Times generated sources at two sizes, ten times apart, to show that the cost grows no faster than the job."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from translation_speed import Cost, timed

Files = dict[str, str]


def repeated(text: str, count: int) -> str:
    return "".join(text.replace("@", str(number)) + "\n" for number in range(count))


def in_one_kernel(statement: str) -> Callable[[int], Files]:
    head, tail = "__global__ void k(unsigned* p) {\nunsigned x = p[threadIdx.x];\n", "*p = x;\n}\n"
    return lambda count: {"a.cu": f"{head}{repeated(statement, count)}{tail}void run() {{ k<<<1, 64>>>(0); }}\n"}


def sharing_headers(count: int) -> Files:
    """Every source includes every header."""
    header = "#pragma once\n__device__ inline int f@(int x) { __syncthreads(); return __shfl_sync(~0u, x, @); }\n"
    source = '#include "all.cuh"\n__global__ void k@(int* p) { if (p[1]) p[threadIdx.x] = f@(*p); }\n'
    source += "void run@(int* p, cudaDeviceProp d) { k@<<<d.multiProcessorCount, 64>>>(p); }\n"
    files = {f"h{n}.cuh": header.replace("@", str(n)) for n in range(count)}
    files |= {f"s{n}.cu": source.replace("@", str(n)) for n in range(count)}
    return files | {"all.cuh": repeated('#include "h@.cuh"', count)}


def chain(count: int) -> Files:
    helper = "__device__ inline int f{}(int x) {{ return __shfl_sync(~0u, x, 1); }}\n"
    files = {f"h{n}.cuh": f'#pragma once\n#include "h{n + 1}.cuh"\n{helper.format(n)}' for n in range(count)}
    return files | {f"h{count}.cuh": "", "a.cu": '#include "h0.cuh"\n__global__ void k(int* p) { *p = f0(*p); }\n'}


# Each with its smaller size.
SHAPES: dict[str, tuple[Callable[[int], Files], int]] = {
    "asm statements": (in_one_kernel('asm volatile("add.u32 %0, %1, @;" : "=r"(x) : "r"(x));'), 1000),
    "shuffles": (in_one_kernel("if (x > @) x++;\nx += __shfl_xor_sync(0xffffffff, x, 1);"), 1000),
    "shuffles in branches": (in_one_kernel("if (blockIdx.x > @) x += __shfl_xor_sync(0xffffffff, x, 1);"), 500),
    "sources and shared headers": (sharing_headers, 60),
    "includes in a chain": (chain, 150),
    "kernels": (lambda n: {"a.cu": repeated("__global__ void k@(int* p) { *p = __shfl_sync(~0u, @, 0); }", n)}, 4000),
    "changed lines": (lambda n: {"a.cu": repeated("void f@(int* p) {\n  cudaFree(p);\n  p++;\n}", n)}, 2000),
}


def cost_of(files: Files, work: Path) -> Cost:
    shutil.rmtree(work / "tree", ignore_errors=True)
    shutil.rmtree(work / "cache/warp2wave/trees", ignore_errors=True)
    (work / "tree").mkdir()
    for name, text in files.items():
        (work / "tree" / name).write_text(text)
    return timed("warp2wave", "translate", work / "tree", "--diff")


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        cost_of(chain(1), Path(scratch))  # the tables are cached
        for name, (make, count) in SHAPES.items():
            small, large = (cost_of(make(size), Path(scratch)) for size in (count, 10 * count))
            print(f"{10 * count:,} {name}: {large}, {large.seconds / small.seconds:.1f} times {count:,}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
