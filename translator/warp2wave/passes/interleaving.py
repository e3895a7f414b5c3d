"""Which kernels get the interleaved lane map, and what is proved of them."""

import re
from functools import cache
from math import prod
from typing import NamedTuple

from warp2wave.core.targets import has_feature
from warp2wave.flow.agreement import Shapes
from warp2wave.flow.focus import Focus
from warp2wave.flow.lockstep import PRODUCTS, Proof, prove
from warp2wave.flow.traces import traces_of
from warp2wave.flow.values import WAVE_SIZE, Spread
from warp2wave.meaning.model import Model
from warp2wave.meaning.torch import has_torch_code
from warp2wave.meaning.tree.project import Project
from warp2wave.passes import spreading
from warp2wave.passes.adapting import PACKED, is_opened_with
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

GUARDED, IN_STEP, LONE = "W2W_INTERLEAVED_WARPS", "W2W_WARPS_IN_STEP", "W2W_LONE_WARPS"
_WORDS = PRODUCTS | {GUARDED, IN_STEP, LONE}
TRIGGERS_IN_VIEW = tuple(sorted(_WORDS))
# These take a thread's lane from the hardware. CUDA has had no shuffle without a mask since it has had tensor cores.
_OF_HARDWARE = re.compile(
    r"__(?:builtin_amdgcn_(?!s_|sched|fence)\w+|ockl_\w+|lane\w+|shfl(?:_up|_down|_xor)?|ballot)|roc(?:prim|wmma)"
)
_OF_LIBRARIES = re.compile(
    r"(?:Warp|Block)(?:Reduce|Scan|Histogram|Exchange|Radix|RunLength|Load|Store|MergeSort)\w*"
    r"|Shuffle(?:Up|Down|Index)|Lane(?:Id|Mask\w+)|WARP_SHFL\w*"
)


class Choice(NamedTuple):
    obstacle: str  # why the kernel cannot have the map, if it cannot
    shapes: Shapes
    proof: Proof
    is_lone: bool = False  # each warp has a wavefront to itself

    @property
    def is_in_step(self) -> bool:
        are_whole = all(shape and prod(shape) % WAVE_SIZE == 0 for shape in self.shapes)
        return are_whole and not (self.obstacle or self.is_lone or self.proof.doubt)


def context(project: Project, path: str) -> object:
    """How other translation units may launch or call the file's functions."""
    with_products = project.files_where(__name__, lambda each: bool(PRODUCTS & (each.names | each.other_names)))
    is_near = not project.index.compiled_with(path).isdisjoint(with_products)
    return spreading.context(project, path), sorted(named_elsewhere(project, path)) if is_near else []


def named_elsewhere(project: Project, path: str) -> set[str]:
    """Those of the file's functions whose names other translation units spell."""
    index = project.index
    titles, near = {head.title for head in index.outlines[path].heads.value}, index.compiled_with(path)
    return {name for other, outline in index.outlines.items() if other not in near for name in titles & outline.names}


def choices(model: Model) -> dict[Function, Choice]:
    """For each kernel that may use tensor cores."""

    def choose() -> dict[Function, Choice]:
        kernels = (each for each in traces_of(model).kernels(_WORDS) if model.is_translated(each.name))
        return {kernel: _choice(model, kernel) for kernel in kernels}

    has_use = has_feature(model.tables.arch, "mfma") and model.visible.mentions(*_WORDS)
    return model.remember(__name__, choose) if has_use and not model.is_written_for_hip else {}


def interleaved_kernels(model: Model) -> list[Function]:
    return [kernel for kernel, choice in choices(model).items() if not choice.obstacle]


def lane_map_of(model: Model, kernel: Function) -> str:
    """Its name, which is empty for the packed one."""
    if (choice := choices(model).get(kernel)) and not choice.obstacle:
        return "lone" if choice.is_lone else "interleaved"
    return "spread" if kernel in spreading.spread_kernels(model) else ""


