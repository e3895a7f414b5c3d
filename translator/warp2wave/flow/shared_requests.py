"""The kernels that a tree opts in to more shared memory than the LDS holds, wherever it does so."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from warp2wave.core.edits import Copy
from warp2wave.core.targets import gpu_targets
from warp2wave.flow.events import Call, Site, Tag
from warp2wave.flow.traces import traces_of
from warp2wave.flow.values import UNKNOWN, Value, constant
from warp2wave.meaning.dynamic_uses import dynamic_uses
from warp2wave.meaning.kernel_heads import KERNEL, Kernel, kernels_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.named_constants import Defined, ceiling, constant_behind
from warp2wave.meaning.shared_variables import SHARED, shared_variables
from warp2wave.meaning.tree.linking import behind_prototypes, definers, device_linked, only_declared
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.brackets import (
    after_template_arguments,
    call_arguments,
    closing,
    enclosing,
    inside_of,
    last_before,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import lambda_around
from warp2wave.syntax.heads import Role
from warp2wave.syntax.marks import PTX_NAMED_BARRIER
from warp2wave.syntax.templates import is_address
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import SPECIFIER_MARK

OPT_INS = (
    "cudaFuncAttributeMaxDynamicSharedMemorySize",
    "hipFuncAttributeMaxDynamicSharedMemorySize",
    "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
)
TWO_FORMS = "W2W_LARGE_SHARED"  # starts the body of a kernel that has a backed form
_WRAPPED_CALLS = ("cudaFuncSetAttribute", "w2wFuncSetAttribute")
_MOST_STATIC = 48 * 1024  # that nvcc allows
# What a port makes of these takes a little LDS of its own.
_TAKING_LDS = frozenset({PTX_NAMED_BARRIER, *(f"__syncthreads_{kind}" for kind in ("count", "and", "or"))})
_OF_HELPERS = 1024
_AFTER_ARGUMENT = (",", ")", ">>", ">")
_LDS_STEP = 1280

Found = TypeVar("Found")
KernelName = tuple[str, str]  # the file that defines it, and its name


class Request(NamedTuple):
    """One opt-in. It holds no token, and so outlives its file."""

    site: tuple[str, int]
    asked: int | None  # None if it is not known
    kernels: frozenset[KernelName]  # those for which it may be too much
    is_met: bool  # whether it fits, or all that it may be for can be given a backed form
    constant: tuple[str, Copy]  # where its size is set
    obstacle: str  # why it is not met


def lds_of(project: Project) -> int:
    return int(gpu_targets()[project.tree.settings.arch]["block_lds"])


def backed_share(project: Project, lds: int) -> int:
    """The bytes of the LDS that each block of a backed form takes, as `backed_launch.h` works them out."""
    return lds // project.assumptions.backed_blocks // _LDS_STEP * _LDS_STEP


def opt_in(call: Call) -> Value | None:
    """The size, if the call is one. A program that asks for the device's limit may still count on NVIDIA's."""
    is_opt_in = call.name.endswith(("SetAttribute", "set_attribute")) and len(call.arguments) > 2
    if not is_opt_in or call.arguments[1].place not in OPT_INS:
        return None
    return UNKNOWN if Tag.SHARED_LIMIT in call.arguments[2].tags else call.arguments[2]


def requests_near(model: Model) -> list[Request]:
    """Those of all that is compiled with the file, and those that others make for its kernels."""
    project, near = model.project, model.index.compiled_with(model.path)
    paths = sorted({*near & _asking(project), *foreign_askers(project, model.path)})
    return [each for path in paths for each in requests_in(model, path)]


def requests_in(model: Model, path: str) -> list[Request]:
    """Where there are none for an opt-in, `shared-memory-limit` reports it."""
    return found_once(model.project, (__name__, path), lambda: dict.fromkeys(_requests(model.of_file(path))))


def found_once(project: Project, key: Hashable, find: Callable[[], Iterable[Found]]) -> list[Found]:
    """For the whole tree. What cuts the search short is no finding of whichever file happens to ask first."""

    def quietly() -> list[Found]:
        before = len(project.shortfalls)
        try:
            return list(find())
        except TooLargeError:
            return []
        finally:
            del project.shortfalls[before:]

    return project.remember(key, quietly)


def foreign_askers(project: Project, path: str) -> list[str]:
    """The files outside its translation units whose opt-ins may be for kernels within."""
    if not _asking(project):
        return []
    near = project.index.compiled_with(path)
    return [each for each in sorted(_asking(project) - near) if not near.isdisjoint(_served(project, each))]


def has_two_forms(kernel: Kernel) -> bool:
    return kernel.function.body.next.text == TWO_FORMS


def can_have_two_forms(model: Model, kernel: Kernel) -> bool:
    """Its parameters must be the same in every build, as its body is handed them by name."""
    function = kernel.function
    is_settled = not model.file.arms.changes_between(function.name.start, function.body.start)
    is_whole = model.file.arm(function.body) is model.file.arm(function.last)
    are_named = all(each.name for each in kernel.template_parameters) or kernel.name == function.name.text
    is_ours = model.is_cuda and model.is_translated(function.name) and not model.project.tree.is_excluded(model.path)
    return has_two_forms(kernel) or (is_ours and is_settled and is_whole and are_named and not _excluded_user(model))


def has_opt_ins(project: Project) -> bool:
    return bool(_asking(project))


def _excluded_user(model: Model) -> str:
    """A file that declares or uses the memory, and that will not be rewritten."""

    def find() -> str:
        paths = sorted(model.index.compiled_with(model.path) | device_linked(model.project, model.path))
        names = {each.name for each in shared_variables(model).dynamic_in_view()}
        excluded = filter(model.project.tree.is_excluded, paths)
        naming = map(model.of_file, model.index.naming(excluded, *names, *model.project.standing_for(SHARED)))
        return next((each.path for each in naming if shared_variables(each).dynamic or dynamic_uses(each)), "")

    return model.remember(_excluded_user, find)


def _asking(project: Project) -> frozenset[str]:
    if not project.files_where(OPT_INS, lambda outline: not outline.names.isdisjoint(OPT_INS)):
        return frozenset()
    names = project.standing_for(frozenset(OPT_INS), in_blocks=True)
    return project.files_where(_asking, lambda outline: not outline.names.isdisjoint(names))


def _served(project: Project, path: str) -> frozenset[str]:
    """Outside its translation units: files that name a kernel which it only declares, call its opt-in, hand it a
    pointer, or hold device functions that the kernels may call.
    """

    def find() -> frozenset[str]:
        index, makers = project.index, project.standing_for(KERNEL)
        near, outline = index.compiled_with(path), index.outlines[path]
        heads = [head for each in index.naming(near, *makers) for head in index.outlines[each].heads.value]
        kernels = [head for head in heads if not makers.isdisjoint(word for word, _ in head.specifiers)]
        names = {head.title for head in kernels} - {head.title for head in kernels if head.role is Role.DEFINITION}
        if not project.is_header(path):
            names |= {user for word in OPT_INS for user in outline.users.get(word, ()) if user != "main"}
        found = set(index.naming(index.outlines, *names))
        found |= behind_prototypes(project, _pointer_sources(project, path, {head.title for head in kernels}))
        for each in [path, *index.naming(found, *makers)]:
            found |= device_linked(project, each)
        return frozenset(found - near)

    return project.remember((_served, path), find)


def _pointer_sources(project: Project, path: str, kernels: set[str]) -> list[str]:
    """Where an opt-in names no kernel, the files that define the functions and `extern` variables used around it."""
    index, file, used = project.index, project.read(path), set[str]()
    for attribute in file.occurrences(project.standing_for(frozenset(OPT_INS), in_blocks=True)):
        opener = attribute.next if attribute.next.text == "(" else enclosing(attribute)
        function = file.function_of(attribute)
        if function and kernels.isdisjoint(words(inside_of(opener))):
            used.update(token.text for token in function.body.through(function.last) if token.is_name)
    if not used:
        return []
    marks = (
        mark
        for each in index.naming(index.compiled_with(path), "extern")
        for mark in project.read(each).names["extern"]
    )
    statements = (mark.through(last_before(mark, frozenset(";{")) or mark) for mark in marks)
    variables = {
        token.text
        for statement in statements
        if SHARED.isdisjoint(words(statement))
        for token in statement
        if token.text in used and token.next.text in ("[", ";", ")", ",") and token.text not in BUILTIN_TYPES
    }
    holders = (each for each in index.group(path) if not variables.isdisjoint(index.outlines[each].outer_names))
    others = (each for each in holders if each not in index.compiled_with(path))
    return [*definers(project, path, used & only_declared(project, path)), *others]


def _requests(model: Model) -> Iterator[Request]:
    lds, most = lds_of(model.project), model.project.assumptions.most_shared_bytes
    walked = (call for trace in traces_of(model).hosts(*OPT_INS) for call in trace.of(Call))
    calls = [each for each in walked if each.sites[-1].path == model.path]
    for call in [*calls, *_not_walked(model, {each.sites[-1].token for each in calls})]:
        if (asked := opt_in(call)) is None:
            continue
        site = call.sites[-1].token
        holder, attribute = _attribute(model, site)
        size = attribute.next.until(closing(enclosing(attribute))) if attribute.next.text == "," else []
        high = asked.high if asked.high is not None else ceiling(holder, size, site)
        named = list(_kernels_meant(model, call, enclosing(attribute).until(attribute)))
        large = [(each, kernel) for each, kernel in named if high is None or high + _static(each, kernel) > lds]
        fits = not large and high is not None and high <= lds
        if Tag.SHARED_LIMIT in call.arguments[2].tags and _launches_with_what_it_asks(holder, attribute, size):
            large = [(each, kernel) for each, kernel in large if _of_helpers(each, kernel)]
            fits = not large
        is_backed = call.name in _WRAPPED_CALLS and bool(large) and most > lds and (asked.low or 0) <= most
        is_backed = is_backed and all(can_have_two_forms(each, kernel) for each, kernel in large)
        found = constant_behind(holder, size, site) or _constant_of_caller(model, call)
        path, token = (found.model.path, found.name) if found else (model.path, site)
        kernels = frozenset((each.path, kernel.name) for each, kernel in large if is_backed)
        place, obstacle = (path, Copy(token.start, token.end)), _obstacle(call, large)
        yield Request((model.path, site.start), asked.constant, kernels, fits or is_backed, place, obstacle)


def _launches_with_what_it_asks(model: Model, attribute: Token, size: list[Token]) -> bool:
    """Whether the opt-in's function launches its kernel, and always with the variable that gave the size."""
    function, kernel = model.file.function_of(attribute), attribute.previous.previous
    if not function or len(size) != 1 or not size[0].is_name or kernel.previous.text != "(":
        return False
    launches = [each for each in model.file.launches if model.file.function_of(each.opener[0]) is function]
    given = [words(each.parts[2]) if len(each.parts) > 2 else None for each in launches]
    is_launched = any(each.opener[0].previous.text == kernel.text for each in launches)
    changes = (
        use for use in model.file.between(size[0].text, size[0], function.last) if use.next.text not in _AFTER_ARGUMENT
    )
    return is_launched and all(each == words(size) for each in given) and not any(changes)


