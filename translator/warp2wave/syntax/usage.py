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
    starts = [0, *(function.last.index for function in file.blocks.functions)]
    ends = [*(function.body.index for function in file.blocks.functions), len(file.code)]
    return frozenset().union(*map(file.code.texts.__getitem__, map(slice, starts, ends)))
