"""Function definitions, found from tokens, so that macros and syntax errors cannot hide a kernel."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from warp2wave.syntax.brackets import (
    ANGLE_STEPS,
    after_template_arguments,
    angle_depths,
    arguments,
    before_template_arguments,
    closing,
    enclosing,
    enclosing_brace,
    statement_start,
    top_level,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.tokens import NO_TOKEN, Token

BOUND_ATTRIBUTES = frozenset({"__launch_bounds__", "W2W_LAUNCH_BOUNDS"})
# Brackets after these words hold no parameters.
_ATTRIBUTES = frozenset(
    {"__attribute__", *BOUND_ATTRIBUTES, "__align__", "__declspec", "__maxnreg__", "__cluster_dims__", "alignas"}
    | {"decltype", "noexcept", "throw", "requires", "sizeof", "W2W_SPREAD_BOUNDS"}
    | {"W2W_UNAVAILABLE", "W2W_ORIGINAL", "W2W_MISSING_TYPE", "W2W_MISSING_ENUM", "W2W_MISSING_VALUE"}
)
_BEFORE_BLOCK = frozenset({"if", "for", "while", "switch", "constexpr", "else", "do", "try", "catch", *";{}:"})
CLASS_KEYS = frozenset({"struct", "class", "union", "enum"})
ACCESS = frozenset({"public", "protected", "private"})


@dataclass(frozen=True, eq=False)
class Function:
    first: Token
    name: Token
    parameters: Token  # the opening bracket
    body: Token  # the opening brace
    last: Token
    is_global: bool  # outside every class and namespace

    @property
    def specifiers(self) -> list[Token]:
        return self.first.run[self.first.index : self.name.index]

    @property
    def title(self) -> str:
        """Its name in full, as `operator+=` and `~Guard` are."""
        if self.name.text == "operator":
            return "".join(self.name.run.texts[self.name.index : self.parameters.index])
        return "~" * (self.name.previous.text == "~") + self.name.text

    def takes(self, count: int | None) -> bool:
        """Whether that many arguments may suit it."""
        return count is None or count in self._counts

    @cached_property
    def _counts(self) -> range:
        """A comma between a template's brackets, or a macro for several parameters, only widens it."""
        parts = [[token.text for token in part] for part in arguments(self.parameters) or ()]
        if any("..." in part or (len(part) == 1 and part[0].isupper()) for part in parts):
            return range(sys.maxsize)
        required = sum("=" not in part and part != ["void"] for part in parts)
        return range(0 if any("<" in part for part in parts[:-1]) else required, len(parts) + 1)

    @cached_property
    def owner(self) -> str | None:
        """The class that it is defined in, or the name that qualifies it."""
        colons = self.name.previous.previous if self.name.previous.text == "~" else self.name.previous
        return before_template_arguments(colons.previous).text if colons.text == "::" else holding_class(self.first)


def lambda_around(token: Token, function: Function) -> Token:
    """The brace that opens the innermost lambda or local class, or NO_TOKEN."""
    while (token := enclosing(token)) and token is not function.body:
        head = enclosing(token.previous).previous if token.previous.text == ")" else token.previous
        if token.text == "{" and head.text not in _BEFORE_BLOCK:
            return token
    return NO_TOKEN


def captures_around(token: Token, function: Function) -> Iterator[str]:
    """What stands between the square brackets of each lambda that holds the token."""
    while token := lambda_around(token, function):
        bracket = token
        while bracket and bracket.text != "]":
            bracket = enclosing(bracket).previous if bracket.text == ")" else bracket.previous
        yield " ".join(each.text for each in enclosing(bracket).until(bracket))


def holding_class(token: Token) -> str | None:
    """The name of the innermost class around the token, which is empty if it has none."""
    while token := enclosing(token):
        if token.text == "{" and (name := class_name(statement_start(token))) is not None:
            return name
    return None


def namespaces_at(token: Token) -> list[str]:
    """Those that are open there, outermost first."""
    first = statement_start(token)
    own = [each.text for each in first.until(token) if each.is_name] if first.text == "namespace" else []
    brace = enclosing_brace(token)
    return [*namespaces_at(brace), *own] if brace else own


