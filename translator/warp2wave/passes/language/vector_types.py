"""The code relies on `float2` and its kin being plain structs.

HIP's are classes with operators and constructors. A project's own operator is then ambiguous, or silently loses to
HIP's element-wise one, and `float2 a{3.f}` is (3, 3) where CUDA gives (3, 0). `double4` is also aligned differently,
as most are in C. Where the code has such an operator, initialiser or type, or a structured binding,
`warp2wave/vector_types.h` puts CUDA's plain structs behind the same names, in every file that could be linked with it.
A project that builds its operators only for NVIDIA gets element-wise ones, as it would from HIP.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.clang.places import Place
from warp2wave.meaning.halves import may_read_halves
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.outline import Outline
from warp2wave.meaning.tree.project import Project, per_group, remembered
from warp2wave.meaning.unknown import Type, Unknown
from warp2wave.support.headers import VECTOR_TYPES, VECTOR_TYPES_WITH_HALVES
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import last_before
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.type_uses import ANY_TYPE, WHOLE, TypeUse

_VECTOR = re.compile(
    r"(?:u?(?:char|short|int|long|longlong)|float|double)(?P<size>[1-4])|cu(?:Float|Double|fft|fftDouble)?Complex"
)
_ALIGNED_DIFFERENTLY = frozenset({"double4", "long4", "ulong4", "longlong4", "ulonglong4"})


def check(unit: Unit) -> Iterator[Change]:
    project = unit.project
    if not unit.is_cuda or not context(project, unit.path):
        return
    paths = unit.index.compiled_with(unit.path)
    if not any(_may_name_vectors(project, path) for path in paths):
        return
    include = VECTOR_TYPES_WITH_HALVES if may_read_halves(project, paths) else VECTOR_TYPES
    if any(_is_for_nvidia_alone(unit, token) for token in unit.file.names.get("operator", ())):
        yield Change(unit.file.tokens[0], include=include, also_includes=["warp2wave/vector_operators.h"])
    if project.is_device_source(unit.path):
        yield from (Change(token, include=include) for token in unit.file.tokens[:1])
    elif not all(map(project.is_device_source, unit.index.roots(unit.path))):
        headers = project.toolkit_headers(unit.path)
        yield from (Change(header.item, include=include) for header, _ in headers if header.item.is_include)


def _is_for_nvidia_alone(unit: Unit, operator: Token) -> bool:
    """Whether it is one on vectors, in whose place the project's HIP build takes HIP's."""
    if unit.file.side(operator) not in (Side.NVIDIA, Side.CUDA_DEFAULT):
        return False
    return any(_VECTOR.fullmatch(token.text) for token in operator.through(last_before(operator, frozenset("{;"))))


@remembered
def _pasted_vectors(project: Project, path: str) -> set[str]:
    is_pasting = project.index.outlines[path].names & _pasting_macros(project)
    return set(filter(_VECTOR.search, Model(project, path).pasting.results)) if is_pasting else set()


def _pasting_macros(project: Project) -> frozenset[str]:
    """Those that may paste a size, or an argument that is one, onto a name."""

    def may_form_vector(macro: Macro) -> bool:
        after = {word for before, word in pairwise(macro.body) if before == "##"}
        return not after.isdisjoint({*"1234", *(macro.parameters or ())})

    return project.remember(_pasting_macros, lambda: project.index.macros_reaching(may_form_vector))


@remembered
def _may_name_vectors(project: Project, path: str) -> bool:
    # Lowered PTX brings in `uint32_t`, which must not earn a file another include on the next run.
    names = re.sub(r"\bu?int\d+_t\b", "", " ".join(project.index.outlines[path].names))
    bodies = (set(macro.item.body) for macro in project.index.outlines[path].macros if "##" in macro.item.body)
    return bool(
        _VECTOR.search(names) or any(body & {"2", "3", "4"} for body in bodies) or _pasted_vectors(project, path)
    )


@per_group
def context(project: Project, group: list[str]) -> bool:
    """Whether the program needs the plain types."""
    outlines = {path: project.index.outlines[path] for path in group if project.is_cuda(path)}
    spelled = set[str]().union(*(outline.names for outline in outlines.values()))
    if not project.libraries(group[0]):
        return False
    if _has_cause(project, outlines, spelled):
        return True
    pasted = set[str]().union(*(_pasted_vectors(project, path) for path in outlines))
    return not pasted <= spelled and _has_cause(project, outlines, spelled | pasted)


def _has_cause(project: Project, outlines: dict[str, Outline], names: set[str]) -> bool:
    found = (_VECTOR.fullmatch(name.removeprefix("make_")) for name in names)
    sizes = {match[0]: int(match["size"] or 2) for match in found if match}
    if not sizes or not _ALIGNED_DIFFERENTLY.isdisjoint(sizes):
        return bool(sizes)
    aligned = {name for name, size in sizes.items() if size % 2 == 0}
    if any(project.is_reached_from_c(path) and not aligned.isdisjoint(each.names) for path, each in outlines.items()):
        return True
    by_file = {path: outline.type_uses.value for path, outline in outlines.items()}
    # HIP's names are aliases, which `struct` cannot precede.
    if any(file.elaborated & sizes.keys() or file.bindings & {*sizes.values()} for file in by_file.values()):
        return True
    related = {*sizes, *(f"make_{name}" for name in sizes), *_pasting_macros(project), "decltype"}
    definitions = [item for file in by_file.values() for item in file.definitions.items()]
    definitions += [
        (macro.item.name, set(macro.item.body)) for outline in outlines.values() for macro in outline.macros
    ]
    while more := {name for name, words in definitions if name not in related and not related.isdisjoint(words)}:
        related |= more
    sizes[ANY_TYPE] = max(2, *sizes.values())
    uses = [
        (path, use)
        for path, file in by_file.items()
        for use in file.uses
        if use.words & related or ANY_TYPE in use.words
    ]
    # libclang is needed only if no plain case is found.
    uses.sort(key=lambda each: sizes.keys().isdisjoint(each[1].words))
    models = cache(lambda path: Model(project, path))
    return any(_differs(use, _type_of(use, related, sizes, partial(models, path)), sizes) for path, use in uses)


def _type_of(use: TypeUse, related: set[str], sizes: dict[str, int], model: Callable[[], Model]) -> Type | Unknown:
    words = {word for word in use.words if word in related or word in (ANY_TYPE, "<")}
    if len(words) == 1 and words <= sizes.keys():
        return Type(words.pop(), is_array=use.is_array)
    return model().type_at(Place(model().path, *use.named_at))


def _differs(use: TypeUse, written: Type | Unknown, sizes: dict[str, int]) -> bool:
    """Whether HIP's classes may take it otherwise than plain structs do."""
    if isinstance(written, Unknown):
        return use.given is None or min(use.given, use.given_to_elements) < sizes[ANY_TYPE] or "<" not in use.words
    if use.given is None:
        return written.name in sizes
    holds_vectors = any(map(_VECTOR.fullmatch, written.parts))  # then no list counts as full
    return (use.given_to_elements if written.is_array else use.given) < sizes.get(written.name, WHOLE * holds_vectors)
