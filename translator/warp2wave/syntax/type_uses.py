"""How a file builds, combines and initialises types, as far as tokens tell. It errs towards listing too much."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from warp2wave.syntax.brackets import arguments, closing, enclosing, inside_of, statement_start
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.expressions import tokens_until
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import NO_TOKEN, Token, is_name

ANY_TYPE = "*"  # a template's or a macro's parameter, or a type that is not written at that place
WHOLE = 1_000  # stands for the number of values in an initialiser that leaves nothing out
_BEFORE_BLOCK = frozenset({"else", "do", "try", "const", ";", "{", "}", ":"})
_BEFORE_EXPRESSION = frozenset({"return", "else", "do"})
_NOT_ARITHMETIC = frozenset({"=", "<<", ">>", "<", ">"})


class TypeUse(NamedTuple):
    """An initialiser in braces, or the type of an operator's parameter."""

    words: frozenset[str]  # those that the type is written with
    named_at: tuple[int, str]  # the offset and the text of a name that has the type
    given: int | None = None  # how many values the braces give it
    given_to_elements: int = WHOLE
    is_array: bool = False


@dataclass
class TypeUses:
    definitions: dict[str, set[str]] = field(default_factory=dict)  # of aliases and structs, with their names
    elaborated: set[str] = field(default_factory=set)  # names written after `struct`, and not defined there
    uses: list[TypeUse] = field(default_factory=list)
    bindings: set[int] = field(default_factory=set)  # how many names each structured binding has


def find_type_uses(file: LexedFile) -> TypeUses:
    return _Reader(file).read()


class _Reader:
    def __init__(self, file: LexedFile) -> None:
        self._file, self._uses = file, TypeUses()
        self._inner_braces: set[Token] = set()
        keywords = file.occurrences(("typename", "class"))
        self._parameters = {keyword.next.text for keyword in keywords if keyword.previous.text in ("<", ",")}

    def read(self) -> TypeUses:
        file, uses = self._file, self._uses
        for keyword in file.occurrences(("struct", "class", "union", "typedef", "using")):
            self._read_definition(keyword)
        for keyword in file.names.get("operator", ()):
            uses.uses.extend(self._operands(keyword))
        for keyword in file.names.get("auto", ()):
            opener = next((token for token in keyword.following() if token.text not in ("const", "&", "&&")), keyword)
            if opener.text == "[":
                uses.bindings.add(len(arguments(opener) or ()))
        for token in file.spellings.get("{", ()):
            if token.previous.text not in _BEFORE_BLOCK and token not in self._inner_braces:
                uses.uses.extend(self._initialisers(token))
        return uses

    def _type_name(self, token: Token) -> str:
        macro = self._file.macro_of(token)
        is_parameter = token.text in self._parameters or (macro and token.text in (macro.parameters or ()))
        return ANY_TYPE if is_parameter else token.text

    def _read_definition(self, keyword: Token) -> None:
        if keyword.text == "struct" and keyword.next.next.text != "{":
            self._uses.elaborated.add(keyword.next.text)
        if keyword.previous.text in ("<", ",", "typedef"):
            return
        tokens = tokens_until(keyword, frozenset(";" if keyword.text in ("typedef", "using") else ";("))
        if len(tokens) > 2:
            name = tokens[-1] if keyword.text == "typedef" else tokens[1]
            words = keyword.run.texts[keyword.index : tokens[-1].index + 1]
            self._uses.definitions.setdefault(name.text, set()).update(filter(is_name, set(words)))

    def _operands(self, keyword: Token) -> Iterator[TypeUse]:
        symbol, opener = keyword.next, keyword.next.next
        is_conversion = symbol.is_name and keyword.run is self._file.code  # in a macro, the symbol can be a parameter
        if opener.text != "(" or symbol.text in _NOT_ARITHMETIC or is_conversion:
            return
        function = self._file.function_at(keyword.start)
        is_free = function is None or function.is_global or len(arguments(opener) or ()) == 2
        for token in inside_of(opener):
            if token.is_name and token.previous.text != "<" and token.next.text != ">":  # `T`, and not `Pair<T>`
                word = self._type_name(token) if is_free else token.text
                yield TypeUse(frozenset({word}), (token.start, token.text))

    def _initialisers(self, brace: Token) -> Iterator[TypeUse]:
        if closing(brace).previous.text == ";" or (
            closing(brace).previous.text == "}" and ";" in brace.run.texts[brace.index : closing(brace).index]
        ):
            return  # a block, or the body of a class or a namespace
        directive = self._file.directive_of(brace)
        is_whole_macro = directive is not None and macro_body(directive)[:1] == [brace]
        if brace.previous.text == ")" and not is_whole_macro and not _closes_cast(brace.previous):
            return
        values = _values(brace)
        if not values or _is_helpers_operand(brace) or any(token.text == ";" for value in values for token in value):
            return
        inner = self._smallest_inner_list(values)
        size = min(inner, 0 if values[0][0].text == "." else len(values))
        # Without inner braces or a call, the values of an array may be spread over its elements' members.
        element_size = inner if all(value[-1].text in (")", "}") for value in values) else 0
        head, is_shown = ([], False) if is_whole_macro else _written_type(brace)
        is_array = bool(head) and head[-1].text == "]"
        named = head[-1 - is_array] if head[is_array:] else brace
        words = frozenset(self._type_name(token) for token in head if token.is_name or token.text == "<")
        yield TypeUse(words, (named.start, named.text), size, element_size, is_array)
        if not is_shown:
            given = min(size, element_size) if is_array and brace.previous.text != "=" else size
            yield TypeUse(frozenset({ANY_TYPE}), (brace.start, brace.text), given)

    def _smallest_inner_list(self, values: list[list[Token]]) -> int:
        smallest = WHOLE
        for value in values:
            if value[0].text == "{":
                self._inner_braces.add(value[0])
                if inner := _values(value[0]):
                    size = 0 if inner[0][0].text == "." else len(inner)
                    smallest = min(smallest, size, self._smallest_inner_list(inner))
        return smallest


