"""The support headers of a portable tree. NVIDIA's compilers see through them to the toolkit's own."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from warp2wave.core.outcomes import NameMapping
from warp2wave.core.tables import Row
from warp2wave.meaning.tree.project import Project
from warp2wave.portable.names import is_mappable
from warp2wave.support.headers import (
    LIBCUDACXX_NAMESPACES,
    PORTABLE,
    TARGET,
    VENDOR,
    header_spelling,
    is_stand_in,
    render,
    support_files,
    support_header_name,
)
from warp2wave.workspace.tree import SUPPORT_FOLDER

_FOR_BOTH_VENDORS = frozenset({VENDOR, f"{SUPPORT_FOLDER}/class_of.h", f"{SUPPORT_FOLDER}/torch_properties.h"})
_MAPPINGS_START, _MAPPINGS_END = "// For the CUDA names that this tree uses.\n", "// End of the names.\n"
# One entry: a line, or a conditional around some.
_ENTRY = re.compile(r"^#if.*?^#endif$|^[^\n]+$", re.MULTILINE | re.DOTALL)
_ENTRY_NAME = re.compile(
    r'#define (\w+)|using w2w::cub::(\w+)|namespace (cub|cooperative_groups)\b|#include ["<](.+)[">]'
)
_ON_AMD = {
    LIBCUDACXX_NAMESPACES: (
        "#ifdef __cplusplus\nnamespace cuda {\nusing namespace w2w::cuda;\nnamespace std = w2w::cuda::std;\n}\n#endif\n"
    ),
    f"{SUPPORT_FOLDER}/warp.h": (
        "// Later headers of HIP's must not declare their own `__shfl_sync` under the macro.\n"
        "#undef HIP_ENABLE_WARP_SYNC_BUILTINS\n"
        "#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS\n#define HIP_DISABLE_WARP_SYNC_BUILTINS\n#endif\n"
    ),
}


def portable_files(project: Project, included: Iterable[str], found: Iterable[NameMapping]) -> dict[str, bytes]:
    """`included` are the paths that the ported sources name."""
    ours = {path for path in included if support_header_name(path) == path}
    if not ours:
        return {}
    mappings = set(found)
    mappings |= set(_earlier_mappings(project, {each.name for each in mappings}))
    stand_ins = {path: project.stand_ins[path] for path in ours & project.stand_ins.keys()}
    needed = {PORTABLE, *ours, *(name for row in stand_ins.values() for name in _amd_headers(project, row))}
    needed |= {each.name for each in mappings if support_header_name(each.name)} | {each.header for each in mappings}
    texts = defaultdict(list)
    for each in sorted(mappings):
        texts[each.header].append(f"{each.text}\n")
    files = {path: _stand_in(project, path, row) for path, row in stand_ins.items()}
    for path, text in support_files(needed - {PORTABLE} | {VENDOR, TARGET}, project.assumptions).items():
        files[path] = _for_amd_only(path, text.decode(), texts[path])
    files[PORTABLE] = render("support/language/portable.h.j2", mappings=_section(texts[PORTABLE]))
    return {path: text.encode() for path, text in sorted(files.items())}


def _section(entries: list[str]) -> str:
    return f"\n{_MAPPINGS_START}{''.join(entries)}{_MAPPINGS_END}" if entries else ""


def _for_amd_only(path: str, text: str, entries: list[str]) -> str:
    if path in _FOR_BOTH_VENDORS:
        return text
    comment, once, body = text.partition("#pragma once\n")
    is_warp = path.endswith("/warp.h")
    extra = _ON_AMD.get(path, "") if entries or not is_warp else ""
    mapping = _relative(PORTABLE, path)
    return f'{comment}{once}\n#include "{mapping}"\n\n#if W2W_AMD\n{body}{_section(entries)}{extra}\n#endif\n'


def _relative(header: str, includer: str) -> str:
    return posixpath.relpath(header, posixpath.dirname(includer))


def _amd_headers(project: Project, row: Row) -> list[str]:
    rows = [*filter(None, map(project.tables.header, row.brings)), row]
    return [LIBCUDACXX_NAMESPACES] * row.name.startswith("cuda/") + [str(each.hip) for each in rows]


def _stand_in(project: Project, path: str, row: Row) -> str:
    rows = [*filter(None, map(project.tables.header, row.brings)), row]
    names = _amd_headers(project, row)
    return render(
        "toolkit_header.h.j2",
        name=row.name,
        defines=dict.fromkeys(name for each in rows for name in each.defines),
        headers=[f'"{_relative(n, path)}"' if support_header_name(n) else header_spelling(n, path) for n in names],
    )


def _earlier_mappings(project: Project, known: set[str]) -> Iterator[NameMapping]:
    """Those of an earlier translation that the tree may still need, in a file or an arm that this one passes over."""
    tree = project.tree
    if not (tree.root / PORTABLE).is_file():
        return
    for file in sorted((tree.root / SUPPORT_FOLDER).rglob("*.h")):
        header = file.relative_to(tree.root).as_posix()
        if support_header_name(header) != header or is_stand_in(header) or not tree.holds(file):
            continue
        section = file.read_text("utf-8", "replace").partition(_MAPPINGS_START)[2].partition(_MAPPINGS_END)[0]
        for text in _ENTRY.findall(section):
            match = _ENTRY_NAME.search(text)
            name = next(filter(None, match.groups())) if match else ""
            name = f"{SUPPORT_FOLDER}/{name}" if name.endswith(".h") else name
            if name and name not in known and _may_be_needed(project, name):
                yield NameMapping(header, name, text)


def _may_be_needed(project: Project, name: str) -> bool:
    row = project.tables.names.get(name)
    if row and not is_mappable(project, row):
        return False
    if not project.tree.is_whole:
        return True
    names = {each.name for each in project.tables.names.values() if each.include == name} or {name}
    return any(not names.isdisjoint(project.read(path).names) for path in project.index.outlines)
