"""Lowering the PTX of one asm statement to lines of C++."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from string import Template

from warp2wave.ptx.forms import find_form, table
from warp2wave.ptx.operands import REGISTERS_HEADER, Operands, variable
from warp2wave.ptx.syntax import Brace, Instruction, Item, Label, PtxDeclaration, PtxError
from warp2wave.syntax.brackets import group_length

BASE_HEADER = "warp2wave/ptx/operands.h"
INDENT = "    "
_LOCAL_CARRY = "ptx_carry_flag"


@dataclass
class Lowered:
    lines: list[str] = field(default_factory=list)  # in which `%0` stands for an operand of the statement
    headers: set[str] = field(default_factory=lambda: {BASE_HEADER})
    special_registers: set[str] = field(default_factory=set)
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def is_expression(self) -> bool:
        return len(self.lines) == 1 and len(self.instructions) == 1 and not self.instructions[0].guard


def declare(declaration: PtxDeclaration) -> str:
    types = table()["spellings"]["T"]
    if declaration.type not in types:
        raise PtxError(f"registers of type `.{declaration.type}` are not translated")
    suffixes = [f".{each}" for each in declaration.components] or [""]
    names = (f"{variable(name + suffix)}{{}}" for name in declaration.names for suffix in suffixes)
    return f"{types[declaration.type]} {', '.join(names)};"


def lower(items: Sequence[Item], operand_count: int, registers: Mapping[str, str], queue: str = "") -> Lowered:
    """The braces must balance. `registers` are those that earlier statements declared, and `queue` holds copies."""
    instructions = [item for item in items if isinstance(item, Instruction)]
    lowering = _Lowering(operand_count, _keeps_its_carry(instructions), queue, Lowered(instructions=instructions))
    while items and items[0] == Brace(True) and _closer(items, 0) == len(items) - 1:
        items = items[1:-1]
    lines = lowering.scope(items, registers, frozenset())
    lowering.result.lines = [f"bool {_LOCAL_CARRY}{{}};"] * lowering.has_local_carry + lines
    return lowering.result


def _keeps_its_carry(instructions: list[Instruction]) -> bool:
    """Whether a chain starts and ends in the statement."""
    links = [each for each in instructions if ".cc" in each.name or re.match(r"(?:add|sub|mad)c\.", each.name)]
    return bool(links) and links[0].name[3] != "c" and not links[0].guard and ".cc" not in links[-1].name


def _closer(items: Sequence[Item], opener: int) -> int:
    steps = {Brace(True): "{", Brace(False): "}"}
    if length := group_length(steps[each] if isinstance(each, Brace) else "" for each in islice(items, opener, None)):
        return opener + length - 1
    raise PtxError("a brace is not closed in this statement", "open and close each block in one statement")


@dataclass
class _Lowering:
    operand_count: int
    has_local_carry: bool
    queue: str
    result: Lowered

    def scope(self, items: Sequence[Item], outer: Mapping[str, str], outer_labels: frozenset[str]) -> list[str]:
        """Declarations come first, since C++ lets no jump pass one."""
        children: list[Item | Sequence[Item]] = []
        at = 0
        while at < len(items):
            end = _closer(items, at) if isinstance(items[at], Brace) else at
            children.append(items[at + 1 : end] if end > at else items[at])
            at = end + 1
        declarations = [each for each in children if isinstance(each, PtxDeclaration)]
        own_labels = [each.name for each in children if isinstance(each, Label)]
        registers = {**outer, **{name: each.components for each in declarations for name in each.names}}
        labels = outer_labels.union(own_labels)
        lines = [*(f"__label__ {variable(name)};" for name in own_labels), *map(declare, declarations)]
        for child in children:
            if isinstance(child, Instruction):
                lines.append(self._statement(child, Operands(self.operand_count, registers), labels))
            elif isinstance(child, Label):
                lines.append(f"{variable(child.name)}:;")
            elif isinstance(child, Sequence):
                lines += ["{", *(INDENT + line for line in self.scope(child, registers, labels)), "}"]
        return ["{", *(INDENT + line for line in lines), "}"] if own_labels else lines

    def _statement(self, instruction: Instruction, operands: Operands, labels: frozenset[str]) -> str:
        guard = f"if ({operands.expression(instruction.guard)}) " if instruction.guard else ""
        if instruction.name in ("bra", "bra.uni"):
            target = "".join(instruction.operands[0].terms[0]) if instruction.operands else ""
            if target not in labels:
                raise PtxError(f"`bra` leads to `{target}`, outside this statement", "write the branch in C++")
            return f"{guard}goto {variable(target)};"
        code = self._call(instruction, operands)
        self.result.special_registers |= operands.special
        if operands.special:
            self.result.headers.add(REGISTERS_HEADER)
        return f"{guard}{code};"

    def _call(self, instruction: Instruction, operands: Operands) -> str:
        match = find_form(instruction)
        self.result.headers.add(match.form.header)
        carry = _LOCAL_CARRY if self.has_local_carry else "ptx::carry()"
        values = match.values | {"carry": carry, "queue": self.queue}
        for at, notation in enumerate(match.form.operands):
            values |= operands.values(notation, instruction.operands[at] if at < len(instruction.operands) else None)
        call = Template(match.form.template).substitute(values)
        # An absent operand or flag leaves its comma, and a lone `<>`.
        call = re.sub(r", (?=[>)])|(?<=\(), |<>", "", call)
        return f"ptx::out({values['d']}) = {call}" if "d" in values else call
