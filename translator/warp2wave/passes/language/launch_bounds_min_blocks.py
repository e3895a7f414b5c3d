"""The second argument of `__launch_bounds__` means something else in HIP.

CUDA counts blocks on a multiprocessor, and HIP counts wavefronts on a SIMD. Copied as it is, `(128, 8)` asks gfx942 for
8 waves, which caps the kernel at 64 registers; 8 blocks of 128 threads are 4 waves. `W2W_LAUNCH_BOUNDS` takes CUDA's
arguments and converts them for the target, as `ceil(blocks * ceil(threads / wavefront) / 4)`.

It also stands in where the first argument may be 0 or over 1,024, which in CUDA sets no bound.
"""

from collections.abc import Iterator

from warp2wave.core.graphs import reachable
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import call_arguments
from warp2wave.syntax.tokens import Token, integer_value

TRIGGERS = ("__launch_bounds__",)


def check(unit: Unit) -> Iterator[Change]:
    for token in unit.tokens("__launch_bounds__") if unit.is_cuda else ():
        arguments = call_arguments(token)
        if (
            arguments
            and token.previous.text != "define"
            and (len(arguments) > 1 or unit.may_hide_comma(arguments[0]) or _may_be_unbounded(unit, arguments[0]))
        ):
            yield unit.rename(token, "W2W_LAUNCH_BOUNDS", "warp2wave/launch_bounds.h")


def _may_be_unbounded(unit: Unit, argument: list[Token]) -> bool:
    """Whether such a number is written there, in a macro that it uses, or as the value of a name in it."""

    def values(word: str) -> set[str]:
        return unit.words_of(token.next.next for token in unit.file.names.get(word, ()) if token.next.text == "=")

    numbers = map(integer_value, reachable(unit.words_of(argument), values))
    return any(number is not None and not 0 < number <= 1024 for number in numbers)
