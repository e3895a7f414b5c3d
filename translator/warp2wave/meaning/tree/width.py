"""Finding where a project's own ROCm arms have chosen the hardware's warp size."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.core.tables import Tables
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import call_arguments, closing, last_before, statement_start
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.expressions import tokens_until, words
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Kind, Token, integer_value

WARP_RULE = "warp-collective"
_HARDWARE_WIDTH = re.compile(
    r"__AMDGCN_WAVEFRONT_SIZE\w*|__builtin_amdgcn_(?:wavefrontsize|ballot_w64)|__ballot64|__lane_id|C10_WARP_SIZE"
)
_WIDTH, _BITS = "warp|wave|lane|simd|subgroup", "bits|shift|log|lg|steps|rounds"
_NAMES_WIDTH = re.compile(f"(?i){_WIDTH}")
_NAMES_SIZE = re.compile(r"(?i)(?:warp|wave|wavefront|simd|subgroup)_?(?:size|width)|^lanes$")
_NAMES_MASK = re.compile(r"(?i)(?:warp|wave|lane|full|final|active|ballot|all).*mask|ballot")
_NAMES_STEP = re.compile(r"(?i)half_?wa|wa(?:rp|ve)_?half|shfl|shuffle|offset|delta|lane")
_WIDE_TYPE = frozenset({"uint64_t", "int64_t", "long"})


class _Measure(NamedTuple):
    """A number that follows from a warp's size."""

    narrow: int
    wide: int
    name: re.Pattern[str]  # that shows its meaning, where the other arm has the narrow value
    name_alone: re.Pattern[str] | None = None  # that shows it with no other arm


_MEASURES = (
    _Measure(32, 64, re.compile(""), _NAMES_WIDTH),
    _Measure(31, 63, re.compile(""), _NAMES_WIDTH),  # the last lane
    _Measure(5, 6, re.compile(f"(?i){_WIDTH}|{_BITS}"), re.compile(f"(?i)(?=.*(?:{_WIDTH})).*(?:{_BITS})")),
    _Measure(16, 32, _NAMES_STEP),  # the first step of a reduction
    _Measure(32, 16, re.compile(r"(?i)max.*(?:warps|waves)")),  # of a block
)


class WidthChoice(NamedTuple):
    name: str | None  # what shared code must use to follow the choice; None if the arm is in the midst of shared code
    line: int
    switch: str | None  # the project's macro that selects the arm, if it takes one


def find_width_choices(file: LexedFile, tables: Tables) -> list[WidthChoice]:
    if not any(arm.side is Side.HIP for arm in file.arms.all):
        return []

    def is_collective(name: str) -> bool:
        return name in tables.names and tables.names[name].rule == WARP_RULE

    def spans_wavefront(token: Token) -> bool:
        if token.text.startswith("__shfl") and (arguments := call_arguments(token)):
            has_width = len(arguments) == 3 + token.text.endswith("_sync")
            return not has_width or [each.text for each in arguments[-1]] == ["64"]
        is_member = token.previous.text in (".", "->") or token.text == "__syncwarp"
        return (is_collective(token.text) and not is_member) or bool(_HARDWARE_WIDTH.fullmatch(token.text))

    definitions = [*_definitions(file), *_returns(file)]
    values = _Values(definitions)
    for_nvidia = defaultdict(list)
    for name, whole in definitions:
        for_nvidia[name.text].append([token for token in whole if file.side(token) is not Side.HIP])

    def is_measured(name: str, value: list[Token], measure: _Measure) -> bool:
        if not values.hold(value, measure.wide):
            return False
        is_paired = measure.name.search(name) and any(values.hold(each, measure.narrow) for each in for_nvidia[name])
        return bool(is_paired or (measure.name_alone and measure.name_alone.search(name)))

    set_for_hip = {name.text for name, _ in definitions if file.side(name) is Side.HIP}
    choices: list[tuple[str | None, Token]] = []
    for name, whole in definitions:
        value = [token for token in whole if _is_built_for_hip(file, token)]
        if value or _is_built_for_hip(file, name):
            is_size = any(is_measured(name.text, value, measure) for measure in _MEASURES)
            is_wide = values.hold(value, 2**64 - 1) or any(
                t.text in _WIDE_TYPE or t.text.lower() == "0ull" for t in value
            )
            is_mask = is_wide and _NAMES_MASK.search(name.text)
            if is_size or is_mask or is_collective(name.text) or any(map(spans_wavefront, value)):
                choices.append((name.text, name if file.side(name) is Side.HIP else value[0]))
        elif _NAMES_WIDTH.search(name.text) and _chooses_measure(set(words(whole))):  # `is_amd ? 64 : 32`
            choices += [(name.text, token) for token in whole if token.text in set_for_hip]
    for token in file.code:
        if token.is_name and spans_wavefront(token) and _is_built_for_hip(file, token):
            function = file.function_at(token.start)
            if function and "__global__" not in (each.text for each in function.specifiers):
                choices.append((function.name.text if file.side(function.name) is Side.HIP else None, token))
            elif function and file.side(function.name) is not Side.HIP:
                choices.append((None, token))
    return [WidthChoice(name, file.source.line_number(at.start), file.arm(at).hip_switch) for name, at in choices]