def _obstacle(call: Call, large: list[tuple[Model, Kernel]]) -> str:
    if call.name not in _WRAPPED_CALLS:
        return "only an opt-in through CUDA's runtime API can be backed by global memory"
    if not large:
        return "no definition of its kernel was found, so none can be backed by global memory"
    for model, kernel in (each for each in large if not can_have_two_forms(*each)):
        excluded = _excluded_user(model)
        reason = f"the excluded {excluded} uses the memory" if excluded else "its head or its body cannot be rewritten"
        return f"`{kernel.name}` cannot be backed by global memory, as {reason}"
    return ""


def _not_walked(model: Model, walked: set[Token]) -> Iterator[Call]:
    """No walk gets to a global's initialiser, nor to a lambda that is only stored."""
    for attribute in model.tokens(*OPT_INS):
        name, function = enclosing(attribute).previous, model.file.function_of(attribute)
        is_apart = attribute.run is model.file.code and (not function or lambda_around(attribute, function))
        if is_apart and name not in walked and len(given := call_arguments(name) or []) > 2:
            size = model.constant(given[-1])
            kernel = next((token.text for token in given[0] if token.is_name and _is_kernel(model, token.text)), "")
            arguments = [Value(place=kernel), Value(place=attribute.text), constant(size) if size else UNKNOWN]
            yield Call(name.text, arguments, sites=(Site(model.path, name),), threads=1, guards=())


