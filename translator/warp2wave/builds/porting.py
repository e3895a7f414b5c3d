"""Finding a tree's build files, and porting each with the reader for its kind."""

import pkgutil
import re
from dataclasses import replace
from functools import partial

from warp2wave.builds.make_includes import included_files
from warp2wave.builds.places import Place, Places
from warp2wave.core.source import LimitError, NotTextError, Source
from warp2wave.core.tables import Tables
from warp2wave.engine.results import FileResult, TranslateSources
from warp2wave.workspace.memo import Memo, digest
from warp2wave.workspace.skipped_files import failure
from warp2wave.workspace.tree import SUPPORT_FOLDER, EntryKind, Tree

_MAKEFILE_VARIANT = r"(?:[Mm]akefile[._-]|[Mm]ake\.)(?!(?:.*\.)?(?:am|md|txt|py|sh|bat|cu|c|cpp|h|rst|html)$)[\w.-]+"
_UNPORTED_NAMES = r"meson\.build|BUILD|configure(?:\.ac|\.in)?|SCons(?:truct|cript)|wscript|(?:xmake|premake\d)\.lua"
# By the rule that counts its edits: the pattern of such a file's name, and what ports it, which is imported on use.
_KINDS: dict[str, tuple[str, str]] = {
    "torch-build": (r".+\.py", "python_scripts:port_python"),
    "cmake-file": (r"CMakeLists\.txt|.+\.cmake", "cmake:port_cmake"),
    "makefile": (rf"(?:GNUm|[Mm])akefile|{_MAKEFILE_VARIANT}|.+\.(?:mk|mak|make)", "make:port_makefile"),
    "build-file": (rf".+\.(?:sh|bash|vcxproj|bazel|bzl|am|m4|pr[oi])|{_UNPORTED_NAMES}", "others:review_other"),
}
_ANY_KIND = re.compile("|".join(f"({pattern})" for pattern, _ in _KINDS.values()))


def is_build_file(path: str) -> bool:
    return _kind_of(path) is not None


def _kind_of(path: str) -> str | None:
    match = _ANY_KIND.fullmatch(path.rpartition("/")[2])
    return list(_KINDS)[(match.lastindex or 0) - 1] if match else None


def port_build_files(tree: Tree, tables: Tables, memo: Memo, translate: TranslateSources) -> dict[str, FileResult]:
    files = [path for path, kind in tree.entries.items() if kind is EntryKind.FILE and _is_projects_own(path)]
    kinds = {path: kind for path in files if (kind := _kind_of(path))}
    makefiles = [path for path, kind in kinds.items() if kind == "makefile"]
    included = included_files(tree, files, makefiles) - kinds.keys() if makefiles else set()
    results, places, shared = {}, Places(tree), digest(tree.settings, tree.shown(""))
    for path, kind in (kinds | dict.fromkeys(sorted(included), "makefile")).items():
        # A project may add a library's CMake files to its own, but runs none of its other scripts.
        is_of_library = tree.is_in_header_library(path)
        if tree.is_excluded(path) or (is_of_library and kind != "cmake-file"):
            continue
        place = places.of(path)
        port = partial(_port, tree, tables, translate, path, kind, place)
        # Python may hold CUDA source, which the rest of the tree bears on.
        result = port() if kind == "torch-build" else memo.of_file(tree.root / path, (shared, kind, place), port)
        result = replace(result, findings=[]) if is_of_library else result
        # An included `config.inc` has been taken for a source too, and this result replaces that one.
        if result.output is not None or result.findings or result.needs or result.probed_names or path in included:
            results[path] = result
    return results


def _is_projects_own(path: str) -> bool:
    return f"/{SUPPORT_FOLDER}/" not in f"/{path}"


def _port(tree: Tree, tables: Tables, translate: TranslateSources, path: str, kind: str, place: Place) -> FileResult:
    from warp2wave.builds.script import Script

    try:
        script = Script(tree, path, Source(tree.read(path)), place, tables, translate)
        pkgutil.resolve_name(f"{__package__}.{_KINDS[kind][1]}")(script)
        return script.result(kind)
    except OSError:
        return FileResult()  # copying reports it
    except Exception as error:
        is_program = kind == "build-file" and isinstance(error, NotTextError | LimitError)  # as `configure` may be
        return FileResult(findings=[] if is_program else [failure(tree, path, error)])
