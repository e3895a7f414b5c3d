"""A kernel that may ask for more shared memory than the LDS holds gets a second form, which uses global memory.

An MI300X gives a block 64 KiB, and NVIDIA's GPUs up to 227. A launch that fits, or whose kernel is shown to touch no
more than fits, runs the usual form at full speed. In any other, each block claims a slot in a pool of global memory,
which is much slower. To keep to the LDS, use smaller tiles or fewer stages.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Composite, Copy, Edit, Part, wrap
from warp2wave.core.outcomes import Change, Problem, error, note
from warp2wave.engine.unit import Unit
from warp2wave.flow.extent.instances import Extent, extents_of
from warp2wave.flow.shared_requests import (
    TWO_FORMS,
    Request,
    can_have_two_forms,
    foreign_askers,
    has_opt_ins,
    has_two_forms,
    lds_of,
    requests_near,
)
from warp2wave.flow.static_shared import Overflow, overflow_of
from warp2wave.meaning.dynamic_uses import dynamic_uses
from warp2wave.meaning.kernel_heads import Kernel, kernels_in
from warp2wave.meaning.named_constants import constant_behind
from warp2wave.meaning.shared_variables import SHARED, shared_variables
from warp2wave.meaning.tree.linking import device_linked
from warp2wave.meaning.tree.project import Project
from warp2wave.passes.adapting import FIRST_RANK, address_of
from warp2wave.passes.interleaving import lane_map_of
from warp2wave.portable.spelling import ON_AMD, ON_NVIDIA
from warp2wave.support.headers import PORTABLE
from warp2wave.syntax.brackets import call_arguments
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.marks import PTX_SHARED
from warp2wave.syntax.tokens import Token

_HEADER = "warp2wave/memory/large_shared.h"
_OF_LANE_MAPS = {
    f"{each}_blocks_of": f"warp2wave/memory/large_shared_{each}.h" for each in ("spread", "interleaved", "lone")
}
_ASKING_WHERE = frozenset(
    {PTX_SHARED, "__cvta_generic_to_shared", "__cvta_shared_to_generic", "__isShared", "__isCtaShared", "__isGlobal"}
)
_NEEDED = dict.fromkeys((TWO_FORMS, "W2W_SHARED", "assume_lds"), _HEADER) | _OF_LANE_MAPS
_SLOW = "is backed by global memory, which is much slower"
_HELP = "to keep to the LDS, use smaller tiles or fewer stages"


def context(project: Project, path: str) -> list[str]:
    """The opt-ins that other translation units make for its kernels, and the files that those may call."""
    askers = foreign_askers(project, path)
    texts = [project.read(each).source.text for asker in askers for each in project.index.closure(asker)]
    return [*texts, *sorted(device_linked(project, path) if has_opt_ins(project) else ())]


def check(unit: Unit) -> Iterator[Change | Problem]:
    # A portable tree lists its headers anew in each translation.
    for token in unit.file.occurrences(_NEEDED) if unit.is_portable else ():
        yield Change(token, include=_NEEDED[token.text], also_includes=[PORTABLE])
    requests = [each for each in requests_near(unit) if each.kernels]
    if not requests and not unit.visible.mentions(*SHARED):
        return
    asked = {name for request in requests for path, name in request.kernels if path == unit.path}
    overflows = {kernel: found for kernel in kernels_in(unit) if (found := overflow_of(unit, kernel))}
    large = [each for each in kernels_in(unit) if each.name in asked or each in overflows]
    large = [each for each in large if unit.is_cuda and can_have_two_forms(unit, each)]
    yield from _notes(unit, requests) if unit.is_cuda else ()
    for kernel in (each for each in large if not has_two_forms(each)):
        yield from _two_forms(unit, kernel, is_dynamic=kernel.name in asked)
    for kernel, overflow in overflows.items():
        yield from _static(unit, kernel, overflow, kernel in large, is_dynamic=kernel.name in asked)
    yield from _outside_kernels(unit)
    if requests or large:
        small = {each.function for each in kernels_in(unit)} - {each.function for each in large}
        yield from _dynamic(unit, small)
        yield from _rest(unit, small) if unit.is_cuda else ()


def _notes(unit: Unit, requests: list[Request]) -> Iterator[Problem]:
    by_place: dict[object, list[Request]] = {}
    for request in (each for each in requests if each.constant[0] == unit.path):
        at = request.constant[1]
        word = unit.source.text[at.start : at.end]
        by_place.setdefault(word if word in unit.index.macros else at, []).append(request)
    yield from (_note(unit, same) for same in by_place.values())


def _note(unit: Unit, requests: list[Request]) -> Problem:
    names, sizes = sorted({each for request in requests for each in request.kernels}), {r.asked for r in requests}
    models = ((unit.of_file(path), name) for path, name in names)
    kernels = [(each, kernel) for each, name in models for kernel in kernels_in(each) if kernel.name == name]
    found = [extents_of(*each) for each in kernels]
    fits = [each.bytes is not None for extents in found for each in extents] + [False] * found.count([])
    who = f"`{names[0][1]}` opts" if len(names) == 1 else f"{len(names)} kernels opt"
    size = "a computed amount" if None in sizes else f"{max(filter(None, sizes), default=0):,} bytes"
    room = f"a block on {unit.tables.arch} has {lds_of(unit.project) // 1024} KiB"
    at, message = requests[0].constant[1], f"{who} in to {size} of shared memory, and {room}"
    if all(fits) and any(kernel.template_parameters for _, kernel in kernels):  # a walk may miss an instance
        found_ones = (
            "the 1 instance that was found touches no more and stays"
            if len(fits) == 1
            else f"the {len(fits)} instances that were found touch no more and stay"
        )
        return note(at, f"{message}: {found_ones} in the LDS, and any other {_SLOW}", "ask for no more than is touched")
    if all(fits):
        return note(at, f"{message}: what is touched fits, and stays in the LDS", "ask for no more than is touched")
    if any(fits):
        message += f": {sum(fits)} of {len(fits)} instances touch no more and stay in the LDS, and each other"
        return note(at, f"{message} {_SLOW}", _HELP)
    return note(at, f"{message}: a launch that needs more {_SLOW}", _HELP)


def _change(unit: Unit, at: Token, edits: list[Edit], composite: Composite | None = None) -> Change:
    return Change(at, edits, _HEADER, composite=composite, also_includes=unit.on_amd_headers)


def _two_forms(unit: Unit, kernel: Kernel, is_dynamic: bool) -> Iterator[Change]:
    """The body takes its parameters by reference, as a copy could run a constructor."""
    function, declared, passed = kernel.function, list[str](), list[str]()
    for name, is_pack, _ in kernel.parameters:
        uses = unit.file.between(name, function.body, function.last)
        is_typed = any(use.previous.previous.text == "decltype" and use.next.text == ")" for use in uses)
        declared.append(f"decltype({name}){'&' * (not is_typed)}{'...' * is_pack} {name}" if name else "w2w::unnamed")
        passed.append(name + "..." * is_pack or "0")
    is_written = kernel.name == function.name.text
    address, naming = address_of(unit, function if is_written else kernel.head)
    touched = _touched(extents_of(unit, kernel) if is_dynamic else [])
    form = f"{lane_map_of(unit, function)}_blocks_of".lstrip("_")
    blocks = f"w2w::{form}<{_most_threads(unit, kernel)}>"
    opening = f"{{ {TWO_FORMS}({', '.join(declared)}) "
    ending = f"W2W_END_LARGE_SHARED(({', '.join(passed)}), {blocks}, {touched}, {address})"
    line = unit.source.line_start(function.last.start)
    if unit.source.text[line : function.last.start].strip():
        edits = wrap(function.body, function.last, opening, f" {ending} }}")
    else:  # the brace keeps its line
        edits = [
            *wrap(function.body, function.last, opening, ""),
            Edit(line, line, f"}} {ending}{unit.source.newline}"),
        ]
    yield _change(unit, function.body, [*naming, *edits])
    if form in _OF_LANE_MAPS:
        yield Change(function.body, include=_OF_LANE_MAPS[form])
    for word in ("__func__", "__FUNCTION__"):
        uses = unit.file.between(word, function.body, function.last)
        yield from (unit.rename(use, f'"{kernel.name}"') for use in uses if not lambda_around(use, function))


def _most_threads(unit: Unit, kernel: Kernel) -> str:
    head = kernel.head.first.through(kernel.head.body)
    bounds = next((call_arguments(token) for token in head if token.text == "__launch_bounds__"), None)
    if not bounds or unit.file.arms.changes_between(kernel.function.first.start, kernel.function.name.start):
        return "1024"
    texts = [token.text for token in bounds[0]]
    if len(bounds) == 1 and len(texts) == 1:
        return texts[0]
    return f"w2w::detail::bound_threads({', '.join(' '.join(token.text for token in part) for part in bounds)})"


def _touched(extents: list[Extent]) -> str:
    known = [each for each in extents if each.bytes is not None]
    names = list(dict.fromkeys(name for each in known for name in each.constants))
    rows = ((each.bytes, *(each.block or (0, 0, 0)), *(each.constants.get(name) for name in names)) for each in known)
    listed = "".join(
        f", w2w::touches({', '.join('w2w::any_value' if n is None else str(n) for n in row)})" for row in rows
    )
    return f"w2w::extent_for(w2w::resting_on({', '.join(names)}){listed})" if known else "w2w::extent()"


def _static(
    unit: Unit, kernel: Kernel, overflow: Overflow, can_be_backed: bool, is_dynamic: bool
) -> Iterator[Change | Problem]:
    lds, most = lds_of(unit.project), unit.project.assumptions.most_shared_bytes
    message = f"`{kernel.name}` has {overflow.bytes:,} bytes of static shared memory, and "
    room = f"a block on {unit.tables.arch} has {lds // 1024} KiB"
    if overflow.bytes > max(most, lds):
        yield error(overflow.largest.name, f"{message}the assumed NVIDIA GPU allows {most // 1024} KiB", _HELP)
        return
    if not can_be_backed or overflow.fixed >= lds or not overflow.movable or unit.includes_within(kernel.function):
        help = "declare the large variables in the kernel's outermost block and outside any #if, or make them smaller"
        help = "write the included code in the kernel" if unit.includes_within(kernel.function) else help
        yield error(overflow.largest.name, message + room, help if unit.is_cuda else _HELP)
        return
    found = constant_behind(unit, overflow.largest.extents, overflow.largest.name)
    at = found.name if found and found.model is unit else overflow.largest.name
    yield note(at, f"{message}{room}: what does not fit {_SLOW}", _HELP)
    previous = f"w2w::lds_room<{lds - overflow.fixed}>"
    for statement in overflow.movable:
        parts: list[Part] = []
        for declarator in statement.declarators:
            is_last = declarator is overflow.movable[-1].declarators[-1] and not is_dynamic
            parts += [" " * bool(parts), *statement.wrapped(declarator, "w2w::placed")]
            parts.append(f", {previous}, w2wBody{', true' * is_last}> {declarator.name.text};")
            previous = f"decltype({declarator.name.text})"
            uses = unit.file.between(declarator.name.text, statement.end, kernel.function.last)
            uses = [use for use in uses if shared_variables(unit).means(use, declarator.name)]
            uses += shared_variables(unit).uses_in_macros(declarator.name.text)
            yield from (_use(unit, use, use) for use in uses)
        if unit.is_portable:
            parts = [f"{ON_NVIDIA}(", Copy(statement.first.start, statement.end.end), f") {ON_AMD}(", *parts, ")"]
        yield _change(unit, statement.first, [], Composite(statement.first.start, statement.end.end, tuple(parts)))


def _outside_kernels(unit: Unit) -> Iterator[Problem]:
    variables, lds = shared_variables(unit), lds_of(unit.project)
    kernels = {each.function for each in kernels_in(unit)}
    for statement in variables.statements:
        is_static = not statement.is_extern and unit.file.function_of(statement.first) not in kernels
        for declarator in statement.declarators if is_static else ():
            if (size := variables.size(statement, declarator).least) > lds:
                message = f"`{declarator.name.text}` has {size:,} bytes, and a block on {unit.tables.arch} has"
                help = "declare it in its kernel's outermost block, where a port can back it with global memory"
                yield error(declarator.name, f"{message} {lds // 1024} KiB of shared memory", help)


def _use(unit: Unit, first: Token, last: Token) -> Change:
    return _change(unit, first, wrap(first, last, f"{unit.wrapper('w2w::shared')}(", ")"))


def _dynamic(unit: Unit, small: set[Function]) -> Iterator[Change | Problem]:
    """A use that is left as it is would find the LDS in a backed form, so each is either wrapped or an error."""
    message = "a kernel's dynamic shared memory may be backed by global memory, and the port cannot point this at it"
    for use in dynamic_uses(unit):
        if use.is_wrapped or (use.first.run is unit.file.code and unit.file.function_of(use.first) in small):
            continue
        if obstacle := use.obstacle or "the file is already HIP" * (not unit.is_cuda):
            help = (
                "declare it as `extern __shared__ T name[];`, and write each use in device code as `w2w::shared(name)`"
            )
            yield error(use.last, f"{message}: {obstacle}", help)
        else:
            yield _use(unit, use.first, use.last)
    read = {offset for offset, _ in unit.index.includes(unit.path)}
    for line in (each for each in unit.file.directives if each.keyword == "include" and unit.is_cuda):
        function = unit.file.function_at(line.start)
        is_unread = not any(line.start <= offset < line.end for offset in read) and unit.is_translated(line.subject)
        if function and function not in small and is_unread and unit.may_run_on_device(function):
            yield error(
                line.subject, f"{message}: the included file is not a source of the tree", "write its code here"
            )


def _rest(unit: Unit, small: set[Function]) -> Iterator[Change]:
    """What a backed form may run asks where its memory is. Other kernels give the answer, and so pay nothing."""
    # With relocatable device code, a function here may run in a backed form that is compiled elsewhere.
    for token in [*unit.tokens(*_ASKING_WHERE), *unit.file.marks.get(PTX_SHARED, ())][:1]:
        yield _change(unit, token, [])
    words = _ASKING_WHERE | {each.name for each in shared_variables(unit).dynamic_in_view()}
    leads = unit.reach.leading_to(words).names if small else frozenset()
    for kernel in (each for each in kernels_in(unit) if each.function in small):
        function = kernel.function
        spelled = unit.words_of(function.body.through(function.last))
        is_asking = not spelled.isdisjoint(_ASKING_WHERE | leads - {function.title}) or bool(kernel.template_parameters)
        is_asking |= bool(unit.file.between(PTX_SHARED, function.body, function.last))
        if is_asking and "assume_lds" not in spelled and unit.is_translated(function.name):
            statement = f" {unit.on_amd('w2w::assume_lds();')}"
            yield _change(unit, function.body, [Edit(function.body.end, function.body.end, statement, FIRST_RANK)])
