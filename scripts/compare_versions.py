"""Translates a tree with two versions of warp2wave, and shows how their ports and their findings differ.

A version is a git revision of this repository, or `.` for the files as they stand. The exit status is 1 if anything
differs, so a change that only moves code can be held to showing nothing.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]


def checked_out(version: str, folder: Path) -> Path:
    if version == ".":
        return _CHECKOUT
    archive = subprocess.run(["git", "-C", _CHECKOUT, "archive", version], stdout=subprocess.PIPE, check=True).stdout
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def command_of(checkout: Path) -> list[str]:
    """Each version says where its package is and how it starts."""
    settings = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))
    module, _, function = settings["project"]["scripts"]["warp2wave"].partition(":")
    home = (checkout / settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"][0]).parent
    start = f"import sys; sys.path.insert(0, {str(home)!r}); from {module} import {function}; {function}()"
    return [sys.executable, "-P", "-c", start]


def translated(checkout: Path, tree: Path, port: Path, flags: list[str]) -> Counter[str]:
    """Writes the port, and gives each finding as a line."""
    environment = os.environ | {"XDG_CACHE_HOME": str(port.with_suffix(".cache"))}
    command = [*command_of(checkout), "translate", str(tree), "-o", str(port), "--format", "json", *flags]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"the {port.name} version could not translate {tree}")
    lines = "{path}:{line}:{column}: {severity}: {message} [{rule}]"
    return Counter(lines.format_map(finding) for finding in json.loads(done.stdout)["findings"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("old", nargs="?", default="HEAD")
    parser.add_argument("new", nargs="?", default=".")
    parser.add_argument("--names", action="store_true", help="only name the files that differ")
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        old, new = (
            translated(checked_out(version, work / f"{name}.checkout"), options.tree, work / name, flags)
            for name, version in (("old", options.old), ("new", options.new))
        )
        detail = "--brief" if options.names else "--unified"
        ports = subprocess.run(["diff", "--recursive", "--no-dereference", detail, "old", "new"], cwd=work)
    for line, sign in sorted([*((line, "-") for line in old - new), *((line, "+") for line in new - old)]):
        print(sign, line)
    return int(ports.returncode != 0 or old != new)


if __name__ == "__main__":
    sys.exit(main())
