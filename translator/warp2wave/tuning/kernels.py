"""The kernels of a tree, each with every place that names it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from warp2wave.flow.shared_requests import TWO_FORMS, lds_of
from warp2wave.flow.values import WARP_SIZE
from warp2wave.meaning.model import Model
from warp2wave.meaning.shared_variables import shared_variables
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.visible import Definition
from warp2wave.passes.adapting import OPENERS, is_opened_with
from warp2wave.passes.spreading import OPENER, SPREAD_BOUNDS
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import enclosing, statement_start
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import BOUND_ATTRIBUTES
from warp2wave.syntax.tokens import Kind, Token, integer_value, string_contents
from warp2wave.tuning.independence import Independence, find_independence
from warp2wave.tuning.launches import LaunchFinder, LaunchSite
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

_CONFIGURING = re.compile(r"(?i)\w*func_?set_?(?:attribute|cache_?config|shared_?mem_?config)")
_PUBLIC_FOLDER = re.compile(r"(?i)(?:^|/)(?:include|inc|public|api)/")


@dataclass(frozen=True)
class Doubt:
    """Why a kernel may be launched with any block."""

    path: str
    token: Token
    reason: str


@dataclass(eq=False)
class Kernel:
    """The definitions of one name that are compiled together: overloads, specialisations and `#if` arms."""

    name: str
    definitions: list[Definition]
    units: set[str]
    launches: list[LaunchSite] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    independence: Independence | None = None
    is_editable: bool = True
    lanes_per_thread: int = 1  # 2 if its warps are spread
    granted_lds: int | None = None  # what a launch that asks for more than the LDS takes of it
    is_backed: bool = False

    @property
    def key(self) -> str:
        return f"{self.definitions[0].path}:{self.name}"

    @property
    def own_bounds(self) -> list[Token]:
        specifiers = (token for each in self.definitions for token in each.function.specifiers)
        return [token for token in specifiers if token.text in BOUND_ATTRIBUTES]

    @property
    def largest_block(self) -> int | None:
        """In lanes, of the launches whose size is known."""
        threads = max(filter(None, (site.most_threads for site in self.launches)), default=None)
        return threads and threads * self.lanes_per_thread

    @property
    def dynamic_lds(self) -> int:
        asked = max((site.dynamic_lds for site in self.launches), default=0)
        return asked if self.granted_lds is None else self.granted_lds


def find_kernels(project: Project, wavefront: int) -> list[Kernel]:
    by_name = defaultdict(list)
    for definition in _definitions(project):
        by_name[definition.function.name.text].append(definition)
    kernels = [kernel for name, found in by_name.items() for kernel in _families(project, name, found)]
    finder = LaunchFinder(project, wavefront)
    for kernel in kernels:
        others = {unit for each in by_name[kernel.name] for unit in project.index.roots(each.path)} - kernel.units
        _find_uses(project, finder, kernel, others)
        _grant_lds(finder.model(kernel.definitions[0].path), kernel)
        if any(is_opened_with(each.function, OPENER) for each in kernel.definitions):
            kernel.lanes_per_thread = wavefront // WARP_SIZE
        elif len(kernel.definitions) == 1:
            kernel.independence = find_independence(finder.model(kernel.definitions[0].path), kernel.definitions[0])
    return sorted(kernels, key=lambda kernel: kernel.key)


def _grant_lds(model: Model, kernel: Kernel) -> None:
    """Past the LDS, a kernel with two forms takes what it touches, or else the share that limits its backed blocks."""
    function, lds = kernel.definitions[0].function, lds_of(model.project)
    if not is_opened_with(function, TWO_FORMS):
        return
    static = shared_variables(model).static_size(function).least
    if static + kernel.dynamic_lds > lds:
        rows = model.file.between("touches", function.body, function.last)
        touched = [integer_value(row.next.next.text) or 0 for row in rows if row.previous.previous.text == "w2w"]
        share = lds // model.project.assumptions.backed_blocks // 1280 * 1280
        kernel.is_backed = not touched
        kernel.granted_lds = max(touched, default=max(share - static, 0))


def _definitions(project: Project) -> Iterator[Definition]:
    marks = project.standing_for(frozenset({"__global__"}))
    for path, outline in project.index.outlines.items():
        if not marks.isdisjoint(outline.outer_names):
            model = Model(project, path)
            for function in filter(model.is_kernel, model.file.blocks.functions):
                arm = model.file.arm(function.name)
                if not arm.is_dead and arm.side is not Side.NVIDIA and function.name.text not in project.index.macros:
                    yield Definition(path, function)


def _families(project: Project, name: str, definitions: list[Definition]) -> list[Kernel]:
    families: list[Kernel] = []
    for definition in definitions:
        joined = Kernel(name, [definition], set(project.index.roots(definition.path)))
        for other in [each for each in families if each.units & joined.units]:
            families.remove(other)
            joined = Kernel(name, other.definitions + joined.definitions, other.units | joined.units)
        families.append(joined)
    return families


def _find_uses(project: Project, finder: LaunchFinder, kernel: Kernel, others: set[str]) -> None:
    """`others` are the translation units that have another kernel of this name."""
    index, home = project.index, kernel.definitions[0]
    own = {path for unit in kernel.units for path in index.closure(unit)}
    naming = [path for path, outline in index.outlines.items() if kernel.name in outline.names and path not in own]
    group = set(index.group(home.path))
    declaring = [path for path in naming if path in group or kernel.name in index.outlines[path].outer_names]
    outside = {path for each in declaring for unit in set(index.roots(each)) - others for path in index.closure(unit)}
    is_program = any("main" in index.outlines[path].outer_names for path in group | outside)
    for path in sorted(index.naming(own | outside, kernel.name)):
        file = project.read(path)
        for token in file.names[kernel.name]:
            if not file.arm(token).is_dead and file.side(token) is not Side.NVIDIA:
                _add_use(finder, kernel, path, token, is_program)
    for path in sorted(own | group):
        if f'"{kernel.name}"'.encode() in project.tree.read(path) and _loads_by_name(project, path):
            strings = (each for each in project.read(path).tokens if each.kind is Kind.STRING)
            found = (each for each in strings if string_contents(each) == kernel.name)
            kernel.doubts += (Doubt(path, each, "it is loaded by its name") for each in found)
    if not kernel.launches and not kernel.doubts:
        kernel.doubts.append(Doubt(home.path, home.function.name, "nothing in the tree launches it"))
    kernel.is_editable &= not any(project.tree.is_excluded(each.path) for each in kernel.definitions)


def _add_use(finder: LaunchFinder, kernel: Kernel, path: str, token: Token, is_program: bool) -> None:
    model = finder.model(path)
    function = model.file.function_of(token)
    specifiers = statement_start(token).through(token)[:-1]
    head = words(specifiers)
    if site := finder.site(path, token):
        kernel.launches.append(site)
        if site.most_threads is None:
            kernel.doubts.append(Doubt(path, token, "the size of this launch's block is not known"))
    elif (
        "__global__" in model.words_of(specifiers)
        and "(" not in head[-1:]
        and (function is None or function.name is token)
    ):
        is_header = language_suffix(path) in HEADER_SUFFIXES
        if is_header and (_PUBLIC_FOLDER.search(path) or not is_program) and (not function or "static" not in head):
            kernel.doubts.append(Doubt(path, token, "a public header declares it"))
        # A bound that a macro or a prototype gives cannot be replaced at the definition.
        macros = (each for each in specifiers if each.text not in BOUND_ATTRIBUTES)
        hidden = model.words_of(macros).intersection(BOUND_ATTRIBUTES)
        kernel.is_editable &= not hidden and (bool(function) or BOUND_ATTRIBUTES.isdisjoint(head))
        kernel.is_editable &= not any(word.startswith("amdgpu_") or word == SPREAD_BOUNDS for word in head)
    elif token.previous.text not in (".", "->") and not model.variables.declarator(token) and not _is_configured(token):
        kernel.doubts.append(Doubt(path, token, "its address is taken here"))


def _is_configured(name: Token) -> bool:
    """Setting a kernel's attributes, or adapting its launches, gives its address to nothing that launches it."""
    if not set(OPENERS).isdisjoint(words(statement_start(name).through(name))):
        return True
    bracket = enclosing(name)
    while bracket.text == "(" and bracket.previous.text in ("(", ")", ">", "HIP_KERNEL_NAME"):
        bracket = enclosing(bracket)
    return bool(_CONFIGURING.fullmatch(bracket.previous.text))


def _loads_by_name(project: Project, path: str) -> bool:
    return any(name.endswith(("GetFunction", "dlsym")) for name in project.index.outlines[path].names)
