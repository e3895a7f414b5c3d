"""An `asm` statement holds PTX, which only NVIDIA's compiler can assemble.

It becomes C++ on the helpers in `warp2wave/ptx`, with the original kept as a comment. A macro that assembles PTX is
lowered for each text that the project gives it. An instruction with no lowering is an error that names it. Assembly
for the host's processor is left alone.
"""

import re
from bisect import bisect_left
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse
from operator import attrgetter

from warp2wave.core.edits import Composite, Copy, Part
from warp2wave.core.outcomes import Change, Problem, error, note, warning
from warp2wave.engine.unit import Unit
from warp2wave.passes.copy_queues import queue_of
from warp2wave.passes.products import help_if_slow
from warp2wave.ptx.both_vendors import for_both, is_kept_for_nvidia
from warp2wave.ptx.recognition import is_ptx
from warp2wave.ptx.rewriting import Line, Replacement, Surroundings, declared_registers, replacement
from warp2wave.ptx.statements import brackets, read_statement, sections, string_value
from warp2wave.ptx.syntax import Instruction, Item, PtxError, parse
from warp2wave.ptx.texts import find_texts, first_definition
from warp2wave.support.headers import with_dependencies
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import enclosing
from warp2wave.syntax.directives import Directive
from warp2wave.syntax.marks import ASM_KEYWORDS
from warp2wave.syntax.tokens import Kind, Token

_WARP_HEADERS = ("warps.h", "mma.h", "mma_sparse.h", "matrix_moves.h")
TRIGGERS = ASM_KEYWORDS


def check(unit: Unit) -> Iterator[Change | Problem]:
    for keyword in filterfalse(unit.is_left_out_of_library, unit.file.occurrences(ASM_KEYWORDS)):
        opener, closer = brackets(keyword)
        if not closer or unit.file.side(keyword) is Side.NVIDIA or is_kept_for_nvidia(unit.file, keyword):
            continue
        tokens = opener.until(closer)
        first, last = (bisect_left(unit.file.directives, t.start, key=attrgetter("start")) for t in (keyword, closer))
        directives = unit.file.directives[first:last]
        results: list[Replacement] = []
        try:
            lines = _lines(unit, keyword, tokens, directives, results)
        except PtxError as problem:
            if is_ptx(unit, keyword, tokens, []):
                yield error(keyword, *problem.described(unit.tables.arch))
            continue
        yield from (error(keyword, *each.described(unit.tables.arch)) for result in results for each in result.errors)
        if results and all(result.lines for result in results):
            yield Change(keyword, composite=_composite(unit, keyword, closer, lines))
            yield from (Change(keyword, include=name) for name in _fewest(set().union(*(r.headers for r in results))))
            yield from _remarks(unit, keyword, results)


def _lines(
    unit: Unit, keyword: Token, tokens: list[Token], directives: list[Directive], results: list[Replacement]
) -> list[Line]:
    """A statement with `#if` in it is lowered once for each arm."""
    if not directives:
        statement = read_statement(tokens, lambda name: first_definition(unit, name))
        texts = find_texts(unit, keyword, statement)
        if not texts or not is_ptx(unit, keyword, tokens, [each.ptx for each in texts]):
            return []
        results.append(replacement(texts, statement.arguments, _surroundings(unit, keyword)))
        return results[-1].lines
    chain, lines = _first_chain(directives), list[Line]()
    for at, directive in enumerate(chain[:-1] if chain[-2].keyword == "else" else chain):
        end = chain[at + 1].start if at + 1 < len(chain) else directive.start

        def is_kept(offset: int, start: int = directive.end, end: int = end) -> bool:
            return not chain[0].start <= offset < chain[-1].end or start <= offset < end

        own = [each for each in tokens if is_kept(each.start)], [each for each in directives if is_kept(each.start)]
        lines += [["#else"] if directive is chain[-1] else [Copy(directive.start, directive.end)]]
        lines += _lines(unit, keyword, *own, results)
    return [*lines, ["#endif"], []]


def _first_chain(directives: list[Directive]) -> list[Directive]:
    chain, depth = [], 0
    for directive in directives if directives[0].keyword.startswith("if") else ():
        depth += directive.keyword.startswith("if")
        if depth == 1 and re.match("if|el|endif", directive.keyword):
            chain.append(directive)
        depth -= directive.keyword == "endif"
        if depth == 0:
            return chain
    raise PtxError("a directive reaches into the statement from outside", "put a whole statement in each arm")


