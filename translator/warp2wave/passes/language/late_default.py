"""A template's definition gives a parameter the default that its earlier declaration lacks.

nvcc takes the default from either. clang wants it on the first declaration, so it is moved there.
"""

from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.marks import PlacedHead, gpu_roots, heads_by_name
from warp2wave.syntax.brackets import closing, inside_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.heads import Role
from warp2wave.syntax.templates import split_parameters
from warp2wave.syntax.tokens import Token

_LITERALS = frozenset({"true", "false", "nullptr", "NULL"})


class _Default(NamedTuple):
    parameter: Token  # its last token
    value: list[Token]  # empty if it has none


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda or not gpu_roots(unit.project, unit.path):
        return
    for head in unit.index.outlines[unit.path].heads.value:
        own, namesakes = PlacedHead(unit.path, head), heads_by_name(unit.project, unit.path)[head.scope, head.title]
        if _is_late(own) and any(_declares(unit, other, own) for other in namesakes):
            yield from (_removed(default) for default in _defaults(unit, own) if default.value)
        elif later := next((other for other in namesakes if _is_late(other) and _declares(unit, own, other)), None):
            for place, default in zip(_defaults(unit, own), _defaults(unit, later), strict=False):
                if default.value and not place.value and _is_movable(default):
                    edit = insert(place.parameter.end, f" = {''.join(words(default.value))}")
                    yield Change(edit, [edit])


def _is_late(placed: PlacedHead) -> bool:
    head = placed.head
    return head.has_default and head.is_template and head.role is Role.DEFINITION and not head.is_in_class


def _defaults(unit: Unit, placed: PlacedHead) -> list[_Default]:
    blocks = unit.project.read(placed.path).blocks
    opener = next(
        each for each in (*blocks.functions, *blocks.prototypes) if each.name.start == placed.head.offset
    ).parameters
    parts = list(split_parameters(inside_of(opener)))
    ends = [*(part[0].previous for part in parts[1:]), closing(opener)]
    return [_Default(part[-1], part[-1].until(end)[1:]) for part, end in zip(parts, ends, strict=False)]


def _declares(unit: Unit, earlier: PlacedHead, later: PlacedHead) -> bool:
    """Whether it is the first declaration of that definition, as far as their heads tell."""
    first, second, index = earlier.head, later.head, unit.index
    is_friend = any(word == "friend" for word, _ in first.specifiers)
    if first.role is not Role.DECLARATION or is_friend or not (first.is_template or first.is_in_class):
        return False
    # A member's declaration spells the parameters of its class by their names, and the definition's head as `T`.
    pairs = zip(first.parameters, second.parameters, strict=False)
    is_alike = all(one == other or (first.is_in_class and "T" in other.split()) for one, other in pairs)
    if not is_alike or len(first.parameters) != len(second.parameters):
        return False
    roots = (root for root in index.roots(later.path) if earlier.path in index.closure(root))
    return any(
        (*index.position(root, earlier.path), first.offset) < (*index.position(root, later.path), second.offset)
        for root in roots
    )


def _is_movable(default: _Default) -> bool:
    """A name may not be declared yet where the declaration stands."""
    return all(token.text in _LITERALS or not token.is_name for token in default.value)


def _removed(default: _Default) -> Change | Problem:
    edit = Edit(default.parameter.end, default.value[-1].end, "")
    if _is_movable(default):
        return Change(edit, [edit])
    message = "this default is missing from the template's first declaration, which clang refuses"
    return error(default.value[0], message, "move it there")
