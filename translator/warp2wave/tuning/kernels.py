"""The kernels of a tree, each with every place that names it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from warp2wave.flow.shared_requests import TWO_FORMS, backed_share, lds_of
from warp2wave.flow.values import WARP_SIZE
from warp2wave.meaning.kernel_heads import KERNEL, Parameter, kernels_in
from warp2wave.meaning.model import Model
from warp2wave.meaning.shared_variables import shared_variables
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.meaning.visible import Definition
from warp2wave.passes.adapting import address_of, is_opened_with
from warp2wave.passes.spreading import OPENER, SPREAD_BOUNDS
from warp2wave.syntax.brackets import after_template_arguments, statement_start
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import BOUND_ATTRIBUTES
from warp2wave.syntax.tokens import Kind, Token, integer_value, string_contents
from warp2wave.tuning.addresses import AddressFollower, Escape
from warp2wave.tuning.call_syntax import LAUNCHER
from warp2wave.tuning.formulas import Formula, FormulaReader, template_arguments
from warp2wave.tuning.independence import Independence, find_independence
from warp2wave.tuning.launches import LaunchFinder, LaunchSite
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

UNKNOWN_SIZE = "the size of this launch's block is not known"
_LOST = "its address cannot be followed from here"
_PUBLIC = "a public header declares it"
_BEFORE_TYPE = frozenset({"using", "typename", "class", "struct"})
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
    parameters: list[Parameter] = field(default_factory=list)  # of its template, if it has one definition
    formula: Formula | None = None  # for the block of each instance
    unsized: list[LaunchSite] = field(default_factory=list)  # which must launch no instance that the formula bounds
    has_namesakes: bool = False

    @property
    def has_two_forms(self) -> bool:
        return any(is_opened_with(each.function, TWO_FORMS) for each in self.definitions)

    @property
    def is_sized(self) -> bool:
        """Whether `largest_block` holds for every launch."""
        return not self.doubts and all(site.most_threads for site in self.launches)

    @property
    def needs_guard(self) -> bool:
        """Whether a bound must be tested by the kernel's own stub, since not every launch can test it."""
        return bool(self.formula or self.has_namesakes) or not all(site.is_direct for site in self.launches)

    @property
    def least_bound(self) -> int:
        """In lanes, for the launches that the formula does not cover."""
        sizes = (site.most_threads or 0 for site in self.launches if not self.formula or site.formula != self.formula)
        return max(sizes, default=0) * self.lanes_per_thread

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
    finder = LaunchFinder(project, wavefront, by_name)
    for kernel in kernels:
        others = {unit for each in by_name[kernel.name] for unit in project.index.roots(each.path)} - kernel.units
        if len(kernel.definitions) == 1:
            path, function = kernel.definitions[0]
            heads = (each for each in kernels_in(finder.model(path)) if each.function is function)
            kernel.parameters = [parameter for head in heads for parameter in head.template_parameters]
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
        share = backed_share(model.project, lds)
        kernel.is_backed = not touched
        kernel.granted_lds = max(touched, default=max(share - static, 0))


def _definitions(project: Project) -> Iterator[Definition]:
    marks = project.standing_for(KERNEL)
    for path, outline in project.index.outlines.items():
        if not marks.isdisjoint(outline.outer_names):
            model = Model(project, path)
            for function in filter(model.is_kernel, model.file.blocks.functions):
                arm = model.file.arm(function.name)
                if not arm.is_never_built and function.name.text not in project.index.macros:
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
    has_main = any("main" in index.outlines[path].outer_names for path in group)
    declaring = [path for path in naming if path in group or _may_declare(finder, path, kernel.name, has_main)]
    outside = {path for each in declaring for unit in set(index.roots(each)) - others for path in index.closure(unit)}
    is_program = any("main" in index.outlines[path].outer_names for path in group | outside)
    linked = frozenset(own | outside | {path for path in group if others.isdisjoint(index.roots(path))})
    uses = [
        (path, token)
        for path in sorted(index.naming(own | outside, kernel.name))
        for token in project.read(path).names[kernel.name]
        if not project.read(path).arm(token).is_never_built
    ]
    is_type_too = any(token.previous.text in _BEFORE_TYPE and token.next.text != "::" for _, token in uses)
    for path, token in uses:
        model = finder.model(path)
        if _declares(model, token):
            _add_declaration(model, kernel, token, is_program)
        elif is_type_too and _may_be_type(kernel, token):
            kernel.has_namesakes = True
        elif token.previous.text not in (".", "->") and not model.variables.declarator(token):
            _add_mention(finder, AddressFollower(finder.model, linked, is_program), kernel, path, token)
    for path in sorted(own | group):
        if f'"{kernel.name}"'.encode() in project.tree.read(path) and _loads_by_name(project, path):
            strings = (each for each in project.read(path).tokens if each.kind is Kind.STRING)
            found = (each for each in strings if string_contents(each) == kernel.name)
            kernel.doubts += (Doubt(path, each, "it is loaded by its name") for each in found)
    _settle_sizes(project, kernel)
    if not kernel.launches and not kernel.doubts:
        kernel.doubts.append(Doubt(home.path, home.function.name, "nothing in the tree launches it"))
    kernel.is_editable &= not any(project.tree.is_excluded(each.path) for each in kernel.definitions)
    if kernel.needs_guard and any(address_of(finder.model(path), each)[1] for path, each in kernel.definitions):
        kernel.doubts.append(Doubt(home.path, home.function.name, "a parameter of its template has no name"))


