"""Faults that compile, in code that is already HIP."""

from warp2wave.engine.unit import Unit


def applies(unit: Unit) -> bool:
    return unit.is_written_for_hip
