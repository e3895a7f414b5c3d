"""Which kernels get the interleaved lane map, and what is proved of them."""

import re
from math import prod
from typing import NamedTuple

from warp2wave.core.targets import has_feature
from warp2wave.flow.focus import Focus
from warp2wave.flow.proof.facts import Shapes
from warp2wave.flow.proof.lockstep import PRODUCTS, Proof, Visit, prove
from warp2wave.flow.traces import KernelRun, traces_of
from warp2wave.flow.values import WAVE_SIZE
from warp2wave.meaning.kernel_heads import kernels_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.torch import has_torch_code
from warp2wave.meaning.tree.project import Project, remembered
from warp2wave.passes import spreading
from warp2wave.passes.adapting import PACKED, is_opened_with
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token

GUARDED, IN_STEP, LONE = "W2W_INTERLEAVED_WARPS", "W2W_WARPS_IN_STEP", "W2W_LONE_WARPS"
_WORDS = PRODUCTS | {GUARDED, IN_STEP, LONE}
TRIGGERS_IN_VIEW = tuple(sorted(_WORDS))
_PRIVATE = frozenset({"static", "template", "inline"})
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


@remembered
def named_elsewhere(project: Project, path: str) -> set[str]:
    """Those of the file's functions whose names other translation units spell."""
    index = project.index
    titles, near = {head.title for head in index.outlines[path].heads.value}, index.compiled_with(path)
    return {name for other, outline in index.outlines.items() if other not in near for name in titles & outline.names}


def choices(model: Model) -> dict[Function, Choice]:
    """For each kernel that may use tensor cores."""

    def choose() -> dict[Function, Choice]:
        return {kernel: _choice(model, kernel) for kernel in _kernels(model) if model.is_translated(kernel.name)}

    has_use = has_feature(model.tables.arch, "mfma") and model.visible.mentions(*_WORDS)
    return model.remember(__name__, choose) if has_use and not model.is_written_for_hip else {}


def library_words(model: Model) -> frozenset[str]:
    """The names through which the project gets to the products of a library of templates, if it asks for any."""

    def find() -> frozenset[str]:
        libraries = model.project.libraries_beside(model.path)
        own = near - model.project.library_files if libraries else ()
        names = set[str]().union(*(model.index.outlines[path].names for path in own))
        asked = (each for each in libraries if any(map(re.compile(each.products).fullmatch, names)))
        patterns = [re.compile(f"{each.products}|{each.multiplying}") for each in asked]
        return frozenset(name for pattern in patterns for name in filter(pattern.fullmatch, names))

    near = model.index.compiled_with(model.path)
    return model.project.remember((library_words, near), find)


def multiplying_functions(model: Model) -> list[Function]:
    """Those of the file that may lead to a product. By names alone, nearly all that calls such a library would."""
    is_open = model.is_of_library and library_words(model)
    return (model.reach if is_open else model.near_reach).functions(_WORDS | library_words(model))


def _kernels(model: Model) -> list[Function]:
    """With those that multiply in a library, where no walk goes."""
    others = {each.function for each in kernels_in(model)} if library_words(model) else set()
    found = {*traces_of(model).kernels(_WORDS), *others.intersection(multiplying_functions(model) if others else ())}
    return sorted(found, key=lambda kernel: kernel.name.start)


def interleaved_kernels(model: Model) -> list[Function]:
    return [kernel for kernel, choice in choices(model).items() if not choice.obstacle]


def lane_map_of(model: Model, kernel: Function) -> str:
    """Its name, which is empty for the packed one."""
    if (choice := choices(model).get(kernel)) and not choice.obstacle:
        return "lone" if choice.is_lone else "interleaved"
    return "spread" if kernel in spreading.spread_kernels(model) else ""


def visits_to(model: Model, token: Token) -> list[Visit]:
    """Each way in which kernels get to the code that holds the token. It is empty unless all of them are known."""
    function, proofs = model.file.function_of(token), {kernel: each.proof for kernel, each in choices(model).items()}
    if not function or not model.remember((visits_to, function), lambda: _has_known_callers(model, function, proofs)):
        return []
    visits = (each for proof in proofs.values() for each in proof.visits if each.context.function is function)
    return [each for each in visits if token in each.context.body.origins(each.node)]


