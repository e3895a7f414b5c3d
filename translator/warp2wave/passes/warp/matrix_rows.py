"""The address that is given to `ldmatrix` follows from the thread's number, so each lane works out those that it needs.

A lane gives the address of one row, and reads parts of four others. It would otherwise ask their lanes for those
addresses before each load. `W2W_ROWS` repeats the declarations that lead to the address, and its result gets to the
instruction as `w2w_rows`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import COPIED, Copy, Edit, wrap
from warp2wave.core.outcomes import Change
from warp2wave.engine.suppressions import is_switched_off
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Model
from warp2wave.meaning.recipes import Recipes, initialiser
from warp2wave.passes.added_parameters import can_gain_parameter, is_plain_call, omitted_defaults, parameter_added
from warp2wave.passes.copy_queues import HANDED
from warp2wave.passes.interleaving import choices, is_same_in_warp
from warp2wave.passes.interleaving import context as context
from warp2wave.portable.spelling import ON_AMD
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import after_template_arguments, arguments, closing, enclosing, statement_start
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, captures_around, lambda_around
from warp2wave.syntax.marks import PTX_MATRIX_LOAD
from warp2wave.syntax.tokens import Token

_HEADER, _MACRO, _NAME = "warp2wave/ptx/matrix_rows.h", "W2W_ROWS", "w2w_rows"
_LOADS = frozenset({PTX_MATRIX_LOAD})
TRIGGERS_IN_VIEW = (PTX_MATRIX_LOAD,)


def check(unit: Unit) -> Iterator[Change]:
    yield from (Change(use, include=_HEADER) for use in unit.tokens(_MACRO))
    holders = (unit.file.function_of(text) for text in unit.file.marks.get(PTX_MATRIX_LOAD, ()))
    for function in dict.fromkeys(each for each in holders if each and _is_wrapper(unit, each.name.text)):
        if _NAME not in words(function.parameters.until(function.body)):
            yield _change(unit, function.first, [parameter_added(unit, function, f"w2w::ptx::known_rows {_NAME}")])
    recipes = Recipes(unit, lambda declarator: is_same_in_warp(unit, declarator))
    for opener, is_call in _loads(unit) if choices(unit) else ():
        addresses = ((each, recipes.recipe(each)) for each in _operands(opener))
        found = [(each, recipe) for each, recipe in addresses if recipe is not None and _is_row(each, recipe)]
        if len(found) == 1:
            yield _handed(unit, opener, *found[0]) if is_call else _declared(unit, opener, *found[0])


def _is_wrapper(model: Model, name: str) -> bool:
    """Whether each function of that name holds the instruction, and is only ever called."""

    def holds_load(holder: Model, function: Function) -> bool:
        texts = holder.file.between(PTX_MATRIX_LOAD, function.body, function.last)
        is_plain = bool(texts) and not any(lambda_around(text, function) for text in texts)
        is_own = holder.is_translated(function.name) and not is_switched_off(holder, function.first, function.last)
        return is_plain and is_own and can_gain_parameter(holder, function)

    def is_one() -> bool:
        found = [] if model.visible.is_common(name) or model.visible.macros(name) else model.visible.definitions(name)
        heads = {function.name for _, function in found}
        uses = (use for path, _ in found for _, use in model.uses_in_view(name, path) if use not in heads)
        return (
            bool(found)
            and name not in model.reach.leading_to(HANDED).names  # it gains a parameter for its copies
            and all(holds_load(model.of_file(path), function) for path, function in found)
            and all(is_plain_call(use, found) for use in uses)
        )

    return model.remember((_is_wrapper, name), is_one)


def _loads(unit: Unit) -> Iterator[tuple[Token, bool]]:
    """The bracket of each statement, macro or wrapper that loads matrices, with whether it is a wrapper's."""
    openers = [(enclosing(text), False) for text in unit.file.marks.get(PTX_MATRIX_LOAD, ())]
    for name in unit.tokens(*unit.reach.leading_to(_LOADS).names):
        opener = after_template_arguments(name)
        if unit.visible.macros(name.text):
            openers.append((opener, False))
        elif opener.text == "(" and _is_wrapper(unit, name.text):
            openers += [(opener, True)] * (omitted_defaults(unit, opener, unit.visible.definitions(name.text)) == [])
    for opener, is_call in openers:
        function = unit.file.function_of(opener) if opener.text == "(" and opener.run is unit.file.code else None
        if function and function.body.start < opener.start and (is_call or _is_statement(opener)):
            is_new = _MACRO not in words(_first(opener).previous.previous.through(closing(opener)))
            yield from [(opener, is_call)] * (is_new and {*captures_around(opener, function)} <= {"&", "="})


def _first(opener: Token) -> Token:
    """The name of the macro, or the keyword."""
    return opener.previous.previous if "volatile" in opener.previous.text else opener.previous


def _is_statement(opener: Token) -> bool:
    before = _first(opener).previous
    follows_rows = _MACRO in words(statement_start(before.previous).through(before))
    is_body = before.text == ")" and enclosing(before).previous.text in ("for", "while", "if", "constexpr")
    return closing(opener).next.text == ";" and (is_body or before.text in (";", "{", "}", "else")) and not follows_rows


def _operands(opener: Token) -> list[list[Token]]:
    last = closing(opener).previous
    if "asm" not in _first(opener).text:
        return [each for each in arguments(opener) or () if each]
    inputs = [each for each in opener.until(last) if each.text in ('"r"', '"l"') and each.next.text == "("]
    return [each.next.until(closing(each.next)) for each in inputs]


def _is_row(expression: list[Token], recipe: list[Token]) -> bool:
    """Whether it differs between lanes, and is more than the number of one."""
    spelled = words([*expression, *(token for each in recipe for token in initialiser(each))])
    names = {word for word in spelled if word.isidentifier()} - {"threadIdx", "x", *words(recipe)}
    return "threadIdx" in spelled and bool(names)


def _handed(unit: Unit, opener: Token, address: list[Token], recipe: list[Token]) -> Change:
    before, after = (f" {ON_AMD}(, ", ")") if unit.is_portable else (", ", "")
    return _change(unit, opener, _spelled(closing(opener).previous.end, 0, before, address, recipe, after))


def _declared(unit: Unit, opener: Token, address: list[Token], recipe: list[Token]) -> Change:
    first, last = _first(opener), closing(opener).next
    before, after = (f"{ON_AMD}(", ")") if unit.is_portable else ("", "")
    brace, closer = wrap(first, last, "{ ", " }")
    rows = _spelled(first.start, brace.rank + 1, f"{before}const auto {_NAME} = ", address, recipe, f";{after} ")
    return _change(unit, first, [brace, *rows, closer])


def _spelled(at: int, rank: int, before: str, address: list[Token], recipe: list[Token], after: str) -> list[Edit]:
    """An edit holds one copy, so this takes several."""
    texts = [f"decltype({each.text}) {each.text} = {COPIED};" for each in recipe]
    texts = [" " * bool(place) + text for place, text in enumerate(texts)] + [f"), {COPIED}){after}"]
    texts[0] = f"{before}{_MACRO}(({texts[0]}"
    copies = (Copy(each[0].start, each[-1].end) for each in [*map(initialiser, recipe), address])
    return [
        Edit(at, at, text, rank + place, copy) for place, (text, copy) in enumerate(zip(texts, copies, strict=True))
    ]


def _change(unit: Unit, at: Token, edits: list[Edit]) -> Change:
    return Change(at, edits, _HEADER, also_includes=[PORTABLE] * unit.is_portable)
