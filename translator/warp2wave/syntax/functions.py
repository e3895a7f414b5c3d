"""Function definitions, found from tokens, so that macros and syntax errors cannot hide a kernel."""

from collections.abc import Iterator
from dataclasses import dataclass

from warp2wave.syntax.arms import Arms
from warp2wave.syntax.brackets import closing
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

    def __init__(self, code: list[Token], arms: Arms) -> None:
        self._partners = _pair_braces(code, arms)
        self.functions: list[Function] = []
        self.outermost: list[tuple[int, int]] = []  # spans in which no #include can be put
        if code:
            self._scan(code[0])

    def partner(self, brace: Token) -> Token:
        return self._partners.get(brace.index, NO_TOKEN)

    def _scan(self, token: Token) -> None:
        first, scope_end = token, -1
        while token:
            if token.text in ("(", "["):
                token = closing(token) or token
            elif token.text == "{" and (last := self.partner(token)):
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


def _top_level(first: Token, end: Token) -> Iterator[Token]:
    token = first
    while token and token.index < end.index:
        yield token
        token = (closing(token) if token.text in ("(", "[") else token).next


def _parameter_list(first: Token, brace: Token) -> Token:
    """The bracket that opens the parameters, if the tokens from `first` to `brace` head a function."""
    found = NO_TOKEN
    for token in _top_level(first, brace):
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
    if token.text in (">", ">>"):  # an explicit specialisation
        return next((earlier.previous for earlier in token.preceding() if earlier.text == "<"), token)
    return token


def _pair_braces(code: list[Token], arms: Arms) -> dict[int, Token]:
    """Pairs braces although two arms of one chain may each open, or each close, the same block."""
    partners: dict[int, Token] = {}
    open_braces: list[Token] = []
    open_before_chain: dict[int, list[Token]] = {}
    events: list[tuple[int, Token | int, bool]] = [(t.start, t, False) for t in code if t.text in ("{", "}")]
    events += [(arm.start - 1, id(arm.chain), arm is arm.chain[0]) for arm in arms.all if len(arm.chain) > 1]
    for _, item, starts_chain in sorted(events, key=lambda event: event[0]):
        if isinstance(item, int):
            if starts_chain:
                open_before_chain[item] = open_braces.copy()
            else:
                open_braces = open_before_chain[item].copy()
        elif item.text == "{":
            open_braces.append(item)
        elif open_braces:
            partners[open_braces.pop().index] = item
    return partners
