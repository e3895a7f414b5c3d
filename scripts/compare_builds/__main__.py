"""Reports each source whose macros, include order, standard or optimisation differ between a project's own build and
its port's, and each program whose libraries do. Exits with 1 if a difference has no explanation.

Both builds run in copies, with stand-ins that record the compilers' commands and give empty objects. It needs nvcc and
hipcc. This runs the project's build files, so point it only at code that you trust.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from warp2wave.core.workers import core_count

from .building import Recipe, recorded_commands
from .differences import Difference, differences
from .meaning import Meaning, meaning_of


def both_meanings(project: Path, work: Path, recipe: Recipe) -> tuple[Meaning, Meaning]:
    original, port = work / "original", work / "port"
    translate = [sys.executable, "-c", "from warp2wave.cli.main import main; main()", "translate"]
    shutil.copytree(project, original, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    subprocess.run([*translate, original, "-o", port], stdout=subprocess.DEVNULL)
    before, after = (meaning_of(recorded_commands(root, recipe), root) for root in (original, port))
    return before, after


def report(found: list[Difference], compared: int) -> bool:
    """Whether all is explained."""
    unexplained = defaultdict(list)
    for difference in found:
        if not difference.explanation:
            unexplained[difference.aspect, difference.original, difference.port].append(difference.subject)
    for (aspect, original, port), subjects in unexplained.items():
        print(f"{aspect}\n  original: {original or '-'}\n  port:     {port or '-'}", *subjects, sep="\n    ")
    for reason, count in Counter(filter(None, (difference.explanation for difference in found))).most_common():
        print(f"{count:6} explained: {reason}")
    print(f"{compared} compilations and links compared, {sum(map(len, unexplained.values()))} unexplained differences")
    return bool(compared) and not unexplained


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument(
        "--configure", metavar="COMMAND", help="run first, unrecorded; default for CMake: cmake -B build"
    )
    parser.add_argument("--build", metavar="COMMAND", help="default: make -k, in build/ for CMake")
    parser.add_argument("--run-compilers", action="store_true", help="for a build that runs what it has compiled")
    parser.add_argument("--work-dir", type=Path, help="a new folder in which to keep the copies and their logs")
    options = parser.parse_args(arguments)
    is_cmake = bool(options.configure) or (not options.build and (options.project / "CMakeLists.txt").exists())
    recipe = Recipe(
        options.configure or ("cmake -B build" if is_cmake else ":"),
        options.build or f"make -k -j{core_count()}{' -C build' * is_cmake}",
        options.run_compilers,
    )
    with tempfile.TemporaryDirectory() as temporary:
        original, port = both_meanings(options.project, (options.work_dir or Path(temporary)).resolve(), recipe)
    return 0 if report(list(differences(original, port)), len(original.keys() & port.keys())) else 1


if __name__ == "__main__":
    sys.exit(main())
