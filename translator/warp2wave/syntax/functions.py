"""Function definitions, found from tokens, so that macros and syntax errors cannot hide a kernel."""

from dataclasses import dataclass
from itertools import takewhile

from warp2wave.syntax.brackets import before_template_arguments, closing, top_level
from warp2wave.syntax.tokens import NO_TOKEN, Token

# Brackets after these words hold no parameters.
_ATTRIBUTES = frozenset(
    {"__attribute__", "__launch_bounds__", "__align__", "__declspec", "__maxnreg__", "__cluster_dims__", "alignas"}
    | {"decltype", "noexcept", "throw", "requires", "sizeof", "W2W_LAUNCH_BOUNDS"}
)
_CLASS_KEYS = frozenset({"struct", "class", "union", "enum"})


@dataclass(frozen=True)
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


class Blocks:
    """The braces of a file's code."""

    def __init__(self, code: list[Token]) -> None:
        self.functions: list[Function] = []
        self.outermost: list[tuple[int, int]] = []  # spans in which no #include can be put
        if code:
            self._scan(code[0])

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
                if opener := _parameter_list(first, token):
                    if token.previous.is_name and last.next.text in (",", "{"):  # a member initialiser
                        token = last.next
                        continue
                    self.functions.append(Function(first, _name_before(opener), opener, token, last, is_global))
                    token = last
                first = token.next
            elif token.text in (";", "}"):
                first = token.next
            token = token.next


def _parameter_list(first: Token, brace: Token) -> Token:
    """The bracket that opens the parameters, if the tokens from `first` to `brace` head a function."""
    found = NO_TOKEN
    for token in takewhile(lambda token: token.index < brace.index, top_level(first)):
        if token.text == "(" and not _is_attribute(token.previous.text):
            # The last list wins over macro calls before it, unless it is itself a macro call.
            if not (found and token.previous.text.isupper() and token.previous.previous.text == ")"):
                found = token
        elif found and token.text in (":", "->"):
            break
        elif token.text == "namespace" or (token.text in _CLASS_KEYS and token.previous.text not in ("<", ",")):
            found = NO_TOKEN
    return found


def _is_attribute(name: str) -> bool:
    return name in _ATTRIBUTES or name.startswith("W2W_BOUNDS_")


def _name_before(opener: Token) -> Token:
    token = opener.previous
    for candidate in (token.previous, token.previous.previous):
        if candidate.text == "operator":
            return candidate
    return before_template_arguments(token)  # of an explicit specialisation