def _has_known_callers(model: Model, function: Function, proofs: dict[Function, Proof]) -> bool:
    if model.is_kernel(function):
        return True
    kernels = traces_of(model).all_kernels
    leads = model.reach.leading_to(frozenset({function.title})).names | {function.title}
    elsewhere = named_elsewhere(model.project, model.path) - {kernel.title for kernel in kernels}
    callers = (proofs.get(kernel) for kernel in kernels if kernel.title in leads)
    is_private = not model.project.is_header(model.path) and leads.isdisjoint(elsewhere)
    return is_private and all(proof and proof.is_complete and leads.isdisjoint(proof.skipped) for proof in callers)


def opener_of(kernel: Function) -> str:
    """The one that an earlier translation wrote."""
    return next((macro for macro in (GUARDED, IN_STEP, LONE) if is_opened_with(kernel, macro)), "")


def _choice(model: Model, kernel: Function) -> Choice:
    if opener := opener_of(kernel):
        return Choice("", {None}, Proof(), opener == LONE)
    if opener := next((macro for macro in (PACKED, spreading.OPENER) if is_opened_with(kernel, macro)), ""):
        return Choice(f"it opens with `{opener}`", {None}, Proof())
    if kernel.body.text != "{" or (model.is_portable and not model.is_kernel(kernel)):
        return Choice("a macro defines it", {None}, Proof())
    if model.is_of_library or not model.is_kernel(kernel):  # no walk sees its launches
        return Choice(_counting_lanes(model, kernel), {None}, Proof())
    run = next(traces_of(model).usual_runs([kernel], Focus(PRODUCTS, is_sliced=True)))
    seen, obstacle = traces_of(model).shapes(run), _counting_lanes(model, kernel)
    is_lone, is_unseen = kernel in spreading.spread_kernels(model), _may_be_launched_unseen(model, run)
    if not is_lone and all(shape and prod(shape) % WAVE_SIZE for shape in seen):
        is_lone = not is_unseen and not spreading.obstacle(model, run, is_likely=False)
        obstacle = obstacle or f"its block is not a multiple of {WAVE_SIZE} threads" * (not is_lone)
    shapes = {*seen, None} if is_unseen else seen
    return Choice(obstacle, shapes, prove(model, kernel, shapes), is_lone and not obstacle)


def _may_be_launched_unseen(model: Model, run: KernelRun) -> bool:
    """Or through a launcher to which others may give another block."""
    launches = (launch for _, launch in traces_of(model).launchers(run))
    called = {(model.of_file(site.path), site.token) for launch in launches for site in launch.sites[1:]}
    launchers = [(holder, function) for holder, token in called if (function := holder.file.function_of(token))]
    has_main = any("main" in model.index.outlines[path].names for path in model.index.roots(model.path))
    return (
        model.path.startswith("include/")
        or spreading.is_looked_up(model, run.function)
        or any(
            each.title in named_elsewhere(model.project, holder.path)
            for holder, each in [(model, run.function), *launchers]
        )
        or not (has_main or all(_PRIVATE.intersection(words(each.specifiers)) for _, each in launchers))
    )


def _counting_lanes(model: Model, kernel: Function) -> str:
    """What it may call that takes a lane's number from the hardware."""
    has_library = "CUB" in model.project.libraries(model.path) or has_torch_code(model.project)
    names = spreading.names_reached(model, kernel)
    own = {head.title for head in model.visible.heads()} if "CUB" not in model.project.libraries(model.path) else set()
    in_view = (
        name
        for name in model.names_in_view
        if _OF_HARDWARE.fullmatch(name) or (has_library and _OF_LIBRARIES.fullmatch(name) and name not in own)
    )
    for name in sorted(in_view):
        leads = model.reach.leading_to(frozenset({name}))
        if name in names or kernel.title in leads.names or not names.isdisjoint(leads.classes):
            return f"`{name}` counts lanes as the hardware does"
    if elsewhere := spreading.defined_elsewhere(model, names):
        return f"`{elsewhere}` is in another translation unit"
    return ""
