"""The code relies on `float2` and its kin being plain structs.

HIP's are classes with operators and constructors. A project's own operator is then ambiguous, or silently loses to
HIP's element-wise one, and `float2 a{3.f}` is (3, 3) where CUDA gives (3, 0). `double4` is also aligned differently.
Where the code has such an operator, initialiser or type, or a structured binding, `warp2wave/vector_types.h` puts
CUDA's plain structs behind the same names, in every file that could be linked with it.
"""

import re
from collections.abc import Iterator
from functools import partial

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.halves import may_read_halves
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import VECTOR_TYPES, VECTOR_TYPES_WITH_HALVES
from warp2wave.syntax.type_uses import ANY_TYPE, WHOLE, TypeUses, find_type_uses

survey = find_type_uses

_VECTOR = re.compile(
    r"(?:u?(?:char|short|int|long|longlong)|float|double)(?P<size>[1-4])|cu(?:Float|Double|fft|fftDouble)?Complex"
)
_ALIGNED_DIFFERENTLY = frozenset({"double4", "long4", "ulong4", "longlong4", "ulonglong4"})


def context(project: Project, path: str) -> bool:
    """Whether the program that the file belongs to needs the plain types."""
    group = project.index.group(path)
    return project.remember((__name__, id(group)), lambda: _needs_plain_types(project, group))


def check(unit: Unit) -> Iterator[Change]:
    project = unit.project
    if not unit.is_cuda or not context(project, unit.path):
        return
    paths = unit.index.compiled_with(unit.path)
    if not any(project.remember((__name__, path), partial(_may_name_vectors, unit, path)) for path in paths):
        return
    include = VECTOR_TYPES_WITH_HALVES if may_read_halves(project, paths) else VECTOR_TYPES
    if project.is_device_source(unit.path):
        yield from (Change(token, include=include) for token in unit.file.tokens[:1])
    elif not all(project.is_device_source(root) or project.is_c_source(root) for root in unit.index.roots(unit.path)):
        headers = project.toolkit_headers(unit.path)
        yield from (Change(header.item, include=include) for header, _ in headers if header.item.is_include)


def _may_name_vectors(unit: Unit, path: str) -> bool:
    outline = unit.index.outlines[path]
    bodies = (set(macro.item.body) for macro in outline.macros)
    # Lowered PTX brings in `uint32_t`, which must not earn a portable file another include on the next run.
    names = (name for name in outline.names if not (unit.is_portable and re.fullmatch(r"u?int\d+_t", name)))
    return any(map(_VECTOR.search, names)) or any("##" in body and body & {"2", "3", "4"} for body in bodies)


def _needs_plain_types(project: Project, group: list[str]) -> bool:
    outlines = [project.index.outlines[path] for path in group if project.is_cuda(path)]
    names = {name.removeprefix("make_") for name in set[str]().union(*(each.names for each in outlines))}
    builtin = {match[0]: int(match["size"] or 2) for match in map(_VECTOR.fullmatch, names) if match}
    if not builtin or not project.libraries(group[0]):
        return False
    surveys: list[TypeUses] = [uses.value for each in outlines if (uses := each.surveys.get("vector-types"))]
    sizes = _with_derived_types(builtin, surveys) | {ANY_TYPE: max(2, *builtin.values())}
    vectors = {name for name, size in sizes.items() if size < WHOLE}
    return not _ALIGNED_DIFFERENTLY.isdisjoint(names) or any(
        uses.elaborated & builtin.keys()  # HIP's names are aliases, which `struct` cannot precede
        or uses.operands & vectors
        or not uses.bindings.isdisjoint(builtin.values())
        or any(given < sizes.get(name, 0) for name, given in uses.initialisers)
        for uses in surveys
    )


def _with_derived_types(builtin: dict[str, int], surveys: list[TypeUses]) -> dict[str, int]:
    """How many values a full initialiser has. For a struct that holds a vector, no list counts as full."""
    sizes = dict(builtin)
    while True:
        derived: dict[str, int] = {}
        for uses in surveys:
            derived |= {name: WHOLE for name, parts in uses.structs.items() if not parts.isdisjoint(sizes)}
            derived |= {
                name: sizes[part] for name, parts in uses.aliases.items() for part in sorted(parts & sizes.keys())
            }
        if derived.keys() <= sizes.keys():
            return sizes
        sizes = derived | sizes
