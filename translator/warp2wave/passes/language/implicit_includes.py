"""A `.cu` file relies on what nvcc includes before its first line.

hipcc includes less, so the file gets `warp2wave/prelude.h`. That brings in the HIP runtime and the same parts of the C
library, allows the narrowing in braces that nvcc allows, and adds CUDA's overloads of `min`, `max` and other math
functions. Without them, `min(1.5f, 2.5f)` on the host and `min(-1, 2u)` on the device compile to something else.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.support.headers import PRELUDE
from warp2wave.syntax.compilers import QUALIFIERS, is_hip_predefined
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

_C_LIBRARY = frozenset(
    {"assert", "memcpy", "memset", "memcmp", "strlen", "strcmp", "strcpy", "clock", "isfinite", "isnan", "isinf"}
)


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda or not (unit.project.is_device_source(unit.path) or _is_built_both_ways(unit)):
        return
    first = next((run[0] for run in (unit.file.code, *(d.tokens for d in unit.file.directives)) if run), None)
    knows_hip = language_suffix(unit.path) in HEADER_SUFFIXES and any(map(is_hip_predefined, unit.file.names))
    knows_hip &= not unit.project.assumptions_for(unit.path).ignores_rocm_arms
    if first and not knows_hip and (_uses_cuda(unit) or _includes_cuda(unit)):
        yield Change(first, include=PRELUDE)


def _is_built_both_ways(unit: Unit) -> bool:
    """Whether it is a C++ file with device code under `#ifdef __CUDACC__`, which some builds give to nvcc."""
    if language_suffix(unit.path) in HEADER_SUFFIXES or not unit.index.is_root(unit.path):
        return False
    qualifiers = unit.file.occurrences(("__global__", "__device__"))
    return any(unit.file.function_of(token) for token in qualifiers)


def _is_implicit(unit: Unit, name: str) -> bool:
    return name in QUALIFIERS or name in _C_LIBRARY or name in unit.tables.unchanged or name in unit.tables.names


def _uses_cuda(unit: Unit) -> bool:
    file = unit.file
    macros = [macro for macro in file.macros.values() if len(file.names[macro.name]) > 1]
    names = {token.text for token in file.code} | {
        word for macro in macros for word in macro.body if word not in QUALIFIERS
    }
    return any(_is_implicit(unit, name) for name in names) or bool(unit.pasting.formed or file.launches)


def _includes_cuda(unit: Unit) -> bool:
    headers = (path for path in unit.index.closure(unit.path) if path != unit.path)
    return any(_is_implicit(unit, name) for path in headers for name in unit.index.outlines[path].names)
