"""Measures the emulator against the same computations as scalar C++, on one core and on two, and how fast it starts.

These are times of the emulator on this CPU. They say nothing about a GPU.
"""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from statistics import geometric_mean, median

from warp2wave.toolchain.finding import Toolchain, require_toolchain

_SOURCES = Path(__file__).parent / "speed"
_EMULATE = ("warp2wave", "emulate", "--")
_SANITIZE = ("warp2wave", "emulate", "--sanitize", "--")


def best_times(*command: str | Path, threads: int = 1) -> dict[str, tuple[float, str]]:
    """By workload: its seconds, and the sum of its results."""
    environment = os.environ | {"W2W_EMULATOR_THREADS": str(threads)}
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {name: (float(seconds), total) for name, seconds, total in map(str.split, printed.splitlines())}


def build_kernels(toolchain: Toolchain, source: str, folder: Path) -> Path:
    # A unit id of its own makes this a code object that no cache has seen.
    flags = ("-std=c++17", "--offload-arch=gfx942", f"-cuid={uuid.uuid4().hex}")
    program = folder / Path(source).stem
    subprocess.run([toolchain.hipcc, *flags, _SOURCES / source, "-o", program], check=True)
    return program


def build_scalar(source: str, folder: Path) -> Path:
    program = folder / Path(source).stem
    subprocess.run(["g++", "-O2", "-fno-tree-vectorize", _SOURCES / source, "-o", program], check=True)
    return program


def seconds_to_start(program: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*_EMULATE, program, "small"], check=True)
    return time.perf_counter() - start


def compare(scalar: Path, kernels: Path) -> None:
    native, one, two = best_times(scalar), best_times(*_EMULATE, kernels), best_times(*_EMULATE, kernels, threads=2)
    checked = best_times(*_SANITIZE, kernels)
    counted = best_times("warp2wave", "emulate", "--stats", kernels.with_suffix(".json"), "--", kernels)
    print(" " * 16 + " scalar ms  1 core ms  2 cores ms  slowdown  2 over 1  sanitizer  statistics")
    slowdowns, gains, costs, tolls = [], [], [], []
    for name, (seconds, total) in native.items():
        if not total == one[name][1] == two[name][1]:
            sys.exit(f"{name} gives {one[name][1]} and {two[name][1]} on the emulator, and {total} on the host")
        slowdowns.append(one[name][0] / seconds)
        gains.append(one[name][0] / two[name][0])
        costs.append(checked[name][0] / one[name][0])
        tolls.append(counted[name][0] / one[name][0])
        times = f"{seconds * 1e3:>10.1f}{one[name][0] * 1e3:>11.1f}{two[name][0] * 1e3:>12.1f}"
        print(f"{name:<16}{times}{slowdowns[-1]:>10.2f}{gains[-1]:>10.2f}{costs[-1]:>11.2f}{tolls[-1]:>12.2f}")
    means = f"{geometric_mean(slowdowns):>10.2f}{geometric_mean(gains):>10.2f}{geometric_mean(costs):>11.2f}"
    print(f"{'geometric mean':<49}{means}{geometric_mean(tolls):>12.2f}")


def main() -> int:
    toolchain = require_toolchain()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        kernels = build_kernels(toolchain, "kernels.hip", folder)
        subprocess.run([*_EMULATE, "true"], check=True)  # builds the library
        first, *later = (seconds_to_start(kernels) for _ in range(6))
        compare(build_scalar("scalar.cpp", folder), kernels)
        print()
        compare(build_scalar("matrix_scalar.cpp", folder), build_kernels(toolchain, "matrix_kernels.hip", folder))
    print(f"\nA small program takes {first:.2f} s the first time, and then {median(later):.2f} s.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
