"""Rules for `asm` statements."""

from warp2wave.engine.unit import Unit


def applies(unit: Unit) -> bool:
    return not unit.file.names.keys().isdisjoint({"asm", "__asm", "__asm__"})