def is_same_in_warp(model: Model, declarator: Token) -> bool:
    """Whether all lanes of a warp are proved to hold one value in the variable."""
    function = model.file.function_of(declarator)
    is_of_template = bool(function and declarator.start < function.parameters.start)
    spreads = model.remember(_spreads, lambda: _spreads(model))
    return is_of_template or spreads.get(declarator, Spread.THREAD) <= Spread.WARP


def _spreads(model: Model) -> dict[Token, Spread]:
    """Of the variables of kernels, and of the functions that only those call."""
    proofs, found = {kernel: each.proof for kernel, each in choices(model).items()}, dict[Token, Spread]()
    elsewhere = named_elsewhere(model.project, model.path) - {each.title for each in traces_of(model).all_kernels}

    @cache
    def has_known_callers(function: Function) -> bool:
        leads = model.reach.leading_to(frozenset({function.title})).names | {function.title}
        callers = (each for each in traces_of(model).all_kernels if each.title in leads)
        is_private = not model.project.is_header(model.path) and leads.isdisjoint(elsewhere)
        are_followed = all(k in proofs and proofs[k].spreads and leads.isdisjoint(proofs[k].skipped) for k in callers)
        return model.is_kernel(function) or (is_private and are_followed)

    for declarator, spread in (item for proof in proofs.values() for item in proof.spreads.items()):
        function = model.file.function_of(declarator) if declarator.run is model.file.code else None
        if function and has_known_callers(function):
            found[declarator] = max(spread, found.get(declarator, spread))
    return found


def opener_of(kernel: Function) -> str:
    """The one that an earlier translation wrote."""
    return next((macro for macro in (GUARDED, IN_STEP, LONE) if is_opened_with(kernel, macro)), "")


def _choice(model: Model, kernel: Function) -> Choice:
    if opener := opener_of(kernel):
        return Choice("", {None}, Proof(), opener == LONE)
    if opener := next((macro for macro in (PACKED, spreading.OPENER) if is_opened_with(kernel, macro)), ""):
        return Choice(f"it opens with `{opener}`", {None}, Proof())
    if kernel.body.text != "{":
        return Choice("a macro defines it", {None}, Proof())
    run = next(traces_of(model).usual_runs([kernel], Focus(PRODUCTS, is_sliced=True)))
    seen, obstacle = traces_of(model).shapes(run), _counting_lanes(model, kernel)
    is_lone = kernel in spreading.spread_kernels(model)
    if not is_lone and all(shape and prod(shape) % WAVE_SIZE for shape in seen):
        is_lone = not _may_be_launched_unseen(model, kernel) and not spreading.obstacle(model, run, is_likely=False)
        obstacle = obstacle or f"its block is not a multiple of {WAVE_SIZE} threads" * (not is_lone)
    shapes = {*seen, None} if _may_be_launched_unseen(model, kernel) else seen
    return Choice(obstacle, shapes, prove(model, kernel, shapes), is_lone and not obstacle)


def _may_be_launched_unseen(model: Model, kernel: Function) -> bool:
    return (
        model.path.startswith("include/")
        or kernel.name.text in named_elsewhere(model.project, model.path)
        or spreading.is_looked_up(model, kernel)
    )


def _counting_lanes(model: Model, kernel: Function) -> str:
    """What it may call that takes a lane's number from the hardware."""
    has_library = "CUB" in model.project.libraries(model.path) or has_torch_code(model.project)
    names = spreading.names_reached(model, kernel)
    in_view = (
        name
        for name in model.names_in_view
        if _OF_HARDWARE.fullmatch(name) or (has_library and _OF_LIBRARIES.fullmatch(name))
    )
    for name in sorted(in_view):
        leads = model.reach.leading_to(frozenset({name}))
        if name in names or kernel.title in leads.names or not names.isdisjoint(leads.classes):
            return f"`{name}` counts lanes as the hardware does"
    if elsewhere := spreading.defined_elsewhere(model, names):
        return f"`{elsewhere}` is in another translation unit"
    return ""
