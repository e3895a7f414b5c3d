"""A `CUdeviceptr` is stored in a member of a driver API struct.

`CUdeviceptr` is an integer, and stays one, so that arithmetic on it keeps its meaning. HIP's structs hold pointers,
so what is assigned to a member such as `srcDevice` is cast.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import last_before


def check(unit: Unit) -> Iterator[Change]:
    cast = unit.wrapper("(hipDeviceptr_t)")
    # In this struct of the runtime's, the members are the devices' numbers.
    declarators = (token.next for token in unit.tokens("cudaMemcpy3DPeerParms"))
    with_numbers = {(token if token.is_name else token.next).text for token in declarators}
    for member in unit.tokens(*unit.tables.device_pointer_fields):
        first = member.next.next
        is_stored = member.previous.text in (".", "->") and member.next.text == "="
        is_cast = first.next.text == "hipDeviceptr_t" or first.text == cast
        if not is_stored or member.text in unit.index.declarations or is_cast:
            continue
        if member.previous.previous.text in with_numbers:
            continue
        last = last_before(first, frozenset(";,"))
        if last and any(n.startswith(("CUDA_", "CUdeviceptr")) for n in unit.names_in_view & unit.tables.names.keys()):
            opener = insert(first.start, f"{cast}(") if unit.is_portable else insert(member.next.end, f" {cast}(")
            edits = [opener, insert(last.end, ")")]
            yield Change(member, edits, PORTABLE if unit.is_portable else None)
