"""One file as tokens, directives and arms."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

from warp2wave.core.source import Source
from warp2wave.syntax.arms import Arm, Arms, Side
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.directives import CONDITIONALS, Directive, HeaderName, Macro, header_names, parse_macro
from warp2wave.syntax.functions import Blocks, Function
from warp2wave.syntax.launches import Chevrons, find_launches
from warp2wave.syntax.limits import check_conditions
from warp2wave.syntax.marks import find_marks
from warp2wave.syntax.tokens import NO_TOKEN, Kind, Token, is_name, lex

_HOLDS_CODE = CONDITIONALS | {"define", "undef"}


class LexedFile:
    def __init__(self, source: Source, assumptions: Assumptions) -> None:
        self.source = source
        self.code, runs = lex(source)
        self.token_count = len(self.code) + sum(map(len, runs))
        check_conditions(self.code)
        self.directives = [Directive(run) for run in runs]
        self.arms = Arms(self.directives, len(source.text), assumptions)
        if "__HIP" in source.text:
            function_macros = (macro.start for macro in self.macros.values() if macro.parameters is not None)
            self.arms.mark_hip_twins(sorted([*function_macros, *map(attrgetter("start"), self.code)]))

    @cached_property
    def headers(self) -> list[HeaderName]:
        return [header for directive in self.directives for header in header_names(directive, self.source)]

    @cached_property
    def macros(self) -> dict[Directive, Macro]:
        return {d: parse_macro(d) for d in self.directives if d.keyword == "define" and d.subject.is_name}

    @cached_property
    def tokens(self) -> list[Token]:
        """The code, then the operands of directives that hold code: not header names, and not messages."""
        held = (d for d in self.directives if d.keyword in _HOLDS_CODE or d.subject.text == "unroll")
        operands = [token for directive in held for token in directive.operands]
        names = (range(header.start, header.end) for header in self.headers if not header.is_include)
        if in_names := {offset for span in names for offset in span}:
            operands = [token for token in operands if token.start not in in_names or token.kind is Kind.STRING]
        return self.code + operands

    @cached_property
    def spellings(self) -> dict[str, list[Token]]:
        """Those tokens, by their text."""
        spellings = defaultdict(list)
        for token in self.tokens:
            spellings[token.text].append(token)
        return dict(spellings)

    @cached_property
    def names(self) -> dict[str, list[Token]]:
        return {text: tokens for text, tokens in self.spellings.items() if is_name(text)}

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.code)

    @cached_property
    def launches(self) -> list[Chevrons]:
        return find_launches(self.occurrences(("<<", "<")))

    @cached_property
    def marks(self) -> dict[str, list[Token]]:
        found = find_marks(self.spellings, self.launches).items()
        return {mark: sorted(tokens, key=lambda t: (t.run is not self.code, t.start)) for mark, tokens in found}

    def release(self) -> None:
        """Frees the tokens, which refer to their runs and would otherwise wait for the collector. Use none after."""
        for run in (self.code, *(each.tokens for each in self.directives)):
            run.clear()
            run.brackets = None
        vars(self).clear()

    def occurrences(self, names: Iterable[str]) -> list[Token]:
        """Every token spelled as one of `names`, in file order."""
        return sorted((token for name in names for token in self.spellings.get(name, ())), key=attrgetter("start"))

    def between(self, text: str, first: Token, last: Token) -> list[Token]:
        """The tokens of the code with that text or mark, from `first` to `last`."""
        tokens = self.spellings.get(text) or self.marks.get(text, [])

        def index(token: Token) -> int:
            return token.index if token.run is self.code else len(self.code)

        return tokens[bisect_left(tokens, first.index, key=index) : bisect_right(tokens, last.index, key=index)]

    def arm(self, token: Token) -> Arm:
        """The arm that decides whether `token` is read. For a condition, that is the arm around its chain."""
        arm = self.arms.at(token.start)
        return arm.parent if arm.parent and token.start < arm.start else arm

    def side(self, token: Token) -> Side:
        return self.arm(token).side

    def directive_of(self, token: Token) -> Directive | None:
        return None if token.run is self.code else self.directive_at(token.start)

    def directive_at(self, offset: int) -> Directive:
        return self.directives[bisect_right(self.directives, offset, key=attrgetter("start")) - 1]

    def code_after(self, offset: int) -> Token:
        """The first token of the code from there on, or NO_TOKEN."""
        index = bisect_left(self.code, offset, key=attrgetter("start"))
        return self.code[index] if index < len(self.code) else NO_TOKEN

    def macro_of(self, token: Token) -> Macro | None:
        """The definition that holds `token`."""
        directive = self.directive_of(token)
        return self.macros.get(directive) if directive else None

    def function_at(self, offset: int) -> Function | None:
        functions, index = self.blocks.functions, bisect_right(self.blocks.starts, offset)
        return functions[index - 1] if index and offset < functions[index - 1].last.end else None

    def function_of(self, token: Token) -> Function | None:
        """None in a directive, wherever that stands."""
        return self.function_at(token.start) if token.run is self.code else None

    def is_at_file_scope(self, offset: int) -> bool:
        spans = self.blocks.outermost
        index = bisect_right(spans, offset, key=lambda span: span[0])
        return not index or not spans[index - 1][0] < offset < spans[index - 1][1]
