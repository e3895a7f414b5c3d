"""Which functions and macros of a file use each word."""

from collections import defaultdict

from warp2wave.syntax.brackets import arguments
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token, is_name

CLASS_MARK = "::"  # ends a user that is a class
_NO_CLASSES = BUILTIN_TYPES | {"const", "volatile"}


def spelling(token: Token) -> str:
    """The start of a launch counts as one word."""
    return "<<<" if token.text == "<<" and token.next.text == "<" else token.text


def find_users(file: LexedFile) -> dict[str, list[str]]:
    """No call spells an operator or a destructor, so the classes that it works on count as users too."""
    users, texts = defaultdict[str, list[str]](list), file.code.texts
    launching = {
        file.macro_of(at) or file.function_at(at.start) for at in (launch.opener[0] for launch in file.launches)
    }
    for function in file.blocks.functions:
        names = [function.title, *(name + CLASS_MARK for name in _operand_classes(function))]
        for word in filter(is_name, {*texts[function.parameters.index : function.last.index]}):
            users[word] += names
        users["<<<"] += names * (function in launching)
    for macro in file.macros.values():
        for word in filter(is_name, {*macro.body}):
            users[word].append(macro.name)
        users["<<<"] += [macro.name] * (macro in launching)
    return dict(users)


def _operand_classes(function: Function) -> list[str]:
    if function.name.text == "operator" and function.owner is None:
        types = (
            part[0].next if part[0].text == "const" else part[0]
            for part in arguments(function.parameters) or ()
            if part
        )
        return [token.text for token in types if token.text not in _NO_CLASSES]
    return [function.owner or ""] if function.name.text in ("operator", function.owner) else []


def find_outer_names(file: LexedFile) -> frozenset[str]:
    starts = [0, *(function.last.index for function in file.blocks.functions)]
    ends = [*(function.body.index for function in file.blocks.functions), len(file.code)]
    return frozenset().union(*map(file.code.texts.__getitem__, map(slice, starts, ends)))
