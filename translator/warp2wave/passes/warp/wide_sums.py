"""A loop adds tensor-core products to its sums, so these stay in MFMA's own form from one turn to the next.

MFMA gives a lane its sums beside others that nobody reads. Without `W2W_WIDE_SUMS`, each turn picks them out and puts
them back. The two macros change no value.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, wrap
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.passes.adapting import FIRST_RANK
from warp2wave.passes.interleaving import TRIGGERS_IN_VIEW as TRIGGERS_IN_VIEW
from warp2wave.passes.interleaving import choices
from warp2wave.passes.interleaving import context as context
from warp2wave.passes.wrapping import is_one_statement
from warp2wave.syntax.brackets import after_subscripts, closing, enclosing
from warp2wave.syntax.control import WrittenLoop, body_of, read_loop, statement_end
from warp2wave.syntax.expressions import initialiser, words
from warp2wave.syntax.functions import captures_around
from warp2wave.syntax.tokens import Token, end_of_trivia

_HEADER, _SUMS, _TURN = "warp2wave/mma/wide_sums.h", "W2W_WIDE_SUMS", "W2W_WIDE_TURN"


def check(unit: Unit) -> Iterator[Change]:
    yield from (Change(use, include=_HEADER) for use in unit.tokens(_SUMS))
    loops = {
        keyword: sums
        for each in choices(unit).values()
        if not each.obstacle
        for keyword, sums in each.proof.sums.items()
    }
    for keyword, declarators in loops.items():
        loop = read_loop(keyword) if keyword.run is unit.file.code and keyword.text in ("for", "while") else None
        sums = [each.text for each in declarators if unit.variables.declarator(each) is each]
        if loop and sums and _can_wrap(unit, loop, sums) and not _is_unrolled(unit, loop, sums):
            yield _wrapped(unit, loop, sums)


def _can_wrap(unit: Unit, loop: WrittenLoop, sums: list[str]) -> bool:
    keyword, function = loop.keyword, unit.file.function_of(loop.keyword)
    head = keyword.until(loop.body)
    return (
        bool(function and all(each == "&" for each in captures_around(keyword, function)))
        and keyword.previous.text in (";", "{", "}", ")")
        and not (
            keyword.previous.text == ")" and enclosing(keyword.previous).previous.text not in ("if", "for", "while")
        )
        and unit.file.arm(keyword.previous) is unit.file.arm(keyword) is unit.file.arm(loop.last)
        and _ends_as_written(unit, loop.body)
        and unit.words_of(head).isdisjoint(sums)
        and not any(each.next.text == "(" and unit.variables.declarator(each) for each in head)
    )


def _ends_as_written(unit: Unit, first: Token) -> bool:
    """A macro may end a statement that has no braces sooner or later than it seems."""
    while first.text in ("for", "while"):
        first = body_of(first)
    return first.text == "{" or is_one_statement(unit, first.through(statement_end(first)))


def _is_unrolled(unit: Unit, loop: WrittenLoop, sums: list[str]) -> bool:
    """Such a loop has no turns to keep anything between, and larger code might stop the compiler from unrolling it."""
    counters = {each.text for each in loop.step if each.is_name} or set(words(loop.test[:1]))
    if any(_may_vary(unit, each) and each.text not in counters for each in loop.test) or len(loop.test) < 3:
        return False
    pragma = unit.source.text[loop.keyword.previous.end : loop.keyword.start].split()
    uses = (use for name in sums for use in unit.file.between(name, loop.body, loop.last))
    return pragma[-1:] == ["unroll"] or any(
        not counters.isdisjoint(words(use.until(after_subscripts(use)))) for use in uses
    )


def _may_vary(unit: Unit, name: Token) -> bool:
    earlier = (each for each in initialiser(unit.variables.declarator(name)) if each.text != name.text)
    return unit.variables.is_run_time(name) or any(
        each.text.endswith(("Idx", "Dim")) or _may_vary(unit, each) for each in earlier
    )


def _put_after(unit: Unit, token: Token, keyword: Token, code: str, rank: int) -> Edit:
    """On a line of its own, if the token ends one, and as far in as the loop."""
    source = unit.source
    line = source.next_line(end_of_trivia(source, token.end))
    if not token.end < line <= token.next.start:
        return Edit(token.end, token.end, f" {code}", rank)
    indent = " " * (keyword.start - source.line_start(keyword.start))
    return Edit(line, line, f"{indent}{code}{source.newline}", rank)


def _wrapped(unit: Unit, loop: WrittenLoop, sums: list[str]) -> Change:
    keyword, before, turn = loop.keyword, loop.keyword.previous, unit.on_amd(f"{_TURN}();")
    opening = "{ " + unit.on_amd(f"{_SUMS}({', '.join(sums)});")
    first, closer = wrap(keyword, loop.last, f"{opening} ", " }")
    if "#" in unit.source.text[before.end : keyword.start]:  # a pragma must stay next to its loop
        first = _put_after(unit, before, keyword, opening, first.rank)
    if loop.body.text == "{":
        closer = _put_after(unit, loop.last, keyword, "}", closer.rank)
        turns = [Edit(loop.body.end, loop.body.end, f" {turn}", FIRST_RANK)]
    else:
        head = closing(keyword.next)
        turns = [Edit(head.end, head.end, f" {{ {turn}", FIRST_RANK), *wrap(head, loop.last, "", " }")]
    return Change(keyword, [first, closer, *turns], _HEADER, also_includes=unit.on_amd_headers)
