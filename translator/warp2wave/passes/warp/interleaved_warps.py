"""A kernel uses tensor cores, so its threads are placed in each wavefront as MFMA wants their fragments.

A product then moves nothing between lanes. `threadIdx` and the warp functions keep CUDA's meaning. MFMA serves both
warps of a wavefront at once, so each product tests whether both are there, unless that is proved: then the kernel
opens with `W2W_WARPS_IN_STEP`, and traps if it is launched with a block that is not whole wavefronts. Warps that
cannot go in pairs get a wavefront each, with `W2W_LONE_WARPS`.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change, Problem, note
from warp2wave.engine.unit import Unit
from warp2wave.flow.proof.facts import row_multiple
from warp2wave.flow.proof.lockstep import PRODUCTS
from warp2wave.flow.shared_requests import requests_near
from warp2wave.flow.traces import traces_of
from warp2wave.flow.values import WAVE_SIZE
from warp2wave.meaning.kernel_heads import kernels_in
from warp2wave.meaning.lasting import is_forced_inline
from warp2wave.passes.adapting import PACKED, marking, opening
from warp2wave.passes.inlining import inline_with_callees
from warp2wave.passes.interleaving import (
    GUARDED,
    IN_STEP,
    LONE,
    Choice,
    choices,
    interleaved_kernels,
    library_words,
    multiplying_functions,
    opener_of,
)
from warp2wave.passes.interleaving import TRIGGERS_IN_VIEW as TRIGGERS_IN_VIEW
from warp2wave.passes.interleaving import context as context
from warp2wave.passes.spreading import spread_kernels, spread_out
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function

_HEADER, _BESIDE_HEADER = "warp2wave/interleaved.h", "warp2wave/lane_maps.h"
_LONE_HEADER = "warp2wave/lone_warps.h"
_HELP = f"for full speed, launch a constant multiple of {WAVE_SIZE} threads, and let all of them run each product"


def check(unit: Unit) -> Iterator[Change | Problem]:
    for kernel, choice in choices(unit).items():
        if opener := opener_of(kernel):
            yield opening(unit, kernel, opener, _LONE_HEADER if choice.is_lone else _HEADER)
            continue
        if choice.is_lone:
            yield from (opening(unit, kernel, LONE, _LONE_HEADER), spread_out(unit, kernel, is_lone=True))
        elif not choice.obstacle:
            rows = str(row_multiple(choice.shapes))
            change = opening(unit, kernel, *((IN_STEP, _HEADER, rows) if choice.is_in_step else (GUARDED, _HEADER)))
            yield replace(change, edits=[_mark(unit, kernel), *change.edits])
        if not choice.is_in_step and not (choice.is_lone and kernel in spread_kernels(unit)):
            yield _cost(unit, kernel, choice)
    yield from _inlined(unit)
    others = [each for each in traces_of(unit).all_kernels if each not in interleaved_kernels(unit)]
    for kernel in others if others and _shares_unit(unit) else ():
        if unit.is_translated(kernel.name) and kernel not in spread_kernels(unit):
            yield opening(unit, kernel, PACKED, _BESIDE_HEADER)


def _inlined(unit: Unit) -> Iterator[Change]:
    """Only what is inlined learns its kernel's map. clang keeps apart a large function that both forms call."""
    if unit.is_of_library or unit.is_written_for_hip:
        return
    if not (library_words(unit) or any(request.kernels for request in requests_near(unit))):
        return
    kernels = {each.function for each in kernels_in(unit)}
    for function in multiplying_functions(unit):
        is_inline = not {"inline", "static", "template"}.isdisjoint(words(function.specifiers))
        is_helper = unit.is_device_function(function) and function not in kernels
        if is_inline and is_helper and not is_forced_inline(unit, function) and unit.is_translated(function.name):
            yield from inline_with_callees(unit, function)


def _mark(unit: Unit, kernel: Function) -> Edit:
    if unit.is_kernel(kernel):
        return marking(unit, kernel, "W2W_INTERLEAVED")
    # A macro gives the head, with its `template`.
    return insert(kernel.body.previous.end, " W2W_INTERLEAVED_AFTER_HEAD")


def _shares_unit(unit: Unit) -> bool:
    """Whether a kernel that is compiled with the file has the map."""
    leads = unit.reach.leading_to(PRODUCTS).names
    paths = (path for path in unit.index.naming(unit.visible.paths, "__global__") if path != unit.path)
    near = (unit.of_file(path) for path in paths if not leads.isdisjoint(unit.index.outlines[path].outer_names))
    return bool(interleaved_kernels(unit)) or any(map(interleaved_kernels, near))


def _cost(unit: Unit, kernel: Function, choice: Choice) -> Problem:
    name = next((each.name for each in kernels_in(unit) if each.function is kernel), kernel.name.text)
    doubt = choice.proof.doubt
    if choice.obstacle:
        return note(
            kernel.name, f"the products of `{name}` move their operands between lanes, as {choice.obstacle}", _HELP
        )
    if choice.is_lone:
        return note(
            kernel.name, f"each warp of `{name}` gets a wavefront to itself, so half of the lanes are idle", _HELP
        )
    tests = f"each product of `{name}` tests whether both warps of its wavefront are there"
    if None in choice.shapes or not doubt:
        return note(kernel.name, f"{tests}, as its block may not be a multiple of {WAVE_SIZE} threads", _HELP)
    if doubt.path != unit.path or doubt.token is kernel.name:
        return note(kernel.name, f"{tests}, as that is not proved of all that it calls", _HELP)
    return note(doubt.token, f"{tests}, as that is not proved here", _HELP)
