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

from warp2wave.core.workers import core_count
from warp2wave.workspace.tree import has_source_suffix

_REPEATS = 5  # of the short runs, of which the fastest counts
_KERNEL = "\n__global__ void added_{0}(float* p) {{ p[threadIdx.x] += __shfl_sync(~0u, p[{0}], 0); }}\n"


def timed(*command: object) -> tuple[float, int]:
    """Seconds, and the MiB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen([str(each) for each in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss >> 10


def fastest(*command: object) -> float:
    return min(timed(*command)[0] for _ in range(_REPEATS))


def cold(source: Path, work: Path) -> tuple[float, int]:
    for name in ("out", "cache"):
        shutil.rmtree(work / name, ignore_errors=True)
    return timed("warp2wave", "translate", source, "-o", work / "out")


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
    return timed("warp2wave", "translate", work / "tree", "-o", work / "out")[0]


def report_growth(subject: str, once: Path, tenfold: Path, work: Path) -> None:
    small, (large, memory) = cold(once, work)[0], cold(tenfold, work)
    print(f"Ten times {subject}: {small:.1f} s to {large:.1f} s, {large / small:.1f} times; {memory} MiB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--growth", action="store_true", help="also translate ten times the tree, and one file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["XDG_CACHE_HOME"] = str(work / "cache")
        shutil.copytree(options.tree, work / "tree", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        kernels = {each: each.read_bytes().count(b"\n") for each in sorted((work / "tree").rglob("*.cu"))}
        first, memory = cold(work / "tree", work)
        print(f"{len(sources_in(work / 'tree'))} files: {first:.1f} s, {memory} MiB")
        for processes in sorted({1, core_count()}):
            peer = hipify(work / "tree", work / f"peer{processes}", processes)
            print(f"hipify-perl, {processes} at a time: {peer:.1f} s, {peer / first:.1f} times")

        small = min(kernels, key=lambda each: abs(kernels[each] - 200))
        ours, peer = fastest("warp2wave", "check", small), fastest("hipify-perl", "-quiet-warnings", small)
        print(f"check on {kernels[small]} lines: {ours:.2f} s; hipify-perl {peer:.2f} s, {ours / peer:.1f} times")

        again = min(after_edit(small, number, work) for number in range(_REPEATS))
        print(f"One file changed: {again:.2f} s, {again / first:.0%} of the cold time")

        if options.growth:
            for number in range(10):
                shutil.copytree(work / "tree", work / f"ten/{number}", symlinks=True, copy_function=os.link)
            report_growth("the tree", work / "tree", work / "ten", work)
            for name, count in (("short.cu", 4_000), ("long.cu", 40_000)):
                (work / name).write_text("".join(map(_KERNEL.format, range(count))))
            report_growth("one file", work / "short.cu", work / "long.cu", work)
    return 0


if __name__ == "__main__":
    sys.exit(main())