def _values(brace: Token) -> list[list[Token]]:
    return [value for value in arguments(brace) or () if value]


def _is_helpers_operand(brace: Token) -> bool:
    """Lowered PTX passes its lists of registers in braces."""
    opener = enclosing(brace)
    if brace.previous.text not in ("(", ",") or opener.text != "(":
        return False
    if brace.next.text.startswith("ptx_"):  # in a block, where the operands have names of their own
        return True
    head = brace.run[statement_start(opener).index : opener.index]
    return any(token.text == "ptx" and token.previous.previous.text == "w2w" for token in head)


def _closes_cast(bracket: Token) -> bool:
    """As in the compound literal `(float4){1}`, and not after a condition or parameters."""
    before = enclosing(bracket).previous
    is_macro_name = before.previous.text == "define"
    return before.text != "]" and (not before.is_name or before.text in _BEFORE_EXPRESSION or is_macro_name)


def _written_type(brace: Token) -> tuple[list[Token], bool]:
    """The tokens before an initialiser that may name its type, and whether they are sure to."""
    run, before = brace.run, brace.previous
    if before.text == ")":
        head = enclosing(before).until(before)
        return head, True
    last = declarator = before.previous if before.text == "=" else before
    while declarator.text == "]":
        declarator = enclosing(declarator).previous
    if declarator.text in _BEFORE_EXPRESSION or not (declarator.is_name or declarator.text in (">", ">>")):
        return [], False  # an argument, an operand or a returned value
    head = run[statement_start(declarator).index : declarator.index + 1] + [last] * (last is not declarator)
    if before.text != "=":  # a declaration or a temporary, unless it may be a member or a second declarator
        return head, declarator.text == "dim3" or declarator.previous.text not in (":", ",", ")")
    specifier = next((token for token in declarator.preceding() if token.text not in ("*", "&", "&&")), NO_TOKEN)
    return head, specifier.text in (">", ">>") or (specifier.is_name and specifier.text not in _BEFORE_EXPRESSION)
