"""A piece of code as a syntax tree, with its macros expanded and one arm of each `#if` taken."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import TYPE_CHECKING

from warp2wave.syntax.arms import Arm, Side
from warp2wave.syntax.declarations import cuda_parser
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.expansion import Expansion, ExpansionLimitError
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

if TYPE_CHECKING:
    from tree_sitter import Node

Word = tuple[str, Token]  # with the token that it is, or the macro that it came from


class Body:
    def __init__(self, file: LexedFile, tokens: Sequence[Token], definition: Callable[[str], Macro | None]) -> None:
        kept = [token for token in tokens if _is_taken(file.arm(token))] if len(file.arms.all) > 1 else tokens
        words = list(_unambiguous(_expanded(kept, definition)))
        texts = [text.encode("ascii", "replace") for text, _ in words]
        self._file, self._tokens = file, tokens
        self._origins = [token for _, token in words] or tokens[:1]
        self._starts = list(accumulate((len(text) + 1 for text in texts[:-1]), initial=0))
        self.root = cuda_parser().parse(b" ".join(texts)).root_node

    @cached_property
    def function(self) -> "Node | None":
        """The first that it defines."""
        return next((each for each in descendants(self.root) if each.type == "function_definition"), None)

    @cached_property
    def undecided(self) -> list[Token]:
        """The tokens in arms that the build's own macros turn on or off."""
        arm_of, outer = self._file.arm, self._file.arm(self._tokens[0])
        doubtful = {arm for arm in map(arm_of, self._tokens) if arm is not outer and not _is_settled(arm, outer)}
        return [token for token in self._tokens if arm_of(token) in doubtful] if doubtful else []

    def origin(self, node: "Node") -> Token:
        return self._origins[bisect_right(self._starts, node.start_byte) - 1]


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode() if node else ""


def descendants(node: "Node") -> "Iterator[Node]":
    """The node itself first."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _is_never_built(arm: Arm) -> bool:
    return arm.is_dead or arm.side is Side.NVIDIA


def _is_settled(arm: Arm, outer: Arm) -> bool:
    inner = takewhile(lambda each: each is not outer, arm.lineage())
    return _is_never_built(arm) or all(each.is_certain or _is_only_choice(each) for each in inner)


def _is_only_choice(arm: Arm) -> bool:
    return not arm.condition and all(_is_never_built(each) for each in arm.chain if each is not arm)


def _is_taken(arm: Arm) -> bool:
    return all(
        not each.chain or each is next((one for one in each.chain if not _is_never_built(one)), None)
        for each in arm.lineage()
    )


def _expanded(tokens: Sequence[Token], definition: Callable[[str], Macro | None]) -> list[Word]:
    plain = [(token.text, token) for token in tokens]
    if not any(map(definition, {token.text for token in tokens})):
        return plain
    try:
        pieces = Expansion(tokens, definition).result
    except ExpansionLimitError:
        return plain
    words, upcoming, place = [], tokens[0], tokens[0]
    for piece in pieces:
        if piece.origin:
            place, upcoming = piece.origin, piece.origin.next
        elif definition(upcoming.text):
            place = upcoming
        words.append((piece.text, place))
    return words


def _unambiguous(words: list[Word]) -> Iterator[Word]:
    """Joins chevrons, drops attributes, and writes `dim3 a(n)`, which reads as a prototype, as `dim3 a = dim3(n)`."""
    at, depth, dim3_depth, in_launch = 0, 0, None, False
    while at < len(words):
        text, token = words[at]
        ahead = "".join(each for each, _ in words[at : at + 2])
        at += 1
        if text in ("_Pragma", "W2W_LAUNCH_BOUNDS", "__launch_bounds__") or text.startswith("W2W_BOUNDS_"):
            at = _after_brackets(words, at)
            continue
        if ahead == (">>>" if in_launch else "<<<"):
            text, at, in_launch = ahead, at + 1, not in_launch
        elif text == "(" and depth == dim3_depth and words[at - 3][0] in ("dim3", ","):
            yield from (("=", token), ("dim3", token))
        depth += (text in ("(", "{")) - (text in (")", "}"))
        if text == "dim3" and depth and words[at - 2][0] in (";", "{", "}", "const", "constexpr", "static", ":"):
            dim3_depth = depth
        elif text == ";" or depth < (dim3_depth or 0):
            dim3_depth = None
        yield text, token


def _after_brackets(words: list[Word], start: int) -> int:
    depth = 0
    for at in range(start, len(words)):
        depth += (words[at][0] == "(") - (words[at][0] == ")")
        if depth == 0:
            return at + (at > start)
    return start
