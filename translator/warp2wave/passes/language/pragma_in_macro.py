"""A macro's body is a `#pragma`.

nvcc preprocesses a file twice, so `#define UNROLL #pragma unroll` works. clang does so once, and the body becomes
`_Pragma("unroll")`.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.directives import macro_body

TRIGGERS = ("pragma",)


def check(unit: Unit) -> Iterator[Change]:
    for directive, macro in unit.file.macros.items() if unit.is_cuda else ():
        body = macro_body(directive)
        if macro.body[:2] == ("#", "pragma") and macro.parameters is None and body[2:] and unit.is_translated(body[0]):
            text = "".join(" " * (token.previous.end < token.start) + token.text for token in body[2:]).strip()
            quoted = text.replace("\\", "\\\\").replace('"', '\\"')
            yield Change(body[0], [Edit(body[0].start, body[-1].end, f'_Pragma("{quoted}")')])
