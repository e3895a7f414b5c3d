"""What is marked for the device in only one of the compiler's two passes."""

from collections.abc import Iterable
from functools import cache, cached_property

from warp2wave.core.graphs import reachable
from warp2wave.meaning.model import Model
from warp2wave.meaning.spaces.marks import BOTH, DEVICE, GLOBAL, Spaces, gpu_roots, possible_spaces, spaces_of
from warp2wave.meaning.tree.project import Project, remembered
from warp2wave.syntax.brackets import last_before
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.heads import Head, Role

_WITH_DEVICE_FUNCTIONS = ("CUDA device functions", "CUDA half precision", "CUDA bfloat16", "warp collectives")
_Twins = dict[Pass, set[tuple[str, str]]]  # scopes, each with a function's title or else with nothing


class TwoPasses:
    def __init__(self, model: Model) -> None:
        self._model, self._project = model, model.project
        self._is_for_variables = cache(self._find_variable)

    @cached_property
    def macros_for_both_sides(self) -> frozenset[str]:
        """Those that give functions `__device__` in the device pass alone, and so are given both qualifiers."""
        return frozenset(name for name in self._split_macros if not self._is_for_variables(name))

    def written(self, head: Head) -> Spaces:
        """Its spaces in every pass that reads it, once those macros have both."""
        sure = {word for word, only_in in head.specifiers if only_in == head.only_in} - self._unmended
        return spaces_of(self._project, sure) | (BOTH if sure & self._mended else frozenset())

    def needed(self, path: str, head: Head) -> Spaces:
        written, possible = self.written(head), possible_spaces(self._project, head)
        is_split = DEVICE in possible - written or (written != BOTH and self._has_twin(path, head))
        return BOTH if is_split and GLOBAL not in possible else written

    @cached_property
    def _split_macros(self) -> list[str]:
        return [name for name in _device_pass_macros(self._project) if self._is_split(name)]

    def _is_split(self, name: str) -> bool:
        in_view = self._model.index.macros_seen_by(self._model.path, name)
        live = [each for each in in_view if not each.is_dead and "{" not in each.item.body]
        passes = {each.only_in for each in live if DEVICE in spaces_of(self._project, each.item.body)}
        return passes == {Pass.DEVICE} and any(each.only_in is not Pass.DEVICE for each in live)

    @cached_property
    def _mended(self) -> frozenset[str]:
        return self._project.standing_for(self.macros_for_both_sides)

    @cached_property
    def _unmended(self) -> frozenset[str]:
        return self._project.standing_for(frozenset(self._split_macros) - self.macros_for_both_sides)

    def _find_variable(self, macro: str) -> bool:
        """The host pass must keep a variable as its own, or the host could no longer read it."""
        names = self._project.standing_for(frozenset({macro}))
        defined_in = self._model.index.macros_seen_by(self._model.path, macro)[0].path
        return any(
            use.run is user.file.code
            and use.previous.text != "]"
            and last_before(use, frozenset({"operator", *"(=;[{"})).next.text not in ("(", "operator")
            for name in names
            for user, use in self._model.uses_in_view(name, defined_in)
        )

    def _has_twin(self, path: str, head: Head) -> bool:
        """Whether the other pass has a form of its own, for the other side. In a class, any member may be called."""
        stage = _home_pass(self._project, head)
        if head.only_in is stage is Pass.HOST and self._hides_toolkit_function(head):
            return bool(gpu_roots(self._project, path))
        for root in gpu_roots(self._project, path) if head.role is not Role.DEFAULTED else ():
            if (head.only_in or _files_of_one_pass(self._project, root).get(path)) is stage:
                others = _one_sided(self._project, root)[Pass.HOST if stage is Pass.DEVICE else Pass.DEVICE]
                classes = {(head.scope, ""), (head.outer_scope, "")} if stage is Pass.HOST else set()
                if (head.scope, head.title) in others or classes & others:
                    return True
        return False

    def _hides_toolkit_function(self, head: Head) -> bool:
        """In the global namespace it is an overload for the host, and hides nothing."""
        tables = self._project.tables
        library = row.library if (row := tables.names.get(head.title)) else tables.unchanged.get(head.title)
        return bool(head.scope) and not head.is_in_class and library in _WITH_DEVICE_FUNCTIONS


def _device_pass_macros(project: Project) -> list[str]:
    """Those that may give `__device__`, and have a definition for the device pass alone."""

    def find() -> list[str]:
        names = project.standing_for(frozenset({DEVICE})) & project.index.macros.keys()
        return sorted(name for name in names if any(each.only_in is Pass.DEVICE for each in project.index.macros[name]))

    return project.remember(_device_pass_macros, find)


def _home_pass(project: Project, head: Head) -> Pass:
    return Pass.DEVICE if DEVICE in possible_spaces(project, head) else Pass.HOST


@remembered
def _files_of_one_pass(project: Project, root: str) -> dict[str, Pass]:
    """The headers of a translation unit that only one of hipcc's passes includes."""
    index = project.index
    splitting = project.files_where(__name__, lambda outline: any(header.only_in for header in outline.headers))
    if splitting.isdisjoint(index.closure(root)):
        return {}

    def read_by(stage: Pass) -> set[str]:
        def includes(path: str) -> Iterable[str]:
            left_out = {each.offset for each in index.outlines[path].headers if each.only_in not in (None, stage)}
            return (target for offset, target in index.includes(path) if offset not in left_out)

        return reachable([root], includes)

    device, host = read_by(Pass.DEVICE), read_by(Pass.HOST)
    return dict.fromkeys(device - host, Pass.DEVICE) | dict.fromkeys(host - device, Pass.HOST)


@remembered
def _one_sided(project: Project, root: str) -> _Twins:
    """The device functions that only the device pass has, and the host's that only the host pass has."""
    found: _Twins = {Pass.DEVICE: set(), Pass.HOST: set()}
    files = _files_of_one_pass(project, root)
    for path in project.index.closure(root):
        for head in project.index.outlines[path].heads.value if path in files else _split_heads(project, path):
            if (stage := head.only_in or files[path]) is _home_pass(project, head):
                found[stage].add((head.scope, head.title))
                if head.is_in_class and path in files:
                    found[stage].add((head.scope, ""))
    return found


@remembered
def _split_heads(project: Project, path: str) -> list[Head]:
    return [head for head in project.index.outlines[path].heads.value if head.only_in]
