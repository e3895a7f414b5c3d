"""A loop that holds a barrier or a collective starts each turn with all of its threads.

Where a turn ends with a test such as `threadIdx.x == 0` and the next begins with the same, clang sends the other
threads straight past the second. Where the leader ends a turn as it ended the code before the loop, clang keeps one
copy, and sends the leader back out to it. Either way the others have a loop of their own, in which they wait for ever
for their leader. So each turn starts and ends with `w2w::rejoin()`, which is no instruction, and which the compiler may
not copy, merge or skip. A `while` becomes a `for`, whose step comes after every `continue` and every destructor.

A loop that steps a counter and then tests it is left alone, as no path knows the result of that test.
"""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from warp2wave.core.edits import Edit, replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.meetings import meeting_words
from warp2wave.meaning.ways import ways_to
from warp2wave.syntax.brackets import (
    after_template_arguments,
    before_template_arguments,
    closing,
    enclosing,
    last_before,
    statement_start,
)
from warp2wave.syntax.control import WrittenLoop, is_counted, read_loop
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import SPECIFIER_MARK
from warp2wave.syntax.variables import type_before

TRIGGERS = ("while", "for", "goto", "__device__")
_BEFORE_STATEMENT = frozenset({*";{})", "else", "return"})
_CALL, _HEADER = "w2w::rejoin()", "warp2wave/rejoin.h"
_ITERATING = ("operator!=", "operator==", "operator*")
_OUTERMOST = -sys.maxsize // 2  # after the brackets that other rules close, and before those that they open
_ENDLESS: tuple[list[str], ...] = ([], ["true"], ["1"])


class _Addition(NamedTuple):
    token: Token
    before: str = ""
    after: str = ""
    spelling: str = ""  # in place of the token's own


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda:
        return
    keywords = [token for token in unit.tokens("while", "for", "do", "goto") if _may_be_on_device(unit, token)]
    for loop in filter(None, (read_loop(token) for token in keywords if token.text != "goto")):
        is_repeated = words(loop.test) not in (["0"], ["false"]) and not is_counted(loop)
        if is_repeated and _may_meet(unit, loop.keyword.through(loop.last), is_open=not loop.body):
            yield from _marked(unit, _head(unit, loop), _way_back(unit, loop))
    for keyword in keywords:
        if _has_meeting_iterator(unit, keyword):
            yield from _marked(unit, _guard(unit, keyword), ())
    jumps: dict[Token, list[Token]] = {}
    for token in keywords:
        if token.text == "goto" and (label := _label(unit, token)):
            jumps.setdefault(label, []).append(token)
    for label, back in jumps.items():
        if _may_meet(unit, label.through(back[-1])):
            head = [_Addition(label.next, after=" " + unit.on_amd(f"{_CALL};"))]
            yield from _marked(unit, head, (each for jump in back for each in _before_jump(unit, jump)))
    for function in unit.file.blocks.functions:
        if (calls := _own_calls(unit, function)) and _may_meet(unit, function.body.through(function.last)):
            back_in = (_Addition(call, unit.on_amd(f"{_CALL},") + " ") for call in calls if _starts_expression(call))
            yield from _marked(unit, _at_start(unit, function.body), back_in)


def _has_meeting_iterator(unit: Unit, keyword: Token) -> bool:
    """Whether it is a loop over a range, which may start its turns by taking work. Any other range is counted."""
    if keyword.text != "for" or keyword.next.text != "(" or not closing(keyword.next) or read_loop(keyword):
        return False
    defined = ((unit.of_file(path), each) for name in _ITERATING for path, each in unit.visible.definitions(name))
    meets = (ways_to(file, meeting_words(file)).among(each.body.through(each.last)) for file, each in defined)
    return any(meets) and bool(_guard(unit, keyword))


def _guard(unit: Unit, keyword: Token) -> list[_Addition]:
    """An object around the body, whose destructor makes the call. A `constexpr` function can have none."""
    function = unit.file.function_of(keyword)
    if function and "constexpr" in words(function.specifiers):
        return []
    return [_Addition(closing(keyword.next), after=" " + unit.on_amd("if (w2w::rejoining w2w_turn{}) {} else"))]


def _own_calls(unit: Unit, function: Function) -> list[Token]:
    """Those with which it may end. The compiler makes a loop of them."""
    uses = unit.file.between(function.name.text, function.body, function.last)
    openers = ((use, after_template_arguments(use)) for use in uses if use.previous.text in _BEFORE_STATEMENT)
    calls = [use for use, opener in openers if opener.text == "(" and _repeats_instance(opener)]
    is_own = calls and unit.is_translated(function.name) and unit.is_device_function(function)
    return calls if is_own and len(unit.visible.definitions(function.name.text)) == 1 else []


def _starts_expression(call: Token) -> bool:
    """As one after a cast or in a braced list does not."""
    before = call.previous
    if before.text == ")":
        return enclosing(before).previous.text in ("if", "constexpr")
    return before.text != "{" or closing(after_template_arguments(call)).next.text == ";"


def _repeats_instance(opener: Token) -> bool:
    """As `f<Size / 2>()` does not."""
    given = before_template_arguments(opener.previous).until(opener)
    return all(token.is_name or token.text in "<,>" for token in given)


def _may_be_on_device(unit: Unit, token: Token) -> bool:
    function = unit.file.function_of(token)
    return unit.in_device_code(token) is not False or bool(function and unit.may_run_on_device(function))


def _label(unit: Unit, jump: Token) -> Token | None:
    """The one that a `goto` leads back to."""
    function = unit.file.function_of(jump)
    earlier = unit.file.between(jump.next.text, function.body, jump) if function else jump.run[: jump.index]
    labels = (each for each in earlier if each.text == jump.next.text and each.next.text == ":")
    return next((each for each in labels if each.previous.text in (";", "{", "}", ":")), None)


