"""Code that uses half or bfloat16 also reads a library that brings in HIP's classes for them.

`warp2wave/half.h` and `warp2wave/bfloat16.h` give those classes CUDA's conversions and comparisons, but only if they
are the first to read them. So they are included before the library.
"""

from collections.abc import Iterable, Iterator, Sequence

from warp2wave.core.edits import Span
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.halves import library_may_read_halves
from warp2wave.support.headers import BFLOAT16, HALF, support_header_name
from warp2wave.syntax.compilers import Pass

_TYPES = {
    HALF: ("half", "half2", "__half", "__half2", "nv_half", "__nv_half", "nv_half2", "__nv_half2", "__float2half"),
    BFLOAT16: ("nv_bfloat16", "nv_bfloat162", "__nv_bfloat16", "__nv_bfloat162", "__float2bfloat16"),
}
_SWITCHES = {"__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF2_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__"}
TRIGGERS_IN_VIEW = (*_TYPES[HALF], *_TYPES[BFLOAT16])


def check(unit: Unit) -> Iterator[Change]:
    paths = unit.index.closure(unit.path).keys()
    if not (unit.is_cuda and library_may_read_halves(unit.project, paths)):
        return
    included = {support_header_name(header.name) for header in unit.file.headers}
    for header, names in _TYPES.items():
        if any(name in unit.index.outlines[path].names for path in paths for name in names):
            for place in _places(unit):
                switches = [] if header in included else list(_switches(unit, paths))
                yield Change(place, include=header, settings=switches)


def _places(unit: Unit) -> Sequence[Span]:
    """A host file may be built without the GPU, so there the include goes with the toolkit's."""
    project = unit.project
    if project.is_device_source(unit.path):
        return unit.file.tokens[:1]
    if all(project.is_device_source(root) or project.is_c_source(root) for root in unit.index.roots(unit.path)):
        return []
    return [header.item for header, _ in project.toolkit_headers(unit.path) if header.item.is_include][:1]


def _switches(unit: Unit, paths: Iterable[str]) -> Iterator[str]:
    """The lines that turn half's operators and conversions on or off, which must now come earlier too."""
    for path in sorted(paths):
        for name in sorted(_SWITCHES & unit.index.outlines[path].names):
            file = unit.project.read(path)
            for line in file.directives:
                is_set = line.keyword in ("define", "undef") and line.subject.text == name
                if is_set and file.arms.at(line.start).is_active(Pass.DEVICE) is not False:
                    value = file.source.text[line.subject.end : line.end].rstrip()
                    yield f"#{line.keyword} {unit.tables.names[name].hip}{value}"
