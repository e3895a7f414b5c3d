"""A struct whose members HIP orders differently is initialised by position.

`cudaKernelNodeParams` starts with the function, and `hipKernelNodeParams` with the block size. The same values would
land in other members. Assign the members by name.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import arguments

_ZERO = frozenset({"0", "NULL", "nullptr", "{", "}", ","})


def check(unit: Unit) -> Iterator[Problem]:
    for use in unit.uses():
        if use.row.name not in unit.tables.reordered_types:
            continue
        brace = use.token.next.next if use.token.next.is_name else use.token.next
        brace = brace.next if brace.text == "=" else brace
        values = arguments(brace) if brace.text == "{" else None
        if values and values[0][0].text != "." and any(token.text not in _ZERO for value in values for token in value):
            message = f"HIP orders the members of `{use.row.name}` differently, so these values would land in others"
            yield error(use.token, message, "start from `= {}`, and assign each member by name")
