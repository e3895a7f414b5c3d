"""A macro forms a toolkit name by token pasting.

In `#define GPU(name) cuda##name`, no token can be renamed. warp2wave expands each use of such a macro, and defines
the names that come out at the top of the file, as in `#define cudaMalloc hipMalloc`. A macro that pastes a toolkit
prefix and is used nowhere in the tree gets a warning, since the names that it will form cannot be known.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.outcomes import Change, Problem, error, warning
from warp2wave.core.tables import Row, describe_gap
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.width import WARP_RULE
from warp2wave.portable.names import name_mapping
from warp2wave.syntax.brackets import closing
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.expansion import MAX_STEPS, Piece
from warp2wave.syntax.tokens import Token

_PREFIXES = ("cuda", "cublas", "cufft", "curand", "cusparse", "cusolver", "nvrtc", "CUBLAS_", "CUFFT_", "__shfl")


def check(unit: Unit) -> Iterator[Change | Problem]:
    for name, (use, piece) in unit.pasting.formed.items():
        if unit.is_translated(use) and not _is_the_projects(unit, name):
            yield from _resolve(unit, use, piece, unit.tables.names[name])
    for use in (each for each in unit.pasting.too_large if _may_form_a_name(unit, each)):
        message = f"`{use.text}` expands to over {MAX_STEPS:,} tokens, so the names that it pastes are not translated"
        yield error(use, message, "if it forms CUDA names, define each as its HIP counterpart")
    yield from _unused_pasters(unit)


def _may_form_a_name(unit: Unit, use: Token) -> bool:
    """Whether it has a part, of more than a letter, that a name to translate starts with."""
    spelled = unit.words_of(use.through(closing(use.next) if use.next.text == "(" else use))
    parts = tuple(word for word in spelled - BUILTIN_TYPES if len(word) > 1)
    return any(row.hip != name and name.startswith(parts) for name, row in unit.tables.names.items())


def _is_the_projects(unit: Unit, name: str) -> bool:
    visible = unit.index.compiled_with(unit.path)
    if any(each.is_certain for each in unit.index.macros_seen_by(unit.path, name)):
        return True
    is_declared = any(each.path in visible for each in unit.index.declarations.get(name, ()))
    return is_declared and not unit.resolver.follows_toolkit(unit.tables.names[name])


def _resolve(unit: Unit, use: Token, piece: Piece, row: Row) -> Iterator[Change | Problem]:
    if row.hip is None or row.feature:
        message, help = describe_gap(row, unit.tables.arch)
        if row.kind != "statuses" or row.hip is None:
            # A library wraps what it may never call, and the compiler stops at a call.
            yield replace(error(use, f"{message} (formed by this macro)", help), is_unused=unit.is_of_library)
    elif row.rule == WARP_RULE and not unit.has_logical_warps:
        return
    elif row.rule == "compiler-macro" or row.name == "warpSize" or _has_renamed_part(unit, piece):
        yield error(use, f"this macro forms `{row.name}`, which cannot be translated here", "write the name out")
    elif row.hip != row.name:
        target = row.hardware_width if row.hardware_width and not unit.has_logical_warps else row.hip
        if unit.is_portable:
            yield Change(use, include=row.include, mappings=[name_mapping(unit.project, row, target)])
        else:
            yield Change(use, include=row.include, aliases=[(row.name, target)])


def _has_renamed_part(unit: Unit, piece: Piece) -> bool:
    """Whether a part comes from another macro's body, is renamed there, and so pastes to the wrong name."""
    bodies = (
        each.item.body for path in unit.index.compiled_with(unit.path) for each in unit.index.outlines[path].macros
    )
    rows = {part.text: unit.tables.names.get(part.text) for part in piece.parts if part.origin is None}
    renamed = {name: row.hip for name, row in rows.items() if row and row.hip}
    if not renamed or not any(len(body) == 1 and body[0] in renamed for body in bodies):
        return False
    return "".join(renamed.get(part.text, part.text) for part in piece.parts) != unit.tables.names[piece.text].hip


def _unused_pasters(unit: Unit) -> Iterator[Problem]:
    for directive, macro in unit.file.macros.items():
        if "##" not in macro.body or len(unit.file.names[macro.name]) > 1 or not unit.is_translated(directive.subject):
            continue
        prefixes = [t for t in directive.operands if t.next.text == "##" and t.text.startswith(_PREFIXES)]
        others = unit.index.compiled_with(unit.path) - {unit.path}
        if prefixes and not any(macro.name in unit.index.outlines[path].names for path in others):
            message = f"`{macro.name}` pastes names that begin with `{prefixes[0].text}`, and no use of it shows which"
            yield warning(prefixes[0], message, "translate it together with the files that use it")