def _may_meet(unit: Unit, tokens: list[Token], is_open: bool = False) -> bool:
    sought = meeting_words(unit)
    if ways_to(unit, sought).among(tokens):
        return True
    macro = unit.file.macro_of(tokens[0])
    if not macro:
        return any(_is_defined_elsewhere(unit, token) for token in tokens if token.is_name and token.next.text == "(")
    if not is_open and set(macro.parameters or ()).union(["__VA_ARGS__"]).isdisjoint(words(tokens)):
        return False
    users = ((user, user.file.function_of(use)) for user, use in unit.uses_of_holder(tokens[0]))
    return any(ways_to(user, sought).among(holder.body.through(holder.last)) for user, holder in users if holder)


def _is_defined_elsewhere(unit: Unit, name: Token) -> bool:
    """Whether it is a device function of another translation unit, which the linker may inline."""
    if unit.visible.users_of(SPECIFIER_MARK + name.text) or unit.visible.is_common(name.text):
        return False
    declared = (each for each in unit.visible.outside_bodies(name.text) if each.next.text == "(")
    return any(unit.marks_device_code(statement_start(each).through(each)) for each in declared)


def _head(unit: Unit, loop: WrittenLoop) -> list[_Addition]:
    """Each turn starts with the call."""
    if loop.body.text == "{" and (loop.keyword.text == "do" or words(loop.test) in _ENDLESS):
        return _at_start(unit, loop.body)
    if not loop.test:
        return [_Addition(loop.before_test, after=f" {unit.on_amd(_CALL)}")]
    if sign := _declaring_sign(loop):  # nothing can stand before a declaration
        return [_Addition(sign, after=f" ({unit.on_amd(f'{_CALL},')}"), _Addition(loop.test[-1].next, ")")]
    is_spaced = loop.before_test.end < loop.test[0].start
    return [_Addition(loop.before_test, after=" " * is_spaced + unit.on_amd(f"{_CALL},") + " " * (not is_spaced))]


def _declaring_sign(loop: WrittenLoop) -> Token | None:
    name = last_before(loop.test[0], frozenset("="))
    return name.next if name.next.text == "=" and type_before(name) else None


def _way_back(unit: Unit, loop: WrittenLoop) -> list[_Addition]:
    """The call is the last thing on the one way to the next turn."""
    if loop.keyword.text == "for":
        call = unit.on_amd(f", {_CALL}") if loop.step else unit.on_amd(_CALL)
        return [_Addition(closing(loop.keyword.next), " " * (call[0] != ",") + call)]
    opener, closer = loop.before_test, closing(loop.before_test)
    if not loop.test or opener.previous.text != "while":  # a macro ends this `do`
        return []
    if _declaring_sign(loop):  # the parser takes no declaration for the test of a `for`
        return _guard(unit, loop.keyword)
    if loop.keyword.text == "do" or _may_end_do(unit, loop):
        also = _Addition(closer, " " + unit.on_amd(f"&& {_CALL}"))
        brackets = [_Addition(opener, after="("), _Addition(closer, ")")]
        return [also] if words(loop.test) in _ENDLESS else [*brackets, also]
    step = [_Addition(loop.keyword, spelling="for"), _Addition(closer, "; " + unit.on_amd(_CALL))]
    if loop.body.text == "{" and words(loop.test) in _ENDLESS:
        return [*step, _Addition(loop.test[0], spelling=";")]
    return [*step, _Addition(opener, spelling="(;" + " " * (opener.end == loop.test[0].start))]


def _may_end_do(unit: Unit, loop: WrittenLoop) -> bool:
    """Whether a `while` may belong to a `do` that a macro hides."""
    if loop.body:
        return loop.body.text == ";"
    name = unit.holder_of(loop.keyword)
    uses = [use for _, use in unit.uses_in_view(name) if use.previous.text != "define"] if name else []
    followers = {(closing(use.next) if use.next.text == "(" else use).next.text for use in uses}
    return not followers or not followers.isdisjoint((";", ""))


def _before_jump(unit: Unit, jump: Token) -> list[_Addition]:
    end = jump.next.next
    return [_Addition(jump, f"{{ {unit.on_amd(f'{_CALL};')} "), _Addition(end, after=" }")] * (end.text == ";")


def _at_start(unit: Unit, brace: Token) -> list[_Addition]:
    """The call gets a line of its own, if the first statement has one."""
    first = brace.next
    gap = unit.source.text[brace.end : first.start]
    indent = unit.source.text[unit.source.line_start(first.start) : first.start]
    is_on_next_line = gap.lstrip(" \t")[:1] in ("\r", "\n") and not indent.strip()
    space = unit.source.newline + indent if is_on_next_line else " "
    return [_Addition(brace, after=space + unit.on_amd(f"{_CALL};"))]


def _marked(unit: Unit, head: list[_Addition], way_back: Iterable[_Addition]) -> Iterator[Change]:
    """What follows a token replaces it, since an insertion there could collide with another rule's."""
    at = head[0].token
    if not {"rejoin", "rejoining"}.isdisjoint(at.run.texts[at.index : at.index + 8]):
        return
    joined: dict[Token, _Addition] = {}
    for token, before, after, spelling in (*head, *way_back):
        old = joined.get(token, _Addition(token))
        joined[token] = _Addition(token, old.before + before, old.after + after, spelling or old.spelling)
    edits = [Edit(t.start, t.start, before, _OUTERMOST) for t, before, _, _ in joined.values() if before]
    edits += [replace(t, (new or t.text) + after) for t, _, after, new in joined.values() if new or after]
    yield Change(at, edits, _HEADER, also_includes=unit.on_amd_headers)
