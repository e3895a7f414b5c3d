"""`threadIdx` or one of its kin is used whole, in code that has `uint3`.

In CUDA, `threadIdx` is a `uint3`. HIP's has a type of its own, which converts only to `dim3`. `w2w::coordinates`
gives a value that converts to both.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit

_BEFORE_VALUE = frozenset({"=", "(", ",", "return", "{", "?", ":", "+", "-", "*"})
TRIGGERS_IN_VIEW = ("uint3",)


def check(unit: Unit) -> Iterator[Change]:
    wrapper = unit.wrapper("w2w::coordinates")
    for token in unit.tokens("threadIdx", "blockIdx", "blockDim", "gridDim") if unit.is_cuda else ():
        is_whole = token.next.text not in (".", "(", "=", "##") and token.previous.text in _BEFORE_VALUE
        if not is_whole or token.previous.previous.text in ("coordinates", wrapper) or not unit.in_device_code(token):
            continue
        if not unit.variables.declarator(token) and any(unit.index.naming(unit.index.closure(unit.path), "uint3")):
            yield Change(token, [insert(token.start, f"{wrapper}("), insert(token.end, ")")], "warp2wave/coordinates.h")
