"""A name in a library's namespace or struct becomes ROCm's, the standard library's or warp2wave's.

Most names of Thrust and CUB are the same on both sides, and `thrust::cuda::par` becomes `thrust::hip::par`. hipCUB's
warps have 64 lanes, so `cub::WarpReduce` becomes `w2w::cub::WarpReduce`, which has 32. ROCm has no libcu++:
`cuda::std::is_same` becomes `std::is_same`, and what the standard library lacks on the device moves to `w2w::cuda`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, replace
from warp2wave.core.outcomes import Change, NameMapping
from warp2wave.engine.unit import Unit
from warp2wave.meaning.names.members import LIBCUDACXX, Member
from warp2wave.passes.inclusion import missing_include
from warp2wave.portable.names import can_extend_cub, has_one_width, is_mappable
from warp2wave.portable.spelling import pick
from warp2wave.support.headers import LIBCUDACXX_NAMESPACES, PORTABLE


def check(unit: Unit) -> Iterator[Change]:
    for use in unit.member_uses:
        if not use.row.hip:
            continue
        home, _, name = use.row.hip.rpartition("::")
        include = missing_include(unit, use.token, use.row.include)
        if not home or not use.qualifiers:
            yield unit.rename(use.token, use.row.hip, include)
            continue
        if unit.is_portable:
            yield _for_both_vendors(unit, use, include)
            continue
        *outer, inner = use.qualifiers
        edits = [Edit(token.start, token.next.end, "") for token in outer]
        yield Change(use.token, [*edits, replace(inner, home), *unit.rename(use.token, name).edits], include)


def _for_both_vendors(unit: Unit, use: Member, include: str | None) -> Change:
    """On AMD the support headers provide `cub` and `cuda`. A member that is not found through them is spelled twice."""
    token, row, first = use.token, use.row, use.qualifiers[0]
    home, _, name = str(row.hip).rpartition("::")
    if name == token.text and not first.text.isupper():
        if row.library == LIBCUDACXX and home.startswith(("std", "w2w::cuda")) and first.text not in ("thrust", "cub"):
            has_namespaces = any(each.name.startswith("cuda/") for _, each in unit.project.toolkit_headers(unit.path))
            also = [] if has_namespaces else [LIBCUDACXX_NAMESPACES]
            if include and "/" not in include:  # the standard library's, which NVIDIA does not need
                mapping = NameMapping(LIBCUDACXX_NAMESPACES, include, f"#include <{include}>")
                return Change(token, also_includes=also, mappings=[mapping])
            return Change(token, include=include, also_includes=also)
        if home == "w2w::cub" and row.include and _can_map_cub(unit, name):
            text = f"#ifdef __HIPCC__\nnamespace cub {{ using w2w::cub::{name}; }}\n#endif"
            return Change(token, include=include, mappings=[NameMapping(row.include, name, text)])
    return Change(token, [pick(first, token, str(row.hip))], include, also_includes=[PORTABLE])


def _can_map_cub(unit: Unit, name: str) -> bool:
    project = unit.project
    return can_extend_cub(project) and is_mappable(project, unit.tables.names["cub"]) and has_one_width(project, name)
