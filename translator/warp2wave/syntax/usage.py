"""Which functions and macros of a file use each word."""

from collections import defaultdict

from warp2wave.syntax.brackets import arguments
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.functions import Function
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

CLASS_MARK = "::"  # ends a user that is a class
_NO_CLASSES = BUILTIN_TYPES | {"const", "volatile"}


def spelling(token: Token) -> str:
    """The start of a launch counts as one word."""
    return "<<<" if token.text == "<<" and token.next.text == "<" else token.text


def find_users(file: LexedFile) -> dict[str, list[str]]:
    """No call spells an operator or a destructor, so the classes that it works on count as users too."""
    users, texts = defaultdict[str, list[str]](list), file.code.texts
    words: dict[Function | Macro, set[str]] = {macro: {*macro.body} for macro in file.macros.values()}
    words |= {function: {*texts[function.parameters.index : function.last.index]} for function in file.blocks.functions}
    for mark, tokens in file.marks.items():
        for holder in filter(None, (file.macro_of(token) or file.function_at(token.start) for token in tokens)):
            words[holder].add(mark)
    wanted = file.names.keys() | file.marks.keys()
    for holder, spelled in words.items():
        names = (
            [holder.name]
            if isinstance(holder, Macro)
            else [holder.title, *(name + CLASS_MARK for name in _operand_classes(holder))]
        )
        for word in filter(wanted.__contains__, spelled):
            users[word] += names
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
