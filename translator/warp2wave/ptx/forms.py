"""The table of instruction forms, `rules/ptx.toml`."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from warp2wave.core.tables import read_table
from warp2wave.ptx.syntax import Instruction, Operand, PtxError


@dataclass(frozen=True)
class Slot:
    name: str
    pattern: str
    is_optional: bool


@dataclass(frozen=True)
class Form:
    slots: tuple[Slot, ...]  # the opcode, then the modifiers
    operands: tuple[str, ...]
    template: str
    header: str


@dataclass(frozen=True)
class Match:
    form: Form
    values: dict[str, str]  # the C++ for each named slot, and for `flags`


def table() -> dict[str, Any]:
    return read_table("ptx.toml")


def find_form(instruction: Instruction) -> Match:
    opcode, *modifiers = instruction.name.split(".")
    for form in _forms().get(opcode, ()):
        if _takes(form, instruction.operands) and (values := _fill(form, [opcode, *modifiers])) is not None:
            return Match(form, values)
    for pattern, reason in table()["refusals"].items():
        if re.match(pattern, instruction.name):
            message = f"`{instruction.name}` cannot be ported: {reason.get('problem', '')}"
            raise PtxError(message, reason.get("help", ""), reason.get("feature", ""))
    raise PtxError(f"`{instruction.name}` is not translated")


@cache
def _forms() -> dict[str, list[Form]]:
    forms = defaultdict(list)
    for header, rows in table()["forms"].items():
        for notation, template in rows.items():
            slots, operands = re.split(r":(?: |$)", notation)
            form = Form(tuple(map(_slot, slots.split())), tuple(operands.split()), template, f"warp2wave/{header}")
            for opcode in form.slots[0].pattern.split("|"):
                forms[opcode].append(form)
    return forms


def _slot(notation: str) -> Slot:
    name, _, pattern = notation.removesuffix("?").rpartition("=")
    return Slot(name, _with_sets(pattern), notation.endswith("?"))


def _with_sets(pattern: str) -> str:
    sets = table()["sets"]
    return re.sub(r"\w+", lambda word: _with_sets(sets[word[0]]) if word[0] in sets else word[0], pattern)


def _takes(form: Form, operands: tuple[Operand, ...]) -> bool:
    if not sum(not each.endswith("?") for each in form.operands) <= len(operands) <= len(form.operands):
        return False
    is_move = form.slots[0].pattern == "mov"  # which packs or unpacks, by where its braces are
    return all(
        (operand.bracket == "[") == wanted.startswith("[")
        and (not is_move or (len(operand.terms) > 1) == wanted.startswith("{"))
        for wanted, operand in zip(form.operands, operands, strict=False)
    )


def _fill(form: Form, words: list[str]) -> dict[str, str] | None:
    """Modifiers may come in any order, as they may for ptxas. Each slot takes the first that fits it."""
    values, flags = {}, []
    same, renamed = table()["flags"]["same"], table()["flags"]["renamed"]
    for slot in form.slots:
        word = next((each for each in words if re.fullmatch(slot.pattern, each)), "")
        if word:
            words.remove(word)
        elif not slot.is_optional:
            return None
        if slot.name:
            values[slot.name] = table()["spellings"].get(slot.name.rstrip("23"), {}).get(word, word)
        elif slot is not form.slots[0] and (word in same or word in renamed):
            flags.append(f"ptx::{renamed.get(word, word)}")
    return None if words else values | {"flags": " | ".join(flags)}
