"""Finding the files that Makefiles include, which may have any name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from warp2wave.builds.make_syntax import REFERENCE, read_lines
from warp2wave.core.source import LimitError, NotTextError, Source
from warp2wave.workspace.tree import Tree, has_source_suffix

_INCLUDE = re.compile(r"^[ \t]*[-s]?include[ \t]", re.MULTILINE)
_COMPUTED = re.compile(r"\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\$\{[^}]*\}")
_ASSIGNS = re.compile(rb"^[ \t]*(?:export[ \t]+)?[A-Z][A-Z0-9_]*[ \t]*[:+?]?=", re.MULTILINE)
# The included file is often made from one of these, by a script or by hand.
_TEMPLATE = re.compile(r"\.(?:in|example|template|sample|default)$")


def included_files(tree: Tree, files: Iterable[str], makefiles: Iterable[str]) -> set[str]:
    """The `files` that `makefiles` include, directly or not. A partly computed path stands for all that fit it."""
    by_name = defaultdict(list)
    for path in files:
        by_name[_TEMPLATE.sub("", posixpath.basename(path))].append(path)
    pending, tried = list(makefiles), set[str]()
    known = set(pending)
    found = set[str]()
    for makefile in pending:
        for pattern in set(_patterns(tree, makefile)) - tried:
            tried.add(pattern)
            last = posixpath.basename(pattern)
            names = [name for name in by_name if fnmatchcase(name, last)] if "*" in last else [last]
            for path in (path for name in names for path in by_name.get(name, ()) if path not in known):
                fits = "*" not in last or fnmatchcase(f"/{_TEMPLATE.sub('', path)}", f"*/{pattern}")
                if fits and _may_be_makefile(tree, path):
                    known.add(path)
                    found.add(path)
                    pending.append(path)
    return found


def _patterns(tree: Tree, makefile: str) -> Iterator[str]:
    with suppress(OSError, NotTextError, LimitError):  # porting reports these
        source = Source(tree.read(makefile))
        lines = list(read_lines(source)) if _INCLUDE.search(source.text[source.start :]) else []
        values = {line.variable: line.text[line.value_start :].strip() for line in reversed(lines) if line.variable}
        for line in lines:
            if match := _INCLUDE.match(line.text):
                written = re.sub(r"\$\(wildcard (.*)\)", r"\1", line.text[match.end() :])
                # A variable's value is only its default, so the path is also tried with any.
                for text in (written, REFERENCE.sub(lambda name: values.get(name[1], name[0]), written)):
                    for word in _COMPUTED.sub("*", text).split():
                        pattern = re.sub(r"^(?:[*.]*/)+", "", word)
                        if re.search(r"\w", pattern) and not pattern.endswith(".d"):
                            yield pattern


def _may_be_makefile(tree: Tree, path: str) -> bool:
    if has_source_suffix(path) and ".inc" not in path:
        return False
    with suppress(OSError, LimitError):
        data = tree.read(path)
        return b"\0" not in data and bool(_ASSIGNS.search(data) or b"\n\t" in data) and b"#include" not in data
    return False
