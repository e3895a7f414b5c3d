"""Which CUDA names can keep their spelling, and be mapped by a header.

A macro reaches every token of its name, in the tree and in the headers that come after it. So a name is mapped only if
all of them mean the toolkit's, and the same thing on AMD.
"""

from warp2wave.core.outcomes import NameMapping
from warp2wave.core.tables import Row, read_table
from warp2wave.meaning.torch import has_torch_code
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.tree.width import WARP_RULE
from warp2wave.support.headers import PORTABLE, support_header_name
from warp2wave.syntax.arms import Side
from warp2wave.syntax.declarations import Scope

_COOPERATIVE_GROUPS = "warp2wave/cooperative_groups.h"
_CUB_ALIAS = "#ifdef __cplusplus\nnamespace hipcub {}\nnamespace cub = hipcub;\n#endif"
_NAMESPACES = {
    "cub": (PORTABLE, "#ifdef __cplusplus\nnamespace hipcub {}\nnamespace cub { using namespace hipcub; }\n#endif"),
    "cooperative_groups": (
        _COOPERATIVE_GROUPS,
        "#ifdef __HIPCC__\nnamespace cooperative_groups = w2w::cooperative_groups;\n#endif",
    ),
}


def is_mappable(project: Project, row: Row) -> bool:
    return project.remember((__name__, row.name), lambda: _is_mappable(project, row))


def _is_mappable(project: Project, row: Row) -> bool:
    index, name = project.index, row.name
    if row.is_common_word or name in read_table("portable.toml")["used_by_rocm"]:
        return False
    declarations = [each.item for each in index.declarations.get(name, ()) if not each.is_dead]
    macros = [each for each in index.macros.get(name, ()) if not each.is_dead]
    if row.kind == "namespaces":
        return name in _NAMESPACES and not declarations and not macros
    # A global declaration, such as a forward one, is meant to follow the toolkit's name.
    is_qualified = "::" in str(row.hip)
    if any(is_qualified or each.scope is not Scope.GLOBAL for each in declarations):
        return False
    if any(each.side is not Side.HIP for each in macros) or name in _tested(project):
        return False
    # Torch's hipify would give the name to HIP's own function, before a macro could lead it to the wrapper.
    if row.include and row.rule != WARP_RULE and has_torch_code(project):
        return False
    return not (row.rule == WARP_RULE or row.hardware_width) or has_one_width(project, name)


def can_extend_cub(project: Project) -> bool:
    """Whether `cub` can be a namespace of its own on AMD, with 32-lane members beside hipCUB's.

    Not if the project makes it an alias, nor if torch's hipify turns `cub::` into `hipcub::`.
    """
    outlines = project.index.outlines.values()
    is_alias = project.remember(
        (__name__, "alias", ""), lambda: any(("cub", "hipcub") in o.namespace_aliases for o in outlines)
    )
    return not is_alias and not has_torch_code(project)


def has_one_width(project: Project, name: str) -> bool:
    def compute() -> bool:
        users = (path for path, outline in project.index.outlines.items() if name in outline.names)
        return len(set(map(project.has_logical_warps, users))) < 2

    return project.remember((__name__, "width", name), compute)


def _tested(project: Project) -> set[str]:
    outlines = project.index.outlines.values()
    return project.remember((__name__, "tested", ""), lambda: {word for each in outlines for word in each.tested})


def name_mapping(project: Project, row: Row, target: str) -> NameMapping:
    if row.kind == "namespaces":
        header, text = _NAMESPACES[row.name]
        if row.name == "cub" and not can_extend_cub(project):
            text = _CUB_ALIAS
        return NameMapping(header, row.name, text)
    text = f"#define {row.name} {target}".rstrip()
    if row.name in project.index.macros:  # the project's own mapping for HIP
        text = f"#ifndef {row.name}\n{text}\n#endif"
    # A qualified name cannot be declared, so its macro must follow ROCm's headers.
    is_late = "::" in target and row.include and support_header_name(row.include)
    return NameMapping(str(row.include) if is_late else PORTABLE, row.name, text)
