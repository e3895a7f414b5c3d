"""The launches and the runtime's calls in device code, and the kernels that can reach them."""

from collections.abc import Iterator
from functools import cached_property

from warp2wave.core.graphs import reachable
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.outline import Outline
from warp2wave.meaning.tree.project import Project, per_group
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import before_template_arguments, enclosing
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.functions import Function
from warp2wave.syntax.launches import Chevrons
from warp2wave.syntax.marks import LAUNCH
from warp2wave.syntax.tokens import Token
from warp2wave.syntax.usage import SPECIFIER_MARK

QUEUED_CALLS = frozenset({"cudaGetLastError", "cudaPeekAtLastError", "cudaMemcpyAsync", "cudaMemsetAsync"})
_QUEUED = QUEUED_CALLS | {LAUNCH}


def device_launches(model: Model) -> "DeviceLaunches":
    return model.remember(DeviceLaunches, lambda: DeviceLaunches(model))


@per_group
def linked_launchers(project: Project, group: list[str]) -> frozenset[str]:
    """The names of a program's device functions that may use the queue, for the files that see only a prototype."""
    outlines = [project.index.outlines[path] for path in group]

    def users(word: str) -> Iterator[str]:
        return (user for outline in outlines for user in outline.users.get(word, ()) if _is_for_device(outline, user))

    return frozenset(reachable(_QUEUED, users) - _QUEUED)


def _is_for_device(outline: Outline, name: str) -> bool:
    specifiers = outline.users.get(SPECIFIER_MARK + name, ())
    return "__device__" in specifiers and {"__host__", "template", "static", "inline"}.isdisjoint(specifiers)


def kernel_named(launch: Chevrons) -> list[Token]:
    """The expression before the chevrons."""
    first = last = launch.opener[0].previous
    while True:
        first = enclosing(first) if first.text in (")", "]") else before_template_arguments(first)
        before = first.previous.previous if first.previous.text == "template" else first.previous
        if before.text not in ("::", "##", ".", "->"):
            if first.text not in ("(", "[") or not _is_operand(before):
                return first.through(last)
            first = before
        elif _is_operand(before.previous) or before.previous.text in (">", ">>"):
            first = before.previous
        else:
            return before.through(last)


def _is_operand(token: Token) -> bool:
    return token.is_name and token.text not in ("else", "do", "return")


class DeviceLaunches:
    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def launches(self) -> list[Chevrons]:
        launches = (each for each in self._model.file.launches if self._model.is_translated(each.opener[0]))
        return [launch for launch in launches if self.sites_on_device(launch.opener[0])]

    @cached_property
    def children(self) -> set[str]:
        """The words with which the file's device code names the kernels that it launches."""
        return {token.text for launch in self.launches for token in kernel_named(launch)}

    def sites_on_device(self, token: Token) -> list[tuple[Model, Token]]:
        """Where the GPU runs it: there, or at the uses of the macro that holds it."""
        if self._model.file.arm(token).only_in is Pass.HOST or not self._may_be_on_device(token):
            return []
        return [(user, use) for user, use in self._model.sites(token) if device_launches(user)._is_run(use)]

    def _may_be_on_device(self, token: Token) -> bool:
        """Spares the many macros that launch from the host a search for their uses."""
        macro = self._model.file.macro_of(token)
        if macro is None:
            return True
        index, paths = self._model.index, self._model.index.compiled_with(self._model.path)

        def users(name: str) -> Iterator[tuple[Outline, str]]:
            outlines = (index.outlines[path] for path in index.naming(paths, name))
            return ((outline, user) for outline in outlines for user in outline.users.get(name, ()))

        macros = reachable([macro.name], lambda name: (user for _, user in users(name) if user in index.macros))
        specifiers = (outline.users.get(SPECIFIER_MARK + user, ()) for name in macros for outline, user in users(name))
        return any(self._model.visible.may_mark_device(word) for words in specifiers for word in words)

    def _is_run(self, token: Token) -> bool:
        """A function for both sides counts only if device code surely calls it, as most are the host's in effect."""
        model, function = self._model, self._model.file.function_of(token)
        if not function or not model.in_device_code(token) or model.file.arm(token).only_in is Pass.HOST:
            return False

        def callers(callee: tuple[Model, Function]) -> Iterator[tuple[Model, Function]]:
            owner, called = callee
            if owner.is_device_function(called) and len(model.visible.definitions(called.title)) == 1:
                uses = model.uses_in_view(called.name.text)
                yield from ((user, caller) for user, use in uses if (caller := user.file.function_of(use)))

        if not (model.is_device_function(function) and model.is_host_function(function)):
            return True
        return any(not user.is_host_function(each) for user, each in reachable([(model, function)], callers))

    @cached_property
    def parents(self) -> list[Function]:
        """The file's kernels that may use the queue."""
        model = self._model
        kernels = [each for each in model.file.blocks.functions if model.is_kernel(each)]
        if not kernels:
            return []
        linked = linked_launchers(model.project, model.path)
        elsewhere = frozenset(n for n in linked if model.visible.mentions(n) and not model.visible.definitions(n))
        reaching = set(model.reach.functions(_QUEUED | elsewhere))
        return [each for each in kernels if each in reaching and self._uses_queue(each, elsewhere)]

    def _uses_queue(self, kernel: Function, elsewhere: frozenset[str]) -> bool:
        """Names alone would confuse the host's functions with the device's, so each definition is read."""
        model, leads = self._model, self._model.reach.leading_to(_QUEUED | elsewhere)
        launching_macros = model.index.macros.keys() & set(model.visible.users_of(LAUNCH))
        queueing = QUEUED_CALLS | elsewhere | launching_macros

        def words(definition: Definition) -> set[str]:
            return model.words_of(definition.function.parameters.through(definition.function.last))

        def callees(definition: Definition) -> Iterator[Definition]:
            spelled = words(definition)
            classes = leads.made_of(spelled & leads.classes.keys())
            implicit = {name for name in leads.names if name.startswith(("operator", "~"))} if classes else set()
            for name in ((spelled & leads.names) | classes | implicit) - model.index.macros.keys():
                for each in [] if model.visible.is_common(name) else model.visible.definitions(name):
                    is_named = name not in implicit or each.function.owner in (None, *classes)
                    if is_named and model.is_device_function(each.function) and not model.is_kernel(each.function):
                        yield each

        def uses_it(definition: Definition) -> bool:
            own, function = device_launches(model.of_file(definition.path)), definition.function
            names = (t for t in function.body.through(function.last) if t.text in leads.names or t.text in queueing)
            expanding = (token for token in names if not own._model.precedes_macro(token))
            direct = [token for token in expanding if not queueing.isdisjoint(model.words_of([token]))]
            launches = own._model.file.between(LAUNCH, function.body, function.last)
            return any(own._model.is_translated(t) and own._is_run(t) for t in (*direct, *launches))

        return any(map(uses_it, reachable([Definition(model.path, kernel)], callees)))