def _is_kernel(model: Model, name: str) -> bool:
    return not model.project.standing_for(KERNEL).isdisjoint(model.visible.users_of(SPECIFIER_MARK + name))


def _constant_of_caller(model: Model, call: Call) -> Defined | None:
    """A helper is handed its size."""
    callers = (site.token for site in reversed(call.sites[:-1]) if site.path == model.path)
    found = (constant_behind(model, at.until(closing(after_template_arguments(at)) or at.next), at) for at in callers)
    return next(filter(None, found), None)


def _static(model: Model, kernel: Kernel) -> int:
    size = shared_variables(model).static_size(kernel.function)
    return _of_helpers(model, kernel) + (size.least if size.is_exact else max(size.least, _MOST_STATIC))


def _of_helpers(model: Model, kernel: Kernel) -> int:
    return _OF_HELPERS * (kernel.function.title in model.reach.leading_to(_TAKING_LDS).names)


def _attribute(model: Model, site: Token) -> tuple[Model, Token]:
    """The opt-in's second argument, which may be in the body of a macro that is used at the site."""
    written = (token for token in site.through(closing(site.next) or site) if token.text in OPT_INS)
    if own := next(written, None):
        return model, own
    macros, uses = model.words_of([site]), (use for name in OPT_INS for use in model.uses_in_view(name))
    held = [(each, at) for each, at in uses if (macro := each.file.macro_of(at)) and macro.name in macros]
    return held[0] if len(held) == 1 else (model, site)