def _surroundings(unit: Unit, keyword: Token) -> Surroundings:
    macro = unit.file.macro_of(keyword)
    # No statement needs reading in a file that declares no register.
    shared = unit.remember(__name__, lambda: _shared_registers(unit) if ".reg" in unit.source.text else {})
    declaring, last_uses = shared.get(_holder(unit, keyword), ([], {}))
    earlier = (
        names for other, names in declaring if other.start < keyword.start and _encloses(enclosing(other), keyword)
    )
    wanted = frozenset(name for name, offset in last_uses.items() if offset > keyword.start)
    parameters = (macro.parameters or ()) if macro else ()
    return Surroundings(parameters, dict(ChainMap(*reversed([*earlier]))), wanted, queue_of(unit, keyword))


def _holder(unit: Unit, keyword: Token) -> object:
    return unit.file.macro_of(keyword) or unit.file.function_at(keyword.start)


def _shared_registers(unit: Unit) -> dict[object, tuple[list[tuple[Token, dict[str, str]]], dict[str, int]]]:
    """For each function or macro: who declares a register that another statement uses, and where each is last used."""
    found: dict[object, tuple[list[tuple[Token, dict[str, str]]], dict[str, int]]] = {}
    for keyword in unit.file.occurrences(ASM_KEYWORDS):
        opener, closer = brackets(keyword)
        template = sections(opener.until(closer))[0] if closer else []
        with suppress(PtxError):
            items = parse("".join(string_value(token.text) for token in template if token.kind is Kind.STRING))
            declaring, last_uses = found.setdefault(_holder(unit, keyword), ([], {}))
            declaring.append((keyword, declared_registers(items)))
            last_uses |= dict.fromkeys(
                (name for name in _names(items) - declaring[-1][1].keys() if not name[:1].isdigit()), keyword.start
            )
    return {
        holder: ([each for each in declaring if each[1].keys() & uses.keys()], uses)
        for holder, (declaring, uses) in found.items()
    }


def _encloses(opener: Token, token: Token) -> bool:
    while token and token is not opener:
        token = enclosing(token)
    return token is opener


def _names(items: Sequence[Item]) -> set[str]:
    instructions = [item for item in items if isinstance(item, Instruction)]
    terms = [each.guard for each in instructions] + [t for each in instructions for o in each.operands for t in o.terms]
    return {token.partition(".")[0] for term in terms for token in term}


def _composite(unit: Unit, keyword: Token, closer: Token, lines: list[Line]) -> Composite:
    source = unit.source
    leading = source.text[source.line_start(keyword.start) : keyword.start]
    indent = leading[: len(leading) - len(leading.lstrip())] + "    " * bool(leading.strip())
    line_end = ("" if keyword.run is unit.file.code else " \\") + source.newline + indent
    original = source.text[keyword.start : closer.end].replace("*/", "* /").replace("/*", "/ *")
    if _is_in_macro_argument(unit, keyword):  # where a comma between a template's brackets would end it
        lines = [["({"], *lines[:-1], [*lines[-1], ";"], ["})"]]
    if unit.is_portable:
        is_in_macro = keyword.run is not unit.file.code or _is_in_macro_argument(unit, keyword)
        return for_both(unit.file, keyword, closer, lines, is_in_macro)
    parts: list[Part] = [f"/* {original} */"]
    for line in lines:
        parts += [line_end, *line]
    return Composite(keyword.start, closer.end, tuple(parts))


def _is_in_macro_argument(unit: Unit, token: Token) -> bool:
    while token := enclosing(token):
        if token.text == "(":
            return token.previous.text in unit.index.macros
    return False


def _fewest(headers: set[str]) -> list[str]:
    return sorted(headers - {other for name in headers for other in with_dependencies([name]) - {name}})


def _remarks(unit: Unit, keyword: Token, results: list[Replacement]) -> Iterator[Problem]:
    lowered = [each for result in results for each in result.lowered]
    is_warp_wide = any(name.endswith(_WARP_HEADERS) for each in lowered for name in each.headers) or any(
        re.search("lane|warp", name, re.IGNORECASE) for each in lowered for name in each.special_registers
    )
    if is_warp_wide and not unit.is_cuda:
        message = "this PTX keeps 32-lane warps, and the HIP code around it has the hardware's width"
        yield warning(keyword, message, "check that the two agree, or port the statement by hand")
    products = [each.name for one in lowered for each in one.instructions if each.name.startswith("mma.")]
    for name in products:
        if advice := help_if_slow(unit.tables.arch, set(name.split("."))):
            message = f"`{name}` is computed with shuffles and not with matrix instructions, which is right but slow"
            yield note(keyword, message, advice)
            return
    if any(name.startswith("mma.sp") for name in products):
        message = "this sparse product gets its zeros back and is computed as two dense ones, so sparsity saves nothing"
        yield note(
            keyword, message, "where speed matters, port it to the `smfmac` or `swmmac` builtins, or to hipSPARSELt"
        )
