"""The spaces that nvcc gives a function, whose declarations, definition and specialisations may each have others."""

from functools import cache

from warp2wave.meaning.model import Model
from warp2wave.meaning.spaces.marks import BOTH, DEVICE, GLOBAL, HOST, Spaces, heads_by_name
from warp2wave.meaning.spaces.passes import TwoPasses
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.heads import Head, Role


class FunctionSpaces:
    def __init__(self, model: Model) -> None:
        self._model, self.passes = model, TwoPasses(model)
        self._united = cache(self._unite_namesakes)

    def missing(self, head: Head) -> Spaces:
        """Those that clang needs on a head of this file, beyond what it has."""
        needed = self.passes.needed(self._model.path, head)
        if head.role is Role.DEFAULTED and head.is_in_class and needed:
            needed = BOTH
        return (needed | self._united(head.scope, head.title).get(head, needed)) - self.passes.written(head)

    def _unite_namesakes(self, scope: str, title: str) -> dict[Head, Spaces]:
        model = self._model
        everywhere = heads_by_name(model.project, model.path)[scope, title]
        if len({tuple(placed.head.specifiers) for placed in everywhere}) == 1:  # as for most
            return {}
        in_view = model.index.compiled_with(model.path)
        spaces = {
            head: self.passes.needed(path, head)
            for path, head in everywhere
            if path in in_view and not head.is_alternative and not self._has_unknown_macro(head)
        }
        if len(set(spaces.values())) < 2:
            return {}
        united = dict[Head, Spaces]()
        for heads in _by_function(list(spaces)):
            united |= dict.fromkeys(heads, _union({head: spaces[head] for head in heads}))
        return united

    def _has_unknown_macro(self, head: Head) -> bool:
        words = (word for word, _ in head.specifiers if word not in self._model.index.macros)
        return any(word.isupper() and ("DEVICE" in word or "HOST" in word) and word[:4] != "W2W_" for word in words)


def _by_function(namesakes: list[Head]) -> list[list[Head]]:
    members = {head.parameters for head in namesakes if head.is_in_class and head.role is Role.DECLARATION}
    general = (head for head in namesakes if head.role is not Role.SPECIALISATION)
    templates = {head.parameters for head in general if head.is_template or head.is_in_class}
    by_parameters: dict[tuple[str, ...], list[Head]] = {}
    for head in namesakes:
        # A specialisation spells its template's parameters otherwise, and a member's definition may.
        earlier = templates if head.role is Role.SPECIALISATION else set() if head.is_in_class else members
        fitting = [each for each in earlier if len(each) == len(head.parameters)]
        by_parameters.setdefault(fitting[0] if len(fitting) == 1 else head.parameters, []).append(head)
    functions = list[list[Head]]()
    for heads in by_parameters.values():
        by_namespace: dict[str, list[Head]] = {}
        for head in heads:
            by_namespace.setdefault(head.outer_scope, []).append(head)
        functions += [heads] if _is_one_function(heads) else filter(_is_one_function, by_namespace.values())
    return functions


def _is_one_function(heads: list[Head]) -> bool:
    """Two definitions, or two members, belong to two programs or to two classes."""
    general = [head for head in heads if head.role is not Role.SPECIALISATION and head.only_in is not Pass.HOST]
    return sum(head.role is Role.DEFINITION for head in general) < 2 > sum(head.is_in_class for head in general)


def _union(spaces: dict[Head, Spaces]) -> Spaces:
    united = frozenset[str]().union(*spaces.values())
    unmarked = [head.role for head, own in spaces.items() if not own]
    if GLOBAL in united:
        return united if united == {GLOBAL} and set(unmarked) <= {Role.SPECIALISATION} else frozenset()
    # A head with no mark follows the others, unless a template and a body of it are both the host's.
    is_general_unmarked = any(role is not Role.SPECIALISATION for role in unmarked)
    has_host_body = any(role is not Role.DECLARATION for role in unmarked)
    is_hosts_too = is_general_unmarked and has_host_body and any(h.role is Role.SPECIALISATION for h in spaces)
    return (united | {HOST} if is_hosts_too else united) if DEVICE in united else frozenset()