def _chooses_measure(spelled: set[str]) -> bool:
    return any({"?", str(measure.narrow), str(measure.wide)} <= spelled for measure in _MEASURES)


def depends_on_width(file: LexedFile, tables: Tables) -> bool:
    """Whether the file has code for GPU threads, unlike one that only calls the runtime."""
    builtins = (name for name in file.names.keys() & tables.names.keys() if tables.names[name].rule == WARP_RULE)
    return (
        "threadIdx" in file.names
        or any(
            token.previous.text not in (".", "->") and token.text != "warpSize" for token in file.occurrences(builtins)
        )
        or any(file.function_at(token.start) for token in file.occurrences(("__global__", "__device__")))
    )


def _is_built_for_hip(file: LexedFile, token: Token) -> bool:
    """An arm that waits for a switch is not turned on for the host alone."""
    arm = file.arm(token)
    if arm.side is not Side.HIP or arm.is_dead:
        return False
    return not arm.hip_switch or arm.is_active(Pass.DEVICE) is not False


class _Values:
    """Evaluates with the names that the file defines once."""

    def __init__(self, definitions: list[tuple[Token, list[Token]]]) -> None:
        counts = Counter(name.text for name, _ in definitions)
        self._bodies = {name.text: words(value) for name, value in definitions if counts[name.text] == 1}

    def hold(self, value: list[Token], number: int) -> bool:
        """Whether the value is that number, or has it as its one literal, as under a cast."""
        literals = [integer_value(token.text) for token in value if token.kind is Kind.NUMBER]
        return literals == [number] or evaluate(words(value), self._named) == number

    def _named(self, name: str) -> int | MacroState:
        value = evaluate(self._bodies.get(name, ()), lambda _: MacroState.UNKNOWN)
        return MacroState.UNKNOWN if value is None else value


def _returns(file: LexedFile) -> Iterator[tuple[Token, list[Token]]]:
    """Each function's name, with each short value that it returns."""
    for keyword in file.names.get("return", ()):
        function = file.function_of(keyword)
        value = tokens_until(keyword.next, frozenset(";"))
        # A call is no constant, and a collective in one is found with the others in functions.
        if function and value and not any(token.is_name and token.next.text == "(" for token in value):
            yield function.name, value


def _definitions(file: LexedFile) -> Iterator[tuple[Token, list[Token]]]:
    """Each name that a macro, constant or type alias defines, with the tokens of its value."""
    for directive in file.macros:
        yield directive.subject, macro_body(directive)
    for token in file.code:
        if token.text == "typedef" and (last := last_before(token, frozenset(";"))):
            yield last, token.until(last)
        elif token.text in ("=", "{", "(") and token.previous.is_name and _is_setting(file, token):
            if token.text != "=":
                yield token.previous, token.until(closing(token))
            elif value := tokens_until(token.next, frozenset(";,")):
                yield token.previous, value


def _is_setting(file: LexedFile, opener: Token) -> bool:
    """Whether `opener` starts the value of a constant, of a global, or of a variable that is named for the width."""
    name = opener.previous
    if opener.text != "=":
        is_declared = name.previous.is_name and name.previous.text not in ("return", "else", "struct", "enum", "class")
        if not is_declared or opener.next.kind is not Kind.NUMBER or closing(opener).next.text not in (";", ","):
            return False
    head = words(opener.run[statement_start(opener).index : opener.index])
    is_constant = not {"const", "constexpr", "using"}.isdisjoint(head)
    is_of_lanes = file.side(name) is not Side.SHARED and (
        _NAMES_WIDTH.search(name.text) or _NAMES_STEP.search(name.text)
    )
    return is_constant or not file.function_at(opener.start) or bool(_NAMES_SIZE.search(name.text) or is_of_lanes)
