"""Counts the programs of a folder whose port by hipify-perl builds, and prints what NAME.expected holds.

They run under the emulator. A program that says `// expect: refuse` is left out.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from warp2wave.core.workers import core_count
from warp2wave.harness.recording import Results
from warp2wave.harness.references import compare
from warp2wave.workspace.cases import Case

_FLAGS = ["-DHIP_ENABLE_WARP_SYNC_BUILTINS", "-std=c++17", "--offload-arch=gfx942", "-include", "hip/hip_runtime.h"]


def verdict(source: Path) -> str:
    ported = subprocess.run(["hipify-perl", "-quiet-warnings", source], capture_output=True).stdout
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.hip").write_bytes(ported)
        if subprocess.run(["hipcc", *_FLAGS, "a.hip", "-o", "a"], cwd=folder, capture_output=True).returncode:
            return "do not build"
        done = subprocess.run(["warp2wave", "emulate", "--", "./a"], cwd=folder, capture_output=True)
    comparisons = compare(Case(), Results(source.with_suffix(".expected").read_bytes()), Results(done.stdout))
    return "are wrong" if done.returncode or any(each.first for each in comparisons) else "are right"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    sources = [each for each in parser.parse_args().folder.glob("*.cu") if b"expect: refuse" not in each.read_bytes()]
    with ThreadPoolExecutor(core_count()) as pool:
        counts = Counter(pool.map(verdict, sources))
    print(f"Of {len(sources)}: " + ", ".join(f"{count} {status}" for status, count in counts.most_common()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
