"""A device-wide radix sort of floating-point keys is given only some of their bits.

rocPRIM refuses that with an error, and leaves the output as it was. Its segmented sort ignores the range for short
segments. Sort on all the bits, or turn the keys into integers first.
"""

from collections.abc import Iterator, Sequence

from warp2wave.core.outcomes import Problem, note, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.clang.places import Place
from warp2wave.syntax.brackets import call_arguments
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.variables import declared_type

TRIGGERS = ("DeviceRadixSort", "DeviceSegmentedRadixSort")
_FLOAT_BITS = {"float": 32, "double": 64} | dict.fromkeys(("half", "__half", "nv_bfloat16", "__nv_bfloat16"), 16)
_INTEGER_ENDINGS = ("char", "short", "int", "long", "unsigned", "_t")
_HELP = "sort on all the bits, or turn the keys into integers first"


def check(unit: Unit) -> Iterator[Problem]:
    buffers = {each.next.next.next.next.text: each.next.next.text for each in unit.tokens("DoubleBuffer")}
    for sorter in unit.tokens(*TRIGGERS):
        function = sorter.next.next
        arguments = call_arguments(function) or []
        if len(arguments) < 5 or not arguments[2]:
            continue
        keys = arguments[2][-1]
        arrays = (1 if keys.text in buffers else 2) * (2 if "Pairs" in function.text else 1)
        bits = arguments[3 + arrays + 3 * ("Segmented" in sorter.text) :][:2]
        if not bits or _is_whole(unit, bits, None):
            continue
        cast = [token.text for token in arguments[2][:4]]
        is_cast = cast[:1] == ["("] and cast[2:] == ["*", ")"]
        key = cast[1] if is_cast else buffers.get(keys.text) or _element(unit, keys)
        if key in _FLOAT_BITS and not _is_whole(unit, bits, _FLOAT_BITS[key]):
            yield warning(function, f"rocPRIM cannot sort `{key}` keys on only some of their bits", _HELP)
        elif key not in _FLOAT_BITS and not key.endswith(_INTEGER_ENDINGS):
            yield note(function, "if these keys are floats, rocPRIM cannot sort on only some of their bits", _HELP)


def _is_whole(unit: Unit, bits: Sequence[Sequence[Token]], width: int | None) -> bool:
    first, *last = bits
    reaches_top = not last or any(each.text == "sizeof" for each in last[0]) or unit.constant(last[0]) == width
    return unit.constant(first) == 0 and reaches_top


def _element(unit: Unit, pointer: Token) -> str:
    """Asked at the latest declaration, since libclang drops the call."""
    earlier = (each for each in reversed(unit.tokens(pointer.text)) if each.start < pointer.start)
    declared = next((each for each in earlier if each.previous.text in ("*", "__restrict__")), None)
    found = declared and unit.type_at(Place(unit.path, declared.start, declared.text))
    if not found:  # as in a template
        return written.name if declared and (written := declared_type(declared)) else ""
    return found.name.removesuffix("const").rstrip(" *")
