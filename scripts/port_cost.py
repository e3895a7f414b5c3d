"""Counts what ports issue on the emulator, beside HIP written by hand for the same jobs. Counts are not times.

A pair is NAME.cu and NAME.hip. Each must print `matches cpu: yes`. The first is translated and tuned.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from warp2wave.core.errors import UsageError
from warp2wave.toolchain.finding import require_toolchain

PAIRS = Path(__file__).resolve().parent / "cost"
VERDICT = "matches cpu: yes\n"
ISSUED = {"instructions": "Instructions", "lds_instructions": "LDS", "matrix_instructions": "Matrix"}

Counts = Counter[str]


@dataclass(frozen=True)
class Cost:
    name: str
    port: Counts
    twin: Counts

    def ratio(self, count: str) -> float:
        return self.port[count] / self.twin[count]


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UsageError(f"`{' '.join(map(str, command))}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def count(source: Path, work: Path) -> Counts:
    """The sums over all of a program's kernels."""
    program, stats = work / "program", work / "stats.json"
    output_of(require_toolchain().hipcc, "-w", "-std=c++17", "--offload-arch=gfx942", source, "-o", program)
    printed = output_of("warp2wave", "emulate", "--stats", stats, "--", program)
    if printed != VERDICT:
        raise UsageError(f"{source.name} printed {printed!r}, and not {VERDICT!r}")
    total: Counts = Counter()
    for kernel in json.loads(stats.read_text())["kernels"]:
        total.update({name: number for name, number in kernel.items() if isinstance(number, int)})
    if not total["instructions"]:
        raise UsageError(f"{source.name} ran no kernel")
    return total


def measure(original: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        output_of("warp2wave", "translate", original, "-o", work / "port")
        output_of("warp2wave", "tune", work / "port", "--in-place")
        return Cost(
            original.stem, count(work / "port" / original.name, work), count(original.with_suffix(".hip"), work)
        )


def find_pairs(folder: Path, names: list[str]) -> list[Path]:
    originals = [folder / f"{name}.cu" for name in names] or sorted(folder.glob("*.cu"))
    if not originals:
        raise UsageError(f"{folder} has no .cu file")
    for original in originals:
        for source in (original, original.with_suffix(".hip")):
            if not source.is_file():
                raise UsageError(f"{source} is missing")
    return [original.resolve() for original in originals]


def issued_cell(cost: Cost, name: str) -> str:
    both = f"{cost.port[name]:,} / {cost.twin[name]:,}"
    return f"{both} = {cost.ratio(name):.2f}" if cost.twin[name] else both


TRAFFIC: dict[str, Callable[[Counts], str]] = {
    "Bank conflicts": lambda counts: f"{counts['lds_bank_conflicts']:,}",
    "Cache lines an access": lambda counts: f"{counts['cache_lines'] / max(counts['global_accesses'], 1):.1f}",
    "Scratch bytes": lambda counts: f"{counts['scratch_bytes_loaded'] + counts['scratch_bytes_stored']:,}",
}


def table(costs: list[Cost]) -> Iterator[str]:
    """In Markdown. Each cell has the port's count, and then the twin's."""
    headings = ["Pair", *ISSUED.values(), *TRAFFIC]
    yield f"| {' | '.join(headings)} |"
    yield "|" + "---|" * len(headings)
    for cost in sorted(costs, key=lambda cost: not cost.twin["matrix_instructions"]):
        issued = [issued_cell(cost, name) for name in ISSUED]
        traffic = [f"{shown(cost.port)} / {shown(cost.twin)}" for shown in TRAFFIC.values()]
        yield f"| {' | '.join([f'`{cost.name}`', *issued, *traffic])} |"
    if plain := [cost.ratio("instructions") for cost in costs if not cost.twin["matrix_instructions"]]:
        yield f"\nWith no matrix instruction, the geometric mean is {geometric_mean(plain):.2f} times the instructions."


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=PAIRS, help="by default, scripts/cost")
    parser.add_argument("--only", metavar="NAME", nargs="+", default=[], help="measure these pairs alone")
    arguments = parser.parse_args()
    try:
        costs = [measure(original) for original in find_pairs(arguments.folder, arguments.only)]
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print("\n".join(table(costs)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
