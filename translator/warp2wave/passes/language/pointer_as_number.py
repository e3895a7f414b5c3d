"""A pointer is used as a number in a way that nvcc allows and clang does not.

`(unsigned)p` goes through `size_t`, arithmetic on a `void*` through `char*`, and `p > 0` becomes `p != 0`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert, replace, wrap
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.clang.places import Place
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.spaces.marks import gpu_roots
from warp2wave.syntax.brackets import closing, enclosing
from warp2wave.syntax.expressions import words
from warp2wave.syntax.operands import ASSIGNMENT, SUM, UNARY, Construct, Expression
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import declared_type

_CASTS = ("(", "reinterpret_cast")
_WITH_ZERO = {">": "!=", "<=": "=="}


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or not gpu_roots(unit.project, unit.path):
        return
    spellings = unit.file.spellings
    for function in filter(unit.is_device_function, unit.file.blocks.functions):
        for first in (each for text in _CASTS for each in unit.file.between(text, function.body, function.last)):
            if first.previous.is_name and first.previous.text != "return":  # a call
                continue
            yield from _narrowed(unit, first)
    for test in (test for text in _WITH_ZERO for test in spellings.get(text, ()) if test.next.text in ("0", "NULL")):
        is_whole = test.next.next.text in (")", "&&", "||", "?", ";") and test.previous.previous.text in (
            "(",
            "&&",
            "||",
        )
        if is_whole and _indirections(unit, test.previous) and unit.is_translated(test):
            yield Change(test, [replace(test, _WITH_ZERO[test.text])])
    declared = (name.next.next for name in spellings.get("void", ()) if name.next.text == "*")
    for name in unit.tokens(*{_past_qualifiers(each).text for each in declared} & unit.file.names.keys()):
        if name.next.text in ("+", "-", "+=", "-=") and _is_void_pointer(unit, name):
            yield from _in_bytes(unit, name)


def _past_qualifiers(token: Token) -> Token:
    return _past_qualifiers(token.next) if token.text in ("const", "__restrict__", "__restrict") else token


def _indirections(unit: Unit, name: Token) -> int:
    """Of a local or a parameter."""
    declarator = name.is_name and unit.variables.declarator(name)
    written = declared_type(declarator) if declarator else None
    return written.indirections if written else 0


def _is_void_pointer(unit: Unit, name: Token) -> bool:
    is_operand = name.previous.text not in ("&", "*") and not (name.previous.text == ")" and _is_cast(unit, name))
    written = declared_type(declarator) if is_operand and (declarator := unit.variables.declarator(name)) else None
    return written == ("void", 1)


def _is_cast(unit: Unit, operand: Token) -> bool:
    return ranges(unit).parser.is_cast(enclosing(operand.previous))


def _narrowed(unit: Unit, first: Token) -> Iterator[Change]:
    parser = ranges(unit).parser
    may_be_cast = first.text != "(" or (closing(first).previous.is_name and parser.is_cast(first))
    cast = parser.at(first, UNARY) if may_be_cast and unit.is_translated(first) else None
    if cast and cast.form is Construct.CAST and _is_pointer(unit, cast.parts[0]) and _is_narrow(unit, cast.cast_type):
        named = [replace(first, "static_cast"), *wrap(cast.mark.next, cast.last, "((size_t)", ")")]
        yield Change(first, [insert(cast.mark.end, "(size_t)")] if first.text == "(" else named)


def _is_narrow(unit: Unit, written: list[Token]) -> bool:
    target = ranges(unit).types.spelled(words(written))
    if not target.bits and unit.visible.aliased(name := written[-1].text):  # libclang drops the cast itself
        path, alias = unit.visible.outer_uses(name)[0]
        found = unit.type_at(Place(path, alias.start, name))
        target = ranges(unit).types.spelled(found.name.split()) if found else target
    return 1 < target.bits < 64


def _is_pointer(unit: Unit, operand: Expression) -> bool:
    form, _, _, mark, parts = ranges(unit).parser.unbracketed(operand)
    if form is Construct.BINARY and mark.text in "+-":
        return _is_pointer(unit, parts[0]) and not _is_pointer(unit, parts[1])
    if form is Construct.CAST:
        return mark.previous.text == "*"
    return (form is Construct.PREFIX and mark.text == "&") or (
        form is Construct.NAME and bool(_indirections(unit, mark))
    )


def _in_bytes(unit: Unit, name: Token) -> Iterator[Change]:
    parser, mark = ranges(unit).parser, name.next
    declarator = unit.variables.declarator(name)
    void = next(token for token in declarator.preceding() if token.text == "void")
    const = "const " * ("const" in (void.previous.text, void.next.text))
    if mark.text.endswith("="):
        if step := parser.at(mark.next, ASSIGNMENT):
            moved = replace(mark, f"= ({const}char*){name.text} {mark.text[0]}")
            yield Change(name, [moved, *(wrap(step.first, step.last, "(", ")") if step.parts else ())])
    elif mark.text == "-" and _indirections(unit, mark.next):
        yield Change(name, [insert(each.start, "(const char*)") for each in (name, mark.next)])
    elif name.previous.text != "-" and (total := parser.at(name, SUM)):
        yield Change(name, wrap(name, total.last, f"({const}void*)(({const}char*)", ")"))
