"""What an `asm` statement does, as far as the hazards go: its barriers, atomics, loops and indices."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from warp2wave.flow.declarators import variable_of
from warp2wave.flow.evaluation import Evaluator
from warp2wave.flow.events import Call, Event, Loop, Tag
from warp2wave.flow.values import UNKNOWN, WARP_SIZE, Spread, Value, constant, operate, unknown
from warp2wave.syntax.bodies import descendants, part, text_of
from warp2wave.syntax.marks import POLLING_LOADS, PTX_BARRIER
from warp2wave.syntax.tokens import integer_value

# The names of the calls that stand for instructions. PTX_BARRIER is that of the whole block.
ARRIVAL, WAIT, MEETING = "an arrival in PTX", "a wait in PTX", "an arrival and a wait in PTX"
_INSTRUCTION = re.compile(r"[\s{}]*((?:[\w$%=]+\s*:(?!:)[\s{}]*)*)(?:@!?\s*(\S+)\s+)?([\w.:]*)(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|[^,\s][^,]*")
_REGISTER = re.compile(r"%*[\w$]+(?:\.[xyz])?")
_COPY = re.compile(r"cvta\b.*|(?:mov|cvt)(?:\.[usb](?:32|64))+")
_VECTORS = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
_ATOMICS = {each.lower(): f"atomic{each}" for each in ("CAS", "Exch", "Add", "Inc", "Dec", "Min", "Max", "And", "Or")}
_ANYTHING = unknown(spread=Spread.THREAD)


class Instruction(NamedTuple):
    labels: list[str]
    guard: str
    opcode: str  # with its modifiers
    operands: list[str]

    @property
    def results(self) -> list[str]:
        has_result = self.operands and not self.operands[0].startswith("[")
        is_barrier = self.opcode.startswith("bar") and ".red" not in self.opcode
        return _REGISTER.findall(self.operands[0]) if has_result and not is_barrier else []


def _instructions(code: str) -> Iterator[Instruction]:
    text = "".join(re.findall(r'"((?:\\.|[^"\\])*)"', code))
    text = re.sub(r"\\[nt]", " ", re.sub(r"//.*?(?:\\n|$)", " ", text))
    for match in filter(None, map(_INSTRUCTION.match, text.split(";"))):
        labels, guard, opcode, operands = match.groups("")
        yield Instruction(re.findall(r"[\w$%=]+", labels), guard, opcode, [*map(str.strip, _OPERAND.findall(operands))])


class Assembly:
    """One statement's instructions, walked in order. Of those that are not known, only polls show in the result."""

    def __init__(self, walker: Evaluator, node: Node) -> None:
        self._walker, self._node = walker, node
        self._code = list(_instructions(text_of(part(node, "assembly_code"))))
        operands = (each for each in descendants(node) if each.type.endswith("put_operand"))
        self._operands = {f"%{at}": each for at, each in enumerate(operands)}
        self._registers: dict[str, Value] = {}
        self._loops: dict[int, tuple[Loop, int]] = {}  # by their last instructions, with where their events start
        self._has_jumped = False

    def walk(self) -> None:
        jumps = {each.operands[-1]: at for at, each in enumerate(self._code) if _is_jump(each)}
        for at, instruction in enumerate(self._code):
            for last in (jumps[label] for label in instruction.labels if jumps.get(label, -1) >= at):
                self._open_loop(at, last)
            self._run(instruction)
            if at in self._loops:
                loop, first = self._loops.pop(at)
                loop.inside += self._walker.trace.events[first:]
        for name, operand in self._operands.items():
            if operand.type == "gnu_asm_output_operand":
                self._walker.change(variable_of(part(operand, "value")), self._registers.get(name, _ANYTHING))

    def _open_loop(self, first: int, last: int) -> None:
        loop = self._walker.record(Loop, self._node)
        self._loops[last] = loop, len(self._walker.trace.events)
        changed = (name for each in self._code[first:last] for name in each.results)
        self._registers |= dict.fromkeys(changed, _ANYTHING.tagged(loop))

    def _run(self, instruction: Instruction) -> None:
        if _is_jump(instruction):
            self._has_jumped = True
            for loop, _ in self._loops.values():
                loop.exits.update(self._registers.get(instruction.guard, UNKNOWN).tags)
        elif not instruction.opcode.startswith("."):
            result = self._result(instruction)
            is_sure = not (instruction.guard or self._has_jumped or instruction.results[1:])
            self._registers |= dict.fromkeys(instruction.results, result if is_sure else _blurred(result))

    def _result(self, instruction: Instruction) -> Value:
        (name, *modifiers), operands = instruction.opcode.split("."), instruction.operands
        sources = operands[bool(instruction.results) :]
        if _COPY.fullmatch(instruction.opcode) and sources and not sources[0].startswith("{"):
            return self._value(sources[0]).without({Tag.BALLOT, Tag.WIDE})
        if name == "ld" and sources and not POLLING_LOADS.isdisjoint(modifiers):
            return self._walker.load(self._node, self._value(sources[0]).tagged(Tag.VOLATILE))
        if name in ("st", "red", "atom") and sources[1:]:
            function = next((_ATOMICS[each] for each in modifiers if each in _ATOMICS), "store")
            return self._walker.machine.result(self._call(function, sources), [])
        if barrier := _barrier(name, modifiers, sources):
            call = self._call(*barrier)
            return unknown(*call.arguments).tagged(call)
        return _blurred(*(self._registers.get(name, UNKNOWN) for each in sources for name in _REGISTER.findall(each)))

    def _call(self, name: str, operands: list[str]) -> Call:
        return self._walker.record(Call, self._node, name=name, arguments=list(map(self._value, operands)))

    def _value(self, operand: str) -> Value:
        """An address stands without its offset."""
        if (number := integer_value(operand.lstrip("-"))) is not None:
            return constant(-number if operand.startswith("-") else number)
        name = next(iter(_REGISTER.findall(operand)), "")
        if name not in self._registers and name in self._operands:
            return self._walker.value(part(self._operands[name], "value"))
        return self._registers.get(name) or self._special(name)

    def _special(self, register: str) -> Value:
        machine, (name, _, axis) = self._walker.machine, register.lstrip("%").partition(".")
        if name in _VECTORS and axis:
            return machine.variables[_VECTORS[name]].members[axis]
        if name in ("laneid", "warpid"):
            return operate("%" if name == "laneid" else "/", machine.rank, constant(WARP_SIZE))
        return UNKNOWN.tagged(Tag.PROCESSOR_ID) if name == "smid" else _ANYTHING


def _is_jump(instruction: Instruction) -> bool:
    return instruction.opcode.partition(".")[0] == "bra" and bool(instruction.operands)


def _blurred(*sources: Value) -> Value:
    tags = (tag for source in sources for tag in source.tags)
    return _ANYTHING.tagged(*(tag for tag in tags if isinstance(tag, Event) or tag is Tag.PROCESSOR_ID))


def _barrier(name: str, modifiers: list[str], sources: list[str]) -> tuple[str, list[str]] | None:
    """The call that the instruction stands for, and the operands that tell which barrier and phase it is about."""
    kind = next((each for each in modifiers if each != "cta"), "")
    if name == "mbarrier" and kind in ("arrive", "test_wait", "try_wait"):
        return ARRIVAL if kind == "arrive" else WAIT, sources[: 1 + ("parity" in modifiers)]
    if name not in ("bar", "barrier") or kind not in ("sync", "red", "arrive"):
        return None
    has_count = len(sources) > 1 + (kind == "red")
    return ARRIVAL if kind == "arrive" else MEETING if has_count else PTX_BARRIER, sources[:1] or [""]
