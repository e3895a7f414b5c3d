"""Times translation and checking of any tree, as ratios to hipify-perl in the same run. Use an idle machine."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from compare_versions import checked_out, command_of

from warp2wave.core.workers import core_count
from warp2wave.workspace.tree import has_source_suffix

_REPEATS = 5  # of the short runs, of which the fastest counts
_KERNEL = "\n__global__ void added_{0}(float* p) {{ p[threadIdx.x] += __shfl_sync(~0u, p[{0}], 0); }}\n"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: int  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.mebibytes} MiB"


def timed(*command: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([str(each) for each in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)


def fastest(*command: object) -> float:
    return min(timed(*command).seconds for _ in range(_REPEATS))


def cold(source: Path, work: Path, *command: str) -> Cost:
    for name in ("out", "cache"):
        shutil.rmtree(work / name, ignore_errors=True)
    return timed(*command or ["warp2wave"], "translate", source, "-o", work / "out")


def sources_in(tree: Path) -> list[Path]:
    return [each for each in sorted(tree.rglob("*")) if has_source_suffix(each.name) and each.is_file()]


def hipify(tree: Path, copy: Path, processes: int) -> float:
    """Each process is given its share of the files at once, so that it starts only so often."""
    shutil.copytree(tree, copy, symlinks=True)
    sources = sources_in(copy)
    commands = [("hipify-perl", "-quiet-warnings", "-inplace", *sources[at::processes]) for at in range(processes)]
    start = time.perf_counter()
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(lambda command: timed(*command), commands))
    return time.perf_counter() - start


def after_edit(file: Path, number: int, work: Path) -> float:
    with file.open("a") as stream:
        stream.write(_KERNEL.format(number))
    return timed("warp2wave", "translate", work / "tree", "-o", work / "out").seconds


def report_against(version: str, work: Path) -> None:
    """In turns, since a machine's speed drifts."""
    other = command_of(checked_out(version, work / "other"))
    pairs = [(cold(work / "tree", work, *other), cold(work / "tree", work)) for _ in range(3)]
    theirs, ours = (min(costs) for costs in zip(*pairs, strict=True))
    shares = f"{ours.seconds / theirs.seconds:.2f} of its time, {ours.cpu_seconds / theirs.cpu_seconds:.2f} of its CPU"
    print(f"{version}: {theirs}; now {ours}: {shares}")


def report_against_hipify(first: Cost, work: Path) -> None:
    for processes in sorted({1, core_count()}):
        peer = hipify(work / "tree", work / f"peer{processes}", processes)
        print(f"hipify-perl, {processes} at a time: {peer:.1f} s, {peer / first.seconds:.1f} times")
    lines = {each: each.read_bytes().count(b"\n") for each in sorted((work / "tree").rglob("*.cu"))}
    small = min(lines, key=lambda each: abs(lines[each] - 200))
    ours, peer = fastest("warp2wave", "check", small), fastest("hipify-perl", "-quiet-warnings", small)
    print(f"check on {lines[small]} lines: {ours:.2f} s; hipify-perl {peer:.2f} s, {ours / peer:.1f} times")
    again = min(after_edit(small, number, work) for number in range(_REPEATS))
    print(f"One file changed: {again:.2f} s, {again / first.seconds:.0%} of the cold time")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--against", metavar="REVISION", help="also time that version of warp2wave")
    parser.add_argument("--no-hipify", action="store_true", help="time only the cold translation")
    parser.add_argument("--growth", action="store_true", help="also translate ten times the tree")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["XDG_CACHE_HOME"] = str(work / "cache")
        shutil.copytree(options.tree, work / "tree", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        if options.against:
            report_against(options.against, work)
        first = cold(work / "tree", work)
        print(f"{len(sources_in(work / 'tree'))} files: {first}")
        if not options.no_hipify:
            report_against_hipify(first, work)
        if options.growth:
            for number in range(10):
                shutil.copytree(work / "tree", work / f"ten/{number}", symlinks=True, copy_function=os.link)
            once, tenfold = cold(work / "tree", work), cold(work / "ten", work)
            print(f"Ten times the tree: {tenfold}, {tenfold.seconds / once.seconds:.1f} times")
    return 0


if __name__ == "__main__":
    sys.exit(main())
