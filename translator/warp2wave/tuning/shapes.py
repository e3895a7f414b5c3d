"""New shapes for the launches of a kernel whose results do not depend on them."""

from itertools import product, takewhile

from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.brackets import enclosing
from warp2wave.syntax.expressions import CHANGING, words
from warp2wave.syntax.tokens import Token
from warp2wave.tuning.accesses import Arrays
from warp2wave.tuning.choices import Shape
from warp2wave.tuning.kernels import Kernel
from warp2wave.tuning.launches import LaunchSite
from warp2wave.tuning.occupancy import Resources, Target

_BLOCKS = (256, 128, 192, 64)  # in order of preference: 256 did best in AMD's studies
_PURE_CALLS = frozenset({"dim3", "min", "max", "sizeof", "ceil", "size", "int", "unsigned", "size_t"})


def best_shape(kernel: Kernel, instances: list[Resources], target: Target, is_everywhere: bool) -> Shape | None:
    if not kernel.independence or not instances:
        return None

    def blocks(threads: int) -> int:
        return min(target.occupancy(each, threads, kernel.dynamic_lds).blocks for each in instances)

    allowed = [each for each in _BLOCKS if each <= min(used.most_threads for used in instances)]
    block = max(allowed, key=lambda threads: blocks(threads) * threads, default=None)
    fills = is_everywhere and kernel.independence.is_strided
    return Shape(block, is_everywhere, blocks(block) * fills) if block else None


def reshaped_sites(project: Project, kernel: Kernel, shape: Shape | None, wavefront: int) -> list[LaunchSite]:
    def gains(site: LaunchSite) -> bool:
        if site.threads and site.threads % wavefront and site.blocks != 1:
            return True
        return bool(shape and shape.is_everywhere and (shape.blocks_per_unit or site.threads != shape.block))

    return [
        site for site in kernel.launches if shape and _can_reshape(project, kernel, site, wavefront) and gains(site)
    ]


def limit_factors(kernel: Kernel, site: LaunchSite) -> list[list[Token]]:
    """The arguments whose product is the index from which on the kernel's threads do nothing."""
    places = kernel.independence.limit if kernel.independence else ()
    given = [site.arguments[place] if place < len(site.arguments) else [] for place in places]
    return given if all(each and _is_pure(each) for each in given) else []


def _can_reshape(project: Project, kernel: Kernel, site: LaunchSite, wavefront: int) -> bool:
    if not kernel.independence or not site.shape or project.tree.is_excluded(site.path):
        return False
    if any((axis.constant or 1) != 1 for run in site.runs for axis in (*run.grid[1:], *run.block[1:])):
        return False
    # With no limit, the number of threads must stay exactly the same.
    is_exact = site.blocks is not None and site.threads is not None and site.blocks * site.threads % wavefront == 0
    is_free = kernel.independence.is_strided or bool(limit_factors(kernel, site)) or is_exact
    may_overlap = _may_overlap(Model(project, site.path), kernel.independence.arrays, site)
    return is_free and not may_overlap and all(map(_is_pure, site.shape[:2]))


def _may_overlap(model: Model, arrays: Arrays, site: LaunchSite) -> bool:
    """Whether an array that is written comes from the same pointer as another."""
    places = (*arrays.written, *arrays.others)
    if any(place >= len(site.arguments) for place in places):
        return True
    is_serial = (site.blocks, site.threads) == (1, 1)
    origins = {place: _origin(model, site.arguments[place], is_serial) for place in places}
    return any(
        origins[first] == origins[second]
        and not (arrays.is_in_step and words(site.arguments[first]) == words(site.arguments[second]))
        for first, second in product(arrays.written, places)
        if first != second
    )


def _origin(model: Model, pointer: list[Token], is_serial: bool) -> list[str]:
    """Without casts and offsets. A lone thread may be there to keep order, so then any two parameters overlap."""
    start = next((at for at, token in enumerate(pointer) if model.variables.declarator(token)), 0)
    stops = ("+", "-", ")", "[") if pointer[0].text == "&" else ("+", "-", ")")
    base = list(takewhile(lambda token: token.text not in stops, pointer[start:]))
    value = ranges(model).changes.last_value(base[0]) if len(base) == 1 else []
    if any(map(model.variables.declarator, value)) and not any("alloc" in word.lower() for word in words(value)):
        return _origin(model, value, is_serial)
    is_parameter = base and enclosing(model.variables.declarator(base[0]) or base[0]).text == "("
    return [] if is_serial and is_parameter else words(base)


def _is_pure(expression: list[Token]) -> bool:
    """The new grid and the new block each evaluate it."""
    return not any(
        token.text in CHANGING or (token.is_name and token.next.text == "(" and not _is_pure_call(token.text))
        for token in expression
    )


def _is_pure_call(name: str) -> bool:
    return name in _PURE_CALLS or any(word in name.lower() for word in ("ceil", "div", "round"))
