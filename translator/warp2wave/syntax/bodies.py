"""A piece of code as a syntax tree, with its macros expanded and one arm of each `#if` taken."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, takewhile

from tree_sitter import Node

from warp2wave.syntax.arms import Arm
from warp2wave.syntax.brackets import group_length
from warp2wave.syntax.declarations import cuda_parser
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.expansion import Expansion, ExpansionLimitError
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

LOOPS_WITH_TEST = ("while_statement", "do_statement", "for_statement")
LOOP_NODES = (*LOOPS_WITH_TEST, "for_range_loop")
CHANGE_NODES = ("assignment_expression", "update_expression")
_ATTRIBUTES = (
    "_Pragma",
    "W2W_LAUNCH_BOUNDS",
    "__launch_bounds__",
    "__align__",
    "W2W_BOUNDS_",
    "W2W_INTERLEAVED",
    "W2W_LONE",
    "W2W_SPREAD",
    "W2W_TURNS_",
    "W2W_LARGE_SHARED",
    "W2W_END_LARGE_SHARED",
)
_ON_AMD, _MARKERS = "W2W_ON_AMD", frozenset({"rejoin", "rejoining", "w2w_copies"})  # which change no value
_ROWS = "W2W_ROWS"  # its arguments hold statements, which change nothing
_BEFORE_DECLARATION = (";", "{", "}", "const", "constexpr", "static", ":")


class Body:
    """`choice` says which arm to take of those that may be built: the first, the second, and so on."""

    def __init__(
        self, file: LexedFile, tokens: Sequence[Token], definition: Callable[[str], Macro | None], choice: int = 0
    ) -> None:
        self._file, self._tokens, self.is_expanded = file, tokens, True
        self._outer = file.arm(tokens[0])
        has_arms = file.arms.changes_between(tokens[0].start, tokens[-1].start)
        self._by_arm = [(arm, list(run)) for arm, run in groupby(tokens, file.arm)] if has_arms else []
        kept = [t for arm, run in self._by_arm if self._is_taken(arm, choice) for t in run] if has_arms else tokens
        words, self._origins = [token.text for token in kept], list(kept)
        try:
            if any(map(definition, set(words))):
                pieces = Expansion(kept, definition).result
                words, self._origins = [piece.text for piece in pieces], [piece.place for piece in pieces]
        except ExpansionLimitError:
            self.is_expanded = False
        _make_unambiguous(words)
        self._starts = list(accumulate((len(word) + bool(word) for word in words), initial=0))
        self.text = " ".join(filter(None, words)).encode("ascii", "replace").decode()
        self.root = cuda_parser().parse(self.text.encode()).root_node

    @cached_property
    def function(self) -> Node | None:
        """The first that it defines."""
        return next((node for node in descendants(self.root) if node.type == "function_definition"), None)

    @cached_property
    def undecided(self) -> list[Token]:
        """The tokens in arms that the build's own macros turn on or off."""
        return [token for arm, run in self._by_arm if not self._is_settled(arm) for token in run]

    @cached_property
    def all_choices(self) -> range:
        """Those that give each text that may be built. It is empty where several `#if` choose among their arms."""
        arms = (inner for arm, _ in self._by_arm if not arm.is_never_built for inner in self._inner(arm))
        chains = [len(chain) for chain in {tuple(_choices(arm)) for arm in arms} if len(chain) > 1]
        return range(0 if len(chains) > 1 else max(chains, default=1))

    def choices_with(self, words: frozenset[str]) -> set[int]:
        """Those that take an arm which holds one of the words."""
        marked = {token for word in words & self._file.marks.keys() for token in self._file.marks[word]}
        arms = {arm for arm, run in self._by_arm if any(token.text in words or token in marked for token in run)}
        return {_choices(inner).index(inner) for arm in arms if not arm.is_never_built for inner in self._inner(arm)}

    def origin(self, node: Node) -> Token:
        """The token that it starts with, or the use of the macro that gave that."""
        at = bisect_right(self._starts, node.start_byte) - 1
        return self._origins[at] if at < len(self._origins) else self._tokens[-1]

    def origins(self, node: Node) -> list[Token]:
        """Those of all its words."""
        return self._origins[bisect_left(self._starts, node.start_byte) : bisect_left(self._starts, node.end_byte)]

    def bytes_from(self, start: int, end: int) -> tuple[int, int]:
        """The part of the text that came from that span of the source."""
        starts = self._starts
        own = [
            at for at, token in enumerate(self._origins) if start <= token.start < end and starts[at + 1] > starts[at]
        ]
        return (starts[own[0]], starts[own[-1] + 1] - 1) if own else (0, len(self.text))

    def _inner(self, arm: Arm) -> list[Arm]:
        around = set(self._outer.lineage())
        return list(takewhile(lambda inner: inner not in around, arm.lineage()))

    def _is_taken(self, arm: Arm, choice: int) -> bool:
        return all([inner] == _choices(inner)[: choice + 1][-1:] for inner in self._inner(arm))

    def _is_settled(self, arm: Arm) -> bool:
        inner = self._inner(arm)
        return arm.is_never_built or all(a.is_certain or (not a.condition and _choices(a) == [a]) for a in inner)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def part(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def descendants(node: Node) -> Iterator[Node]:
    """The node itself first."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def parameters_in(node: Node | None) -> list[Node]:
    """Those of the first list of parameters in it."""
    lists = (each for each in descendants(node) if each.type == "parameter_list") if node else ()
    return next((each.named_children for each in lists), [])


def _choices(arm: Arm) -> list[Arm]:
    return [sibling for sibling in arm.chain if not sibling.is_never_built]


def _make_unambiguous(words: list[str]) -> None:
    """Joins chevrons, drops attributes, and writes `dim3 a(n)`, which reads as a prototype, as `dim3 a = dim3(n)`."""
    wanted = {word for word in set(words) if word.startswith(_ATTRIBUTES)}
    wanted |= {"<<", "<", ">>", ">", "dim3", "void", _ON_AMD, _ROWS}
    chevrons = "<<<"
    if words[:2] in (["public", ":"], ["protected", ":"], ["private", ":"]):
        words[:2] = "", ""
    for at in [at for at, word in enumerate(words) if word in wanted]:
        if words[at].startswith(_ATTRIBUTES) or (words[at] == _ON_AMD and _MARKERS.intersection(words[at : at + 7])):
            length = 1 + group_length(words[inner] for inner in range(at + 1, len(words))) * (
                words[at + 1 : at + 2] == ["("]
            )
            words[at : at + length] = [""] * length
        elif words[at] == _ROWS:
            length = group_length(words[inner] for inner in range(at + 1, len(words)))
            words[at + 1 : at + 1 + length] = [""] * length
        elif words[at] and "".join(words[at : at + 2]) == chevrons:
            words[at : at + 2] = chevrons, ""
            chevrons = ">>>" if chevrons == "<<<" else "<<<"
        elif words[at] == "dim3" and at and words[at - 1] in _BEFORE_DECLARATION:
            _spell_out_constructors(words, at + 1)
        elif words[at : at + 3] == ["void", "(", "*"] and at and words[at - 1] in (";", "{", "}"):
            words[at] = "const void"  # `void (*kernel)() = k` reads as a call


def _spell_out_constructors(words: list[str], at: int) -> None:
    while at < len(words) and words[at] not in (";", "}"):
        length = group_length(words[inner] for inner in range(at, len(words))) or 1
        if words[at] == "(" and words[at - 2] in ("dim3", ",") and words[at + length : at + length + 1] != ["{"]:
            words[at] = "= dim3 ("
        at += length