def _kernels_meant(model: Model, call: Call, argument: list[Token]) -> Iterator[tuple[Model, Kernel]]:
    """The one that it names, or else each whose address may get there."""
    near, served = model.index.compiled_with(model.path), _served(model.project, model.path)
    name = re.sub(r"<.*", "", call.arguments[0].place).rpartition("::")[2]
    direct = _defining(model, near, {name}) or _defining(model, served, {name})
    if direct and name in {token.text for token in argument}:
        yield from direct
        return
    if direct:  # a loop or a switch on the way may have put another in its place
        functions = ((model.of_file(site.path), site.token) for site in call.sites)
        holders = [(each, f) for each, token in functions if (f := each.file.function_of(token))]
        names = {word for each, f in holders for word in each.words_of(f.body.through(f.last))}
        candidates = _defining(model, near | served, names | {name})
    else:
        candidates = _defining(model, near | served, None)
    for each, kernel in candidates:
        uses = (use for _, use in model.project.occurrences(near | served, kernel.name))
        has_dynamic = kernel.function.title in each.reach.leading_to(SHARED).names or kernel.template_parameters
        may_use_it = has_dynamic or any(variable.is_global for variable in shared_variables(each).dynamic_in_view())
        is_pasted = any(kernel.name in user.pasting.results for user in (model, each))
        if kernel.name == name or (may_use_it and (is_pasted or any(map(is_address, uses)))):
            yield each, kernel


def _defining(model: Model, paths: Iterable[str], names: set[str] | None) -> list[tuple[Model, Kernel]]:
    files = model.index.naming(paths, *model.project.standing_for(KERNEL))
    models = map(model.of_file, sorted(files if names is None else model.index.naming(files, *names)))
    return [(each, kernel) for each in models for kernel in kernels_in(each) if names is None or kernel.name in names]
