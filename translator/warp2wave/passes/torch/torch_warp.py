"""Torch's warp helpers mean 64 lanes on ROCm, while the port keeps warps of 32.

So `C10_WARP_SIZE` and `at::cuda::warp_size()` become `W2W_WARP_SIZE`, and `WARP_SHFL` and its kin get that width.
Torch's device properties are passed through `w2w::as_assumed`, which gives the warp size and compute capability that
the kernels assume. A helper that takes no width is a finding: write it with CUDA's intrinsics, which are translated.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.torch import has_torch_code
from warp2wave.support.headers import TARGET
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import after_template_arguments, call_arguments, closing
from warp2wave.syntax.tokens import Token

_WIDTH = "W2W_WARP_SIZE"
_PROPERTIES_HEADER = "warp2wave/torch_properties.h"
_SIZES = ("C10_WARP_SIZE", "C10_WARP_SIZE_LOWER_BOUND", "C10_WARP_SIZE_UPPER_BOUND")
_SHUFFLES = ("WARP_SHFL", "WARP_SHFL_UP", "WARP_SHFL_DOWN", "WARP_SHFL_XOR")
_WHOLE_WAVEFRONT = {
    "WARP_BALLOT": "write `__ballot_sync(mask, predicate)`",
    "ACTIVE_MASK": "write `__activemask()`",
    **dict.fromkeys(("WarpReduceSum", "WarpReduceMax", "WarpReduce"), "write the loop with `WARP_SHFL_DOWN`"),
}
_BLOCK_REDUCTIONS = ("BlockReduceSum", "BlockReduceMax", "BlockReduce")


def check(unit: Unit) -> Iterator[Change | Problem]:
    if not unit.is_cuda or not has_torch_code(unit.project):
        return
    yield from _properties(unit)
    if not unit.has_logical_warps:
        return
    for token in _of_torch(unit, *_SIZES):
        if token.previous.text not in ("ifdef", "ifndef", "defined") and token.previous.previous.text != "defined":
            yield unit.rename(token, _WIDTH, TARGET)
    for first, last in _cuda_calls(unit, "warp_size"):
        yield Change(first, [Edit(first.start, last.end, _WIDTH)], TARGET)
    for token in _of_torch(unit, *_SHUFFLES):
        opener = after_template_arguments(token)
        arguments = call_arguments(opener.previous) if opener else None
        if arguments and len(arguments) == 2 and arguments[1][-1].text != "__VA_ARGS__":
            yield Change(token, [insert(closing(opener).start, f", {_WIDTH}")], TARGET)
        elif not arguments or len(arguments) < 3:
            message = f"`{token.text}` spans 64 lanes on ROCm unless it is given a width, and none shows here"
            yield warning(token, message, "call it with `C10_WARP_SIZE` as its third argument")
    for token in filter(_is_called, _of_torch(unit, *_WHOLE_WAVEFRONT)):
        message = f"torch's `{token.text}` spans 64 lanes on ROCm, so it would mix two of this code's warps"
        yield error(token, message, _WHOLE_WAVEFRONT[token.text])
    for token in filter(_is_called, _of_torch(unit, *_BLOCK_REDUCTIONS)):
        message = f"torch's `{token.text}` is right on ROCm only in a block whose size is a multiple of 64"
        yield warning(token, message, "check the block size of each launch, or use `cub::BlockReduce`")


def _properties(unit: Unit) -> Iterator[Change]:
    wrapper = "as_assumed" if unit.has_logical_warps else "as_assumed_at_hardware_width"
    assumed = ["warpSize", "major", "minor"]
    if unit.project.assumptions.reports_shared_limit:
        assumed += "sharedMemPerBlockOptin", "sharedMemPerMultiprocessor"
    for first, last in _cuda_calls(unit, "getCurrentDeviceProperties", "getDeviceProperties"):
        reads_other_member = last.next.text == "->" and last.next.next.text not in assumed
        if not reads_other_member and not first.previous.previous.text.startswith("as_assumed"):
            yield Change(first, [insert(first.start, f"w2w::{wrapper}("), insert(last.end, ")")], _PROPERTIES_HEADER)


def _of_torch(unit: Unit, *names: str) -> list[Token]:
    """Projects often have their own helpers under torch's names."""

    def is_own(token: Token) -> bool:
        is_defined = unit.index.macros_seen_by(unit.path, token.text) or unit.visible.definitions(token.text)
        return bool(is_defined) and token.previous.previous.text != "cuda_utils"

    return [token for token in unit.tokens(*names) if unit.file.side(token) is Side.SHARED and not is_own(token)]


def _is_called(token: Token) -> bool:
    """CUB has classes with some of these names."""
    if token.previous.text == "::":
        return token.previous.previous.text == "cuda_utils"
    return token.previous.text not in (".", "->") and token.text not in ("WarpReduce", "BlockReduce")


def _cuda_calls(unit: Unit, *names: str) -> Iterator[tuple[Token, Token]]:
    """The first and last token of each call of a function in `at::cuda`."""
    for token in unit.tokens(*names):
        first = token.previous.previous.previous.previous
        is_in_namespace = [first.text, first.next.next.text, token.previous.text] == ["at", "cuda", "::"]
        if is_in_namespace and token.next.text == "(" and unit.file.side(token) is Side.SHARED:
            yield first.previous if first.previous.text == "::" else first, closing(token.next)
