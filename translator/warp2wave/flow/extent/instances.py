"""The extent of each instance of a kernel that its launches name."""

from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

from warp2wave.flow.builtins import AXES
from warp2wave.flow.evaluation import SIZE
from warp2wave.flow.events import Launch
from warp2wave.flow.extent.bounds import Range, UnboundedError, exactly
from warp2wave.flow.extent.statements import Walker, readable_body
from warp2wave.flow.extent.variables import Frame, Place, Variable
from warp2wave.flow.shared_requests import found_once, lds_of
from warp2wave.flow.traces import traces_of
from warp2wave.meaning.kernel_heads import Kernel
from warp2wave.meaning.model import Model
from warp2wave.meaning.shared_variables import shared_variables
from warp2wave.meaning.tree.linking import device_linked
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.bodies import part
from warp2wave.syntax.marks import PTX_SHARED

_MOST_INSTANCES = 16
_LARGEST_BLOCK = (1024, 1024, 64)
Given = tuple[tuple[str, int], ...]  # the values of a template's parameters, and the sizes of its types


class Extent(NamedTuple):
    bytes: int | None  # None if it may be more than fits
    block: tuple[int, ...] | None  # None for any
    constants: dict[str, int]  # expressions whose values it rests on


def extents_of(model: Model, kernel: Kernel) -> list[Extent]:
    def find() -> Iterator[Extent]:
        room = lds_of(model.project) - shared_variables(model).static_size(kernel.function).least
        for given, block in list(_instances(model, kernel).items())[:_MOST_INSTANCES]:
            try:
                yield _extent(model, kernel, given, block, room)
            except (UnboundedError, TooLargeError, RecursionError):
                yield Extent(None, block, {})

    key = (Extent, model.path, kernel.function.name.start)
    return found_once(model.project, key, lambda: find() if _is_all_in_view(model) else ())


def _is_all_in_view(model: Model) -> bool:
    """Whether kernels are all that declare dynamic shared memory, and nothing asks for its size."""
    if not all(each.is_in_kernel for each in shared_variables(model).dynamic_in_view()):
        return False
    marked = (
        path for path in model.index.compiled_with(model.path) if PTX_SHARED in model.index.outlines[path].other_names
    )
    is_linked = model.has_separable_code or bool(device_linked(model.project, model.path))
    return not is_linked and not any("_smem_size" in model.project.read(path).source.text for path in marked)


def _instances(model: Model, kernel: Kernel) -> dict[Given, tuple[int, ...] | None]:
    """Each with the shape of its blocks, if all its launches agree."""
    paths = dict.fromkeys([model.path, *model.index.naming(model.index.roots(model.path), kernel.name)])
    found: dict[Given, tuple[int, ...] | None] = {}
    for launch in (each for path in paths for each in traces_of(model.of_file(path)).launches(kernel.head)):
        shape, given = tuple(axis.constant or 0 for axis in launch.block), _given(kernel, launch)
        found[given] = shape if all(shape) and found.get(given, shape) == shape else None
    return found or {(): None}


def _given(kernel: Kernel, launch: Launch) -> Given:
    pairs = zip(kernel.template_parameters, launch.template_arguments, strict=False)
    known = ((each, (value.members.get(SIZE) if each.is_type else value)) for each, value in pairs if not each.is_pack)
    numbers = ((each, value.constant) for each, value in known if each.name and value)
    return tuple((f"sizeof({each.name})" if each.is_type else each.name, n) for each, n in numbers if n is not None)


def _extent(model: Model, kernel: Kernel, given: Given, block: tuple[int, ...] | None, room: int) -> Extent:
    body, constants = readable_body(model, kernel.function), dict(given)
    sizes = {each.name: constants.get(f"sizeof({each.name})") for each in kernel.template_parameters}
    walker = Walker(Frame(model, body, ChainMap[str, Place](), sizes, True), room)
    for axis, size, most in zip(AXES, block or (None,) * 3, _LARGEST_BLOCK, strict=True):
        walker.declare(f"threadIdx . {axis}", Variable(is_constant=True), Range(0, (size or most) - 1, False))
        walker.declare(f"blockDim . {axis}", Variable(is_constant=True), Range(size or 1, size or most, False))
        walker.declare(f"blockIdx . {axis}", Variable(is_constant=True), Range(0, 2**31 - 1, False))
    walker.frame = walker.frame._replace(names=walker.frame.names.new_child())
    for name, _, is_type in kernel.template_parameters:
        if not is_type:  # only a signed type can have a negative value
            value = exactly(constants[name], constants[name] < 0) if name in constants else None
            walker.declare(name, Variable(is_constant=True), value)
    walker.frame.names.update(dict.fromkeys(each.name for each in kernel.parameters))
    walker.declare_integer_parameters(body.function or body.root)
    walker.walk(part(body.function or body.root, "body"))
    functions = {kernel.function: model} | walker.entered
    words = {
        word for function, each in functions.items() for word in each.words_of(function.body.through(function.last))
    }
    return Extent(walker.touched, block, constants | walker.constants | dict(_macro_values(model, words)))


def _macro_values(model: Model, words: set[str]) -> Iterator[tuple[str, int]]:
    """A build may give one of these another value, which the port must notice."""
    outlines = [model.index.outlines[path] for path in model.index.compiled_with(model.path)]
    for name in sorted(word for word in words if model.visible.macros(word)):
        user, use = next(model.uses_in_view(name), (model, None))
        value = user.constant([use]) if use and all(m.parameters is None for m in model.visible.macros(name)) else None
        if isinstance(value, int) and not any(name in each.undefined for each in outlines):
            yield name, value
        elif any(name in each.tested for each in outlines):
            raise UnboundedError
