"""Which functions and macros of a file use each word."""

from collections import defaultdict

from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token


def spelling(token: Token) -> str:
    """The start of a launch counts as one word."""
    return "<<<" if token.text == "<<" and token.next.text == "<" else token.text


def find_users(file: LexedFile) -> dict[str, list[str]]:
    users = defaultdict(list)
    for function in file.blocks.functions:
        for word in {
            spelling(each) for each in function.body.until(function.last) if each.is_name or each.text in "<<?"
        }:
            users[word].append(function.name.text)
    for directive, macro in file.macros.items():
        for word in {spelling(each) for each in directive.operands[1:] if each.is_name or each.text in "<<?"}:
            users[word].append(macro.name)
    return dict(users)


def find_outer_names(file: LexedFile) -> frozenset[str]:
    starts = [0, *(each.last.index for each in file.blocks.functions)]
    ends = [*(each.body.index for each in file.blocks.functions), len(file.code)]
    return frozenset(token.text for start, end in zip(starts, ends, strict=True) for token in file.code[start:end])