def _may_declare(finder: LaunchFinder, path: str, name: str, is_in_program: bool) -> bool:
    """From another folder. What is named like another program's kernel is that kernel only if it can be launched."""
    model = finder.model(path)
    outline = model.index.outlines[path]
    if name not in outline.outer_names or not is_in_program:
        return name in outline.outer_names
    return any(map(LAUNCHER.fullmatch, outline.names)) or any(_declares(model, each) for each in model.file.names[name])


def _declares(model: Model, name: Token) -> bool:
    function, specifiers = model.file.function_of(name), statement_start(name).through(name)[:-1]
    is_head = "__global__" in model.words_of(specifiers) and "(" not in words(specifiers)[-1:]
    return is_head and (function is None or function.name is name)


def _add_declaration(model: Model, kernel: Kernel, name: Token, is_program: bool) -> None:
    function, specifiers = model.file.function_of(name), statement_start(name).through(name)[:-1]
    head, is_header = words(specifiers), language_suffix(model.path) in HEADER_SUFFIXES
    if is_header and (_PUBLIC_FOLDER.search(model.path) or not is_program) and (not function or "static" not in head):
        kernel.doubts.append(Doubt(model.path, name, _PUBLIC))
    # A bound that a macro or a prototype gives cannot be replaced at the definition.
    macros = (each for each in specifiers if each.text not in BOUND_ATTRIBUTES)
    hidden = model.words_of(macros).intersection(BOUND_ATTRIBUTES)
    kernel.is_editable &= not hidden and (bool(function) or BOUND_ATTRIBUTES.isdisjoint(head))
    kernel.is_editable &= not any(word.startswith("amdgpu_") or word == SPREAD_BOUNDS for word in head)


def _may_be_type(kernel: Kernel, name: Token) -> bool:
    """Libraries call types `Kernel` too. A template's address is taken with its arguments."""
    after = after_template_arguments(name)
    is_bare = after is name.next and bool(kernel.parameters) and after.text not in ("<<", "<")
    return is_bare or after.text == "::" or after.is_name or name.previous.text in _BEFORE_TYPE


def _add_mention(finder: LaunchFinder, follower: AddressFollower, kernel: Kernel, path: str, name: Token) -> None:
    reader = FormulaReader(finder.model, template_arguments(name, kernel.parameters), path, name)
    try:
        for end in follower.follow(path, name):
            if isinstance(end, Escape):
                kernel.doubts.append(Doubt(*end, _LOST))
                return
            kernel.launches.append(finder.site(end, name, reader))
    except TooLargeError:
        kernel.doubts.append(Doubt(path, name, _LOST))


def _settle_sizes(project: Project, kernel: Kernel) -> None:
    """Where no one size is known to serve, the commonest formula gives each instance its own."""
    formulas = Counter(site.formula for site in kernel.launches if site.formula and site.formula.terms)
    sizes = {site.threads for site in kernel.launches}
    if formulas and not kernel.own_bounds and (len(sizes) > 1 or None in sizes):
        kernel.formula = formulas.most_common(1)[0][0]

    def is_compiled(path: str) -> bool:
        return not all(map(project.is_header, project.index.roots(path)))

    needed = {term.parameter for term in kernel.formula.terms} if kernel.formula else set()
    for site in kernel.launches:
        if site.most_threads is None and not (kernel.formula and site.formula == kernel.formula):
            given = {each.name for each in template_arguments(site.name, kernel.parameters)}
            if kernel.formula and site.shape and needed <= given:
                kernel.unsized += [site] * is_compiled(site.path)
            else:
                kernel.doubts.append(Doubt(site.path, site.name, UNKNOWN_SIZE))
    if kernel.formula:  # whoever makes another instance compiles the guard with it
        kernel.doubts = [each for each in kernel.doubts if each.reason != _PUBLIC and is_compiled(each.path)]


def _loads_by_name(project: Project, path: str) -> bool:
    return any(name.endswith(("GetFunction", "dlsym")) for name in project.index.outlines[path].names)