def class_name(first: Token) -> str | None:
    """Of the class whose definition starts at `first`. None for anything else."""
    name = None
    while first and first.text not in ("{", ";", "=") and not (name is not None and first.text == ":"):
        if first.text in CLASS_KEYS:
            name = ""
        elif first.next.text == "(" and not (is_attribute(first.text) or first.text.isupper()):
            name = None
        elif name is not None and first.is_name and first.text != "final" and first.next.text != "(":
            name = first.text
        first = closing(first).next if first.text in "([" else after_template_arguments(first)
    return name if first.text in ("{", ":") else None


class Blocks:
    """The braces of a file's code."""

    def __init__(self, code: list[Token]) -> None:
        self.functions: list[Function] = []
        self.declarations: list[tuple[Token, Token]] = []  # outside functions: the first token and the `;` of each
        self.outermost: list[tuple[int, int]] = []  # spans in which no #include can be put
        if code:
            self._scan(code[0])
        self.starts = [function.first.start for function in self.functions]

    @cached_property
    def prototypes(self) -> list[Function]:
        """Each has its `;` for a body. A variable whose initialiser is in brackets is listed too."""
        calls = ((first, end) for first, end in self.declarations if ")" in end.run.texts[first.index : end.index])
        found = ((first, _parameter_list(first, end), end) for first, end in calls)
        return [
            Function(first, name, opener, end, end, not enclosing(first))
            for first, opener, end in found
            if opener and (name := name_before(opener)).is_name and _declares_function(first, name)
        ]

    def _scan(self, token: Token) -> None:
        first, scope_end = token, -1
        while token is not NO_TOKEN:
            if token.text in ("(", "["):
                token = closing(token) or token
            elif token.text == "{" and (last := closing(token)):
                is_linkage = token.previous.previous.text == "extern"
                is_global = token.start > scope_end
                if is_global and not is_linkage:
                    self.outermost.append((first.start, last.end))
                    scope_end = last.end
                if token.previous.text != "=" and (opener := _parameter_list(first, token)):
                    if token.previous.is_name and last.next.text in (",", "{"):  # a member initialiser
                        token = last.next
                        continue
                    self.functions.append(Function(first, name_before(opener), opener, token, last, is_global))
                    token = last
                first = token.next
            elif token.text in (";", "}"):
                if token.text == ";":
                    self.declarations.append((first, token))
                first = token.next
            token = token.next


def _parameter_list(first: Token, brace: Token) -> Token:
    """The bracket that opens the parameters, if the tokens from `first` to `brace` head a function."""
    found, key, angles = NO_TOKEN, NO_TOKEN, 0
    for token in takewhile(lambda token: token.index < brace.index, top_level(first)):
        if key and not found and token.previous.text != "operator":
            angles += ANGLE_STEPS.get(token.text, 0)
        if angles > 0:  # among the arguments of a specialisation or a base
            continue
        if token.text == "(" and not is_attribute(token.previous.text):
            # The last list wins over macro calls before it, unless it is itself a macro call.
            if not (found and token.previous.text.isupper() and token.previous.previous.text == ")"):
                found = token
        elif found and token.text in (":", "->"):
            break
        elif token.text == "namespace" or (token.text in CLASS_KEYS and token.previous.text not in ("<", ",")):
            found, key, angles = NO_TOKEN, token, 0
    return found


def _declares_function(first: Token, name: Token) -> bool:
    before = first.through(name)
    outer = {token.text for token, depth in zip(before, angle_depths(before), strict=True) if not depth}
    return outer.isdisjoint(("=", "typedef", "using", "static_assert", ".")) and name.text not in BUILTIN_TYPES


def is_attribute(name: str) -> bool:
    return name in _ATTRIBUTES or name.startswith("W2W_BOUNDS_")


def name_before(opener: Token) -> Token:
    token = opener.previous
    for candidate in (token.previous, token.previous.previous):
        if candidate.text == "operator":
            return candidate
    return before_template_arguments(token)  # of an explicit specialisation
