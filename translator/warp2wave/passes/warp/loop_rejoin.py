"""A loop that holds a barrier or a collective starts each turn with all of its threads.

Where a turn ends with a test such as `threadIdx.x == 0` and the next begins with the same, clang sends the other
threads straight past the second. They then have a loop of their own, in which they wait for ever for their leader. So
the loop starts with `w2w::rejoin()`, which is no instruction, and which the compiler may neither copy nor skip.

A loop that steps a counter and then tests it is left alone, as no path knows the result of that test.
"""

from collections.abc import Iterator

from warp2wave.core.edits import replace
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.meetings import meeting_words
from warp2wave.meaning.ways import ways_to
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import after_template_arguments, before_template_arguments, last_before, statement_start
from warp2wave.syntax.control import WrittenLoop, is_counted, read_loop
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import SPECIFIER_MARK
from warp2wave.syntax.variables import type_before

TRIGGERS = ("while", "for", "goto", "__device__")
_BEFORE_STATEMENT = frozenset({*";{})", "else", "return"})
_CALL, _HEADER = "w2w::rejoin()", "warp2wave/rejoin.h"


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda:
        return
    keywords = [token for token in unit.tokens("while", "for", "do", "goto") if _may_be_on_device(unit, token)]
    for loop in filter(None, (read_loop(token) for token in keywords if token.text != "goto")):
        is_repeated = words(loop.test) not in (["0"], ["false"]) and not is_counted(loop)
        if is_repeated and _may_meet(unit, loop.keyword.through(loop.last), is_open=not loop.body):
            yield from _marked(unit, _head(unit, loop))
    for label, jump in {_label(unit, token): token for token in keywords if token.text == "goto"}.items():
        if label and _may_meet(unit, label.through(jump)):
            yield from _marked(unit, {label.next: " " + unit.on_amd(f"{_CALL};")})
    for function in unit.file.blocks.functions:
        if _ends_by_calling_itself(unit, function) and _may_meet(unit, function.body.through(function.last)):
            yield from _marked(unit, _at_start(unit, function.body))


def _ends_by_calling_itself(unit: Unit, function: Function) -> bool:
    """The compiler makes a loop of that."""
    uses = unit.file.between(function.name.text, function.body, function.last)
    openers = (after_template_arguments(use) for use in uses if use.previous.text in _BEFORE_STATEMENT)
    is_own = any(each.text == "(" and _repeats_instance(each) for each in openers)
    is_own = is_own and unit.is_translated(function.name)
    return is_own and unit.is_device_function(function) and len(unit.visible.definitions(function.name.text)) == 1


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


def _head(unit: Unit, loop: WrittenLoop) -> dict[Token, str]:
    """What to put after which tokens, so that each turn starts with the call."""
    is_tested_first = loop.keyword.text != "do" and words(loop.test) not in ([], ["true"], ["1"])
    if loop.body.text == "{" and not is_tested_first:
        return _at_start(unit, loop.body)
    if not loop.test:
        return {loop.before_test: f" {unit.on_amd(_CALL)}"}
    name = last_before(loop.test[0], frozenset("="))
    if name.next.text == "=" and type_before(name):  # nothing can stand before a declaration
        return {name.next: f" ({unit.on_amd(f'{_CALL},')}", loop.test[-1].next: ")"}
    is_spaced = loop.before_test.end < loop.test[0].start
    return {loop.before_test: " " * is_spaced + unit.on_amd(f"{_CALL},") + " " * (not is_spaced)}


def _at_start(unit: Unit, brace: Token) -> dict[Token, str]:
    """The call gets a line of its own, if the first statement has one."""
    first = brace.next
    gap = unit.source.text[brace.end : first.start]
    indent = unit.source.text[unit.source.line_start(first.start) : first.start]
    is_on_next_line = gap.lstrip(" \t")[:1] in ("\r", "\n") and not indent.strip()
    return {brace: (unit.source.newline + indent if is_on_next_line else " ") + unit.on_amd(f"{_CALL};")}


def _marked(unit: Unit, additions: dict[Token, str]) -> Iterator[Change]:
    """Whole tokens are replaced, since an insertion could collide with another rule's."""
    at = next(iter(additions))
    if "rejoin" not in at.run.texts[at.index : at.index + 7]:
        edits = [replace(t, code + t.text if code == ")" else t.text + code) for t, code in additions.items()]
        yield Change(at, edits, _HEADER, also_includes=[PORTABLE] * unit.is_portable)
