"""Tests on tokens that tell whether a walk can find anything. They err towards yes."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from warp2wave.meaning.model import Model
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import closing, enclosing, last_before, statement_start
from warp2wave.syntax.control import LOOP_KEYWORDS
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import type_before

_BRANCHES = frozenset({"if", "else", "switch", "?", "&&", "||"})
_COUNTED = re.compile(r"for \([^;]*; \w+ [<>]=? [^;&|]*; \S")
_JUMP_IN_PTX = re.compile(r'".*(?:\b|\\[nt])bra\b')


def may_branch_to(model: Model, kernel: Function, words: frozenset[str]) -> bool:
    """Whether threads may part on their way to one of the words."""

    def parts(counts: Counter[str], heads: list[Token]) -> bool:
        # With returns alone, or one jump, each place has a subset of another's threads.
        jumps = counts["break"] + counts["continue"]
        return bool(jumps and jumps + counts["return"] > 1) or any(head.next.text != "constexpr" for head in heads)

    return _any_on_the_way(model, kernel, words, _BRANCHES, parts)


def may_repeat(model: Model, kernel: Function, words: frozenset[str]) -> bool:
    """Whether one of the words may stand in a loop that does not merely count."""

    def repeats(counts: Counter[str], heads: list[Token]) -> bool:
        headers = (" ".join(token.text for token in head.through(closing(head.next))) for head in heads)
        return bool(heads) and bool(counts["break"] or counts["return"] or not all(map(_COUNTED.match, headers)))

    return _any_on_the_way(model, kernel, words, LOOP_KEYWORDS, repeats)


def _any_on_the_way(
    model: Model,
    kernel: Function,
    words: frozenset[str],
    keywords: frozenset[str],
    test: Callable[[Counter[str], list[Token]], bool],
) -> bool:
    """`test` is given a function's words, and the keywords that govern its ways to the words."""
    leads, governing = model.near_reach.leading_to(words), model.project.standing_for(keywords, in_blocks=True)
    seen, pending = set[str](), [Definition(model.path, kernel)]
    while pending:
        path, function = pending.pop()
        file = model.project.read(path)
        counts = Counter(function.body.run.texts[function.parameters.index : function.last.index])
        names = set(leads.names.intersection(counts))
        sought = _places(file, function, names | words)
        heads = list(_governing(sought, function, governing))
        has_jump = counts["goto"] or any(map(_JUMP_IN_PTX.match, counts))
        is_hidden = has_jump or function.name.text in counts or not leads.classes.keys().isdisjoint(names)
        if is_hidden or any(head.text not in keywords for head in heads) or test(counts, heads):
            return True
        while names := names - seen:
            seen |= names
            pending += (
                each
                for name in names
                for each in model.visible.definitions(name)
                if model.near_reach.leads_there(each, words)
            )
            names = {
                word for name in names for macro in model.visible.macros(name) for word in macro.body
            } & leads.names
    return False


def _places(file: LexedFile, function: Function, words: set[str]) -> list[Token]:
    """Where the function spells one of the words, or what a `volatile` declares, or an `#if` after a bare head."""
    first, last, code = function.parameters, function.last, file.code
    places = [token for word in words.intersection(file.marks) for token in file.between(word, first, last)]
    declared = {last_before(token, frozenset(",;=[")).text for token in places if token.text == "volatile"}
    places += (
        token
        for name in declared.union(words.intersection(code.texts[first.index : last.index]))
        for token in file.between(name, first, last)
    )
    forks = code.forks[bisect_left(code.forks, (first.index + 1, "")) : bisect_left(code.forks, (last.index, ""))]
    return places + [code[at - 1] for at, _ in forks if code.texts[at - 1] in (")", "else")]


def _governing(tokens: list[Token], function: Function, keywords: frozenset[str]) -> Iterator[Token]:
    """The keywords before each token in its statement, and in the heads of those around it. `]` stands for a lambda."""
    seen = set[Token]()
    for token in tokens:
        while token.index > function.body.index and token not in seen:
            seen.add(token)
            if token.text in keywords or (token.text == "]" and token.next.text in ("(", "{", "<", "__device__")):
                yield token
            token = enclosing(token) if token.text in (";", "}", ")", "]") else token.previous


def statements_fed_by(model: Model, sources: Iterable[Token]) -> Iterator[list[Token]]:
    """Each of the host's statements that holds a source, or a name that such a statement sets, going by names alone."""
    file = model.file
    pending, seen, names = list(sources), set[Token](), set[object]()
    while pending:
        token = pending.pop()
        if (holder := file.function_of(token)) and not model.is_host_function(holder):
            continue
        directive = file.directive_of(token)
        first = directive.subject if directive else _start_of_statement(token)
        if first in seen:
            continue
        seen.add(first)
        statement = macro_body(directive) if directive in file.macros and directive else _statement(first)
        yield statement
        fed = {first.text} if directive else {each.text for each in statement if _is_set(each)}
        if statement[1:] and statement[1].text == "<":  # the test of a loop, which bounds its counter
            fed.add(first.text)
        function = None if directive else file.function_at(first.start)
        if function and first.text == "return":
            pending += (use for use in file.names.get(function.name.text, ()) if use is not function.name)
        for name in fed:
            uses = file.between(name, function.first, function.last) if function else []
            is_local = bool(uses) and (uses[0].previous.is_name or uses[0].previous.text in ("*", "&", ",", ">"))
            if (key := (name, is_local and function)) not in names:
                names.add(key)
                pending += uses if is_local else file.names.get(name, ())


def _start_of_statement(token: Token) -> Token:
    first = statement_start(token)
    while first.previous.text in ("{", "}") and _is_of_initialiser(first.previous):
        first = statement_start(first.previous)
    return first


def _statement(first: Token) -> list[Token]:
    ends = (each for each in first.following() if each.text in (";", "{", "}") and not _is_of_initialiser(each))
    return first.run[first.index : next(ends, first).index]


def _is_of_initialiser(brace: Token) -> bool:
    """Whether it is one of the braces in `size_t{1}` or `Size size{1}`."""
    opener = enclosing(brace) if brace.text == "}" else brace
    is_named = opener.text == "{" and opener.previous.is_name and opener.previous.text not in ("else", "do", "const")
    return is_named and closing(opener).previous.text not in ";}"


def _is_set(token: Token) -> bool:
    is_assigned = token.next.text == "=" and token.previous.text != "."
    is_constructed = token.next.text in "({" and (type_before(token) is not None or token.previous.text in (",", ":"))
    has_member_set = token.next.text == "." and token.next.next.next.text == "="
    is_filled = token.previous.text == "&" and token.previous.previous.text == "("
    return token.is_name and (is_assigned or is_constructed or has_member_set or is_filled)
