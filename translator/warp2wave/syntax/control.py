"""Statements, loops and lambdas, found from tokens, so that they are known in a macro's body too."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from warp2wave.syntax.brackets import closing, depths, enclosing, last_before, split, top_level
from warp2wave.syntax.expressions import CHANGING
from warp2wave.syntax.tokens import NO_TOKEN, Token

LOOP_KEYWORDS = frozenset({"for", "while", "do"})
HEADED = frozenset({"if", "for", "while", "switch"})
_STEPS = CHANGING - {"="}
LONGEST_IDLE_LOOP = 48  # tokens
_IDLE_CALLS = HEADED | {"__nanosleep", "__threadfence", "__threadfence_block", "__threadfence_system"}


class WrittenLoop(NamedTuple):
    keyword: Token
    before_test: Token  # the bracket or semicolon after which the condition stands
    test: list[Token]
    step: list[Token]
    body: Token  # its first token, or NO_TOKEN if a macro leaves the body to its user
    last: Token


def is_idle_loop(words: Sequence[str]) -> bool:
    """Whether it only reads, pauses, and keeps what it read in one variable. That is a spin, whatever the types."""
    if len(words) > LONGEST_IDLE_LOOP or not _STEPS.isdisjoint(words) or ":" in words or words.count("=") > 1:
        return False
    called = {word for word, after in pairwise(words) if after == "(" and word.isidentifier()}
    runs_once = words[0] == "do" and words[-3] in ("0", "false") and words[-4] == "("
    if runs_once or not called <= _IDLE_CALLS:
        return False
    if "=" not in words:
        return True
    at = words.index("=")
    rest = zip(pairwise(words[at:]), depths(words[at + 1 :]), strict=True)
    value = takewhile(lambda each: each[1] >= 0 and each[0][1] != ";", rest)
    is_own = words[at - 1].isidentifier() and words[at - 2] not in ("*", ".", "->")
    return is_own and not any(word == words[at - 1] and before not in (".", "->") for (before, word), _ in value)


def body_of(keyword: Token) -> Token:
    """The first token of what an `if`, a loop or a `switch` governs."""
    if keyword.text in ("do", "else"):
        return keyword.next
    opener = keyword.next.next if keyword.next.text == "constexpr" else keyword.next
    return closing(opener).next if opener.text == "(" else NO_TOKEN


def statement_end(first: Token) -> Token:
    """The last token of the statement that starts at `first`, or NO_TOKEN."""
    waiting = []  # each `if` that may yet get an `else`, and each `do` its `while`
    while first:
        if first.text in HEADED or first.text == "do":
            waiting += [first.text] * (first.text in ("if", "do"))
            first = body_of(first)
            continue
        if first.is_name and first.next.text == ":":
            first = first.next.next
            continue
        last = _simple_end(first)
        while waiting and (waiting[-1] == "do" or last.next.text != "else"):
            if waiting.pop() == "do":
                last = _simple_end(last.next)
        if not waiting or not last:
            return last
        waiting.pop()
        first = last.next.next
    return NO_TOKEN


def _simple_end(first: Token) -> Token:
    if first.text in ("{", ";"):
        return closing(first) if first.text == "{" else first
    if first.text == "W2W_ON_AMD" and closing(first.next).previous.text == ";":  # what a portable source has gained
        return closing(first.next)
    if first.text.isupper() and first.next.text == "(" and closing(first.next).next.text == "{":  # a macro for a head
        return closing(closing(first.next).next)
    last = last_before(first, frozenset(";"))
    return last.next if last.next.text == ";" else last


def statements_in(brace: Token) -> Iterator[list[Token]]:
    first, closer = brace.next, closing(brace)
    while first and first.index < closer.index and (last := statement_end(first)):
        yield first.through(last)
        first = last.next


def read_loop(keyword: Token) -> WrittenLoop | None:
    """None for the `while` that ends a `do`, and for a range."""
    body = body_of(keyword)
    last = statement_end(body)
    opener = last.next.next if keyword.text == "do" else keyword.next
    if opener.text != "(" or not (closer := closing(opener)) or _ends_do(keyword):
        return None
    if keyword.text != "for":
        return WrittenLoop(
            keyword, opener, opener.until(closer), [], body, closer if keyword.text == "do" else last or closer
        )
    if len(parts := split(opener.until(closer), ";")) != 3:
        return None
    return WrittenLoop(keyword, opener.run[opener.index + len(parts[0]) + 1], parts[1], parts[2], body, last or closer)


def _ends_do(keyword: Token) -> bool:
    if keyword.text != "while" or body_of(keyword).text not in (";", ""):
        return False
    token = keyword.previous
    while token and token.text not in ("do", "{"):
        token = (enclosing(token) if token.text in ")]}" else token).previous
    return token.text == "do" and statement_end(token.next) is keyword.previous


def is_counted(loop: WrittenLoop) -> bool:
    """Whether every turn ends by stepping a variable, and the next starts with a test of it that may fail."""
    step, test = loop.step, split([token.text for token in loop.test], "&&")[0]
    body = loop.body.through(loop.last) if loop.body else []
    if not step and loop.body.text == "{" and all(token.text != "continue" for token in body):
        step = next(reversed([*statements_in(loop.body)]), [])
        body = loop.body.until(step[0]) if step else []
    if not step or step[0].text in HEADED or any(token.text == "||" for token in loop.test):
        return False
    changed = {token.previous.text for token in body if token.previous.is_name and token.text in CHANGING}
    for words in ([token.text for token in part] for part in split(step) if part[1:]):
        is_step = not _STEPS.isdisjoint(words[:2]) or (words[1] == "=" and words[2:3] == words[:1])
        is_endless = not {"++", "+="}.isdisjoint(words) and test[1:] in ([], [">=", "0"], [">", "0"], ["!=", "0"])
        if is_step and not is_endless and words[words[0] in _STEPS] in test and changed.isdisjoint(words):
            return True
    return False


def lambda_body(bracket: Token) -> Token:
    """The opening brace, if `bracket` starts a lambda's captures."""
    before = bracket.previous
    if bracket.text != "[" or before.text in (")", "]", "[") or (before.is_name and before.text != "return"):
        return NO_TOKEN
    ends = (token for token in top_level(closing(bracket).next) if token.text in "{;,=)]}")
    return brace if bracket.next.text != "[" and (brace := next(ends, NO_TOKEN)).text == "{" else NO_TOKEN
