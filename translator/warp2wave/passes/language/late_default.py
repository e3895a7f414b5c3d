"""A template's definition gives a parameter the default that its earlier declaration lacks.

nvcc takes the default from either. clang wants it on the first declaration, so it is moved there.
"""

from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.meaning.spaces.marks import PlacedHead, gpu_roots, heads_by_name
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing_brace, inside_of
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, namespaces_at
from warp2wave.syntax.heads import Role
from warp2wave.syntax.templates import parameters_of, split_parameters
from warp2wave.syntax.tokens import Token

_LITERALS = frozenset({"true", "false", "nullptr", "NULL"})


class _Default(NamedTuple):
    parameter: Token  # its last token
    value: list[Token]  # empty if it has none

    @property
    def is_movable(self) -> bool:
        """A name may not be declared yet where the declaration stands."""
        return all(token.text in _LITERALS or not token.is_name for token in self.value)


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda or not gpu_roots(unit.project, unit.path):
        return
    by_name = heads_by_name(unit.project, unit.path)
    for key in dict.fromkeys((head.scope, head.title) for head in unit.index.outlines[unit.path].heads.value):
        for late in filter(_is_late, by_name[key]):
            declarations = [each for each in by_name[key] if _declares(unit, each, late)]
            yield from _moved(unit, late, declarations) if declarations else ()


def _moved(unit: Unit, late: PlacedHead, declarations: list[PlacedHead]) -> Iterator[Change | Problem]:
    """The edits that fall in this file. Of several declarations, one may be another class's, so none is chosen."""
    first, *others = declarations
    for place, default in zip(_defaults(_function(unit, first)), _defaults(_function(unit, late)), strict=True):
        if default.value and default.is_movable and not others:
            if first.path == unit.path and not place.value:
                yield Change(place.parameter, [insert(place.parameter.end, f" = {''.join(words(default.value))}")])
            if late.path == unit.path:
                yield Change(default.parameter, [Edit(default.parameter.end, default.value[-1].end, "")])
        elif default.value and late.path == unit.path:
            message = "this default is missing from the template's first declaration, which clang refuses"
            yield error(default.value[0], message, "move it there")


def _is_late(placed: PlacedHead) -> bool:
    head = placed.head
    return head.has_default and head.is_template and head.role is Role.DEFINITION and not head.is_in_class


def _function(unit: Unit, placed: PlacedHead) -> Function:
    blocks = unit.project.read(placed.path).blocks
    return next(each for each in (*blocks.functions, *blocks.prototypes) if each.name.start == placed.head.offset)


def _defaults(function: Function) -> list[_Default]:
    parts = list(split_parameters(inside_of(function.parameters)))
    ends = [*(part[0].previous for part in parts[1:]), closing(function.parameters)]
    return [_Default(part[-1], part[-1].until(end)[1:]) for part, end in zip(parts, ends, strict=False)]


def _declares(unit: Unit, earlier: PlacedHead, later: PlacedHead) -> bool:
    first, index = earlier.head, unit.index
    if first.role is not Role.DECLARATION or "friend" in dict(first.specifiers):
        return False
    roots = (root for root in index.roots(later.path) if earlier.path in index.closure(root))
    is_earlier = any(
        (*index.position(root, earlier.path), first.offset) < (*index.position(root, later.path), later.head.offset)
        for root in roots
    )
    return (
        is_earlier
        and _may_define(unit, later, earlier)
        and _signature(unit, earlier, first.is_in_class) == _signature(unit, later, first.is_in_class)
    )


def _may_define(unit: Unit, definition: PlacedHead, declaration: PlacedHead) -> bool:
    """Only from the declaration's namespace, or from one around that."""
    outer, inner = (namespaces_at(_function(unit, each).first) for each in (definition, declaration))
    return inner[: len(outer)] == outer


def _signature(unit: Unit, placed: PlacedHead, is_member: bool) -> list[list[str]]:
    """What tells overloads apart, without the names that two heads may choose freely."""
    function = _function(unit, placed)
    chosen = {
        *parameters_of(function.first),
        *unit.of_file(placed.path).templates.parameters_around(enclosing_brace(function.first)),
    }
    parts = [_without_name(part) for part in split_parameters(inside_of(function.parameters))]
    parts.append(
        [token for token in closing(function.parameters).until(function.body) if token.text in ("const", "&", "&&")]
    )
    if not is_member and function.first.text == "template":
        parts += split_parameters(function.first.next.until(after_template_arguments(function.first).previous))
    return [["T" if word in chosen else word.replace("typename", "class") for word in words(part)] for part in parts]


def _without_name(parameter: list[Token]) -> list[Token]:
    last = parameter[-1]
    is_type = (
        len(parameter) == 1
        or last.text in BUILTIN_TYPES
        or last.previous.text == "::"
        or words(parameter[:-1]) == ["const"]
    )
    return parameter[:-1] if last.is_name and not is_type else parameter
