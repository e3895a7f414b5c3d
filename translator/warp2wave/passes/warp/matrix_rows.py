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
from warp2wave.flow.proof.lanes import recipe
from warp2wave.meaning.model import Model
from warp2wave.passes.added_parameters import can_gain_parameter, is_plain_call, omitted_defaults, parameter_added
from warp2wave.passes.copy_queues import HANDED
from warp2wave.passes.interleaving import choices, visits_to
from warp2wave.passes.interleaving import context as context
from warp2wave.passes.wrapping import is_one_statement
from warp2wave.portable.spelling import ON_AMD
from warp2wave.syntax.brackets import (
    after_template_arguments,
    arguments,
    before_template_arguments,
    closing,
    enclosing,
    inside_of,
    statement_start,
)
from warp2wave.syntax.expressions import initialiser, words
from warp2wave.syntax.functions import Function, captures_around, lambda_around
from warp2wave.syntax.marks import PTX_MATRIX_LOAD
from warp2wave.syntax.tokens import Token

_HEADER, _MACRO, _NAME = "warp2wave/ptx/matrix_rows.h", "W2W_ROWS", "w2w_rows"
_LOADS = frozenset({PTX_MATRIX_LOAD})
TRIGGERS_IN_VIEW = (PTX_MATRIX_LOAD,)


def check(unit: Unit) -> Iterator[Change]:
    yield from (Change(use, include=_HEADER) for use in unit.tokens(_MACRO))
    handed = set[str]()
    for opener, is_call in _loads(unit) if choices(unit) else ():
        found = [(each, steps) for each in _operands(opener) if (steps := _recipe(unit, each)) is not None]
        if len(found) == 1 and is_call:
            handed.add(before_template_arguments(opener.previous).text)
            yield _handed(unit, opener, *found[0])
        elif len(found) == 1:
            yield _declared(unit, opener, *found[0])
    holders = (unit.file.function_of(text) for text in unit.file.marks.get(PTX_MATRIX_LOAD, ()))
    for function in dict.fromkeys(each for each in holders if each and _is_wrapper(unit, each.title)):
        is_wanted = function.title in handed or len(unit.index.compiled_with(unit.path)) > len(
            unit.index.closure(unit.path)
        )
        if is_wanted and _NAME not in words(function.parameters.until(function.body)):
            yield _change(unit, function.first, [parameter_added(unit, function, f"w2w::ptx::known_rows {_NAME}")])


def _recipe(unit: Unit, address: list[Token]) -> list[Token] | None:
    """None also for what is no row's address: the same in all lanes, or a lane's bare number."""
    span = Copy(address[0].start, address[-1].end)
    recipes = [recipe(visit, span) for visit in visits_to(unit, address[-1]) or visits_to(unit, address[0])]
    if not recipes or (found := recipes[0]) is None or any(each != found for each in recipes):
        return None
    pieces = [address, *map(initialiser, found)]
    if not all(each and "#" not in unit.source.text[each[0].start : each[-1].end] for each in pieces):
        return None
    spelled = unit.words_of(token for each in pieces for token in each)
    if any(len(unit.visible.macros(word)) > 1 for each in pieces[1:] for word in unit.words_of(each)):
        return None
    others = {word for word in spelled if word.isidentifier()} - {"threadIdx", "x", *words(found)}
    return found if "threadIdx" in spelled and others else None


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
        if function and function.body.start < opener.start and (is_call or _is_statement(unit, opener)):
            is_new = _MACRO not in words(_first(opener).previous.previous.through(closing(opener)))
            yield from [(opener, is_call)] * (is_new and {*captures_around(opener, function)} <= {"&", "="})


def _first(opener: Token) -> Token:
    """The name of the macro, or the keyword."""
    return opener.previous.previous if "volatile" in opener.previous.text else opener.previous


def _is_statement(unit: Unit, opener: Token) -> bool:
    before = _first(opener).previous
    follows_rows = _MACRO in words(statement_start(before.previous).through(before))
    is_body = before.text == ")" and enclosing(before).previous.text in ("for", "while", "if", "constexpr")
    is_whole = closing(opener).next.text == ";" and is_one_statement(unit, _first(opener).through(closing(opener)))
    return is_whole and (is_body or before.text in (";", "{", "}", "else")) and not follows_rows


def _operands(opener: Token) -> list[list[Token]]:
    last = closing(opener).previous
    if "asm" not in _first(opener).text:
        return [each for each in arguments(opener) or () if each]
    inputs = [each for each in opener.until(last) if each.text in ('"r"', '"l"') and each.next.text == "("]
    return [inside_of(each.next) for each in inputs]


def _handed(unit: Unit, opener: Token, address: list[Token], steps: list[Token]) -> Change:
    before, after = (f" {ON_AMD}(, ", ")") if unit.is_portable else (", ", "")
    return _change(unit, opener, _spelled(closing(opener).previous.end, 0, before, address, steps, after))


def _declared(unit: Unit, opener: Token, address: list[Token], steps: list[Token]) -> Change:
    first, last = _first(opener), closing(opener).next
    before, after = (f"{ON_AMD}(", ")") if unit.is_portable else ("", "")
    brace, closer = wrap(first, last, "{ ", " }")
    rows = _spelled(first.start, brace.rank + 1, f"{before}const auto {_NAME} = ", address, steps, f";{after} ")
    return _change(unit, first, [brace, *rows, closer])


def _spelled(at: int, rank: int, before: str, address: list[Token], steps: list[Token], after: str) -> list[Edit]:
    """An edit holds one copy, so this takes several."""
    texts = [f"decltype({each.text}) {each.text} = {COPIED};" for each in steps]
    texts = [" " * bool(place) + text for place, text in enumerate(texts)] + [f"), {COPIED}){after}"]
    texts[0] = f"{before}{_MACRO}(({texts[0]}"
    copies = (Copy(each[0].start, each[-1].end) for each in [*map(initialiser, steps), address])
    return [
        Edit(at, at, text, rank + place, copy) for place, (text, copy) in enumerate(zip(texts, copies, strict=True))
    ]


def _change(unit: Unit, at: Token, edits: list[Edit]) -> Change:
    return Change(at, edits, _HEADER, also_includes=unit.on_amd_headers)
