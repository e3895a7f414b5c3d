"""Writing the C++ that takes an asm statement's place."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from warp2wave.core.edits import Part
from warp2wave.ptx.lowering import BASE_HEADER, INDENT, Lowered, declare, lower
from warp2wave.ptx.statements import Argument
from warp2wave.ptx.syntax import Brace, Item, PtxDeclaration, PtxError, parse
from warp2wave.ptx.texts import Text

Line = list[Part]
_RESULTS = re.compile(r"ptx::out\(([^)]*)\)")
_OPERAND = re.compile(r"%(\d+)")


@dataclass(frozen=True)
class Surroundings:
    macro_parameters: Sequence[str] = ()
    registers: dict[str, str] = field(default_factory=dict)  # that earlier statements declared
    wanted_later: frozenset[str] = frozenset()  # the names that later statements use and do not declare
    queue: str = ""  # of asynchronous copies, if the statement is handed one


@dataclass
class Replacement:
    lines: list[Line] = field(default_factory=list)  # the last lacks its semicolon, as the statement's own follows
    lowered: list[Lowered] = field(default_factory=list)
    errors: list[PtxError] = field(default_factory=list)

    @property
    def headers(self) -> set[str]:
        return {BASE_HEADER}.union(*(each.headers for each in self.lowered))


def replacement(texts: Sequence[Text], arguments: Sequence[Argument], surroundings: Surroundings) -> Replacement:
    result, bodies, before, after = Replacement(), [], list[str](), list[str]()
    for text in texts:
        try:
            before, items, after = _split_scopes(parse(text.ptx), surroundings)
            registers = surroundings.registers | declared_registers(parse(text.ptx)[: len(before)])
            result.lowered.append(lower(items, len(arguments), registers, surroundings.queue))
            bodies.append((text, result.lowered[-1].lines or ["ptx::keep_order();"]))
        except PtxError as error:
            result.errors.append(error)
    if not bodies:
        return result
    if texts[0].conditions:
        result.lines = _block(_by_text(bodies), arguments, surroundings)
    elif (result.lowered[0].is_expression or not result.lowered[0].lines) and _can_stand_in(
        bodies[0][1][0], arguments, surroundings
    ):
        result.lines = [_with_expressions(_qualified(bodies[0][1][0]).removesuffix(";"), arguments)]
    else:
        result.lines = _block(_plain(bodies[0][1]), arguments, surroundings)
    if after:
        result.lines[-1].append(";")
    result.lines = [*_plain(map(_qualified, before)), *result.lines, *_plain(after)]
    return result


def declared_registers(items: Sequence[Item]) -> dict[str, str]:
    return {name: item.components for item in items if isinstance(item, PtxDeclaration) for name in item.names}


def _split_scopes(items: list[Item], surroundings: Surroundings) -> tuple[list[str], list[Item], list[str]]:
    """Takes off what reaches into other statements: a block that stays open or ends here, and its declarations."""
    depth = items.count(Brace(True)) - items.count(Brace(False))
    before, after = [], []
    while items and depth < 0 and items[-1] == Brace(False):
        after.append("}")
        items, depth = items[:-1], depth + 1
    while items and depth > 0 and items[0] == Brace(True):
        before.append("{")
        items, depth = items[1:], depth - 1
    is_shared = not surroundings.wanted_later.isdisjoint(declared_registers(items))
    while is_shared and items and isinstance(first := items[0], PtxDeclaration):
        before.append(declare(first))
        items = items[1:]
    return before, items, after


def _plain(lines: Iterable[str]) -> list[Line]:
    return [[line] for line in lines]


def _by_text(bodies: list[tuple[Text, list[str]]]) -> list[Line]:
    lines: list[Line] = []
    for text, body in bodies:
        line: Line = ["} else if constexpr (" if lines else "if constexpr ("]
        for expression, value in text.conditions:
            escaped = re.sub(r'(["\\])', r"\\\1", " ".join(value.split())).replace("%", "%%")
            line += [" && " * (len(line) > 1), "ptx::is(", *expression, f', "{escaped}")']
        lines += [[*line, ") {"], *_plain(INDENT + each for each in body)]
    return [*lines, ["} else {"], [f"{INDENT}ptx::unknown_text();"], ["}"]]


def _uses(code: str) -> Counter[int]:
    return Counter(map(int, _OPERAND.findall(re.sub("%%", "", code))))


def _scratch(code: str, arguments: Sequence[Argument]) -> set[int]:
    """The inputs that the statement writes, which changes their registers and not the program's variables."""
    return {number for number in _uses(" ".join(_RESULTS.findall(code))) if not arguments[number].is_output}


def _can_stand_in(line: str, arguments: Sequence[Argument], surroundings: Surroundings) -> bool:
    """Whether each expression can take its operand's place, and still be evaluated as if once."""
    uses = _uses(line)
    has_copies = any(each.constraint.isdigit() for each in arguments) or _scratch(line, arguments)
    return not has_copies and all(
        uses[number] == 1 or each.is_pure(surroundings.macro_parameters) for number, each in enumerate(arguments)
    )


def _qualified(code: str) -> str:
    return re.sub(r"\bptx::", "w2w::ptx::", code)


def _with_expressions(code: str, arguments: Sequence[Argument]) -> Line:
    pieces = _OPERAND.split(code)
    return [part for at, piece in enumerate(pieces) for part in (arguments[int(piece)].code if at % 2 else [piece])]


def _block(body: list[Line], arguments: Sequence[Argument], surroundings: Surroundings) -> list[Line]:
    """Inputs are copied first, since the statement may write an output that one of them names."""
    code = " ".join(part for line in body for part in line if isinstance(part, str))
    uses, scratch = _uses(code), _scratch(code, arguments)
    tied = {number: int(each.constraint) for number, each in enumerate(arguments) if each.constraint.isdigit()}
    lines: list[Line] = []
    for number, each in enumerate(arguments):
        if uses[number] or number in (*tied, *tied.values()):
            kind = "auto&" if each.is_output else "auto" if number in scratch else "const auto"
            lines.append([f"{kind} ptx_{number} = ", *each.code, ";"])
        elif not each.is_pure(surroundings.macro_parameters):
            lines.append(["static_cast<void>(", *each.code, ");"])
    lines.append(["namespace ptx = w2w::ptx;"])
    lines += ([f"ptx::out(ptx_{output}) = ptx_{number};"] for number, output in tied.items())

    def named(part: Part) -> Part:
        if not isinstance(part, str):
            return part
        return re.sub(r"%(%|\d+)", lambda m: "%" if m[1] == "%" else f"ptx_{tied.get(int(m[1]), m[1])}", part)

    lines += ([named(part) for part in line] for line in body)
    return [["do {"], *([INDENT, *line] for line in lines), ["} while (0)"]]
