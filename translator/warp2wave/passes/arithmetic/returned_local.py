"""A device function returns the address of its own variable, or a view that holds it.

The variable ends with the call. nvcc happens to keep its values, while clang deletes the stores to it, so the caller
reads something else. No edit inside the function can give each call storage that lasts. Return the array by value and
make the view in the caller, or have the caller pass the storage.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.outcomes import Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.addresses import Addresses, Holds

TRIGGERS = ("return",)
_HELP = "return the values themselves and make the view in the caller, or have the caller pass the storage"


def check(unit: Unit) -> Iterator[Problem]:
    for function in unit.file.blocks.functions:
        if not unit.device_code.runs(function):
            continue
        for keyword, holds in Addresses(unit, function).returns():
            if holds and unit.is_translated(keyword):
                report, verb = (error, "holds") if holds is Holds.YES else (warning, "may hold")
                message = f"this {verb} the address of a variable of `{function.title}`, whose values clang discards"
                yield replace(report(keyword, message, _HELP), is_unused=bool(unit.unused_part(keyword)))
