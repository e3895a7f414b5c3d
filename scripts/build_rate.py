"""Measures how many programs of a tree build for an AMD GPU after translation, with their own builds and no edit.

Each folder that matches a pattern is one program, and is built with `make` at its topmost Makefile. With --cmake the
whole tree is configured first, and `make` runs in each program's part of the build folder.
This runs the tree's builds, so point it only at code that you trust.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from warp2wave.core.findings import Severity
from warp2wave.core.workers import core_count
from warp2wave.meaning.tree.index import Index
from warp2wave.pipeline.translation import translate
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tree import find_files

_ERROR = re.compile(r"^.*(?:error:|Error|undefined reference|No rule to make).*$", re.MULTILINE)
# An error, and before it the includes that lead there.
_REJECTION = re.compile(r"(?m)^(?:(?:In file included from| +from) .*\n)*[^\s:]+:\d+:\d+: (?:fatal )?error")
_PLACE = re.compile(r"([^\s:]+):\d+[:,]")


@dataclass
class Port:
    folder: Path
    index: Index
    errors: dict[str, str]  # the first error finding of each file that has one
    rejected: dict[str, bool] = field(default_factory=dict)  # by a compiler, and whether a finding foretold it

    def verdict(self, program: Path, build: Path) -> tuple[str, str]:
        makefile = min(build.rglob("Makefile"), key=lambda path: len(path.parts), default=None)
        done = run(makefile.parent, "make", "--keep-going") if makefile else None
        if not makefile or not done or not done.stdout:  # CMake has left it out, if make says nothing
            return "no build", self._own_error(program) or "it has no error finding"
        if done.returncode == 0:
            return "builds", ""
        foretold = [self._own_error(program)]
        for match in _REJECTION.finditer(done.stdout):
            chain = (os.path.relpath(makefile.parent / each, self.folder) for each in _PLACE.findall(match[0]))
            for path in (each for each in chain if each in self.index.outlines and self.index.is_root(each)):
                foretold.append(next(filter(None, map(self.errors.get, self.index.closure(path))), None))
                self.rejected[path] = bool(foretold[-1])
        cause = next(iter(_ERROR.findall(done.stdout)), done.stdout[-200:])
        finding = next(filter(None, foretold), None)
        return ("predicted", f"{cause}\n    finding: {finding}") if finding else ("unpredicted", cause)

    def _own_error(self, program: Path) -> str | None:
        return next((message for path, message in self.errors.items() if Path(path).is_relative_to(program)), None)


def run(folder: Path, *command: object) -> subprocess.CompletedProcess[str]:
    words = [str(each) for each in command]
    return subprocess.run(
        words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


def translated(tree: Path, folder: Path) -> Port:
    run(tree, "warp2wave", "translate", tree, "-o", folder)
    translation = translate(find_files([tree], tree, load_settings(tree)), True)
    errors = (each for each in reversed(translation.findings) if each.severity is Severity.ERROR)
    return Port(folder, translation.project.index, {os.path.relpath(each.path, tree): each.message for each in errors})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("port", type=Path, help="where to write the translation")
    parser.add_argument("patterns", nargs="+", metavar="pattern", help="a glob for the programs' folders in the tree")
    parser.add_argument("--cmake", action="store_true")
    options = parser.parse_args()
    tree, port = options.tree.resolve(), options.port.resolve()
    ported = translated(tree, port)
    if options.cmake and (configured := run(port, "cmake", "-B", "build")).returncode:
        parser.exit(1, configured.stdout)
    programs = sorted({p.relative_to(tree) for pattern in options.patterns for p in tree.glob(pattern) if p.is_dir()})

    def measure(program: Path) -> str:
        status, cause = ported.verdict(program, port / ("build" if options.cmake else "") / program)
        print(f"{status:<12}{program} {cause}", flush=True)
        return status

    with ThreadPoolExecutor(core_count()) as pool:
        counts = Counter(pool.map(measure, programs))
    print(f"Of {len(programs)}: " + ", ".join(f"{count} {status}" for status, count in counts.most_common()))
    silent = sorted(path for path, is_foretold in ported.rejected.items() if not is_foretold)
    print(f"A compiler rejects {len(ported.rejected)} files, and {len(silent)} have no error finding:", *silent)
    return 0


if __name__ == "__main__":
    sys.exit(main())
